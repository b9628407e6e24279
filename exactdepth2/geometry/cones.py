"""A cell as a cone, cut off by the box.

The hyperplane (1, x)·c = ½ of every point x passes through the apex (½, 0, …, 0). Here the apex
is the origin and lengths are doubled, so that a hyperplane is an integer normal (1, x) and the
box is [−2C−2, 2C] × [−2C−1, 2C+1]^d. A cone is kept as the primitive integer rays through its
corners on the walls of the box. Its volume is that of the pyramids from the apex to the walls.

`_Polytope` serves any d. The learners spend most of their time at d = 2, where polygons are faster.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import or_
from typing import TypeAlias

from flint import fmpq

from exactdepth2.geometry.vectors import Vector, dot, dots, primitive
from exactdepth2.geometry.volumes import Constraint, Faces

__all__ = ["Cone", "Crossings", "Vector", "dot", "side"]

Crossings: TypeAlias = dict[tuple[Vector, Vector], Vector]
"""Where one hyperplane crosses edges, by their lower and upper ends. Neighbours share these."""


class Cone(ABC):
    """A full-dimensional convex cone within the box."""

    __slots__ = ("rays",)

    rays: tuple[Vector, ...]
    """Rays that generate the cone. Its extreme rays are among them."""

    @staticmethod
    def box(d: int, C: int) -> "Cone":
        return Cone.between([(-2 * C - 2, 2 * C)] + [(-2 * C - 1, 2 * C + 1)] * d)

    @staticmethod
    def between(ends: Sequence[tuple[int, int]]) -> "Cone":
        """Any box that holds the apex, from its two ends on each axis."""
        return _Polygons.around(ends) if len(ends) == 3 else _Polytope.around(ends)

    @abstractmethod
    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple["Cone", "Cone"]:
        """The parts below and above a hyperplane that crosses the cone."""

    @abstractmethod
    def volume(self) -> fmpq:
        """The volume in the paper's coordinates."""


class _Polytope(Cone):
    """Any cone, with the constraints that each of its corners lies on."""

    __slots__ = ("_constraints", "_incidences", "_walls")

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
        """The bits of the walls, which come first among the constraints."""

    @classmethod
    def around(cls, ends: Sequence[tuple[int, int]]) -> Cone:
        axes = range(len(ends))
        units = [tuple(int(i == axis) for i in axes) for axis in axes]
        sides = [Constraint(units[axis], end) for axis in axes for end in ends[axis]]
        # With C = 0 one side holds the apex: it is no wall.
        sides.sort(key=lambda side: side.offset == 0)
        corners = list(product(*ends))
        incidences = [
            sum(1 << bit for bit, (unit, end) in enumerate(sides) if dot(unit, corner) == end)
            for corner in corners
        ]
        walls = sum(1 << bit for bit, side in enumerate(sides) if side.offset)
        return cls(tuple(map(primitive, corners)), tuple(incidences), tuple(sides), walls)

    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple[Cone, Cone]:
        """One step of the double description method."""
        crossings = {} if crossings is None else crossings
        d, incidences, constraints = len(normal) - 1, self._incidences, self._constraints
        # The hyperplane takes the place of a constraint that no corner meets any more, if any.
        taken = reduce(or_, incidences, self._walls)
        bit = ~taken & (taken + 1)
        place = bit.bit_length() - 1
        constraints = (*constraints[:place], Constraint(normal, 0), *constraints[place + 1 :])
        corners = list(zip(dots(self.rays, normal), self.rays, incidences, strict=True))
        below = [corner for corner in corners if corner[0] < 0]
        above = [corner for corner in corners if corner[0] > 0]
        on = [(0, ray, met | bit) for height, ray, met in corners if height == 0]
        for depth, low, low_met in below:
            is_simple = low_met.bit_count() == d + 1  # then any d of its constraints make an edge
            for height, high, high_met in above:
                shared = low_met & high_met
                if (
                    shared.bit_count() >= d
                    and shared & self._walls
                    and (is_simple or [met & shared for met in incidences].count(shared) == 2)
                ):
                    on.append((0, _cross(low, depth, high, height, crossings), shared | bit))
        return self._part(below + on, constraints), self._part(above + on, constraints)

    def _part(
        self, corners: list[tuple[int, Vector, int]], constraints: tuple[Constraint, ...]
    ) -> Cone:
        _, rays, incidences = zip(*corners, strict=True)
        return _Polytope(rays, incidences, constraints, self._walls)

    def volume(self) -> fmpq:
        return Faces(self.rays, self._incidences, self._constraints).volume()


class _Polygon(Cone):
    """A cone for d = 2 that meets one wall only, as nearly all do. Its rays go round in order."""

    __slots__ = ("_wall",)

    def __init__(self, rays: tuple[Vector, ...], wall: tuple[int, fmpq]) -> None:
        self.rays = rays
        self._wall = wall
        """Its axis and scale: three rays span a pyramid of volume scale·|det / Π ray[axis]|."""

    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple[Cone, Cone]:
        crossings = {} if crossings is None else crossings
        below, above = [], []
        heights = dots(self.rays, normal)
        last, last_height = self.rays[-1], heights[-1]
        for ray, height in zip(self.rays, heights, strict=True):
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
        """The sum over a fan of triangles, reduced only once. Their determinants have one sign."""
        axis, scale = self._wall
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
        return scale * fmpq(abs(numerator), abs(denominator * first[axis]))


class _Polygons(Cone):
    """A cone for d = 2 that meets several walls, in one polygon each."""

    __slots__ = ("_polygons",)

    def __init__(self, polygons: list[Cone]) -> None:
        self.rays = tuple({ray: None for polygon in polygons for ray in polygon.rays})
        self._polygons = polygons

    @classmethod
    def around(cls, ends: Sequence[tuple[int, int]]) -> Cone:
        squares: list[Cone] = []
        for axis in range(3):
            for end in filter(None, ends[axis]):  # with C = 0 one holds the apex: it is no wall
                a, b, d, c = (primitive(corner) for corner in product(*ends) if corner[axis] == end)
                squares.append(_Polygon((a, b, c, d), (axis, fmpq(abs(end) ** 3, 6 * 2**3))))
        return cls(squares)

    def split(self, normal: Vector, crossings: Crossings | None = None) -> tuple[Cone, Cone]:
        parts: tuple[list[Cone], list[Cone]] = ([], [])
        for polygon in self._polygons:
            output = side(polygon.rays, normal)
            if output is None:
                for part, half in zip(parts, polygon.split(normal, crossings), strict=True):
                    part.append(half)
            else:
                parts[output].append(polygon)
        below, above = (part[0] if len(part) == 1 else _Polygons(part) for part in parts)
        return below, above

    def volume(self) -> fmpq:
        return sum((polygon.volume() for polygon in self._polygons), fmpq(0))


def _cross(low: Vector, depth: int, high: Vector, height: int, crossings: Crossings) -> Vector:
    """The ray of height 0 between two rays of heights depth < 0 < height."""
    ray = crossings.get((low, high))
    if ray is None:
        between = [height * a - depth * b for a, b in zip(low, high, strict=True)]
        ray = crossings[low, high] = primitive(between)
    return ray


def side(rays: Sequence[Vector], normal: Vector) -> int | None:
    """The output, 0 or 1, of the whole cone that `rays` generate; None if the plane crosses it."""
    if len(normal) == 3:  # written out, since runs at d = 2 ask this ten times for each block
        w, x, y = normal
        below = above = False
        for a, b, c in rays:
            height = a * w + b * x + c * y
            if height > 0:
                above = True
            elif height:
                below = True
            if above and below:
                return None
        return 0 if below else 1
    heights = dots(rays, normal)
    if min(heights) >= 0:
        return 1
    return 0 if max(heights) <= 0 else None
