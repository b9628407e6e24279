"""`exactdepth2 check`, and what `audit` shares with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from exactdepth2.cli import certify, options, output, tables
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import attempt_all, declare
from exactdepth2.pictures import plot as pictures
from exactdepth2.proof import certificates
from exactdepth2.proof import check as checking
from exactdepth2.proof.ledger import LEDGER
from exactdepth2.proof.report import NETWORK, Report
from exactdepth2.proof.report_table import Verdicts

flags = options.together(
    click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]"),
    click.option("--save-network", metavar="FILE", help="Save the comparator, for --against."),
    click.option("--ledger", metavar="FILE", help="Write both sides of every claim, as CSV."),
    options.together(options.constants, options.learner, options.cluster),
    options.together(options.plot, options.digits, options.as_json, tables.example_table),
)


@options.command
@click.argument("data")
@click.option("--lookahead", is_flag=True, help="Of section 4's Lookahead Prediction instead.")
@certify.certificate
@flags
def check(lookahead: bool, certificate: str | None, **keywords: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    call = partial(checking.check, lookahead=lookahead, certifiable=certificate is not None)
    return show("check", call, certificate=certificate, **keywords)


def show(
    command: str,
    call: Callable[..., Report],
    *,
    data: str,
    reader: tables.Reader,
    against: str | None,
    constants: str | None,
    save_network: str | None,
    ledger: str | None,
    plot: str | None,
    as_json: bool,
    certificate: str | None = None,
    **given: Any,
) -> Status:
    """Make the `call` on the table, print its report, and write the files that are asked for."""
    outputs = [(ledger, LEDGER), (save_network, NETWORK), (plot, pictures.PICTURE)]
    declare([data, against], outputs, [certificates.outputs(certificate)])
    places = 30 if given["digits"] is None else given["digits"]  # files have JSON's places
    call = partial(
        call,
        against=against,
        constants=None if constants is None else constants.split(","),
        ledger=False if ledger is None and plot is None else places,
        **options.settings(as_json, **given),
    )
    with certify.saying_if_interrupted(certificate):
        table = reader.examples(data)
        report, stop = output.whole_or_part(lambda: call(table))

    writes: list[Callable[[], None]] = []
    if save_network is not None:
        writes.append(partial(report.write_network, save_network))
    if ledger is not None:
        writes.append(partial(report.write_ledger, ledger))
    if plot is not None:
        writes.append(partial(pictures.plot, report, plot, table.source, complete=not stop))
    if stop:
        certify.say_none_written(certificate, "the run is not complete")
    elif certificate is not None:
        write = certify.saying_if_interrupted(certificate)(report.write_certificate)
        writes.append(partial(write, certificate, places))
    try:
        print_report(command, report, as_json, complete=not stop)
    finally:  # a closed output must not cost the user the files
        attempt_all(writes)
    return stop or status_of(report)


def print_report(command: str, report: Verdicts, as_json: bool, **more: object) -> None:
    if as_json:
        body = report.to_dict()
        output.print_json(command, body.pop("settings"), body | more)
    else:
        output.print_sheet(report)


def status_of(report: Verdicts) -> Status:
    return {"holds": Status.WELL, "fails": Status.FAILS}.get(report.verdict, Status.UNDECIDED)
