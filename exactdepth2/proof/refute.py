"""The search for a small counterexample to inequality (1).

(1) is about one neuron, and a depth-two run is one neuron over its blocks, so the search is over
Figure 2's neuron. Each sequence repeats one pattern. So z* is the same on every trial, and a
comparator that is separated on the last trial is separated on all of them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import gcd
from typing import NamedTuple

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.engine.run import Run
from exactdepth2.learn.examples import Example, admits
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.inequalities import inequality_1
from exactdepth2.paper.networks import Network, Wire, weighted_sum
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.proof import by_the_paper
from exactdepth2.proof.check import check_examples
from exactdepth2.proof.judge import Evidence
from exactdepth2.proof.premises import NO_CONSTANTS, unmet_separation
from exactdepth2.proof.tally import tally_of
from exactdepth2.proof.verdicts import Claim
from exactdepth2.proof.worst_case import for_all_comparators
from exactdepth2.rationals import brief, rational

NORMS = ("1", "2", "1/2", "3", "4", "8", "1/10", "16", "100")
"""The values of U to try, simplest first."""

_GRADIENT_TRIALS = 6
_WINNOW_TRIALS = 20
_WINNOW_BITS = 300
"""Exact weights grow by the length of α on each mistake, so a long α gets fewer trials."""
_WINNOW_INPUTS = 8


class Candidate(NamedTuple):
    settings: Settings
    constants: Constants
    examples: Sequence[Example]


@dataclass(frozen=True)
class Refutation:
    case: Candidate
    network: Network
    claim: Claim
    """What `check` says of (1) for this comparator."""
    evidence: Evidence


class Search(NamedTuple):
    counterexample: Refutation | None
    norms: Sequence[fmpq]
    sequences: int
    """How many were tried, each against every comparator."""


def refute(options: Options, constants: Constants | None = None) -> Search:
    """Find the first failure of (1), by trials, inputs, and simplicity of U, labels and comparator.

    Constants depend on U, so U is searched only if neither it nor they are given.

    >>> case = refute({"profile": "printed"}).counterexample.case
    >>> case.settings.U, case.examples
    (1, [Example(x=(1,), y=2/3)])
    """
    options = options | Options(neuron=True)
    resolve(1, options)  # its messages name the setting at fault
    _require_short_numbers(options, constants)
    is_fixed = "norm" in options or constants is not None
    choices = [options] if is_fixed else [options | Options(norm=U) for U in NORMS]
    cases: list[Candidate] = []
    for choice in choices:
        settings = resolve(1, choice)
        if claimed := constants or settings.rule.constants:
            if settings.rule.is_mistake_driven:
                cases += _runs_of_mistakes(choice, claimed)
            else:
                cases += (Candidate(settings, claimed, run) for run in _runs_on_one_input(settings))
    if not cases:
        raise InputError(*NO_CONSTANTS.split("; "))
    norms = sorted({case.settings.U for case in cases})
    cases.sort(key=lambda case: (len(case.examples), case.settings.N))
    for tried, case in enumerate(cases, 1):
        network = decide(partial(_failing_comparator, case), _working_digits(case))
        if network is not None:
            kept: list[Evidence] = []
            run = case.settings, case.examples, network, case.constants
            claim = check_examples(*run, keep=kept.append).claims["1"]
            if claim.verdict == "fails":
                return Search(Refutation(case, network, claim, *kept), norms, tried)
    return Search(None, norms, len(cases))


def simplest(inside: fmpq, accepts: Callable[[fmpq], bool]) -> fmpq:
    """The simplest rational in an interval that `accepts` describes, and that holds `inside`.

    It is the first on the Stern–Brocot path to `inside`, whose straight stretches are bisected.

    >>> simplest(fmpq(314159, 100000), lambda q: fmpq(314, 100) < q < fmpq(315, 100))
    22/7
    """
    if inside == 0 or accepts(ZERO):
        return ZERO
    rest = abs(inside)
    p, q, next_p, next_q = 0, 1, 1 if inside > 0 else -1, 0
    while True:
        low, high = 0, int(rest.floor())
        end = fmpq(p + high * next_p, q + high * next_q)
        if high and (end == inside or accepts(end)):
            break
        p, q, next_p, next_q = next_p, next_q, p + high * next_p, q + high * next_q
        rest = 1 / (rest - high)
    while high - low > 1:
        middle = (low + high) // 2
        is_inside = accepts(fmpq(p + middle * next_p, q + middle * next_q))
        low, high = (low, middle) if is_inside else (middle, high)
    return fmpq(p + high * next_p, q + high * next_q)


def _failing_comparator(case: Candidate, _: object) -> Network | None:
    """The simplest comparator near the worst one, if (1) fails on the last trial."""
    settings, constants, examples = case
    tally = for_all_comparators(
        by_the_paper.ledger(settings, examples, []).entries[-1:], settings, constants
    )
    if tally.counterexample is None:
        return None

    def fails(u: fmpq) -> bool:
        if abs(u) > settings.U or unmet_separation([u], settings):
            return False
        last = by_the_paper.rows(settings, examples, [(Wire(0), u)])[-1]
        return tally_of({1: inequality_1(last, *constants)}).failure is not None

    worst = weighted_sum(tally.counterexample, examples[-1].x)
    return [(Wire(0), simplest(worst, fails))]


def _runs_of_mistakes(options: Options, constants: Constants) -> Iterator[Candidate]:
    """Winnow errs on one pattern until the label turns, and from there its weights would cycle.

    Only a mistake can break (1), and only the fraction of inputs that are 1 moves the prediction.
    """
    for k in range(1, _WINNOW_INPUTS + 1):
        settings = resolve(k, options)
        trials = min(_WINNOW_TRIALS, 1 + _WINNOW_BITS // settings.rule.rate.height_bits())
        for ones in (ones for ones in range(1, k + 1) if gcd(ones, k) == 1):
            x, run = (ONE,) * ones + (ZERO,) * (k - ones), Run(settings)
            examples: list[Example] = []
            while len(examples) < trials and len(set(examples)) < 2:
                examples = [*examples, Example(x, 1 - rational(run.predict(x).lower))]
                run.update(examples[-1])
                yield Candidate(settings, constants, examples)


def _runs_on_one_input(settings: Settings) -> Iterator[list[Example]]:
    """At a given z, a single input equal to 1 gives the least progress and the widest range of z*.

    The constants are sharp for small errors at z = 0, so the first trial has labels on every
    scale. Longer runs repeat a label to move z, and then try another. Every transfer is symmetric
    about z = 0, so the first label is above φ(0).
    """
    U, centre = settings.U, rational(Run(settings).predict((ZERO,)).lower)
    decade, errors = fmpq(10) ** len(str(U.ceil())) * 100, []
    while decade * 10**6 > min(ONE, U, 1 / settings.rule.rate):
        errors += [decade / 5, decade / 2, decade]
        decade /= 10
    first = _labels(settings, _fractions(10) + [centre + error for error in errors])
    yield from ([Example((ONE,), y)] for y in first if y > centre)
    later = _labels(settings, [*_fractions(3), U, -U, fmpq(1, 100), fmpq(99, 100)])
    leads = sorted({next(y for y in later if y > centre), max(later)}, key=_complexity)
    for repeats, lead, last in product(range(1, _GRADIENT_TRIALS), leads, later):
        yield [Example((ONE,), y) for y in [lead] * repeats + [last]]


def _fractions(largest: int) -> list[fmpq]:
    return [fmpq(p, q) for p in range(-largest, largest + 1) for q in range(1, largest + 1)]


def _labels(settings: Settings, values: Sequence[fmpq]) -> list[fmpq]:
    """Those strictly inside the transfer's range, as Figure 2 asks, simplest first."""
    inner = {y for y in values if all(admits(settings, y + fmpq(s, 100 * y.q)) for s in (-1, 1))}
    return sorted(inner, key=_complexity)


def _complexity(value: fmpq) -> tuple[int, int, fmpq]:
    return int(max(abs(value.p), value.q)), int(value.q), -value


def _working_digits(case: Candidate) -> int:
    """Enough to see a slack whose terms are squares of the case's smallest and largest numbers."""
    numbers = (case.settings.U, case.settings.rule.rate, *case.constants, case.examples[-1].y)
    return max(number.height_bits() for number in numbers)


def _require_short_numbers(options: Options, constants: Constants | None) -> None:
    given = [options.get("norm"), options.get("delta"), options.get("rate"), *(constants or ())]
    for number in (rational(value) for value in given if value is not None):
        if max(abs(number.p), number.q) > 10**limits.SEARCH_DIGITS:
            raise LimitError(
                f"{brief(number)} is past the search's limit of {limits.SEARCH_DIGITS} digits in a "
                "numerator or denominator; round it"
            )
