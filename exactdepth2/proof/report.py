"""The result of `check`: the findings, rounded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import shortened
from exactdepth2.learn.networks import network_to_json
from exactdepth2.learn.record import Ledger
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.reals import Real
from exactdepth2.proof.formatting import claims_to_json, figure, outward, plain, span, written
from exactdepth2.proof.judge import Evidence, Findings, figures, judge
from exactdepth2.proof.own_claims import OwnClaim, judge_own
from exactdepth2.proof.report_table import Sheet
from exactdepth2.proof.verdicts import Bracket, Claim, all_hold, claim_of, counted, rounded
from exactdepth2.rationals import fraction, significant

_LEFT_OUT = {"total_loss", "comparator_total_loss", "D_first", "f_first"}
_LEFT_OUT |= {"neuron_D_first", "neuron_D_before", "neuron_D_after"}
"""Fields of the paper's row that are no column of the ledger."""
_UNDER_THEIR_OWN_NAMES = ["bound", "bound_used", "overhead_used", "separation"]
_UNDER_THEIR_OWN_NAMES += ["smallest_block_bound", "smallest_block"]


@dataclass(frozen=True, repr=False)
class Report:
    """The result of `check`.

    `claims` is by claim id. `comparator` is a network in the stored form, which `against` takes.
    `bound` is Theorem 3.2's, or the neuron's, at `best_loss.lower`, and `bound_used` is the total
    loss over it. `smallest_block_bound` puts the run's own `smallest_block` in place of Lemma 3.4.
    The bound is a multiple of L_opt plus an overhead, and `overhead_used` is the part of the second
    that the run certainly needed. For Winnow, `separation` gives the reading that the comparator
    meets, and that the witness does. `tolerance` is None unless the learner's numbers were rounded.
    `ledger` has a row for each trial, with both sides of every claim. Printing a report gives the
    command's table.
    """

    claims: Mapping[str, Claim]
    total_loss: Enclosure
    comparator_loss: Enclosure
    best_loss: Bracket
    bound: Enclosure | None
    bound_used: Enclosure | None
    overhead_used: Enclosure | None
    smallest_block_bound: Enclosure | None
    block_count: int
    comparator: Mapping[str, object]
    settings: Mapping[str, object]
    smallest_block: Mapping[str, object] | None
    separation: Mapping[str, str | None] | None
    tolerance: Fraction | None
    ledger: Sequence[Mapping[str, object]]

    @property
    def holds(self) -> bool:
        """Whether every claim that applies holds."""
        return all_hold(self.claims)

    def to_dict(self) -> dict[str, Any]:
        """What `check --json` prints, less its `format`, `version` and `complete`."""
        settings, ends = self.settings, outward(self.best_loss)
        return plain(
            {
                "settings": {**settings, "digits": self.total_loss.digits},
                "claims": claims_to_json(self.claims),
                "total_loss": written(self.total_loss, settings),
                "comparator_loss": written(self.comparator_loss, settings),
                "best_loss": {name: written(end, settings) for name, end in ends.items()},
                **{name: getattr(self, name) for name in _UNDER_THEIR_OWN_NAMES},
                "blocks": self.block_count,
                "comparator": self.comparator,
            }
            | ({} if self.tolerance is None else {"tolerance": self.tolerance})
        )

    def __str__(self) -> str:
        return sheet_of(self).text()

    def __repr__(self) -> str:
        return f"<Report: {counted(self.claims)}; total loss {figure(self.total_loss)}>"

    def _repr_html_(self) -> str:
        return sheet_of(self).html()


def sheet_of(report: Report) -> Sheet:
    has_blocks, smallest = report.settings["model"] != "neuron", report.smallest_block
    figures = {
        "Hidden nodes"
        if report.settings["model"] == "lookahead"
        else "Blocks": f"{report.block_count:,}" if has_blocks and report.block_count else "",
        "Smallest block": _named(smallest) if smallest else "",
        "Total loss": figure(report.total_loss),
        "Comparator's loss": figure(report.comparator_loss),
        "Best loss, L_opt": span(report.best_loss),
        "Bound on the loss": figure(report.bound),
        "Part of it used": figure(report.bound_used),
        "Part of its overhead used": figure(report.overhead_used),
        "Bound from the smallest block": figure(report.smallest_block_bound),
        "Separation": ", ".join(f"{who} {how}" for who, how in (report.separation or {}).items()),
    }
    footnote = ""
    if report.tolerance is not None:
        footnote = (
            "The client's numbers were rounded, so these verdicts have a tolerance of "
            f"{significant(report.tolerance, 6):g}."
        )
    sheet = Sheet(report.settings, report.claims, figures, footnote=footnote)
    is_users = report.tolerance is not None or report.settings.keys() & {"rule", "prior"}
    if is_users and report.settings["profile"] != "printed":
        return sheet._replace(on_failure="docs/audit.md says what each failure suggests.")
    return sheet


def _named(block: Mapping[str, Any]) -> str:
    label = f", label {shortened(block['label'])}" * bool(block["label"])
    return f"volume {significant(block['volume'], 6):g}, inputs {list(block['inputs'])}{label}"


def report_on(
    settings: Settings,
    ledger: Ledger,
    evidence: Evidence,
    constants: Constants | None,
    ledger_digits: int | None,
    is_last: bool,
    claims: Mapping[str, OwnClaim] | None = None,
) -> Report:
    """Judge at the current precision. Without `ledger_digits` the report's ledger is left empty."""
    found = judge(settings, ledger, evidence, constants, bool(claims) or ledger_digits is not None)
    for name, claim in (claims or {}).items():
        found.tallies[name] = judge_own(name, claim, _cells(settings, ledger, found))
    verdicts = {}
    for name, tally in found.tallies.items():
        verdicts[name] = claim_of(tally, settings.digits, is_last)
        if tally.counterexample is not None:
            network = network_to_json(tally.counterexample, settings)
            verdicts[name] = replace(verdicts[name], counterexample=network)
    real, smallest = partial(enclose, digits=settings.digits), ledger.smallest_block
    reals: dict[str, Any] = {
        name: None if x is None else real(x) for name, x in figures(found, evidence.lower).items()
    }
    rows = _cells(settings, ledger, found)
    return Report(
        claims=verdicts,
        **reals,
        best_loss=Bracket(real(evidence.lower), real(found.upper)),
        block_count=ledger.last_blocks,
        comparator=network_to_json(evidence.comparator, settings),
        settings=settings.to_json_with(constants),
        smallest_block=smallest and smallest._asdict() | {"volume": fraction(smallest.volume)},
        separation=found.separation,
        tolerance=ledger.tolerance and fraction(ledger.tolerance),
        ledger=[] if ledger_digits is None else [_rounded(r, ledger_digits, is_last) for r in rows],
    )


def _cells(settings: Settings, ledger: Ledger, found: Findings) -> Iterator[dict[str, Real]]:
    """Each trial's row, before it is rounded. It has all that the paper's inequalities read."""
    blocks, smallest = ledger.first_blocks, None
    if settings.neuron or settings.lookahead:
        smallest = 1
    elif ledger.smallest_block:  # until the first cut, a box
        first = next(iter((ledger.censuses or {}).values()), None)
        smallest = min(census.box for census in first) if first else ledger.smallest_block.volume
    for t, entry in zip(found.rows, ledger.entries, strict=True):
        blocks = entry.change.blocks if entry.change else blocks
        if censuses := (ledger.censuses or {}).get(t.trial):
            smallest = min(census.smallest for census in censuses)
        row = t._asdict() | {"blocks": blocks, "smallest_volume": smallest}
        for name, tally in found.tallies.items():
            row[f"{name}.left"], _, row[f"{name}.right"] = tally.sides.get(t.trial, (None,) * 3)
        yield row


def _rounded(row: dict[str, Real], digits: int, is_last: bool) -> dict[str, object]:
    def cell(name: str, number: Real) -> object:
        if number is None or name in ("trial", "blocks"):
            return number
        is_rational = name in ("label", "smallest_volume")
        return fraction(number) if is_rational else rounded(number, digits, is_last)

    return {name: cell(name, number) for name, number in row.items() if name not in _LEFT_OUT}
