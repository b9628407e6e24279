"""The ledger of a run of the engine. It lists only the blocks that hold the comparator."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import cast

from flint import arb, fmpq

from exactdepth2.geometry.cuts import Cell
from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.geometry.vectors import Vector, dot
from exactdepth2.learn.engine.blocks import Blocks
from exactdepth2.learn.engine.experts import Experts
from exactdepth2.learn.engine.neuron import OutputNeuron
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.examples import Example
from exactdepth2.learn.record import (
    Census,
    Change,
    Entry,
    Ledger,
    Moment,
    Sample,
    SmallestBlock,
    Weight,
)
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import WeightedBlock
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
        self.ledger = Ledger(neuron.blocks, first, self._entries)

    def play(self, examples: Iterable[Example]) -> Ledger:
        """Learn, and then add what is read from all blocks at the end."""
        self._entries.extend(self._trials(examples))
        ledger = self.ledger._replace(recount=self._neuron.unit * self._experts.recount())
        if self._settings.neuron or self._settings.lookahead:
            return ledger
        survey = cast(Blocks, self._experts).survey
        bound = least_volume(self._settings.d, self._settings.P)
        censuses, smallest = zip(*survey(partial(take_census, bound=bound)), strict=True)
        kept = [trial for trial, entry in enumerate(self._entries, 1) if entry.change]
        return ledger._replace(
            censuses=dict(zip(kept, zip(*censuses, strict=True), strict=True)),
            smallest_block=min(smallest),
        )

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
                    # Not from the sum that the normaliser was taken from, which would test nothing.
                    pairs = zip(update.samples, firing.sums, strict=True)
                    grown = old_total + sum(
                        (s.after.w / s.before.w - 1) * part for s, part in pairs
                    )
                    grown = self._experts.recount() if settings.neuron else grown
                    after = Moment(_scaled(update.after, unit), unit * grown, t)
                change, before = Change(before, split, after, samples, firing.blocks), after
            yield Entry(x, y, z, y_hat, loss, largest, change)


def _names(weights: Sequence[Weight]) -> list[object]:
    return [(weight.block, weight.name) for weight in weights]


def _scaled(growths: Sequence[Weight], unit: Real) -> list[Weight]:
    lift = exact if isinstance(unit, fmpq) else lambda growth: growth
    return [Weight(block, vol, unit * lift(growth), name) for block, vol, growth, name in growths]


def take_census(projection: Projection, bound: fmpq) -> tuple[list[Census], SmallestBlock]:
    """After each cut, and the smallest block at the end. `bound` is Lemma 3.4's."""
    arrangement = projection.arrangement
    points = [cut.point for cut in arrangement.history]
    blocks, volume_sum = 1, arrangement.box.volume
    smallest, covered = [arrangement.box], volume_sum
    censuses = []
    for t, cut in enumerate(arrangement.history, 1):
        blocks += len(cut.splits)
        for parent, silent, firing in cut.splits:
            volume_sum += silent.volume + firing.volume - parent.volume
            for cell in (cell for cell in (silent, firing) if cell.volume <= covered):
                if cell.volume <= smallest[0].volume:
                    smallest = [cell, *(c for c in smallest if c.volume == cell.volume)]
                if cell.volume >= bound or _has_integer_point(cell, points[:t], arrangement.C):
                    covered = cell.volume
        censuses.append(
            Census(blocks, volume_sum, arrangement.box.volume, smallest[0].volume, covered)
        )
    label = min(_label(cell, points) for cell in smallest)
    return censuses, SmallestBlock(smallest[0].volume, projection.inputs, label)


def _label(cell: Cell, points: Sequence[Vector]) -> str:
    inside = cell.interior()
    return "".join("01"[dot(inside, (1, *point)) > 0] for point in points)


def _has_integer_point(cell: Cell, points: Sequence[Vector], C: int) -> bool:
    outputs = tuple(map(int, _label(cell, points)))
    return has_integer_point(
        WeightedBlock(tuple(range(len(points[0]))), None, None, outputs), points, C
    )
