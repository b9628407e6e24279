"""What the output neuron learns over, and the simplest case: the inputs of one neuron.

An expert is a block, a node of the batch model or an input. For each sign it has a *growth*: the
product of the factors that its weight has been multiplied by. Its w± is then the first weight times
that growth, over the normaliser if the rule has one. A growth is a ball, or a rational if the
experts were started exact.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from flint import arb, fmpq

from exactdepth2.learn.record import Sample, Weight
from exactdepth2.learn.ties import past_errors
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import SignedNode, Wire
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, Real


class Firing(NamedTuple):
    sums: Sequence[Real]
    """Σ volume·growth·h, for each sign."""
    blocks: int
    """The number of experts there will be if the trial's splits are kept."""


class Update(NamedTuple):
    """The weights here are growths, and are given only if some nodes are being tracked."""

    total: Real
    """Σ volume·growth over both signs, after the update."""
    split: Sequence[Weight] = ()
    after: Sequence[Weight] = ()
    samples: Sequence[Sample] = ()


class Expert(NamedTuple):
    inputs: tuple[int, ...]
    label: str
    volume: fmpq
    growths: Sequence[Real]


class Experts(Protocol):
    whole: int
    """The sum of their volumes."""
    first_blocks: int

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        """Set every growth to 1, and give the tracked ones.

        Geometry may be kept, so the same trials must be kept again.
        """

    def weigh(self, x: Pattern) -> Firing:
        """Look at a pattern, and change nothing."""

    def learn(self, factor: Real | None) -> Update:
        """Keep the splits of the last pattern weighed, and multiply growth± by factor^(±h)."""

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        """What `ties.sum_is_zero` takes. It may stop after the first that is not rational."""

    def recount(self) -> Real:
        """Σ volume·growth over both signs, expert by expert."""


class ListedExperts(Experts, Protocol):
    """Those of the on-line learners, which users can look at."""

    def listing(self) -> Iterable[Expert]:
        """Every expert, in the order of projections and then of labels."""


class Inputs:
    """Figure 2's experts: the k inputs themselves, each of volume 1."""

    def __init__(self, k: int) -> None:
        self.whole = self.first_blocks = k

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        self._growths: list[list[Real]] = [[ONE] * self.whole for _ in range(signs)]
        self._exact, self._tracked = exact, tracked
        self._past: list[Pattern] = []
        self._last_change = 0
        return self._read(tracked or ())

    def weigh(self, x: Pattern) -> Firing:
        self._x = x
        sums = [total(g * h for g, h in zip(row, x, strict=True) if h) for row in self._growths]
        return Firing(sums, self.whole)

    def learn(self, factor: Real | None) -> Update:
        if self._tracked is None:
            return Update(self._multiply(factor))
        h = max(self._x)
        largest = [SignedNode(Wire(self._x.index(h)), sign) for sign in range(len(self._growths))]
        split, before = self._read(self._tracked), self._read(largest)
        grown = self._multiply(factor)
        pairs = enumerate(zip(before, self._read(largest), strict=True))
        samples = [Sample(h, sign, *pair) for sign, pair in pairs]
        return Update(grown, split, self._read(self._tracked), samples)

    def _multiply(self, factor: Real | None) -> Real:
        self._past.append(self._x)
        if factor is not None:
            self._last_change = len(self._past)
            base = factor if self._exact else arb(factor)
            powers = {i: base if h == 1 else arb(base) ** h for i, h in enumerate(self._x) if h}
            for sign, row in enumerate(self._growths):
                for i, power in powers.items():
                    row[i] = row[i] / power if sign else row[i] * power
        return total(growth for row in self._growths for growth in row)

    def _read(self, nodes: Sequence[SignedNode]) -> list[Weight]:
        places = [(node.input, sign) for node, sign in nodes if isinstance(node, Wire)]
        return [Weight(i, ONE, self._growths[s][i], (s, i, self._last_change)) for i, s in places]

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        for i, h in enumerate(self._x):
            if h:
                yield h, past_errors(errors, (x[i] for x in self._past))

    def listing(self) -> Iterable[Expert]:
        for i, growths in enumerate(zip(*self._growths, strict=True)):
            yield Expert((i,), "", ONE, growths)

    def recount(self) -> Real:
        return total(growth for expert in self.listing() for growth in expert.growths)
