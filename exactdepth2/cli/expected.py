"""`exactdepth2 expected`."""

from typing import Any

import click

from exactdepth2.cli import options, tables
from exactdepth2.cli.check import print_report, status_of
from exactdepth2.cli.output import Status
from exactdepth2.proof.expected_loss import check_batch


@options.command
@click.argument("data")
@click.option("-m", "--sample-size", metavar="NUMBER", required=True, help="Examples in a sample.")
@click.option("--mass", metavar="NAME", help="The column of the rows' masses.  [default: equal]")
@options.together(options.rule, options.digits, options.as_json, tables.example_table)
def expected(
    data: str,
    sample_size: Any,
    mass: str | None,
    reader: tables.Reader,
    as_json: bool,
    **given: Any,
) -> Status:
    """Check Theorem 4.2 exactly, for draws from the rows of DATA."""
    table = reader.examples(data, mass=mass)
    report = check_batch(table, m=sample_size, **options.settings(as_json, **given))
    print_report("expected", report, as_json)
    return status_of(report)
