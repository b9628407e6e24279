"""What long work tells whoever is watching. The commands watch; Python only warns."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


class Watcher:
    def track(self, items: Sequence[T], heading: str) -> Iterable[T]:
        return items

    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=3)


_watcher = ContextVar("watcher", default=Watcher())  # noqa: B039


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)


def track(items: Sequence[T], heading: str) -> Iterable[T]:
    """Go through `items`, and show how far that has got. Only the outermost such loop shows."""
    return _watcher.get().track(items, heading)


def note(message: str) -> None:
    """Say something that is no part of the result, such as how long the work may take."""
    _watcher.get().note(message)


def warn(messages: Iterable[str]) -> None:
    """Of choices that change the result, and may not be what was meant."""
    for message in messages:
        _watcher.get().warn(message)
