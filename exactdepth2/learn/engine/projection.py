"""The blocks of one projection: an arrangement, and the weights that follow its cuts."""

from array import array
from collections.abc import Iterator, Sequence

from flint import arb, fmpq

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import sorted_cells
from exactdepth2.geometry.cuts import Cell, Cut
from exactdepth2.geometry.vectors import dot
from exactdepth2.learn.engine.experts import Expert, Firing, Update
from exactdepth2.learn.engine.sum_tree import SumTree
from exactdepth2.learn.record import Sample, Weight
from exactdepth2.learn.ties import past_errors
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, ZERO, Real


class Projection:
    """The weights may lag behind the arrangement, and catch up from its history without geometry.

    That is how the precision is raised, and how a comparator can be fitted before the run.
    """

    def __init__(self, inputs: tuple[int, ...], C: int) -> None:
        self.inputs = inputs
        self.arrangement = Arrangement(len(inputs), C)
        self._planned: Cut | None = None

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        self._exact, self._is_recorded = exact, tracked is not None
        one, volume = self._lift(ONE), self.arrangement.box.volume
        self.trees = [SumTree(self._lift(volume), one) for _ in range(signs)]
        self._position = self._last_change = 0
        self._parents = array("i", [0])
        self._tracked = [
            (node.weights, sign)
            for node, sign in tracked or ()
            if isinstance(node, Gate) and node.inputs == self.inputs
        ]
        self._holders = [self.arrangement.box] * len(self._tracked)
        self._weights = self._read_tracked()
        return self._weights

    def _lift(self, value: fmpq) -> Real:
        return value if self._exact else arb(value)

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
        history = self.arrangement.history
        self._cut = history[self._position] if self._position < len(history) else self._plan(x)
        volumes = [self._lift(cell.volume) for split in self._cut.splits for cell in split[1:]]
        sums = [tree.weigh(self._cut, volumes) for tree in self.trees]
        return Firing(sums, (len(self.trees[0].sums) + 1) // 2)

    def learn(self, factors: Sequence[Real]) -> Update:
        """Keep the last pattern's splits, and multiply its firing blocks by each sign's factor."""
        cut = self._cut
        self._split(cut)
        split, before = self._weights, self._read_sample(cut)
        if factors:
            for tree, factor in zip(self.trees, factors, strict=True):
                tree.scale(cut, factor)
            self._last_change = self._position
            self._weights = self._read_tracked()
        pairs = enumerate(zip(before, self._read_sample(cut), strict=True))
        samples = [Sample(ONE if cut.firing else ZERO, sign, *pair) for sign, pair in pairs]
        for rotation in cut.rotations:
            for tree in self.trees:
                tree.rotate(rotation)
            self._parents[rotation.raised] = rotation.top
            self._parents[rotation.sibling] = rotation.inner
        return Update(total(tree.sums[0] for tree in self.trees), split, self._weights, samples)

    def _split(self, cut: Cut) -> None:
        if self._position == len(self.arrangement.history):
            self._commit(cut)
        self._position += 1
        if not cut.splits:
            return
        for tree in self.trees:
            tree.split(cut)
        self._parents.extend(parent for parent in cut.splits.parents for _ in range(2))
        splits = {split.parent.index: split for split in cut.splits} if self._tracked else {}
        self._weights = list(self._weights)
        for i, (c, sign) in enumerate(self._tracked):
            if split := splits.get(self._holders[i].index):
                cell = split.firing if dot(c, (1, *cut.point)) > 0 else split.silent
                self._holders[i], weight = cell, self._read(cell.index, cell.volume, sign)
                if self.trees[sign].factors[cell.index] == 1:  # so it has its parent's very weight
                    weight = weight._replace(name=self._weights[i].name)
                self._weights[i] = weight

    def _read(self, index: int, volume: fmpq, sign: int) -> Weight:
        block, growth = (self.inputs, index), self.trees[sign].growth(index, self._parents)
        return Weight(block, volume, growth, (sign, block, self._last_change))

    def _read_tracked(self) -> list[Weight]:
        holders = zip(self._holders, self._tracked, strict=True)
        return [self._read(cell.index, cell.volume, sign) for cell, (_, sign) in holders]

    def _read_sample(self, cut: Cut) -> list[Weight]:
        """What the blocks under one firing node of the tree have in common."""
        signs = range(len(self.trees) if self._is_recorded else 0)
        return [self._read(cut.firing[0] if cut.firing else 0, ONE, sign) for sign in signs]

    def _growths(self, tree: SumTree) -> Iterator[tuple[Cell, Real]]:
        nodes = self.arrangement.nodes
        return ((nodes[index], growth) for index, growth in tree.growths(self.arrangement.children))

    def recount(self) -> Real:
        cells = (pair for tree in self.trees for pair in self._growths(tree))
        return total(growth * cell.volume for cell, growth in cells)

    def listing(self) -> list[Expert]:
        growths = [dict(self._growths(tree)) for tree in self.trees]
        return [
            Expert(self.inputs, label, cell.volume, [each[cell] for each in growths])
            for label, cell in sorted_cells(self.arrangement)
        ]

    def exponents(self, errors: Sequence[Real]) -> list[tuple[fmpq, Real]]:
        """As `Experts.exponents`, for the firing blocks that the weights have reached."""
        past = self.arrangement.history[: self._position]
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
