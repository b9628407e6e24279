"""`exactdepth2 validate`."""

import os
import shlex
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

import click

from exactdepth2.arithmetic.numbers import text
from exactdepth2.cli import options, output, plots
from exactdepth2.cli.options import Flags
from exactdepth2.cli.output import Status
from exactdepth2.conformance import folders, suite
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.diagnosis import catches
from exactdepth2.conformance.faults import Fault
from exactdepth2.conformance.fixtures import written
from exactdepth2.conformance.junit import to_junit
from exactdepth2.conformance.play import Outcome
from exactdepth2.conformance.process import Client, ClientError
from exactdepth2.conformance.validation import (
    Report,
    describe_difference,
    describe_problem,
    figures,
)
from exactdepth2.conformance.validation import validate as validate_cases
from exactdepth2.errors import InputError, shown
from exactdepth2.files.documents import write_whole
from exactdepth2.files.text import source_name

_TIMEOUTS_OF_PATIENCE = 3
_FAULTS = {fault.flag: fault for fault in Fault}
_MOST_LINES = 12


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--fixtures", metavar="DIR", help="A folder, or one file.  [default: the suite]")
@click.option("--hard", is_flag=True, help="Add the cases that sound doubles may miss.")
@click.option("--id", "ids", metavar="PATTERN", multiple=True, help="Only these, as in 'depth2-*'.")
@click.option("--flag", "flags", metavar="FAULT", multiple=True, help="Only cases that catch it.")
@click.option("--fuzz", type=float, metavar="SECONDS", help="Try fresh random cases instead.")
@click.option("--seed", type=int, help="Of the suite, or of --fuzz.  [default: 0]")
@click.option("--timeout", default=10.0, metavar="SECONDS", show_default=True, help="For a reply.")
@click.option(
    "--save",
    default="exactdepth2-failures",
    metavar="DIR",
    show_default=True,
    help="Where the smallest failing inputs go.",
)
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@options.together(plots.plot, options.all_rows, options.as_json)
def validate(command: Sequence[str], **flags: Any) -> Status:
    """Drive COMMAND over the fixtures, and diagnose its wrong answers."""
    _check_flags(flags)
    stored = None if flags["fixtures"] is None else folders.read_cases(flags["fixtures"])
    farewell = None
    with Client(command, flags["timeout"]) as client:
        patience = _TIMEOUTS_OF_PATIENCE * flags["timeout"]
        report = validate_cases(_chosen(stored, flags), client.ask, patience)
        try:
            client.finish()
        except ClientError as error:
            farewell = str(error)
    if not report.outcomes:
        hint = "" if flags["hard"] else "; hard cases need --hard"
        raise InputError(f"no case was chosen; check --id, --flag and --fixtures{hint}")
    saved = _save(report, flags["save"])
    if flags["as_json"]:
        _print_json(report, farewell, saved, command, flags)
    else:
        _print_text(report, farewell, saved, command, flags)
    if flags["junit"] is not None:
        write_whole(flags["junit"], to_junit(report, farewell))
    if flags["plot"]:
        from exactdepth2.cli.plots.errors import draw

        series = [
            (o.case.id, [c.error for c in o.checks], o.case.tolerance) for o in report.outcomes
        ]
        plots.save(draw(series, "answer"), flags["plot"])
    if report.findings or report.having("error") or farewell:
        return Status.FAILS
    return Status.WELL if report.having("passed") else Status.UNDECIDED


def _check_flags(flags: Flags) -> None:
    for name in ("fuzz", "timeout"):
        if flags[name] is not None and not 0 < flags[name] < float("inf"):
            raise InputError(f"--{name} must be a positive number of seconds")
    if flags["fixtures"] is not None and (flags["fuzz"], flags["seed"]) != (None, None):
        raise InputError("--fuzz and --seed make their own cases; leave them out with --fixtures")
    for name in set(flags["flags"]) - _FAULTS.keys():
        raise InputError(f"there is no fault {shown(name)}; the faults are {', '.join(_FAULTS)}")
    junit = flags["junit"]
    if junit is not None and not os.path.isdir(os.path.dirname(junit) or "."):
        raise InputError(f"cannot write {source_name(junit)}: make its folder first")


def _chosen(stored: list[Case] | None, flags: Flags) -> Iterator[Case]:
    def named(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in flags["ids"] or ["*"])

    def wanted(case: Case) -> bool:
        if not named(case.id) or (case.hazards and not flags["hard"]):
            return False
        return not flags["flags"] or any(catches(case, _FAULTS[name]) for name in flags["flags"])

    seed = flags["seed"] or 0
    if flags["fuzz"]:
        deadline = time.monotonic() + flags["fuzz"]
        with output.progress("Fuzzing", None):
            for case in suite.fresh_cases(seed):
                if wanted(case):
                    yield case
                if time.monotonic() > deadline:
                    return
    elif stored is not None:
        yield from filter(wanted, output.track(stored, "Validating"))
    else:
        builders = [build for name, build in suite.recipes(seed).items() if named(name)]
        yield from filter(wanted, (build() for build in output.track(builders, "Validating")))


def _save(report: Report, folder: str) -> dict[str, str]:
    """Each smallest case's path, by id. A folder that cannot be used must not cost the report."""
    smallest = {finding.smallest.case.id: finding.smallest.case for finding in report.findings}
    try:
        paths = folders.write_cases(folder, smallest.values()) if smallest else []
    except InputError as error:
        click.echo(f"The smallest inputs were not saved (see --save): {error}", err=True)
        return {}
    return dict(zip(smallest, map(str, paths), strict=True))


def _print_json(
    report: Report,
    farewell: str | None,
    saved: dict[str, str],
    command: Sequence[str],
    flags: Flags,
) -> None:
    def difference(failure: Outcome) -> dict[str, object]:
        problem, (place, expected, actual, _, tolerance) = failure.case.problem, failure.difference
        return {
            "case": failure.case.id,
            "trial": place if isinstance(place, int) else None,
            "cell": place if isinstance(place, str) else None,
            "expected": None if expected is None else written(problem, expected),
            "actual": None if actual is None else written(problem, actual),
            "tolerance": text(tolerance),
        }

    def reasons(status: str) -> list[dict[str, str | None]]:
        return [{"case": o.case.id, "message": o.reason} for o in report.having(status)]

    errors = reasons("error") + ([{"case": None, "message": farewell}] if farewell else [])
    largest = report.largest_error
    body = {
        **{status: len(report.having(status)) for status in ("passed", "failed", "skipped")},
        "errors": len(errors),
        "largest_error": None if largest is None else figures(largest, 3),
        "failures": [
            difference(failure) | {"diagnosis": report.finding(failure).diagnosis.flags}
            for failure in report.having("failed")
        ],
        "findings": [
            {
                "diagnosis": finding.diagnosis.flags,
                "explanation": " ".join(finding.explanation()),
                "failed": len(finding.failures),
                "smallest": difference(finding.smallest),
                "fixture": saved.get(finding.smallest.case.id),
            }
            for finding in report.findings
        ],
        "client_errors": errors,
        "skips": reasons("skipped"),
    }
    settings = {
        name: flags[name] for name in ("fixtures", "hard", "ids", "flags", "fuzz", "timeout")
    }
    seed = None if flags["fixtures"] else flags["seed"] or 0
    output.print_json("validate", {"command": command, **settings, "seed": seed}, body)


def _print_text(
    report: Report,
    farewell: str | None,
    saved: dict[str, str],
    command: Sequence[str],
    flags: Flags,
) -> None:
    if failures := report.having("failed"):
        rows = [
            [failure.case.id, describe_difference(failure.case.problem, failure.difference)]
            for failure in failures
        ]
        output.print_table(["failed", "first difference"], rows, flags["all_rows"])
        click.echo()
    for finding in report.findings:
        case = finding.smallest.case
        inputs = describe_problem(case.problem)
        if len(inputs) > _MOST_LINES:
            inputs[_MOST_LINES - 1 : -1] = ["..."]
        click.echo(f"Diagnosis of {len(finding.failures)} of the {len(failures)} failures:")
        _indented(finding.explanation())
        click.echo("The smallest input found:")
        _indented([*inputs, describe_difference(case.problem, finding.smallest.difference)])
        if case.id in saved:
            hard = ["--hard"] * bool(case.hazards)
            words = ["exactdepth2", "validate", "--fixtures", saved[case.id], *hard, "--", *command]
            click.echo("Replay it with:")
            _indented([source_name(shlex.join(words))])
        click.echo()
    errors = report.having("error")
    # Errors that start alike have one cause, and the first shows it.
    for message, count in Counter(o.reason.partition("\n")[0] for o in errors).most_common(3):
        first = next(o for o in errors if o.reason.startswith(message))
        others = f" and {count - 1} more" if count > 1 else ""
        click.echo(f"Error on {first.case.id}{others}: {first.reason}")
    if farewell:
        click.echo(f"Error at the end of input: {farewell}")
    for reason, count in Counter(o.reason for o in report.having("skipped")).most_common(3):
        click.echo(f"Skipped {count}: {reason}")
    counts = [
        f"{len(report.having(status))} {status}" for status in ("passed", "failed", "skipped")
    ]
    error_count = len(errors) + bool(farewell)
    counts.append(f"{error_count} error{'' if error_count == 1 else 's'}")
    largest = report.largest_error
    ending = "Nothing was compared." if largest is None else f"Largest error {figures(largest, 2)}."
    click.echo(f"{', '.join(counts)}. {ending}")


def _indented(lines: Sequence[str]) -> None:
    click.echo("\n".join(f"  {line}" for line in lines))
