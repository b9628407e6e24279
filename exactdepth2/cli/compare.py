"""`exactdepth2 compare`."""

from typing import Any

import click

from exactdepth2.cli import conformance_flags as flags
from exactdepth2.cli import options, output, tables
from exactdepth2.conformance import comparison
from exactdepth2.data.writer import declare
from exactdepth2.errors import InputError
from exactdepth2.pictures.plot import PICTURE
from exactdepth2.pictures.plot import plot as draw


@options.command
@click.argument("data")
@click.argument("predictions")
@click.option("--prediction-column", metavar="NAME", help="If PREDICTIONS has several columns.")
@options.together(flags.accuracy, options.learner, options.plot, options.as_json)
@tables.example_table
def compare(
    data: str,
    predictions: str,
    reader: tables.Reader,
    plot: str | None,
    as_json: bool,
    **given: Any,
) -> output.Status:
    """Judge the PREDICTIONS that another learner made on DATA.

    Each is recorded before learning from its row. The paper's bound on their total loss is judged
    too, but the exit status says only whether they agree with ours.
    """
    if data == predictions == "-":
        raise InputError("only one of DATA and PREDICTIONS can be standard input")
    declare([data, predictions], [(plot, PICTURE)])
    table, keywords = reader.examples(data), options.settings(as_json, **given)
    result, stop = output.whole_or_part(lambda: comparison.compare(predictions, table, **keywords))
    if as_json:
        body = result.to_dict()
        output.print_json("compare", body.pop("settings"), body)
    else:
        click.echo(result)
    if plot:
        draw(result, plot)
    return stop or flags.STATUSES[result.agrees]
