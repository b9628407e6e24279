"""Section 4's experts: one hidden node for each cell of all m+1 patterns, with equal shares.

The training patterns are arranged once. A query is never added to the arrangements: each cell
that its hyperplane crosses just counts as two nodes, which differ only on the query.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import lcm
from operator import mul
from typing import cast

from flint import arb, fmpq

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import forecast, require_room
from exactdepth2.geometry.cuts import Cut
from exactdepth2.geometry.vectors import Vector
from exactdepth2.learn.engine.experts import Firing, Update
from exactdepth2.learn.engine.sum_tree import SumTree
from exactdepth2.learn.record import Sample, Weight
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate, Network, SignedNode
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, Real


class TrainingCells:
    """The cells of some rational patterns, on every projection.

    Each input is multiplied by its common denominator, which changes no cell's label. Nor does
    the box, so it is the smallest that holds every cell.
    """

    def __init__(self, settings: Settings, patterns: Iterable[Pattern]) -> None:
        distinct = list(dict.fromkeys(patterns))
        self._scales = [lcm(*(int(x[i].q) for x in distinct)) for i in range(settings.N)]
        self.projections = settings.projections
        self.arrangements = [Arrangement(settings.d, C=1) for _ in self.projections]
        points = {x: [normal[1:] for normal in self.normals(x)] for x in distinct}
        forecast(zip(*points.values(), strict=True), settings.d, settings.max_blocks)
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


class Nodes:
    """Experts with the interface of `experts.Experts`. In their trees a cell's volume is 1.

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

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        self._exact = exact
        one: Real = ONE if exact else arb(1)
        self._trees = [[_even_tree(counts, one) for counts in self._counts] for _ in range(signs)]
        self._tracked, self._changes = None, 0
        if tracked is None:
            return []
        self._parents = list(map(_parents, self._cells.arrangements))
        self._tracked = [(*self._cells.holder(cast(Gate, node)), sign) for node, sign in tracked]
        return self._read(self._tracked)

    def _read(self, places: Iterable[tuple[int, int, int]]) -> list[Weight]:
        """Each place is a projection, a node of its tree, and a sign."""
        return [
            Weight((p, i), ONE, growth, (sign, p, i, self._changes))
            for p, i, sign in places
            for growth in [self._trees[sign][p].growth(i, self._parents[p])]
        ]

    def weigh(self, x: Pattern) -> Firing:
        self._last = self._cuts[x]
        firing = [
            total(tree.weigh(cut, ()) for tree, cut in zip(trees, self._last, strict=True))
            for trees in self._trees
        ]
        return Firing(firing, self.whole)

    def learn(self, factor: Real | None) -> Update:
        if self._tracked is None:
            return Update(self._multiply(factor))
        firing = [(0, self._last[0].firing[0], sign) for sign in range(len(self._trees))]
        split, before = self._read(self._tracked), self._read(firing)
        grown = self._multiply(factor)
        pairs = enumerate(zip(before, self._read(firing), strict=True))
        samples = [Sample(ONE, sign, *pair) for sign, pair in pairs]
        return Update(grown, split, self._read(self._tracked), samples)

    def _multiply(self, factor: Real | None) -> Real:
        if factor is not None:
            self._changes += 1
            base = factor if self._exact else arb(factor)
            for trees, power in zip(self._trees, (base, 1 / base), strict=False):
                for tree, cut in zip(trees, self._last, strict=True):
                    tree.scale(cut, power)
        return total(tree.sums[0] for trees in self._trees for tree in trees)

    def recount(self) -> Real:
        return total(
            growth
            for trees in self._trees
            for tree, arrangement in zip(trees, self._cells.arrangements, strict=True)
            for _, growth in tree.growths(arrangement.children)
        )

    def exponents(self, errors: Sequence[Real]) -> Iterator[tuple[fmpq, Real]]:
        """Only the node that always fires, with its sum as a ball, so no symmetry is ever found.

        None is missed. After one error that node keeps z from 0 on every pattern, so the next error
        is irrational, and so is its sum from then on.
        """
        yield ONE, arb(total(errors))


def _even_tree(counts: Sequence[int], one: Real) -> SumTree:
    """A whole tree in which every cell has growth 1."""
    tree = SumTree(one, one)
    lifted = {count: one * count for count in set(counts)}
    tree.factors, tree.sums = [one] * len(counts), [lifted[count] for count in counts]
    return tree
