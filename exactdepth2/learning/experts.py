"""What a rule runs over, and the simplest case: the inputs of one neuron.

An expert has a fixed *share*, and for each sign a *growth*: the product of the factors that it has
been multiplied by. Its weight W± is start·share·growth±, over the normaliser if the rule has one.
Growth is a ball, or a rational if the experts were started `exact`.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import ONE, Real, total
from exactdepth2.learning.network import Unit, Wire
from exactdepth2.learning.settings import Pattern


class Watch(NamedTuple):
    """Asks for the weight, of sign + (0) or − (1), of the expert that holds `unit`."""

    unit: Unit
    sign: int


class Reading(NamedTuple):
    """The answer to a watch. A growth that nothing has touched stays the very same object."""

    expert: Hashable
    share: fmpq
    growth: Real


Readings: TypeAlias = Sequence[Reading]


class Weighing(NamedTuple):
    firing: Sequence[Real]
    """Σ share·growth·h, for each sign."""
    count: int  # type: ignore[assignment]
    """The number of experts there will be if the trial's splits are kept."""


class Lesson(NamedTuple):
    total: Real
    """Σ share·growth over both signs, after the update."""
    before: Readings = ()
    split: Readings = ()
    after: Readings = ()


class Expert(NamedTuple):
    inputs: tuple[int, ...]
    label: str
    volume: fmpq
    share: fmpq
    growth: Sequence[Real]


class Experts(Protocol):
    def restart(self, signs: int, exact: bool, watches: Sequence[Watch]) -> None:
        """Set every growth to 1. Geometry may be kept, so the same trials must be kept again."""

    def weigh(self, x: Pattern) -> Weighing:
        """Look at a pattern, and change nothing."""

    def learn(self, factor: Real | None) -> Lesson:
        """Keep the splits of the last pattern weighed, and multiply growth± by factor^(±h)."""

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        """share·h and Σ error·h over the trials kept, for each expert that the pattern fires.

        It may stop after the first sum that is not rational.
        """


class ListedExperts(Experts, Protocol):
    """Those of the on-line learners, which users can look at."""

    def listing(self) -> Iterable[Expert]:
        """Every expert, in the order of projections and then of labels."""


def history_sum(errors: Sequence[Real], outputs: Iterable[fmpq | int]) -> Real:
    """Σ error·h. It stays rational unless the expert took part in an irrational update."""
    return total(error * h for error, h in zip(errors, outputs, strict=True) if h)


class Inputs:
    """Figure 2's experts: the k inputs themselves, each of share 1/k."""

    def __init__(self, k: int) -> None:
        self._k = k
        self._share = fmpq(1, k)

    def restart(self, signs: int, exact: bool, watches: Sequence[Watch]) -> None:
        self._growth: list[list[Real]] = [[ONE] * self._k for _ in range(signs)]
        self._exact = exact
        self._watched = [(unit.input, sign) for unit, sign in watches if isinstance(unit, Wire)]
        self._past: list[Pattern] = []

    def weigh(self, x: Pattern) -> Weighing:
        self._x = x
        firing = [total(g * h for g, h in zip(row, x, strict=True) if h) for row in self._growth]
        return Weighing([self._share * weight for weight in firing], self._k)

    def learn(self, factor: Real | None) -> Lesson:
        before = self._read()
        self._past.append(self._x)
        if factor is not None:
            base = factor if self._exact else arb(factor)
            powers = {i: base if h == 1 else arb(base) ** h for i, h in enumerate(self._x) if h}
            for sign, row in enumerate(self._growth):
                for i, power in powers.items():
                    row[i] = row[i] / power if sign else row[i] * power
        grown = total(growth for row in self._growth for growth in row)
        return Lesson(self._share * grown, before, before, self._read())

    def _read(self) -> Readings:
        return [Reading(i, self._share, self._growth[sign][i]) for i, sign in self._watched]

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        for i, h in enumerate(self._x):
            if h:
                yield self._share * h, history_sum(errors, (x[i] for x in self._past))

    def listing(self) -> Iterable[Expert]:
        for i, growth in enumerate(zip(*self._growth, strict=True)):
            yield Expert((i,), "", ONE, self._share, growth)
