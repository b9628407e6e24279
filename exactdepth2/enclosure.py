"""Real results as users get them: correctly rounded, between rational ends."""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction
from typing import Any, TypeAlias, overload

from flint import arb, fmpq

from exactdepth2.errors import InputError
from exactdepth2.paper.reals import Undecided
from exactdepth2.precision import Real, settled
from exactdepth2.rationals import Number, fraction, rational, significant, text

_FORMAT = re.compile(r"(.*?)(?:\.(\d+))?([eEfFgG%]?)\Z", re.DOTALL)
_Operation: TypeAlias = Callable[[Any, Any], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Enclosure:
    """A real number that certainly lies in [`lower`, `upper`].

    The ends coincide when the number is known exactly, and the enclosure then equals that rational.
    Otherwise a learner or a check puts them half a unit of the last place either side of the
    correctly rounded decimal, so they depend on the number and on `digits`, and on no working
    precision.

    >>> third = enclose(fmpq(1, 3), 5)
    >>> str(third), third == Fraction(1, 3)
    ('0.33333', True)
    >>> log_two = enclose(arb(2).log(), 3)
    >>> str(log_two), log_two.lower, "0.6931" in log_two
    ('0.693', Fraction(277, 400), True)

    Arithmetic gives an enclosure of the true result, which prints only the places that its ends
    prove. Rounding and ordering are correct, or raise `InputError` if the ends leave them open.
    `==` says whether the ends are the same. A float stands for the decimal that it prints as.
    docs/api.md lists the operations.

    >>> log_two + log_two, 1 - third, 10_000 * log_two
    (Enclosure(1.39…), Enclosure(2/3), Enclosure([6925.000, 6935.000]))
    >>> f"{log_two:.2f} {log_two:.0%} {third:.7e}", str(round(log_two, 1))
    ('0.69 69% 3.3333333e-1', '0.7')
    >>> third < log_two < 0.7, max(third, log_two)
    (True, Enclosure(0.693…))
    """

    lower: Fraction
    upper: Fraction
    digits: int

    # Above NumPy's scalars, which would widen a float32 before we saw it, and below its arrays.
    __array_priority__ = -1.0

    @property
    def midpoint(self) -> Fraction:
        return (self.lower + self.upper) / 2

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def __contains__(self, value: Number) -> bool:
        return self.lower <= fraction(value) <= self.upper

    def __eq__(self, other: object) -> bool:
        that = _operand(other)
        return that is not None and (self.lower, self.upper) == (that.lower, that.upper)

    def __hash__(self) -> int:
        """That of the equal `Fraction`. The float 0.01 has another, so it finds no such key."""
        return hash(self.midpoint)

    def __bool__(self) -> bool:
        if not self.is_exact and 0 in self:
            raise InputError(f"{self!r} may or may not be 0; ask for more digits")
        return self.midpoint != 0

    def __float__(self) -> float:
        return float(self.midpoint)

    def __str__(self) -> str:
        """Correctly rounded, to `digits` places or as many as are proved; else the ends."""
        if (decimal := self._longest_decimal()) is not None:
            return f"{decimal:f}"
        unit = 10**self.digits
        lower, upper = math.floor(self.lower * unit), math.ceil(self.upper * unit)
        return f"[{_decimal(lower, self.digits):f}, {_decimal(upper, self.digits):f}]"

    def __repr__(self) -> str:
        if self.is_exact:
            return f"Enclosure({text(self.lower)})"
        return f"Enclosure({self}{'' if self._longest_decimal() is None else '…'})"

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        layout, precision, kind = _FORMAT.findall(spec)[0]
        if not (precision or kind):
            decimal = self._longest_decimal()
            return format(self._rounded(0) if decimal is None else decimal, f"{layout}f")
        count = int(precision or 6)
        if kind in ("f", "F", "%"):
            decimal = self._rounded(count + 2 * (kind == "%"))
        elif kind in ("e", "E"):
            decimal = self._to_figures(count + 1)
        else:
            whole, _, places = f"{self._to_figures(max(count, 1)):f}".partition(".")
            decimal = Decimal(f"{whole}.{places.rstrip('0')}")
        return format(decimal, f"{layout}.{count}{kind or 'g'}")

    @overload
    def __round__(self, places: None = None) -> int: ...
    @overload
    def __round__(self, places: int) -> "Enclosure": ...
    def __round__(self, places: int | None = None) -> "int | Enclosure":
        if places is None:
            return int(self._rounded(0))
        places = operator.index(places)
        rounded = Fraction(self._rounded(places))
        return Enclosure(rounded, rounded, max(places, 0))

    def _proved(self, places: int) -> Decimal | None:
        """The decimal of `places` places that is within half a unit of both ends; ties to even."""
        unit = fmpq(10) ** places
        lower, upper = rational(self.lower) * unit, rational(self.upper) * unit
        units = ((lower + upper) / 2).round()  # type: ignore[attr-defined]
        return _decimal(units, places) if 2 * max(units - lower, upper - units) <= 1 else None

    def _longest_decimal(self) -> Decimal | None:
        decimals = map(self._proved, range(self.digits, -1, -1))
        return next((decimal for decimal in decimals if decimal is not None), None)

    def _rounded(self, places: int) -> Decimal:
        if (decimal := self._proved(places)) is None:
            raise InputError(
                f"{self!r} does not decide the rounding to {places} places; ask for more digits"
            )
        return decimal

    def _to_figures(self, count: int) -> Decimal:
        size = min(abs(self.lower), abs(self.upper)) if self else 1
        return self._rounded(count - 1 - significant(size, 1, ROUND_DOWN).adjusted())

    def __neg__(self) -> "Enclosure":
        return Enclosure(-self.upper, -self.lower, self.digits)

    def __pos__(self) -> "Enclosure":
        return self

    def __abs__(self) -> "Enclosure":
        nearest = max(self.lower, -self.upper, Fraction(0))
        return Enclosure(nearest, max(-self.lower, self.upper), self.digits)

    def __add__(self, other: object) -> "Enclosure":
        return _combine(operator.add, self, other)

    def __sub__(self, other: object) -> "Enclosure":
        return _combine(operator.sub, self, other)

    def __rsub__(self, other: object) -> "Enclosure":
        return _combine(operator.sub, other, self)

    def __mul__(self, other: object) -> "Enclosure":
        return _combine(operator.mul, self, other)

    def __truediv__(self, other: object) -> "Enclosure":
        return _combine(operator.truediv, self, other)

    def __rtruediv__(self, other: object) -> "Enclosure":
        return _combine(operator.truediv, other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __lt__(self, other: object) -> bool:
        return self._compare(operator.lt, other)

    def __le__(self, other: object) -> bool:
        return self._compare(operator.le, other)

    def __gt__(self, other: object) -> bool:
        return self._compare(operator.gt, other)

    def __ge__(self, other: object) -> bool:
        return self._compare(operator.ge, other)

    def _compare(self, relation: _Operation, other: object) -> bool:
        if other is self:  # pandas' min and max fill gaps with one of the entries
            return bool(relation(0, 0))
        if isinstance(other, float) and not math.isfinite(other):
            return bool(relation(0, other))
        if (right := _operand(other)) is None:
            return NotImplemented  # type: ignore[no-any-return]
        answers = set(_at_the_ends(relation, self, right))
        if len(answers) > 1:
            raise InputError(
                f"{self!r} and {right!r} are too close to order; "
                "ask for more digits, or order them without proof by key=float"
            )
        return True in answers


def _decimal(units: object, places: int) -> Decimal:
    return Decimal(f"{text(units)}e{-places}")


def _operand(value: object) -> Enclosure | None:
    """None for what is no number, such as an array, which then gets its own turn."""
    if isinstance(value, Enclosure):
        return value
    if not isinstance(value, str):
        with suppress(InputError):
            exact = fraction(value)
            return Enclosure(exact, exact, 0)
    return None


def _at_the_ends(operation: _Operation, left: Enclosure, right: Enclosure) -> list[Any]:
    """Each operation is monotone in either operand, so these hold its extremes."""
    return [operation(a, b) for a in (left.lower, left.upper) for b in (right.lower, right.upper)]


def _combine(operation: _Operation, first: object, second: object) -> Enclosure:
    left, right = _operand(first), _operand(second)
    if left is None or right is None:
        return NotImplemented  # type: ignore[no-any-return]
    if operation is operator.truediv and not right:  # `not` raises if it may or may not be 0
        raise ZeroDivisionError("division by zero")
    ends = _at_the_ends(operation, left, right)
    return Enclosure(min(ends), max(ends), max(left.digits, right.digits))


def enclose(value: Real, digits: int) -> Enclosure:
    """Round a real correctly, or raise `Undecided` if its ball is too wide for that."""
    value = settled(value)
    if isinstance(value, fmpq):
        exact = fraction(value)
        return Enclosure(exact, exact, digits)
    scale = 10**digits
    scaled = value * scale
    # Test the radius first: turning a ball of astronomical size into an integer aborts FLINT.
    units = (scaled + fmpq(1, 2)).floor().unique_fmpz() if scaled.rad() < arb(1) else None
    if units is None or not scaled > units - fmpq(1, 2):
        raise Undecided
    twice = 2 * int(units)
    return Enclosure(Fraction(twice - 1, 2 * scale), Fraction(twice + 1, 2 * scale), digits)
