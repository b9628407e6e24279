"""`exactdepth2 check`."""

from collections.abc import Mapping
from typing import Any

import click

from exactdepth2.arguments.networks import FORMAT
from exactdepth2.arguments.settings import Settings
from exactdepth2.arithmetic.numbers import significant
from exactdepth2.checks.check import Interrupted, check_examples
from exactdepth2.checks.report import Report
from exactdepth2.cli import options, output, plots
from exactdepth2.cli.claims import claims_to_json, print_claims, status_of
from exactdepth2.cli.output import Status, figure, outward, span, written
from exactdepth2.engine.dask.spreading import spread
from exactdepth2.errors import shortened
from exactdepth2.files.documents import require_replaceable, write_whole
from exactdepth2.files.networks import read_network, write_network
from exactdepth2.files.text import source_name


@click.command()
@click.argument("data")
@click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]")
@click.option("--save-network", metavar="FILE", help="Save the comparator, for --against.")
@click.option("--ledger", metavar="FILE", help="Write both sides of every claim, by trial, as CSV.")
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
    if flags["ledger"] is not None:
        require_replaceable(
            flags["ledger"], "trial,label,prediction,loss,comparator_loss", "ledger"
        )
    is_wanted = flags["ledger"] is not None or flags["plot"]
    places = options.places(flags | {"as_json": True}) if is_wanted else None
    try:
        with spread(settings, flags["workers"], flags["scheduler"]) as make_blocks:
            report = check_examples(
                settings, examples, comparator, constants, places, make_blocks, output.track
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
    if flags["ledger"] is not None:
        write_whole(flags["ledger"], _ledger_as_csv(report, settings))
    if flags["plot"]:
        from exactdepth2.cli.plots.claims import draw

        plots.save(draw(report, source_name(data)), flags["plot"])
    return status


def _ledger_as_csv(report: Report, settings: Settings) -> str:
    def cell(name: str, value: Any) -> str:
        if value is None:
            return ""
        is_answer = name in ("prediction", "loss", "comparator_loss")
        return written(value, settings) if is_answer else output.as_text(value)

    lines = [report.ledger[0], *(map(cell, row, row.values()) for row in report.ledger)]
    return "".join(",".join(line) + "\n" for line in lines)


def _print_json(report: Report, settings: Settings, complete: bool) -> None:
    body = {
        "claims": claims_to_json(report.claims),
        "total_loss": written(report.total_loss, settings),
        "comparator_loss": written(report.comparator_loss, settings),
        "best_loss": {end: written(v, settings) for end, v in outward(report.best_loss).items()},
        "bound": report.bound,
        "bound_used": report.bound_used,
        "smallest_block_bound": report.smallest_block_bound,
        "smallest_block": report.smallest_block,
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
        "Smallest block": _named(report.smallest_block) if report.smallest_block else "",
        "Total loss": figure(report.total_loss),
        "Comparator's loss": figure(report.comparator_loss),
        "Best loss, L_opt": span(report.best_loss),
        "Bound on the loss": figure(report.bound),
        "Part of it used": figure(report.bound_used),
        "Bound from the smallest block": figure(report.smallest_block_bound),
    }
    output.print_figures(figures)


def _named(block: Mapping[str, Any]) -> str:
    label = f", label {shortened(block['label'])}" * bool(block["label"])
    return f"volume {significant(block['volume'], 6):g}, inputs {list(block['inputs'])}{label}"
