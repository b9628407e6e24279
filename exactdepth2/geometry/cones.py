"""A cell as a cone, cut off by the box.

The hyperplane (1, x)·c = ½ of every point x passes through the apex (½, 0, …, 0). Here the apex
is the origin and lengths are doubled, so that a hyperplane is an integer normal (1, x) and the
box is [−2C−2, 2C] × [−2C−1, 2C+1]^d. A cone is kept as the primitive integer rays through its
corners on the walls of the box. Its volume is that of the pyramids from the apex to the walls.

`_Polytope` serves any d. The learners spend most of their time at d = 2, where polygons are faster.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import product
from operator import or_
from typing import TypeAlias

from flint import fmpq

from exactdepth2.geometry.vectors import Vector, combined, dot, dots, primitive, side
from exactdepth2.geometry.volumes import Constraint, Faces

Crossings: TypeAlias = dict[tuple[Vector, Vector], Vector]
"""Where one hyperplane crosses edges, by their lower and upper ends. Neighbours share these."""


class Cone(ABC):
    """A full-dimensional convex cone within the box. It never changes."""

    __slots__ = ("rays",)

    rays: tuple[Vector, ...]
    """Rays that generate the cone. Its extreme rays are among them."""

    @staticmethod
    @lru_cache(maxsize=16)  # every projection starts from it, and it need be measured only once
    def box(d: int, C: int) -> "Cone":
        return Cone.between([(-2 * C - 2, 2 * C)] + [(-2 * C - 1, 2 * C + 1)] * d)

    @staticmethod
    def between(ends: Sequence[tuple[int, int]]) -> "Cone":
        """Any box that holds the apex, from its two ends on each axis."""
        return _Polygon.around(ends) if len(ends) == 3 else _Polytope.around(ends)

    @abstractmethod
    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple["Cone", "Cone"]:
        """The parts below and above a hyperplane that crosses the cone."""

    @abstractmethod
    def volume(self) -> fmpq:
        """The volume in the paper's coordinates."""


class _Polytope(Cone):
    """Any cone, with the constraints that each of its corners lies on."""

    __slots__ = ("_constraints", "_incidences", "_volume", "_walls")

    def __init__(
        self,
        rays: tuple[Vector, ...],
        incidences: tuple[int, ...],
        constraints: tuple[Constraint, ...],
        walls: int,
    ) -> None:
        self.rays = rays
        self._incidences = incidences
        """For each ray, a bit for each constraint that its corner meets with equality."""
        self._constraints = constraints
        self._walls = walls
        """The bits of the constraints that are walls."""
        self._volume: fmpq | None = None

    @classmethod
    def around(cls, ends: Sequence[tuple[int, int]]) -> Cone:
        axes = range(len(ends))
        units = [tuple(int(i == axis) for i in axes) for axis in axes]
        sides = [(units[axis], end) for axis in axes for end in ends[axis]]
        corners = list(product(*ends))
        incidences = [
            sum(1 << bit for bit, (unit, end) in enumerate(sides) if dot(unit, corner) == end)
            for corner in corners
        ]
        # With C = 0 one side holds the apex: it is no wall.
        walls = sum(1 << bit for bit, (_, end) in enumerate(sides) if end)
        return cls(tuple(map(primitive, corners)), tuple(incidences), tuple(sides), walls)

    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple[Cone, Cone]:
        """One step of the double description method."""
        crossings = {} if crossings is None else crossings
        rays, incidences = self.rays, self._incidences
        # The hyperplane takes the place of a constraint that no corner meets any more, if any.
        taken = reduce(or_, incidences)
        bit = ~taken & (taken + 1)
        place, old, walls = bit.bit_length() - 1, self._constraints, self._walls & taken
        constraints = (*old[:place], (normal, 0), *old[place + 1 : taken.bit_length()])
        below, above, on = [], [], []
        for corner in zip(rays, incidences, dots(rays, normal), strict=True):
            ray, met, height = corner
            if height < 0:
                below.append(corner)
            elif height:
                above.append(corner)
            else:
                on.append((ray, met | bit, 0))
        d = len(normal) - 1
        for low, low_met, depth in below:
            is_simple = low_met.bit_count() == d + 1  # then any d of its constraints make an edge
            for high, high_met, height in above:
                shared = low_met & high_met
                if (
                    shared.bit_count() >= d
                    and shared & walls
                    and (is_simple or [met & shared for met in incidences].count(shared) == 2)
                ):
                    on.append((_cross(low, depth, high, height, crossings), shared | bit, 0))
        low_rays, low_incidences, _ = zip(*below, *on, strict=True)
        high_rays, high_incidences, _ = zip(*above, *on, strict=True)
        return (
            _Polytope(low_rays, low_incidences, constraints, walls),
            _Polytope(high_rays, high_incidences, constraints, walls),
        )

    def volume(self) -> fmpq:
        if self._volume is None:
            self._volume = Faces(self.rays, self._incidences, self._constraints).volume()
        return self._volume


class _Polygon(Cone):
    """A cone for d = 2 that meets one wall only, as nearly all do. Its rays go round in order."""

    __slots__ = ("_area", "_wall")

    def __init__(self, rays: tuple[Vector, ...], wall: tuple[int, fmpq]) -> None:
        self.rays = rays
        self._wall = wall
        """Its axis and scale: three rays span a pyramid of volume scale·|det / Π ray[axis]|."""
        self._area: fmpq | None = None
        """The volume over that scale: kept in its place, as it is a far shorter number."""

    @classmethod
    def around(cls, ends: Sequence[tuple[int, int]]) -> Cone:
        squares: list[Cone] = []
        for axis in range(3):
            for end in filter(None, ends[axis]):  # with C = 0 one holds the apex: it is no wall
                a, b, d, c = (primitive(corner) for corner in product(*ends) if corner[axis] == end)
                squares.append(cls((a, b, c, d), (axis, fmpq(abs(end) ** 3, 6 * 2**3))))
        return Pieces(squares)

    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple[Cone, Cone]:
        crossings = {} if crossings is None else crossings
        w, x, y = normal
        below, above = [], []
        a, b, c = last = self.rays[-1]
        last_height = a * w + b * x + c * y
        for ray in self.rays:
            a, b, c = ray
            height = a * w + b * x + c * y
            if last_height * height < 0:
                if height > 0:
                    crossing = _cross(last, last_height, ray, height, crossings)
                else:
                    crossing = _cross(ray, height, last, last_height, crossings)
                below.append(crossing)
                above.append(crossing)
            if height <= 0:
                below.append(ray)
            if height >= 0:
                above.append(ray)
            last, last_height = ray, height
        return _Polygon(tuple(below), self._wall), _Polygon(tuple(above), self._wall)

    def volume(self) -> fmpq:
        axis, scale = self._wall
        if self._area is None:
            self._area = self._measure(axis)
        return scale * self._area

    def _measure(self, axis: int) -> fmpq:
        """The sum over a fan of triangles, reduced only once. Their determinants have one sign."""
        first, last, *others = self.rays
        a, b, c = first
        numerator, denominator = 0, 1
        for ray in others:
            (p, q, r), (x, y, z) = last, ray
            determinant = a * (q * z - r * y) - b * (p * z - r * x) + c * (p * y - q * x)
            divisor = last[axis] * ray[axis]
            numerator = numerator * divisor + determinant * denominator
            denominator *= divisor
            last = ray
        return fmpq(abs(numerator), abs(denominator * first[axis]))


class Pieces(Cone):
    """A cone that is a union of others, such as one for d = 2 with a polygon on each wall."""

    __slots__ = ("_pieces",)

    def __init__(self, pieces: list[Cone], rays: Iterable[Vector] = ()) -> None:
        """Give `rays` if fewer than all the pieces' will do."""
        self.rays = tuple(rays or {ray: None for piece in pieces for ray in piece.rays})
        self._pieces = pieces

    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple[Cone, Cone]:
        parts: tuple[list[Cone], list[Cone]] = ([], [])
        for piece in self._pieces:
            output = side(piece.rays, normal)
            if output is None:
                for part, half in zip(parts, piece.split(normal, crossings), strict=True):
                    part.append(half)
            else:
                parts[output].append(piece)
        below, above = (part[0] if len(part) == 1 else Pieces(part) for part in parts)
        return below, above

    def volume(self) -> fmpq:
        return sum((piece.volume() for piece in self._pieces), fmpq(0))


def _cross(low: Vector, depth: int, high: Vector, height: int, crossings: Crossings) -> Vector:
    """The ray of height 0 between two rays of heights depth < 0 < height."""
    ray = crossings.get((low, high))
    if ray is None:
        ray = crossings[low, high] = combined(low, height, high, -depth)
    return ray
