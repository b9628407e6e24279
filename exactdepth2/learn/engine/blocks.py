"""Figure 3's experts: the blocks of all projections, kept in trees."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from typing import TypeVar

from flint import arb, fmpq

from exactdepth2.learn.engine.experts import Expert, Firing, Update
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.record import Weight
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import total
from exactdepth2.precision import Real

T = TypeVar("T")

COLLECTOR_THRESHOLDS = (1_000_000, 50, 100)
"""For processes that are ours. Blocks are millions of objects with no cycles to look for."""


class Blocks:
    """Experts with the interface of `ListedExperts`. Tracked nodes go in the order of projections.

    Projections meet only in the sums taken here, and are reached only through `survey` and
    `_advance`. So a subclass can keep them elsewhere, and get the very same balls.
    """

    def __init__(self, settings: Settings) -> None:
        self._projections = [Projection(p, settings.C) for p in settings.projections]
        self.whole, self.first_blocks = settings.whole_volume, len(settings.projections)

    def survey(self, question: Callable[[Projection], T]) -> Iterator[T]:
        """The answer for each projection, in order, to a question that changes nothing."""
        return map(question, self._projections)

    def _advance(self, step: Callable[[Projection], T], tentative: bool = False) -> list[T]:
        """Take a step in each projection. A `tentative` one is undone by the next of its kind."""
        return [step(projection) for projection in self._projections]

    def prepare(self, x: Pattern) -> int:
        """Make a pattern's splits before any weight needs them. Gives the number of blocks."""
        return sum(self._advance(partial(Projection.prepare, x=_integers(x))))

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        self._signs, self._exact = signs, exact
        parts = self._advance(methodcaller("restart", signs, exact, tracked))
        return [weight for part in parts for weight in part]

    def weigh(self, x: Pattern) -> Firing:
        parts = self._advance(partial(Projection.weigh, x=_integers(x)), tentative=True)
        sums = [total(part.sums[sign] for part in parts) for sign in range(self._signs)]
        return Firing(sums, sum(part.blocks for part in parts))

    def learn(self, factor: Real | None) -> Update:
        factors = []
        if factor is not None:
            base = factor if self._exact else arb(factor)
            factors = [base, 1 / base][: self._signs]
        parts = self._advance(partial(Projection.learn, factors=factors))
        return Update(
            total(part.total for part in parts),
            [weight for part in parts for weight in part.split],
            [weight for part in parts for weight in part.after],
            next((p for p in parts if p.samples and p.samples[0].h), parts[0]).samples,
        )

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        return (pair for part in self.survey(methodcaller("exponents", errors)) for pair in part)

    def listing(self) -> Iterable[Expert]:
        return (expert for part in self.survey(Projection.listing) for expert in part)

    def recount(self) -> Real:
        return total(self.survey(Projection.recount))


def _integers(x: Pattern) -> list[int]:
    return [int(value.p) for value in x]
