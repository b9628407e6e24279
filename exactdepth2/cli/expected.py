"""`exactdepth2 expected`."""

from typing import Any

import click

from exactdepth2.arguments.examples import read_batch
from exactdepth2.arithmetic.numbers import integer
from exactdepth2.checks.expected_loss import read_masses, report_batch
from exactdepth2.cli import options, output
from exactdepth2.cli.claims import claims_to_json, print_claims, status_of
from exactdepth2.cli.output import Status, figure, outward, span
from exactdepth2.errors import InputError, shown


@click.command()
@click.argument("data")
@click.option("-m", "--sample-size", metavar="NUMBER", required=True, help="Examples in a sample.")
@click.option("--mass", metavar="NAME", help="The column of the rows' masses.  [default: equal]")
@options.together(options.rule, options.example_table, options.digits, options.as_json)
def expected(data: str, sample_size: str, mass: str | None, **flags: Any) -> Status:
    """Check Theorem 4.2 exactly, for draws from the rows of DATA."""
    m = integer(sample_size, "the sample size m", least=1)
    if mass is not None and flags["columns"] is not None:
        flags["columns"] += f",{mass}"
    table = options.load_table(data, flags)
    inputs = list(range(len(table.input_names)))
    masses = read_masses(None, len(table.labels))
    if mass is not None:
        column = inputs.pop(_position(mass, table.input_names))
        given = [row[column] / options.scale(flags) for row in table.inputs]
        masses = read_masses(given, len(given), lambda row: table.place(row, column))
    settings, examples = read_batch(
        [[row[i] for i in inputs] for row in table.inputs],
        table.labels,
        options.learner_options(flags),
        lambda row, i: table.place(row, None if i is None else inputs[i]),
    )
    report = report_batch(settings, examples, m, masses)
    if flags["as_json"]:
        body = {
            "claims": claims_to_json(report.claims),
            "expected_loss": report.expected_loss,
            "best_loss": outward(report.best_loss),
            "bound": report.bound,
        }
        output.print_json("expected", {**report.settings, "m": m, "digits": settings.digits}, body)
    else:
        click.echo(f"{output.describe(report.settings)}, m = {m}\n")
        print_claims(report.claims, counted="losses")
        output.print_figures(
            {
                "Expected loss": figure(report.expected_loss),
                "Best loss, L_opt": span(report.best_loss),
                "Bound on the loss": figure(report.bound),
            }
        )
    return status_of(report.claims)


def _position(mass: str, names: list[str]) -> int:
    found = [i for i, name in enumerate(names) if name.casefold() == mass.strip().casefold()]
    if len(found) != 1:
        raise InputError(
            f"--mass {shown(mass)} must name one column other than the label; "
            "the label is the last column, unless --label names another"
        )
    return found[0]
