"""`exactdepth2 expected`."""

from typing import Any

import click

from exactdepth2.cli import options, output
from exactdepth2.cli.check import status_of
from exactdepth2.cli.output import Status
from exactdepth2.learn.examples import read_batch
from exactdepth2.proof.expected_loss import read_masses, report_batch
from exactdepth2.rationals import integer


@click.command()
@click.argument("data")
@click.option("-m", "--sample-size", metavar="NUMBER", required=True, help="Examples in a sample.")
@click.option("--mass", metavar="NAME", help="The column of the rows' masses.  [default: equal]")
@options.together(options.rule, options.example_table, options.digits, options.as_json)
def expected(data: str, sample_size: str, mass: str | None, **flags: Any) -> Status:
    """Check Theorem 4.2 exactly, for draws from the rows of DATA."""
    m = integer(sample_size, "the sample size m", least=1)
    table = options.load_table(data, flags, mass)
    masses = read_masses(table.masses or None, len(table.labels), table.mass_place)
    given = options.learner_options(flags)
    settings, examples = read_batch(table.inputs, table.labels, given, table.place)
    report = report_batch(settings, examples, m, masses)
    if flags["as_json"]:
        body = report.to_dict()
        output.print_json("expected", body.pop("settings"), body)
    else:
        output.print_sheet(report)
    return status_of(report)
