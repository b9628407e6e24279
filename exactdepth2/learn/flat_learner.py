"""The paper's algorithm on a flat list of blocks, for any rule and any prior."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from exactdepth2.errors import InputError, located, shown
from exactdepth2.geometry.cells import require_room
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn import ties
from exactdepth2.learn.blocks import Region
from exactdepth2.learn.engine.experts import Expert
from exactdepth2.learn.examples import Example
from exactdepth2.learn.guarded import bare
from exactdepth2.learn.rules import OwnRule
from exactdepth2.learn.settings import Settings
from exactdepth2.paper import figure2, figure3
from exactdepth2.paper.algorithm import Algorithm, Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.polyhedra import Polyhedron
from exactdepth2.paper.reals import (
    Rational,
    Real,
    differ,
    enclosed,
    exact,
    is_rational,
    ratio,
    total,
)
from exactdepth2.paper.theorems import Parameters
from exactdepth2.precision import on_balls
from exactdepth2.rationals import fraction


class FlatLearner(Algorithm):
    """Figure 2 or 3, told of two ties that enclosures would blur: z = 0, and an idle update.

    Unless it `is_exact`, weights become enclosures, which are faster than long rationals.
    `weigh` and what follows it are for `Run`, which asks the same of the engine's neuron.
    """

    experts, unit = None, 1

    def __init__(self, p: Parameters, is_exact: bool = True, polyhedra: Any = Polyhedron) -> None:
        self._p, self._is_exact = p, is_exact
        self._with_prior = p if isinstance(p, Settings) and p.prior is not None else None
        self._is_own = isinstance(p.rule, OwnRule)
        self._knows_ties = not (self._is_own or p.rule.has_rational_weights)
        self._errors: list[Real] = []
        self.patterns: list[Pattern] = []
        """Those whose splits were kept."""
        self.last_change = 0
        """How many of those had passed when the weights last changed."""
        if p.neuron:
            blocks = figure2.inputs(p.N)
        elif self._with_prior:
            blocks = _prior_boxes(self._with_prior)
        else:
            blocks = figure3.boxes(p.N, p.d, p.C, polyhedra)
        rule = p.rule.fresh() if isinstance(p.rule, OwnRule) else p.rule
        super().__init__(rule, blocks, self._receive)

    def _receive(self, blocks: Sequence[WeightedBlock], x: Pattern) -> list[WeightedBlock]:
        self._x = x
        if self._with_prior:
            return _prior_split(self._with_prior, blocks, [*self.patterns, x])
        return figure2.receive(blocks, x) if self._p.neuron else figure3.split(blocks, x)

    def weighted_sum(self, blocks: list[WeightedBlock]) -> Real:
        z = exact(super().weighted_sum(blocks))
        if not self._knows_ties or differ(z, 0):
            return z
        past = ((B.vol * B.h, ties.past_errors(self._errors, B.outputs)) for B in blocks if B.h)
        return ratio(0) if ties.sum_is_zero(past) else z

    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        is_idle = self._knows_ties and (y == y_hat or not any(B.h for B in blocks))
        updated = blocks if is_idle else super().update(blocks, y, y_hat)
        if updated is None:
            return None
        self._errors.append(y - y_hat)
        self.patterns.append(self._x)
        if is_idle or (self._is_own and all(map(_has_same_weights, blocks, updated))):
            return updated
        self.last_change = len(self.patterns)
        if self._is_exact:
            return updated
        return [B.weighted(enclosed(B.w_plus), enclosed(B.w_minus)) for B in updated]

    def weigh(self, x: Pattern) -> TrialSteps:
        """The first half of a trial, which changes nothing."""
        split = self.receive(self.blocks, x)
        z = self.weighted_sum(split)
        return TrialSteps(z, self.rule.transfer.phi(z), split, False)

    def learn(self, weighed: TrialSteps, y: Rational, max_blocks: int) -> bool:
        """The second half. Under a user's rule every trial leaves a trace, as it may count them."""
        if self.rule.is_mistake_driven and y == weighed.y_hat:
            return False
        require_room(len(weighed.split), max_blocks)
        self.blocks = self.update(weighed.split, y, weighed.y_hat) or self.blocks
        return True

    @property
    def block_count(self) -> int:
        return len(self.blocks)

    @property
    def total(self) -> Real:
        """The whole weight. A rule of single weights keeps them in w⁺, with their signs."""
        return total((abs(B.w_plus) + B.w_minus) * B.vol for B in self.blocks)

    def listing(self, heaviest: int | None = None) -> Iterator[Expert]:
        for B in self.blocks:
            label = "" if self._p.neuron else "".join(map(str, B.outputs))
            yield Expert(B.projection, label, B.vol, [B.w_plus * B.vol, B.w_minus * B.vol])


def _has_same_weights(old: WeightedBlock, new: WeightedBlock) -> bool:
    """An enclosure is not equal even to itself, so one that a rule hands back is known by `is`."""
    pairs = (old.w_plus, new.w_plus), (old.w_minus, new.w_minus)
    return all(w is new_w or w == new_w for w, new_w in pairs)


def _prior_boxes(s: Settings) -> list[WeightedBlock]:
    return _measured(s, figure3.boxes(s.N, s.d, s.C, FastPolyhedron), [])


def _prior_split(
    s: Settings, blocks: Iterable[WeightedBlock], patterns: Sequence[Pattern]
) -> list[WeightedBlock]:
    """Figure 3's split by the last of `patterns`. The blocks have outputs on the others."""
    result = []
    for B in blocks:
        parts = figure3.split([B], patterns[-1])
        result += _measured(s, parts, patterns) if parts[1:] else [parts[0]._replace(vol=B.vol)]
    return result


def has_block(s: Settings, examples: Iterable[Example]) -> Callable[[Gate], bool] | None:
    """Tells whether a node's block is there at the end. None without a prior, as all then are."""
    if s.prior is None:
        return None
    patterns: list[Pattern] = []
    with on_balls():
        blocks = _prior_boxes(s)
        for x, _ in examples:
            patterns.append(x)
            blocks = _prior_split(s, blocks, tuple(patterns))
    present = {(B.projection, B.outputs) for B in blocks}
    return lambda node: (node.inputs, tuple([node(x) for x in patterns])) in present


def _measured(
    s: Settings, blocks: Iterable[WeightedBlock], patterns: Sequence[Pattern]
) -> list[WeightedBlock]:
    """With the prior's measure for a volume. One of measure 0 holds no node, and is left out."""
    assert s.prior is not None
    measured = []
    for B in blocks:
        label = "".join(map(str, B.outputs))
        region = Region(B.projection, label, fraction(B.vol), _patterns=patterns, _box=s.C)
        with located(f"the prior of the block {shown(label)} on the inputs {B.projection}"):
            if not is_rational(measure := bare(s.prior(region))) or measure < 0:
                raise InputError(f"it must be a rational that is not negative, not {measure}")
        if measure:
            measured.append(B._replace(vol=measure))
    if not measured:
        raise InputError(
            "the prior is 0 on every box, or on both parts of a block on which it was not"
        )
    return measured
