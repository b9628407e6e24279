"""Figure 3's blocks, literally: a flat list, with every block touched on every trial.

This is the specification. The product runs on `blocks.Blocks`, which property tests hold to it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import ONE, Real, total
from exactdepth2.geometry.cones import Cone, side
from exactdepth2.learning.experts import Expert, Lesson, Watch, Weighing, history_sum
from exactdepth2.learning.settings import Pattern, Settings


@dataclass
class _Block:
    projection: tuple[int, ...]
    cone: Cone
    volume: fmpq
    growth: list[Real]
    outputs: list[int]


class LiteralBlocks:
    """Experts with the interface of `experts.Experts`, less watches."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._whole = settings.whole_volume

    def restart(self, signs: int, exact: bool, watches: Sequence[Watch]) -> None:
        """B₁ has one block, the whole box, for each projection."""
        box = Cone.box(self._settings.d, self._settings.C)
        self._signs = signs
        one: Real = ONE if exact else arb(1)
        self._blocks = [
            _Block(projection, box, box.volume(), [one] * signs, [])
            for projection in self._settings.projections
        ]

    def weigh(self, x: Pattern) -> Weighing:
        """Form B × x, in which both parts of a split block inherit its weight, and sum."""
        self._next = []
        for block in self._blocks:
            normal = (1, *(int(x[i].p) for i in block.projection))
            output = side(block.cone.rays, normal)
            if output is None:
                halves = enumerate(block.cone.split(normal))
                parts = [(h, cone, cone.volume()) for h, cone in halves]
            else:
                parts = [(output, block.cone, block.volume)]
            self._next += [
                _Block(block.projection, cone, volume, block.growth, [*block.outputs, h])
                for h, cone, volume in parts
            ]
        firing = [
            total(block.growth[sign] * block.volume for block in self._next if block.outputs[-1])
            for sign in range(self._signs)
        ]
        return Weighing([weight / self._whole for weight in firing], len(self._next))

    def learn(self, factor: Real | None) -> Lesson:
        """Form v±, and the sum that normalises them."""
        self._blocks = self._next
        for block in self._blocks:
            if factor is not None and block.outputs[-1]:
                plus, *minus = block.growth
                block.growth = [plus * factor, *(growth / factor for growth in minus)]
        grown = total(growth * block.volume for block in self._blocks for growth in block.growth)
        return Lesson(grown / self._whole)

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        for block in self._next:
            if block.outputs[-1]:
                yield block.volume / self._whole, history_sum(errors, block.outputs[:-1])

    def listing(self) -> Iterable[Expert]:
        for block in sorted(self._blocks, key=lambda block: (block.projection, block.outputs)):
            label, share = "".join(map(str, block.outputs)), block.volume / self._whole
            yield Expert(block.projection, label, block.volume, share, block.growth)
