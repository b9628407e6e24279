"""The recorder for any settings, and what a user's rule or prior changes in its record."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.engine.experts import Experts
from exactdepth2.learn.engine.recording import EngineRecorder
from exactdepth2.learn.engine.run import make_experts
from exactdepth2.learn.examples import Example
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.learn.flat_learner import has_block as has_block
from exactdepth2.learn.flat_recorder import FlatRecorder, key_of, weight_of
from exactdepth2.learn.guarded import Guarded
from exactdepth2.learn.record import Ledger, Moment, Potential
from exactdepth2.learn.rules import BlockInRule, OwnRule
from exactdepth2.learn.settings import Settings
from exactdepth2.learn.ties import Formula, named
from exactdepth2.paper.algorithm import WeightedBlock
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import Rational, Real, is_rational
from exactdepth2.paper.theorems import Parameters
from exactdepth2.precision import ZERO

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
