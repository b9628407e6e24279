"""What `validate` prints. `saved` gives the path of each smallest failing case, by its id."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

import click

from exactdepth2.cli import accuracy, output
from exactdepth2.cli.options import Flags
from exactdepth2.conformance import coverage
from exactdepth2.conformance.coverage import Coverage
from exactdepth2.conformance.diagnosis import Diagnosis
from exactdepth2.conformance.faults import Fault
from exactdepth2.conformance.fixtures import written
from exactdepth2.conformance.play import Outcome
from exactdepth2.conformance.stages import Stage
from exactdepth2.conformance.validation import Validation
from exactdepth2.conformance.wording import describe_difference, describe_stage, figures
from exactdepth2.data.text import source_name
from exactdepth2.rationals import brief, json_integer, text

_MOST_REASONS = 6
_OTHER_ERRORS = {"blocks": "Error in the blocks", "end-of-input": "Error at the end of input"}


def diagnosis_json(diagnosis: Diagnosis | None) -> dict[str, object]:
    def name(fault: Fault) -> str:
        return fault.flag if fault.value is None else f"{fault.flag}={text(fault.value)}"

    diagnosis = diagnosis or Diagnosis()
    return {
        "diagnosis": diagnosis.flags,
        "fitted": {f.flag: text(f.value) for f in diagnosis.faults if f.value is not None},
        "candidates": [list(map(name, suspect)) for suspect in diagnosis.candidates],
    }


def _stage_json(stage: Stage | None) -> dict[str, object] | None:
    if stage is None:
        return None
    block = stage.block and {"inputs": stage.block[0], "label": stage.block[1]}
    return {
        "name": stage.name,
        "trial": stage.trial,
        "block": block,
        "message": describe_stage(stage),
    }


def _covered(report: Validation) -> dict[str, Coverage]:
    return coverage.by_kind([o.case for o in report.having("passed") + report.having("failed")])


def _skips(report: Validation) -> Counter[str]:
    return Counter(outcome.reason for outcome in report.having("skipped"))


def _coverage_json(report: Validation) -> dict[str, object]:
    def sizes(part: Coverage) -> dict[str, object]:
        return part._asdict() | {"P": part.P and text(part.P)}

    kinds = _covered(report)
    return sizes(coverage.overall(list(kinds.values()))) | {
        "kinds": {kind: sizes(part) for kind, part in kinds.items()},
        "skipped": dict(_skips(report)),
    }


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

    errors = reasons("error")
    errors += [{"case": None, "message": message} for message in report.other_errors.values()]
    largest = report.largest_error
    body = {
        **{status: len(report.having(status)) for status in ("passed", "failed", "skipped")},
        "errors": len(errors),
        "largest_error": None if largest is None else figures(largest, 3),
        "failures": [
            difference(failure)
            | diagnosis_json(report.finding(failure).diagnosis)
            | {"stage": _stage_json(report.stages.get(failure.case.id))}
            for failure in report.having("failed")
        ],
        "findings": [
            {
                **diagnosis_json(finding.diagnosis),
                "explanation": " ".join(finding.explanation()),
                "failed": len(finding.failures),
                "smallest": difference(finding.smallest),
                "stage": _stage_json(finding.stage),
                "fixture": saved.get(finding.smallest.case.id),
            }
            for finding in report.findings
        ],
        "client_errors": errors,
        "skips": reasons("skipped"),
        "coverage": _coverage_json(report),
        "complete": not report.interrupted,
    }
    names = ("command", "fixtures", "hard", "ids", "flags", "fuzz", "timeout")
    seed = None if flags["fixtures"] else json_integer(flags["seed"] or 0)
    settings = {name: flags[name] for name in names} | {"seed": seed}
    output.print_json("validate", settings | accuracy.to_json(accuracy.read(flags)), body)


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
        click.echo(f"Diagnosis of {len(finding.failures)} of the {len(failures)} failures:")
        _indented(finding.explanation())
        click.echo("The smallest input found:")
        _indented(finding.smallest_input())
        if case.id in saved:
            hard = ["--hard"] * bool(case.hazards)
            words = ["exactdepth2", "validate", "--fixtures", saved[case.id], *hard]
            words += [*accuracy.as_typed(flags), "--"]
            click.echo("Replay it with:")
            _indented([source_name(shlex.join([*words, *flags["command"]]))])
        click.echo()
    errors = report.having("error")
    # Errors that start alike have one cause, and the first shows it.
    for message, count in Counter(o.reason.partition("\n")[0] for o in errors).most_common(3):
        first = next(o for o in errors if o.reason.startswith(message))
        others = f" and {count - 1} more" if count > 1 else ""
        click.echo(f"Error on {first.case.id}{others}: {first.reason}")
    for name, message in report.other_errors.items():
        click.echo(f"{_OTHER_ERRORS[name]}: {message}")
    if not (failures or errors or report.other_errors) and (kinds := _covered(report)):
        rows = [[kind, *(brief(n) if n else "" for n in part)] for kind, part in kinds.items()]
        output.print_table(["coverage", *(f">{name}" for name in Coverage._fields)], rows)
        click.echo()
    for reason, count in _skips(report).most_common(_MOST_REASONS):
        click.echo(f"Skipped {count}: {reason}")
    counts = [
        f"{len(report.having(status))} {status}" for status in ("passed", "failed", "skipped")
    ]
    error_count = len(errors) + len(report.other_errors)
    counts.append(f"{error_count} error{'' if error_count == 1 else 's'}")
    largest = report.largest_error
    ending = "Nothing was compared." if largest is None else f"Largest error {figures(largest, 2)}."
    click.echo(f"{', '.join(counts)}. {ending}")


def _indented(lines: Sequence[str]) -> None:
    click.echo("\n".join(f"  {line}" for line in lines))
