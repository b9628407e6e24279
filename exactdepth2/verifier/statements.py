"""Figures as a report writes them, and the comparison of a report with what was recomputed."""

import decimal
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from fractions import Fraction
from itertools import count
from typing import Any, TypeVar

from exactdepth2.claims.tally import Tally, Verdict
from exactdepth2.errors import LimitError, shown
from exactdepth2.ledger.ties import value
from exactdepth2.paper.intervals import DIGITS
from exactdepth2.paper.reals import Real, Undecided, exact, is_rational

T = TypeVar("T")
MOST_DIGITS = 2_000


class Rejected(Exception):
    """A statement of the certificate is false, or its witness does not prove it."""


def require(is_true: object, otherwise: str) -> None:
    if not is_true:
        raise Rejected(otherwise)


def compare(stated: Any, found: Any, place: str) -> None:
    """Every key and every character must agree, so that nothing stated goes unconfirmed."""
    if isinstance(found, dict) and isinstance(stated, dict):
        for key in found:
            require(key in stated, f"{place}.{key} is missing")
            compare(stated[key], found[key], f"{place}.{key}")
        for key in stated:
            require(key in found, f"{place} has {shown(key)}, which cannot be confirmed")
    elif isinstance(found, list) and isinstance(stated, list) and len(found) == len(stated):
        for i, pair in enumerate(zip(stated, found, strict=True)):
            compare(*pair, f"{place}[{i}]")
    elif type(stated) is not type(found) or stated != found:
        raise Rejected(f"{place} is stated as {shown(stated)}, but it is {shown(found)}")


def decide(question: Callable[[bool], T], digits: int) -> T:
    """Ask on intervals of `digits` figures, and with twice as many while they are too wide.

    The question is told whether it has been asked before.
    """
    for attempt in count():
        context = copy_context()
        context.run(DIGITS.set, digits << attempt)
        with suppress(Undecided, decimal.Overflow):
            return context.run(question, attempt > 0)
        if attempt and digits << attempt + 1 > MOST_DIGITS:
            break
    raise LimitError(f"something is too close to call at {digits << attempt:,} digits")


def verdict(tally: Tally) -> Verdict:
    if tally.is_open:
        raise Undecided
    return tally.verdict


def nearest(x: Real) -> int:
    """The nearest integer; of two, the even one."""
    if is_rational(x := exact(x)):
        return int(round(x))  # noqa: RUF046
    # The first test keeps the integer short.
    if not (x - x < 1 and (n := round(x.lower)) - Fraction(1, 2) < x < n + Fraction(1, 2)):
        raise Undecided
    return int(n)


def in_units(units: int, places: int) -> str:
    """
    >>> in_units(-5, 3)
    '-0.005'
    """
    return f"{decimal.Decimal(f'{units}e-{places}'):f}"


def rounded(x: Real | None, places: int) -> str | None:
    return None if x is None else in_units(nearest(value(x) * 10**places), places)
