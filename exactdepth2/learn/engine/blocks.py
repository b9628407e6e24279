"""Figure 3's experts: the blocks of all projections, each projection's in a tree of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import methodcaller
from typing import TypeVar

from flint import fmpq

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import require_room
from exactdepth2.learn.engine.experts import Expert, Experts, Firing, Update
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.record import Census, SmallestBlock, Weight
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import total
from exactdepth2.precision import Real
from exactdepth2.progress import track

T = TypeVar("T")

COLLECTOR_THRESHOLDS = (1_000_000, 50, 100)
"""For processes that are ours. Blocks are millions of objects with no cycles to look for."""


class Blocks(Experts):
    """Projections meet only in the sums taken here.

    They are reached only through `survey` and `_advance`, so a subclass can keep them elsewhere,
    and get the very same balls.
    """

    def __init__(self, settings: Settings) -> None:
        self._projections = [Projection(p, settings.C) for p in settings.projections]
        self.whole, self.first_blocks = settings.whole_volume, len(self._projections)

    def survey(self, question: Callable[[Projection], T]) -> Iterator[T]:
        """The answer for each projection, in order, to a question that changes nothing."""
        return map(question, self._projections)

    def _advance(self, step: Callable[[Projection], T], tentative: bool = False) -> list[T]:
        """Take a step in each projection. A `tentative` one is undone by the next of its kind."""
        return [step(projection) for projection in self._projections]

    def cut(
        self, patterns: Sequence[Pattern], max_blocks: int, question: Callable[[Arrangement], T]
    ) -> list[tuple[tuple[int, ...], T]]:
        for x in track(patterns, "Cutting blocks"):
            blocks = self._advance(partial(Projection.prepare, x=_integers(x)))
            require_room(sum(blocks), max_blocks)
        return list(self.survey(partial(_answer, question)))

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        return list(chain(*self._advance(methodcaller("restart", signs, exact, tracked))))

    def weigh(self, x: Pattern) -> Firing:
        parts = self._advance(partial(Projection.weigh, x=_integers(x)), tentative=True)
        sums, blocks = zip(*parts, strict=True)
        return Firing(list(map(total, zip(*sums, strict=True))), sum(blocks))

    def learn(self, factors: Sequence[Real]) -> Update:
        parts = self._advance(partial(Projection.learn, factors=factors))
        totals, split, after, samples = zip(*parts, strict=True)
        firing = next((each for each in samples if each and each[0].h), samples[0])
        return Update(total(totals), list(chain(*split)), list(chain(*after)), firing)

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        return chain.from_iterable(self.survey(methodcaller("exponents", errors)))

    def listing(self) -> Iterable[Expert]:
        return chain.from_iterable(self.survey(Projection.listing))

    def recount(self) -> Real:
        return total(self.survey(Projection.recount))

    def census(self, bound: fmpq) -> tuple[list[Sequence[Census]], SmallestBlock]:
        censuses, smallest = zip(*self.survey(methodcaller("census", bound)), strict=True)
        return [list(chain(*trial)) for trial in zip(*censuses, strict=True)], min(smallest)


def _answer(question: Callable[[Arrangement], T], of: Projection) -> tuple[tuple[int, ...], T]:
    return of.inputs, question(of.arrangement)


def _integers(x: Pattern) -> list[int]:
    return [int(value.p) for value in x]
