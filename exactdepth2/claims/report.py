"""The result of `check`: an audit's tallies as verdicts, and its figures rounded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from flint import arb

from exactdepth2.arithmetic.enclosure import Enclosure, enclose
from exactdepth2.arithmetic.numbers import text
from exactdepth2.arithmetic.reals import Real
from exactdepth2.claims.audit import Audit, Tallies
from exactdepth2.claims.verdicts import Bracket, Claim, all_hold, not_applicable
from exactdepth2.learning.network import network_to_json

CLAIMS = (
    *("1", "1-all", "2", "3-4", "5", "6", "7-8"),
    *("lemma-3.3", "lemma-3.4", "lemma-3.5", "theorem-3.2", "neuron-bound", "volumes", "weights"),
)


@dataclass(frozen=True)
class Curves:
    """Figures by trial, as floats for drawing. No verdict depends on them."""

    loss: Sequence[float]
    comparator_loss: Sequence[float]
    bound: Sequence[float]
    slacks: Mapping[str, Mapping[int, float]]
    failures: Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Report:
    """The result of `check`.

    `claims` is by claim id. `comparator` is a network in the stored form, which `against` takes.
    `bound` is Theorem 3.2's, or the neuron's, at `best_loss.lower`, and `bound_used` is the total
    loss over it. `smallest_block_bound` puts the run's own smallest block in place of Lemma 3.4.
    """

    claims: Mapping[str, Claim]
    total_loss: Enclosure
    comparator_loss: Enclosure
    best_loss: Bracket
    bound: Enclosure | None
    bound_used: Enclosure | None
    smallest_block_bound: Enclosure | None
    block_count: int
    comparator: Mapping[str, object]
    settings: Mapping[str, object]
    _curves: Curves = field(repr=False, compare=False)

    @property
    def holds(self) -> bool:
        """Whether every claim that applies holds."""
        return all_hold(self.claims)


def report_on(audit: Audit, tallies: Tallies, last_try: bool) -> Report:
    settings, loss, trials = audit.settings, audit.losses[-1], len(audit.records)
    rounded = partial(enclose, digits=settings.digits)
    claims = {
        name: not_applicable(tally)
        if isinstance(tally := tallies[name], str)
        else tally.claim(trials, settings.digits, last_try)
        for name in CLAIMS
        if name in tallies
    }
    bound, own_bound = audit.bound, audit.smallest_block_bound
    changes = [record.change for record in audit.records if record.change]
    a, b = map(text, audit.constants) if audit.constants else (None, None)
    return Report(
        claims=claims,
        total_loss=rounded(loss),
        comparator_loss=rounded(audit.comparator_losses[-1]),
        best_loss=Bracket(rounded(audit.lower), rounded(audit.upper)),
        bound=rounded(bound.at(audit.lower)) if bound else None,
        bound_used=rounded(loss / bound.at(audit.lower)) if bound else None,
        smallest_block_bound=rounded(own_bound.at(audit.lower)) if own_bound else None,
        block_count=changes[-1].blocks if changes else len(settings.projections),
        comparator=network_to_json(audit.comparator, settings),
        settings=settings.to_json() | {"a": a, "b": b},
        _curves=_curves(audit, tallies),
    )


def _curves(audit: Audit, tallies: Tallies) -> Curves:
    def drawn(value: Real) -> float:
        return float(arb(value))

    slacks = {name: tally.slacks for name, tally in tallies.items() if not isinstance(tally, str)}
    return Curves(
        loss=[drawn(loss) for loss in audit.losses],
        comparator_loss=[drawn(loss) for loss in audit.comparator_losses],
        bound=[drawn(audit.bound.at(loss)) for loss in audit.witness_losses] if audit.bound else [],
        slacks={name: {t: drawn(s) for t, s in slacks[name].items()} for name in slacks},
        failures={name: [t for t, s in slacks[name].items() if s < 0] for name in slacks},
    )
