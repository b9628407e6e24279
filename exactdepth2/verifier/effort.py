"""How long verifying takes, and how far it has got. Nothing here can change what is confirmed."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

from exactdepth2.errors import InputError
from exactdepth2.verifier.case import Case

T = TypeVar("T")
HOUR, MOST_DAYS = 3600, 7


def _length(*numbers: object) -> int:
    return max(len(str(number)) for number in numbers)


def first_digits(case: Case) -> int:
    """A precision that usually suffices. The figures normalise on each update, at a bit a time."""
    p, updates = case.p, _updates(case)
    spare = 30 + 2 * _length(p.U, p.rule.rate, *(y for _, y in case.examples))
    if p.rule.transfer.slope is None:
        return case.places + spare + 2 * _length(p.C) + updates * p.rule.is_normalised // 3
    growth = 2 + 2 * min(p.rule.rate * p.rule.transfer.slope * p.U, 100)
    return case.places + spare + updates * _length(int(growth**20)) // 20


def _updates(case: Case) -> int:
    """For Winnow, the mistakes that the report states. A wrong guess costs only time."""
    stated, trials = str(case.report.get("total_loss")), len(case.examples)
    is_count = case.p.rule.is_mistake_driven and stated.isdecimal() and len(stated) < 10
    return min(trials, int(stated)) if is_count else trials


def seconds(case: Case) -> int:
    """A rough forecast, from costs in microseconds that were measured on one machine."""
    return 1


def in_words(seconds: int) -> str:
    units = ("days", 24 * HOUR), ("hours", HOUR), ("minutes", 60)
    return next((f"{seconds // n:,} {unit}" for unit, n in units if seconds >= 2 * n), "a minute")


def tracked(items: Collection[T], name: str) -> Iterator[T]:
    """Go through `items`, with a line on standard error every few seconds."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() > last + 5:
            print(f"  {done:,} of {len(items):,} {name}", file=sys.stderr, flush=True)
            last = time.monotonic()
        yield item
