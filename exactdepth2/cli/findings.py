"""What `validate` prints. `saved` gives the path of each smallest failing case, by its id."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

import click

from exactdepth2.arithmetic.numbers import text
from exactdepth2.cli import output
from exactdepth2.cli.options import Flags
from exactdepth2.conformance.fixtures import written
from exactdepth2.conformance.play import Outcome
from exactdepth2.conformance.validation import (
    Validation,
    describe_difference,
    describe_problem,
    figures,
)
from exactdepth2.files.text import source_name

_MOST_LINES = 12


def print_json(report: Validation, saved: Mapping[str, str], flags: Flags) -> None:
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

    errors = reasons("error") + (
        [{"case": None, "message": report.exit_error}] if report.exit_error else []
    )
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
    names = ("command", "fixtures", "hard", "ids", "flags", "fuzz", "timeout")
    seed = None if flags["fixtures"] else flags["seed"] or 0
    output.print_json("validate", {name: flags[name] for name in names} | {"seed": seed}, body)


def print_text(report: Validation, saved: Mapping[str, str], flags: Flags) -> None:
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
            words = ["exactdepth2", "validate", "--fixtures", saved[case.id], *hard, "--"]
            click.echo("Replay it with:")
            _indented([source_name(shlex.join([*words, *flags["command"]]))])
        click.echo()
    errors = report.having("error")
    # Errors that start alike have one cause, and the first shows it.
    for message, count in Counter(o.reason.partition("\n")[0] for o in errors).most_common(3):
        first = next(o for o in errors if o.reason.startswith(message))
        others = f" and {count - 1} more" if count > 1 else ""
        click.echo(f"Error on {first.case.id}{others}: {first.reason}")
    if report.exit_error:
        click.echo(f"Error at the end of input: {report.exit_error}")
    for reason, count in Counter(o.reason for o in report.having("skipped")).most_common(3):
        click.echo(f"Skipped {count}: {reason}")
    counts = [
        f"{len(report.having(status))} {status}" for status in ("passed", "failed", "skipped")
    ]
    error_count = len(errors) + bool(report.exit_error)
    counts.append(f"{error_count} error{'' if error_count == 1 else 's'}")
    largest = report.largest_error
    ending = "Nothing was compared." if largest is None else f"Largest error {figures(largest, 2)}."
    click.echo(f"{', '.join(counts)}. {ending}")


def _indented(lines: Sequence[str]) -> None:
    click.echo("\n".join(f"  {line}" for line in lines))
