"""The blocks of one projection: an arrangement, and the weights that follow its cuts."""

from array import array
from collections.abc import Sequence
from typing import Any, cast

from flint import arb, fmpq

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import label_of, sorted_cells
from exactdepth2.geometry.cuts import Cut
from exactdepth2.geometry.lattice import has_integer_weights
from exactdepth2.geometry.vectors import dot
from exactdepth2.learn.engine.experts import Expert, Firing, Group, Update
from exactdepth2.learn.engine.sum_tree import SumTree
from exactdepth2.learn.record import Census, SmallestBlock, Weight
from exactdepth2.learn.ties import past_errors
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, ZERO, Real


class Projection(Group):
    """The weights may lag behind the arrangement, and catch up from its history without geometry.

    That is how the precision is raised, and how a comparator can be fitted before the run.
    Patterns come as Python's integers.
    """

    def __init__(self, inputs: tuple[int, ...], C: int) -> None:
        self.inputs = inputs
        self.arrangement = Arrangement(len(inputs), C)
        self._planned: Cut | None = None

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        own = tracked and [each for each in tracked if cast(Gate, each.node).inputs == self.inputs]
        return super().restart(signs, exact, own)

    def _reset(self) -> None:
        box, one = self.arrangement.box, self._lift(ONE)
        self._trees = [SumTree(self._lift(box.volume), one) for _ in range(self._signs)]
        self._parents = array("i", [0])
        self._holders = {cast(Gate, node): (box, box.volume) for node, _ in self._tracked or ()}

    def _plan(self, x: Sequence[int]) -> Cut:
        point = tuple([x[i] for i in self.inputs])
        if self._planned is None or self._planned.point != point:
            self._planned = self.arrangement.plan(point)
        return self._planned

    def _commit(self, cut: Cut) -> None:
        self.arrangement.commit(cut)
        self._planned = None

    def prepare(self, x: Sequence[int]) -> int:
        """Cut ahead of the weights. Gives the number of blocks."""
        self._commit(self._plan(x))
        return len(self.arrangement)

    def weigh(self, x: Sequence[int]) -> Firing:
        history, self._x = self.arrangement.history, x
        self._cut = history[self._trials] if self._trials < len(history) else self._plan(x)
        volumes = [self._lift(cell.volume) for split in self._cut.splits for cell in split[1:]]
        sums = [tree.weigh(self._cut, volumes) for tree in self._trees]
        return Firing(sums, (len(self._trees[0].sums) + 1) // 2)

    def learn(self, factors: Sequence[Real]) -> Update:
        update = super().learn(factors)
        for rotation in self._cut.rotations:
            for tree in self._trees:
                tree.rotate(rotation)
            self._parents[rotation.raised] = rotation.top
            self._parents[rotation.sibling] = rotation.inner
        return update

    def _split(self) -> None:
        cut = self._cut
        if self._trials == len(self.arrangement.history):
            self._commit(cut)
        if not cut.splits:
            return
        for tree in self._trees:
            tree.split(cut)
        self._parents.extend(parent for parent in cut.splits.parents for _ in range(2))
        splits = {split.parent.index: split for split in cut.splits} if self._holders else {}
        for node, (holder, _) in self._holders.items():
            if split := splits.get(holder.index):
                part = split.firing if node(self._x) else split.silent
                self._holders[node] = part, part.volume

    def _multiply(self, factors: Sequence[Real]) -> None:
        for tree, factor in zip(self._trees, factors, strict=True):
            tree.scale(self._cut, factor)

    def _total(self) -> Real:
        return total([tree.sums[0] for tree in self._trees])

    def _volume(self, node: Any) -> fmpq:
        return self._holders[node][1]

    def _growth(self, node: Any, sign: int) -> Real:
        return self._trees[sign].growth(self._holders[node][0].index, self._parents)

    def _inherits(self, node: Any, sign: int) -> bool:
        return self._trees[sign].factors[self._holders[node][0].index] == 1

    def _sample(self) -> tuple[fmpq, Sequence[Real]]:
        """What the blocks under one firing node of the tree have in common."""
        h, index = (ONE, self._cut.firing[0]) if self._cut.firing else (ZERO, 0)
        return h, [tree.growth(index, self._parents) for tree in self._trees]

    def recount(self) -> Real:
        return total(tree.recount(self._parents) for tree in self._trees)

    def listing(self) -> list[Expert]:
        growths = [dict(tree.growths(self._parents)) for tree in self._trees]
        return [
            Expert(self.inputs, label, cell.volume, [each[cell.index] for each in growths])
            for label, cell in sorted_cells(self.arrangement)
        ]

    def exponents(self, errors: Sequence[Real]) -> list[tuple[fmpq, Real]]:
        """For the firing blocks that the weights have reached. With C = 0 none always fires."""
        past = self.arrangement.history[: self._trials]
        cells = {0: self.arrangement.box}
        for cut in (*past, self._cut):
            for parent, silent, firing in cut.splits:
                del cells[parent.index]
                cells.update({silent.index: silent, firing.index: firing})
        found = []
        for cell in cells.values():
            inside = cell.interior()
            if dot(inside, (1, *self._cut.point)) > 0:
                outputs = (dot(inside, (1, *cut.point)) > 0 for cut in past)
                found.append((cell.volume, past_errors(errors, outputs)))
                if isinstance(found[-1][1], arb):
                    break
        return found

    def census(self, bound: fmpq) -> tuple[list[Sequence[Census]], SmallestBlock]:
        box, history, C = self.arrangement.box, self.arrangement.history, self.arrangement.C
        points = [cut.point for cut in history]
        blocks, smallest = 1, [box]
        whole = volume_sum = least = covered = box.volume
        censuses: list[Sequence[Census]] = []
        for t, cut in enumerate(history, 1):
            blocks += len(cut.splits)
            for parent, *parts in cut.splits:
                volume_sum -= parent.volume
                for cell in parts:
                    volume_sum += (volume := cell.volume)
                    if volume <= least:
                        smallest, least = [cell, *smallest] if volume == least else [cell], volume
                    if volume < covered and (
                        volume >= bound
                        or has_integer_weights(points[:t], label_of(cell, points[:t]), C)
                    ):
                        covered = volume
            censuses.append([Census(blocks, volume_sum, whole, least, covered)])
        label = min(label_of(cell, points) for cell in smallest)
        return censuses, SmallestBlock(least, self.inputs, label)
