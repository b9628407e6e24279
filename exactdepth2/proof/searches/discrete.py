"""The best separated network for the discrete loss.

Each pattern prefers the side of its heavier label, and has a regret: what the other side costs
more. A network is as good as the sides that it gives, so the search is for the cheapest patterns to
flip that leave no conflict. It is exact if it ends within its effort, and sound if it does not.
"""

from collections.abc import Sequence
from contextlib import suppress
from heapq import heappop, heappush

import numpy as np
from flint import fmpq

from exactdepth2.learn.settings import Settings
from exactdepth2.precision import ONE, ZERO
from exactdepth2.proof.searches.descent import descents
from exactdepth2.proof.searches.fit import Labels, Proof
from exactdepth2.proof.searches.outputs import Outputs, Weights
from exactdepth2.proof.searches.relaxation import least_regret
from exactdepth2.proof.searches.separation import Conflict, OutOfEffort, Separator
from exactdepth2.rationals import rational

_EFFORT = 2 * 10**8
"""For each phase, in array entries read."""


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
            self.conflicts.append(found.prices)
            charge = min(left[t] for t in found.patterns)
            charged += charge
            self.lower = max(self.lower, charged)
            if self.lower == self.upper:
                return
            for t in found.patterns:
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
        known: list[tuple[int, int, list[int]]] = []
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
                self.conflicts.append(found.prices)
                mask = sum(1 << t for t in found.patterns)
                known.append((mask, flipped & mask, found.patterns))
                conflicts = [(mask, found.patterns)]
            _, patterns = min(conflicts, key=lambda conflict: (conflict[0] & ~decided).bit_count())
            for t in patterns:
                if not decided >> t & 1:
                    decided |= 1 << t
                    if regret + self.regrets[t] < self.upper:
                        heappush(nodes, (regret + self.regrets[t], flipped | 1 << t, decided))
        self.lower = self.upper
