"""From a ledger to the rows that the paper's inequalities take: D, f and the losses, by trial."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

from exactdepth2.learn.record import Ledger, Moment, Potential, Weight
from exactdepth2.learn.ties import Formula, named
from exactdepth2.paper import inequalities
from exactdepth2.paper.algorithm import LearningRule
from exactdepth2.paper.inequalities import Row
from exactdepth2.paper.networks import SignedNode
from exactdepth2.paper.reals import Rational, Real, differ, is_rational, ratio

_Terms: TypeAlias = Sequence[tuple[Rational, Weight, Rational]]
"""u, the weight, and the volume to take it with."""


def distance(rule: LearningRule, terms: _Terms, moment: Moment) -> Formula:
    """The paper's D. It is evaluated on enclosures, and on formulas only to settle a tie."""

    def evaluate(lift: Callable[[Real, Hashable], Real]) -> Real:
        plain = [(u, lift(weight.w, weight.name), vol) for u, weight, vol in terms]
        if rule.is_normalised:
            return inequalities.D(plain)
        return inequalities.D_unnormalised(
            plain, lift(moment.weight_sum, ("Σ", moment.last_change))
        )

    is_exact = all(is_rational(weight.w) for _, weight, _ in terms)
    return named(evaluate(lambda w, _: w), None, lambda: evaluate(named), is_exact)


class _Potentials:
    """D and f at one moment after another. What has not changed keeps its formula."""

    def __init__(self, rule: LearningRule, u: Mapping[SignedNode, Rational]) -> None:
        self._rule, self._u = rule, u
        self._previous: Moment | None = None
        self._potential = Potential()

    def at(self, moment: Moment) -> Potential:
        if moment.potential:
            return moment.potential
        (D, f, _), previous = self._potential, self._previous
        pairs = list(zip(moment.weights, previous.weights, strict=True)) if previous else []
        # A name is believed only as far as the enclosures agree with it.
        same_weights = (
            previous is not None
            and moment.last_change == previous.last_change
            and not differ(moment.weight_sum, previous.weight_sum)
            and all(a.name == b.name and not differ(a.w, b.w) for a, b in pairs)
        )
        if not previous or any(a.block != b.block or a.vol != b.vol for a, b in pairs):
            blocks = self._blocks = self._by_block(moment)
            f = named(
                inequalities.f([(u, None, vol) for u, _, vol in blocks]),
                definition=lambda: inequalities.f([(u, None, named(vol)) for u, _, vol in blocks]),
                is_from_rationals=True,
            )
            D = None
        if D is None or not same_weights:
            D = self._distance(moment)
        self._previous, self._potential = moment, Potential(D, f, D)
        return self._potential

    def refined(self, moment: Moment, potential: Potential) -> Potential:
        """An earlier moment's potential, with `neuron_D` over the blocks as they are now."""
        return moment.potential or potential._replace(neuron_D=self._distance(moment))

    def _by_block(self, moment: Moment) -> list[tuple[Rational, int, Rational]]:
        """u±(B), the place of w±(B) in a moment, and vol(B). Nodes that share a block add up."""
        u: defaultdict[Hashable, Rational] = defaultdict(int)
        places = {}
        for i, ((node, part), weight) in enumerate(
            zip(self._u.items(), moment.weights, strict=True)
        ):
            u[weight.block, node.sign] += part
            places[weight.block, node.sign] = i
        return [(u[key], i, moment.weights[i].vol) for key, i in places.items()]

    def _distance(self, moment: Moment) -> Formula:
        terms = [(u, moment.weights[i], vol) for u, i, vol in self._blocks]
        return distance(self._rule, terms, moment)


def rows(
    ledger: Ledger,
    rule: LearningRule,
    u: Mapping[SignedNode, Rational] | None,
    z_stars: Sequence[Rational],
) -> Iterator[Row]:
    """For a comparator with the expansion `u` and these sums. Without `u` there is no D or f.

    A row needs no later entry. On trial t, the one neuron of (1) and (2) has as its inputs the
    blocks that t trials have made; finer ones would add the same constant to each D.
    """
    potentials = None if u is None else _Potentials(rule, u)
    at = potentials.at if potentials else lambda _: Potential()
    first = after = at(ledger.first)
    ours = theirs = ratio(0)
    were_alike = True
    for t, (entry, z_star) in enumerate(zip(ledger.entries, z_stars, strict=True), 1):
        before = split = after
        if change := entry.change:
            before, split, after = map(at, (change.before, change.split, change.after))
            if potentials and after.f is not before.f:  # the comparator's blocks have changed
                first = potentials.refined(ledger.first, first)
                before = potentials.refined(change.before, before)
        # Equal sums have equal losses. With one name these cancel where a = b.
        is_alike = entry.z == z_star
        were_alike &= is_alike
        their_loss = entry.loss if is_alike else rule.transfer.L(entry.y, z_star)
        ours, theirs = ours + entry.loss, theirs + their_loss
        yield Row(
            t,
            entry.y,
            entry.prediction,
            named(entry.loss, ("L", t)),
            named(their_loss, ("L" if is_alike else "L*", t)),
            named(ours, ("L_A", t)),
            named(theirs, ("L_A" if were_alike else "L_u", t)),
            *(first.D, before.D, split.D, after.D),
            *(first.f, before.f, after.f),
            *(first.neuron_D, before.neuron_D, after.neuron_D),
        )
