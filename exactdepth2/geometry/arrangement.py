"""The cells of one box, cut point by point.

The cells are the leaves of a tree whose inner nodes are the cells that were split. A new hyperplane
descends only into nodes that it crosses, and the result is a `Cut`: a description, in node
indices, that whoever keeps weights on the cells can follow without any geometry.

The first hyperplane halves the box, and from then on each node has an opposite in the other half.
So only node 1's half is searched, and most nodes of the other need no cone: see `mirror`.
"""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import cast

from flint import fmpq

from exactdepth2.geometry.cones import Cone, Crossings, Pieces
from exactdepth2.geometry.cuts import Cell, Cut, Links, Rotation, Splits
from exactdepth2.geometry.mirror import Mirror, Shape
from exactdepth2.geometry.vectors import Vector, side


def input_range(points: Iterable[Iterable[int | fmpq]]) -> int:
    """The least P that covers `points`."""
    largest = max((abs(fmpq(entry)) for point in points for entry in point), default=fmpq(0))
    return max(1, int(largest.ceil()))


@dataclass(slots=True)
class _Nodes:
    """The tree's nodes, by index."""

    shapes: list[Shape]
    opposites: "array[int]"

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, index: int) -> Cell:
        return Cell(index, self.shapes[index], self.shapes[self.opposites[index]])


class Arrangement:
    """The box [−C−½, C+½]^(d+1), cut by the hyperplane (1, x)·c = ½ of each point x so far.

    >>> arrangement = Arrangement(d=1, C=1)
    >>> arrangement.add((0,))
    >>> [(label, cell.volume) for label, cell in arrangement.labelled_cells()]
    [(0, 6), (1, 3)]
    """

    def __init__(self, d: int, C: int) -> None:
        self.d = d
        self.C = C
        self.nodes = _Nodes([Cone.box(d, C)], array("i", [0]))
        self.box = self.nodes[0]
        self._firsts, self._seconds = array("i", [0]), array("i", [0])
        """Each node's children. A cell has 0, which is no node's child."""
        # With C = 0 the box lies to one side of the apex. For d = 1 a cut splits only two cells.
        self._mirror = Mirror(d, C) if C and d > 1 else None
        self.history: list[Cut] = []
        """One cut for each point added, repeats included."""
        self.points: dict[Vector, int] = {}
        """The distinct points, each with its bit in a label."""
        self._repeats: dict[Vector, Cut] = {}
        self._ranks: dict[int, int] = {}

    def __len__(self) -> int:
        return (len(self.nodes) + 1) // 2

    def add(self, point: Vector) -> None:
        self.commit(self.plan(point))

    def descend(self, normal: Vector) -> tuple[Cut, list[Cell]]:
        """A hyperplane's way down the inner nodes, parents first, and the cells that it crosses."""
        inner, firing, cells = self._search(normal)
        cut = Cut(normal[1:], Links(inner, *self._children(inner)), array("i", firing))
        return cut, [self.nodes[index] for index in cells]

    def _search(self, normal: Vector) -> tuple[list[int], list[int], list[int]]:
        """The inner nodes crossed, the largest firing nodes, and the cells crossed."""
        cones = cast(list[Cone], self.nodes.shapes)  # the half that is searched has no images
        firsts, seconds = self._firsts, self._seconds
        mirrored = self._mirror and firsts[0]
        inner, cells = [], []
        settled: tuple[list[int], list[int]] = ([], [])
        waiting = [1 if mirrored else 0]
        for node in waiting:
            output = side(cones[node].rays, normal)
            if output is not None:
                settled[output].append(node)
            elif first := firsts[node]:
                inner.append(node)
                waiting += (first, seconds[node])
            else:
                cells.append(node)
        silent, firing = settled
        if mirrored:
            opposite = self.nodes.opposites.__getitem__
            inner = [0, *inner, *map(opposite, inner)]
            firing += map(opposite, silent)
            cells += map(opposite, cells[::-1])
        return inner, firing, cells

    def _children(self, nodes: list[int]) -> tuple[list[int], list[int]]:
        return [self._firsts[node] for node in nodes], [self._seconds[node] for node in nodes]

    def plan(self, point: Vector) -> Cut:
        """The cut that `point` would make. Nothing changes until it is committed."""
        if point in self._repeats:
            return self._repeats[point]
        normal = (1, *point)
        inner, firing, cells = self._search(normal)
        shapes = [self.nodes.shapes[node] for node in cells]
        parts = self._split(shapes, normal)
        start, stop = len(self.nodes), len(self.nodes) + len(parts)
        firsts, seconds = self._children(inner)
        firsts += range(start, stop, 2)
        seconds += range(start + 1, stop, 2)
        firing += range(start + 1, stop, 2)
        crossed = Links(inner + cells, firsts, seconds)
        crossed.reverse()
        splits = Splits(array("i", cells), shapes, parts, start)
        return Cut(point, crossed, array("i", firing), splits)

    def _split(self, shapes: list[Shape], normal: Vector) -> list[Shape]:
        crossings: Crossings = {}
        mirror = self._mirror if self._firsts[0] else None
        cones = cast(list[Cone], shapes[: len(shapes) // 2] if mirror else shapes)
        halves = [cone.split(normal, crossings) for cone in cones]
        parts: list[Shape] = [part for pair in halves for part in pair]
        if mirror:
            for opposite, pair in zip(shapes[len(cones) :], reversed(halves), strict=True):
                parts += mirror.split(opposite, pair, normal, crossings)
        return parts

    def commit(self, cut: Cut) -> None:
        """Make the cut that was planned last."""
        self.history.append(cut)
        self.points.setdefault(cut.point, len(self.points))
        # Later splits happen below the nodes that this point settles, so its way down is final.
        self._repeats[cut.point] = Cut(cut.point, cut.crossed, cut.firing)
        if not cut.splits:
            return
        start, parts = cut.splits.start, cut.splits.parts
        indices = range(start, start + len(parts))
        self.nodes.shapes += parts
        self.nodes.opposites.extend(reversed(indices))
        childless = array("i", [0]) * len(parts)
        self._firsts += childless
        self._seconds += childless
        for parent, silent in zip(cut.splits.parents, indices[::2], strict=True):
            self._firsts[parent], self._seconds[parent] = silent, silent + 1
        if self.d == 1:
            self._balance(cut)

    def _balance(self, cut: Cut) -> None:
        """Keep the tree shallow on sorted inputs, as a treap does.

        For d = 1 the cells of either half-plane lie side by side, so any neighbours can be grouped.
        """
        parents = {child: node for node, *children in cut.crossed for child in children}
        rank = Random(len(self.points)).getrandbits(32)
        for inner in cut.splits.parents:
            while (top := parents.get(inner, 0)) and self._ranks[top] < rank:
                cut.rotations.append(self._rotate(top, inner))
                self._ranks[inner], inner = self._ranks[top], top
            self._ranks[inner] = rank
        if cut.rotations:
            self._repeats.clear()

    def _rotate(self, top: int, inner: int) -> Rotation:
        (sibling,) = set(self.children(top)) - {inner}
        cones = cast(list[Cone], self.nodes.shapes)
        border = set(cones[sibling].rays)
        moved, raised = self.children(inner)
        if border.isdisjoint(cones[moved].rays):
            moved, raised = raised, moved
        rays = border.symmetric_difference(cones[moved].rays)
        cones[inner] = Pieces([cones[moved], cones[sibling]], rays)
        self._firsts[inner], self._seconds[inner] = moved, sibling
        self._firsts[top], self._seconds[top] = raised, inner
        return Rotation(top, inner, raised, moved, sibling)

    def children(self, index: int) -> tuple[int, ...]:
        return (self._firsts[index], self._seconds[index]) if self._firsts[index] else ()

    def labelled_cells(self) -> Iterator[tuple[int, Cell]]:
        """Each cell with its label: bit ``points[x]`` is the cell's output on x."""
        marks = [0] * len(self.nodes)
        for point, bit in self.points.items():
            mark = 1 << bit
            for index in self.plan(point).firing:
                marks[index] |= mark
        waiting = [(marks[0], 0)]
        while waiting:
            label, node = waiting.pop()
            if first := self._firsts[node]:
                second = self._seconds[node]
                waiting.append((label | marks[second], second))
                waiting.append((label | marks[first], first))
            else:
                yield label, self.nodes[node]
