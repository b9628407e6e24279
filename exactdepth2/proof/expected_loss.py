"""Theorem 4.2 on a finite distribution, by enumerating every sample, query and τ.

Its proof converts: the batch learner's expected loss is Lookahead Prediction's over m+1. Each side
is enumerated by itself, as a rational combination of losses: the first by the engine, and the
second by `paper/`. Balls cannot prove two sums equal, but equal coefficients on the same losses do.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from math import prod
from typing import Any, ClassVar, NamedTuple, Unpack

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.data.tables import Table, as_table
from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.learn.engine.neuron import OutputNeuron
from exactdepth2.learn.examples import Example, prepare
from exactdepth2.learn.settings import NOT_FOR_BATCH, Options, Settings, shows_settings
from exactdepth2.learn.transfers import require_premises
from exactdepth2.paper import figure3, section4
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.paper.networks import weighted_sum
from exactdepth2.paper.reals import differ, total
from exactdepth2.paper.theorems import theorem_4_2
from exactdepth2.precision import ONE, ZERO, Real, decide
from exactdepth2.proof.case import Case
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


@shows_settings(without=NOT_FOR_BATCH)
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
    m, digits = integer(m, "the sample size m", least=1), settings.digits
    chances = _chances(table, masses)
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


class Situation(NamedTuple):
    """All that determines a loss. Examples are given by their rows."""

    learnt: tuple[int, ...]
    predicted: int
    seen: frozenset[int]
    """All m+1 examples, whose patterns make the nodes."""


class Term(NamedTuple):
    situation: Situation
    coefficient: fmpq
    loss: Real


def batch_terms(
    settings: Settings, examples: Sequence[Example], masses: Sequence[fmpq], m: int
) -> Iterator[Term]:
    """L_A(D, m): a term for each sample of m, each query and each τ."""
    for sample in product(range(len(examples)), repeat=m):
        batch = Batch(settings, [examples[row] for row in sample])
        chance = prod((masses[row] for row in sample), start=ONE)
        for query, (x, y) in enumerate(examples):
            neuron, seen = OutputNeuron(settings.rule, batch.nodes(x)), frozenset((*sample, query))
            for tau in range(m + 1):
                if tau:
                    neuron.trial(*batch.examples[tau - 1], settings.max_blocks)
                loss = settings.rule.transfer.L(y, neuron.weigh(x).z)
                situation = Situation(sample[:tau], query, seen)
                yield Term(situation, chance * masses[query] / (m + 1), loss)


def lookahead_terms(
    settings: Settings, examples: Sequence[Example], masses: Sequence[fmpq], m: int
) -> Iterator[Term]:
    """E L_A(S)/(m+1): a term for each trial of Figure 2, run on the outputs of the nodes of S."""

    @cache
    def hidden_outputs(seen: frozenset[int]) -> dict[int, Pattern]:
        boxes = figure3.boxes(settings.N, settings.d, 1, FastPolyhedron)
        polyhedra = section4.polyhedra(boxes, [examples[row].x for row in seen])
        return dict(zip(seen, section4.hidden_outputs(polyhedra), strict=True))

    for rows in product(range(len(examples)), repeat=m + 1):
        seen, labels = frozenset(rows), [examples[row].y for row in rows]
        trials = section4.lookahead(settings.rule, [hidden_outputs(seen)[r] for r in rows], labels)
        chance = prod((masses[row] for row in rows), start=ONE)
        for t, (row, y, trial) in enumerate(zip(rows, labels, trials, strict=True)):
            loss = settings.rule.transfer.L(y, trial.z)
            yield Term(Situation(rows[:t], row, seen), chance / (m + 1), loss)


def expectation(terms: Iterable[Term]) -> Real:
    return total(term.coefficient * term.loss for term in terms)


def conversion(batch: Sequence[Term], lookahead: Sequence[Term], digits: int) -> Claim:
    """It holds if each situation has one loss, and the same coefficient on both sides."""
    balance: defaultdict[Situation, fmpq] = defaultdict(fmpq)
    losses: dict[Situation, Real] = {}
    note = ""
    for side, terms in ((1, batch), (-1, lookahead)):
        for situation, coefficient, loss in terms:
            balance[situation] += side * coefficient
            if differ(loss, losses.setdefault(situation, loss)):
                note = "the same examples and nodes gave two different losses"
    if any(balance.values()):
        note = "the two sides give a loss different coefficients"
    left, right = (enclose(expectation(terms), digits) for terms in (batch, lookahead))
    return Claim(
        "fails" if note else "holds", len(batch), relation="=", left=left, right=right, note=note
    )
