"""`exactdepth2 check`, and what `audit` shares with it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.data.text import source_name
from exactdepth2.data.writer import declare
from exactdepth2.pictures.plot import plot as draw
from exactdepth2.proof import certificates
from exactdepth2.proof import check as checking
from exactdepth2.proof.ledger import LEDGER
from exactdepth2.proof.report import NETWORK, Report
from exactdepth2.proof.report_table import Verdicts

flags = options.together(
    click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]"),
    click.option("--save-network", metavar="FILE", help="Save the comparator, for --against."),
    click.option("--ledger", metavar="FILE", help="Write both sides of every claim, as CSV."),
    options.constants,
    options.together(options.learner, options.example_table, options.cluster),
    options.together(options.plot, options.digits, options.as_json),
)


@click.command()
@click.argument("data")
@click.option("--lookahead", is_flag=True, help="Of section 4's Lookahead Prediction instead.")
@certify.certificate
@flags
def check(lookahead: bool, **keywords: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    folder = keywords["certificate"]
    call = partial(checking.check, lookahead=lookahead, certifiable=folder is not None)
    with certify.saying_if_interrupted(folder):
        return show("check", call, **keywords)


def show(
    command: str,
    call: Callable[..., Report],
    /,
    data: str,
    save_network: str | None,
    ledger: str | None,
    plot: str | None,
    constants: str | None,
    certificate: str | None = None,
    **keywords: Any,
) -> Status:
    """Make the `call` on the table, print its report, and write the files that are asked for."""
    table, places = options.load_table(data, keywords), options.places(keywords | {"as_json": True})
    outputs = [(ledger, LEDGER), (save_network, NETWORK)]
    declare([data, keywords["against"]], outputs, [certificates.outputs(certificate)])
    given = options.learner_options(keywords) | {
        name: keywords[name] for name in ("against", "workers", "scheduler")
    }
    given["constants"] = None if constants is None else constants.split(",")
    given["ledger"] = places if ledger is not None or plot else False
    report, stop = output.whole_or_part(lambda: call(table, **given))
    report = replace(report, complete=not stop)
    # Neither a file that cannot be written nor a closed output costs the user the others.
    with ExitStack() as last:
        if stop:
            certify.say_none_written(certificate, "the run is not complete")
        elif certificate is not None:
            last.callback(report.write_certificate, certificate, places)
        if plot:
            last.callback(draw, report, plot, source_name(data))
        if ledger is not None:
            last.callback(report.write_ledger, ledger)
        if save_network is not None:
            last.callback(report.write_network, save_network)
        if keywords["as_json"]:
            body = report.to_dict() | {"complete": not stop}
            output.print_json(command, body.pop("settings"), body)
        else:
            output.print_sheet(report)
    return stop or status_of(report)


def status_of(report: Verdicts) -> Status:
    return {"holds": Status.WELL, "fails": Status.FAILS}.get(report.verdict, Status.UNDECIDED)


flags_of_a_check = flags  # goes when `audit` calls `show`


@dataclass
class Job:
    """Goes when `audit` calls `show`."""

    data: str
    flags: Any
    settings: Any
    examples: Any
    is_complete: bool = True

    @classmethod
    def of(cls, command: str, data: str, flags: Any) -> "Job":
        return cls(data, flags, *options.load_examples(data, flags, all_cells=True))

    def check(self, source: Any) -> tuple[Any, Status]:
        def call(table: Any, workers: Any, scheduler: Any, **given: Any) -> Report:
            case = replace(checking.read_case(table, **given), examples=self.examples)
            return checking.check_case(case, source=source)

        return call, Status.WELL

    def finish(self, call: Any, status: Status) -> Status:
        shown = show("audit", call, self.data, **self.flags)
        return status or shown
