"""Figures 2 and 3 in one: a rule at the output node, over any experts.

With `experts.Inputs` this is Figure 2, and with `blocks.Blocks` it is Figure 3. It works at the
current precision, and raises `Undecided` where that is too low; `run.Run` chooses the precision.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import ONE, ZERO, Real, is_zero, settled
from exactdepth2.geometry.cells import require_room
from exactdepth2.learning.experts import Experts, Lesson, Watch
from exactdepth2.learning.rules import ExponentiatedGradient, Rule
from exactdepth2.learning.settings import Pattern


class Prediction(NamedTuple):
    z: Real
    output: Real
    """ŷ."""
    any_fires: bool
    blocks: int
    """How many there will be if the trial's splits are kept."""


class OutputNeuron:
    def __init__(
        self, rule: Rule, experts: Experts, exact: bool = False, watches: Sequence[Watch] = ()
    ) -> None:
        """Initialisation: W± = start·share. `exact` keeps rationals, which only Winnow can."""
        self.rule = rule
        self.experts = experts
        experts.restart(rule.signs, exact, watches)
        self.mass: Real = rule.start * rule.signs
        """The sum of all weights, before any normalising."""
        self.last_factor: Real = ONE
        self._errors: list[Real] = []

    @property
    def normaliser(self) -> Real:
        """Dividing on reading, not after each update, keeps a ball's error from feeding itself."""
        return self.mass if self.rule.normalised else ONE

    def weight(self, grown_share: Real) -> Real:
        """W, from share·growth."""
        return self.rule.start * grown_share / self.normaliser

    def predict(self, x: Pattern) -> Prediction:
        """Prediction: ŷ = φ(gain·Σ(W⁺ − W⁻)·h)."""
        (plus, *minus), blocks = self.experts.weigh(x)
        z = settled(self.rule.gain * self.weight(plus - sum(minus)))
        if isinstance(z, arb) and z.contains(0) and self._cancels():
            z = ZERO
        return Prediction(z, self.rule.predict(z), not is_zero(plus), blocks)

    def update(self, prediction: Prediction, y: fmpq, max_blocks: int) -> Lesson | None:
        """Update, after `predict`: multiply W± by factor^(±h). None if nothing is kept."""
        error = y - prediction.output
        if not self.rule.keeps_splits(error):
            return None
        require_room(prediction.blocks, max_blocks)
        factor = self.rule.factor(error) if prediction.any_fires and not is_zero(error) else None
        lesson = self.experts.learn(factor)
        self._errors.append(error)
        self.last_factor = ONE if factor is None else factor
        if factor is not None:
            self.mass = self.rule.start * lesson.total
        return lesson

    def _cancels(self) -> bool:
        """Whether z is exactly 0 by symmetry, which no ball can show.

        z is a multiple of Σ share·h·sinh(η·e), where e = Σ error·h is the expert's past. For
        rational e the sum is 0 just when the terms of each |e| cancel (Lindemann–Weierstrass).
        """
        if not isinstance(self.rule, ExponentiatedGradient):
            return False
        if all(map(is_zero, self._errors)):
            return True
        terms: defaultdict[fmpq, fmpq] = defaultdict(fmpq)
        for share, exponent in self.experts.exponents(self._errors):
            if isinstance(exponent, arb):
                return False
            if exponent:
                terms[abs(exponent)] += share if exponent > 0 else -share
        return not any(terms.values())
