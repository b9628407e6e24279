"""A whole validation: play the cases, find where the failures go wrong, and shrink a few."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from math import inf

from exactdepth2.conformance.accuracy import Accuracy
from exactdepth2.conformance.cases import Fixture, TooHard, adapt
from exactdepth2.conformance.clients import (
    Client,
    Make,
    ObjectClient,
    command_of,
    connected,
    seconds,
)
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.play import Played, play
from exactdepth2.conformance.problems import ONLINE
from exactdepth2.conformance.protocol import Ask, ClientError, Declined
from exactdepth2.conformance.selection import Choice, Selection, Several, words
from exactdepth2.conformance.shrink import shrink
from exactdepth2.conformance.stages import Stage, first_stage
from exactdepth2.conformance.symptoms import reproduces
from exactdepth2.conformance.validation_report import Finding, Validation
from exactdepth2.data.text import FileName
from exactdepth2.errors import InputError
from exactdepth2.progress import track
from exactdepth2.rationals import Number, integer
from exactdepth2.stops import keeping

_ERRORS_IN_A_ROW = _TIMEOUTS_OF_PATIENCE = _MOST_SHRUNK = 3
_STEPS_ON_A_FAILURE, _STEPS_ON_A_PASS = 100_000, 50
"""Blocks times trials for which a client's own blocks are read."""


def validate(
    client: Client,
    *,
    model: Several = None,
    transfer: Several = None,
    variant: Several = None,
    fan_in: Several = None,
    hard: bool = False,
    id: Several = None,
    flag: Several = None,
    fixtures: FileName | None = None,
    fuzz: float | None = None,
    seed: int | None = None,
    tolerance: Number | None = None,
    precision: str = "double",
    samples: Number | None = None,
    timeout: float = 10.0,
) -> Validation:
    """Play the suite against a client, and say where its answers go wrong.

    `client` is a list of a program and its arguments, or a `make` as for `assert_conforms`. The
    keywords are the command's flags. `model`, `transfer`, `variant` and `fan_in` choose what the
    client implements, and a chosen case that it skips is a failure. After Ctrl-C, the exception's
    `partial` has the cases that were finished.
    """
    if fixtures is not None and (fuzz, seed) != (None, None):
        raise InputError("fuzzing and seeds make their own cases", "leave them out with `fixtures`")
    choice = Choice.read(model, transfer, variant, fan_in)
    selection = Selection(
        choice._replace(model=choice.model or ONLINE) if callable(client) else choice,
        bool(hard),
        integer(seed or 0, "the seed"),
        fixtures,
        None if fuzz is None else seconds(fuzz, "fuzz"),
        words(id, "id"),
        words(flag, "fault", list(FAULTS)),
    )
    accuracy, cases = Accuracy.read(tolerance, precision, samples), selection.cases("Validating")
    command = None if callable(client) else command_of(client)
    settings = {"command": command, **selection.to_json(), "timeout": timeout}
    report = Validation(settings | accuracy.to_json(), accuracy, forbids_skips=any(choice))
    with (
        keeping("case", report.results.__len__, lambda: _stopped(report)),
        connected(client, timeout) as connection,
    ):
        _play_all(report, cases, connection.ask, _TIMEOUTS_OF_PATIENCE * timeout)
        _investigate(report, connection.ask)
        check_blocks(report, connection.ask)
        try:
            connection.finish()
        except ClientError as error:
            report.other_errors["end-of-input"] = str(error)
    if not report.results:
        hint = "" if hard else ", and hard cases need `hard`"
        raise InputError(
            "no case was chosen", f"check `model`, `transfer`, `id` and the like{hint}"
        )
    return report


def assert_conforms(make: Make, case: Fixture | None = None, *, hard: bool = False) -> None:
    """Raise `AssertionError`, with the smallest input and the likely fault, if a learner differs.

    `make(settings)` gets a dict with the keys of the protocol's `start`. It returns a new object
    with `predict(x)` and `update(x, y)`, or None to decline those settings. Whole numbers are
    given as int and others as float. Without a `case`, every on-line case of the suite is played,
    the hard ones only if `hard`, and declining them all is a failure. If the object also has
    `blocks()`, as `Learner` does, a failure names the first stage that differs.
    """
    __tracebackhide__ = True
    if not callable(make) or not isinstance(case, Fixture | None):
        raise InputError(
            "give a function that makes a learner from its settings, and then no case, "
            "or one from conformance_case or cases()"
        )
    report, ask = Validation(), ObjectClient(make).ask
    _play_all(report, [case] if case else Selection(Choice(ONLINE), hard).cases("Validating"), ask)
    _investigate(report, ask)
    if report.conforms is False:
        raise AssertionError("\n".join(report.faults()))
    if not (case or report):
        raise AssertionError("make returned None for every case, so nothing was checked")


def _play_all(
    report: Validation, cases: Iterable[Fixture], ask: Ask, patience: float = inf
) -> None:
    """`patience` is the time in seconds that may be lost, in all, to cases that end in an error.

    A client that breaks on one kind of case, which it may just lack, still gets the others.
    """
    streaks = Counter[str]()
    for case in cases:
        kind, reason = case.problem.kind, ""
        if patience <= 0:
            reason = "not run, after too much time lost to errors"
        elif streaks[kind] >= _ERRORS_IN_A_ROW:
            reason = f"not run, after {_ERRORS_IN_A_ROW} errors in a row on cases of its kind"
        try:
            adapted = case if reason else adapt(case, report.accuracy)
        except TooHard as too_hard:
            reason = str(too_hard)
        if reason:
            report.results.append(Played(case, "skipped", reason=reason))
            continue
        report.results.append(played := play(adapted, ask))
        streaks[kind] = streaks[kind] + 1 if played.status == "error" else 0
        if played.reason and played.status != "declined":
            patience -= played.seconds


def check_blocks(report: Validation, ask: Ask) -> None:
    """Right predictions do not vouch for the blocks that a client reports, so read some of them."""
    for played in [] if report.findings else report.having("passed"):
        if played.offers_blocks and not played.case.hazards:
            stage = _stage(report, played.case, ask, len(played.answers), _STEPS_ON_A_PASS)
            if stage and not stage.is_slight:
                wrong = f"on {played.case.id} the predictions are right, but the blocks differ"
                report.other_errors["blocks"] = f"{wrong} at {stage}"


def _investigate(report: Validation, ask: Ask) -> None:
    def stage_of(failure: Played) -> Stage | None:
        if failure.offers_blocks and failure not in report.stages:
            trial = int(failure.difference.place)
            report.stages[failure] = _stage(report, failure.case, ask, trial, _STEPS_ON_A_FAILURE)
        return report.stages.get(failure)

    def shrunk(finding: Finding) -> Played:
        faults, stage = finding.diagnosis and finding.diagnosis.faults, stage_of(finding.smallest)

        def is_alike(other: Played) -> bool:
            if faults:
                return bool(reproduces(other, *faults))
            return not stage or getattr(stage_of(other), "name", None) == stage.name

        return shrink(finding.smallest, is_alike, ask)

    for failure in track(report.having("failed"), "Finding the stages"):
        stage_of(failure)
    report.findings = _grouped(report, diagnose(report.results))
    for finding in track(report.findings[:_MOST_SHRUNK], "Shrinking"):
        finding.smallest = shrunk(finding)
        stage_of(finding.smallest)


def _stage(report: Validation, case: Fixture, ask: Ask, trials: int, steps: int) -> Stage | None:
    """After one bad reply, the client's blocks are not asked for again."""
    try:
        return None if report.other_errors else first_stage(case, ask, trials, steps)
    except (ClientError, Declined) as error:
        report.other_errors["blocks"] = f"on {case.id}, {error}"
        return None


def _stopped(report: Validation) -> Validation:
    """The failures so far are diagnosed, without the client. A second Ctrl-C stops that too."""
    report.is_complete = False
    if not report.findings:
        report.findings = _grouped(report, {})
        with suppress(KeyboardInterrupt):
            report.findings = _grouped(report, diagnose(report.results))
    return report


def _grouped(report: Validation, diagnoses: Mapping[Played, Diagnosis]) -> list[Finding]:
    """Failures go together by their faults, or if there are none by their stage."""

    def size(failure: Played) -> tuple[bool, bool, bool, int]:
        """Ordinary cases first, and Winnow last, since its 0s and 1s show little."""
        problem, has_stage = failure.case.problem, bool(report.stages.get(failure))
        rows = int(failure.difference.place) if problem.is_online else len(problem.xs)
        return (
            bool(failure.case.hazards),
            not has_stage,
            problem.is_winnow,
            rows * problem.settings.N,
        )

    groups: dict[object, list[Played]] = {}
    for failure in report.having("failed"):
        faults, stage = diagnoses.get(failure, Diagnosis()).faults, report.stages.get(failure)
        groups.setdefault(faults or (stage and stage.name), []).append(failure)
    findings = []
    for failures in sorted(groups.values(), key=len, reverse=True):
        diagnosis = None
        if own := [diagnoses[failure] for failure in failures if diagnoses]:
            common = tuple(c for c in own[0].candidates if all(c in d.candidates for d in own))
            diagnosis = Diagnosis(own[0].faults, common, any(d.is_complete for d in own))
        findings.append(Finding(diagnosis, failures, min(failures, key=size)))
    return findings
