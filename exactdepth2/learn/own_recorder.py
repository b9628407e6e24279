"""The ledger of a user's own rule or prior, with the user's D and f."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.learn import flat_recorder as flat
from exactdepth2.learn.examples import Example
from exactdepth2.learn.flat_learner import OwnBlocks, OwnLearner
from exactdepth2.learn.guarded import Guarded
from exactdepth2.learn.record import Ledger, Moment, Potential
from exactdepth2.learn.rules import BlockInRule, OwnRule
from exactdepth2.learn.settings import Settings
from exactdepth2.learn.ties import Formula, named
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import Rational, Real, is_rational
from exactdepth2.precision import ZERO, on_balls

_BOUNDS = ("theorem-3.2", "volume-bound", "neuron-bound")


class OwnRun:
    """A `check.Source`."""

    def __init__(self, settings: Settings, examples: Sequence[Example]) -> None:
        self._settings, self._examples = settings, examples

    def has_block(self) -> Callable[[Gate], bool]:
        """Tells whether a node's block is there at the end. Only a prior can leave one out."""
        if self._settings.prior is None:
            return lambda node: True
        patterns: list[Pattern] = []
        geometry = OwnBlocks(self._settings, patterns)
        with on_balls():
            blocks = geometry.boxes()
            for x, _ in self._examples:
                blocks = geometry.split(blocks, x)
                patterns.append(x)
        present = {(B.projection, B.outputs) for B in blocks}
        return lambda node: (node.inputs, tuple([node(x) for x in patterns])) in present

    def recorder(self, u: Mapping[SignedNode, Rational], is_exact: bool) -> "_OwnRecorder":
        return _OwnRecorder(self._settings, u, is_exact)


class _OwnRecorder(flat.FlatRecorder):
    def __init__(
        self, settings: Settings, u: Mapping[SignedNode, Rational], is_exact: bool
    ) -> None:
        learner = OwnLearner(settings, is_exact)
        self._rule = learner.rule if isinstance(learner.rule, OwnRule) else None
        self._u = u
        self.has_papers_distance = not (self._rule and self._rule.overrides("distance"))
        super().__init__(
            learner,
            settings,
            list(u),
            lambda B, kept: settings.prior is None and has_integer_point(B, kept, settings.C),
            is_uniform=self._rule is None,
        )
        self._unmet |= _unmet(settings, self._rule)

    def play(self, examples: Iterable[tuple[Pattern, Rational]]) -> Ledger:
        ledger = super().play(examples)
        if self.has_papers_distance or "D" in self._unmet:
            return ledger
        changes = [entry.change for entry in ledger.entries if entry.change]
        last = changes[-1].after if changes else ledger.first
        first = before = self._with_potential(ledger.first, last, None)
        entries = []
        for entry in ledger.entries:
            if change := entry.change:
                split = self._with_potential(change.split, last, before)
                after = self._with_potential(change.after, last, split)
                entry = entry._replace(
                    change=change._replace(before=before, split=split, after=after)
                )
                before = after
            entries.append(entry)
        return ledger._replace(first=first, entries=entries)

    def _with_potential(self, moment: Moment, last: Moment, previous: Moment | None) -> Moment:
        """What a step has left alone keeps its formula, and so cancels."""
        assert self._rule
        old = previous.potential if previous and previous.potential else Potential()
        same_weights = previous is not None and previous.last_change == moment.last_change
        same_blocks = previous is not None and [B.vol for B in previous.blocks] == [
            B.vol for B in moment.blocks
        ]
        D = old.D if same_weights and same_blocks else self._evaluate("distance", moment, moment)
        neuron_D = (
            D
            if self._p.neuron
            else old.neuron_D
            if same_weights
            else self._evaluate("distance", moment, last)
        )
        f = None
        if self._rule.overrides("f"):
            f = old.f if same_blocks else self._evaluate("f", moment, moment)
        return moment._replace(potential=Potential(D, f, neuron_D))

    def _evaluate(self, method: str, moment: Moment, finer: Moment) -> Formula:
        """With the weights of `moment`, on the blocks of `finer`."""
        rule, length = self._rule, len(self.key(moment.blocks[0])[1])
        assert rule
        parts: defaultdict[Hashable, list[Rational]] = defaultdict(lambda: [ZERO, ZERO])
        for (node, part), weight in zip(self._u.items(), finer.weights, strict=True):
            parts[weight.block][node.sign] += part
        gain, none = rule.U if rule.is_normalised else 1, [Guarded(ZERO)] * 3
        u = {key: list(map(Guarded, (gain * (p - m), p, m))) for key, (p, m) in parts.items()}

        def evaluate(as_formulas: bool) -> Real:
            weights = {self.key(B): pair(B, as_formulas) for B in moment.blocks}
            blocks = []
            for B in finer.blocks:
                projection, label = key = self.key(B)
                vol = Guarded(named(B.vol) if as_formulas else B.vol)
                seen = [vol, *weights[projection, label[:length]], None, *u.get(key, none)]
                blocks.append(BlockInRule(projection, *seen))
            return rule.potential(method, blocks)

        def pair(B: WeightedBlock, as_formulas: bool) -> list[Guarded]:
            if not as_formulas:
                return [Guarded(B.w_plus), Guarded(B.w_minus)]
            weights = (self.weight(B, sign, moment.last_change) for sign in (0, 1))
            return [Guarded(w if w == 0 else named(w, name)) for _, _, w, name in weights]

        is_exact = all(is_rational(B.w_plus) and is_rational(B.w_minus) for B in moment.blocks)
        return named(evaluate(False), None, lambda: evaluate(True), is_exact)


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
