"""`exactdepth2 adversary`."""

from typing import Any

import click

from exactdepth2.arithmetic.numbers import text
from exactdepth2.checks.adversary import (
    ADVERSARY_TRIALS,
    adversary_settings,
    costly_sequence,
    overhead_used,
)
from exactdepth2.checks.check import check_examples
from exactdepth2.cli import options, output
from exactdepth2.cli.claims import claims_to_json, print_claims, status_of
from exactdepth2.cli.output import Status, figure, outward, span, written
from exactdepth2.cli.replay import replayable
from exactdepth2.paper.transfers import TRANSFERS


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
    examples, target = costly_sequence(settings, output.track)
    words = ["--transfer", settings.rule.transfer.name, "-d", str(settings.d)]
    words += ["-P", str(settings.P), "-U", text(settings.U)]
    words += ["--digits", str(settings.digits)] * (flags["digits"] is not None)
    case = replayable(settings, examples, target, words, save)
    report = check_examples(settings, examples, target, track=output.track)
    used = overhead_used(report, settings)
    if flags["as_json"]:
        ends = outward(report.best_loss)
        body = {
            "overhead_used": used,
            "trials": len(examples),
            "total_loss": written(report.total_loss, settings),
            "best_loss": {name: written(end, settings) for name, end in ends.items()},
            "bound": report.bound,
            "claims": claims_to_json(report.claims),
            "network": case.network,
            "command": case.command,
        }
        output.print_json("adversary", {**report.settings, "digits": settings.digits}, body)
    else:
        click.echo(output.describe(report.settings) + "\n")
        if report.holds:
            click.echo(f"Every claim holds on the {len(examples):,} trials.")
        else:
            print_claims(report.claims)
        if len(examples) == ADVERSARY_TRIALS:
            click.echo("That is the limit on trials; a longer sequence may use more of the bound.")
        figures = {
            "Total loss": figure(report.total_loss),
            "Best loss, L_opt": span(report.best_loss),
            "Bound on the loss": figure(report.bound),
            "Part of its overhead used": figure(used),
        }
        output.print_figures(figures)
        click.echo(f"\nTo replay it:\n\n{case.command}")
    return status_of(report.claims)
