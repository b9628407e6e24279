"""The commands that test another implementation."""

from functools import partial
from typing import Any

import click

from exactdepth2.cli import options, output, tables
from exactdepth2.cli.checking import check_flags, show_check
from exactdepth2.cli.help import GroupedFlags
from exactdepth2.cli.output import Status
from exactdepth2.conformance import audit as auditing
from exactdepth2.conformance import comparison, validation
from exactdepth2.conformance import fixtures as writing
from exactdepth2.conformance.validation_report import JUNIT
from exactdepth2.data.writer import attempt_all, declare
from exactdepth2.errors import InputError
from exactdepth2.pictures.plot import PICTURE
from exactdepth2.pictures.plot import plot as draw

repeatable = partial(
    click.option, multiple=True, callback=lambda _, __, v: v if v[1:] else next(iter(v), None)
)
"""Its keyword is None, one value, or several."""
choice_flags = options.together(
    repeatable("--model", metavar="NAME", help="depth2 or neuron; or the op batch or cells."),
    repeatable("--transfer", metavar="NAME", help="logistic, identity, tanh, arctan or threshold."),
    repeatable("--variant", metavar="NAME", help="corrected, printed or monotone."),
    repeatable("-d", "--fan-in", metavar="NUMBER", help="Repeat any of these four for more cases."),
)
accuracy_flags = options.together(
    click.option("--tolerance", metavar="NUMBER", help="Largest error.  [default: often 1e-9]"),
    click.option(
        "--precision",
        type=click.Choice(["double", "single"], case_sensitive=False),
        default="double",
        show_default=True,
        help="Of the client's floats.",
    ),
    click.option("--samples", metavar="N", help="If volumes come from N random nodes."),
)
STATUSES = {True: Status.WELL, False: Status.FAILS, None: Status.UNDECIDED}
"""By whether the client's answers are right."""


@click.command(cls=GroupedFlags, context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@choice_flags
@click.option("--hard", is_flag=True, help="Add the cases that sound doubles may miss.")
@repeatable("--id", metavar="PATTERN", help="Only these, as in 'depth2-*'.")
@repeatable("--flag", metavar="FAULT", help="Only cases that catch it.")
@click.option("--fixtures", metavar="DIR", help="A folder, or one file.  [default: the suite]")
@click.option("--fuzz", type=float, metavar="SECONDS", help="Try fresh random cases instead.")
@click.option("--seed", type=int, help="Of the suite, or of --fuzz.  [default: 0]")
@accuracy_flags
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
        output.print_result(
            "validate", report, as_json, lambda: report.text(output.width(), all_rows)
        )
    finally:
        writes = [partial(report.write_junit, junit)] if junit else []
        attempt_all([*writes, partial(draw, report, plot, complete=not stop)] if plot else writes)
    return stop or STATUSES[report.conforms]


@options.command
@click.argument("data")
@click.argument("predictions")
@click.option("--prediction-column", metavar="NAME", help="If PREDICTIONS has several columns.")
@options.together(accuracy_flags, options.learner, options.plot, options.as_json)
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
    output.print_result("compare", result, as_json, result.__str__)
    if plot:
        draw(result, plot)
    return stop or STATUSES[result.agrees]


@options.command
@click.argument("data")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--tolerance", metavar="NUMBER", help="What a claim may miss by.  [default: 1e-9]")
@click.option("--timeout", default=60.0, metavar="SECONDS", show_default=True, help="For a reply.")
@check_flags
def audit(
    command: tuple[str, ...], tolerance: str | None, timeout: float, **keywords: Any
) -> Status:
    """Run COMMAND on DATA, and check the paper's claims on its own weights.

    Its predictions are not compared with ours, so a sound variant of the algorithm passes.
    """
    call = partial(auditing.audit, command, tolerance=tolerance, timeout=timeout)
    return show_check("audit", call, **keywords)


_OF_THE_SUITE = {"seed", "model", "transfer", "variant", "fan_in"}


@options.command
@click.argument("folder", metavar="DIR")
@click.option("--seed", type=int, help="Of the suite's random inputs.  [default: 0]")
@click.option("--from", "data", metavar="DATA", help="Write one case, from this table.")
@click.option("--id", metavar="NAME", help="That case's id.  [default: from its content]")
@options.together(options.learner, choice_flags, options.as_json)
@tables.example_table
def fixtures(
    folder: str, data: str | None, reader: tables.Reader, as_json: bool, **keywords: Any
) -> None:
    """Write the golden suite to DIR, with its schema and manifest.

    With --from, add a case made from a table and the learner's flags.
    """
    given = {name: v for name, v in keywords.items() if v is not None and v is not False}
    if data is None:
        if given.keys() - _OF_THE_SUITE or any(reader.keywords.values()):
            raise InputError("the suite has its own ids and settings; those flags need --from DATA")
        written = writing.fixtures(folder, **given)
    elif given.keys() & {"seed", "model", "variant"}:
        raise InputError("--seed, --model and --variant are for the suite; leave them out")
    else:
        written = writing.add_fixture(folder, reader.examples(data), **given)
    output.print_result("fixtures", written, as_json, written.__str__)


# The learner's --transfer and -d give way to those of the choice, which may be repeated.
fixtures.params = list({flag.name: flag for flag in fixtures.params}.values())
