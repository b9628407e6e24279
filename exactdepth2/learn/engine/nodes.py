"""Section 4's experts: one hidden node for each cell of all m+1 patterns, with equal shares.

The training patterns are arranged once. A query is never added to the arrangements: each cell
that its hyperplane crosses just counts as two nodes, which differ only on the query.
"""

from collections.abc import Hashable, Iterable, Sequence
from math import comb, lcm
from operator import mul
from typing import Any, cast

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.errors import LimitError
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import most_blocks, require_room
from exactdepth2.geometry.cuts import Cut
from exactdepth2.geometry.vectors import Vector
from exactdepth2.learn.engine.experts import Firing, Group
from exactdepth2.learn.engine.sum_tree import SumTree
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate, Network
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, Real


class TrainingCells:
    """The cells of some rational patterns, on every projection.

    Each input is multiplied by its common denominator, which changes no cell's label. Nor does
    the box, so it is the smallest that holds every cell.
    """

    def __init__(self, settings: Settings, patterns: Iterable[Pattern]) -> None:
        if (count := comb(settings.N, settings.d)) > limits.UNSHARED_PROJECTIONS:
            raise LimitError(
                f"{count:,} projections are past section 4's limit of "
                f"{limits.UNSHARED_PROJECTIONS:,}; use a smaller d or fewer columns"
            )
        distinct = list(dict.fromkeys(patterns))
        self._scales = [lcm(*(int(x[i].q) for x in distinct)) for i in range(settings.N)]
        self.projections = settings.projections
        self.arrangements = [Arrangement(settings.d, C=1) for _ in self.projections]
        points = {x: [normal[1:] for normal in self.normals(x)] for x in distinct}
        most_blocks(zip(*points.values(), strict=True), settings.d, settings.max_blocks)
        for projected in points.values():
            for arrangement, point in zip(self.arrangements, projected, strict=True):
                arrangement.add(point)
            require_room(sum(map(len, self.arrangements)), settings.max_blocks)
        self.cuts = {
            x: list(map(Arrangement.plan, self.arrangements, projected))
            for x, projected in points.items()
        }
        """Each pattern's way down each finished tree."""
        self.counts = [_cells_below(arrangement) for arrangement in self.arrangements]
        self._by_label: dict[int, dict[int, int]] = {}

    def scaled(self, x: Pattern) -> Pattern:
        return tuple(value * scale for value, scale in zip(x, self._scales, strict=True))

    def unscaled(self, network: Network) -> Network:
        """The network that does on the patterns what this one does on the scaled patterns."""

        def gate(node: Gate) -> Gate:
            scales = [1, *(self._scales[i] for i in node.inputs)]
            return Gate(node.inputs, tuple(map(mul, node.weights, scales)))

        return [(gate(cast(Gate, node)), u) for node, u in network]

    def holder(self, node: Gate) -> tuple[int, int]:
        """The projection and the cell that have this node's outputs, each by its index."""
        p = self.projections.index(node.inputs)
        arrangement = self.arrangements[p]
        bits = {arrangement.points[cuts[p].point] for x, cuts in self.cuts.items() if node(x)}
        if p not in self._by_label:
            self._by_label[p] = {label: cell.index for label, cell in arrangement.labelled_cells()}
        return p, self._by_label[p][sum(1 << bit for bit in bits)]

    def normals(self, x: Pattern) -> list[Vector]:
        """For each projection, a positive multiple of (1, x) in integers."""
        scaled = self.scaled(x)
        multiple = lcm(*(int(value.q) for value in scaled))
        whole = [int((value * multiple).p) for value in scaled]
        return [(multiple, *(whole[i] for i in inputs)) for inputs in self.projections]


def _cells_below(arrangement: Arrangement) -> list[int]:
    """The number of cells in each subtree."""
    downwards = [0]
    for index in downwards:
        downwards += arrangement.children(index)
    counts = [1] * len(downwards)
    for index in reversed(downwards):
        if children := arrangement.children(index):
            counts[index] = counts[children[0]] + counts[children[1]]
    return counts


def _parents(arrangement: Arrangement) -> list[int]:
    parents = [0] * len(arrangement.nodes)
    for index in range(len(parents)):
        for child in arrangement.children(index):
            parents[child] = index
    return parents


def _count_with(arrangement: Arrangement, counts: list[int], normal: Vector) -> Cut:
    """Follow a hyperplane down the tree, and add the cells that it would make to `counts`.

    Unlike `Arrangement.plan` it takes any normal, and splits no cone: only the number matters.
    """
    cut, cells = arrangement.descend(normal)
    for cell in cells:
        cut.crossed.append((cell.index, len(counts), len(counts) + 1))
        cut.firing.append(len(counts) + 1)
        counts += (1, 1)
    cut.crossed.reverse()
    for index, first, second in cut.crossed:
        counts[index] = counts[first] + counts[second]
    return cut


class Nodes(Group):
    """In their trees a cell's volume is 1.

    They weigh the training patterns, and the query if there is one. Only without a query can they
    track nodes, or be recounted.
    """

    def __init__(self, cells: TrainingCells, query: Pattern | None = None) -> None:
        self._cells, self._cuts = cells, cells.cuts
        self._counts = [list(counts) for counts in cells.counts]
        if query is not None:
            planned = map(_count_with, cells.arrangements, self._counts, cells.normals(query))
            self._cuts = cells.cuts | {query: list(planned)}
        self.whole = self.first_blocks = sum(counts[0] for counts in self._counts)

    def _reset(self) -> None:
        one, signs = self._lift(ONE), range(self._signs)
        self._trees = [[_even_tree(counts, one) for counts in self._counts] for _ in signs]
        if self._tracked is not None:
            self._parents = list(map(_parents, self._cells.arrangements))
            self._holders = {n: self._cells.holder(cast(Gate, n)) for n, _ in self._tracked}

    def weigh(self, x: Pattern) -> Firing:
        self._last = self._cuts[x]
        firing = [
            total(tree.weigh(cut, ()) for tree, cut in zip(trees, self._last, strict=True))
            for trees in self._trees
        ]
        return Firing(firing, self.whole)

    def _multiply(self, factors: Sequence[Real]) -> None:
        for trees, factor in zip(self._trees, factors, strict=True):
            for tree, cut in zip(trees, self._last, strict=True):
                tree.scale(cut, factor)

    def _total(self) -> Real:
        return total(tree.sums[0] for trees in self._trees for tree in trees)

    def _origin(self, node: Any) -> Hashable:
        return self._holders[node]

    def _growth(self, node: Any, sign: int) -> Real:
        p, index = self._holders[node]
        return self._trees[sign][p].growth(index, self._parents[p])

    def _sample(self) -> tuple[fmpq, Sequence[Real]]:
        index = self._last[0].firing[0]
        return ONE, [trees[0].growth(index, self._parents[0]) for trees in self._trees]

    def recount(self) -> Real:
        pairs = (pair for trees in self._trees for pair in zip(trees, self._parents, strict=True))
        return total(tree.recount(parents) for tree, parents in pairs)


def _even_tree(counts: Sequence[int], one: Real) -> SumTree:
    """A whole tree in which every cell has growth 1."""
    tree = SumTree(one, one)
    lifted = {count: one * count for count in set(counts)}
    tree.factors, tree.sums = [one] * len(counts), [lifted[count] for count in counts]
    return tree
