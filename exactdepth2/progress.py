"""How long computations let a caller show their progress."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, items: Sequence[T], heading: str) -> Iterable[T]:
        """Go through `items`, and show how far that has got."""


def untracked(items: Sequence[T], heading: str) -> Iterable[T]:
    return items
