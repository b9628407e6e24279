"""A whole validation: play the cases, diagnose the failures, and shrink a few of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from flint import fmpq

from exactdepth2.conformance.accuracy import DOUBLES, Accuracy
from exactdepth2.conformance.cases import Case, Skip, adapt
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose
from exactdepth2.conformance.play import Ask, Outcome, play
from exactdepth2.conformance.process import ClientError
from exactdepth2.conformance.shrink import shrink
from exactdepth2.conformance.stages import Stage, first_stage
from exactdepth2.conformance.symptoms import reproduces
from exactdepth2.conformance.wording import (
    describe_difference,
    describe_problem,
    describe_stage,
    explain,
)

_ERRORS_IN_A_ROW = 3
_MOST_SHRUNK = 3
_MOST_LINES = 12
_STEPS_ON_A_FAILURE, _STEPS_ON_A_PASS = 100_000, 50
"""Blocks times trials for which a client's own blocks are read."""


@dataclass(frozen=True)
class Finding:
    """The failures that have one diagnosis, and the smallest input found that shows it.

    `diagnosis` is None if it was interrupted. `stage` is that of the smallest input.
    """

    diagnosis: Diagnosis | None
    failures: Sequence[Outcome]
    smallest: Outcome
    stage: Stage | None = None

    @property
    def flags(self) -> list[str]:
        return self.diagnosis.flags if self.diagnosis else []

    def explanation(self) -> list[str]:
        if self.diagnosis is None:
            return ["The diagnosis was interrupted."]
        is_whole = not any(failure.reason for failure in self.failures)
        checks = [check for failure in self.failures for check in failure.checks] * is_whole
        lines = explain(self.diagnosis, checks, self.smallest.case.accuracy)
        if all(failure.case.hazards for failure in self.failures):
            hazards = sorted({name for failure in self.failures for name in failure.case.hazards})
            lines.append(f"Rounding in doubles can also cause this: {', '.join(hazards)}.")
        return lines

    def smallest_input(self) -> list[str]:
        """Its settings and rows, and then what goes wrong on it."""
        problem = self.smallest.case.problem
        lines = describe_problem(problem)
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 : -1] = ["..."]
        lines.append(describe_difference(problem, self.smallest.difference))
        if self.stage:
            lines.append(f"The first stage that differs is {describe_stage(self.stage)}.")
        return lines


@dataclass
class Validation:
    """It fills up as the work goes on, so that an interrupt leaves what was finished."""

    outcomes: list[Outcome] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The one with the most failures first."""
    stages: dict[str, Stage] = field(default_factory=dict)
    """By a failure's id, if the client reports its blocks."""
    other_errors: dict[str, str] = field(default_factory=dict)
    """Those that are not a case's outcome: "blocks", and "end-of-input"."""
    interrupted: bool = False

    def having(self, status: str) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == status]

    def finding(self, failure: Outcome) -> Finding:
        return next(f for f in self.findings if any(other is failure for other in f.failures))

    @property
    def largest_error(self) -> fmpq | None:
        errors = (check.error for outcome in self.outcomes for check in outcome.checks)
        return max((error for error in errors if error is not None), default=None)


def validate(
    cases: Iterable[Case], ask: Ask, patience: float = float("inf"), accuracy: Accuracy = DOUBLES
) -> Validation:
    """`patience` is the time in seconds that may be lost, in all, to cases that end in an error.

    After one Ctrl-C the failures so far are diagnosed, without the client. A second stops that too.
    """
    report = Validation()
    try:
        for outcome in _play_all(cases, ask, patience, accuracy):
            report.outcomes.append(outcome)
    except KeyboardInterrupt:
        report.interrupted = True
    try:
        _investigate(report, ask)
    except KeyboardInterrupt:
        report.interrupted = True
        if not report.findings and (failures := report.having("failed")):
            report.findings = [Finding(None, failures, min(failures, key=_size))]
    return report


def check_blocks(report: Validation, ask: Ask) -> None:
    """Right predictions do not vouch for the blocks that a client reports, so read some of them."""
    if report.interrupted or report.findings or report.other_errors:
        return
    for outcome in report.having("passed"):
        case = outcome.case
        if outcome.offers_blocks and not case.hazards:
            stage = _stage(report, case, ask, len(case.expected), _STEPS_ON_A_PASS)
            if stage and not stage.is_slight:
                report.other_errors["blocks"] = (
                    f"on {case.id} the predictions are right, but the blocks differ at "
                    f"{describe_stage(stage)}"
                )
            if report.other_errors:
                return


def _play_all(
    cases: Iterable[Case], ask: Ask, patience: float, accuracy: Accuracy
) -> Iterator[Outcome]:
    """A client that breaks on one kind of case, which it may just lack, still gets the others."""
    streaks = Counter[str]()
    for case in cases:
        kind = case.problem.kind
        try:
            if patience <= 0:
                raise Skip("not run, after too much time lost to errors")
            if streaks[kind] >= _ERRORS_IN_A_ROW:
                raise Skip(
                    f"not run, after {_ERRORS_IN_A_ROW} errors in a row on cases of its kind"
                )
            outcome = play(adapt(case, accuracy), ask)
        except Skip as skip:
            outcome = Outcome(case, "skipped", reason=str(skip))
        else:
            if outcome.reason and outcome.status != "skipped":
                patience -= outcome.seconds
            streaks[kind] = streaks[kind] + 1 if outcome.status == "error" else 0
        yield outcome


def _investigate(report: Validation, ask: Ask) -> None:
    diagnoses = diagnose(report.outcomes)
    _group(report, diagnoses)
    if report.interrupted:
        return

    def stage_of(failure: Outcome) -> Stage | None:
        trial = failure.difference.place
        if not failure.offers_blocks or not isinstance(trial, int):
            return None
        return _stage(report, failure.case, ask, trial, _STEPS_ON_A_FAILURE)

    for failure in report.having("failed"):
        if stage := stage_of(failure):
            report.stages[failure.case.id] = stage
    _group(report, diagnoses)
    for i, finding in enumerate(report.findings[:_MOST_SHRUNK]):

        def is_alike(failure: Outcome, finding: Finding = finding) -> bool:
            if finding.diagnosis and finding.diagnosis.faults:
                return bool(reproduces(failure, *finding.diagnosis.faults))
            return not finding.stage or _name(stage_of(failure)) == finding.stage.name

        smallest = shrink(finding.smallest, is_alike, ask)
        stage = finding.stage if smallest is finding.smallest else stage_of(smallest)
        report.findings[i] = replace(finding, smallest=smallest, stage=stage)


def _stage(report: Validation, case: Case, ask: Ask, trials: int, most_steps: int) -> Stage | None:
    """After one bad reply, the client's blocks are not asked for again."""
    try:
        return None if report.other_errors else first_stage(case, ask, trials, most_steps)
    except (ClientError, Skip) as error:
        report.other_errors["blocks"] = f"on {case.id}, {error}"
        return None


def _name(stage: Stage | None) -> str | None:
    return stage.name if stage else None


def _group(report: Validation, diagnoses: dict[str, Diagnosis]) -> None:
    """Failures go together by their faults, or if there are none by their stage."""
    groups: dict[object, list[Outcome]] = {}
    for failure in report.having("failed"):
        name = failure.case.id
        key = diagnoses[name].faults or _name(report.stages.get(name))
        groups.setdefault(key, []).append(failure)
    findings = []
    for failures in sorted(groups.values(), key=len, reverse=True):
        own = [diagnoses[failure.case.id] for failure in failures]
        common = (c for c in own[0].candidates if all(c in each.candidates for each in own))
        diagnosis = own[0]._replace(complete=any(d.complete for d in own), candidates=tuple(common))
        smallest = min(failures, key=lambda f: _size(f, f.case.id in report.stages))
        findings.append(Finding(diagnosis, failures, smallest, report.stages.get(smallest.case.id)))
    report.findings = findings


def _size(failure: Outcome, has_stage: bool = False) -> tuple[bool, bool, bool, int]:
    """Ordinary cases first, and Winnow last, since its 0s and 1s show little."""
    problem, place = failure.case.problem, failure.difference.place
    rows = place if problem.is_online and isinstance(place, int) else len(problem.xs)
    return bool(failure.case.hazards), not has_stage, problem.is_winnow, rows * problem.settings.N
