"""`exactdepth2 compare`."""

from typing import Any

import click
from flint import fmpq

from exactdepth2.cli import accuracy, options, output
from exactdepth2.cli.output import Status
from exactdepth2.cli.validate_output import diagnosis_json
from exactdepth2.conformance import recorded
from exactdepth2.conformance.accuracy import Accuracy
from exactdepth2.conformance.audit import loss_bound
from exactdepth2.conformance.cases import accuracy_on, runs
from exactdepth2.conformance.fixtures import written
from exactdepth2.conformance.problems import DIGITS, Problem
from exactdepth2.conformance.recorded import Comparison
from exactdepth2.conformance.wording import describe_difference, explain, figures
from exactdepth2.data import tables
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, in_flags
from exactdepth2.pictures import files as plots
from exactdepth2.proof.formatting import claims_to_json, describe, figure
from exactdepth2.proof.verdicts import Claim
from exactdepth2.rationals import text


@click.command()
@click.argument("data")
@click.argument("predictions")
@click.option(
    "--prediction-column", "column", metavar="NAME", help="If PREDICTIONS has several columns."
)
@accuracy.options
@options.together(options.learner, options.example_table, options.plot, options.as_json)
def compare(data: str, predictions: str, column: str | None, **flags: Any) -> Status:
    """Judge the PREDICTIONS that another learner made on DATA.

    Each is recorded before learning from its row. The paper's bound on their total loss is judged
    too, but the exit status says only whether they agree with ours.
    """
    if data == predictions == "-":
        raise InputError("only one of DATA and PREDICTIONS can be standard input")
    claimed = accuracy.read(flags)
    problem = Problem.online(*options.load_examples(data, flags | {"digits": DIGITS}))
    values = tables.read_predictions(predictions, column)
    if len(values) != len(problem.xs):
        is_series = len(values) == len(problem.xs) + 1 and values[0] == 0
        hint = "; if the first 0 is the header that pandas writes, use header=False" * is_series
        raise InputError(
            f"{source_name(predictions)} has {len(values):,} predictions, but {source_name(data)} "
            f"has {len(problem.xs):,} rows; record one for each row{hint}"
        )
    with output.progress("Learning", runs(problem, claimed) * len(values)) as advance:
        comparison = recorded.compare(problem, values, claimed, advance)
    status = {True: Status.WELL, False: Status.FAILS, None: Status.UNDECIDED}[comparison.agrees]
    try:
        bounds = dict([loss_bound(problem, values, options.places(flags | {"digits": None}))])
    except KeyboardInterrupt:
        click.echo("Interrupted before the loss bound was judged.", err=True)
        bounds, status = {}, Status.INTERRUPTED
    if flags["as_json"]:
        body = _body(problem, comparison) | {"claims": claims_to_json(bounds)}
        output.print_json("compare", problem.settings_json() | accuracy.to_json(claimed), body)
    else:
        click.echo(describe(problem.settings_json()) + "\n")
        click.echo("\n".join(_verdict(problem, comparison, accuracy_on(problem, claimed))))
        for name, claim in bounds.items():
            click.echo(_bound(name, claim))
    if flags["plot"]:
        from exactdepth2.pictures.errors import draw

        judged = comparison.checks[: comparison.judged]
        series = source_name(predictions), [c.error for c in judged], [c.tolerance for c in judged]
        plots.save(draw([series]), flags["plot"])
    return status


def _bound(name: str, claim: Claim) -> str:
    subject = f"The bound on these predictions' total loss ({name})"
    if claim.verdict == "fails":
        return f"{subject} fails: {figure(claim.left)} ≤ {figure(claim.right)} is false."
    verdict = {"holds": "holds", "undecided": "is undecided"}.get(claim.verdict, "does not apply")
    joint = ", " if claim.verdict == "holds" else ": "
    return f"{subject} {verdict}{joint * bool(claim.note)}{in_flags(claim.note)}."


def _largest_error(comparison: Comparison) -> fmpq:
    return max(
        (c.error for c in comparison.checks[: comparison.judged] if c.error), default=fmpq(0)
    )


def _body(problem: Problem, comparison: Comparison) -> dict[str, object]:
    first, rounding = comparison.divergence, comparison.rounding
    return {
        "agrees": comparison.agrees,
        "first_divergence": first.place if first else None,
        **diagnosis_json(comparison.diagnosis),
        "rounding_tolerance": None if rounding is None else text(rounding),
        "judged": comparison.judged,
        "largest_error": figures(_largest_error(comparison), 3),
        "hazards": comparison.hazards,
        "trials": [
            {
                "expected": written(problem, expected),
                "actual": None if actual is None else written(problem, actual),
                "tolerance": text(tolerance),
            }
            for _, expected, actual, _, tolerance in comparison.checks
            if expected is not None
        ],
    }


def _verdict(problem: Problem, comparison: Comparison, claimed: Accuracy) -> list[str]:
    first, judged, largest = comparison.divergence, comparison.judged, _largest_error(comparison)
    if first is None:
        lines = []
        if judged:
            allowed = figures(comparison.checks[judged - 1].tolerance)
            lines.append(f"Agrees on {judged:,} trial{'s' * (judged > 1)}.")
            lines.append(f"Tolerance {allowed}, largest error {figures(largest, 2)}.")
        if comparison.agrees is None:
            errors = "sampling errors" if claimed.samples else "rounding errors"
            lines.append(
                f"Undecided from trial {judged + 1:,} on, where {errors} may grow past "
                f"{figures(claimed.loosest)}; --tolerance judges those too."
            )
        return lines
    error = "error" if all(c.actual is not None for c in comparison.checks) else "finite error"
    lines = [
        f"Differs at {describe_difference(problem, first)}.",
        f"Tolerance {figures(first.tolerance)}, largest {error} {figures(largest, 2)}.",
    ]
    if comparison.rounding is not None:
        return [
            *lines,
            "The predictions look rounded, and that explains every difference; record more "
            f"digits, or give --tolerance {figures(comparison.rounding)}.",
        ]
    lines += explain(comparison.diagnosis, comparison.checks, claimed)
    assert isinstance(first.place, int)
    for hazard, trial in comparison.hazards.items():
        if trial <= first.place:
            sound = f"Sound {claimed.precision}-precision code"
            lines.append(f"{sound} may differ from trial {trial:,}: {hazard}.")
    return lines
