"""What one case says about a fault: whether it catches it, and whether a client behaves as it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from itertools import islice, takewhile
from typing import Any

from flint import fmpq

from exactdepth2.conformance import faults
from exactdepth2.conformance.accuracy import DOUBLES, TIGHTEST
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.faults import FAULTS, Fault, Step
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.play import Check, Outcome, or_empty
from exactdepth2.conformance.problems import Answers, Place
from exactdepth2.errors import LimitError
from exactdepth2.paper.algorithm import WeightedBlock
from exactdepth2.paper.reals import Real, sign
from exactdepth2.precision import ONE, ZERO, Attempt, decide

ATTEMPTS = [Attempt(bits) for bits in (128, 512, 2048)]
"""A faulty run can blow up past any precision, so this stops well short of the usual cap."""
_STEPS_ON_A_LARGE_CASE = 6_000
_TWELVE_DIGITS = fmpq(1, 10**11)
_TRIALS_AFTER = 10
"""Trials compared after the first wrong one. A faulty run may soon be too unstable to reproduce."""


class Match(Enum):
    """Whether a faulty model gives some answers. Only `YES` is true."""

    YES = auto()
    NO = auto()
    TIE = auto()
    """They differ, but only after the faulty run met a tie, which rounding may take either way."""
    OUT_OF_REACH = auto()

    def __bool__(self) -> bool:
        return self is Match.YES


def catches(case: Case, *faulty: Fault) -> bool:
    """Whether an implementation with the faults is sure to fail the case."""
    present = [fault for fault in faulty if fault.applies(case.problem)]
    return bool(present) and _gives(case, present, case.expected) is Match.NO


def flags(case: Case) -> list[str]:
    return sorted(fault.flag for fault in FAULTS.values() if catches(case, fault))


def evidence(outcome: Outcome) -> Sequence[Check]:
    """The answers that a fault has to reproduce. No fault reproduces a NaN, or what follows one."""
    checks, problem = outcome.checks, outcome.case.problem
    if not problem.is_online:
        return checks
    if outcome.status == "failed" and not problem.is_winnow:
        checks = checks[: checks.index(outcome.difference) + 1 + _TRIALS_AFTER]
    return list(takewhile(lambda check: check.actual is not None, checks))


def bits(outcome: Outcome) -> list[int]:
    """How unlikely each answer is to be matched by chance, as a count of coin tosses.

    A wrong number counts for more, the more tolerances it is from the right one. Winnow's rarer
    answer counts one each time, so a client that always says 0 gives no evidence. Many faults
    make the same few slips, so a failure counts at most two for each wrong answer.
    """
    checks = evidence(outcome)
    wrong = [check for check in checks if not check.agrees]
    if outcome.case.problem.is_winnow:
        ones = sum(check.actual == 1 for check in checks)
        rarer = min(ones, len(checks) - ones)
        return [1] * (min(rarer, 2 * len(wrong)) if wrong else rarer)
    ratios = ((check.error or ONE) / max(check.tolerance, TIGHTEST) for check in wrong)
    return [max(1, ratio.floor().bit_length() - 1) for ratio in ratios]


def reproduces(failure: Outcome, *faulty: Fault) -> Match:
    """Whether the faults give the answers of a failed case."""
    case, checks = failure.case, evidence(failure)
    present = [fault for fault in faulty if fault.applies(case.problem)]
    if not present or all(check.agrees for check in checks):
        return Match.NO
    if verdict := _matches(failure, present):  # A fault that changes nothing explains nothing.
        expected = {c.place: c.expected for c in checks if c.expected is not None}
        return Match.YES if _gives(case, present, expected) is Match.NO else Match.NO
    return verdict


def reproduces_closely(failure: Outcome, *faulty: Fault) -> bool:
    """To the last digit that a client must print. This tells tiny faults apart."""
    if failure.case.problem.is_winnow or failure.case.accuracy != DOUBLES:
        return False
    case = replace(failure.case, tolerance=_TWELVE_DIGITS, allowances={})
    return bool(reproduces(replace(failure, case=case), *faulty))


def contradicts(outcome: Outcome, *faulty: Fault) -> bool:
    """Of a case that the faults do not reproduce: whether they would have changed its answers.

    A hard case that failed may have done so by rounding, and says nothing.
    """
    case = outcome.case
    if outcome.status == "failed":
        return not case.hazards and catches(case, *faulty)
    present = [fault for fault in faulty if fault.applies(case.problem)]
    return bool(present) and _matches(outcome, present) is Match.NO


def _matches(outcome: Outcome, present: list[Fault]) -> Match:
    case = outcome.case
    answers = {c.place: c.actual for c in evidence(outcome) if c.actual is not None}
    ties: list[Real] = []
    margin = case.accuracy.loosest if case.accuracy.samples else case.accuracy.rounding

    def note_ties(m: Model, weighted_sum: Step, blocks: list[WeightedBlock]) -> Real:
        if abs((z := weighted_sum(blocks)) - 1) < margin:
            ties.append(z)
        return z

    watch = [Fault("", "", "", bool, note_ties)] * case.problem.is_winnow
    first_wrong = outcome.difference.place if outcome.status == "failed" else None
    verdict = _gives(case, present + watch, answers, first_wrong)
    return Match.TIE if ties and verdict is Match.NO else verdict


def _gives(
    case: Case, faulty: Sequence[Fault], answers: Answers, first_wrong: Place | None = None
) -> Match:
    """Whether the faulty model's answers are within the case's tolerance of `answers`.

    Answers that have a `first_wrong` may be of any size, so the tolerance is then relative. They
    also count as given if the model gets past that place before it reaches its limit.
    """
    problem = case.problem
    unit, is_relative = fmpq(problem.scale), first_wrong is not None
    if is_relative and problem.kind == "cells":
        unit = sum(map(abs, answers.values()), ZERO) or ONE
    most_steps = _STEPS_ON_A_LARGE_CASE if case.is_large and not is_relative else None
    seen: set[Place] = set()

    def agrees(place: Place, value: Any) -> bool:
        value, answer = or_empty(case, value, answers.get(place))
        if value is None or answer is None:
            return False
        room = case.tolerance_at(place) * (max(unit, abs(answer)) if is_relative else unit)
        return sign(room - (value - answer)) >= 0 and sign(room + (value - answer)) >= 0

    def all_agree(_: Attempt) -> bool:
        stream = faults.answers(problem, *faulty, most_steps=most_steps)
        for place, value in islice(stream, len(answers) if problem.is_online else None):
            if not agrees(place, value):
                return False
            seen.add(place)
        return all(agrees(place, None) for place in answers.keys() - seen)

    with suppress(LimitError, TooLarge):
        return Match.YES if decide(all_agree, ATTEMPTS) else Match.NO
    return Match.YES if first_wrong in seen else Match.OUT_OF_REACH
