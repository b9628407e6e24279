"""A run that looks after its own precision: when a ball is too wide, it replays with more bits."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import comb
from typing import Any, NamedTuple, TypeAlias, TypeVar

from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import LimitError
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.blocks import Block
from exactdepth2.learn.engine import wide
from exactdepth2.learn.engine.attempts import attempts
from exactdepth2.learn.engine.blocks import Blocks
from exactdepth2.learn.engine.experts import Experts, Inputs
from exactdepth2.learn.engine.neuron import OutputNeuron
from exactdepth2.learn.examples import Example
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.learn.settings import Settings
from exactdepth2.memory import NoRoom
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.reals import Undecided
from exactdepth2.precision import ZERO, Attempt, Real, decide, precision
from exactdepth2.rationals import fraction

T = TypeVar("T")
_Neuron: TypeAlias = OutputNeuron | FlatLearner


@dataclass(frozen=True)
class Trial:
    """What a learner predicted before it saw the label, and the loss of that prediction."""

    prediction: Enclosure
    loss: Enclosure


def make_experts(settings: Settings, make_blocks: Callable[[Settings], Blocks] = Blocks) -> Experts:
    """An on-line learner's experts. `make_blocks` is used unless their cells can be shared."""
    if settings.neuron:
        return Inputs(settings.N)
    is_wide = comb(settings.N, settings.d) >= wide.FEWEST_PROJECTIONS
    return wide.WideBlocks(settings, make_blocks) if is_wide else make_blocks(settings)


class _Finished(NamedTuple):
    """The trials finished so far. One assignment replaces it, so no interrupt can tear it."""

    trials: int
    kept: int
    blocks: int
    loss: Real


class Run:
    """An on-line learner on checked examples. No result depends on the precision that gave it.

    `trials` is a guess at the run's length, which only saves replays.
    """

    def __init__(
        self,
        settings: Settings,
        trials: int = 0,
        make: Callable[[Settings], Experts] = make_experts,
    ) -> None:
        self.settings = settings
        self.max_blocks = settings.max_blocks
        self._finished = _Finished(0, 0, comb(settings.N, settings.d), ZERO)
        self._make = make
        self._attempts = list(attempts(settings, trials))
        """Those that have not yet proved too coarse."""
        self._kept: list[Example] = []
        """The trials that left a trace, from which all else can be rebuilt.

        An interrupt may leave one more here than `_finished` counts.
        """
        self._experts: Experts | None = None
        self._neuron: _Neuron | None = None

    @property
    def trials(self) -> int:
        return self._finished.trials

    @property
    def block_count(self) -> int:
        return self._finished.blocks

    @property
    def patterns(self) -> list[Pattern]:
        """Those whose splits were kept."""
        return self.ask(lambda neuron: neuron.patterns)

    @property
    def kept(self) -> list[Example]:
        """The trials that left a trace. Learning them again gives the same learner."""
        return self._kept[: self._finished.kept]

    def count(self, trials: int) -> None:
        """Take note of trials that left no trace, which are Winnow's right predictions."""
        self._finished = self._finished._replace(trials=self.trials + trials)

    def predict(self, x: Pattern) -> Enclosure:
        return self.ask(lambda neuron: self._enclose(neuron.weigh(x).y_hat))

    def update(self, example: Example) -> Trial:
        """If this raises, for whatever reason, the trial has not counted."""

        def trial(neuron: _Neuron) -> Trial:
            prediction: Any = neuron.weigh(example.x)
            loss = self.settings.rule.transfer.L(example.y, prediction.z)
            result = Trial(self._enclose(prediction.y_hat), self._enclose(loss))
            # Should the update stop half way, the next call starts again from the trials kept.
            self._neuron = self._experts = None
            trials, kept, blocks, total_loss = self._finished
            try:
                is_kept = neuron.learn(prediction, example.y, self.max_blocks)
            except NoRoom:
                self._neuron, self._experts = neuron, neuron.experts
                raise
            if is_kept:
                self._kept[kept:] = [example]
                kept, blocks, total_loss = kept + 1, neuron.block_count, total_loss + loss
            self._finished = _Finished(trials + 1, kept, blocks, total_loss)
            self._neuron, self._experts = neuron, neuron.experts
            return result

        before = self._finished
        try:
            return self.ask(trial)
        except BaseException:
            if self._finished.trials != before.trials:  # an interrupt came on the way out
                self._finished, self._neuron, self._experts = before, None, None
            raise

    def total_loss(self) -> Enclosure:
        # After an interrupted trial the sum is still good, and a replay could take long.
        with suppress(Undecided), precision(self._attempts[0].bits):
            return self._enclose(self._finished.loss)
        return self.ask(lambda _: self._enclose(self._finished.loss))

    def blocks(self) -> list[Block]:
        def listing(neuron: _Neuron) -> list[Block]:
            patterns, C = tuple(neuron.patterns), None if self.settings.neuron else self.settings.C
            return [
                Block(p, label, fraction(vol), *map(self._enclose, W), _patterns=patterns, _box=C)
                for p, label, vol, W in neuron.listing()
            ]

        if self.settings.rule.has_rational_weights and not self._attempts[0].is_exact:
            self._neuron, self._attempts = None, self._attempts[1:]
        return self.ask(listing)

    def _enclose(self, value: Real) -> Enclosure:
        return enclose(value, self.settings.digits)

    def ask(self, action: Callable[[_Neuron], T]) -> T:
        """Do something with the neuron, at a precision that decides it."""
        before = self._attempts

        def once(attempt: Attempt) -> T:
            if attempt != self._attempts[0]:
                self._neuron, self._attempts = None, before[before.index(attempt) :]
            return action(self._neuron or self._replay(attempt.is_exact))

        try:
            return decide(once, before)
        except LimitError as error:
            if self._attempts != before and not isinstance(error, NoRoom):
                self._neuron, self._attempts = None, before
            raise

    def _replay(self, is_exact: bool) -> _Neuron:
        experts, self._experts = self._experts, None
        neuron: _Neuron
        if self.settings.is_own:
            neuron = FlatLearner(self.settings, is_exact, FastPolyhedron)
        else:
            neuron = OutputNeuron(
                self.settings.rule, experts or self._make(self.settings), is_exact
            )
        loss: Real = ZERO
        for x, y in self.kept:
            prediction: Any = neuron.weigh(x)
            loss += self.settings.rule.transfer.L(y, prediction.z)
            neuron.learn(prediction, y, sys.maxsize)  # these were within the limit at the time
        self._finished = self._finished._replace(loss=loss)
        self._neuron, self._experts = neuron, neuron.experts
        return neuron
