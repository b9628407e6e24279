"""The ledger of a run of the paper's own figures, on their flat list of blocks."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

from exactdepth2.ledger import ties
from exactdepth2.ledger.entries import (
    Census,
    Change,
    Entry,
    Ledger,
    Moment,
    Sample,
    SmallestBlock,
    Weight,
)
from exactdepth2.paper import figure2, figure3
from exactdepth2.paper.algorithm import Algorithm, Block, Pattern
from exactdepth2.paper.lemmas import least_volume
from exactdepth2.paper.networks import Node, SignedNode, Wire
from exactdepth2.paper.polyhedra import Polyhedron
from exactdepth2.paper.reals import Rational, Real, differ, enclosed, exact, ratio, total
from exactdepth2.paper.theorems import Parameters


class FlatLearner(Algorithm):
    """Figure 2 or 3, told of two ties that enclosures would blur: z = 0, and an idle update.

    Winnow's weights are rationals if `is_exact`, and otherwise enclosures, which are faster.
    """

    def __init__(self, p: Parameters, is_exact: bool = True, polyhedra: Any = Polyhedron) -> None:
        if p.neuron:
            super().__init__(p.rule, figure2.inputs(p.N), figure2.receive)
        else:
            super().__init__(p.rule, figure3.boxes(p.N, p.d, p.C, polyhedra), figure3.split)
        if p.rule.has_rational_weights and not is_exact:
            self.blocks = [B.weighted(enclosed(B.w_plus), enclosed(B.w_minus)) for B in self.blocks]
        self._errors: list[Real] = []
        self.last_change = 0
        """How many of the trials that were kept had passed when the weights last changed."""

    def weighted_sum(self, blocks: list[Block]) -> Real:
        z = exact(super().weighted_sum(blocks))
        if self.rule.has_rational_weights or differ(z, 0):
            return z
        past = ((B.vol * B.h, ties.past_errors(self._errors, B.outputs)) for B in blocks if B.h)
        return ratio(0) if ties.sum_is_zero(past) else z

    def update(self, blocks: list[Block], y: Rational, y_hat: Real) -> list[Block] | None:
        is_idle = y == y_hat or not any(B.h for B in blocks)
        if is_idle and not self.rule.is_mistake_driven:
            self._errors.append(y - y_hat)
            return blocks
        if updated := super().update(blocks, y, y_hat):
            self._errors.append(y - y_hat)
            self.last_change = len(self._errors)
        return updated


def record(
    learner: FlatLearner,
    p: Parameters,
    examples: Iterable[tuple[Pattern, Rational]],
    tracked: Sequence[SignedNode],
    has_integer_point: Callable[[Block], bool] = lambda B: True,
) -> Ledger:
    """Run the learner. `has_integer_point` is asked only of blocks under Lemma 3.4's volume."""
    kept: list[Pattern] = []

    def weight(B: Block, sign: int, last_change: int) -> Weight:
        label = () if p.neuron else B.outputs
        name = sign, B.projection, label[:last_change], last_change
        return Weight((B.projection, label), B.vol, B.w_minus if sign else B.w_plus, name)

    def holder(node: Node) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if isinstance(node, Wire):
            return (node.input,), ()
        return node.inputs, tuple([node(x) for x in kept])

    def moment(blocks: list[Block], last_change: int) -> Moment:
        holders = {(B.projection, () if p.neuron else B.outputs): B for B in blocks}
        weights = [weight(holders[holder(node)], sign, last_change) for node, sign in tracked]
        return Moment(weights, total((B.w_plus + B.w_minus) * B.vol for B in blocks), last_change)

    first = before = moment(learner.blocks, 0)
    entries, censuses = [], {}
    covered = dict.fromkeys((B.projection for B in learner.blocks), ratio(p.box_volume))
    for t, (x, y) in enumerate(examples, 1):
        z, y_hat, split, is_kept = learner.trial(x, y)
        change, place = None, max(range(len(split)), key=lambda i: split[i].h)
        if is_kept:
            kept.append(x)
            old, new, h = before.last_change, learner.last_change, split[place].h
            samples = [
                Sample(h, s, weight(split[place], s, old), weight(learner.blocks[place], s, new))
                for s in range(1 if p.rule.is_monotone else 2)
            ]
            after = moment(learner.blocks, new)
            change, before = Change(before, moment(split, old), after, samples, len(split)), after
            if not p.neuron:
                censuses[t] = _census(learner.blocks, covered, p, has_integer_point)
        entries.append(Entry(x, y, z, y_hat, p.rule.transfer.L(y, z), split[place].h, change))
    if p.neuron:
        return Ledger(first, entries, recount=before.weight_sum)
    B = min(learner.blocks, key=lambda B: (B.vol, B.projection, B.outputs))
    smallest = SmallestBlock(B.vol, B.projection, "".join(map(str, B.outputs)))
    return Ledger(first, entries, censuses, smallest, before.weight_sum)


def _census(
    blocks: Iterable[Block],
    covered: dict[tuple[int, ...], Rational],
    p: Parameters,
    has_integer_point: Callable[[Block], bool],
) -> list[Census]:
    """`covered` carries each projection's `smallest_covered` from trial to trial."""
    censuses = []
    for inputs, own in groupby(blocks, lambda B: B.projection):
        volumes = []
        for B in own:
            volumes.append(B.vol)
            if B.vol < covered[inputs] and (
                B.vol >= least_volume(p.d, p.P) or has_integer_point(B)
            ):
                covered[inputs] = B.vol
        censuses.append(Census(len(volumes), total(volumes), min(volumes), covered[inputs]))
    return censuses
