"""`exactdepth2 check`."""

from typing import Any

import click

from exactdepth2.claims.check import Interrupted, check_examples
from exactdepth2.claims.report import Report
from exactdepth2.cli import options, output, plots
from exactdepth2.cli.claims import GISTS, claims_to_json, print_claims, status_of
from exactdepth2.cli.output import Status, figure, outward, span, written
from exactdepth2.files.documents import require_replaceable
from exactdepth2.files.networks import read_network, write_network
from exactdepth2.files.text import source_name
from exactdepth2.learning.network import FORMAT
from exactdepth2.learning.settings import Settings
from exactdepth2.learning.spreading import spread


@click.command()
@click.argument("data")
@click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]")
@click.option("--save-network", metavar="FILE", help="Save the comparator, for --against.")
@options.constants
@options.together(options.learner, options.example_table, options.cluster)
@options.together(plots.plot, options.digits, options.as_json)
def check(data: str, against: str | None, save_network: str | None, **flags: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    settings, examples = options.load_examples(data, flags, all_cells=True)
    comparator = None if against is None else read_network(against, settings)
    constants = options.own_constants(flags)
    if save_network is not None:
        require_replaceable(save_network, f'"{FORMAT}"', "saved network")
    try:
        with spread(settings, flags["workers"], flags["scheduler"]) as make_blocks:
            report = check_examples(
                settings, examples, comparator, constants, output.track, make_blocks
            )
        status = status_of(report.claims)
    except Interrupted as stop:
        click.echo(f"Interrupted after {stop.trials:,} trials.", err=True)
        report, status = stop.report(), Status.INTERRUPTED
    if flags["as_json"]:
        _print_json(report, settings, complete=status != Status.INTERRUPTED)
    else:
        _print_tables(report, settings)
    if save_network is not None:
        write_network(save_network, report.comparator)
    if flags["plot"]:
        from exactdepth2.cli.plots.claims import draw

        plots.save(draw(report, source_name(data), GISTS), flags["plot"])
    return status


def _print_json(report: Report, settings: Settings, complete: bool) -> None:
    body = {
        "claims": claims_to_json(report.claims),
        "total_loss": written(report.total_loss, settings),
        "comparator_loss": written(report.comparator_loss, settings),
        "best_loss": {end: written(v, settings) for end, v in outward(report.best_loss).items()},
        "bound": report.bound,
        "bound_used": report.bound_used,
        "smallest_block_bound": report.smallest_block_bound,
        "blocks": report.block_count,
        "comparator": report.comparator,
        "complete": complete,
    }
    output.print_json("check", {**report.settings, "digits": settings.digits}, body)


def _print_tables(report: Report, settings: Settings) -> None:
    click.echo(output.describe(report.settings) + "\n")
    print_claims(report.claims)
    figures = {
        "Blocks": "" if settings.neuron else f"{report.block_count:,}",
        "Total loss": figure(report.total_loss),
        "Comparator's loss": figure(report.comparator_loss),
        "Best loss, L_opt": span(report.best_loss),
        "Bound on the loss": figure(report.bound),
        "Part of it used": figure(report.bound_used),
        "Bound from the smallest block": figure(report.smallest_block_bound),
    }
    output.print_figures(figures)
