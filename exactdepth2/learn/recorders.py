"""The recorder for any settings, and the one for a flat list of blocks.

Those may be the paper's, a client's, or those of a user's rule or prior.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import Protocol

from exactdepth2.errors import shortened
from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.engine.experts import Experts
from exactdepth2.learn.engine.recording import EngineRecorder
from exactdepth2.learn.engine.run import make_experts
from exactdepth2.learn.examples import Example
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.learn.guarded import Guarded
from exactdepth2.learn.record import (
    Census,
    Change,
    Entry,
    Ledger,
    Moment,
    Potential,
    Sample,
    SmallestBlock,
    Weight,
)
from exactdepth2.learn.rules import BlockInRule, OwnRule
from exactdepth2.learn.settings import Settings
from exactdepth2.learn.ties import Formula, named
from exactdepth2.paper.algorithm import Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.lemmas import least_volume
from exactdepth2.paper.networks import Node, SignedNode, Wire
from exactdepth2.paper.reals import Rational, Real, is_rational, least, ratio, total
from exactdepth2.paper.theorems import Parameters
from exactdepth2.precision import ZERO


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


_BOUNDS = ("theorem-3.2", "volume-bound", "neuron-bound")


class Recorder(Protocol):
    ledger: Ledger
    """The trials that have finished."""

    def play(self, examples: Iterable[Example]) -> Ledger: ...


def recorder_for(
    settings: Settings,
    u: Mapping[SignedNode, Rational],
    is_exact: bool,
    make: Callable[[Settings], Experts] = make_experts,
) -> Recorder:
    """A new run at the current precision. It follows the blocks that hold the comparator `u`."""
    if not settings.is_own:
        return EngineRecorder(settings, make(settings), is_exact, list(u))
    learner = FlatLearner(settings, is_exact, FastPolyhedron)
    rule = learner.rule if isinstance(learner.rule, OwnRule) else None
    distance = _OwnDistance(rule, settings, u) if rule and rule.overrides("distance") else None
    return FlatRecorder(
        learner,
        settings,
        u,
        lambda B, kept: settings.prior is None and has_integer_point(B, kept, settings.C),
        is_uniform=rule is None,
        unmet=_unmet(settings, rule),
        own_distance=distance,
    )


def _unmet(settings: Settings, rule: OwnRule | None) -> dict[str, str]:
    """The claims that say nothing about this learner, each with the reason."""
    unmet: dict[str, str] = {}
    if settings.prior:
        unmet |= dict.fromkeys(_BOUNDS, "the bound is proved for volumes, not for another prior")
        unmet["lemma-3.4"] = "the lemma is about volumes, not about another prior"
    if rule and not rule.constants:
        unmet["constants"] = "the rule claims no a and b; give it a method constants"
    if rule and rule.overrides("first_weights"):
        unmet |= dict.fromkeys(_BOUNDS, "the bound is proved for the paper's first weights")
    if rule and rule.overrides("distance"):
        unmet |= dict.fromkeys((*_BOUNDS, "1-all", "weights"), "it rests on the paper's distance")
        if not rule.overrides("f"):
            unmet |= dict.fromkeys(("5", "6", "7-8"), "the rule has its own distance, but no f")
    elif rule and rule.is_signed:
        why = "the paper's distance needs pairs of weights; give the rule a distance of its own"
        unmet |= dict.fromkeys((*_BOUNDS, "D", "1-all", "weights"), why)
    return unmet


@dataclass(frozen=True)
class _OwnDistance:
    """Puts the D and f of the `rule` that made a run into its record. `u` is the comparator."""

    rule: OwnRule
    p: Parameters
    u: Mapping[SignedNode, Rational]

    def __call__(self, ledger: Ledger) -> Ledger:
        changes = [entry.change for entry in ledger.entries if entry.change]
        last = changes[-1].after if changes else ledger.first
        first = before = self._with_potential(ledger.first, last, None)
        entries = []
        for entry in ledger.entries:
            if change := entry.change:
                split = self._with_potential(change.split, last, before)
                after = self._with_potential(change.after, last, split)
                change, before = change._replace(before=before, split=split, after=after), after
            entries.append(entry._replace(change=change))
        return ledger._replace(first=first, entries=entries)

    def _with_potential(self, moment: Moment, last: Moment, previous: Moment | None) -> Moment:
        """What a step has left alone keeps its formula, and so cancels."""
        D = f = neuron_D = None
        if previous and previous.potential:
            if [B.vol for B in previous.blocks] == [B.vol for B in moment.blocks]:
                D, f, _ = previous.potential
            if previous.last_change == moment.last_change:
                neuron_D = previous.potential.neuron_D
            else:
                D = None
        D = D or self._evaluate("distance", moment, moment)
        neuron_D = D if self.p.neuron else neuron_D or self._evaluate("distance", moment, last)
        if self.rule.overrides("f"):
            f = f or self._evaluate("f", moment, moment)
        return moment._replace(potential=Potential(D, f, neuron_D))

    def _evaluate(self, method: str, moment: Moment, finer: Moment) -> Formula:
        """With the weights of `moment`, on the blocks of `finer`."""
        rule, p = self.rule, self.p
        length = len(key_of(moment.blocks[0], p)[1])
        parts: defaultdict[Hashable, list[Rational]] = defaultdict(lambda: [ZERO, ZERO])
        for (node, part), weight in zip(self.u.items(), finer.weights, strict=True):
            parts[weight.block][node.sign] += part
        gain, none = rule.U if rule.is_normalised else 1, [Guarded(ZERO)] * 3
        u = {key: list(map(Guarded, (gain * (a - b), a, b))) for key, (a, b) in parts.items()}

        def evaluate(as_formulas: bool) -> Real:
            weights = {key_of(B, p): pair(B, as_formulas) for B in moment.blocks}
            blocks = []
            for B in finer.blocks:
                projection, label = key = key_of(B, p)
                vol = Guarded(named(B.vol) if as_formulas else B.vol)
                seen = [vol, *weights[projection, label[:length]], None, *u.get(key, none)]
                blocks.append(BlockInRule(projection, *seen))
            return rule.potential(method, blocks)

        def pair(B: WeightedBlock, as_formulas: bool) -> list[Guarded]:
            if not as_formulas:
                return [Guarded(B.w_plus), Guarded(B.w_minus)]
            weights = (weight_of(B, sign, moment.last_change, p) for sign in (0, 1))
            return [Guarded(w if w == 0 else named(w, name)) for _, _, w, name in weights]

        is_exact = all(is_rational(B.w_plus) and is_rational(B.w_minus) for B in moment.blocks)
        return named(evaluate(False), None, lambda: evaluate(True), is_exact)
