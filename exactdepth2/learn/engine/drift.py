"""How far a run that learns from rounded predictions can be from the true run.

A ball that is fed back through ŷ widens on every trial, far faster than the true error grows. So
the engine learns from the midpoint of ŷ, and adds this bound to what it gives out.

If the midpoint is off by r, where |r| ≤ ε, that *rounded run* is the paper's learner on the label
y + r. Suppose that g = ηZU ≤ 2. Start with E = F = 0, and after each trial set

    F′ = F + η(ε + ZUE),    E′ = the smaller of F′ and (E + ηε)·exp(η(|e| − ez/U)/2),

where the sum z and e = y − ŷ are at their worst over a ball that holds all the runs below. Then
the two runs' sums differ by at most UE, and a weight's two exponents by at most F.

Proof. For λ from 0 to 1, take the run with the labels y + λr. Regard the signed blocks as a
probability space under its weights. Let s = ±h be the signed output, and Δ the derivative in λ of
a weight's exponent. By induction, for all λ at once, Δ has standard deviation ≤ E, and |Δ| ≤ F:

1. z = U·mean(s), so dz/dλ = U·Cov(s, Δ), which is at most UE in size. So ŷ moves by at most ZUE.
2. A split changes neither Δ nor its distribution.
3. The update adds ηes to the exponent, and so η(r − Uφ′·Cov(s, Δ))·s to Δ. That gives F′.
4. Put c = ηUφ′, which is from 0 to g. Subtracting c·Cov(s, Δ)·s from Δ lowers its variance by
   c·Cov(s, Δ)²·(2 − c·Var s) ≥ 0. Adding ηrs raises the standard deviation by at most ηε.
5. The new weights multiply the variance by at most the largest w′/w. By Jensen's inequality the
   normaliser is at least exp(ηez/U), so w′/w ≤ exp(η(|e| − ez/U)). That gives E′. ∎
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
    """Each method `around_…` takes the rounded run's value, and gives a ball around both runs'."""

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
