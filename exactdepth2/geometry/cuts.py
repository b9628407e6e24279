"""What a hyperplane does to the tree of cells, for whoever keeps weights on them.

Every cut is kept, and a run has millions of nodes. So a cut holds its indices in arrays, and makes
a `Cell` only when one is asked for.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import neg
from typing import NamedTuple, cast

from flint import fmpq

from exactdepth2.geometry.cones import Cone
from exactdepth2.geometry.mirror import Shape
from exactdepth2.geometry.vectors import Vector


@dataclass(slots=True, unsafe_hash=True)
class Cell:
    """A node of the tree: a cell, or a union of cells. Its index alone tells it from the others."""

    index: int
    _shape: Shape = field(compare=False)
    _opposite: Shape = field(compare=False)
    """The opposite node's shape, which is a cone if this one's is not."""

    @property
    def rays(self) -> tuple[Vector, ...]:
        if isinstance(self._shape, fmpq):
            return tuple([tuple(map(neg, ray)) for ray in cast(Cone, self._opposite).rays])
        return self._shape.rays

    @property
    def volume(self) -> fmpq:
        """Measured, never found by subtraction, so that volumes adding up is a real check."""
        if isinstance(self._shape, fmpq):
            return self._shape * cast(Cone, self._opposite).volume()
        return self._shape.volume()

    def interior(self) -> Vector:
        """A direction from the apex into the cell's interior."""
        if isinstance(self._shape, fmpq):
            return tuple([-sum(row) for row in zip(*cast(Cone, self._opposite).rays, strict=True)])
        return tuple(map(sum, zip(*self._shape.rays, strict=True)))


class Split(NamedTuple):
    parent: Cell
    silent: Cell
    firing: Cell


@dataclass(slots=True)
class Splits:
    """The `Split`s of one cut. Where a list holds images, it reads backwards as their opposites."""

    parents: Sequence[int] = ()
    shapes: Sequence[Shape] = ()
    """The parents' shapes."""
    parts: Sequence[Shape] = ()
    """The silent and the firing part of each parent in turn."""
    start: int = 0
    """The first part's index. The others take the next free indices."""

    def __len__(self) -> int:
        return len(self.parents)

    def __iter__(self) -> Iterator[Split]:
        parents = map(Cell, self.parents, self.shapes, reversed(self.shapes))
        parts = map(Cell, count(self.start), self.parts, reversed(self.parts))
        return map(Split, parents, parts, parts)


class Links:
    """A list of nodes with their two children, as triples of indices."""

    __slots__ = ("_columns",)

    def __init__(self, *columns: Sequence[int]) -> None:
        self._columns = [array("i", column) for column in columns]

    def __len__(self) -> int:
        return len(self._columns[0])

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        nodes, firsts, seconds = self._columns
        return zip(nodes, firsts, seconds, strict=True)

    def append(self, links: tuple[int, int, int]) -> None:
        for column, index in zip(self._columns, links, strict=True):
            column.append(index)

    def reverse(self) -> None:
        for column in self._columns:
            column.reverse()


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
    crossed: Links
    """Each node that it crosses, children before parents."""
    firing: "array[int]"
    """The largest nodes that lie wholly on its firing side."""
    splits: Splits = field(default_factory=Splits)
    """The cells that it splits."""
    rotations: list[Rotation] = field(default_factory=list)
    """How the tree was regrouped after the cut was made."""
