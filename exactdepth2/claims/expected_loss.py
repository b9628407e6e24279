"""Theorem 4.2 on a finite distribution, by enumerating every sample, query and τ."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import comb
from typing import Unpack

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.arithmetic.enclosure import Enclosure, enclose
from exactdepth2.arithmetic.numbers import Number, brief, integer, rational, sequence
from exactdepth2.arithmetic.reals import ONE, ZERO, Real, decide, ln, total
from exactdepth2.claims.best.fit import fit
from exactdepth2.claims.conversion import batch_terms, conversion, expectation, lookahead_terms
from exactdepth2.claims.functions import functions_of
from exactdepth2.claims.loss_bounds import LossBound, against_the_best, from_smallest_share
from exactdepth2.claims.verdicts import Bracket, Claim, all_hold, not_applicable
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.cells import most_cells
from exactdepth2.learning.batch import batch_settings_to_json, read_batch
from exactdepth2.learning.examples import Example
from exactdepth2.learning.network import activation
from exactdepth2.learning.nodes import TrainingCells
from exactdepth2.learning.rules import Winnow
from exactdepth2.learning.settings import Options, Settings


@dataclass(frozen=True)
class BatchReport:
    """The claims `theorem-4.2` and `conversion`, in which `checked` counts the losses summed.

    `bound` is the theorem's right side at the end of `best_loss` that the verdict rests on: the
    upper if it fails, and otherwise the lower. It is None where no bound is claimed.
    """

    claims: Mapping[str, Claim]
    expected_loss: Enclosure
    bound: Enclosure | None
    best_loss: Bracket
    settings: Mapping[str, object]

    @property
    def holds(self) -> bool:
        """Whether every claim that applies holds."""
        return all_hold(self.claims)


def check_batch(
    xs: Iterable[Iterable[Number]],
    ys: Iterable[Number],
    m: int,
    *,
    masses: Iterable[Number] | None = None,
    **settings: Unpack[Options],
) -> BatchReport:
    """Check Theorem 4.2 for m examples drawn from the rows, uniformly or in proportion to `masses`.

    >>> report = check_batch([[0], [1]], [0, 1], 2, transfer="threshold")
    >>> report.expected_loss, report.claims["theorem-4.2"].verdict
    (Enclosure(1/2), 'holds')
    """
    checked, examples = read_batch(xs, ys, settings)
    return report_batch(checked, examples, m, read_masses(masses, len(examples)))


def read_masses(
    masses: Iterable[object] | None, rows: int, place: Callable[[int], str] = "masses[{}]".format
) -> list[fmpq]:
    """Positive numbers, divided by their sum."""
    given: Sequence[object] = [ONE] * rows if masses is None else sequence(masses, "masses")
    if len(given) != rows:
        raise InputError(f"give one mass for each pattern, not {len(given)} for {rows}")
    numbers = [rational(mass, place(row)) for row, mass in enumerate(given)]
    for row, mass in enumerate(numbers):
        if mass <= 0:
            raise InputError(f"{place(row)}: a mass must be positive, not {brief(mass)}")
    whole = sum(numbers, ZERO)
    return [mass / whole for mass in numbers]


def report_batch(
    settings: Settings, examples: Sequence[Example], m: int, masses: Sequence[fmpq]
) -> BatchReport:
    """As `check_batch`, on checked examples and masses."""
    m, digits = integer(m, "the sample size m", least=1), settings.digits
    _require_enumerable(settings, len(examples), m)
    cells = TrainingCells(settings, (x for x, _ in examples))
    scaled = [Example(cells.scaled(x), y) for x, y in examples]
    functions = list(map(functions_of, cells.projections, cells.arrangements))
    network, lower = fit(settings, scaled, functions, masses)

    def report() -> BatchReport:
        terms = list(batch_terms(settings, examples, masses, m))
        loss = expectation(terms)
        upper = total(
            mass * settings.rule.loss(y, activation(network, x))
            for (x, y), mass in zip(scaled, masses, strict=True)
        )
        theorem, bound = _judge(theorem_4_2(settings, m), loss, lower, upper, len(terms), digits)
        lookahead = list(lookahead_terms(settings, examples, masses, m))
        return BatchReport(
            {"theorem-4.2": theorem, "conversion": conversion(terms, lookahead, digits)},
            enclose(loss, digits),
            bound,
            Bracket(enclose(lower, digits), enclose(upper, digits)),
            batch_settings_to_json(settings),
        )

    return decide(report, digits)


def theorem_4_2(settings: Settings, m: int) -> LossBound | None:
    """L_A(D, m) ≤ multiple·L_opt + overhead: as printed, or from one neuron's bound, over m+1.

    A network's weights go to the nodes with the same outputs on the m+1 patterns, and its expected
    loss on them is m+1 times its loss on the distribution.
    """
    if settings.constants is None:
        return None
    N, d, U, delta = settings.N, settings.d, settings.U, settings.delta
    if settings.profile != "printed" or not settings.rule.printed:
        share = fmpq(1, _most_nodes(settings, m + 1))
        multiple, overhead = from_smallest_share(settings, settings.constants, share)
        return LossBound(multiple, overhead / (m + 1))
    spread = (d + 1) * ln(fmpq(N * m)) / m
    if isinstance(settings.rule, Winnow):
        return LossBound(4 * U / delta, 8 * U / delta**2 * spread)
    if settings.transfer == "logistic":
        return LossBound(fmpq(4, 3), U**2 * spread)
    return LossBound(fmpq(3, 2), fmpq(3, 2) * U**2 * spread)


def _judge(
    bound: LossBound | None, loss: Real, lower: fmpq, upper: Real, terms: int, digits: int
) -> tuple[Claim, Enclosure | None]:
    if bound is None:
        why = "no constants a and b are known for this rate, or for Winnow with U < 1 + δ"
        return not_applicable(why), None
    claim = against_the_best(bound, [loss], lower, [[upper]]).claim(terms, digits)
    right = bound.at(upper if claim.verdict == "fails" else lower)
    return replace(claim, first_failure=None), enclose(right, digits)


def _most_nodes(settings: Settings, patterns: int) -> int:
    return comb(settings.N, settings.d) * most_cells(settings.d, patterns)


def _require_enumerable(settings: Settings, rows: int, m: int) -> None:
    steps = (m + 1) * (_most_nodes(settings, min(rows, m + 1)) + m + 1)
    # The first test keeps the power small.
    if steps > limits.ENUMERATION or rows ** (m + 1) * steps > limits.ENUMERATION:
        raise LimitError(
            f"enumerating the samples of {brief(m)} from {rows:,} rows is past the limit of "
            f"{limits.ENUMERATION:,} steps; use a smaller m, fewer rows or fewer columns"
        )
