"""The blocks of one projection: an arrangement, and the weights that follow its cuts."""

from array import array
from collections.abc import Iterator, Sequence

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import ONE, Real, total
from exactdepth2.geometry.arrangement import Arrangement, Cell, Cut
from exactdepth2.geometry.cells import sorted_cells
from exactdepth2.geometry.cones import dot
from exactdepth2.learning.experts import Expert, Reading, Watch, history_sum
from exactdepth2.learning.network import Gate
from exactdepth2.learning.settings import Pattern, Settings
from exactdepth2.learning.sum_tree import SumTree


class Projection:
    """The weights may lag behind the arrangement, and catch up from its history without geometry.

    That is how the precision is raised, and how a comparator can be fitted before the run.
    """

    def __init__(self, inputs: tuple[int, ...], settings: Settings) -> None:
        self.inputs = inputs
        self.arrangement = Arrangement(settings.d, settings.C)
        self._whole = settings.whole_volume
        self._planned: Cut | None = None

    def restart(self, signs: int, exact: bool, watches: Sequence[Watch]) -> None:
        self._exact = exact
        one, volume = self._lift(ONE), self.arrangement.box.volume
        self.trees = [SumTree(self._lift(volume), one) for _ in range(signs)]
        self._position = 0
        self._parents = array("i", [0])
        self._watches = [(unit.weights, sign) for unit, sign in watches if isinstance(unit, Gate)]
        self._watched = [0] * len(self._watches)
        self.readings = [Reading((self.inputs, 0), volume / self._whole, one)] * len(self._watches)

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

    def prepare(self, x: Sequence[int]) -> None:
        """Cut ahead of the weights."""
        self._commit(self._plan(x))

    def weigh(self, x: Sequence[int]) -> list[Real]:
        """Σ volume·growth·h, for each sign."""
        history = self.arrangement.history
        self._cut = history[self._position] if self._position < len(history) else self._plan(x)
        volumes = [self._lift(cell.volume) for split in self._cut.splits for cell in split[1:]]
        return [tree.weigh(self._cut, volumes) for tree in self.trees]

    @property
    def count(self) -> int:
        """The number of blocks, with the splits of the pattern just weighed."""
        return (len(self.trees[0].sums) + 1) // 2

    def split(self) -> None:
        cut = self._cut
        if self._position == len(self.arrangement.history):
            self._commit(cut)
        self._position += 1
        if not cut.splits:
            return
        for tree in self.trees:
            tree.split(cut)
        self._parents.extend(parent for parent in cut.splits.parents for _ in range(2))
        if self._watches:
            self._follow_splits(cut)

    def scale(self, factors: Sequence[Real]) -> None:
        for tree, factor in zip(self.trees, factors, strict=True):
            tree.scale(self._cut, factor)
        self._read()

    def regroup(self) -> None:
        for rotation in self._cut.rotations:
            for tree in self.trees:
                tree.rotate(rotation)
            self._parents[rotation.raised] = rotation.top
            self._parents[rotation.sibling] = rotation.inner

    def _follow_splits(self, cut: Cut) -> None:
        splits = {split.parent.index: split for split in cut.splits}
        self.readings = list(self.readings)
        for i, (weights, sign) in enumerate(self._watches):
            if split := splits.get(self._watched[i]):
                cell = split.firing if dot(weights, (1, *cut.point)) > 0 else split.silent
                tree, growth = self.trees[sign], self.readings[i].growth
                if tree.factors[cell.index] is not tree.one:
                    growth = growth * tree.factors[cell.index]
                self._watched[i] = cell.index
                share = cell.volume / self._whole
                self.readings[i] = Reading((self.inputs, cell.index), share, growth)

    def _read(self) -> None:
        self.readings = [
            Reading(reading.expert, reading.share, self._growth(self.trees[sign], index))
            for reading, index, (_, sign) in zip(
                self.readings, self._watched, self._watches, strict=True
            )
        ]

    def _growth(self, tree: SumTree, index: int) -> Real:
        growth = tree.factors[0]
        while index:
            if tree.factors[index] is not tree.one:
                growth = growth * tree.factors[index]
            index = self._parents[index]
        return growth

    def _growths(self, tree: SumTree) -> Iterator[tuple[Cell, Real]]:
        waiting = [(0, tree.factors[0])]
        while waiting:
            index, growth = waiting.pop()
            children = self.arrangement.children(index)
            if not children:
                yield self.arrangement.nodes[index], growth
            for child in children:
                waiting.append((child, growth * tree.factors[child]))

    def recount(self) -> Real:
        """Σ share·growth, block by block rather than from the trees' sums."""
        cells = (pair for tree in self.trees for pair in self._growths(tree))
        return total(growth * cell.volume for cell, growth in cells) / self._whole

    def listing(self) -> list[Expert]:
        growths = [dict(self._growths(tree)) for tree in self.trees]
        return [
            Expert(self.inputs, label, c.volume, c.volume / self._whole, [g[c] for g in growths])
            for label, c in sorted_cells(self.arrangement)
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
                found.append((cell.volume / self._whole, history_sum(errors, outputs)))
                if isinstance(found[-1][1], arb):
                    break
        return found


def integers(x: Pattern) -> list[int]:
    return [int(value.p) for value in x]
