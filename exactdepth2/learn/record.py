"""The ledger's data. Any learner can write it: the engine, the paper's figures, or another.

D and f depend only on the blocks that hold some of the comparator's weight. So a moment lists only
those, with the sum of all weights, which keeps a check nearly as cheap as a run. The two claims
about all blocks, `1-all` and `weights`, rest on samples of each update and on a last recount.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from exactdepth2.learn.ties import Formula
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.reals import Rational, Real


class Weight(NamedTuple):
    """w⁺(B) or w⁻(B) of one block."""

    block: Hashable
    vol: Rational
    w: Real
    name: Hashable
    """The sign, block and trial of its last change. Weights of one name are exactly equal."""


class Potential(NamedTuple):
    """The proof's quantities at one moment. `neuron_D` is D over the blocks of a later one."""

    D: Formula | None = None
    f: Formula | None = None
    neuron_D: Formula | None = None


class Moment(NamedTuple):
    """All that D and f need to know of the weights, at one moment of a trial."""

    weights: Sequence[Weight]
    """For each entry of the comparator's expansion, the weight of the block that holds it."""
    weight_sum: Real
    """Σ [w⁺(B) + w⁻(B)]·vol(B), over all blocks."""
    last_change: int
    """Names `weight_sum`, as `Weight.name` does a weight."""
    blocks: Sequence[WeightedBlock] = ()
    """All of them, for a rule that may have a distance of its own."""
    potential: Potential | None = None
    """From that distance. Without it, D and f are the paper's."""


class Sample(NamedTuple):
    """A weight before and after an update, which shows what the update did to such a block."""

    h: Rational
    sign: int
    before: Weight
    after: Weight


class Change(NamedTuple):
    """The three moments of a trial whose splits were kept."""

    before: Moment
    split: Moment
    after: Moment
    samples: Sequence[Sample]
    """Each sign of a block with the largest output. More, if blocks may be treated unalike."""
    blocks: int


class Entry(NamedTuple):
    """One trial. `change` is None if the learner kept nothing of it."""

    x: Pattern
    y: Rational
    z: Real
    prediction: Real
    loss: Real
    largest_output: Rational
    change: Change | None


class Census(NamedTuple):
    """One projection's blocks after a trial."""

    blocks: int
    volume_sum: Rational
    box: Rational
    """The volume that it began with."""
    smallest: Rational
    smallest_covered: Rational
    """The least volume so far, leaving out blocks under Lemma 3.4's with no integer point."""


class SmallestBlock(NamedTuple):
    """The fields are in the order that picks one of several."""

    volume: Rational
    inputs: tuple[int, ...]
    label: str


class Ledger(NamedTuple):
    """A single neuron, or a run that was stopped, has no `censuses` and no `smallest_block`."""

    first_blocks: int
    first: Moment
    entries: Sequence[Entry]
    censuses: Mapping[int, Sequence[Census]] | None = None
    """By trial, for those with a change; then by projection. Alike ones may share one."""
    smallest_block: SmallestBlock | None = None
    recount: Real | None = None
    """The last `weight_sum`, taken block by block. A run that was stopped has none."""
    unmet: Mapping[str, str] = {}
    """Why a claim says nothing about this learner, by its id.

    The key "D" stands for all that need D, and "constants" says why no a and b are known.
    """
    is_uniform: bool = True
    """Whether an update is known to treat all blocks of one output alike."""
    tolerance: Rational | None = None
    """For a learner whose numbers were rounded; see `Tally`."""

    @property
    def last_blocks(self) -> int:
        return [self.first_blocks, *(e.change.blocks for e in self.entries if e.change)][-1]
