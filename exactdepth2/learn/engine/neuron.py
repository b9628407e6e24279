"""The output node of Figures 2 and 3, or of Winnow, over any experts.

It works at the current precision, and raises `Undecided` where that is too low.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2.geometry.cells import require_room
from exactdepth2.learn.engine.drift import Drift
from exactdepth2.learn.engine.experts import Expert, Experts, Firing, Update
from exactdepth2.learn.ties import sum_is_zero
from exactdepth2.memory import require_memory
from exactdepth2.paper.algorithm import LearningRule, Pattern
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import Undecided, exact, is_rational, sign
from exactdepth2.precision import ONE, ZERO, Real

_IRRATIONAL = arb(0, "inf")
"""Stands for a past error that is a ball. Only rational ones can prove a tie."""


class Prediction(NamedTuple):
    x: Pattern
    z: Real
    y_hat: Real
    firing: Firing
    to_round: arb | None = None
    """The rounded run's own ŷ, if the update is to use its midpoint."""


class OutputNeuron:
    """Unless it `is_exact`, the rule must have rational weights, or a drift that `is_bounded`."""

    def __init__(
        self,
        rule: LearningRule,
        experts: Experts,
        is_exact: bool = True,
        tracked: Sequence[SignedNode] | None = None,
    ) -> None:
        self.rule, self.experts = rule, experts
        self.signs = 1 if rule.is_monotone else 2
        self._is_rational = is_exact and rule.has_rational_weights
        self.first_growths = experts.restart(self.signs, self._is_rational, tracked)
        self.total: Real = fmpq(self.signs * experts.whole)
        """Σ volume·growth over both signs."""
        self.block_count = experts.first_blocks
        self.patterns: list[Pattern] = []
        """Those whose splits were kept."""
        self._errors: list[Real] = []
        self._drift = None if is_exact or rule.has_rational_weights else Drift(rule)

    @property
    def unit(self) -> Real:
        """The true w over growth. Normalising here, not in each update, keeps the balls narrow."""
        return self._drift.around_weight(self._own_unit()) if self._drift else self._own_unit()

    def _own_unit(self) -> Real:
        if self.rule.is_normalised:
            return 1 / self.total
        return self.rule.U / (self.signs * self.experts.whole)  # type: ignore[no-any-return]

    def weigh(self, x: Pattern) -> Prediction:
        """The first half of a trial, which changes nothing."""
        firing = self.experts.weigh(x)
        plus, *minus = firing.sums
        gain = self.rule.U if self.rule.is_normalised else ONE
        own_z = exact(gain * self._own_unit() * (plus - sum(minus)))
        drift = None if plus == 0 else self._drift  # where nothing fires, z is 0 in any run
        z = drift.around_sum(own_z) if drift else own_z
        if isinstance(z, arb) and z.contains(0):
            if self._cancels():
                z = ZERO
            elif not z.rad() < self.rule.U:  # it says nothing, and nor would any later one
                raise Undecided
        if not drift or is_rational(z):
            return Prediction(x, z, self.rule.transfer.phi(z), firing)
        y_hat = arb(self.rule.transfer.phi(own_z))
        return Prediction(x, z, drift.around_prediction(y_hat), firing, y_hat)

    def learn(self, prediction: Prediction, y: fmpq, max_blocks: int) -> Update | None:
        """The second half: multiply w± by a factor to the power ±h. None if nothing is kept."""
        rule, error = self.rule, y - prediction.y_hat
        if rule.is_mistake_driven and error == 0:
            require_memory()
            return None
        require_room(prediction.firing.blocks, max_blocks)
        factors = []
        if not (error == 0 or prediction.firing.sums[0] == 0):
            factor = self._factor(prediction, y, error)
            factor = factor if self._is_rational else arb(factor)
            factors = [factor, 1 / factor][: self.signs]
        update = self.experts.learn(factors)
        self._errors.append(error if is_rational(error) else _IRRATIONAL)
        self.patterns.append(prediction.x)
        self.block_count = prediction.firing.blocks
        if factors:
            self.total = update.total
        return update

    def _factor(self, prediction: Prediction, y: fmpq, error: Real) -> Real:
        rule, y_hat = self.rule, prediction.to_round
        if rule.has_rational_weights:
            return rule.rate ** sign(error)  # type: ignore[no-any-return]
        if self._drift:
            self._drift.add_trial(prediction.z, error, arb(0) if y_hat is None else y_hat.rad())
        return arb(rule.rate * (error if y_hat is None else y - y_hat.mid())).exp()

    def trial(self, x: Pattern, y: fmpq, max_blocks: int) -> tuple[Prediction, Real, Update | None]:
        """The prediction, its loss, and the update."""
        prediction = self.weigh(x)
        loss = self.rule.transfer.L(y, prediction.z)
        return prediction, loss, self.learn(prediction, y, max_blocks)

    def listing(self, heaviest: int | None = None) -> Iterator[Expert]:
        """All experts, or the candidates for so many `heaviest`, with total weights as growths."""
        unit, experts = self.unit, self.experts
        for expert in experts.listing() if heaviest is None else experts.candidates(heaviest, unit):
            require_memory()
            weights = [unit * expert.volume * exact(growth) for growth in expert.growths]
            yield expert._replace(growths=[*weights, ZERO][:2])

    def _cancels(self) -> bool:
        """Whether z is exactly 0 by symmetry. Winnow compares z with 1, and has no need to know."""
        if self.rule.has_rational_weights:
            return False
        return all(e == 0 for e in self._errors) or sum_is_zero(
            self.experts.exponents(self._errors)
        )
