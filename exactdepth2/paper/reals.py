"""Real numbers: rationals while they are known exactly, and otherwise enclosures.

An enclosure is a range that is proved to hold the number. The paper's formulas use only operators
and the functions below, so they run on our `Interval`, and unchanged on a faster library's balls.
"""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar

from .intervals import Interval
from .intervals import Undecided as Undecided

Real: TypeAlias = Any
Rational: TypeAlias = Any
_R = TypeVar("_R")


class Arithmetic(NamedTuple):
    rational: Callable[[int, int], Rational]
    enclosure: Callable[[Rational], Real]
    exact: Callable[[Real], Real]
    """Turns an enclosure of no width into a rational, and leaves any other."""


_INTERVALS = Arithmetic(Fraction, Interval, lambda x: Fraction(x.lower) if x == x else x)
ARITHMETIC = ContextVar("ARITHMETIC", default=_INTERVALS)


def ratio(p: int, q: int = 1) -> Rational:
    return ARITHMETIC.get().rational(p, q)


def is_rational(x: Real) -> bool:
    return hasattr(x, "denominator")


def enclosed(x: Real) -> Real:
    return ARITHMETIC.get().enclosure(x) if is_rational(x) else x


def exact(x: Real) -> Real:
    """The same number, as a rational if it is known exactly."""
    return x if is_rational(x) else ARITHMETIC.get().exact(x)


def exp(x: Real) -> Real:
    return ratio(1) if x == 0 else enclosed(x).exp()


def ln(x: Real) -> Real:
    return ratio(0) if x == 1 else enclosed(x).log()


def total(values: Iterable[_R]) -> _R:
    return sum(values, ratio(0))  # type: ignore[arg-type, return-value]


def differ(x: Real, y: Real) -> bool:
    """Whether they certainly do. Enclosures that overlap are neither equal nor different."""
    return bool(x < y or x > y)


def sign(x: Real) -> int:
    """−1, 0 or 1, with certainty."""
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Undecided


def least(x: Real, y: Real) -> Real:
    """The smaller of two. Python's `min` would depend on their order when they overlap."""
    return x if x <= y else y if y <= x else enclosed(x).min(enclosed(y))
