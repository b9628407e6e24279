"""Intervals of decimals. Every operation rounds outward, so the true value is never lost."""

from collections.abc import Callable
from contextvars import ContextVar
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cache
from math import factorial
from typing import Any

DIGITS = ContextVar("DIGITS", default=60)
"""The significant figures of an interval's ends."""


class Undecided(Exception):
    """The intervals are too wide to answer. Whoever chose the precision raises it and asks anew."""


@cache
def _roundings(digits: int) -> list[Context]:
    return [Context(digits, way, MIN_EMIN, MAX_EMAX) for way in (ROUND_FLOOR, ROUND_CEILING)]


def _between(lower: Decimal, upper: Decimal) -> "Interval":
    interval = object.__new__(Interval)
    interval.lower, interval.upper = lower, upper
    return interval


class Interval:
    """A real number from `lower` to `upper`. A comparison is true only if that is certain.

    >>> from fractions import Fraction
    >>> third = Interval(Fraction(1, 3))
    >>> third < Fraction(1, 2), 3 * third == 1, 3 * third < 1, 3 * third > 1
    (True, False, False, False)
    """

    __slots__ = ("lower", "upper")
    lower: Decimal
    upper: Decimal

    def __new__(cls, x: Any) -> "Interval":
        if isinstance(x, Interval):
            return x
        p, q = Decimal(x.numerator), Decimal(x.denominator)
        return _between(*[way.divide(p, q) for way in _roundings(DIGITS.get())])

    def __add__(self, x: Any) -> "Interval":
        (down, up), x = _roundings(DIGITS.get()), Interval(x)
        return _between(down.add(self.lower, x.lower), up.add(self.upper, x.upper))

    def __mul__(self, x: Any) -> "Interval":
        (down, up), x = _roundings(DIGITS.get()), Interval(x)
        if self.lower >= 0 and x.lower >= 0:
            return _between(down.multiply(self.lower, x.lower), up.multiply(self.upper, x.upper))
        ends = [(a, b) for a in (self.lower, self.upper) for b in (x.lower, x.upper)]
        return _between(min(down.multiply(*e) for e in ends), max(up.multiply(*e) for e in ends))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Interval":
        return _between(self.upper.copy_negate(), self.lower.copy_negate())

    def __sub__(self, x: Any) -> "Interval":
        return self + -x  # type: ignore[no-any-return]

    def __rsub__(self, x: Any) -> "Interval":
        return -self + x  # type: ignore[no-any-return]

    def __truediv__(self, x: Any) -> "Interval":
        (down, up), x = _roundings(DIGITS.get()), Interval(x)
        if x.lower <= 0 <= x.upper:
            raise Undecided
        return self * _between(down.divide(1, x.upper), up.divide(1, x.lower))

    def __rtruediv__(self, x: Any) -> "Interval":
        return Interval(x) / self

    def __lt__(self, x: Any) -> bool:
        return self.upper < Interval(x).lower

    def __gt__(self, x: Any) -> bool:
        return self.lower > Interval(x).upper

    def __le__(self, x: Any) -> bool:
        return self.upper <= Interval(x).lower

    def __ge__(self, x: Any) -> bool:
        return self.lower >= Interval(x).upper

    def __eq__(self, x: Any) -> bool:
        return bool(self <= x and self >= x)

    def mid(self) -> "Interval":
        """One point, near the middle."""
        down, _ = _roundings(DIGITS.get())
        point = down.divide(down.add(self.lower, self.upper), 2)
        return _between(point, point)

    def abs_upper(self) -> "Interval":
        point = max(self.lower.copy_abs(), self.upper.copy_abs())
        return _between(point, point)

    def union(self, x: "Interval") -> "Interval":
        return _between(min(self.lower, x.lower), max(self.upper, x.upper))

    def min(self, x: "Interval") -> "Interval":
        return _between(min(self.lower, x.lower), min(self.upper, x.upper))

    def exp(self) -> "Interval":
        # Decimal rounds exp and ln to nearest whatever it is told, so step one unit further.
        down, up = _roundings(DIGITS.get())
        return _between(down.next_minus(down.exp(self.lower)), up.next_plus(up.exp(self.upper)))

    def log(self) -> "Interval":
        down, up = _roundings(DIGITS.get())
        if self.lower <= 0:
            raise Undecided
        return _between(down.next_minus(down.ln(self.lower)), up.next_plus(up.ln(self.upper)))

    def atan(self) -> "Interval":
        x = self
        for _ in range(3):  # each halves the angle
            x = x / (1 + ((1 + x * x).log() / 2).exp())
        return 8 * _taylor(x, x, lambda n: 2 * n + 1)

    def cos(self) -> "Interval":
        return _taylor(self, Interval(1), lambda n: factorial(2 * n))


def _taylor(x: Interval, power: Interval, divisor: Callable[[int], int]) -> Interval:
    """Σ (−x²)ⁿ·power/divisor(n). For atan and cos, the rest is no larger than its first term."""
    result = Interval(0)
    for n in range(DIGITS.get()):
        result, power = result + power / divisor(n), -power * x * x
    rest = power / divisor(DIGITS.get())
    return result + rest.union(-rest)
