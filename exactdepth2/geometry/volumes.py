"""The volume of a cone within the box, by Lasserre's recursion over its faces.

A face of dimension k is a union of pyramids, from one of its corners to each of its facets that
lacks that corner, and a pyramid measures height·base/k. No square root arises if each face is
measured in the unit set by the normals of the constraints that were chosen to reach it. A height is
then the slack in one more constraint. The recursion ends at polygons: one measures the area of its
shadow on two axes, over |det| of the chosen normals on the other axes.

Sets of corners and sets of constraints are bit masks.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations, count
from math import factorial
from operator import lshift, mul
from typing import TypeAlias

from flint import fmpq, fmpz_mat
from gmpy2 import mpq

from exactdepth2.geometry.vectors import Vector

Constraint: TypeAlias = tuple[Vector, int]
"""The hyperplane normal·c = offset, on one side of which the cone lies. Walls miss the apex."""

_ZERO = mpq(0)
_OTHER_AXES = ((1, 2, 3), (0, 2, 3), (0, 1, 3), (0, 1, 2))


class Faces:
    """The faces of a cone, from its rays and the constraints that each one's corner lies on."""

    __slots__ = ("_axis", "_constraints", "_end", "_faces", "_measures", "_rays")

    def __init__(
        self, rays: Sequence[Vector], incidences: Sequence[int], constraints: Sequence[Constraint]
    ) -> None:
        self._rays = rays
        self._constraints = constraints
        self._measures: dict[int, mpq] = {}
        # Written as digits, the table of incidences is transposed by slicing.
        width = len(constraints)
        digits = f"{sum(map(lshift, incidences, count(0, width))):0{width * len(rays)}b}"
        self._faces = {int(digits[width - 1 - i :: width], 2): i for i in range(width)}

    def volume(self) -> fmpq:
        """The sum of the pyramids from the apex to the walls, in the paper's coordinates."""
        return self._volume_over_solids() if len(self._rays[0]) == 4 else self._volume()

    def _volume(self) -> fmpq:
        d, faces = len(self._rays[0]) - 1, self._faces
        total = _ZERO
        for face, index in faces.items():
            normal, end = self._constraints[index]
            if end and face:
                # On this wall, the corner of a ray is ray·end/ray[axis].
                self._axis, self._end = normal.index(1), end
                if d == 2:
                    base = self._measure_polygon(face, (normal,), {face & other for other in faces})
                else:
                    base = self._measure(face, d, 1 << index, (normal,), faces)
                total += abs(end) * base
        return fmpq(int(total.numerator), int(total.denominator) * factorial(d + 1) << d + 1)

    def _measure(
        self,
        face: int,
        dimension: int,
        chosen: int,
        normals: tuple[Vector, ...],
        neighbours: dict[int, int],
    ) -> mpq:
        """The face's measure times dimension!, given the `chosen` constraints' `normals`.

        Each of its facets is where it meets one of the `neighbours`, which map to constraints.
        A smaller face that is taken for a facet holds no chain of faces down to a polygon, so it
        measures 0.
        """
        parts = {}
        for neighbour, index in neighbours.items():
            part = face & neighbour
            if part.bit_count() >= dimension and part != face:
                parts[part] = index
        tip = face.bit_length() - 1
        ray, end = self._rays[tip], self._end
        reach = ray[self._axis]
        total = _ZERO
        for part, index in parts.items():
            if part >> tip:  # it holds the tip, which is the face's last corner
                continue
            normal, offset = self._constraints[index]
            key = chosen | 1 << index
            base = self._measures.get(key)
            if base is None:
                if dimension == 3:
                    base = self._measure_polygon(part, (*normals, normal), parts)
                elif dimension > 3:
                    base = self._measure(part, dimension - 1, key, (*normals, normal), parts)
                else:  # d = 1, and the part is a corner
                    base = mpq(1, abs(normal[1 - self._axis]))
                self._measures[key] = base
            total += abs(end * sum(map(mul, normal, ray)) - offset * reach) * base
        return total / abs(reach)

    def _measure_polygon(
        self, face: int, normals: tuple[Vector, ...], neighbours: Iterable[int]
    ) -> mpq:
        i, j, unit = _shadow(normals)
        area, divisor = _fan(self._rays, face, neighbours, self._axis, i, j)
        return mpq(area * self._end * self._end, divisor * unit)

    def _volume_over_solids(self) -> fmpq:
        """`_volume` written out in integers for d = 3, where no face is worth remembering."""
        rays, constraints, faces = self._rays, self._constraints, self._faces
        total = None
        for solid, index in faces.items():
            unit, end = constraints[index]
            if not end or solid.bit_count() < 4:
                continue
            facets = {}
            for face, index in faces.items():
                part = face & solid
                if part.bit_count() > 2 and part != solid:
                    facets[part] = constraints[index]
            axis, tip = unit.index(1), solid.bit_length() - 1
            a, b, c, d = ray = rays[tip]
            numerator, denominator = 0, 1
            for facet, (normal, offset) in facets.items():
                if facet >> tip:
                    continue
                # The facet casts a full shadow along any axis that its normal has a part in.
                i, j, k = _OTHER_AXES[axis]
                if not normal[k]:
                    i, j, k = (j, k, i) if normal[i] else (i, k, j)
                area, divisor = _fan(rays, facet, facets, axis, i, j)
                w, x, y, z = normal
                height = a * w + b * x + c * y + d * z
                if offset:
                    height, divisor = height * end - offset * ray[axis], divisor * abs(end)
                divisor *= abs(normal[k])
                numerator = numerator * divisor + abs(height) * area * denominator
                denominator *= divisor
            pyramid = fmpq(numerator * end**4, denominator * abs(ray[axis]) * (24 * 2**4))
            total = pyramid if total is None else total + pyramid
        assert total is not None, "a cone meets a wall"
        return total


def _fan(
    rays: Sequence[Vector], polygon: int, neighbours: Iterable[int], axis: int, i: int, j: int
) -> tuple[int, int]:
    """Twice the area of a polygon's shadow on axes i and j, as an unreduced fraction.

    Its corners are taken at ray/ray[axis]. Just one of the `neighbours` holds each of its edges.
    """
    tip = polygon.bit_length() - 1
    ray = rays[tip]
    a, b, c = ray[axis], ray[i], ray[j]
    numerator, denominator = 0, 1
    for neighbour in neighbours:
        edge = polygon & neighbour
        if edge.bit_count() == 2 and (last := edge.bit_length() - 1) != tip:
            one, other = rays[last], rays[(edge ^ 1 << last).bit_length() - 1]
            p, q, r = one[axis], one[i], one[j]
            x, y, z = other[axis], other[i], other[j]
            determinant = a * (q * z - r * y) - b * (p * z - r * x) + c * (p * y - q * x)
            divisor = p * x
            numerator = numerator * divisor + abs(determinant) * denominator
            denominator *= divisor
    return numerator, denominator * abs(a)


@lru_cache(maxsize=1 << 13)  # many cells have a polygon in the same plane
def _shadow(normals: tuple[Vector, ...]) -> tuple[int, int, int]:
    """Two axes on which the plane of `normals` casts a full shadow, and |det| on the others."""
    columns = list(zip(*normals, strict=True))
    for i, j in combinations(range(len(columns)), 2):
        if determinant := fmpz_mat(columns[:i] + columns[i + 1 : j] + columns[j + 1 :]).det():
            return i, j, abs(int(determinant))
    raise AssertionError("the normals of a face are independent")
