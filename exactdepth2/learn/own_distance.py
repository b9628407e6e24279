"""A rule's own D and f, at each moment of a finished run."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from exactdepth2.learn.flat_recorder import key_of, weight_of
from exactdepth2.learn.guarded import Guarded
from exactdepth2.learn.record import Ledger, Moment, Potential
from exactdepth2.learn.rules import BlockInRule, OwnRule
from exactdepth2.learn.ties import Formula, named
from exactdepth2.paper.algorithm import WeightedBlock
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import Rational, Real, is_rational
from exactdepth2.paper.theorems import Parameters
from exactdepth2.precision import ZERO


@dataclass(frozen=True)
class OwnDistance:
    """`rule` is the one that made the run, and `u` is the comparator's expansion."""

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
