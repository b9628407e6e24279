"""Random choices that are the same on every machine and in every language, unlike `random`'s."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import count
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Throw i, from 0, is the SHA-256 of "seed:i"."""

    def __init__(self, seed: str) -> None:
        self._digests = (sha256(f"{seed}:{i}".encode()).digest() for i in count())

    def between(self, least: int, most: int) -> int:
        return least + int.from_bytes(next(self._digests), "big") % (most - least + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]
