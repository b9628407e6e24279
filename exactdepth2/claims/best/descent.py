"""A good separated network for the discrete loss, by local search.

If every weight is a multiple of (1+δ)/k, and that is at least 2δ, then no z is within δ of 1. So
the search is over whole numbers of such steps, and a pattern is classed 1 when its level, the
number of steps in its z, is at least k.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TypeAlias

import numpy as np

from exactdepth2.claims.best.outputs import Exact, Floats, Weights
from exactdepth2.claims.best.separation import Separator

_FINEST = 4
"""The largest k."""

_Cost: TypeAlias = Callable[[Exact], Floats]
"""What each pattern costs at its level."""


def descents(separator: Separator, regrets: Floats) -> Iterator[Weights]:
    """Networks of the class. A regret is what a pattern saves by being classed 1, not 0."""
    delta = separator.delta
    for k in range(1, min(_FINEST, int(((1 + delta) / (2 * delta)).floor())) + 1):
        step = (1 + delta) / k
        budget = int((separator.U / step).floor())

        def mistakes(levels: Exact, k: int = k) -> Floats:
            return -regrets * (levels >= k)

        def smoothed(levels: Exact, k: int = k) -> Floats:
            """It rewards a move towards the right side, where the count of mistakes is flat."""
            shortfalls = np.where(regrets > 0, k - levels, levels - k + 1) + 1
            return np.asarray(np.abs(regrets) * np.maximum(shortfalls, 0) ** 2)

        for costs in ([mistakes], [smoothed, mistakes]):
            steps: dict[int, int] = {}
            for cost in costs:
                while better := _improved(separator, cost, steps, k, budget):
                    steps = better
                    if cost is mistakes:
                        yield {j: n * step for j, n in steps.items()}
            yield {j: n * step for j, n in steps.items()}


def _improved(
    separator: Separator, cost: _Cost, steps: dict[int, int], k: int, budget: int
) -> dict[int, int] | None:
    """Add the best node; or else the best in place of one step of another, or of all of it."""
    outputs = separator.outputs
    levels = sum((n * outputs.of(j) for j, n in steps.items()), np.zeros(outputs.patterns, int))
    now = cost(levels).sum()
    removals = [(j, m) for j, n in steps.items() for m in sorted({n, 1 if n > 0 else -1})]
    for removal in [None, *removals]:
        kept, rest = dict(steps), levels
        if removal:
            kept[removal[0]] -= removal[1]
            rest = levels - removal[1] * outputs.of(removal[0])
        room = budget - sum(map(abs, kept.values()))
        before = cost(rest)
        moves = [(0.0, 0, 0)]
        for size, sign in product(range(1, min(k + 1, room) + 1), (1, -1)):
            if sign > 0 or not separator.monotone:
                separator.spend(10_000 + outputs.cost)
                changes = outputs.estimates(cost(rest + sign * size) - before)
                best = int(changes.argmin())
                moves.append((changes[best], best, sign * size))
        change, candidate, added = min(moves, key=lambda move: round(move[0], 9))
        if before.sum() + change < now - 1e-9:
            kept[candidate] = kept.get(candidate, 0) + added
            return {j: n for j, n in kept.items() if n}
    return None
