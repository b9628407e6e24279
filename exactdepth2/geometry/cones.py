"""A cell as a cone, cut off by the box.

The hyperplane (1, x)·c = ½ of every point x passes through the apex (½, 0, …, 0). Here the apex
is the origin and lengths are doubled, so that a hyperplane is an integer normal (1, x) and the
box is [−2C−2, 2C] × [−2C−1, 2C+1]^d. A cone is kept as one piece for each wall of the box that it
meets, and a piece as the primitive integer rays through its corners on that wall.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import factorial, gcd, prod
from operator import mul
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpz_mat

Vector: TypeAlias = tuple[int, ...]


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(mul, first, second))


def _primitive(ray: Sequence[int]) -> Vector:
    divisor = gcd(*ray)
    return tuple(entry // divisor for entry in ray)


class _Piece(NamedTuple):
    """The pyramid from the apex to a polytope on the wall |coordinate `axis`| = `distance`."""

    axis: int
    distance: int
    rays: tuple[Vector, ...]
    incidences: tuple[int, ...]
    """For each ray, a bit for each of the polytope's constraints that it meets with equality."""

    def split(self, normal: Vector) -> tuple["_Piece | None", "_Piece | None"]:
        """One step of the double description method."""
        heights = [dot(normal, ray) for ray in self.rays]
        if min(heights) >= 0:
            return None, self
        if max(heights) <= 0:
            return self, None
        corners = list(zip(heights, self.rays, self.incidences, strict=True))
        below = [corner for corner in corners if corner[0] < 0]
        above = [corner for corner in corners if corner[0] > 0]
        bit = 1 << max(self.incidences).bit_length()
        on = [(0, ray, met | bit) for height, ray, met in corners if height == 0]
        for (depth, low, low_met), (height, high, high_met) in product(below, above):
            shared = low_met & high_met
            is_edge = shared.bit_count() >= len(normal) - 2 and (
                sum(met & shared == shared for met in self.incidences) == 2
            )
            if is_edge:
                ray = _primitive([height * a - depth * b for a, b in zip(low, high, strict=True)])
                on.append((0, ray, shared | bit))
        return self._with(below + on), self._with(above + on)

    def _with(self, corners: list[tuple[int, Vector, int]]) -> "_Piece":
        _, rays, incidences = zip(*corners, strict=True)
        return _Piece(self.axis, self.distance, rays, incidences)

    def volume(self) -> fmpq:
        size = len(self.rays[0])
        constraints = [
            sum(1 << i for i, met in enumerate(self.incidences) if met >> bit & 1)
            for bit in range(max(self.incidences).bit_length())
        ]
        simplices = fmpq(0)
        for simplex in _triangulate((1 << len(self.rays)) - 1, constraints):
            rays = [self.rays[i] for i in simplex]
            simplices += abs(fmpq(fmpz_mat(rays).det(), prod(ray[self.axis] for ray in rays)))
        return simplices * fmpq(self.distance**size, factorial(size) * 2**size)


def _triangulate(face: int, constraints: list[int]) -> Iterator[tuple[int, ...]]:
    """Join a face's first corner to each facet that lacks it. Sets of corners are bit masks."""
    first = face & -face
    if face == first:
        yield (first.bit_length() - 1,)
        return
    parts = {face & constraint for constraint in constraints} - {face, 0}
    for part in parts:
        if not part & first and not any(part & other == part != other for other in parts):
            for simplex in _triangulate(part, list(parts)):
                yield (first.bit_length() - 1, *simplex)


class Cone:
    """A full-dimensional convex cone within the box."""

    __slots__ = ("_pieces", "rays")

    def __init__(self, pieces: Sequence[_Piece]) -> None:
        self._pieces = tuple(pieces)
        self.rays = tuple({ray: None for piece in pieces for ray in piece.rays})
        """Rays that generate the cone. For C ≥ 1 its extreme rays are among them."""

    @classmethod
    def box(cls, d: int, C: int) -> "Cone":
        ends = [(-2 * C - 2, 2 * C)] + [(-2 * C - 1, 2 * C + 1)] * d
        pieces = []
        for axis, side in product(range(d + 1), (0, 1)):
            if ends[axis][side] == 0:  # with C = 0 the apex lies on this wall
                continue
            corners = [sides for sides in product((0, 1), repeat=d + 1) if sides[axis] == side]
            rays = [_primitive([ends[i][s] for i, s in enumerate(sides)]) for sides in corners]
            incidences = [
                sum(1 << (2 * i + s) for i, s in enumerate(sides) if i != axis) for sides in corners
            ]
            pieces.append(_Piece(axis, abs(ends[axis][side]), tuple(rays), tuple(incidences)))
        return cls(pieces)

    def split(self, normal: Vector) -> tuple["Cone", "Cone"]:
        """The parts below and above a hyperplane that crosses the cone."""
        below, above = zip(*(piece.split(normal) for piece in self._pieces), strict=True)
        return Cone([p for p in below if p]), Cone([p for p in above if p])

    def volume(self) -> fmpq:
        """The volume in the paper's coordinates."""
        return sum((piece.volume() for piece in self._pieces), fmpq(0))


def side(rays: Sequence[Vector], normal: Vector) -> int | None:
    """The output, 0 or 1, of the whole cone that `rays` generate; None if the plane crosses it."""
    heights = [dot(normal, ray) for ray in rays]
    if min(heights) >= 0:
        return 1
    return 0 if max(heights) <= 0 else None
