"""Real results as users get them: correctly rounded, between rational ends."""

from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq

from exactdepth2.arithmetic.numbers import Number, fraction, text
from exactdepth2.arithmetic.reals import Real, settled
from exactdepth2.errors import InputError
from exactdepth2.paper.reals import Undecided


@dataclass(frozen=True, eq=False, repr=False)
class Enclosure:
    """A real number that certainly lies in [`lower`, `upper`].

    The ends coincide when the number is known exactly, and the enclosure then equals that rational.
    Otherwise they are half a unit of the last place either side of the correctly rounded decimal,
    so they depend on the number and on `digits`, and on no working precision.

    >>> third = enclose(fmpq(1, 3), 5)
    >>> str(third), third == Fraction(1, 3)
    ('0.33333', True)
    >>> log_two = enclose(arb(2).log(), 3)
    >>> str(log_two), log_two.lower, "0.6931" in log_two
    ('0.693', Fraction(277, 400), True)
    """

    lower: Fraction
    upper: Fraction
    digits: int

    @property
    def midpoint(self) -> Fraction:
        return (self.lower + self.upper) / 2

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def __contains__(self, value: Number) -> bool:
        return self.lower <= fraction(value) <= self.upper

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Enclosure):
            return (self.lower, self.upper) == (other.lower, other.upper)
        return self.is_exact and bool(self.lower == other)

    def __hash__(self) -> int:
        return hash(self.midpoint)

    def __bool__(self) -> bool:
        if not self.is_exact and 0 in self:
            raise InputError(f"{self!r} may or may not be 0; ask for more digits")
        return self.midpoint != 0

    def __float__(self) -> float:
        return float(self.midpoint)

    def __str__(self) -> str:
        """The number rounded to nearest at `digits` places, ties to even."""
        middle = fmpq(*self.lower.as_integer_ratio()) + fmpq(*self.upper.as_integer_ratio())
        units = (middle * 10**self.digits / 2).round()
        figures = str(abs(units)).rjust(self.digits + 1, "0")
        point = len(figures) - self.digits
        return f"{'-' if units < 0 else ''}{figures[:point]}.{figures[point:]}".rstrip(".")

    def __repr__(self) -> str:
        return f"Enclosure({text(self.lower) if self.is_exact else f'{self}…'})"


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
