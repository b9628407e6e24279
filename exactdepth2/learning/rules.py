"""The update rules, with the rates and the constants that each profile claims for them.

Every rule predicts from z = gain·Σ(W⁺ − W⁻)·h, and multiplies W± by factor^(±h), where h is an
expert's output and W± its total weights. They differ only in what is set out here.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from flint import arb, fmpq

from exactdepth2.arithmetic.numbers import fraction, rational
from exactdepth2.arithmetic.reals import ONE, ZERO, Real, sign
from exactdepth2.errors import InputError
from exactdepth2.learning.transfers import IDENTITY, LOGISTIC, Transfer


class Constants(NamedTuple):
    """a and b of inequality (1)."""

    a: fmpq
    b: fmpq


@dataclass(frozen=True)
class ExponentiatedGradient:
    """Figures 2 and 3, for any transfer."""

    transfer: Transfer
    gain: fmpq
    rate: fmpq
    """η."""
    constants: Constants | None
    """None where none are known."""
    printed: bool = False
    """Whether the paper's own theorems are claimed for the rule."""

    signs: ClassVar[int] = 2
    start: ClassVar[fmpq] = fmpq(1, 2)
    """The first W± of an expert, over its share."""
    normalised: ClassVar[bool] = True

    @property
    def labels(self) -> str:
        return self.transfer.labels

    def admits(self, y: fmpq) -> bool:
        return self.transfer.admits(fraction(y))

    def predict(self, z: Real) -> Real:
        return self.transfer._output(z)

    def loss(self, y: fmpq, z: Real) -> Real:
        return self.transfer._loss(y, z)

    def factor(self, error: Real) -> Real:
        """exp(η·(y − ŷ))."""
        return arb(self.rate * error).exp()

    def keeps_splits(self, error: Real) -> bool:
        return True


@dataclass(frozen=True)
class Winnow:
    """Section 3.5. The paper prints no update; docs/algorithm.md gives our three readings."""

    signs: int
    """2, or 1 for the monotone variant, which has no W⁻."""
    start: fmpq
    normalised: bool
    gain: fmpq
    rate: fmpq
    """α."""
    constants: Constants | None

    labels: ClassVar[str] = "0 or 1"

    @property
    def printed(self) -> bool:
        """The unnormalised variants are the ones that the paper's own theorems are claimed for."""
        return not self.normalised

    def admits(self, y: fmpq) -> bool:
        return y in (0, 1)

    def predict(self, z: Real) -> Real:
        return ONE if sign(z - 1) >= 0 else ZERO

    def loss(self, y: fmpq, z: Real) -> Real:
        return ZERO if self.predict(z) == y else ONE

    def factor(self, error: Real) -> Real:
        """α^(y − ŷ)."""
        return self.rate if sign(error) > 0 else ONE / self.rate

    def keeps_splits(self, error: Real) -> bool:
        return sign(error) != 0


Rule: TypeAlias = ExponentiatedGradient | Winnow


def exponentiated_gradient(
    transfer: Transfer, printed: bool, U: fmpq, rate: fmpq | None
) -> ExponentiatedGradient:
    """The rule at its profile's rate, or at `rate`."""
    if printed and transfer not in (LOGISTIC, IDENTITY):
        raise InputError(f"the paper prints no rate for {transfer.name}; use the corrected profile")
    if printed:
        printed_rate, a, b = (
            (4 / U**2, 3 / U**2, 4 / U**2)
            if transfer is LOGISTIC
            else (4 / (3 * U), 2 / (3 * U**2), 1 / U**2)
        )
        if rate is None or rate == printed_rate:
            return ExponentiatedGradient(transfer, U, printed_rate, Constants(a, b), printed=True)
    Z = rational(transfer.slope)
    if rate is None:
        rate = 1 / (3 * U) if transfer is IDENTITY else 1 / (4 * Z * U)
    a = rate / U / transfer._loss_multiple
    constants = Constants(a, a / (1 - rate * Z * U)) if rate * Z * U < 1 else None
    return ExponentiatedGradient(transfer, U, rate, constants)


def winnow(printed: bool, monotone: bool, U: fmpq, delta: fmpq, rate: fmpq | None) -> Winnow:
    """The variant at its own α, or at `rate`, for which no constants are known."""
    if monotone:
        signs, start, normalised, gain, alpha = 1, U, False, ONE, 1 + delta / 2
        constants = Constants(delta**2 / 4, U * delta / 2)
    elif printed:
        signs, start, normalised, gain, alpha = 2, U / 2, False, ONE, 1 + delta / 2
        constants = Constants(delta**2 / 8, U * delta / 2)
    else:
        signs, start, normalised, gain, alpha = 2, ONE / 2, True, U, 1 + delta / U
        constants = Constants(delta**2 / (2 * U**2), 2 * delta / U)
    rate = alpha if rate is None else rate
    if rate <= 1:
        raise InputError("Winnow's rate is its factor α, which must be greater than 1")
    # Below 1 + δ no network of the class can output 1. The paper does not exclude that case.
    claimed = rate == alpha and (1 + delta <= U or (printed and not monotone))
    return Winnow(signs, start, normalised, gain, rate, constants if claimed else None)
