"""The ledger of a run of the engine. It lists only the blocks that hold the comparator."""

from collections.abc import Iterable, Iterator, Sequence

from flint import arb, fmpq

from exactdepth2.learn.engine.experts import Experts
from exactdepth2.learn.engine.neuron import OutputNeuron
from exactdepth2.learn.examples import Example
from exactdepth2.learn.record import (
    Change,
    Entry,
    Ledger,
    Moment,
    Sample,
    Weight,
)
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.lemmas import least_volume
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import Undecided, exact
from exactdepth2.precision import ONE, ZERO, Real, bits_for

_BITS_TO_LOSE = 32
"""Of the 64 that `bits_for` has to spare."""


class TooWide(Undecided):
    """The learner has lost the bits that were set aside for that."""


class EngineRecorder:
    """`ledger` holds the trials that have finished, whenever `play` is stopped."""

    def __init__(
        self, settings: Settings, experts: Experts, is_exact: bool, nodes: list[SignedNode]
    ) -> None:
        self._settings, self._experts = settings, experts
        self._neuron = neuron = OutputNeuron(settings.rule, experts, is_exact, nodes)
        # A shortcut is given up while the trials so far can still be rounded, for a stop's report.
        self._widest = None if is_exact else arb(2) ** (_BITS_TO_LOSE - bits_for(settings.digits))
        unit, self._entries = neuron.unit, list[Entry]()
        first = Moment(_scaled(neuron.first_growths, unit), unit * neuron.total, 0)
        self.ledger = Ledger(neuron.block_count, first, self._entries)

    def play(self, examples: Iterable[Example]) -> Ledger:
        """Learn, and then add what is read from all blocks at the end."""
        self._entries.extend(self._trials(examples))
        ledger = self.ledger._replace(recount=self._neuron.unit * self._experts.recount())
        census = self._experts.census(least_volume(self._settings.d, self._settings.P))
        if census is None:
            return ledger
        kept = [trial for trial, entry in enumerate(self._entries, 1) if entry.change]
        censuses = dict(zip(kept, census[0], strict=True))
        return ledger._replace(censuses=censuses, smallest_block=census[1])

    def _trials(self, examples: Iterable[Example]) -> Iterator[Entry]:
        settings, neuron, before = self._settings, self._neuron, self.ledger.first
        for t, (x, y) in enumerate(examples, 1):
            old_unit, old_total = neuron.unit, neuron.total
            (_, z, y_hat, firing, _), loss, update = neuron.trial(x, y, settings.max_blocks)
            if self._widest is not None and isinstance(loss, arb) and not loss.rad() < self._widest:
                raise TooWide
            largest = max(x) if settings.neuron else ZERO if firing.sums[0] == 0 else ONE
            change = None
            if update:
                unit = neuron.unit
                samples = [
                    Sample(h, sign, *_scaled([old], old_unit), *_scaled([new], unit))
                    for h, sign, old, new in update.samples
                ]
                split = after = before
                if _names(update.split) != _names(before.weights):
                    split = after = before._replace(weights=_scaled(update.split, old_unit))
                if samples[0].before.name != samples[0].after.name:
                    grown = self._grown(old_total, update.samples, firing.sums)
                    after = Moment(_scaled(update.after, unit), unit * grown, t)
                change, before = Change(before, split, after, samples, firing.blocks), after
            yield Entry(x, y, z, y_hat, loss, largest, change)

    def _grown(self, old_total: Real, samples: Sequence[Sample], firing: Sequence[Real]) -> Real:
        """The new total, but not from the sum that gave the normaliser: that would test nothing."""
        if self._settings.neuron:
            return self._experts.recount()
        gains = ((s.after.w / s.before.w - 1) * firing[s.sign] for s in samples)
        grown = old_total + sum(gains)
        # A factor near 0 can leave so little of the old total that the subtraction loses it.
        is_lost = isinstance(grown, arb) and grown.rel_accuracy_bits() < 50
        return self._experts.recount() if is_lost else grown


def _names(weights: Sequence[Weight]) -> list[object]:
    return [(weight.block, weight.name) for weight in weights]


def _scaled(growths: Sequence[Weight], unit: Real) -> list[Weight]:
    lift = exact if isinstance(unit, fmpq) else lambda growth: growth
    return [Weight(block, vol, unit * lift(growth), name) for block, vol, growth, name in growths]
