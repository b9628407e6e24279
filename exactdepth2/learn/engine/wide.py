"""Figure 3's experts on a wide table: shared cells while the inputs take few values, then trees."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product
from math import comb
from typing import TypeVar

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.counting import cell_count
from exactdepth2.learn.engine.experts import Expert, Experts, Firing, Update
from exactdepth2.learn.record import Census, SmallestBlock, Weight
from exactdepth2.learn.settings import Settings
from exactdepth2.memory import NoRoom, require_memory, require_room_for_numpy
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import SignedNode
from exactdepth2.precision import Real

T = TypeVar("T")

FEWEST_PROJECTIONS = 10
"""With fewer, sharing saves less than NumPy costs."""


def values_of(patterns: Iterable[Pattern]) -> frozenset[int]:
    return frozenset([int(value) for x in patterns for value in x])


def shared_cells(settings: Settings, values: frozenset[int]) -> int | None:
    """How many cells the projections share if the inputs take these values, or None for trees."""
    d, projections = settings.d, comb(settings.N, settings.d)
    points = len(values) ** d
    is_worth_it = projections >= max(FEWEST_PROJECTIONS, d * points)
    if is_worth_it and points <= limits.SHARED_POINTS and settings.C > 0:
        cells = _cells_of_grid(values, d)
        if projections * cells <= limits.SHARED_CELLS:
            return cells
    if projections > limits.UNSHARED_PROJECTIONS:
        raise NoRoom(
            f"{projections:,} projections are past the limit of {limits.UNSHARED_PROJECTIONS:,}, "
            f"and with {len(values):,} different values they cannot share their cells",
            "use a smaller d, fewer columns or fewer different values, and a box with C ≥ 1",
        )
    return None


@cache
def _cells_of_grid(values: frozenset[int], d: int) -> int:
    return cell_count(product(values, repeat=d))


class WideBlocks(Experts):
    """Passes each question on to the experts that suit the values seen so far.

    A new value gets new experts, which learn the kept trials again. That happens a few times at
    most, because the values soon become too many to share, and then trees take over for good.
    """

    def __init__(self, settings: Settings, make_trees: Callable[[Settings], Experts]) -> None:
        self.whole, self.first_blocks = settings.whole_volume, comb(settings.N, settings.d)
        self._settings, self._make_trees = settings, make_trees
        self._values = frozenset[int]()
        self._experts: Experts | None = None
        self._is_shared = True
        self._start: tuple[int, bool, Sequence[SignedNode] | None] = 1, True, None
        self._kept: list[tuple[Pattern, Sequence[Real]]] = []

    def _for(self, *patterns: Pattern) -> Experts:
        """Experts that can take these patterns. If this raises, nothing has changed."""
        values = self._values | values_of(patterns) if self._is_shared else self._values
        if self._experts is None or values != self._values:
            is_shared = shared_cells(self._settings, values) is not None
            experts = self._share(values) if is_shared else self._make_trees(self._settings)
            experts.restart(*self._start)
            for x, factors in self._kept:
                require_memory()
                experts.weigh(x)
                experts.learn(factors)
            self._experts, self._values, self._is_shared = experts, values, is_shared
        return self._experts

    def _share(self, values: frozenset[int]) -> Experts:
        require_room_for_numpy()  # which is loaded only now, as it doubles a command's start-up
        from exactdepth2.learn.engine.shared import SharedBalls, SharedPowers

        kind = SharedPowers if self._settings.rule.has_rational_weights else SharedBalls
        return kind(self._settings, values)

    def restart(
        self, signs: int, exact: bool, tracked: Sequence[SignedNode] | None
    ) -> list[Weight]:
        self._start, self._kept = (signs, exact, tracked), []
        return self._for().restart(*self._start) if self._experts or tracked else []

    def weigh(self, x: Pattern) -> Firing:
        self._x = x
        return self._for(x).weigh(x)

    def learn(self, factors: Sequence[Real]) -> Update:
        if self._is_shared:
            self._kept.append((self._x, factors))
        return self._for().learn(factors)

    def recount(self) -> Real:
        return self._for().recount()

    def exponents(self, errors: Sequence[Real]) -> Iterable[tuple[fmpq, Real]]:
        return self._for().exponents(errors)

    def listing(self) -> Iterable[Expert]:
        return self._for().listing()

    def candidates(self, k: int, unit: Real) -> Iterable[Expert]:
        return self._for().candidates(k, unit)

    def cut(
        self, patterns: Sequence[Pattern], max_blocks: int, question: Callable[[Arrangement], T]
    ) -> list[tuple[tuple[int, ...], T]]:
        return self._for(*patterns).cut(patterns, max_blocks, question)

    def census(self, bound: fmpq) -> tuple[list[Sequence[Census]], SmallestBlock] | None:
        return self._for().census(bound)
