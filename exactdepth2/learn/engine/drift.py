"""How far a run that learns from rounded predictions can be from the true run.

A ball that is fed back through ŷ widens on every trial, far faster than the true error grows. So
the engine learns from the midpoint of ŷ, and adds this bound to what it gives out.
docs/precision.md has the proof, with the same letters.
"""

from flint import arb, fmpq

from exactdepth2.paper.algorithm import LearningRule
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.precision import Real, precision
from exactdepth2.rationals import rational

_BITS = 30
"""Enough for a bound that ends up in a radius."""


def gain(rule: LearningRule) -> fmpq:
    """g = ηZU: how much of an error in ŷ one update can hand on to the next prediction."""
    return rule.rate * rational(rule.transfer.slope) * rule.U  # type: ignore[no-any-return]


def is_bounded(rule: LearningRule) -> bool:
    """Whether the proof covers a built-in rule. The slope of a user's transfer is only a claim."""
    is_smooth = rule.transfer in TRANSFERS.values() and rule.transfer.slope is not None
    return is_smooth and gain(rule) <= 2


class Drift:
    """The two runs' z differ by at most U·E, and a weight's two exponents by at most F.

    Each method `around_…` takes the rounded run's value, and gives a ball that holds both runs'.
    """

    def __init__(self, rule: LearningRule) -> None:
        self.E = self.F = arb(0)
        with precision(_BITS):
            self._eta, self._U = arb(rule.rate), arb(rule.U)
            self._ZU = arb(gain(rule) / rule.rate)

    def around_sum(self, z: Real) -> Real:
        return z if self.E == 0 else arb(z, self._U * self.E)

    def around_prediction(self, y_hat: Real) -> Real:
        return y_hat if self.E == 0 else arb(y_hat, self._ZU * self.E)

    def around_weight(self, w: Real) -> Real:
        """The normaliser can be off by as much as the weight, hence the 2."""
        return w if self.F == 0 else w * arb(0, 2 * self.F).exp()

    def add_trial(self, z: Real, error: Real, epsilon: arb) -> None:
        """The update used a ŷ that was rounded by at most ε. z and y − ŷ hold both runs' values."""
        with precision(_BITS):
            eta, e, mean = self._eta, +arb(error), +arb(z) / self._U
            F = (self.F + eta * (epsilon + self._ZU * self.E)).upper()
            E = ((self.E + eta * epsilon) * (eta / 2 * (e.abs_upper() - e * mean)).exp()).upper()
            self.E, self.F = E if E < F else F, F
