"""A whole validation: play the cases, diagnose the failures, and shrink a few of them."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from exactdepth2.arithmetic.numbers import brief, significant
from exactdepth2.conformance.cases import LOOSEST, Case
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose
from exactdepth2.conformance.play import Ask, Check, Outcome, play
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.shrink import shrink
from exactdepth2.errors import shown

_ERRORS_IN_A_ROW = 3
_MOST_SHRUNK = 3


@dataclass(frozen=True)
class Finding:
    """The failures that have one diagnosis, and the smallest input found that shows it."""

    diagnosis: Diagnosis
    failures: Sequence[Outcome]
    smallest: Outcome

    def explanation(self) -> list[str]:
        errors = [check.error for failure in self.failures for check in failure.checks]
        small = all(error is not None and error <= LOOSEST for error in errors)
        lines = explain(self.diagnosis, small)
        if all(failure.case.hazards for failure in self.failures):
            hazards = sorted({name for failure in self.failures for name in failure.case.hazards})
            lines.append(f"Rounding in doubles can also cause this: {', '.join(hazards)}.")
        return lines


@dataclass(frozen=True)
class Validation:
    outcomes: Sequence[Outcome]
    findings: Sequence[Finding]
    """The one with the most failures first."""
    exit_error: str | None = None
    """An error that came to light only when the client stopped."""

    def having(self, status: str) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == status]

    def finding(self, failure: Outcome) -> Finding:
        return next(f for f in self.findings if any(other is failure for other in f.failures))

    @property
    def largest_error(self) -> fmpq | None:
        errors = (check.error for outcome in self.outcomes for check in outcome.checks)
        return max((error for error in errors if error is not None), default=None)


def validate(cases: Iterable[Case], ask: Ask, patience: float = float("inf")) -> Validation:
    """`patience` is the time in seconds that may be lost, in all, to cases that end in an error."""
    outcomes = list(_play_all(cases, ask, patience))
    diagnoses = diagnose(outcomes)
    groups: dict[tuple[str, ...], list[Outcome]] = {}
    for outcome in outcomes:
        if outcome.status == "failed":
            groups.setdefault(tuple(diagnoses[outcome.case.id].flags), []).append(outcome)
    findings: list[Finding] = []
    for failures in sorted(groups.values(), key=len, reverse=True):
        own = [diagnoses[failure.case.id] for failure in failures]
        diagnosis = Diagnosis(own[0].faults, all(each.complete for each in own))
        smallest = min(failures, key=_size)
        if len(findings) < _MOST_SHRUNK:
            smallest = shrink(smallest, diagnosis.faults, ask)
        findings.append(Finding(diagnosis, failures, smallest))
    return Validation(outcomes, findings)


def _play_all(cases: Iterable[Case], ask: Ask, patience: float) -> Iterator[Outcome]:
    """A client that breaks on one kind of case, which it may just lack, still gets the others."""
    streaks = Counter[str]()
    for case in cases:
        kind = case.problem.kind
        if patience <= 0:
            yield Outcome(case, "skipped", reason="not run, after too much time lost to errors")
        elif streaks[kind] >= _ERRORS_IN_A_ROW:
            reason = f"not run, after {_ERRORS_IN_A_ROW} errors in a row on cases of its kind"
            yield Outcome(case, "skipped", reason=reason)
        else:
            start = time.monotonic()
            outcome = play(case, ask)
            if outcome.reason and outcome.status != "skipped":
                patience -= time.monotonic() - start
            streaks[kind] = streaks[kind] + 1 if outcome.status == "error" else 0
            yield outcome


def _size(failure: Outcome) -> tuple[bool, bool, int]:
    """Ordinary cases first, and Winnow last, since its 0s and 1s show little."""
    problem, place = failure.case.problem, failure.difference.place
    rows = place if problem.is_online and isinstance(place, int) else len(problem.xs)
    return bool(failure.case.hazards), problem.is_winnow, rows * problem.settings.N


def explain(diagnosis: Diagnosis, small_errors: bool = False) -> list[str]:
    """The diagnosis in words, a line for each fault."""
    if diagnosis.faults:
        return [f"{fault.flag}: {fault.mistake} See {fault.where}." for fault in diagnosis.faults]
    lines = ["No fault in the catalogue reproduces these answers."]
    if not diagnosis.complete:
        lines.append("Some faults could not be followed this far; a smaller input would tell.")
    if small_errors:
        lines.append("Every error is small: look for single precision, or too few digits printed.")
    return lines


def describe_difference(problem: Problem, check: Check) -> str:
    if isinstance(check.place, str):
        place = f"cell {shown(check.place)}"
    else:
        place = f"trial {check.place}" if problem.is_online else f"tau = {check.place - 1}"
    lacking = "no finite number" if problem.is_online else "none"
    expected, actual = (
        lacking if v is None else figures(v) for v in (check.expected, check.actual)
    )
    return f"{place}: expected {expected}, got {actual}"


def describe_problem(problem: Problem) -> list[str]:
    """The settings and the inputs, to be read by a person."""
    settings = {name: v for name, v in problem.settings_json().items() if v not in (None, False)}
    settings.pop("model", None)
    lines = [f"{problem.kind}: " + ", ".join(f"{name} = {v}" for name, v in settings.items())]
    for t, x in enumerate(problem.xs):
        label = f", y = {brief(problem.ys[t])}" if problem.ys else ""
        lines.append(f"x = ({', '.join(map(brief, x))}){label}")
    if problem.query:
        lines.append(f"query = ({', '.join(map(brief, problem.query))})")
    return lines


def figures(value: fmpq, count: int = 12) -> str:
    """A number of any size, to `count` significant figures."""
    return f"{significant(value, count):g}"
