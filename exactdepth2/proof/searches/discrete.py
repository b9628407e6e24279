"""The best separated network for the discrete loss.

Each pattern prefers the side of its heavier label, and has a regret: what the other side costs
more. A network is as good as the sides that it gives, so the search is for the cheapest patterns to
flip that leave no conflict. It is exact if it ends within its effort, and sound if it does not.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import product
from math import lcm
from typing import NamedTuple, cast

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from exactdepth2.learn.settings import Settings
from exactdepth2.precision import ONE, ZERO
from exactdepth2.proof.searches.convex import ConvexProblem, guess
from exactdepth2.proof.searches.fit import Labels, Proof
from exactdepth2.proof.searches.outputs import Exact, Floats, Outputs, Weights, integers
from exactdepth2.rationals import rational


class OutOfEffort(Exception):
    """The search has done as much as it may. Work is counted, not timed, so results repeat."""


class Conflict(dict[int, int]):
    """Patterns that no network of the class puts all on their sides, each with a price p.

    That is the proof: Σ p·(1 + sδ) is more than U times any atom's score.
    """

    def __init__(self, patterns: Sequence[int], prices: Sequence[int]) -> None:
        super().__init__((t, price) for t, price in zip(patterns, prices, strict=True) if price)


class Separator:
    """Can a network of the class put patterns on given sides of 1? An exact linear program.

    Atom a is candidate a with a positive weight; the negative ones follow, if permitted. A side
    s = ±1 asks for s·(z − 1) ≥ δ. Let p be prices on the patterns, each with the sign of its side,
    at which no atom scores more than 1. Then every network that keeps to the sides has a norm of at
    least Σ p·z ≥ Σ p·(1 + sδ). The dual simplex method raises that sum until it passes U, or until
    it is the norm of such a network.
    """

    def __init__(self, outputs: Outputs, U: fmpq, delta: fmpq, monotone: bool) -> None:
        self.outputs, self.U, self.delta, self.monotone = outputs, U, delta, monotone
        self.effort = 0
        """What is left, in array entries read."""

    def spend(self, effort: int) -> None:
        self.effort -= effort
        if self.effort < 0:
            raise OutOfEffort

    def separate(self, sides: Exact) -> Weights | Conflict:
        """The network of least norm that keeps to `sides`, in which 0 leaves a pattern free."""
        # Everything is in units of 1/q, for δ = p/q.
        p, q = int(self.delta.p), int(self.delta.q)
        targets = sides.astype(object) * p + q
        tight: list[int] = []
        atoms: dict[int, Exact] = {}
        count, reached, stalls = self.outputs.candidates, fmpq(0), 0
        while True:
            size = len(tight)
            self.spend(30_000 + 8 * self.outputs.cost + size * (len(sides) + 100 * size + size**2))
            columns = np.array(list(atoms.values()), dtype=np.int64).reshape(size, len(sides))
            basis = fmpz_mat(columns[:, tight].tolist())
            u, u_unit = _solve(basis.transpose(), targets[tight])
            prices, price_unit = _solve(basis, [1] * size)
            norm = fmpq(sum(u), u_unit * q)
            if norm > self.U:
                return Conflict(tight, prices)
            reached, stalls = norm, stalls + 1 if norm == reached else 0

            # What the basis's network gets wrong: sides that it misses, and negative weights.
            scaled = integers([u_unit * q, u_unit * p, *u])
            one, margin, z = scaled[:1], scaled[1:2], scaled[2:] @ columns
            missed = abs(sides) * margin - sides * (z - one)
            faults = {int(t): int(missed[t]) for t in np.flatnonzero(missed > 0)}
            faults |= {~a: -n for a, n in zip(atoms, u, strict=True) if n < 0}
            if not faults:
                weights = {a: fmpq(n, u_unit * q) for a, n in zip(atoms, u, strict=True) if n}
                return {a % count: w if a < count else -w for a, w in weights.items()}
            # Bland's rule, the first fault in a fixed order, is slow but cannot cycle.
            fault = max(faults) if stalls > 20 + 4 * size else max(faults, key=faults.__getitem__)

            if fault >= 0:
                side = int(sides[fault])
                move, unit = _solve(basis, (-side * columns[:, fault]).tolist())
                move.append(side * unit)
                prices.append(0)
                tight.append(fault)
            else:
                move, _ = _solve(basis, [-(a == ~fault) for a in atoms])
                del atoms[~fault]
            block = self._first_block(sides, tight, prices, price_unit, move)
            if block is None:
                return Conflict(tight, move)
            if block >= 0:
                tight.remove(block)
            else:
                negative, candidate = divmod(~block, count)
                atoms[~block] = self.outputs.of(candidate) * (-1 if negative else 1)

    def _scores(self, patterns: Sequence[int], numerators: Sequence[int]) -> Exact:
        given = integers(numerators)
        prices = np.zeros(self.outputs.patterns, dtype=given.dtype)
        prices[patterns] = given
        scores = self.outputs.scores(prices)
        return scores if self.monotone else np.concatenate([scores, -scores])

    def _first_block(
        self, sides: Exact, tight: list[int], prices: list[int], unit: int, move: list[int]
    ) -> int | None:
        """As the prices move, the pattern t whose price first is 0, or ~a if atom a first scores 1.

        The prices are over `unit`. Among equals it is the greatest, as Bland's rule has it.
        """
        blocks = [
            (fmpq(-price, change), -t)
            for t, price, change in zip(tight, prices, move, strict=True)
            if int(sides[t]) * change < 0
        ]
        rises = self._scores(tight, move)
        rising = np.flatnonzero(rises > 0)
        if rising.size:
            rises, scores = rises[rising], self._scores(tight, prices)[rising]
            if (sum(map(abs, prices)) + unit) * int(rises.max()) >= 2**62:
                self.spend(20 * self.outputs.cost)
                rises, scores = rises.astype(object), scores.astype(object)
            rooms = unit - scores
            # Dinkelbach's method finds the least room/rise with no division.
            first = int(rises.argmax())
            while (excess := rooms * rises[first] - rises * rooms[first]).min() < 0:
                first = int(excess.argmin())
            first = int(excess.argmin())
            blocks.append((fmpq(int(rooms[first]), int(rises[first])), -~int(rising[first])))
        return -min(blocks)[1] if blocks else None


def _solve(matrix: fmpz_mat, right: Sequence[int] | Exact) -> tuple[list[int], int]:
    """The solution's numerators, and their common denominator."""
    solution = matrix.solve(fmpz_mat(len(right), 1, list(right)))
    numerators, denominator = cast(fmpq_mat, solution).numer_denom()
    return [int(n) for n in numerators.entries()], int(denominator)


_EFFORT = 2 * 10**8
"""For each phase, in array entries read."""
_FINEST = 4
"""The largest k of a descent."""
_GRID = 2**40
_SHARPNESS = 2
"""In `least_regret`, θ is this multiple of the shortfall, as far as 1."""


def fit_discrete(
    settings: Settings, outputs: Outputs, labels: Sequence[Labels]
) -> tuple[Weights, fmpq, Proof]:
    """A network of the class, a lower bound on the loss of all such, and its proof."""
    zeros, ones = ([row.get(y, ZERO) for row in labels] for y in (ZERO, ONE))
    delta = rational(settings.rule.delta)
    if 1 + delta > settings.U:
        return {}, sum(ones, ZERO), Proof([ZERO] * len(labels))
    separator = Separator(outputs, settings.U, delta, settings.rule.is_monotone)
    search = _Search(separator, [one - zero for zero, one in zip(zeros, ones, strict=True)])
    for phase in (search.descend, search.relax, search.solve):
        if search.lower < search.upper:
            separator.effort = max(_EFFORT, 100 * outputs.cost)
            with suppress(OutOfEffort):
                phase()
    proof = Proof(search.prices, search.conflicts if search.lower > search.relaxed else [])
    return search.best, sum(map(min, zeros, ones), search.lower), proof


class _Search:
    """The least total regret is from `lower` to `upper`, which is that of `best`."""

    def __init__(self, separator: Separator, savings: Sequence[fmpq]) -> None:
        self.separator = separator
        self.regrets = [abs(saving) for saving in savings]
        self.preferred = np.array([1 if saving > 0 else -1 for saving in savings])
        self.best: Weights = {}
        self.lower, self.upper = ZERO, self._regret({})
        self.relaxed, self.prices = ZERO, [ZERO] * len(savings)
        self.conflicts: list[dict[int, int]] = []
        """All that were found. They prove `lower`, where it is more than `relaxed`."""

    def _regret(self, weights: Weights) -> fmpq:
        rows = zip(self.separator.outputs.activations(weights), self.preferred, strict=True)
        wrong = [t for t, (z, side) in enumerate(rows) if (z >= 1) != (side > 0)]
        return sum((self.regrets[t] for t in wrong), ZERO)

    def _offer(self, weights: Weights) -> None:
        regret = self._regret(weights)
        if (regret, len(weights)) < (self.upper, len(self.best)):
            self.best, self.upper = weights, regret

    def descend(self) -> None:
        largest = max(self.regrets)
        sizes = np.array([float(regret / largest) for regret in self.regrets])
        for weights in descents(self.separator, self.preferred * sizes):
            self.separator.spend(100 * len(sizes) * (2 + len(weights)))
            self._offer(weights)
            if self.upper == 0:
                return

    def relax(self) -> None:
        separator = self.separator
        self.relaxed, self.prices = least_regret(
            separator.outputs, separator.U, separator.delta, self.preferred, self.regrets
        )
        self.lower = self.relaxed

    def solve(self) -> None:
        self._pack_conflicts()
        self._branch()

    def _pack_conflicts(self) -> None:
        """Some pattern of each conflict is flipped, so each can be charged to all of its patterns.

        When no conflict is left, the network that serves the other patterns suggests sides for all.
        """
        left, charged = list(self.regrets), ZERO
        sides = self.preferred * np.array([regret > 0 for regret in left])
        while isinstance(found := self.separator.separate(sides), Conflict):
            self.conflicts.append(found)
            charge = min(left[t] for t in found)
            charged += charge
            self.lower = max(self.lower, charged)
            if self.lower == self.upper:
                return
            for t in found:
                left[t] -= charge
                if left[t] == 0:
                    sides[t] = 0
        z = self.separator.outputs.activations(found)
        found = self.separator.separate(np.array([1 if value >= 1 else -1 for value in z]))
        if not isinstance(found, Conflict):
            self._offer(found)

    def _branch(self) -> None:
        """Best first. A node has a mask of flipped patterns, and one of those that are decided.

        Its children flip the first undecided pattern of a conflict, or keep that and flip the
        second, and so on.
        """
        known: list[tuple[int, int, Conflict]] = []
        nodes = [(ZERO, 0, 0)]
        while nodes and self.lower < self.upper:
            regret, flipped, decided = heappop(nodes)
            self.lower = max(self.lower, regret)
            self.separator.spend(2_000 + 20 * len(known))
            conflicts = [(mask, rows) for mask, flips, rows in known if flipped & mask == flips]
            if not conflicts:
                flips = np.array([flipped >> t & 1 for t in range(len(self.regrets))])
                found = self.separator.separate(self.preferred * (1 - 2 * flips))
                if not isinstance(found, Conflict):
                    self._offer(found)
                    break
                self.conflicts.append(found)
                mask = sum(1 << t for t in found)
                known.append((mask, flipped & mask, found))
                conflicts = [(mask, found)]
            _, patterns = min(conflicts, key=lambda conflict: (conflict[0] & ~decided).bit_count())
            for t in patterns:
                if not decided >> t & 1:
                    decided |= 1 << t
                    if regret + self.regrets[t] < self.upper:
                        heappush(nodes, (regret + self.regrets[t], flipped | 1 << t, decided))
        self.lower = self.upper


def descents(separator: Separator, regrets: Floats) -> Iterator[Weights]:
    """Good networks of the class, by local search. A regret here has the sign of its side.

    If every weight is a multiple of (1+δ)/k, and that is at least 2δ, then no z is within δ of 1.
    So the search is over whole numbers of such steps, and a pattern is classed 1 when its level,
    the number of steps in its z, is at least k.
    """
    delta = separator.delta
    finest = min(_FINEST, int(((1 + delta) / (2 * delta)).floor()))
    # Negative weights can lead the search away from a network that needs none.
    permitted = [(1,)] if separator.monotone else [(1, -1), (1,)]
    for signs, k in product(permitted, range(1, finest + 1)):
        step = (1 + delta) / k
        descent = _Descent(separator, regrets, k, int((separator.U / step).floor()), signs)
        for costs in ([descent.mistakes], [descent.shortfalls, descent.mistakes]):
            steps: dict[int, int] = {}
            for cost in costs:
                while better := descent.improved(steps, cost):
                    steps = better
                    yield {j: n * step for j, n in steps.items()}


class _Descent(NamedTuple):
    separator: Separator
    regrets: Floats
    k: int
    budget: int
    """The steps that the norm allows."""
    signs: tuple[int, ...]

    def mistakes(self, levels: Exact) -> Floats:
        return np.asarray(-self.regrets * (levels >= self.k))

    def shortfalls(self, levels: Exact) -> Floats:
        """This rewards a move towards the right side, where the count of mistakes is flat."""
        distances = np.where(self.regrets > 0, self.k - levels, levels - self.k + 1)
        return np.asarray(np.abs(self.regrets) * np.maximum(distances + 1, 0) ** 2)

    def improved(
        self, steps: dict[int, int], cost: Callable[[Exact], Floats]
    ) -> dict[int, int] | None:
        """Add the best node; or else the best in place of one step of another, or of all of it."""
        outputs = self.separator.outputs
        levels = sum((n * outputs.of(j) for j, n in steps.items()), np.zeros(outputs.patterns, int))
        now = cost(levels).sum()
        removals = [(j, m) for j, n in steps.items() for m in sorted({n, 1 if n > 0 else -1})]
        for removed, taken in [(0, 0), *removals]:
            kept = steps | {removed: steps.get(removed, 0) - taken}
            rest = levels - taken * outputs.of(removed)
            room = self.budget - sum(map(abs, kept.values()))
            before = cost(rest)
            moves = [(0.0, 0, 0)]
            for size, sign in product(range(1, min(self.k + 1, room) + 1), self.signs):
                self.separator.spend(20_000 + outputs.cost)
                changes = outputs.estimates(cost(rest + sign * size) - before)
                moves.append((changes.min(), int(changes.argmin()), sign * size))
            change, candidate, added = min(moves, key=lambda move: round(move[0], 6))
            if before.sum() + change < now - 1e-6:
                kept[candidate] = kept.get(candidate, 0) + added
                return {j: n for j, n in kept.items() if n}
        return None


def least_regret(
    outputs: Outputs, U: fmpq, delta: fmpq, sides: Exact, regrets: Sequence[fmpq]
) -> tuple[fmpq, list[fmpq]]:
    """A total regret that no network of the class beats, and the prices that prove it.

    A pattern that prefers the side s falls short of it by δ − s·(z − 1). That is at most 0 if it
    gets its side, and at most δ + s + U if not. So its regret is paid in at least the part
    θ·(δ − s·(z − 1))/(δ + s + U), for any θ from 0 to 1. The sum of these parts is linear in z, and
    one call of `scores` gives its least value over all networks. Floats choose the θ.
    """
    caps = [regret / (delta + int(s) + U) for regret, s in zip(regrets, sides, strict=True)]
    unit = sum(caps, ZERO) / _GRID
    whole_caps = np.array([int((cap / unit).floor()) for cap in caps])

    def theta(z: Floats) -> Floats:
        return np.asarray(np.clip(_SHARPNESS * (float(delta) - sides * (z - 1)), 0, 1))

    problem = ConvexProblem(
        lambda z: -sides * theta(z),
        slope=_SHARPNESS,
        labels=np.zeros(len(sides)),
        masses=whole_caps / _GRID,
        norm=float(min(U, fmpq(10**6))),
        gap=1e-5,
    )
    z = np.zeros(len(sides))
    for candidate, weight in guess(problem, outputs).items():
        z += weight * outputs.of(candidate)
    sizes = np.clip((theta(z) * whole_caps).astype(np.int64), 0, whole_caps)
    units = (-sides * sizes).tolist()
    prices, largest = [unit * n for n in units], int(np.abs(outputs.scores(integers(units))).max())
    bound = unit * (int(sizes.sum()) * delta - sum(units) - U * largest)
    # A total regret is a multiple of 1/common.
    common = lcm(*(int(regret.q) for regret in regrets))
    return max(ZERO, fmpq((bound * common).ceil(), common)), prices
