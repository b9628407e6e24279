"""Can a network of the class put given patterns on given sides of 1? An exact linear program.

A side s = ±1 asks for s·(z − 1) ≥ δ. Let p be prices on the patterns, each with the sign of its
side, at which no atom (a candidate with a permitted sign) scores more than 1. Then every network
that keeps to the sides has a norm of at least Σ p·z ≥ Σ p·(1 + sδ). The dual simplex method raises
that sum until it passes U, or until it is the norm of such a network.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from exactdepth2.proof.searches.outputs import Exact, Outputs, Weights, integers


class OutOfEffort(Exception):
    """The search has done as much as it may. Work is counted, not timed, so results repeat."""


class Conflict(dict[int, int]):
    """Patterns that no network of the class puts all on their sides, each with a price p.

    That is the proof: Σ p·(1 + sδ) is more than U times any atom's score.
    """

    def __init__(self, patterns: Sequence[int], prices: Sequence[int]) -> None:
        super().__init__((t, price) for t, price in zip(patterns, prices, strict=True) if price)


class Separator:
    """Atom a is candidate a with a positive weight; the negative ones follow, if permitted."""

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
        self,
        sides: Exact,
        tight: Sequence[int],
        prices: Sequence[int],
        unit: int,
        move: Sequence[int],
    ) -> int | None:
        """As the prices move, the pattern t whose price first is 0, or ~a if atom a first scores 1.

        Among equals it is the greatest, which is the order of Bland's rule.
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
