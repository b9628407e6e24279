"""A case: a problem, its exact answers, and how far a sound client may be from them.

A worst-case bound on rounding error grows by a factor on every trial, and would soon allow
anything. So conditioning is measured: the exact learner runs again, nudged on every trial as
rounding would nudge it. docs/fixtures.md explains the formulas.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.problems import DIGITS, Answers, Place, Problem, predictor, volumes
from exactdepth2.dice import Dice
from exactdepth2.errors import InputError, shown
from exactdepth2.learn.engine.attempts import attempts
from exactdepth2.learn.examples import admits
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import TrialSteps, WeightedBlock
from exactdepth2.paper.reals import Undecided
from exactdepth2.paper.transfers import IDENTITY
from exactdepth2.precision import ONE, ZERO, Attempt, Real, decide
from exactdepth2.progress import track
from exactdepth2.rationals import Number, brief, integer, json_integer, rational, text

TIGHTEST = fmpq(1, 10**9)
"""The usual tolerance: well below the rounding of single precision."""
LOOSEST = fmpq(1, 10**4)
"""Agreement within a tolerance above this would show too little about code in doubles."""
_LOOSEST_APPROXIMATE = fmpq(1, 20)


class FloatFormat(NamedTuple):
    """What a floating-point format can be expected to do."""

    noise: fmpq
    """The relative error allowed to one trial: 128 roundings."""
    largest_exponent: int
    """W⁺/W⁻ is up to e to twice this. Doubles end at e^709, and singles at e^88."""
    largest_volume: int
    """The first weights are 1 over the boxes' volume, and need room to shrink."""
    largest_coordinate: int
    """Where every cell must be found, however thin."""


PRECISIONS = {
    "double": FloatFormat(fmpq(1, 2**46), 300, 10**200, 10**4),
    "single": FloatFormat(fmpq(1, 2**17), 40, 10**30, 10**2),
}


@dataclass(frozen=True)
class Accuracy:
    """The keywords `tolerance`, `precision` and `samples`."""

    tolerance: fmpq | None = None
    precision: str = "double"
    samples: int | None = None

    @classmethod
    def read(cls, tolerance: Number | None, precision: str, samples: Number | None) -> "Accuracy":
        most = None if tolerance is None else rational(tolerance, "the tolerance")
        if most is not None and most < fmpq(1, 10**DIGITS):
            raise InputError(f"the tolerance must be at least 1e-{DIGITS}, the last place compared")
        if precision not in PRECISIONS:
            raise InputError(f"the precision must be double or single, not {shown(precision)}")
        return cls(most, precision, None if samples is None else integer(samples, "samples", 1))

    def to_json(self) -> dict[str, object]:
        return {
            "tolerance": self.tolerance and text(self.tolerance),
            "precision": self.precision,
            "samples": self.samples and json_integer(self.samples),
        }

    def flags(self) -> list[str]:
        """For a command that is to be copied."""
        given = {name: v for name, v in self.to_json().items() if v not in (None, "double")}
        return [word for name, value in given.items() for word in (f"--{name}", str(value))]

    def __str__(self) -> str:
        if self.samples is None:
            return f"{self.precision} precision"
        return f"{brief(self.samples)} samples{' in single precision' if self.is_single else ''}"

    @property
    def is_single(self) -> bool:
        return self.precision == "single"

    @property
    def is_approximate(self) -> bool:
        """Whether tolerances must be derived again, because a fixture's own is for doubles."""
        return self.is_single or self.samples is not None

    @property
    def loosest(self) -> fmpq:
        return _LOOSEST_APPROXIMATE if self.is_approximate else LOOSEST

    @property
    def rounding(self) -> fmpq:
        """The error allowed to one step of arithmetic on numbers of size 1."""
        return max(self.tolerance or TIGHTEST, PRECISIONS[self.precision].noise)


DOUBLES = Accuracy()


_NUDGE = fmpq(1, 10**20)
_THINNEST_CELL = fmpq(1, 10**8)
_ON_LINE_REACH = 100
"""A depth-two learner may lose a thin block without harm, so its coordinates may be larger."""


@dataclass(frozen=True, repr=False)
class Fixture:
    """A case. One that has any `hazards` is hard."""

    id: str
    problem: Problem
    expected: Answers
    tolerance: fmpq
    hazards: Mapping[str, int]
    """The reasons why sound code may miss it, each with the first trial that it affects."""
    accuracy: Accuracy = DOUBLES
    allowances: Mapping[Place, fmpq] = field(default_factory=dict)
    """Each answer's own tolerance, where it has one."""

    @property
    def is_large(self) -> bool:
        """Whether it is one of the suite's large cases, on which faults are not followed far."""
        return "-large-" in self.id

    def tolerance_at(self, place: Place) -> fmpq:
        """A cell that does not exist gets the tightest."""
        allowance = self.allowances.get(place) or min(self.allowances.values(), default=ZERO)
        return max(self.tolerance, allowance)

    def __repr__(self) -> str:
        return f"<case {self.id}: {self.problem.settings_json() | self.problem.inputs_json()}>"


class TooHard(Exception):
    """A client of the stated accuracy cannot be expected to get a case right."""


def make_case(name: str, problem: Problem) -> Fixture:
    """As it is stored: with one tolerance, for code in doubles."""
    case = solve(problem)
    return replace(case, id=name, tolerance=max(case.allowances.values()), allowances={})


def adapt(case: Fixture, accuracy: Accuracy) -> Fixture:
    """The case with tolerances for that accuracy. It may be `TooHard`."""
    accuracy, allowances = accuracy_on(case.problem, accuracy), case.allowances
    if accuracy.samples and case.problem.kind == "batch":
        raise TooHard("section 4 counts every cell, and a sampler cannot be sure to find them all")
    if accuracy.is_approximate:
        solved = solve(case.problem, accuracy)
        for hazard in solved.hazards:
            raise TooHard(f"too hard for {accuracy}: {hazard}")
        allowances = {} if accuracy.tolerance else solved.allowances
    tolerance = accuracy.tolerance or case.tolerance
    return replace(case, tolerance=tolerance, accuracy=accuracy, allowances=allowances)


def accuracy_on(problem: Problem, accuracy: Accuracy) -> Accuracy:
    """A neuron has no volumes to sample."""
    return replace(accuracy, samples=None) if problem.kind == "neuron" else accuracy


def solve(problem: Problem, accuracy: Accuracy = DOUBLES) -> Fixture:
    """With a tolerance for each answer, which never falls from one trial to the next."""
    floats, settings = PRECISIONS[accuracy.precision], problem.settings
    reach = floats.largest_coordinate * (_ON_LINE_REACH if problem.is_online else 1)
    warnings = {
        "huge-coordinates": [_spread(problem) > reach],
        "overflow": [settings.whole_volume > floats.largest_volume],
    }
    if problem.kind == "cells":
        expected = volumes(problem)
        shares = {label: volume / problem.unit for label, volume in expected.items()}
        tolerances = {label: _cell_tolerance(share, accuracy) for label, share in shares.items()}
        warnings["thin-cells"] = [min(shares.values()) < _THINNEST_CELL]
    else:
        predictions, by_trial, more = _solve_trials(problem, accuracy)
        expected, tolerances = dict(enumerate(predictions, 1)), dict(enumerate(by_trial, 1))
        warnings |= {name: on for name, on in more.items() if not any(warnings.get(name, ()))}
    if not problem.is_winnow:
        most = accuracy.loosest if accuracy.is_approximate else 100 * TIGHTEST
        warnings["ill-conditioned"] = [tolerance > most for tolerance in tolerances.values()]
    hazards = {name: raised.index(True) + 1 for name, raised in warnings.items() if any(raised)}
    return Fixture("", problem, expected, ZERO, hazards, accuracy, tolerances)


def _cell_tolerance(share: fmpq, accuracy: Accuracy) -> fmpq:
    sampling = share_deviation(share, accuracy.samples) if accuracy.samples else ZERO
    return _rounded_up(PRECISIONS[accuracy.precision].noise + sampling, accuracy)


def _solve_trials(
    problem: Problem, accuracy: Accuracy
) -> tuple[list[fmpq], list[fmpq], dict[str, list[bool]]]:
    """For each trial: the prediction, its tolerance, and whether each hazard is there."""
    floats, settings, ys = PRECISIONS[accuracy.precision], problem.settings, problem.ys
    predict = predictor(problem)
    predictions = predict(settings, ys)
    exponents = list(accumulate(_exponent_steps(problem, predictions), initial=ZERO))
    warnings = {"overflow": [max(settings.U, e) > floats.largest_exponent for e in exponents]}

    # What is not measured is taken at its worst.
    unsampled = ONE if accuracy.samples else ZERO
    noises = [Noise(fmpq(3) ** min(int(e.ceil()), 200), unsampled) for e in exponents]
    if accuracy.is_approximate and problem.kind == "depth2":
        measured = _measure(problem, accuracy.samples)
        noises[: len(measured)] = measured
        if accuracy.samples:
            warnings["too-large"] = [t >= len(measured) for t in range(len(ys))]
    growths = accumulate((each.growth for each in noises[: len(predictions)]), max)
    sampling = list(accumulate((each.sampling for each in noises[: len(predictions)]), max))
    # A cell as thin as 1/spread² has that much more error, which shows only as its weight grows.
    size, thinnest = max(ONE, settings.U, *map(abs, ys)), _spread(problem) ** 2
    rounding = [floats.noise * size * min(thinnest, growth) for growth in growths]

    if problem.is_winnow:
        # Its predictions are right or wrong. Only a z too near 1 can excuse a wrong one.
        margin = min(max(TIGHTEST, rounding[-1]), accuracy.loosest)
        low, high = (predict(_stretched(settings, 1 + shift), ys) for shift in (-margin, margin))
        ties = [a != b or moved > 0 for a, b, moved in zip(low, high, sampling, strict=True)]
        # After a tie that went the other way, an approximate client may predict anything.
        lost = accumulate((tie and accuracy.is_approximate for tie in ties), max)
        return predictions, [ONE if on else TIGHTEST for on in lost], warnings | {"tie": ties}
    nudged = predict(settings, _nudged_labels(problem))
    moves = (abs(a - b) / _NUDGE for a, b in zip(predictions, nudged, strict=True))
    errors = ((r + s) * (1 + move) for r, s, move in zip(rounding, sampling, moves, strict=True))
    return predictions, [_rounded_up(e, accuracy) for e in accumulate(errors, max)], warnings


def _stretched(settings: Settings, factor: fmpq) -> Settings:
    """Winnow with every z multiplied by `factor`."""
    rule = copy(settings.rule)
    rule.U *= factor
    return replace(settings, rule=rule)


def _spread(problem: Problem) -> fmpq:
    """The largest coordinate, with a batch's fractions brought to the same footing."""
    if problem.kind == "neuron":
        return ONE
    entries = [entry for x in (*problem.xs, problem.query) for entry in x]
    return rational(max(ONE, *map(abs, entries)) * max(entry.q for entry in entries))


def _exponent_steps(problem: Problem, predictions: Sequence[fmpq]) -> list[fmpq]:
    """A bound on the change that each trial makes to the logarithm of any weight."""
    rate = rational(problem.settings.rule.rate)
    step = min(rate - 1, fmpq(rate.ceil().bit_length())) if problem.is_winnow else rate
    if problem.kind == "batch":  # its predictions are on the query, so they tell of no error
        reach = problem.settings.U if problem.settings.rule.transfer is IDENTITY else fmpq(2)
        return [step * (abs(y) + reach) for y in problem.ys]
    return [step * abs(y - guess) for y, guess in zip(problem.ys, predictions, strict=True)]


def _nudged_labels(problem: Problem) -> list[fmpq]:
    """An error in ŷ enters the update just as one in y does. Uneven nudges cannot cancel."""
    dice, is_label = Dice("nudges"), partial(admits, problem.settings)
    nudges = (_NUDGE * dice.between(50, 100) / dice.choice((-100, 100)) for _ in problem.ys)
    return [y + e if is_label(y + e) else y - e for y, e in zip(problem.ys, nudges, strict=True)]


def _rounded_up(error: fmpq, accuracy: Accuracy) -> fmpq:
    """To a power of ten. An approximate client has no room to spare, so then to two figures."""
    power, error = TIGHTEST, min(max(error, TIGHTEST), ONE)
    while power < error:
        power *= 10
    return (100 * error / power).ceil() * power / 100 if accuracy.is_approximate else power


MOST_STEPS = 2_000_000
"""Blocks times trials. Later trials get no estimate."""
_CONFIDENCE = 15
"""A mean strays past `_deviation` with a probability of at most 2e^−15, or 6 in ten million."""
_GRID = 2**40


class Noise(NamedTuple):
    growth: fmpq
    """The most that any block's weight has grown, and so an error in its volume."""
    sampling: fmpq
    """How far a sampler's prediction may be from the exact one, for the same past errors."""


def _deviation(variance: Real, reach: Real, samples: int) -> arb:
    """Bernstein's bound for the mean of samples that are each within `reach` of their mean."""
    spread = (2 * _CONFIDENCE * arb(variance).abs_upper() / samples).sqrt()
    return spread + 2 * _CONFIDENCE * reach / (3 * samples)


def share_deviation(share: fmpq, samples: int) -> fmpq:
    """How far the part of the nodes that fall in a cell may be from the cell's share of its box."""
    return decide(lambda _: _above(_deviation(share * (1 - share), ONE, samples)))


def _measure(problem: Problem, samples: int | None) -> list[Noise]:
    """For each trial of a depth-two problem, as far as `MOST_STEPS` allows."""

    def follow(_: Attempt) -> list[Noise]:
        noises = []
        learner = Model(problem, MOST_STEPS).learner()
        first = learner.blocks[0].w_plus + learner.blocks[0].w_minus
        with suppress(TooLarge):
            for x, y in track(problem.examples, "Measuring"):
                trial = learner.trial(x, y)
                growth = max(_above(arb(B.w_plus + B.w_minus) / first) for B in trial.split)
                moved = _sampling(problem, trial, growth, samples) if samples else ZERO
                noises.append(Noise(growth, moved))
        return noises

    return decide(follow, attempts(problem.settings, len(problem.xs)))


def _sampling(problem: Problem, trial: TrialSteps, growth: fmpq, samples: int) -> fmpq:
    rule, z = problem.settings.rule, arb(trial.z)

    def term(B: WeightedBlock) -> Real:
        """What the error in z is the mean of, at a node in B."""
        vote = (B.w_plus - B.w_minus) * B.h
        value = rule.U * vote - z * (B.w_plus + B.w_minus) if rule.is_normalised else vote
        return value * problem.settings.box_volume  # type: ignore[no-any-return]

    # Projections may share their nodes, so their standard deviations add, not their variances.
    spread = reach = arb(0)
    for _, group in groupby(trial.split, lambda B: B.projection):
        blocks = list(group)
        shares = [arb(B.vol) / problem.settings.box_volume for B in blocks]
        own_spread, own_reach = _moments(shares, list(map(term, blocks)))
        spread, reach = spread + own_spread, reach + own_reach
    error = _above(_deviation(spread * spread, reach, samples))
    if rule.is_normalised:
        # The sampler divides by its own sum of weights, which may fall short of 1 by this much.
        shortfall = _above(_deviation(growth, growth, samples))
        if shortfall >= 1:
            return ONE
        error /= 1 - shortfall
    ends = (rule.transfer.phi(trial.z + shift) for shift in (-error, error))
    return max(_above(abs(arb(end - trial.y_hat))) for end in ends)


def _moments(shares: Sequence[arb], values: Sequence[Real]) -> tuple[arb, arb]:
    """Bounds on the standard deviation, and on the furthest that a value is from the mean."""
    mean = sum(share * value for share, value in zip(shares, values, strict=True))
    gaps = [arb(value - mean).abs_upper() for value in values]
    variance = sum((share * gap * gap for share, gap in zip(shares, gaps, strict=True)), arb(0))
    return variance.abs_upper().sqrt(), max(gaps)


def _above(value: arb) -> fmpq:
    """A rational just above a ball, which must be narrow for the bound to be of use."""
    if not value.rad() * _GRID < 1 + abs(value.mid()):
        raise Undecided
    units = (min(value.upper(), arb(_GRID)) * _GRID).upper().ceil()
    return units.fmpq() / _GRID
