"""`exactdepth2 adversary`."""

from typing import Any

import click

from exactdepth2 import limits
from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status, status_of
from exactdepth2.cli.replay import replayable
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.proof.adversary import (
    adversary_settings,
    costly_sequence,
)
from exactdepth2.proof.check import check_examples
from exactdepth2.proof.report import sheet_of
from exactdepth2.rationals import text


@click.command()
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
def adversary(inputs: str | None, save: str, **flags: Any) -> Status:
    """Make a sequence that uses much of Theorem 3.2's bound.

    It saves the sequence and its target network, and checks them. The exit status is the check's.
    """
    settings = adversary_settings(inputs, options.learner_options(flags))
    examples, target = costly_sequence(settings)
    words = ["--transfer", settings.rule.transfer.name, "-d", str(settings.d)]
    words += ["-P", str(settings.P), "-U", text(settings.U)]
    words += ["--digits", str(settings.digits)] * (flags["digits"] is not None)
    case = replayable(settings, examples, target, words, save)
    report = check_examples(settings, examples, target)
    if flags["as_json"]:
        body = report.to_dict()
        kept = ("overhead_used", "total_loss", "best_loss", "bound", "claims")
        more = {"trials": len(examples), "network": case.network, "command": case.command}
        output.print_json("adversary", body["settings"], {key: body[key] for key in kept} | more)
    else:
        limited = "That is the limit on trials; a longer sequence may use more of the bound.\n\n"
        replay = f"To replay it:\n\n{case.command}"
        footnote = limited * (len(examples) == limits.ADVERSARY_TRIALS) + replay
        output.print_sheet(sheet_of(report))
        click.echo(f"\n{footnote}")
    return status_of(report.claims)
