"""`exactdepth2 fixtures`."""

from typing import Any

import click

from exactdepth2.cli import conformance_flags as flags
from exactdepth2.cli import options, output, tables
from exactdepth2.conformance import fixtures as writing
from exactdepth2.errors import InputError

_OF_THE_SUITE = {"seed", "model", "transfer", "variant", "fan_in"}


@options.command
@click.argument("folder", metavar="DIR")
@click.option("--seed", type=int, help="Of the suite's random inputs.  [default: 0]")
@click.option("--from", "data", metavar="DATA", help="Write one case, from this table.")
@click.option("--id", metavar="NAME", help="That case's id.  [default: from its content]")
@options.together(options.learner, flags.choice, options.as_json)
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
    if as_json:
        body = written.to_dict()
        output.print_json("fixtures", body.pop("settings"), body)
    else:
        click.echo(written)


# The learner's --transfer and -d give way to those of the choice, which may be repeated.
fixtures.params = list({flag.name: flag for flag in fixtures.params}.values())
