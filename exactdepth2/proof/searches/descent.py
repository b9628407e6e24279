"""A good separated network for the discrete loss, by local search.

If every weight is a multiple of (1+δ)/k, and that is at least 2δ, then no z is within δ of 1. So
the search is over whole numbers of such steps, and a pattern is classed 1 when its level, the
number of steps in its z, is at least k.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from exactdepth2.proof.searches.outputs import Exact, Floats, Weights
from exactdepth2.proof.searches.separation import Separator

_FINEST = 4
"""The largest k."""

_Steps: TypeAlias = dict[int, int]
"""A network, as the number of steps in each candidate's weight."""


def descents(separator: Separator, regrets: Floats) -> Iterator[Weights]:
    """Networks of the class. A regret is what a pattern saves by being classed 1, not 0."""
    delta = separator.delta
    finest = min(_FINEST, int(((1 + delta) / (2 * delta)).floor()))
    # Negative weights can lead the search away from a network that needs none.
    permitted = [(1,)] if separator.monotone else [(1, -1), (1,)]
    for signs, k in product(permitted, range(1, finest + 1)):
        step = (1 + delta) / k
        descent = _Descent(separator, regrets, k, int((separator.U / step).floor()), signs)
        for costs in ([descent.mistakes], [descent.shortfalls, descent.mistakes]):
            steps: _Steps = {}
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

    def improved(self, steps: _Steps, cost: Callable[[Exact], Floats]) -> _Steps | None:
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
