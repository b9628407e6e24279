"""The output node of Figures 2 and 3, or of Winnow, over any experts.

It works at the current precision, and raises `Undecided` where that is too low.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import ONE, ZERO, Real
from exactdepth2.engine.experts import Expert, Experts, Firing, ListedExperts, Update
from exactdepth2.geometry.cells import require_room
from exactdepth2.ledger.ties import sum_is_zero
from exactdepth2.paper.algorithm import Pattern, Rule
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import exact, sign


class Prediction(NamedTuple):
    x: Pattern
    z: Real
    y_hat: Real
    firing: Firing


class OutputNeuron:
    def __init__(
        self,
        rule: Rule,
        experts: Experts,
        is_exact: bool = True,
        tracked: Sequence[SignedNode] | None = None,
    ) -> None:
        self.rule, self.experts = rule, experts
        self.signs = 1 if rule.is_monotone else 2
        self.first_growths = experts.restart(
            self.signs, is_exact and rule.has_rational_weights, tracked
        )
        self.total: Real = fmpq(self.signs * experts.whole)
        """Σ volume·growth over both signs."""
        self.blocks = experts.first_blocks
        self.patterns: list[Pattern] = []
        """Those whose splits were kept."""
        self._errors: list[Real] = []

    @property
    def unit(self) -> Real:
        """w over growth. Normalising here, not in each update, keeps the balls narrow."""
        if self.rule.is_normalised:
            return 1 / self.total
        return self.rule.U / (self.signs * self.experts.whole)  # type: ignore[no-any-return]

    def predict(self, x: Pattern) -> Prediction:
        firing = self.experts.weigh(x)
        plus, *minus = firing.sums
        gain = self.rule.U if self.rule.is_normalised else ONE
        z = exact(gain * self.unit * (plus - sum(minus)))
        if isinstance(z, arb) and z.contains(0) and self._cancels():
            z = ZERO
        return Prediction(x, z, self.rule.transfer.phi(z), firing)

    def update(self, prediction: Prediction, y: fmpq, max_blocks: int) -> Update | None:
        """After `predict`, multiply w± by a factor to the power ±h. None if nothing is kept."""
        rule, error = self.rule, y - prediction.y_hat
        if rule.is_mistake_driven and error == 0:
            return None
        require_room(prediction.firing.blocks, max_blocks)
        factor = None
        if not (error == 0 or prediction.firing.sums[0] == 0):
            factor = (
                rule.rate ** sign(error)
                if rule.has_rational_weights
                else arb(rule.rate * error).exp()
            )
        update = self.experts.learn(factor)
        self._errors.append(error)
        self.patterns.append(prediction.x)
        self.blocks = prediction.firing.blocks
        if factor is not None:
            self.total = update.total
        return update

    def trial(self, x: Pattern, y: fmpq, max_blocks: int) -> tuple[Prediction, Real, Update | None]:
        """The prediction, its loss, and the update."""
        prediction = self.predict(x)
        loss = self.rule.transfer.L(y, prediction.z)
        return prediction, loss, self.update(prediction, y, max_blocks)

    def listing(self) -> Iterator[Expert]:
        """With the two total weights in place of the growths."""
        unit = self.unit
        for expert in cast(ListedExperts, self.experts).listing():
            weights = [unit * expert.volume * exact(growth) for growth in expert.growths]
            yield expert._replace(growths=[*weights, ZERO][:2])

    def _cancels(self) -> bool:
        """Whether z is exactly 0 by symmetry. Winnow compares z with 1, and has no need to know."""
        if self.rule.has_rational_weights:
            return False
        return all(e == 0 for e in self._errors) or sum_is_zero(
            self.experts.exponents(self._errors)
        )
