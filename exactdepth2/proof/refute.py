"""The search for a small run on which a claim fails.

(1) is about one neuron, and a depth-two run is one neuron over its blocks. So for the paper's rules
the search for (1) is aimed at Figure 2's neuron, against every comparator at once. Each of its runs
repeats one pattern. So z* is the same on every trial, and a comparator that is separated on the
last trial is separated on all of them. For any other claim or rule, the runs are drawn at random.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import gcd
from typing import Any, Unpack

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.data.text import FileName
from exactdepth2.dice import Dice
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.learn.engine.run import Run
from exactdepth2.learn.examples import Example, admits
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.learn.recorders import FlatRecorder
from exactdepth2.learn.settings import Options, Settings, read_constants, resolve, shows_settings
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Gate, Network, Wire, weighted_sum
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.proof.case import Case, OwnClaim
from exactdepth2.proof.check import check_case
from exactdepth2.proof.formatting import describe, figure, plain
from exactdepth2.proof.premises import NO_CONSTANTS
from exactdepth2.proof.replay import Replay
from exactdepth2.proof.verdicts import CLAIMS, Claim, Tally
from exactdepth2.proof.witnesses import Evidence
from exactdepth2.proof.worst_case import observe_worst
from exactdepth2.rationals import Number, brief, rational, text

_NORMS = ("1", "2", "1/2", "3", "4", "8", "1/10", "16", "100")
"""The values of U to try, simplest first."""
_GRADIENT_TRIALS = 6
_WINNOW_TRIALS, _WINNOW_INPUTS = 20, 8
_WINNOW_BITS = 300
"""Exact weights grow by the length of α on each mistake, so a long α gets fewer trials."""

_RANDOM_RUNS, _RANDOM_TRIALS = 60, 8
_LABELS = [ONE, ZERO, *(fmpq(p, q) for p, q in [(-1, 1), (1, 2), (2, 3), (9, 10), (1, 10), (3, 1)])]
_SIZES = [ZERO, *(fmpq(sign, q) for q in (1, 2, 4, 20) for sign in (1, -1))]
"""Of a comparator's weight, over U."""
_OF_A_NEURON = ("1", "1-all", "2", "neuron-bound", "weights")
_OF_ANOTHER_MODEL = Claim("not-applicable", note="it is about another model")


@dataclass(frozen=True)
class Counterexample(Replay):
    """The result of `refute`: the claim with this `id` in the `report` fails on this run."""

    id: str

    @property
    def claim(self) -> Claim:
        return self.report.claims[self.id]

    def to_dict(self) -> dict[str, Any]:
        """The `counterexample` that `refute --json` prints."""
        body = self.report.to_dict()
        found = {
            "rows": [(*x, y) for x, y in zip(self.xs, self.ys, strict=True)],
            "network": body["comparator"],
            "settings": body["settings"],
            "trial": self.claim.first_failure,
            **{side: body["claims"][self.id][side] for side in ("left", "relation", "right")},
        }
        return plain(found | {"command": self.command})

    def __str__(self) -> str:
        claim, lines = self.claim, [describe(self.report.settings), ""]
        sides = f"{figure(claim.left)} {claim.relation} {figure(claim.right)}"
        lines.append(f"({self.id}) fails on trial {claim.first_failure}: {sides} is false.")
        if str(claim.left) == str(claim.right):
            lines.append("The sides differ in a later place; --digits shows more.")
        return "\n".join([*lines, "To replay it:", "", self.command])


@shows_settings()
def refute(
    claim: str | OwnClaim = "1",
    *,
    constants: Iterable[Number] | None = None,
    save: FileName | None = None,
    **settings: Unpack[Options],
) -> Counterexample | None:
    """Search for a small run on which a claim fails. Finding none proves nothing.

    `claim` is the id of one of the paper's claims, or a function of a row as `check` takes. The
    runs are of a single neuron, unless `neuron` is False, or the claim or a prior needs blocks.
    `save` is a folder for the counterexample's files.

    >>> found = refute(lambda row: (row.loss, "<=", 1), transfer="identity", digits=2)
    >>> found.xs, found.ys, found.claim.left
    ([(Fraction(1, 1),)], [Fraction(3, 1)], Enclosure(9))
    """
    return Refutation(claim, constants, save, settings).counterexample


class Refutation:
    """The search that `refute` makes. The command prints it whole, with what was tried."""

    def __init__(
        self,
        claim: str | OwnClaim,
        constants: Iterable[Number] | None,
        save: FileName | None,
        given: Options,
    ) -> None:
        self._id, self._own = (claim, {}) if isinstance(claim, str) else ("claim", {"claim": claim})
        if not (callable(claim) or claim in tuple(CLAIMS)):
            raise InputError(
                f"give a function of a row, or one of {', '.join(CLAIMS)}, not {shown(claim)}"
            )
        needs_blocks = "prior" in given or not (self._own or claim in _OF_A_NEURON)
        options = Options(neuron=not needs_blocks) | given
        settings = resolve(1, options, default_range=2)  # its messages name the setting at fault
        ab = None if constants is None else read_constants(constants)
        self._is_aimed = is_aimed = claim == "1" and settings.neuron and not settings.is_own
        if is_aimed:
            _require_short([*map(options.get, ("norm", "delta", "rate")), *(ab or ())])
        runs = _aimed_at_1 if is_aimed else _at_random
        self._cases = list(runs(options, ab))
        if not self._cases:
            raise InputError(*NO_CONSTANTS.split("; "))

        self._given, self._tried, self._verdicts = given, 0, list[Claim]()
        self.counterexample = None
        for case in self._cases:
            self._tried += 1
            aimed = _with_failing_comparator(case, self._fails) if is_aimed else case
            if aimed and self._fails(aimed):
                least = self._shortened(aimed)
                least = replace(least, claims=self._own, ledger_digits=settings.digits)
                self.counterexample = Counterexample.of(least, given, save, id=self._id)
                return
        if not (is_aimed or any(verdict.checked for verdict in self._verdicts)):
            why = next((verdict.note for verdict in self._verdicts if verdict.note), "")
            raise InputError(f"the claim applied to none of the runs that were tried: {why}")

    def to_dict(self) -> dict[str, Any]:
        """What `refute --json` prints, less its `format` and `version`."""
        first, norms = self._cases[0], sorted({case.settings.U for case in self._cases})
        settings = first.settings.to_json_with(first.tested_constants)
        settings |= {"digits": first.settings.digits, "N": None}
        if len(norms) > 1:
            settings |= dict.fromkeys({"U", "rate", "a", "b"} - self._given.keys())
        return {
            "settings": settings,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "searched": {"sequences": self._tried, "norms": list(map(text, norms))},
        }

    def __str__(self) -> str:
        if self.counterexample:
            return str(self.counterexample)
        body = self.to_dict()
        return (
            f"{describe(body['settings'])}\n\n"
            f"No counterexample to ({self._id}) was found in {self._tried:,} sequences, with "
            f"U = {', '.join(body['searched']['norms'])}.\nThat is not a proof that it holds."
        )

    def _fails(self, case: Case) -> bool:
        """To be quick, a comparator spares the fit, and a random run's close calls stay open."""
        evidence = None if case.comparator is None else Evidence.of(case.comparator)
        case = replace(case, claims=self._own)
        report = check_case(case, evidence=evidence, settles_ties=self._is_aimed)
        self._verdicts.append(report.claims.get(self._id, _OF_ANOTHER_MODEL))
        return self._verdicts[-1].verdict == "fails"

    def _shortened(self, case: Case) -> Case:
        """It ends at its first failure, and no other trial can be left out."""
        run = case.examples
        prefixes = (run[:t] for t in range(1, len(run)))
        for shorter in [*prefixes, *([*run[:t], *run[t + 1 :]] for t in range(len(run) - 1))]:
            if self._fails(smaller := replace(case, examples=shorter)):
                return self._shortened(smaller)
        return case


def _require_short(numbers: Sequence[object]) -> None:
    for number in (rational(value) for value in numbers if value is not None):
        if max(abs(number.p), number.q) > 10**limits.SEARCH_DIGITS:
            raise LimitError(
                f"{brief(number)} is past the search's limit of {limits.SEARCH_DIGITS} digits in a "
                "numerator or denominator; round it"
            )


def _aimed_at_1(options: Options, constants: Constants | None) -> list[Case]:
    """By trials, inputs, and simplicity of U and labels. They have no comparator yet.

    Constants depend on U, so U is searched only if neither it nor they are given.
    """
    is_fixed = "norm" in options or constants is not None
    cases: list[Case] = []
    for choice in [options] if is_fixed else [options | Options(norm=U) for U in _NORMS]:
        settings = resolve(1, choice)
        if not (constants or settings.rule.constants):
            continue
        if settings.rule.is_mistake_driven:
            cases += (Case(*run, constants=constants) for run in _runs_of_mistakes(choice))
        else:
            cases += (Case(settings, run, None, constants) for run in _runs_on_one_input(settings))
    return sorted(cases, key=lambda case: (len(case.examples), case.settings.N))


def _with_failing_comparator(case: Case, fails: Callable[[Case], bool]) -> Case | None:
    """If (1) can fail on the last trial: with the simplest comparator that `fails` there."""
    settings, constants, last = case.settings, case.tested_constants, case.examples[-1]
    assert constants

    def ask(_: object) -> fmpq | None:
        run, tally = FlatRecorder(FlatLearner(settings), settings, {}).play(case.examples), Tally()
        observe_worst(tally, 1, run.entries[-1], settings, constants)
        return None if tally.counterexample is None else weighted_sum(tally.counterexample, last.x)

    def against(u: fmpq) -> Case:
        return replace(case, comparator=[(Wire(0), u)])

    # Enough digits to see a slack whose terms are squares of the smallest and largest numbers.
    numbers = (settings.U, settings.rule.rate, *constants, last.y)
    worst = decide(ask, max(number.height_bits() for number in numbers))
    return None if worst is None else against(simplest(worst, lambda u: fails(against(u))))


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


def _runs_of_mistakes(options: Options) -> Iterator[tuple[Settings, list[Example]]]:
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
                yield settings, examples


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


def _at_random(options: Options, constants: Constants | None) -> Iterator[Case]:
    """Single trials against every size of comparator; then longer runs, and the best fit too."""
    by_inputs = [resolve(N, options, default_range=2) for N in (1, 2)]
    first, dice = by_inputs[0], Dice("refute")
    labels = [y for y in _LABELS if admits(first, y)]
    is_binary = first.rule.transfer.slope is None
    entries = [ONE, ZERO, ONE if is_binary else fmpq(1, 2)] if first.neuron else [ONE, ZERO, -ONE]

    def comparator(s: Settings, sizes: Sequence[fmpq]) -> Network:
        gates = (tuple(dice.between(-1, 1) for _ in range(s.d + 1)) for _ in sizes)
        nodes = [Wire(i) if s.neuron else Gate(tuple(range(s.d)), c) for i, c in enumerate(gates)]
        return [(node, size * s.U / len(sizes)) for node, size in zip(nodes, sizes, strict=True)]

    for y, size in product(labels, _SIZES):
        yield Case(first, [Example((ONE,), y)], comparator(first, [size]), constants)
    for _ in range(_RANDOM_RUNS):
        s, favourite = dice.choice(by_inputs), dice.choice(labels)
        xs = [tuple(dice.choice(entries) for _ in range(s.N)) for _ in range(_RANDOM_TRIALS)]
        run = [Example(x, dice.choice([favourite, dice.choice(labels)])) for x in xs]
        yield Case(s, run, None, constants)
        for _ in range(3):
            sizes = [dice.choice(_SIZES) for _ in range(s.N)]
            yield Case(s, run, comparator(s, sizes), constants)
