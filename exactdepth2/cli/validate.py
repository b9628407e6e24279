"""`exactdepth2 validate`."""

from functools import partial
from typing import Any

import click

from exactdepth2.cli import conformance_flags as flags
from exactdepth2.cli import options, output
from exactdepth2.cli.help import GroupedFlags
from exactdepth2.conformance import validation
from exactdepth2.conformance.validation_report import JUNIT
from exactdepth2.data.writer import attempt_all, declare
from exactdepth2.errors import InputError
from exactdepth2.pictures.plot import PICTURE
from exactdepth2.pictures.plot import plot as draw


@click.command(cls=GroupedFlags, context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@flags.choice
@click.option("--hard", is_flag=True, help="Add the cases that sound doubles may miss.")
@flags.repeatable("--id", metavar="PATTERN", help="Only these, as in 'depth2-*'.")
@flags.repeatable("--flag", metavar="FAULT", help="Only cases that catch it.")
@click.option("--fixtures", metavar="DIR", help="A folder, or one file.  [default: the suite]")
@click.option("--fuzz", type=float, metavar="SECONDS", help="Try fresh random cases instead.")
@click.option("--seed", type=int, help="Of the suite, or of --fuzz.  [default: 0]")
@flags.accuracy
@click.option("--timeout", default=10.0, metavar="SECONDS", show_default=True, help="For a reply.")
@click.option(
    "--save",
    default="exactdepth2-failures",
    metavar="DIR",
    show_default=True,
    help="Where the smallest failing inputs go.",
)
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@options.together(options.plot, options.all_rows, options.as_json)
def validate(
    command: tuple[str, ...],
    save: str,
    junit: str | None,
    plot: str | None,
    all_rows: bool,
    as_json: bool,
    **keywords: Any,
) -> output.Status:
    """Drive COMMAND over the fixtures, and say where its answers go wrong.

    If cases are chosen by --model, --transfer, --variant or -d, skipping one is a failure.
    """
    declare([keywords["fixtures"]], [(junit, JUNIT), (plot, PICTURE)])
    report, stop = output.whole_or_part(lambda: validation.validate(command, **keywords))
    try:
        report.save(save)
    except InputError as error:  # A folder that cannot be used must not cost the report.
        click.echo(f"The smallest inputs were not saved (see --save): {error}", err=True)
    try:
        if as_json:
            body = report.to_dict()
            output.print_json("validate", body.pop("settings"), body)
        else:
            click.echo(report.text(output.width(), all_rows))
    finally:
        writes = [partial(report.write_junit, junit)] if junit else []
        attempt_all([*writes, partial(draw, report, plot, complete=not stop)] if plot else writes)
    return stop or flags.STATUSES[report.conforms]
