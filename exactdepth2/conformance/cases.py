"""A case: a problem, its exact answers, and how far sound double-precision code may be from them.

A worst-case bound on rounding error grows by a factor on every trial, and would soon allow
anything. So conditioning is measured: the exact learner runs again, nudged on every trial as
rounding would nudge it. All of this is rational or correctly rounded, and so the same everywhere.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from flint import fmpq

from exactdepth2.arguments.examples import admits
from exactdepth2.arguments.settings import Settings
from exactdepth2.arithmetic.dice import Dice
from exactdepth2.arithmetic.numbers import rational
from exactdepth2.arithmetic.reals import ONE, ZERO
from exactdepth2.conformance.problems import Answers, Place, Problem, predictor, volumes
from exactdepth2.paper.transfers import IDENTITY

TIGHTEST = fmpq(1, 10**9)
"""The usual tolerance: well below the rounding of single precision."""
LOOSEST = fmpq(1, 10**4)
"""Agreement within a tolerance above this would show too little."""

_NOISE = fmpq(1, 2**46)
"""The relative error allowed to one trial in doubles: 128 roundings."""
_NUDGE = fmpq(1, 10**20)
_LARGEST_COORDINATE = 10**4
_THINNEST_SHARE = fmpq(1, 10**8)
_LARGEST_EXPONENT = 300
"""W⁺/W⁻ is up to e^600 then, and doubles end at e^709."""


@dataclass(frozen=True, repr=False)
class Case:
    """`hazards` are the reasons why sound doubles may miss it. A case that has any is hard."""

    id: str
    problem: Problem
    expected: Answers
    tolerance: fmpq
    hazards: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<case {self.id}: {self.problem.settings_json() | self.problem.inputs_json()}>"


@dataclass(frozen=True)
class Solution:
    """Tolerances never fall from one trial to the next. `hazards` gives where each one begins."""

    expected: Answers
    tolerances: dict[Place, fmpq]
    hazards: dict[str, int]

    def case(self, name: str, problem: Problem) -> Case:
        tolerance = max(self.tolerances.values())
        return Case(name, problem, self.expected, tolerance, tuple(sorted(self.hazards)))


def make_case(name: str, problem: Problem) -> Case:
    return solve(problem).case(name, problem)


def solve(problem: Problem, on_trial: Callable[[], None] = lambda: None) -> Solution:
    """`on_trial` is called `runs(problem)` times for each on-line trial."""
    spread = _spread(problem)
    hazards = {"huge-coordinates": 1} if spread > _LARGEST_COORDINATE else {}
    if problem.kind == "cells":
        cells = volumes(problem)
        if min(cells.values()) < _THINNEST_SHARE * problem.scale:
            hazards["thin-cells"] = 1
        return Solution(cells, dict.fromkeys(cells, TIGHTEST), hazards)

    settings, ys = problem.settings, problem.ys
    predict = predictor(problem, on_trial)
    predictions = predict(settings, ys)
    exponents = list(accumulate(_exponent_steps(problem, predictions), initial=ZERO))
    # A cell as thin as 1/spread² has that much more error, which shows only as its weight grows.
    thinness = [min(spread**2, fmpq(3) ** min(int(e.ceil()), 200)) for e in exponents]
    size = max(ONE, settings.U, *map(abs, ys))
    noises = [_NOISE * size * thin for thin in thinness[: len(predictions)]]
    warnings = {"overflow": [max(settings.U, e) > _LARGEST_EXPONENT for e in exponents]}
    if problem.is_winnow:
        # Its predictions are right or wrong. Only a z too near 1 can excuse a wrong one.
        margin = min(max(TIGHTEST, noises[-1]), LOOSEST)
        low, high = (predict(_stretched(settings, 1 + shift), ys) for shift in (-margin, margin))
        warnings["tie"] = [below != above for below, above in zip(low, high, strict=True)]
        tolerances = [TIGHTEST] * len(predictions)
    else:
        nudged = predict(settings, _nudged_labels(problem))
        moves = (abs(a - b) / _NUDGE for a, b in zip(predictions, nudged, strict=True))
        errors = (noise * (1 + move) for noise, move in zip(noises, moves, strict=True))
        tolerances = [_power_of_ten_above(error) for error in accumulate(errors, max)]
        warnings["ill-conditioned"] = [tolerance > 100 * TIGHTEST for tolerance in tolerances]
    hazards |= {name: raised.index(True) + 1 for name, raised in warnings.items() if any(raised)}
    return Solution(dict(enumerate(predictions, 1)), dict(enumerate(tolerances, 1)), hazards)


def runs(problem: Problem) -> int:
    """How many times `solve` runs the learner."""
    return 3 if problem.is_winnow else 2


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


def _power_of_ten_above(error: fmpq) -> fmpq:
    tolerance = TIGHTEST
    while tolerance < min(error, ONE):
        tolerance *= 10
    return tolerance
