"""Work that is stopped, by Ctrl-C or by an error, keeps what it has finished."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from exactdepth2.errors import InputError, LimitError

T = TypeVar("T")
STOPS = (KeyboardInterrupt, LimitError, InputError)


@contextmanager
def keeping(step: str, finished: Callable[[], int], result: Callable[[], object]) -> Iterator[None]:
    """If the block is stopped after some steps, such as trials, say so on the exception.

    Its `partial` is then their `result`, `finished` is their number, and `step` is their name.
    """
    try:
        yield
    except STOPS as stop:
        if count := finished():
            vars(stop).update(partial=result(), finished=count, step=step)
        raise


def collected(results: Iterable[T], step: str) -> list[T]:
    """The results as a list. If they are stopped, those so far are kept."""
    found: list[T] = []
    with keeping(step, found.__len__, found.copy):
        found += results
    return found
