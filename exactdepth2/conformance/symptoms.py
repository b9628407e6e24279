"""What one case says about a fault: whether it catches it, and whether a client behaves as it."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from flint import fmpq

from exactdepth2.conformance.cases import TIGHTEST, Fixture
from exactdepth2.conformance.faults import Blocks, Fault, Step
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.problems import Answers, Place
from exactdepth2.conformance.protocol import Answer, Played, or_empty
from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import Real, sign
from exactdepth2.precision import ONE, ZERO, Attempt, decide

ATTEMPTS = [Attempt(bits) for bits in (128, 512, 2048)]
"""A faulty run can blow up past any precision, so this stops well short of the usual cap."""
_STEPS_ON_A_LARGE_CASE = 6_000
_TRIALS_AFTER = 10
"""Trials compared after the first wrong one. A faulty run may soon be too unstable to reproduce."""


def catches(case: Fixture, *faulty: Fault) -> bool:
    """Whether an implementation with the faults is sure to fail the case."""
    present = _present(case, faulty)
    return bool(present) and _gives(case, present, case.expected) is False


def evidence(played: Played) -> Sequence[Answer]:
    """The answers that a fault has to reproduce. No fault reproduces a NaN, or what follows one."""
    answers, problem = played.answers, played.case.problem
    if not problem.is_online:
        return answers
    if played.status == "failed" and not problem.is_winnow:
        answers = answers[: answers.index(played.difference) + 1 + _TRIALS_AFTER]
    return list(takewhile(lambda answer: answer.actual is not None, answers))


def bits(played: Played) -> list[int]:
    """How unlikely each answer is to be matched by chance, as a count of coin tosses.

    A wrong number counts for more, the more tolerances it is from the right one. Winnow's rarer
    answer counts one each time, so a client that always says 0 gives no evidence. Many faults
    make the same few slips, so a failure counts at most two for each wrong answer.
    """
    answers = evidence(played)
    wrong = [answer for answer in answers if not answer.agrees]
    if played.case.problem.is_winnow:
        ones = sum(answer.actual == 1 for answer in answers)
        rarer = min(ones, len(answers) - ones)
        return [1] * (min(rarer, 2 * len(wrong)) if wrong else rarer)
    ratios = ((answer.error or ONE) / max(answer.tolerance, TIGHTEST) for answer in wrong)
    return [max(1, ratio.floor().bit_length() - 1) for ratio in ratios]


def reproduces(failure: Played, *faulty: Fault) -> bool | None:
    """Whether the faults give the answers of a failed case. None if that cannot be told."""
    case, answers = failure.case, evidence(failure)
    present = _present(case, faulty)
    if not present or all(answer.agrees for answer in answers):
        return False
    expected = {a.place: a.expected for a in answers if a.expected is not None}
    # A fault that changes nothing explains nothing.
    return _matches(failure, present) and _gives(case, present, expected) is False


def contradicts(played: Played, *faulty: Fault) -> bool:
    """Of a case that the faults do not reproduce: whether they would have changed its answers.

    A hard case that failed may have done so by rounding, and says nothing.
    """
    if played.status == "failed":
        return not played.case.hazards and catches(played.case, *faulty)
    present = _present(played.case, faulty)
    return bool(present) and _matches(played, present) is False


def _present(case: Fixture, faulty: Sequence[Fault]) -> list[Step]:
    return [fault.faulty for fault in faulty if fault.applies(case.problem)]


def _matches(played: Played, present: list[Step]) -> bool | None:
    """It cannot be told once a faulty Winnow has met a tie, which rounding may take either way."""
    case, ties = played.case, list[Real]()
    margin = case.accuracy.loosest if case.accuracy.samples else case.accuracy.rounding

    def note_ties(m: Model, weighted_sum: Step, blocks: Blocks) -> Real:
        if abs((z := weighted_sum(blocks)) - 1) < margin:
            ties.append(z)
        return z

    if case.problem.is_winnow:
        present = [*present, note_ties]
    answers = {a.place: a.actual for a in evidence(played) if a.actual is not None}
    first_wrong = played.difference.place if played.status == "failed" else None
    verdict = _gives(case, present, answers, first_wrong)
    return None if ties and not verdict else verdict


def _gives(
    case: Fixture, steps: Sequence[Step], answers: Answers, first_wrong: Place | None = None
) -> bool | None:
    """Whether the faulty model is within the case's tolerance of `answers`; None if out of reach.

    Answers that have a `first_wrong` may be of any size, so the tolerance is then relative. They
    also count as given if the model gets past that place before it reaches its limit.
    """
    problem = case.problem
    unit, is_relative = fmpq(problem.unit), first_wrong is not None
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
        stream = Model(problem, most_steps, *steps).answers()
        for place, value in islice(stream, len(answers) if problem.is_online else None):
            if not agrees(place, value):
                return False
            seen.add(place)
        return all(agrees(place, None) for place in answers.keys() - seen)

    with suppress(LimitError, TooLarge):
        return decide(all_agree, ATTEMPTS)
    return True if first_wrong in seen else None
