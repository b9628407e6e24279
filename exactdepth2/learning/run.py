"""A run that looks after its own precision: when a ball is too wide, it replays with more bits."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar, cast

from exactdepth2 import limits
from exactdepth2.arithmetic.enclosure import Enclosure, enclose
from exactdepth2.arithmetic.numbers import fraction, rational
from exactdepth2.arithmetic.reals import (
    ZERO,
    Real,
    Undecided,
    bits_for,
    out_of_precision,
    precision,
    precisions,
    settled,
)
from exactdepth2.learning.blocks import Blocks
from exactdepth2.learning.examples import Example
from exactdepth2.learning.experts import Experts, Inputs, ListedExperts
from exactdepth2.learning.neuron import OutputNeuron
from exactdepth2.learning.rules import Winnow
from exactdepth2.learning.settings import Pattern, Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """What a learner predicted before it saw the label, and the loss of that prediction."""

    prediction: Enclosure
    loss: Enclosure


@dataclass(frozen=True)
class Block:
    """A block of a depth-two learner, or with volume 1 an input of a single neuron.

    `inputs` is its projection. Character i of `label` is its output on the i-th pattern whose
    splits were kept. `plus` and `minus` are its total weights: Figure 3's w±(B)·vol(B).
    """

    inputs: tuple[int, ...]
    label: str
    volume: Fraction
    plus: Enclosure
    minus: Enclosure


class Effort(NamedTuple):
    bits: int
    exact: bool
    """Whether the weights are rationals rather than balls."""


def efforts(settings: Settings, trials: int = 0) -> Iterator[Effort]:
    """The ways to attempt a run of about `trials` trials, cheapest first."""
    rule, bits = settings.rule, bits_for(settings.digits)
    if isinstance(rule, Winnow):
        # Shares differ from simple fractions by about 1/C, so near ties need that many bits.
        bits += 2 * settings.C.bit_length()
        yield Effort(min(bits, limits.PRECISION), exact=False)
    else:
        # A trial widens the balls by a factor of about 1 + 2ηZU.
        strain = 2 * rule.rate * rational(rule.transfer.slope) * settings.U
        bits += int(min(strain, rational(int(strain.ceil()).bit_length())) * trials)
    for more in precisions(bits):
        yield Effort(more, exact=isinstance(rule, Winnow))


def make_experts(settings: Settings, make_blocks: Callable[[Settings], Blocks] = Blocks) -> Experts:
    return Inputs(settings.N) if settings.neuron else make_blocks(settings)


class _Finished(NamedTuple):
    """The trials finished so far. One assignment replaces it, so no interrupt can tear it."""

    trials: int
    kept: int
    blocks: int
    loss: Real
    last: Trial | None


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
        self._finished = _Finished(0, 0, len(settings.projections), ZERO, None)
        self._make = make
        self._efforts = list(efforts(settings, trials))
        self._level = 0
        self._kept: list[Example] = []
        """The trials that left a trace, from which all else can be rebuilt.

        An interrupt may leave one more here than `_finished` counts.
        """
        self._experts: Experts | None = None
        self._neuron: OutputNeuron | None = None

    @property
    def trials(self) -> int:
        return self._finished.trials

    @property
    def block_count(self) -> int:
        return self._finished.blocks

    @property
    def last_trial(self) -> Trial | None:
        """What `update` last gave, or was about to give when it was interrupted."""
        return self._finished.last

    def predict(self, x: Pattern) -> Enclosure:
        return self._attempt(lambda neuron: self._enclose(neuron.predict(x).output))

    def update(self, example: Example) -> Trial:
        def trial(neuron: OutputNeuron) -> Trial:
            prediction = neuron.predict(example.x)
            loss = neuron.rule.loss(example.y, prediction.z)
            result = Trial(self._enclose(prediction.output), self._enclose(loss))
            # Should the update stop half way, the next call starts again from the trials kept.
            self._neuron = self._experts = None
            trials, kept, blocks, total_loss, _ = self._finished
            if neuron.update(prediction, example.y, self.max_blocks):
                self._kept[kept:] = [example]
                kept, blocks, total_loss = kept + 1, prediction.blocks, total_loss + loss
            self._finished = _Finished(trials + 1, kept, blocks, total_loss, result)
            self._neuron, self._experts = neuron, neuron.experts
            return result

        return self._attempt(trial)

    def total_loss(self) -> Enclosure:
        # After an interrupted trial the sum is still good, and a replay could take long.
        with suppress(Undecided), precision(self._efforts[self._level].bits):
            return self._enclose(self._finished.loss)
        return self._attempt(lambda _: self._enclose(self._finished.loss))

    def blocks(self) -> list[Block]:
        def listing(neuron: OutputNeuron) -> list[Block]:
            blocks = []
            for inputs, label, volume, share, growths in cast(
                ListedExperts, neuron.experts
            ).listing():
                weights = [neuron.weight(share * settled(growth)) for growth in growths]
                plus, minus = map(self._enclose, [*weights, ZERO][:2])
                blocks.append(Block(inputs, label, fraction(volume), plus, minus))
            return blocks

        if isinstance(self.settings.rule, Winnow) and self._level == 0:
            self._neuron, self._level = None, 1
        return self._attempt(listing)

    def _enclose(self, value: Real) -> Enclosure:
        return enclose(value, self.settings.digits)

    def _attempt(self, action: Callable[[OutputNeuron], T]) -> T:
        first = self._level
        for level, effort in enumerate(self._efforts[first:], first):
            self._level = level
            try:
                with precision(effort.bits):
                    return action(self._neuron or self._replay(effort.exact))
            except Undecided:
                self._neuron = None
        self._level = first
        raise out_of_precision()

    def _replay(self, exact: bool) -> OutputNeuron:
        experts, self._experts = self._experts or self._make(self.settings), None
        neuron = OutputNeuron(self.settings.rule, experts, exact)
        loss: Real = ZERO
        for x, y in self._kept[: self._finished.kept]:
            prediction = neuron.predict(x)
            loss += neuron.rule.loss(y, prediction.z)
            neuron.update(prediction, y, self.block_count)
        self._finished = self._finished._replace(loss=loss)
        self._neuron, self._experts = neuron, experts
        return neuron
