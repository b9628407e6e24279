"""A user's own rule or prior, on the paper's flat list of blocks with the fast geometry."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq

from exactdepth2.errors import InputError, located, shown
from exactdepth2.geometry.cells import require_room
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.blocks import Region
from exactdepth2.learn.engine.experts import Expert, Firing
from exactdepth2.learn.engine.neuron import Prediction
from exactdepth2.learn.flat_recorder import FlatLearner
from exactdepth2.learn.guarded import bare
from exactdepth2.learn.rules import OwnRule
from exactdepth2.learn.settings import Settings
from exactdepth2.paper import figure2, figure3
from exactdepth2.paper.algorithm import Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.reals import Rational, Real, enclosed, exact, is_rational
from exactdepth2.rationals import fraction


class OwnBlocks:
    """Figure 3's blocks, each with the prior's measure in place of its volume if there is a prior.

    A block of measure 0 holds no node, and is left out. `kept` is the learner's list of patterns.
    """

    def __init__(self, settings: Settings, kept: Sequence[Pattern]) -> None:
        self._settings, self._kept = settings, kept

    def boxes(self) -> list[WeightedBlock]:
        s = self._settings
        return self._measured(figure3.boxes(s.N, s.d, s.C, FastPolyhedron), [])

    def split(self, blocks: Sequence[WeightedBlock], x: Pattern) -> list[WeightedBlock]:
        if self._settings.prior is None:
            return figure3.split(blocks, x)
        result, patterns = [], [*self._kept, x]
        for B in blocks:
            parts = figure3.split([B], x)
            result += (
                self._measured(parts, patterns) if parts[1:] else [parts[0]._replace(vol=B.vol)]
            )
        return result

    def _measured(
        self, blocks: list[WeightedBlock], patterns: Sequence[Pattern]
    ) -> list[WeightedBlock]:
        if (prior := self._settings.prior) is None:
            return blocks
        measured = []
        for B in blocks:
            label = "".join(map(str, B.outputs))
            region = Region(
                B.projection, label, fraction(B.vol), _patterns=patterns, _box=self._settings.C
            )
            with located(f"the prior of the block {shown(label)} on the inputs {B.projection}"):
                if not is_rational(measure := bare(prior(region))) or measure < 0:
                    raise InputError(f"it must be a rational that is not negative, not {measure}")
            measured += [B._replace(vol=measure)] * bool(measure)
        if not measured:
            raise InputError(
                "the prior is 0 on every box, or on both parts of a block on which it was not"
            )
        return measured


class OwnLearner(FlatLearner):
    """Unless it `is_exact`, a rule's weights become balls, which is faster than long rationals."""

    def __init__(self, settings: Settings, is_exact: bool) -> None:
        self.patterns: list[Pattern] = []
        geometry, rule = OwnBlocks(settings, self.patterns), settings.rule
        self._is_own, self._is_exact = isinstance(rule, OwnRule), is_exact
        super().__init__(
            rule.fresh() if isinstance(rule, OwnRule) else rule,
            figure2.inputs(settings.N) if settings.neuron else geometry.boxes(),
            figure2.receive if settings.neuron else geometry.split,
            is_exact,
        )

    def weighted_sum(self, blocks: list[WeightedBlock]) -> Real:
        return (
            exact(self.rule.weighted_sum(blocks)) if self._is_own else super().weighted_sum(blocks)
        )

    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        if not self._is_own:
            return super().update(blocks, y, y_hat)
        updated = self.rule.update(blocks, y, y_hat)
        pairs = zip(blocks, updated or blocks, strict=True)
        if all(_same(B.w_plus, new.w_plus) and _same(B.w_minus, new.w_minus) for B, new in pairs):
            return updated  # the rule handed the weights back, so they keep their names
        self.last_change = len(blocks[0].outputs)
        if self._is_exact or not updated:
            return updated
        return [B.weighted(enclosed(B.w_plus), enclosed(B.w_minus)) for B in updated]

    def trial(self, x: Pattern, y: Rational) -> TrialSteps:
        trial = super().trial(x, y)
        self.patterns += [x] * trial.is_kept
        return trial


def _same(old: Real, new: Real) -> bool:
    return old is new or bool(old == new)


class FlatNeuron:
    """An `OwnLearner`, with what `run.Run` asks of an `OutputNeuron`."""

    experts = None

    def __init__(self, settings: Settings, is_exact: bool) -> None:
        self._learner, self._is_neuron = OwnLearner(settings, is_exact), settings.neuron
        self.rule, self.patterns = settings.rule, self._learner.patterns

    @property
    def blocks(self) -> int:
        return len(self._learner.blocks)

    def predict(self, x: Pattern) -> Prediction:
        split = self._learner.receive(self._learner.blocks, x)
        z = self._learner.weighted_sum(split)
        return Prediction(x, z, self.rule.transfer.phi(z), Firing((), len(split)))

    def update(self, prediction: Prediction, y: fmpq, max_blocks: int) -> Any:
        """Every trial leaves a trace, because a rule may count them."""
        require_room(prediction.firing.blocks, max_blocks)
        return self._learner.trial(prediction.x, y)

    def trial(self, x: Pattern, y: fmpq, max_blocks: int) -> tuple[None, Real, None]:
        return None, self.rule.transfer.L(y, self._learner.trial(x, y).z), None

    def listing(self) -> Iterator[Expert]:
        for B in self._learner.blocks:
            label = "" if self._is_neuron else "".join(map(str, B.outputs))
            yield Expert(B.projection, label, B.vol, [B.w_plus * B.vol, B.w_minus * B.vol])
