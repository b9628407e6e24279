"""Figure 3's experts: the blocks of all projections, kept in trees."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import methodcaller
from typing import TypeVar

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import Real, total
from exactdepth2.learning.experts import Expert, Lesson, Readings, Watch, Weighing
from exactdepth2.learning.network import Gate
from exactdepth2.learning.projection import Projection, integers
from exactdepth2.learning.settings import Pattern, Settings

T = TypeVar("T")


class Blocks:
    """Experts with the interface of `experts.Experts`. Watches come in the order of projections."""

    def __init__(self, settings: Settings) -> None:
        self._projections = [Projection(inputs, settings) for inputs in settings.projections]
        self._whole = settings.whole_volume

    def prepare(self, x: Pattern) -> int:
        """Make a pattern's splits before any weight needs them. Gives the number of blocks."""
        point = integers(x)
        for projection in self._projections:
            projection.prepare(point)
        return sum(len(projection.arrangement) for projection in self._projections)

    def survey(self, question: Callable[[Projection], T]) -> Iterator[T]:
        """The answer for each projection, in order."""
        return map(question, self._projections)

    def restart(self, signs: int, exact: bool, watches: Sequence[Watch]) -> None:
        self._exact = exact
        for projection in self._projections:
            own = [
                w for w in watches if isinstance(w.unit, Gate) and w.unit[0] == projection.inputs
            ]
            projection.restart(signs, exact, own)
        self._signs = signs

    def weigh(self, x: Pattern) -> Weighing:
        point = integers(x)
        parts = [projection.weigh(point) for projection in self._projections]
        firing = [total(part[sign] for part in parts) / self._whole for sign in range(self._signs)]
        return Weighing(firing, sum(projection.count for projection in self._projections))

    def learn(self, factor: Real | None) -> Lesson:
        before = self._read()
        for projection in self._projections:
            projection.split()
        split = self._read()
        if factor is not None:
            base = factor if self._exact else arb(factor)
            factors = [base, 1 / base][: self._signs]
            for projection in self._projections:
                projection.scale(factors)
        for projection in self._projections:
            projection.regroup()
        grown = total(tree.sums[0] for projection in self._projections for tree in projection.trees)
        return Lesson(grown / self._whole, before, split, self._read())

    def _read(self) -> Readings:
        return [reading for projection in self._projections for reading in projection.readings]

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        return (pair for part in self.survey(methodcaller("exponents", errors)) for pair in part)

    def listing(self) -> Iterable[Expert]:
        return (expert for part in self.survey(Projection.listing) for expert in part)
