"""The cells of one box, cut point by point.

The cells are the leaves of a tree whose inner nodes are the cells that were split. A new hyperplane
descends only into nodes that it crosses, and the result is a `Cut`: a description, in node
indices, that whoever keeps weights on the cells can follow without any geometry.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from flint import fmpq

from exactdepth2.geometry.cones import Cone, Crossings, side
from exactdepth2.geometry.vectors import Vector


def input_range(points: Iterable[Iterable[int | fmpq]]) -> int:
    """The least P that covers `points`."""
    largest = max((abs(fmpq(entry)) for point in points for entry in point), default=fmpq(0))
    return max(1, int(largest.ceil()))


class Cell:
    """A node of the tree: a cell, or a union of cells."""

    __slots__ = ("_volume", "cone", "index", "links", "rays")

    def __init__(self, index: int, rays: tuple[Vector, ...], cone: Cone | None) -> None:
        self.index = index
        self.rays = rays
        self.cone = cone
        """Let go of once the cell is split; its rays are enough to steer later hyperplanes."""
        self.links: tuple[int, int, int] | None = None
        """The node's index and its two children's, once it has children."""
        self._volume: fmpq | None = None

    @property
    def volume(self) -> fmpq:
        """Measured, never found by subtraction, so that volumes adding up is a real check."""
        if self._volume is None:
            assert self.cone is not None, "a cell is measured before it is split, or never"
            self._volume = self.cone.volume()
        return self._volume

    def interior(self) -> Vector:
        """A direction from the apex into the cell's interior."""
        return tuple(map(sum, zip(*self.rays, strict=True)))


class Split(NamedTuple):
    parent: Cell
    silent: Cell
    firing: Cell


class Rotation(NamedTuple):
    """top(inner(raised, moved), sibling) becomes top(raised, inner(moved, sibling))."""

    top: int
    inner: int
    raised: int
    moved: int
    sibling: int


@dataclass(slots=True)
class Cut:
    """What a point's hyperplane does to the tree."""

    point: Vector
    crossed: list[tuple[int, int, int]]
    """The links of each node that it crosses, children before parents."""
    firing: list[int]
    """The largest nodes that lie wholly on its firing side."""
    splits: list[Split]
    """The cells that it splits. The parts take the next free indices, in this order."""
    rotations: list[Rotation]
    """How the tree was regrouped after the cut was made."""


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
        box = Cone.box(d, C)
        self.box = Cell(0, box.rays, box)
        self.box._volume = fmpq((2 * C + 1) ** (d + 1))
        self.nodes = [self.box]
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
        cut, cells = Cut(normal[1:], [], [], [], []), []
        waiting = [0]
        while waiting:
            node = self.nodes[waiting.pop()]
            output = side(node.rays, normal)
            if output is not None:
                if output:
                    cut.firing.append(node.index)
            elif node.links:
                cut.crossed.append(node.links)
                waiting += node.links[1:]
            else:
                cells.append(node)
        return cut, cells

    def plan(self, point: Vector) -> Cut:
        """The cut that `point` would make. Nothing changes until it is committed."""
        if point in self._repeats:
            return self._repeats[point]
        normal = (1, *point)
        cut, cells = self.descend(normal)
        crossings: Crossings = {}
        for cell in cells:
            assert cell.cone is not None
            below, above = cell.cone.split(normal, crossings)
            index = len(self.nodes) + 2 * len(cut.splits)
            silent, firing = Cell(index, below.rays, below), Cell(index + 1, above.rays, above)
            cut.splits.append(Split(cell, silent, firing))
            cut.crossed.append((cell.index, silent.index, firing.index))
            cut.firing.append(firing.index)
        cut.crossed.reverse()
        return cut

    def commit(self, cut: Cut) -> None:
        """Make the cut that was planned last."""
        self.history.append(cut)
        self.points.setdefault(cut.point, len(self.points))
        # Later splits happen below the nodes that this point settles, so its way down is final.
        self._repeats[cut.point] = Cut(cut.point, cut.crossed, cut.firing, [], [])
        if not cut.splits:
            return
        for parent, silent, firing in cut.splits:
            self.nodes += (silent, firing)
            parent.cone = None
        for links in cut.crossed:
            self.nodes[links[0]].links = links
        if self.d == 1:
            self._balance(cut)

    def _balance(self, cut: Cut) -> None:
        """Keep the tree shallow on sorted inputs, as a treap does.

        For d = 1 the cells of either half-plane lie side by side, so any neighbours can be grouped.
        """
        parents = {child: node for node, *children in cut.crossed for child in children}
        rank = Random(len(self.points)).getrandbits(32)
        for split in cut.splits:
            inner = split.parent.index
            while (top := parents.get(inner, 0)) and self._ranks[top] < rank:
                cut.rotations.append(self._rotate(top, inner))
                self._ranks[inner], inner = self._ranks[top], top
            self._ranks[inner] = rank
        if cut.rotations:
            self._repeats.clear()

    def _rotate(self, top: int, inner: int) -> Rotation:
        (sibling,) = set(self.children(top)) - {inner}
        border = set(self.nodes[sibling].rays)
        moved, raised = self.children(inner)
        if border.isdisjoint(self.nodes[moved].rays):
            moved, raised = raised, moved
        group = Cell(inner, tuple(border.symmetric_difference(self.nodes[moved].rays)), None)
        group.links = (inner, moved, sibling)
        self.nodes[inner] = group
        self.nodes[top].links = (top, raised, inner)
        return Rotation(top, inner, raised, moved, sibling)

    def children(self, index: int) -> tuple[int, ...]:
        return (self.nodes[index].links or ())[1:]

    def labelled_cells(self) -> Iterator[tuple[int, Cell]]:
        """Each cell with its label: bit ``points[x]`` is the cell's output on x."""
        marks = [0] * len(self.nodes)
        for point, bit in self.points.items():
            mark = 1 << bit
            for index in self.plan(point).firing:
                marks[index] |= mark
        waiting = [(marks[0], self.box)]
        while waiting:
            label, node = waiting.pop()
            if node.links:
                _, first, second = node.links
                waiting.append((label | marks[second], self.nodes[second]))
                waiting.append((label | marks[first], self.nodes[first]))
            else:
                yield label, node
