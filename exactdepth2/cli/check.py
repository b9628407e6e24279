"""`exactdepth2 check`."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import click

from exactdepth2.arguments.examples import Example
from exactdepth2.arguments.networks import FORMAT
from exactdepth2.arguments.settings import Settings
from exactdepth2.arithmetic.numbers import significant
from exactdepth2.checks.check import Interrupted, Source, check_examples
from exactdepth2.checks.report import Report
from exactdepth2.cli import options, output, plots
from exactdepth2.cli.claims import claims_to_json, print_claims, status_of
from exactdepth2.cli.output import Status, figure, outward, span, written
from exactdepth2.engine.dask.spreading import spread
from exactdepth2.errors import shortened
from exactdepth2.files.documents import require_replaceable, write_whole
from exactdepth2.files.networks import read_network, write_network
from exactdepth2.files.text import source_name
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Network

flags_of_a_check = options.together(
    click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]"),
    click.option("--save-network", metavar="FILE", help="Save the comparator, for --against."),
    click.option("--ledger", metavar="FILE", help="Write both sides of every claim, as CSV."),
    options.constants,
    options.together(options.learner, options.example_table, options.cluster),
    options.together(plots.plot, options.digits, options.as_json),
)


@click.command()
@click.argument("data")
@flags_of_a_check
def check(data: str, **flags: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    job = Job.of("check", data, flags)
    return job.finish(*job.check())


@dataclass(frozen=True)
class Job:
    """What the flags of `check` or `audit` ask for."""

    command: str
    data: str
    flags: options.Flags
    settings: Settings
    examples: Sequence[Example]
    comparator: Network | None
    constants: Constants | None

    @classmethod
    def of(cls, command: str, data: str, flags: options.Flags) -> "Job":
        """Whatever can be refused is refused here, before the long work."""
        settings, examples = options.load_examples(data, flags, all_cells=True)
        against = None if flags["against"] is None else read_network(flags["against"], settings)
        if flags["save_network"] is not None:
            require_replaceable(flags["save_network"], f'"{FORMAT}"', "saved network")
        if flags["ledger"] is not None:
            require_replaceable(flags["ledger"], "trial,label,prediction,loss,comparator", "ledger")
        return cls(command, data, flags, settings, examples, against, options.own_constants(flags))

    def check(self, source: Source | None = None) -> tuple[Report, Status]:
        flags = self.flags
        is_wanted = flags["ledger"] is not None or flags["plot"]
        places = options.places(flags | {"as_json": True}) if is_wanted else None
        given = self.settings, self.examples, self.comparator, self.constants, places
        try:
            with spread(self.settings, flags["workers"], flags["scheduler"]) as make_blocks:
                report = check_examples(*given, make_blocks, output.track, source=source)
            return report, status_of(report.claims)
        except Interrupted as stop:
            click.echo(f"Interrupted after {stop.trials:,} trials.", err=True)
            return stop.report(), Status.INTERRUPTED

    def finish(self, report: Report, status: Status) -> Status:
        """Neither a file that cannot be written nor a closed output costs the user the other."""
        flags = self.flags
        with ExitStack() as last:
            if flags["plot"]:
                from exactdepth2.cli.plots.claims import draw

                last.callback(
                    lambda: plots.save(draw(report, source_name(self.data)), flags["plot"])
                )
            if flags["ledger"] is not None:
                last.callback(write_whole, flags["ledger"], _ledger_as_csv(report, self.settings))
            if flags["save_network"] is not None:
                last.callback(write_network, flags["save_network"], report.comparator)
            if flags["as_json"]:
                _print_json(self.command, report, self.settings, status != Status.INTERRUPTED)
            else:
                _print_tables(report, self.settings)
        return status


def _ledger_as_csv(report: Report, settings: Settings) -> str:
    def cell(name: str, value: Any) -> str:
        if value is None:
            return ""
        is_answer = name in ("prediction", "loss", "comparator_loss")
        return written(value, settings) if is_answer else output.as_text(value)

    lines = [report.ledger[0], *(map(cell, row, row.values()) for row in report.ledger)]
    return "".join(",".join(line) + "\n" for line in lines)


def _print_json(command: str, report: Report, settings: Settings, complete: bool) -> None:
    body: dict[str, object] = {
        "claims": claims_to_json(report.claims),
        "total_loss": written(report.total_loss, settings),
        "comparator_loss": written(report.comparator_loss, settings),
        "best_loss": {end: written(v, settings) for end, v in outward(report.best_loss).items()},
        "bound": report.bound,
        "bound_used": report.bound_used,
        "overhead_used": report.overhead_used,
        "separation": report.separation,
        "smallest_block_bound": report.smallest_block_bound,
        "smallest_block": report.smallest_block,
        "blocks": report.block_count,
        "comparator": report.comparator,
        "complete": complete,
    } | ({} if report.tolerance is None else {"tolerance": report.tolerance})
    output.print_json(command, {**report.settings, "digits": settings.digits}, body)


def _print_tables(report: Report, settings: Settings) -> None:
    click.echo(output.describe(report.settings) + "\n")
    print_claims(report.claims)
    figures = {
        "Blocks": "" if settings.neuron or not report.block_count else f"{report.block_count:,}",
        "Smallest block": _named(report.smallest_block) if report.smallest_block else "",
        "Total loss": figure(report.total_loss),
        "Comparator's loss": figure(report.comparator_loss),
        "Best loss, L_opt": span(report.best_loss),
        "Bound on the loss": figure(report.bound),
        "Part of it used": figure(report.bound_used),
        "Part of its overhead used": figure(report.overhead_used),
        "Bound from the smallest block": figure(report.smallest_block_bound),
        "Separation": ", ".join(f"{who} {how}" for who, how in (report.separation or {}).items()),
    }
    output.print_figures(figures)
    if report.tolerance is not None:
        click.echo(
            f"\nThe client's numbers were rounded, so these verdicts have a tolerance of "
            f"{significant(report.tolerance, 6):g}."
        )


def _named(block: Mapping[str, Any]) -> str:
    label = f", label {shortened(block['label'])}" * bool(block["label"])
    return f"volume {significant(block['volume'], 6):g}, inputs {list(block['inputs'])}{label}"
