"""The commands that check the proof, and the one that confirms their certificates."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

import exactdepth2
from exactdepth2.cli import options, output, tables
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import attempt_all, declare
from exactdepth2.pictures import plot as pictures
from exactdepth2.proof import certificates, replay
from exactdepth2.proof.ledger import LEDGER
from exactdepth2.proof.refute import Refutation
from exactdepth2.proof.report import NETWORK, Report
from exactdepth2.proof.report_table import Verdicts
from exactdepth2.verify import main as confirm

certificate_flag = click.option(
    "--certificate", metavar="DIR", help="Write a certificate that bare Python can verify."
)


@contextmanager
def saying_if_interrupted(folder: str | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say_none_written(folder, "the command was interrupted")
        raise


def say_none_written(folder: str | None, reason: str) -> None:
    if folder is not None:
        click.echo(f"No certificate was written, because {reason}.", err=True)


check_flags = options.together(
    click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]"),
    click.option("--save-network", metavar="FILE", help="Save the comparator, for --against."),
    click.option("--ledger", metavar="FILE", help="Write both sides of every claim, as CSV."),
    options.together(options.constants, options.learner, options.cluster),
    options.together(options.plot, options.digits, options.as_json, tables.example_table),
)


@options.command
@click.argument("data")
@click.option("--lookahead", is_flag=True, help="Of section 4's Lookahead Prediction instead.")
@certificate_flag
@check_flags
def check(lookahead: bool, certificate: str | None, **keywords: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    call = partial(exactdepth2.check, lookahead=lookahead, certifiable=certificate is not None)
    return show_check("check", call, certificate=certificate, **keywords)


def show_check(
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
    with saying_if_interrupted(certificate):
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
        say_none_written(certificate, "the run is not complete")
    elif certificate is not None:
        write = saying_if_interrupted(certificate)(report.write_certificate)
        writes.append(partial(write, certificate, places))
    try:
        output.print_report(command, report, as_json, complete=not stop)
    finally:  # a closed output must not cost the user the files
        attempt_all(writes)
    return stop or status_of(report)


def status_of(report: Verdicts) -> Status:
    return {"holds": Status.WELL, "fails": Status.FAILS}.get(report.verdict, Status.UNDECIDED)


@options.command
@click.argument("data")
@click.option("-m", "--sample-size", metavar="NUMBER", required=True, help="Examples in a sample.")
@click.option("--mass", metavar="NAME", help="The column of the rows' masses.  [default: equal]")
@options.together(options.rule, options.digits, options.as_json, tables.example_table)
def expected(
    data: str,
    sample_size: Any,
    mass: str | None,
    reader: tables.Reader,
    as_json: bool,
    **given: Any,
) -> Status:
    """Check Theorem 4.2 exactly, for draws from the rows of DATA."""
    table = reader.examples(data, mass=mass)
    report = exactdepth2.check_batch(table, m=sample_size, **options.settings(as_json, **given))
    output.print_report("expected", report, as_json)
    return status_of(report)


@options.command
@click.argument("ids", nargs=-1)
@options.together(certificate_flag, options.digits, options.as_json)
def errata(ids: tuple[str, ...], certificate: str | None, digits: Any, as_json: bool) -> Status:
    """Recompute the counterexamples to the printed claims.

    It shows E1 to E14, or IDS with their reasons.

    A verdict is the printed claim's, so "fails" confirms the erratum. Exit status: 0 if every
    erratum is confirmed, and 1 if one is not.
    """
    declare(folders=[certificates.outputs(certificate)])
    found = exactdepth2.errata(*ids, **options.settings(as_json, digits=digits))
    try:
        output.print_report("errata", found, as_json)
    finally:  # a closed output must not cost the user the certificate
        if certificate is not None:
            found.write_certificate(certificate, 30 if digits is None else digits)
    return Status.WELL if all(e.verdict == "fails" for e in found.values()) else Status.FAILS


@options.command
@options.constants
@click.option("--save", metavar="DIR", help="Write table.csv and network.json there.")
@certificate_flag
@options.together(options.rule, options.neuron, options.digits, options.as_json)
def refute(
    constants: str | None, save: str | None, certificate: str | None, as_json: bool, **given: Any
) -> Status:
    """Search for a small counterexample to inequality (1).

    (1) is about one neuron, so --neuron is implied and -d has no effect. U is searched too, unless
    -U or --constants is given. Exit status: 1 if a counterexample is found, and 0 if none is.
    """
    declare(folders=[replay.outputs(save), certificates.outputs(certificate)])
    pair = None if constants is None else constants.split(",")
    with saying_if_interrupted(certificate):
        search = Refutation("1", pair, save, options.settings(as_json, **given))
    try:
        output.print_result("refute", search, as_json, search.__str__)
    finally:  # a closed output must not cost the user the certificate
        if not search.counterexample:
            say_none_written(certificate, "no counterexample was found")
        elif certificate is not None:
            places = 30 if given["digits"] is None else given["digits"]
            search.counterexample.report.write_certificate(certificate, places)
    return Status.FAILS if search.counterexample else Status.WELL


@options.command
@options.together(options.transfer, options.fan_in)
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
    found = exactdepth2.adversary(inputs, save=save, **options.settings(as_json, **given))
    output.print_result("adversary", found, as_json, lambda: found.text(output.width()))
    return status_of(found.report)


@options.command
@click.argument("folder", metavar="DIR")
def verify(folder: str) -> Status:
    """Confirm all that the certificate in DIR states.

    It uses the installed code, and runs nothing from DIR. Exit status: 0 if everything is
    confirmed, 1 if a statement is false, 2 if the file is damaged or too large, and 3 if the
    verifier cannot decide.
    """
    return Status(confirm(folder))
