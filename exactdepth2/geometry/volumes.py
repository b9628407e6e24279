"""The volume of a cone within the box, by Lasserre's recursion over its faces.

A face of dimension k is a union of pyramids, from one of its corners to each of its facets that
lacks that corner, and a pyramid measures height·base/k. No square root arises if each face is
measured in the unit set by the normals of the constraints that were chosen to reach it: a height is
then the slack in one more constraint, and a corner measures 1/|det| of the chosen normals.

Sets of corners and sets of constraints are bit masks.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import factorial
from typing import NamedTuple

from flint import fmpq, fmpz_mat
from gmpy2 import mpq

from exactdepth2.geometry.vectors import Vector, dot


class Constraint(NamedTuple):
    """The hyperplane normal·c = offset, on one side of which the cone lies. Walls miss the apex."""

    normal: Vector
    offset: int


class Faces:
    """The faces of a cone, from its rays and the constraints that each one's corner lies on."""

    def __init__(
        self, rays: Sequence[Vector], incidences: Sequence[int], constraints: Sequence[Constraint]
    ) -> None:
        self._constraints = constraints
        self._measures: dict[int, mpq] = {}
        self._corners = []
        """Each corner as a ray and the factor that stretches it to the wall."""
        faces = [0] * len(constraints)
        for corner, (ray, met) in enumerate(zip(rays, incidences, strict=True)):
            while met:
                index = met.bit_length() - 1
                faces[index] |= 1 << corner
                met ^= 1 << index
            normal, offset = constraints[index]  # the first that it meets, and walls come first
            self._corners.append((ray, mpq(offset, dot(normal, ray))))
        self._faces = {face: index for index, face in enumerate(faces) if face}

    def volume(self) -> fmpq:
        """The sum of the pyramids from the apex to the walls."""
        dimension = len(self._constraints[0].normal)
        total = mpq(0)
        for face, index in self._faces.items():
            normal, offset = self._constraints[index]
            if offset and _is_maximal(face, self._faces):
                base = self._measure(face, dimension - 1, 1 << index, (normal,), self._faces)
                total += abs(offset) * base
        return fmpq(int(total.numerator), int(total.denominator) * factorial(dimension))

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
        """
        parts = {}
        for neighbour, index in neighbours.items():
            part = face & neighbour
            if part.bit_count() >= dimension and part != face:
                parts[part] = index
        tip = face & -face
        ray, stretch = self._corners[tip.bit_length() - 1]
        total = 0
        for part, index in parts.items():
            # Below dimension 4, only a facet has so many corners.
            if part & tip or (dimension >= 4 and not _is_maximal(part, parts)):
                continue
            normal, offset = self._constraints[index]
            key = chosen | 1 << index
            base = self._measures.get(key)
            if base is None:
                base = self._measures[key] = (
                    self._measure(part, dimension - 1, key, (*normals, normal), parts)
                    if dimension > 1
                    else _measure_corner(frozenset((*normals, normal)))
                )
            total += abs(stretch * dot(normal, ray) - offset) * base
        return total


def _is_maximal(face: int, others: Iterable[int]) -> bool:
    return not any(face & other == face != other for other in others)


@lru_cache(maxsize=1 << 13)  # neighbouring cells meet at the same corners
def _measure_corner(normals: frozenset[Vector]) -> mpq:
    return mpq(1, abs(int(fmpz_mat(list(normals)).det())))
