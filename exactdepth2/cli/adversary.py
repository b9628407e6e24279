"""`exactdepth2 adversary`."""

from typing import Any

import click

from exactdepth2.cli import options, output
from exactdepth2.cli.check import status_of
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import declare
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.proof import replay
from exactdepth2.proof.adversary import adversary as search


@options.command
@click.option(
    "--transfer",
    type=click.Choice(list(TRANSFERS), case_sensitive=False),
    help="Of the output node; threshold is Winnow.  [default: logistic]",
)
@click.option("-d", "--fan-in", metavar="NUMBER", help="Inputs of a hidden node.  [default: 2]")
@click.option("-P", "--range", metavar="NUMBER", help="Largest size of an input.  [default: 1000]")
@click.option("-U", "--norm", metavar="NUMBER", help="The target's L1 norm.  [default: 4]")
@click.option("--inputs", metavar="N", help="Inputs in a pattern.  [default: d]")
@click.option(
    "--save", metavar="DIR", required=True, help="Write table.csv and network.json there."
)
@options.together(options.digits, options.as_json)
def adversary(inputs: str | None, save: str, as_json: bool, **given: Any) -> Status:
    """Make a sequence that uses much of Theorem 3.2's bound.

    It saves the sequence and its target network, and checks them. The exit status is the check's.
    """
    declare(folders=[replay.outputs(save)])
    settings: Any = options.settings(as_json, **given)
    found = search(inputs, save=save, **settings)
    if as_json:
        body = found.to_dict()
        output.print_json("adversary", body.pop("settings"), body)
    else:
        click.echo(found.text(output.width()))
    return status_of(found.report)
