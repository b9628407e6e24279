"""Figure 3's experts: the blocks of all projections, kept in trees."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from typing import NamedTuple, TypeVar

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import Real, total
from exactdepth2.learning.experts import Expert, Lesson, Readings, Watch, Weighing
from exactdepth2.learning.network import Gate
from exactdepth2.learning.projection import Projection, integers
from exactdepth2.learning.settings import Pattern, Settings

T = TypeVar("T")

COLLECTOR_THRESHOLDS = (1_000_000, 50, 100)
"""For processes that are ours. Blocks are millions of objects with no cycles to look for."""


class Blocks:
    """Experts with the interface of `experts.Experts`. Watches come in the order of projections.

    Projections meet only in the sums taken here, and are reached only through `survey` and
    `_advance`. So `shards.ShardedBlocks` can keep them elsewhere, and get the very same balls.
    """

    def __init__(self, settings: Settings) -> None:
        self._projections = [Projection(inputs, settings) for inputs in settings.projections]
        self._whole = settings.whole_volume

    def survey(self, question: Callable[[Projection], T]) -> Iterator[T]:
        """The answer for each projection, in order, to a question that changes nothing."""
        return map(question, self._projections)

    def _advance(self, step: Callable[[Projection], T], tentative: bool = False) -> list[T]:
        """Take a step in each projection. A `tentative` one is undone by the next of its kind."""
        return [step(projection) for projection in self._projections]

    def prepare(self, x: Pattern) -> int:
        """Make a pattern's splits before any weight needs them. Gives the number of blocks."""
        return sum(self._advance(partial(_prepare, integers(x))))

    def restart(self, signs: int, exact: bool, watches: Sequence[Watch]) -> None:
        self._signs, self._exact = signs, exact
        self._advance(partial(_restart, signs, exact, watches))

    def weigh(self, x: Pattern) -> Weighing:
        parts, counts = zip(
            *self._advance(partial(_weigh, integers(x)), tentative=True), strict=True
        )
        firing = [total(part[sign] for part in parts) / self._whole for sign in range(self._signs)]
        return Weighing(firing, sum(counts))

    def learn(self, factor: Real | None) -> Lesson:
        factors = []
        if factor is not None:
            base = factor if self._exact else arb(factor)
            factors = [base, 1 / base][: self._signs]
        parts = self._advance(partial(_learn, factors))
        return Lesson(
            total(grown for part in parts for grown in part.sums) / self._whole,
            [reading for part in parts for reading in part.before],
            [reading for part in parts for reading in part.split],
            [reading for part in parts for reading in part.after],
        )

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        return (pair for part in self.survey(methodcaller("exponents", errors)) for pair in part)

    def listing(self) -> Iterable[Expert]:
        return (expert for part in self.survey(Projection.listing) for expert in part)


class _Learnt(NamedTuple):
    """One projection's part of a `Lesson`."""

    sums: Sequence[Real]
    """Σ volume·growth, for each sign."""
    before: Readings
    split: Readings
    after: Readings


def _prepare(point: Sequence[int], projection: Projection) -> int:
    projection.prepare(point)
    return len(projection.arrangement)


def _restart(signs: int, exact: bool, watches: Sequence[Watch], projection: Projection) -> None:
    own = [w for w in watches if isinstance(w.unit, Gate) and w.unit[0] == projection.inputs]
    projection.restart(signs, exact, own)


def _weigh(point: Sequence[int], projection: Projection) -> tuple[list[Real], int]:
    return projection.weigh(point), projection.count


def _learn(factors: Sequence[Real], projection: Projection) -> _Learnt:
    before = tuple(projection.readings)
    projection.split()
    split = tuple(projection.readings)
    if factors:
        projection.scale(factors)
    projection.regroup()
    sums = [tree.sums[0] for tree in projection.trees]
    return _Learnt(sums, before, split, tuple(projection.readings))
