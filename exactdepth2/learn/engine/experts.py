"""What the output neuron learns over, and the simplest case: the inputs of one neuron.

An expert is a block, a node of the batch model or an input. For each sign it has a *growth*: the
product of the factors that its weight has been multiplied by. Its w± is then the first weight times
that growth, over the normaliser if the rule has one. A growth is a ball, or a rational if the
experts were started exact.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from flint import arb, fmpq

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.learn.record import Census, Sample, SmallestBlock, Weight
from exactdepth2.learn.ties import past_errors
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import SignedNode, Wire
from exactdepth2.paper.reals import total
from exactdepth2.precision import ONE, Real

T = TypeVar("T")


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


class Experts(ABC):
    whole: int
    """The sum of their volumes."""
    first_blocks: int

    @abstractmethod
    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        """Set every growth to 1, and give those of the tracked nodes, which are sorted.

        Geometry may be kept, so the same trials must be kept again.
        """

    @abstractmethod
    def weigh(self, x: Pattern) -> Firing:
        """Look at a pattern, and change nothing."""

    @abstractmethod
    def learn(self, factors: Sequence[Real]) -> Update:
        """Keep the last pattern's splits. Given a factor for each sign, multiply by factor^h."""

    @abstractmethod
    def recount(self) -> Real:
        """Σ volume·growth over both signs, expert by expert."""

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        """What `ties.sum_is_zero` takes. It may stop after the first that is not rational.

        This one is for experts of which one always fires, and finds no symmetry. None is missed:
        after one error that expert keeps z from 0 on every pattern, so the next error is
        irrational, and so is its sum from then on.
        """
        return [(ONE, arb(total(errors)))]

    def listing(self) -> Iterable[Expert]:
        """Those of an on-line learner, in the order of projections and then of labels."""
        raise NotImplementedError

    def candidates(self, k: int, unit: Real) -> Iterable[Expert]:
        """At least the blocks of the k heaviest hidden nodes. A growth of 1 has the w `unit`."""
        return self.listing()

    def cut(
        self, patterns: Sequence[Pattern], max_blocks: int, question: Callable[[Arrangement], T]
    ) -> list[tuple[tuple[int, ...], T]]:
        """Make all splits ahead of the weights. Gives each projection's inputs and its answer."""
        return []

    def census(self, bound: fmpq) -> tuple[list[Sequence[Census]], SmallestBlock] | None:
        """For blocks: after each trial kept, and the smallest now. `bound` is Lemma 3.4's."""
        return None


class Group(Experts):
    """Experts whose growths are kept together. This is where the tracked nodes are followed.

    A block is known by where it began, and by the side that it took at each split.
    """

    _x: Any
    """The last pattern weighed."""

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        self._signs, self._is_exact, self._tracked = signs, exact, tracked
        self._trials = self._last_change = 0
        self._reset()
        self._weights = [self._read(node, (self._origin(node.node), "")) for node in tracked or ()]
        return self._weights

    def learn(self, factors: Sequence[Real]) -> Update:
        self._split()
        self._trials += 1
        if self._tracked is None:
            if factors:
                self._multiply(factors)
            return Update(self._total())
        split = self._weights = list(map(self._after_split, self._tracked, self._weights))
        h, before = self._read_sample()
        if factors:
            self._multiply(factors)
            self._last_change = self._trials
            self._weights = list(map(self._read, self._tracked, (old.block for old in split)))
        pairs = enumerate(zip(before, self._read_sample()[1], strict=True))
        return Update(self._total(), split, self._weights, [Sample(h, s, *w) for s, w in pairs])

    def _read(self, tracked: SignedNode, block: Hashable) -> Weight:
        name = tracked.sign, block, self._last_change
        return Weight(block, self._volume(tracked.node), self._growth(*tracked), name)

    def _after_split(self, tracked: SignedNode, old: Any) -> Weight:
        if self._volume(tracked.node) == old.vol:
            return old  # type: ignore[no-any-return]
        origin, sides = old.block
        part = self._read(tracked, (origin, f"{sides}{tracked.node(self._x)}"))
        return part._replace(name=old.name) if self._inherits(*tracked) else part

    def _read_sample(self) -> tuple[fmpq, list[Weight]]:
        (h, growths), block = self._sample(), ("sample", self._trials)
        names = ((sign, block, self._last_change) for sign in range(self._signs))
        return h, [Weight(block, ONE, *pair) for pair in zip(growths, names, strict=True)]

    def _lift(self, value: fmpq) -> Real:
        return value if self._is_exact else arb(value)

    def _split(self) -> None:
        """Keep the last pattern's splits."""

    def _origin(self, node: Any) -> Hashable:
        """Names the block that holds a node before the first trial."""
        return node.inputs  # type: ignore[no-any-return]

    def _volume(self, node: Any) -> fmpq:
        return ONE

    def _inherits(self, node: Any, sign: int) -> bool:
        """Whether the node's block, which has just been split off, has its parent's very growth."""
        return True

    def _total(self) -> Real:
        return self.recount()

    @abstractmethod
    def _reset(self) -> None: ...

    @abstractmethod
    def _multiply(self, factors: Sequence[Real]) -> None: ...

    @abstractmethod
    def _growth(self, node: Any, sign: int) -> Real: ...

    @abstractmethod
    def _sample(self) -> tuple[fmpq, Sequence[Real]]:
        """The largest output on the last pattern, and the growths of an expert that has it."""


class Inputs(Group):
    """Figure 2's experts: the k inputs themselves, each of volume 1."""

    def __init__(self, k: int) -> None:
        self.whole = self.first_blocks = k

    def _reset(self) -> None:
        self._growths: list[list[Real]] = [[ONE] * self.whole for _ in range(self._signs)]
        self._past: list[Pattern] = []

    def weigh(self, x: Pattern) -> Firing:
        self._x = x
        sums = [total(g * h for g, h in zip(row, x, strict=True) if h) for row in self._growths]
        return Firing(sums, self.whole)

    def _split(self) -> None:
        self._past.append(self._x)

    def _multiply(self, factors: Sequence[Real]) -> None:
        base = factors[0]
        powers = {i: base if h == 1 else arb(base) ** h for i, h in enumerate(self._x) if h}
        for sign, row in enumerate(self._growths):
            for i, power in powers.items():
                row[i] = row[i] / power if sign else row[i] * power

    def _origin(self, node: Any) -> Hashable:
        return node  # type: ignore[no-any-return]

    def _growth(self, node: Any, sign: int) -> Real:
        return self._growths[sign][cast(Wire, node).input]

    def _sample(self) -> tuple[fmpq, Sequence[Real]]:
        h = max(self._x)
        return h, [row[self._x.index(h)] for row in self._growths]

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        for i, h in enumerate(self._x):
            if h:
                yield h, past_errors(errors, (x[i] for x in self._past))

    def listing(self) -> Iterable[Expert]:
        for i, growths in enumerate(zip(*self._growths, strict=True)):
            yield Expert((i,), "", ONE, growths)

    def recount(self) -> Real:
        return total(growth for row in self._growths for growth in row)
