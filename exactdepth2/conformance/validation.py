"""A whole validation: play the cases, find where the failures go wrong, and shrink a few."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from math import inf

from flint import fmpq

from exactdepth2.conformance import clients
from exactdepth2.conformance.cases import TIGHTEST, Accuracy, Fixture, TooHard, adapt, make_case
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose, reproduces
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.fixtures import read_cases
from exactdepth2.conformance.problems import ONLINE, Problem, pose
from exactdepth2.conformance.protocol import Ask, ClientError, Declined, Played, play
from exactdepth2.conformance.selection import Choice, Selection, Several, words
from exactdepth2.conformance.stages import Stage, first_stage
from exactdepth2.conformance.validation_report import Finding, Validation
from exactdepth2.data.text import FileName
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.learn.settings import Options
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.progress import track
from exactdepth2.rationals import Number, fraction, integer
from exactdepth2.stops import keeping

_ERRORS_IN_A_ROW = _TIMEOUTS_OF_PATIENCE = _MOST_SHRUNK = 3
_STEPS_ON_A_FAILURE, _STEPS_ON_A_PASS = 100_000, 50
"""Blocks times trials for which a client's own blocks are read."""


def validate(
    client: clients.Client,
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
        None if fixtures is None else read_cases(fixtures),
        None if fuzz is None else clients.seconds(fuzz, "fuzz"),
        words(id, "id"),
        words(flag, "fault", list(FAULTS)),
    )
    accuracy, cases = Accuracy.read(tolerance, precision, samples), selection.cases("Validating")
    command = None if callable(client) else clients.command_of(client)
    settings = {"command": command, "fixtures": fixtures and str(fixtures), "timeout": timeout}
    report = Validation(settings | selection.to_json() | accuracy.to_json(), accuracy, any(choice))
    with (
        keeping("case", report.results.__len__, lambda: _stopped(report)),
        clients.connected(client, timeout) as connection,
    ):
        _play_all(report, cases, connection.ask, _TIMEOUTS_OF_PATIENCE * timeout)
        _investigate(report, connection.ask)
        check_blocks(report, connection.ask)
        try:
            connection.finish()
        except ClientError as error:
            report.other_errors["end-of-input"] = str(error)
    if not report.results:
        raise InputError("no case was chosen", "check `model` and the like; hard cases need `hard`")
    if report and not fuzz:
        choice.require_met(played.case for played in report.results)
    return report


def assert_conforms(make: clients.Make, case: Fixture | None = None, *, hard: bool = False) -> None:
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
    report, ask = Validation(), clients.ObjectClient(make).ask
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

        return _shrink(finding.smallest, is_alike, ask)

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
        problem, is_hard = failure.case.problem, bool(failure.case.hazards)
        rows = int(failure.difference.place) if problem.is_online else len(problem.xs)
        return is_hard, not report.stages.get(failure), problem.is_winnow, rows * problem.settings.N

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


_SECONDS_TO_SHRINK = 15
"""A suite's case takes a second or less. A user's whole table, or a client that hangs, may not."""


def _shrink(failure: Played, is_alike: Callable[[Played], bool], ask: Ask) -> Played:
    """Take any simplification that still fails in a like way, until none does.

    It keeps the failed case's tolerance. No new hazard is let in, nor a need for a looser one.
    """
    deadline = time.monotonic() + _SECONDS_TO_SHRINK
    first, tried = failure.case, set[str]()
    candidates = _simpler(failure)
    while time.monotonic() < deadline and (problem := next(candidates, None)):
        name = f"shrunk-{problem.kind}-{problem.fingerprint()}"
        if name in tried:
            continue
        tried.add(name)
        with suppress(LimitError, TooHard):
            case = make_case(name, problem)
            is_fair = case.tolerance <= max(first.tolerance, TIGHTEST)
            if is_fair and set(case.hazards) <= set(first.hazards):
                played = play(adapt(replace(case, tolerance=first.tolerance), first.accuracy), ask)
                if _fails_clearly(played) and is_alike(played):
                    failure, candidates = played, _simpler(played)
    return failure


def _fails_clearly(played: Played) -> bool:
    """A sampler that only just fails might pass when the case is replayed."""
    margin = 2 if played.case.accuracy.samples else 1
    return any(c.error is None or c.error > margin * c.tolerance for c in played.answers)


def _simpler(failure: Played) -> Iterator[Problem]:
    """P follows the inputs down, and the paper's C stays the paper's."""
    settings = failure.case.problem.settings
    box = None if paper_box(settings.d, settings.P) == settings.C else settings.C
    for draft, changes in _drafts(failure):
        with suppress(InputError):  # such as a label that the transfer does not admit
            options = draft.options | Options(range=input_range(draft.xs), box=box) | changes
            yield pose(draft.kind, len(draft.xs[0]), options, draft.xs, draft.ys, draft.query)


def _drafts(failure: Played) -> Iterator[tuple[Problem, Options]]:
    """The boldest changes first: rows, then columns and settings, then single numbers."""
    problem, place = failure.case.problem, failure.difference.place
    xs, ys, query, settings = problem.xs, problem.ys, problem.query, problem.settings
    if problem.is_online and isinstance(place, int) and place < len(xs):
        yield replace(problem, xs=xs[:place], ys=ys[:place]), {}
    length = len(xs) // 2
    while length:
        for start in range(0, len(xs), length):
            end = start + length
            yield replace(problem, xs=xs[:start] + xs[end:], ys=ys[:start] + ys[end:]), {}
        length //= 2
    for i in range(settings.N):
        narrower = tuple(x[:i] + x[i + 1 :] for x in xs)
        yield replace(problem, xs=narrower, query=query[:i] + query[i + 1 :]), {}
    if problem.kind != "cells" and settings.d > 1:
        yield problem, Options(fan_in=settings.d - 1)
    if problem.kind in ("cells", "depth2") and settings.C > 1:
        yield problem, Options(box=1)
    for t, x in enumerate(xs):
        for plainer in _plainer_patterns(x):
            yield replace(problem, xs=(*xs[:t], plainer, *xs[t + 1 :])), {}
    for plainer in _plainer_patterns(ys):
        yield replace(problem, ys=plainer), {}
    for plainer in _plainer_patterns(query):
        yield replace(problem, query=plainer), {}


def _plainer_patterns(values: Pattern) -> Iterator[Pattern]:
    for i, value in enumerate(values):
        whole, half = int(fraction(value)), int(fraction(value) / 2)
        for plainer in (*map(fmpq, (0, 1, -1, half, whole)), fmpq(1, 2)):
            if _intricacy(plainer) < _intricacy(value):
                yield (*values[:i], plainer, *values[i + 1 :])


def _intricacy(value: fmpq) -> tuple[int, int, bool]:
    return int(value.q), abs(int(value.p)), value < 0
