"""The result of `check`: the findings, rounded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from exactdepth2.arguments.networks import network_to_json
from exactdepth2.arguments.settings import Settings
from exactdepth2.arithmetic.enclosure import Enclosure, enclose
from exactdepth2.arithmetic.numbers import fraction
from exactdepth2.checks.verdicts import Bracket, Claim, all_hold, claim_of, rounded
from exactdepth2.claims.judge import Evidence, Findings, judge
from exactdepth2.ledger.entries import Ledger
from exactdepth2.ledger.ties import value
from exactdepth2.paper.algorithm import Constants

_COLUMNS = ("prediction", "loss", "comparator_loss")
_COLUMNS_OF_THE_PROOF = ("D_before", "D_split", "D_after", "f_before", "f_after")


@dataclass(frozen=True)
class Report:
    """The result of `check`.

    `claims` is by claim id. `comparator` is a network in the stored form, which `against` takes.
    `bound` is Theorem 3.2's, or the neuron's, at `best_loss.lower`, and `bound_used` is the total
    loss over it. `smallest_block_bound` puts the run's own `smallest_block` in place of Lemma 3.4.
    `ledger` has a row for each trial, with both sides of every claim.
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
    smallest_block: Mapping[str, object] | None
    ledger: Sequence[Mapping[str, object]] = field(repr=False)

    @property
    def holds(self) -> bool:
        """Whether every claim that applies holds."""
        return all_hold(self.claims)


def report_on(
    settings: Settings,
    ledger: Ledger,
    evidence: Evidence,
    constants: Constants | None,
    ledger_digits: int | None,
    is_last: bool,
) -> Report:
    """Judge at the current precision. Without `ledger_digits` the report's ledger is left empty."""
    found, lower = (
        judge(settings, ledger, evidence, constants, ledger_digits is not None),
        evidence.lower,
    )
    claims = {}
    for name, tally in found.tallies.items():
        claims[name] = claim_of(tally, settings.digits, is_last)
        if tally.counterexample is not None:
            network = network_to_json(tally.counterexample, settings)
            claims[name] = replace(claims[name], counterexample=network)
    figure, loss = partial(enclose, digits=settings.digits), value(found.rows[-1].total_loss)
    bound, own_bound, smallest = found.bound, found.smallest_block_bound, ledger.smallest_block
    counts = [len(settings.projections), *(e.change.blocks for e in ledger.entries if e.change)]
    return Report(
        claims=claims,
        total_loss=figure(loss),
        comparator_loss=figure(value(found.rows[-1].comparator_total_loss)),
        best_loss=Bracket(figure(lower), figure(found.upper)),
        bound=figure(bound.at(lower)) if bound else None,
        bound_used=figure(loss / bound.at(lower)) if bound else None,
        smallest_block_bound=figure(own_bound.at(lower)) if own_bound else None,
        block_count=counts[-1],
        comparator=network_to_json(evidence.comparator, settings),
        settings=settings.to_json_with(constants),
        smallest_block=smallest and smallest._asdict() | {"volume": fraction(smallest.volume)},
        ledger=[]
        if ledger_digits is None
        else _rows(settings, ledger, found, ledger_digits, is_last),
    )


def _rows(
    settings: Settings, ledger: Ledger, found: Findings, digits: int, is_last: bool
) -> list[Mapping[str, object]]:
    figure = partial(rounded, digits=digits, is_last=is_last)
    potential = lru_cache(maxsize=8)(figure)  # D and f stand in several cells
    rows: list[Mapping[str, object]] = []
    blocks = len(settings.projections)
    smallest = fraction(settings.box_volume) if settings.neuron or ledger.smallest_block else None
    for t, entry in zip(found.rows, ledger.entries, strict=True):
        blocks = entry.change.blocks if entry.change else blocks
        if censuses := (ledger.censuses or {}).get(t.trial):
            smallest = fraction(min(census.smallest for census in censuses))
        row: dict[str, object] = {"trial": t.trial, "label": fraction(t.label)}
        row |= {name: figure(getattr(t, name)) for name in _COLUMNS}
        row |= {name: potential(getattr(t, name)) for name in _COLUMNS_OF_THE_PROOF}
        row |= {"blocks": blocks, "smallest_volume": smallest}
        for name, tally in found.tallies.items():
            left, _, right = tally.sides.get(t.trial, (None, None, None))
            row[f"{name}.left"], row[f"{name}.right"] = figure(left), figure(right)
        rows.append(row)
    return rows
