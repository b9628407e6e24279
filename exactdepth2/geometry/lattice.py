"""Integer points of a cell: whether there is one, and the smallest.

An integer vector c fires on x when (1, x)·c ≥ 1 and is silent when (1, x)·c ≤ 0, so a cell's
integer points are those of a polytope. We search it as Lenstra does (Math. Oper. Res. 8, 1983):
slice it across a direction in which it is thin, and search each slice that can hold an integer
point. Every direction gives a complete search; the choice decides only how long it takes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import isqrt, prod
from operator import itemgetter
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz_mat

from exactdepth2.errors import InputError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.vectors import Vector, dot, primitive
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.lemmas import paper_box


def size(vector: Vector) -> int:
    """The largest entry in size."""
    return max(map(abs, vector))


def _negated(vector: Sequence[int]) -> Vector:
    return tuple(-entry for entry in vector)


class _Corner(NamedTuple):
    """The rational point numerators/denominator, in lowest terms."""

    numerators: Vector
    denominator: int

    def height(self, direction: Vector) -> fmpq:
        return fmpq(dot(direction, self.numerators), self.denominator)


class _SearchRegion:
    """The c with all |cᵢ| ≤ `bound`, and (c, 1)·row ≥ 0 for each of `rows`."""

    def __init__(self, axes: Sequence[Vector], rows: Sequence[Vector], bound: int) -> None:
        self.axes, self.rows, self.bound = axes, rows, bound
        self._constraints = [*rows, *((*w, bound) for w in (*axes, *map(_negated, axes)))]

    @classmethod
    def of_cell(cls, points: Sequence[Vector], label: int, bound: int) -> "_SearchRegion":
        rows = [
            (1, *point, -1) if label >> i & 1 else (-1, *_negated(point), 0)
            for i, point in enumerate(points)
        ]
        n = len(points[0]) + 1 if points else 1
        return cls([tuple(int(i == j) for j in range(n)) for i in range(n)], rows, bound)

    def at_most(self, direction: Vector, level: int) -> "_SearchRegion":
        return _SearchRegion(self.axes, [*self.rows, (*_negated(direction), level)], self.bound)

    def slice(self, direction: Vector, level: int) -> "_SearchRegion":
        return self.at_most(direction, level).at_most(_negated(direction), -level)

    def lowest(self, direction: Vector) -> _Corner | None:
        """The lexicographically first corner that minimises direction·c; None if there is no c.

        The dual simplex method. It keeps a cone around the polytope, as a corner and the edges that
        leave it, each written (c, denominator, direction·c). Every edge ascends in the order that
        we minimise, so each step raises the corner and the method cannot cycle.
        """
        signs = [-1 if entry < 0 else 1 for entry in direction]
        corner = [-self.bound * sign for sign in signs]
        corner += [1, dot(direction, corner)]
        edges = [
            [*(sign * entry for entry in axis), 0, abs(slope)]
            for sign, axis, slope in zip(signs, self.axes, direction, strict=True)
        ]
        while True:
            slacks = [dot(row, corner) for row in self._constraints]
            if (worst := min(slacks)) >= 0:
                return _Corner(tuple(corner[:-2]), corner[-2])
            broken = self._constraints[slacks.index(worst)]
            gains = [dot(broken, edge) for edge in edges]
            common = prod(gain for gain in gains if gain > 0)
            steps = [
                ([common // gain * entry for entry in (edge[-1], *edge)], gain, edge)
                for gain, edge in zip(gains, edges, strict=True)
                if gain > 0
            ]
            if not steps:
                return None
            _, rise, taken = min(steps)
            corner = _slide(corner, worst, taken, rise)
            edges = [
                edge if edge is taken or not gain else _slide(edge, gain, taken, rise)
                for gain, edge in zip(gains, edges, strict=True)
            ]

    def ends(self, direction: Vector) -> tuple[_Corner, _Corner]:
        low, high = self.lowest(direction), self.lowest(_negated(direction))
        assert low is not None, "only a polytope that has a point is measured"
        assert high is not None
        return low, high

    def integer_point(self, free: Sequence[Vector] | None = None) -> Vector | None:
        """`free` completes the directions that are sliced already to a basis of the lattice."""
        corner = self.lowest(self.axes[0])
        if corner is None:
            return None
        if corner.denominator == 1:
            return corner.numerators
        direction, *others = self._thinnest_first(self.axes if free is None else free)
        low, high = (end.height(direction) for end in self.ends(direction))
        for level in _middle_first(int(low.ceil()), int(high.floor())):
            if found := self.slice(direction, level).integer_point(others):
                return found
        return None

    def integer_point_below(self, direction: Vector, level: int) -> Vector | None:
        return self.at_most(direction, level).integer_point()

    def _thinnest_first(self, free: Sequence[Vector]) -> Sequence[Vector]:
        """Another basis for `free`, LLL-reduced by the polytope's width in each direction.

        The width is estimated on chords, each the longest at right angles to those before it.
        """
        if len(free) == 1:
            return free
        chords: list[list[fmpq]] = []
        explored: list[Vector] = []
        basis = fmpz_mat(free)
        normal = (1,) + (0,) * (len(free) - 1)
        for _ in free:
            if explored:
                normal = _rows(fmpz_mat(explored).nullspace()[0].transpose())[0]
            low, high = self.ends(_rows(fmpz_mat([normal]) * basis)[0])
            chords.append([high.height(direction) - low.height(direction) for direction in free])
            # Across a flat polytope the chord is 0, and the next one must look elsewhere.
            explored.append(_whole([chords[-1]])[0] if any(chords[-1]) else normal)
        _, change = fmpz_mat(_whole(chords)).transpose().lll(True)
        return _rows(change * basis)


def _whole(rows: list[list[fmpq]]) -> list[Vector]:
    """`rows` times their common denominator."""
    return _rows(fmpq_mat(rows).numer_denom()[0])


def _rows(matrix: fmpz_mat) -> list[Vector]:
    return [tuple(map(int, row)) for row in matrix.tolist()]


def _slide(start: list[int], height: int, edge: list[int], rise: int) -> list[int]:
    """Move `start` along `edge` to the hyperplane over which they have `height` and `rise`."""
    return list(primitive([rise * a - height * b for a, b in zip(start, edge, strict=True)]))


def _middle_first(low: int, high: int) -> Iterator[int]:
    """The integers from `low` to `high`. A wide polytope is sure to be roomy in its middle."""
    middle = (low + high) // 2
    for step in range(high - low + 1):
        yield middle + (step + 1) // 2 if step % 2 else middle - step // 2


def integer_point(points: Sequence[Vector], label: int, bound: int) -> Vector | None:
    """An integer c with all |cᵢ| ≤ `bound` whose output on points[i] is bit i of `label`, if any.

    >>> integer_point([(2,), (3,)], 0b10, 2), integer_point([(2,), (3,)], 0b10, 1)
    ((-2, 1), None)
    """
    return _SearchRegion.of_cell(points, label, bound).integer_point()


def _least(
    measure: Callable[[Vector], int], within: Callable[[int], Vector | None], low: int, best: Vector
) -> Vector:
    """Minimise a measure that is at least `low`; `within(m)` finds a point that measures ≤ m.

    Bisection. After each point found we ask if it is the best, since integer points can be sparse.
    """
    while low < measure(best):
        better = within(measure(best) - 1)
        if better is None:
            break
        best = better
        high = measure(best)
        middle = isqrt(low * high) if low > 0 else (low + high) // 2
        if better := within(middle):
            best = better
        else:
            low = middle + 1
    return best


def _with_least_bias(points: Sequence[Vector], label: int, c: Vector) -> Vector:
    """c with c₀ as near 0 as its label allows. Bisection would take log P steps to get there."""
    sums = [(label >> i & 1, dot(c[1:], point)) for i, point in enumerate(points)]
    at_least = [1 - total for fires, total in sums if fires]
    at_most = [-total for fires, total in sums if not fires]
    return (min([max([0, *at_least]), *at_most]), *c[1:])


def smallest_weights(points: Sequence[Vector], label: int) -> Vector:
    """The cell's integer point with the least max |cᵢ|; among equals, the lexicographically first.

    >>> smallest_weights([(0, 0), (0, 1), (1, 0), (1, 1)], 0b1000)
    (-1, 1, 1)
    """

    def within(bound: int) -> Vector | None:
        found = integer_point(points, label, bound)
        return found and _with_least_bias(points, label, found)

    low, bound = 0, 1
    while (best := within(bound)) is None:
        if bound >= paper_box(len(points[0]), input_range(points)):
            raise InputError(f"no threshold function has the label {label:#b} on these points")
        low, bound = bound + 1, bound * max(2, bound // 4)
    best = _least(size, within, low, best)
    equals = _SearchRegion.of_cell(points, label, size(best))
    for i, axis in enumerate(equals.axes):
        corner = equals.lowest(axis)
        assert corner is not None
        if corner.denominator == 1:
            return corner.numerators
        low = int(corner.height(axis).ceil())
        best = _least(itemgetter(i), partial(equals.integer_point_below, axis), low, best)
        equals = equals.slice(axis, best[i])
    return best


def has_integer_weights(points: Iterable[Vector], outputs: Iterable[int | str], C: int) -> bool:
    """Whether the cell with these outputs on these points, which may repeat, has some within C."""
    distinct = dict(zip(points, map(int, outputs), strict=True))
    label = sum(h << i for i, h in enumerate(distinct.values()))
    return integer_point(list(distinct), label, C) is not None


def has_integer_point(B: WeightedBlock, patterns: Sequence[Pattern], C: int) -> bool:
    """For one of the paper's blocks, after `patterns`."""
    points = (tuple(int(x[i]) for i in B.projection) for x in patterns)
    return has_integer_weights(points, B.outputs, C)
