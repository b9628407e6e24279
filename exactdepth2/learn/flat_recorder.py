"""The ledger of a learner that has a flat list of blocks, as the paper's own figures have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import Any, Protocol

from exactdepth2.errors import shortened
from exactdepth2.learn import ties
from exactdepth2.learn.record import (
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
from exactdepth2.paper.algorithm import Algorithm, LearningRule, Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.lemmas import least_volume
from exactdepth2.paper.networks import Node, SignedNode, Wire
from exactdepth2.paper.polyhedra import Polyhedron
from exactdepth2.paper.reals import Rational, Real, differ, enclosed, exact, least, ratio, total
from exactdepth2.paper.theorems import Parameters


class FlatLearner(Algorithm):
    """Figure 2 or 3, told of two ties that enclosures would blur: z = 0, and an idle update.

    Winnow's weights are rationals if `is_exact`, and otherwise enclosures, which are faster.
    """

    def __init__(
        self,
        rule: LearningRule,
        blocks: Sequence[WeightedBlock],
        receive: Callable[[Sequence[WeightedBlock], Pattern], list[WeightedBlock]],
        is_exact: bool = True,
    ) -> None:
        super().__init__(rule, blocks, receive)
        if rule.has_rational_weights and not is_exact:
            self.blocks = [B.weighted(enclosed(B.w_plus), enclosed(B.w_minus)) for B in self.blocks]
        self._errors: list[Real] = []
        self.last_change = 0

    @classmethod
    def of(cls, p: Parameters, is_exact: bool = True, polyhedra: Any = Polyhedron) -> "FlatLearner":
        if p.neuron:
            return cls(p.rule, figure2.inputs(p.N), figure2.receive, is_exact)
        return cls(p.rule, figure3.boxes(p.N, p.d, p.C, polyhedra), figure3.split, is_exact)

    def weighted_sum(self, blocks: list[WeightedBlock]) -> Real:
        z = exact(super().weighted_sum(blocks))
        if self.rule.has_rational_weights or differ(z, 0):
            return z
        past = ((B.vol * B.h, ties.past_errors(self._errors, B.outputs)) for B in blocks if B.h)
        return ratio(0) if ties.sum_is_zero(past) else z

    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        is_idle = y == y_hat or not any(B.h for B in blocks)
        if is_idle and not self.rule.is_mistake_driven:
            self._errors.append(y - y_hat)
            return blocks
        if updated := super().update(blocks, y, y_hat):
            self._errors.append(y - y_hat)
            self.last_change = len(self._errors)
        return updated


class BlockLearner(Protocol):
    blocks: list[WeightedBlock]
    """In the order of their projections."""
    last_change: int
    """How many of the trials that were kept had passed when the weights last changed."""

    def trial(self, x: Pattern, y: Rational) -> TrialSteps: ...


class FlatRecorder:
    """`ledger` holds the trials that have finished, whenever `play` is stopped.

    `has_integer_point` is asked only of blocks under Lemma 3.4's volume, with the patterns kept.
    If the rule `is_uniform`, its update is known to treat all blocks of one output alike.
    """

    has_papers_distance = True

    def __init__(
        self,
        learner: BlockLearner,
        p: Parameters,
        tracked: Sequence[SignedNode],
        has_integer_point: Callable[[WeightedBlock, Sequence[Pattern]], bool] = lambda *_: True,
        is_uniform: bool = True,
    ) -> None:
        self._learner, self._p, self._tracked = learner, p, tracked
        self._has_integer_point, self._is_uniform = has_integer_point, is_uniform
        self._kept: list[Pattern] = []
        self._entries: list[Entry] = []
        self._unmet: dict[str, str] = {}
        self._boxes = {B.projection: B.vol for B in learner.blocks}
        self._covered = dict(self._boxes)
        first = self._moment(learner.blocks, 0)
        self.ledger = Ledger(
            len(learner.blocks), first, self._entries, unmet=self._unmet, is_uniform=is_uniform
        )

    def play(self, examples: Iterable[tuple[Pattern, Rational]]) -> Ledger:
        learner, before, censuses = self._learner, self.ledger.first, {}
        for t, (x, y) in enumerate(examples, 1):
            z, y_hat, split, is_kept = learner.trial(x, y)
            change = None
            if is_kept:
                self._kept.append(x)
                split_moment = self._moment(split, before.last_change)
                after = self._moment(learner.blocks, learner.last_change)
                samples = list(self._samples(split, before.last_change))
                change, before = (
                    Change(before, split_moment, after, samples, len(learner.blocks)),
                    after,
                )
                censuses[t] = [] if self._p.neuron else list(self._census())
            loss, largest = self._p.rule.transfer.L(y, z), max(B.h for B in split)
            self._entries.append(Entry(x, y, z, y_hat, loss, largest, change))
        ledger = self.ledger._replace(recount=before.weight_sum)
        if self._p.neuron:
            return ledger
        B = min(learner.blocks, key=lambda B: (B.vol, B.projection, B.outputs))
        smallest = SmallestBlock(B.vol, B.projection, "".join(map(str, B.outputs)))
        return ledger._replace(censuses=censuses, smallest_block=smallest)

    def key(self, B: WeightedBlock) -> tuple[tuple[int, ...], tuple[Rational, ...]]:
        return B.projection, () if self._p.neuron else B.outputs

    def weight(self, B: WeightedBlock, sign: int, last_change: int) -> Weight:
        projection, label = key = self.key(B)
        name = sign, projection, label[:last_change], last_change
        return Weight(key, B.vol, B.w_minus if sign else B.w_plus, name)

    def _holder(self, node: Node) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if isinstance(node, Wire):
            return (node.input,), ()
        return node.inputs, tuple([node(x) for x in self._kept])

    def _moment(self, blocks: list[WeightedBlock], last_change: int) -> Moment:
        by_key, weights = {self.key(B): B for B in blocks}, []
        for node, sign in self._tracked:
            if B := by_key.get(key := self._holder(node)):
                weights.append(self.weight(B, sign, last_change))
            else:
                self._unmet.setdefault(
                    "D",
                    f"the comparator's block is missing on trial {len(self._entries) + 1}: "
                    f"inputs {list(key[0])}, label {shortened(''.join(map(str, key[1])))!r}",
                )
        if self.has_papers_distance and any(weight.w <= 0 for weight in weights):
            why = f"on trial {len(self._entries) + 1} the comparator's block has weight 0"
            self._unmet.setdefault("D", f"{why}, so D is infinite")
        weight_sum = total((B.w_plus + B.w_minus) * B.vol for B in blocks)
        return Moment(weights, weight_sum, last_change, () if self.has_papers_distance else blocks)

    def _samples(self, split: list[WeightedBlock], old: int) -> Iterator[Sample]:
        """For each sign, one block with the largest output; or else each output's least growth."""
        after, new = self._learner.blocks, self._learner.last_change
        for s in range(1 if self._p.rule.is_monotone else 2):
            if self._is_uniform:
                i = max(range(len(split)), key=lambda i: split[i].h)
                yield Sample(
                    split[i].h, s, self.weight(split[i], s, old), self.weight(after[i], s, new)
                )
                continue
            growths: dict[Rational, list[Real]] = {}
            for B, grown in zip(split, after, strict=True):
                w, grown_w = (B.w_minus, grown.w_minus) if s else (B.w_plus, grown.w_plus)
                if not (w > 0 and grown_w > 0):
                    self._unmet.setdefault(
                        "1-all", "some weight is not positive, so D is not finite"
                    )
                    return
                growths.setdefault(B.h, []).append(
                    ratio(1) if old == new else grown_w * grown.vol / (w * B.vol)
                )
            for h, each in growths.items():
                one = Weight(None, ratio(1), ratio(1), None)
                yield Sample(h, s, one, one._replace(w=reduce(least, each)))

    def _census(self) -> Iterator[Census]:
        bound, covered = least_volume(self._p.d, self._p.P), self._covered
        found = {p: list(own) for p, own in groupby(self._learner.blocks, lambda B: B.projection)}
        for inputs, box in self._boxes.items():
            volumes = [B.vol for B in found.get(inputs, ())]
            for B in (B for B in found.get(inputs, ()) if B.vol < covered[inputs]):
                if B.vol >= bound or self._has_integer_point(B, self._kept):
                    covered[inputs] = B.vol
            yield Census(
                len(volumes), total(volumes), box, min(volumes, default=box), covered[inputs]
            )
