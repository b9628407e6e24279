"""The record of a learner that has a flat list of blocks: the paper's, a user's or a client's."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import groupby
from typing import Protocol

from exactdepth2.errors import shortened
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
from exactdepth2.paper.algorithm import Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.lemmas import least_volume
from exactdepth2.paper.networks import Node, SignedNode, Wire
from exactdepth2.paper.reals import Rational, Real, least, ratio, total
from exactdepth2.paper.theorems import Parameters


class BlockLearner(Protocol):
    blocks: list[WeightedBlock]
    """In the order of their projections."""
    last_change: int
    """How many of the trials that were kept had passed when the weights last changed."""

    def trial(self, x: Pattern, y: Rational) -> TrialSteps: ...


def key_of(B: WeightedBlock, p: Parameters) -> tuple[tuple[int, ...], tuple[Rational, ...]]:
    """A block's projection and label. A neuron's input has no label."""
    return B.projection, () if p.neuron else B.outputs


def weight_of(B: WeightedBlock, sign: int, last_change: int, p: Parameters) -> Weight:
    projection, label = key = key_of(B, p)
    name = sign, projection, label[:last_change], last_change
    return Weight(key, B.vol, B.w_minus if sign else B.w_plus, name)


class FlatRecorder:
    """`ledger` holds the trials that have finished, whenever `play` is stopped.

    `has_integer_point` is asked only of blocks under Lemma 3.4's volume, with the patterns kept.
    `is_uniform`, `unmet` and `tolerance` go into the ledger. `own_distance` puts a rule's own D and
    f into a finished one.
    """

    def __init__(
        self,
        learner: BlockLearner,
        p: Parameters,
        tracked: Iterable[SignedNode],
        has_integer_point: Callable[[WeightedBlock, Sequence[Pattern]], bool] = lambda *_: True,
        is_uniform: bool = True,
        unmet: Mapping[str, str] = {},
        tolerance: Rational | None = None,
        own_distance: Callable[[Ledger], Ledger] | None = None,
    ) -> None:
        self._learner, self._p, self._tracked = learner, p, list(tracked)
        self._has_integer_point, self._own_distance = has_integer_point, own_distance
        self._kept: list[Pattern] = []
        self._entries: list[Entry] = []
        self._unmet = dict(unmet)
        self._boxes = {B.projection: B.vol for B in learner.blocks}
        self._covered = dict(self._boxes)
        self.ledger = Ledger(
            len(learner.blocks),
            self._moment(learner.blocks, 0),
            self._entries,
            unmet=self._unmet,
            is_uniform=is_uniform,
            tolerance=tolerance,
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
                change = Change(before, split_moment, after, samples, len(learner.blocks))
                censuses[t], before = [] if self._p.neuron else list(self._census()), after
            loss, largest = self._p.rule.transfer.L(y, z), max(B.h for B in split)
            self._entries.append(Entry(x, y, z, y_hat, loss, largest, change))
        ledger = self.ledger._replace(recount=before.weight_sum)
        if self._own_distance and "D" not in self._unmet:
            ledger = self._own_distance(ledger)
        if self._p.neuron:
            return ledger
        B = min(learner.blocks, key=lambda B: (B.vol, B.projection, B.outputs))
        smallest = SmallestBlock(B.vol, B.projection, "".join(map(str, B.outputs)))
        return ledger._replace(censuses=censuses, smallest_block=smallest)

    def _holder(self, node: Node) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if isinstance(node, Wire):
            return (node.input,), ()
        return node.inputs, tuple([node(x) for x in self._kept])

    def _moment(self, blocks: list[WeightedBlock], last_change: int) -> Moment:
        by_key, weights = {key_of(B, self._p): B for B in blocks}, []
        trial = len(self._entries) + 1
        for node, sign in self._tracked:
            if B := by_key.get(key := self._holder(node)):
                weights.append(weight_of(B, sign, last_change, self._p))
            else:
                self._unmet.setdefault(
                    "D",
                    f"the comparator's block is missing on trial {trial}: "
                    f"inputs {list(key[0])}, label {shortened(''.join(map(str, key[1])))!r}",
                )
        if not self._own_distance and any(weight.w <= 0 for weight in weights):
            why = f"on trial {trial} the comparator's block has weight 0, so D is infinite"
            self._unmet.setdefault("D", why)
        weight_sum = total((B.w_plus + B.w_minus) * B.vol for B in blocks)
        return Moment(weights, weight_sum, last_change, blocks if self._own_distance else ())

    def _samples(self, split: list[WeightedBlock], old: int) -> Iterator[Sample]:
        """For each sign, one block with the largest output; or else each output's least growth."""
        p, after, new = self._p, self._learner.blocks, self._learner.last_change
        for s in range(1 if p.rule.is_monotone else 2):
            if self.ledger.is_uniform:
                B, grown = max(zip(split, after, strict=True), key=lambda pair: pair[0].h)
                yield Sample(B.h, s, weight_of(B, s, old, p), weight_of(grown, s, new, p))
                continue
            growths: dict[Rational, list[Real]] = {}
            for B, grown in zip(split, after, strict=True):
                w, grown_w = (B.w_minus, grown.w_minus) if s else (B.w_plus, grown.w_plus)
                if not (w > 0 and grown_w > 0):
                    why = "some weight is not positive, so D is not finite"
                    self._unmet.setdefault("1-all", why)
                    return
                growth = ratio(1) if old == new else grown_w * grown.vol / (w * B.vol)
                growths.setdefault(B.h, []).append(growth)
            one = Weight(None, ratio(1), ratio(1), None)
            for h, each in growths.items():
                yield Sample(h, s, one, one._replace(w=reduce(least, each)))

    def _census(self) -> Iterator[Census]:
        bound, covered = least_volume(self._p.d, self._p.P), self._covered
        found = {p: list(own) for p, own in groupby(self._learner.blocks, lambda B: B.projection)}
        for inputs, box in self._boxes.items():
            blocks = found.get(inputs, [])
            for B in (B for B in blocks if B.vol < covered[inputs]):
                if B.vol >= bound or self._has_integer_point(B, self._kept):
                    covered[inputs] = B.vol
            volumes = [B.vol for B in blocks]
            yield Census(
                len(blocks), total(volumes), box, min(volumes, default=box), covered[inputs]
            )
