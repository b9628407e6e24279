"""The blocks of projections that all take their points from one small grid.

Every projection keeps a growth for each cell of the whole grid, so all growths are one array, of
projections by cells. Cells finer than the blocks change no sum, because the parts of a block have
its growth. A projection's own blocks follow from the set of points that it has seen.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, combinations
from typing import Any, TypeAlias, TypeVar

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz_poly

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import require_room
from exactdepth2.geometry.grid import GridCells
from exactdepth2.geometry.lattice import has_integer_weights
from exactdepth2.learn.engine.experts import Expert, Firing, Group
from exactdepth2.learn.record import Census, SmallestBlock
from exactdepth2.learn.settings import Settings
from exactdepth2.memory import NoRoom, room
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.reals import sign as sign_of
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, Real

T = TypeVar("T")
Array: TypeAlias = np.ndarray[Any, Any]


class SharedBlocks(Group):
    """The geometry. A subclass keeps the growths. Projections, points and cells go by index."""

    BYTES: int
    """For one cell of one projection, while a trial is at work on it."""

    def __init__(self, settings: Settings, values: frozenset[int]) -> None:
        self._settings, self._grid = settings, GridCells.of(values, settings.d, settings.C)
        grid, inputs = self._grid, chain.from_iterable(combinations(range(settings.N), settings.d))
        self._inputs = np.fromiter(inputs, np.intp).reshape(-1, settings.d).T.copy()
        self._shape = self._inputs.shape[1], len(grid.labels)
        needed, (left, limit) = self.BYTES * self._shape[0] * self._shape[1], room()
        if needed > left:
            raise NoRoom(
                f"the blocks need {needed / 1e6:,.0f} MB, and {limit} leaves {left / 1e6:,.0f} MB",
                "allow more, or use a smaller d or fewer columns",
            )
        self._codes = {value: code for code, value in enumerate(grid.values)}
        self._fires = (np.array(grid.labels) >> np.arange(len(grid.points))[:, None] & 1) == 1
        """Points by cells."""
        self._doubles = [_double(volume / grid.box) for volume in grid.volumes]
        """Each cell's share of the box."""
        self._count_on, self._volumes_on = cache(grid.count_on), lru_cache(1024)(grid.volumes_on)
        self._place = cache(self._find)

    @abstractmethod
    def _sums(self) -> list[Real]:
        """Σ volume·growth·h on the last pattern, for each sign."""

    @abstractmethod
    def _growths(self, projection: int, cell: int) -> list[Real]:
        """For each sign."""

    @abstractmethod
    def _distinct_growths(self) -> tuple[list[list[Real]], Array]:
        """Growths for each sign, and the place among them of every cell of every projection."""

    def _reset(self) -> None:
        self._seen = np.zeros(self._shape[0], np.int64)
        """Each projection's set of points."""
        self._blocks = self._shape[0]
        self._past: list[Array] = []

    def _encode(self, x: Pattern) -> Array:
        return np.array([self._codes[int(value)] for value in x], np.uint8)

    def _points_of(self, codes: Array, inputs: Array) -> Array:
        """The points that encoded patterns have on projections. Either may be one, or many."""
        points: Array = codes.take(inputs[0], axis=-1)
        for more in inputs[1:]:
            points = points * len(self._codes) + codes.take(more, axis=-1)
        return points

    def _history(self, codes: Sequence[Array]) -> Array:
        return np.array(codes, np.uint8).reshape(-1, self._settings.N)

    def _count(self, sets: Array) -> int:
        """The blocks of projections with these sets of points."""
        distinct, repeats = (each.tolist() for each in np.unique(sets, return_counts=True))
        return sum(self._count_on(points) * n for points, n in zip(distinct, repeats, strict=True))

    def weigh(self, x: Pattern) -> Firing:
        self._x, self._encoded = x, self._encode(x)
        self._points = self._points_of(self._encoded, self._inputs)
        seen = self._seen | np.left_shift(1, self._points, dtype=np.int64)
        new = np.flatnonzero(seen != self._seen)
        self._next = seen, self._blocks + self._count(seen[new]) - self._count(self._seen[new])
        return Firing(self._sums(), self._next[1])

    def _split(self) -> None:
        self._seen, self._blocks = self._next
        self._past.append(self._encoded)

    def _find(self, node: Gate) -> tuple[int, int]:
        """The projection and the cell that hold a node."""
        gate = Gate(tuple(range(self._settings.d)), node.weights)
        label = sum(gate(point) << bit for bit, point in enumerate(self._grid.points))
        projection = np.equal(self._inputs.T, node.inputs).all(axis=1).argmax()
        return int(projection), self._grid.labels.index(label)

    def _volume(self, node: Any) -> fmpq:
        projection, cell = self._place(node)
        seen = int(self._seen[projection])
        return self._volumes_on(seen)[self._grid.labels[cell] & seen]

    def _growth(self, node: Any, sign: int) -> Real:
        return self._growths(*self._place(node))[sign]

    def _sample(self) -> tuple[fmpq, Sequence[Real]]:
        return ONE, self._growths(0, -1)  # the last cell always fires

    def _projection(self, index: int) -> tuple[int, ...]:
        return tuple(self._inputs[:, index].tolist())

    def _blocks_of(self, history: Array, projection: int, cells: Iterable[int]) -> Iterator[Expert]:
        """The blocks of a projection that hold these cells, in the order of their labels."""
        seen, inputs = int(self._seen[projection]), self._projection(projection)
        blocks = {self._grid.labels[cell] & seen: cell for cell in cells}
        points = self._points_of(history, self._inputs[:, projection])
        digits = self._fires.T[list(blocks.values())][:, points] + np.uint8(ord("0"))
        labels = (row.tobytes().decode() for row in digits)
        for label, (own, cell) in sorted(zip(labels, blocks.items(), strict=True)):
            volume = self._volumes_on(seen)[own]
            yield Expert(inputs, label, volume, self._growths(projection, cell))

    def listing(self) -> Iterator[Expert]:
        history = self._history(self._past)
        for projection in range(self._shape[0]):
            yield from self._blocks_of(history, projection, range(self._shape[1]))

    def candidates(self, k: int, unit: Real) -> Iterator[Expert]:
        history = self._history(self._past)
        is_kept = self._may_be_heaviest(history, k, unit)
        for projection in np.flatnonzero(is_kept.any(axis=1)).tolist():
            yield from self._blocks_of(history, projection, np.flatnonzero(is_kept[projection]))

    def _may_be_heaviest(self, history: Array, k: int, unit: Real) -> Array:
        """For each cell of each projection. Doubles rule out the nodes that are far too light.

        Nodes are ranked as `Learner.nodes` does: the cells of one label by their net weight, less
        that of the opposite label's, for Winnow over their volume, and to 12 places. Rounding
        changes a positive sum here by under a part in 10⁸, and underflow by under 10⁻¹⁵⁰.
        """
        first, nodes = self._like_cells(history)
        if min(self._doubles) < 1e-100 or len(first) < 2 * k + 2:
            return np.ones(self._shape, bool)
        growths, places = self._distinct_growths()
        nets = [arb(plus - sum(minus)) * unit * self._grid.box for plus, *minus in growths]
        scale = max(arb(1), *(net.abs_upper() for net in nets))
        middles = np.array([float(net / scale) for net in nets])[places[first]]
        radii = np.array([float((net / scale).rad()) for net in nets])[places[first]]
        shares = np.bincount(nodes.ravel(), np.tile(self._doubles, self._shape[0]))
        net, error = shares * middles, shares * (2 * radii + 1e-7 * abs(middles))
        opposite = nodes[:, ::-1].take(first)
        size, error = abs(net - net[opposite]), error + error[opposite]
        if self._settings.rule.is_mistake_driven:
            part = (shares + shares[opposite]) / self._shape[0]
            size, error = size / part, error / part
        size[[0, -1]] = -np.inf  # the constants
        bar = np.sort(size - error)[-2 * k] - float(1e-11 / scale) - 1e-150
        return (size + error >= bar)[nodes]  # type: ignore[no-any-return]

    def _like_cells(self, history: Array) -> tuple[Array, Array]:
        """Number the cells of all projections by their labels. Also gives each number's first."""
        nodes, every = np.zeros(self._shape, np.int64), np.arange(self._shape[0])
        first = np.zeros(1, np.int64)
        for start in range(0, len(history), 32):  # the other 31 bits hold the number so far
            trials = np.zeros((self._shape[0], len(self._fires)), np.int64)
            for bit, codes in enumerate(history[start : start + 32]):
                trials[every, self._points_of(codes, self._inputs)] += 1 << bit
            labels = nodes << 32 | trials @ self._fires
            _, first, nodes = np.unique(labels, return_index=True, return_inverse=True)
        return first, nodes

    def cut(
        self, patterns: Sequence[Pattern], max_blocks: int, question: Callable[[Arrangement], T]
    ) -> list[tuple[tuple[int, ...], T]]:
        """Projections are alike if they met the same points in the same order."""

        @cache
        def answer(points: tuple[int, ...]) -> tuple[int, T]:
            arrangement = Arrangement(self._settings.d, self._settings.C)
            for point in points:
                arrangement.add(self._grid.points[point])
            return len(arrangement), question(arrangement)

        history, answers, blocks = self._history(list(map(self._encode, patterns))), [], 0
        for p, inputs in enumerate(self._inputs.T):
            count, found = answer(tuple(dict.fromkeys(self._points_of(history, inputs).tolist())))
            require_room(blocks := blocks + count, max_blocks)
            answers.append((self._projection(p), found))
        return answers

    def census(self, bound: fmpq) -> tuple[list[Sequence[Census]], SmallestBlock]:
        grid, C = self._grid, self._settings.C

        def is_covered(seen: int, label: int, volume: fmpq) -> bool:
            bits = [bit for bit in range(len(grid.points)) if seen >> bit & 1]
            points, outputs = [grid.points[bit] for bit in bits], [label >> b & 1 for b in bits]
            return volume >= bound or has_integer_weights(points, outputs, C)

        @cache
        def census_of(seen: int) -> Census:
            volumes = self._volumes_on(seen)
            rising = sorted(volumes, key=volumes.__getitem__)
            covered = next(volumes[c] for c in rising if is_covered(seen, c, volumes[c]))
            least = volumes[rising[0]]
            return Census(len(volumes), total(volumes.values()), grid.box, least, covered)

        censuses: list[Sequence[Census]] = []
        seen, covered = np.zeros_like(self._seen), grid.box
        for codes in self._past:
            seen |= np.left_shift(1, self._points_of(codes, self._inputs), dtype=np.int64)
            now = list(dict.fromkeys(map(census_of, np.unique(seen).tolist())))
            covered = min(covered, *(census.smallest_covered for census in now))
            censuses.append([census._replace(smallest_covered=covered) for census in now])
        smallest = [census_of(points).smallest for points in seen.tolist()]
        projection, cells = smallest.index(min(smallest)), range(self._shape[1])
        blocks = self._blocks_of(self._history(self._past), projection, cells)
        return censuses, min(SmallestBlock(B.volume, B.inputs, B.label) for B in blocks)


class SharedBalls(SharedBlocks):
    """Growths that are balls, for the rules that have both signs and exponential factors.

    Of two opposite cells, just one fires on each point. So their growths multiply to that of the
    cell that always fires, and one's growth⁻ follows from the other's growth⁺. Only those are kept.
    """

    BYTES = 150

    def _reset(self) -> None:
        super()._reset()
        self._plus = np.full(self._shape, arb(1))
        self._volumes = np.array([arb(volume) for volume in self._grid.volumes])

    def _sums(self) -> list[Real]:
        # The first cell never fires and the last always does, so they are alike in all projections.
        self._mask, others = self._fires[self._points, 1:-1], self._plus[:, 1:-1]
        firing = np.add.reduce(others, where=self._mask, initial=arb(0))
        silent = np.add.reduce(others, where=~self._mask, initial=arb(0))
        self._firing = np.array([0, *firing, len(others) * self._plus[0, -1]])
        self._silent = np.array([len(others), *silent, 0], object)
        return [self._volumes @ self._firing, self._of_opposites(self._silent)]

    def _of_opposites(self, columns: Array) -> Real:
        """From sums of growth⁺ by cell, Σ volume·growth⁻ over the opposite cells."""
        return self._volumes[::-1] @ columns / self._plus[0, -1]  # type: ignore[no-any-return]

    def _multiply(self, factors: Sequence[Real]) -> None:
        others = self._plus[:, 1:-1]
        np.multiply(others, np.array(factors[0]), out=others, where=self._mask)
        self._plus[:, -1] = self._plus[0, -1] * factors[0]
        self._firing = self._firing * factors[0]

    def _total(self) -> Real:
        columns = self._firing + self._silent
        return self._volumes @ columns + self._of_opposites(columns)  # type: ignore[no-any-return]

    def recount(self) -> Real:
        return self._volumes @ (self._plus + 1 / self._plus).sum(0)  # type: ignore[no-any-return]

    def _growths(self, projection: int, cell: int) -> list[Real]:
        return [self._plus[projection, cell], 1 / self._plus[projection, cell]]

    def _distinct_growths(self) -> tuple[list[list[Real]], Array]:
        return [[plus, 1 / plus] for plus in self._plus.flat], np.arange(self._plus.size)


class SharedPowers(SharedBlocks):
    """Winnow's growths, which are powers of α. Only their exponents are kept.

    A run that is neither exact nor recorded needs z only to compare it with 1. It takes its sums in
    doubles, and gives them as balls. A near tie is then undecided, and the run becomes exact.
    """

    BYTES = 40

    def _reset(self) -> None:
        super()._reset()
        self._exponents = np.zeros(self._shape, np.intp)
        self._demoted = np.zeros_like(self._seen)
        """Each projection's set of the points on which there was a demotion."""
        alpha = self._alpha = self._settings.rule.rate
        self._powers = cache(
            lambda k: [self._lift(alpha) ** (sign * k) for sign in (1, -1)[: self._signs]]
        )
        numerators, self._denominator = fmpq_mat([self._grid.volumes]).numer_denom()
        self._numerators = np.array([int(n) for n in numerators.entries()], object)
        self._is_rough = not self._is_exact and self._tracked is None
        self._shares = (np.vstack([self._fires, np.ones(self._shape[1])]) * self._doubles).T
        self._work = np.empty(self._shape)
        self._rows = np.arange(self._shape[0]) * (len(self._fires) + 1)
        self._refresh()

    def _multiply(self, factors: Sequence[Real]) -> None:
        steps = self._fires * np.int8(sign_of(factors[0] - 1))
        self._exponents += steps.take(self._points, axis=0)
        if factors[0] < 1:
            self._demoted |= np.left_shift(1, self._points, dtype=np.int64)
        self._refresh()

    def _refresh(self) -> None:
        self._low, self._high = int(self._exponents.min()), int(self._exponents.max())
        if self._is_rough:
            self._tables = list(map(self._table, (1, -1)[: self._signs]))

    def _table(self, sign: int) -> Array:
        """Each projection's sum on each point, and then in all, over box·(the largest growth)."""
        decays = np.cumprod([1.0] + [_double(1 / self._alpha)] * (self._high - self._low))
        by_exponent = np.roll(decays[::-sign], self._low)  # negative ones count from the end
        return by_exponent.take(self._exponents, out=self._work, mode="wrap") @ self._shares

    def _rough_sums(self, columns: Array | int) -> list[Real]:
        """Balls around sums of the tables' entries, one from each row.

        Every term is positive, and has been through at most n roundings, each by a part in 2⁵³.
        So whatever the order of adding, the sum is off by less than n parts in 2⁵¹. Underflow
        loses under 2⁻¹⁰²² in each of fewer than 2¹⁰⁰ operations.
        """
        n = 2 * (self._high - self._low) + 2 + sum(self._shape)
        sums = (arb(float(table.take(self._rows + columns).sum())) for table in self._tables)
        balls = (arb(s, s * n / 2**51 + arb(2) ** -900) * self._grid.box for s in sums)
        scales = self._powers(self._high)[0], self._powers(-self._low)[0]
        return [ball * scale for ball, scale in zip(balls, scales, strict=False)]

    def _exact_sums(self, is_counted: Array | bool) -> list[Real]:
        """Count how often each cell has each exponent. The sums are then polynomials in α."""
        cells, span = self._shape[1], self._high - self._low + 1
        bins = (self._exponents + (np.arange(cells) * span + 1 - self._low)) * is_counted
        counts = np.bincount(bins.ravel(), minlength=cells * span + 1)[1:].reshape(cells, span)
        terms = (self._numerators @ counts.astype(object)).tolist()
        alpha, signs = self._lift(self._alpha), [(terms, self._low), (terms[::-1], -self._high)]
        return [
            fmpz_poly(coefficients)(alpha) * alpha**lowest / self._denominator
            for coefficients, lowest in signs[: self._signs]
        ]

    def _sums(self) -> list[Real]:
        if self._is_rough:
            return self._rough_sums(self._points)
        return self._exact_sums(self._fires.take(self._points, axis=0))

    def _total(self) -> Real:
        return total(self._rough_sums(len(self._fires))) if self._is_rough else self.recount()

    def recount(self) -> Real:
        return total(self._exact_sums(True))

    def _growths(self, projection: int, cell: int) -> list[Real]:
        return self._powers(int(self._exponents[projection, cell]))

    def _distinct_growths(self) -> tuple[list[list[Real]], Array]:
        powers = list(map(self._powers, range(self._low, self._high + 1)))
        return powers, self._exponents.ravel() - self._low

    def _may_be_heaviest(self, history: Array, k: int, unit: Real) -> Array:
        """Also the nodes that may be terms of a DNF, and their opposites."""
        is_kept = super()._may_be_heaviest(history, k, unit)
        if self._demoted.any():
            is_term = ((self._demoted[:, None] & self._grid.labels) == 0) & (self._exponents > 0)
            is_kept |= is_term | is_term[:, ::-1]
        return is_kept


def _double(x: fmpq) -> float:
    """Correctly rounded, for x ≤ 1."""
    return int(x.p) / int(x.q)
