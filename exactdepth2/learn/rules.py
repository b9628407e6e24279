"""A rule of the user's own, and how it is made to look like one of the paper's."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from exactdepth2.errors import InputError, located, shown
from exactdepth2.learn.guarded import Guarded, bare
from exactdepth2.paper import algorithm
from exactdepth2.paper.algorithm import Constants, WeightedBlock
from exactdepth2.paper.reals import Rational, Real, is_rational
from exactdepth2.precision import ZERO, decide


class BlockInRule(NamedTuple):
    """A block as a rule sees it. `h` is for the steps, and the u are for `distance` and `f`."""

    inputs: tuple[int, ...]
    vol: Any
    w_plus: Any
    w_minus: Any
    h: Any = None
    u: Any = None
    u_plus: Any = None
    u_minus: Any = None

    @property
    def w(self) -> Any:
        return self.w_plus - self.w_minus


class Rule:
    """A learning rule of your own: override the parts that differ from the built-in one.

    A block's weight is for each unit of its volume, and both parts of a split block inherit it. It
    is a pair (w⁺, w⁻) of numbers that are not negative, or else one number of any sign. `self.U`,
    `self.rate` and `self.delta` are the settings, and `self.whole` is the sum of all volumes.
    docs/own-rules.md has examples.
    """

    normalised: bool | None = None
    """Whether the total weights sum to 1. By default, as for the built-in rule."""

    _built_in: algorithm.LearningRule
    _settings: dict[str, Real]

    def __getattr__(self, name: str) -> Any:
        if (setting := vars(self).get("_settings", {}).get(name)) is None:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return Guarded(setting)

    def first_weights(self) -> Any:
        """The weight with which every block starts."""
        return tuple(map(Guarded, self._built_in.first_weights(self._settings["whole"])))

    def weighted_sum(self, blocks: Sequence[BlockInRule]) -> Any:
        """z. The prediction is φ(z)."""
        return Guarded(self._built_in.weighted_sum(_as_the_papers(blocks)))

    def update(self, blocks: Sequence[BlockInRule], y: Any, y_hat: Any, t: Any) -> Any:
        """Each block's weight after trial t, counted from 1; or None to undo even the splits."""
        updated = self._built_in.update(_as_the_papers(blocks), bare(y), bare(y_hat))
        return [(Guarded(B.w_plus), Guarded(B.w_minus)) for B in updated] if updated else None

    def distance(self, blocks: Sequence[BlockInRule]) -> Any:
        """D. Unless this is overridden, it is the paper's."""
        raise NotImplementedError

    def f(self, blocks: Sequence[BlockInRule]) -> Any:
        """The f of inequality (5) that goes with your `distance`."""
        raise NotImplementedError

    def constants(self) -> Any:
        """The a and b that you claim for inequality (1)."""


def _as_the_papers(blocks: Iterable[BlockInRule]) -> list[WeightedBlock]:
    def output(h: Rational) -> Rational:
        return int(h) if h.q == 1 else h

    return [
        WeightedBlock(
            B.inputs, None, bare(B.vol), (output(bare(B.h)),), bare(B.w_plus), bare(B.w_minus)
        )
        for B in blocks
    ]


class OwnRule(algorithm.LearningRule):
    """It checks all that the user's methods return. Each learner needs a `fresh` one."""

    def __init__(self, given: object, built_in: algorithm.LearningRule, delta: Rational) -> None:
        own = given() if isinstance(given, type) and issubclass(given, Rule) else given
        if not isinstance(own, Rule):
            raise InputError(f"the rule must be a subclass of exactdepth2.Rule, not {shown(given)}")
        self._given = deepcopy(own), built_in, delta
        self._own, self.name = deepcopy(own), type(own).__name__
        self.transfer, self.U, self.rate = built_in.transfer, built_in.U, built_in.rate
        self._own._built_in = built_in
        self._own._settings = {"U": self.U, "rate": self.rate, "delta": delta}
        self.delta, self.is_monotone = built_in.delta, built_in.is_monotone
        self.is_normalised = built_in.is_normalised if own.normalised is None else own.normalised
        self.is_signed, self.trials = False, 0
        if self.overrides("constants"):
            self.constants = decide(lambda _: self._constants())
        elif not any(map(self.overrides, ("first_weights", "weighted_sum", "update", "distance"))):
            self.constants = built_in.constants

    def fresh(self) -> "OwnRule":
        return OwnRule(*self._given)

    def overrides(self, method: str) -> bool:
        return getattr(getattr(self._own, method), "__func__", None) is not getattr(Rule, method)

    def first_weights(self, whole: Rational) -> tuple[Real, Real]:
        self._own._settings["whole"] = whole
        with located(f"{self.name}.first_weights"):
            weight = self._own.first_weights()
            self.is_signed = not isinstance(weight, Sequence)
            return self._pair(weight)

    def weighted_sum(self, blocks: Sequence[WeightedBlock]) -> Real:
        with located(f"{self.name}.weighted_sum, on trial {self.trials + 1}"):
            return bare(self._own.weighted_sum(_as_the_users(blocks)))

    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        self.trials += 1
        with located(f"{self.name}.update, on trial {self.trials}"):
            given = self._own.update(_as_the_users(blocks), *map(Guarded, (y, y_hat, self.trials)))
            if given is None:
                return None
            if not isinstance(given, Iterable) or len(weights := list(given)) != len(blocks):
                raise InputError(f"it must return one weight for each of the {len(blocks)} blocks")
            return [B.weighted(*self._pair(w)) for B, w in zip(blocks, weights, strict=True)]

    def potential(self, method: str, blocks: Sequence[BlockInRule]) -> Real:
        """The user's `distance` or `f`."""
        with located(f"{self.name}.{method}"):
            return bare(getattr(self._own, method)(blocks))

    def _pair(self, weight: Any) -> tuple[Real, Real]:
        is_pair = isinstance(weight, Sequence)
        if is_pair == self.is_signed or (is_pair and len(weight) != 2):
            shape = "one number" if self.is_signed else "a pair (w⁺, w⁻)"
            raise InputError(f"a weight must be {shape}, as the first one is, not {shown(weight)}")
        if self.is_signed:
            return bare(weight), ZERO
        plus, minus = map(bare, weight)
        if plus < 0 or minus < 0:
            raise InputError(
                f"the weights w⁺ and w⁻ must not be negative, but are {shown(weight)}; "
                "for weights of either sign, give one number in place of each pair"
            )
        return plus, minus

    def _constants(self) -> Constants:
        with located(f"{self.name}.constants"):
            given: Callable[[], Any] | Sequence[Any] = self._own.constants
            pair = given() if callable(given) else given
            values = list(map(bare, pair)) if isinstance(pair, Sequence) else []
            if len(values) != 2 or not all(is_rational(x) and x > 0 for x in values):
                raise InputError(f"a and b must be two positive rationals, not {shown(pair)}")
            return Constants(*values)


def _as_the_users(blocks: Iterable[WeightedBlock]) -> list[BlockInRule]:
    return [
        BlockInRule(B.projection, *map(Guarded, (B.vol, B.w_plus, B.w_minus, B.h))) for B in blocks
    ]
