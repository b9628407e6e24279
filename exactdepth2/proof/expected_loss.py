"""Theorem 4.2 on a finite distribution, by enumerating every sample, query and τ."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.data.tables import Table, as_table
from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.examples import prepare
from exactdepth2.learn.settings import Options, Settings, shows_settings
from exactdepth2.learn.transfers import require_premises
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.paper.networks import weighted_sum
from exactdepth2.paper.reals import total
from exactdepth2.paper.theorems import theorem_4_2
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.proof.case import Case
from exactdepth2.proof.conversion import batch_terms, conversion, expectation, lookahead_terms
from exactdepth2.proof.formatting import claims_to_json, describe, figure, outward, plain, span
from exactdepth2.proof.loss_bounds import BestLoss, Rival, against_the_best
from exactdepth2.proof.premises import separation
from exactdepth2.proof.report_table import Verdicts
from exactdepth2.proof.verdicts import Bracket, Claim, claim_of
from exactdepth2.proof.witnesses import search_ahead
from exactdepth2.rationals import Number, brief, integer, rational, sequence

_NO_CONSTANTS = "no constants a and b are known for this rate, or for Winnow with U < 1 + δ"


@dataclass(frozen=True, repr=False)
class BatchReport(Verdicts):
    """The claims `theorem-4.2` and `conversion`, in which `checked` counts the losses summed.

    `bound` is the theorem's right side at the end of `best_loss` that the verdict rests on: the
    upper if it fails, and otherwise the lower. It is None where no bound is claimed. For
    Winnow, `separation` is the reading that the best network found meets.
    """

    expected_loss: Enclosure
    bound: Enclosure | None
    separation: str | None
    m: int

    _COUNTED: ClassVar = "losses"

    def to_dict(self) -> dict[str, Any]:
        """What `expected --json` prints, less its `format` and `version`."""
        return plain(
            {
                "settings": {**self.settings, "m": self.m, "digits": self.expected_loss.digits},
                "claims": claims_to_json(self.claims),
                "expected_loss": self.expected_loss,
                "best_loss": outward(self.best_loss),
                "bound": self.bound,
                "separation": self.separation,
            }
        )

    def _heading(self) -> str:
        return describe({**self.settings, "m": self.m})

    def _figures(self) -> dict[str, str]:
        return {
            "Expected loss": figure(self.expected_loss),
            "Best loss, L_opt": span(self.best_loss),
            "Bound on the loss": figure(self.bound),
            "Separation": self.separation or "",
        }


@shows_settings(without=("range", "box", "neuron", "rule", "prior"))
def check_batch(
    xs: Table | Iterable[Iterable[Number]],
    ys: Iterable[Number] | None = None,
    m: int | None = None,
    *,
    masses: Iterable[Number] | None = None,
    scale: Number | None = None,
    **options: Unpack[Options],
) -> BatchReport:
    """Check Theorem 4.2 for m examples drawn from the rows, uniformly or in proportion to `masses`.

    With a table, write `check_batch(table, m=2)`; its own masses are the default.

    >>> report = check_batch([[0], [1]], [0, 1], 2, transfer="threshold")
    >>> report.expected_loss, report.claims["theorem-4.2"].verdict
    (Enclosure(1/2), 'holds')
    """
    table = as_table(xs, ys, scale=scale, labelled=True)
    settings, examples = prepare(table, options, "batch")
    m, digits, chances = (
        integer(m, "the sample size m", least=1),
        settings.digits,
        _chances(table, masses),
    )
    _require_enumerable(settings, len(examples), m)
    require_premises(settings.rule.transfer, settings.U, (y for _, y in examples))
    network, lower, _ = search_ahead(Case(settings, examples), chances).evidence.best

    def report(_: object) -> BatchReport:
        rule, z_stars = settings.rule, [weighted_sum(network, x) for x, _ in examples]
        terms = list(batch_terms(settings, examples, chances, m))
        loss, best = expectation(terms), BestLoss(1)
        rows = zip(chances, examples, z_stars, strict=True)
        upper = total(mass * rule.transfer.L(y, z) for mass, (_, y), z in rows)
        reading = separation(network, z_stars, settings)
        best.add(Rival([upper], reading), lower)
        theorem, bound = Claim("not-applicable", note=_NO_CONSTANTS), None
        if rule.constants:
            stated = theorem_4_2(settings, rule.constants, m)
            tally = against_the_best(stated, {1: loss}, best, lower, rule.is_printed)
            theorem = replace(claim_of(tally, digits), checked=len(terms), first_failure=None)
            bound = enclose(tally.sides[1].right, digits)
        lookahead = list(lookahead_terms(settings, examples, chances, m))
        return BatchReport(
            {"theorem-4.2": theorem, "conversion": conversion(terms, lookahead, digits)},
            {**settings.to_batch_json(), **table.layout.stated()},
            Bracket(enclose(lower, digits), enclose(upper, digits)),
            enclose(loss, digits),
            bound,
            reading,
            m,
        )

    return decide(report, digits)


def _chances(table: Table, masses: Iterable[Number] | None) -> list[fmpq]:
    """The masses, which must be positive, divided by their sum."""
    place = table.mass_place if masses is None else "masses[{}]".format
    given = table.masses or [ONE] * len(table) if masses is None else sequence(masses, "masses")
    if len(given) != len(table):
        raise InputError(f"give one mass for each pattern, not {len(given)} for {len(table)}")
    numbers = [rational(mass, f"masses[{row}]") for row, mass in enumerate(given)]
    for row, mass in enumerate(numbers):
        if mass <= 0:
            raise InputError(f"{place(row)}: a mass must be positive, not {brief(mass)}")
    whole = sum(numbers, ZERO)
    return [mass / whole for mass in numbers]


def _require_enumerable(settings: Settings, rows: int, m: int) -> None:
    steps = (m + 1) * (len(settings.projections) * most_cells(settings.d, min(rows, m + 1)) + m + 1)
    # The first test keeps the power small.
    if steps > limits.ENUMERATION or rows ** (m + 1) * steps > limits.ENUMERATION:
        raise LimitError(
            f"enumerating the samples of {brief(m)} from {rows:,} rows is past the limit of "
            f"{limits.ENUMERATION:,} steps; use a smaller m, fewer rows or fewer columns"
        )
