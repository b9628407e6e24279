"""Bounded polyhedra of hidden weights c = (c₀, …, c_d), kept as their vertices, in integers."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import factorial, gcd, lcm, prod
from operator import mul
from typing import TypeAlias

from .reals import Rational, ratio

Vertex: TypeAlias = tuple[int, ...]
"""(q, p₀, …, p_d), with q > 0, is the point c = p/q."""
Plane: TypeAlias = tuple[int, ...]
"""The hyperplane of the vertices whose inner product with it is 0."""


class Polyhedron:
    """
    >>> square = Polyhedron.box([(Fraction(-3, 2), Fraction(3, 2))] * 2)
    >>> [(h, str(part.volume)) for h, part in square.parts([1])]
    [(0, '47/8'), (1, '25/8')]
    """

    def __init__(self, vertices: dict[Vertex, frozenset[Plane]]) -> None:
        self.vertices = vertices
        """Each with the bounding hyperplanes that it lies on."""

    @classmethod
    def box(cls, ends: Sequence[tuple[Rational, Rational]]) -> "Polyhedron":
        """From its two ends on each axis."""

        def wall(axis: int, end: Rational) -> Plane:
            return _integers([-end, *(int(i == axis) for i in range(len(ends)))])

        return cls(
            {_integers([1, *c]): frozenset(map(wall, range(len(c)), c)) for c in product(*ends)}
        )

    def parts(self, y: Sequence[Rational]) -> list[tuple[int, "Polyhedron"]]:
        """Its one or two parts, each with its output h on y: 1 where c₀ + Σcᵢyᵢ ≥ ½, else 0."""
        plane, on = _integers([-1, 2, *(2 * entry for entry in y)]), self.vertices
        height = {v: sum(map(mul, v, plane)) for v in on}
        below, above = [v for v in on if height[v] < 0], [v for v in on if height[v] > 0]
        if not (below and above):
            return [(int(bool(above)), self)]
        shared = {v: on[v] | {plane} for v in on if height[v] == 0}
        for u, v in product(below, above):
            common = on[u] & on[v]
            if sum(common <= planes for planes in on.values()) == 2:  # then u and v end an edge
                crossing = [height[v] * a - height[u] * b for a, b in zip(u, v, strict=True)]
                shared[tuple(entry // gcd(*crossing) for entry in crossing)] = common | {plane}
        sides = [{v: on[v] for v in side} | shared for side in (below, above)]
        return list(enumerate(map(Polyhedron, sides)))

    @cached_property
    def volume(self) -> Rational:
        volume = sum(
            Fraction(abs(_determinant(simplex)), prod(v[0] for v in simplex))
            / factorial(len(simplex) - 1)
            for simplex in self._simplices(frozenset(self.vertices))
        )
        return ratio(volume.numerator, volume.denominator)

    def _simplices(self, face: frozenset[Vertex]) -> Iterator[list[Vertex]]:
        """A face is filled by the pyramids from one vertex over the facets that lack it."""
        tip, planes = min(face), {plane for v in face for plane in self.vertices[v]}
        if len(face) == 1:
            yield [tip]
            return
        smaller = {frozenset(v for v in face if p in self.vertices[v]) for p in planes} - {face}
        for facet in smaller:
            if tip not in facet and not any(facet < other for other in smaller):
                yield from ([tip, *base] for base in self._simplices(facet))


def _integers(values: Sequence[Rational]) -> tuple[int, ...]:
    """The values, times their common denominator."""
    multiple = lcm(*(int(value.denominator) for value in values))
    return tuple([int(value * multiple) for value in values])


def _determinant(rows: Sequence[Sequence[int]], last_pivot: int = 1) -> int:
    """Up to its sign, for independent rows. In Bareiss's elimination every division is exact."""
    if not rows:
        return last_pivot
    top, *others = sorted(rows, key=lambda row: row[0] == 0)
    rest = [
        [(top[0] * a - row[0] * b) // last_pivot for a, b in zip(row[1:], top[1:], strict=True)]
        for row in others
    ]
    return _determinant(rest, top[0])
