"""Which faults a case catches, and which fault reproduces a client's wrong answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from exactdepth2.arithmetic.reals import Attempt, decide
from exactdepth2.conformance import faults
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.faults import FAULTS, Fault
from exactdepth2.conformance.model import TooLarge
from exactdepth2.conformance.play import Outcome
from exactdepth2.conformance.problems import Answers, Place, Problem
from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import sign

_ATTEMPTS = [Attempt(bits) for bits in (128, 512, 2048)]
"""A faulty run can blow up past any precision, so this stops well short of the usual cap."""


class Diagnosis(NamedTuple):
    """The likeliest faults; several only if the evidence cannot tell them apart."""

    faults: tuple[Fault, ...]
    complete: bool = True
    """False if some fault could not be followed to the end."""

    @property
    def flags(self) -> list[str]:
        return [fault.flag for fault in self.faults]


def catches(case: Case, fault: Fault) -> bool:
    """Whether an implementation with the fault is sure to fail the case."""
    if not fault.applies(case.problem):
        return False
    return _gives(case.problem, fault, case.expected, case.tolerance, relative=False) is False


def flags(case: Case) -> list[str]:
    return sorted(fault.flag for fault in FAULTS.values() if catches(case, fault))


def reproduces(fault: Fault, failure: Outcome) -> bool | None:
    """Whether the fault gives the answers of a failed case. None if that is out of reach."""
    problem = failure.case.problem
    if not fault.applies(problem):
        return False
    tolerance = max(check.tolerance for check in failure.checks)
    verdict = _gives(problem, fault, failure.answers, tolerance, relative=True)
    if verdict:  # A fault that changes nothing here explains nothing.
        expected = {c.place: c.expected for c in failure.checks if c.expected is not None}
        return _gives(problem, fault, expected, tolerance, relative=False) is False
    return verdict


def diagnose(outcomes: Sequence[Outcome]) -> dict[str, Diagnosis]:
    """For each failed case, by id, the fault that reproduces it and the most other failures.

    A fault counts among the cases of one kind and transfer only if it agrees with the client on
    most of those that it would change. Winnow's 0s and 1s are easily matched by chance, so there
    it must also reproduce most of the failures.
    """
    families: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.status in ("passed", "failed"):
            problem = outcome.case.problem
            families[problem.kind, problem.settings.rule.transfer.name].append(outcome)
    candidates: dict[str, list[Fault]] = {}
    incomplete: set[str] = set()
    explained, contradicted = Counter[Fault](), Counter[Fault]()
    for (_, transfer), family in families.items():
        failures = [outcome for outcome in family if outcome.status == "failed"]
        candidates |= {failure.case.id: [] for failure in failures}
        for fault in FAULTS.values():
            verdicts = {failure.case.id: reproduces(fault, failure) for failure in failures}
            incomplete |= {name for name, verdict in verdicts.items() if verdict is None}
            matches = [name for name, verdict in verdicts.items() if verdict]
            if not matches or (transfer == "threshold" and 2 * len(matches) <= len(failures)):
                continue
            others = (o.case for o in family if verdicts.get(o.case.id, False) is False)
            against = _count_catches(others, fault, at_most=len(matches))
            if against < len(matches):
                explained[fault] += len(matches)
                contradicted[fault] += against
                for name in matches:
                    candidates[name].append(fault)
    ranks = {fault: (explained[fault], -contradicted[fault]) for fault in explained}
    return {
        name: Diagnosis(_best(found, ranks), name not in incomplete)
        for name, found in candidates.items()
    }


def _best(found: list[Fault], ranks: Mapping[Fault, tuple[int, int]]) -> tuple[Fault, ...]:
    top = max((ranks[fault] for fault in found), default=None)
    return tuple(fault for fault in found if ranks[fault] == top)


def _count_catches(cases: Iterable[Case], fault: Fault, at_most: int) -> int:
    return len(list(islice((case for case in cases if catches(case, fault)), at_most)))


def _gives(
    problem: Problem, fault: Fault, answers: Answers, tolerance: fmpq, relative: bool
) -> bool | None:
    """Whether the faulty model's answers are within `tolerance` of `answers`.

    A wrong answer may be of any size, so its tolerance is `relative` to the answers.
    """
    unit = fmpq(problem.scale)
    if relative and problem.kind == "cells":
        unit = sum(map(abs, answers.values()), fmpq(0))

    def agrees(_: object) -> bool:
        places: set[Place] = set()
        stream = faults.answers(problem, fault)
        for place, value in islice(stream, len(answers) if problem.is_online else None):
            if place not in answers:
                return False
            room = tolerance * (max(unit, abs(answers[place])) if relative else unit)
            error = value - answers[place]
            if sign(room - error) < 0 or sign(room + error) < 0:
                return False
            places.add(place)
        return len(places) == len(answers)

    with suppress(LimitError, TooLarge):
        return decide(agrees, _ATTEMPTS)
    return None
