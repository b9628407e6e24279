"""`exactdepth2 check`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status, status_of
from exactdepth2.data.json_files import require_replaceable, write_whole
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError
from exactdepth2.learn.dask.spreading import spread
from exactdepth2.learn.examples import Example
from exactdepth2.learn.networks import FORMAT
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Network
from exactdepth2.pictures import files as plots
from exactdepth2.proof import certificates
from exactdepth2.proof.check import Source, check_examples
from exactdepth2.proof.formatting import as_text, written
from exactdepth2.proof.judge import Evidence
from exactdepth2.proof.network_files import read_network, write_network
from exactdepth2.proof.report import Report, sheet_of
from exactdepth2.proof.stopping import Interrupted, OutOfRoom

flags_of_a_check = options.together(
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
@flags_of_a_check
def check(data: str, **flags: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    with certify.saying_if_interrupted(flags["certificate"]):
        job = Job.of("check", data, flags)
        result = job.check()
    return job.finish(*result)


@dataclass
class Job:
    """What the flags of `check` or `audit` ask for."""

    command: str
    data: str
    flags: options.Flags
    settings: Settings
    examples: Sequence[Example]
    comparator: Network | None
    constants: Constants | None
    evidence: list[Evidence] = field(default_factory=list)
    """What the search found, once it has."""
    is_complete: bool = True

    @classmethod
    def of(cls, command: str, data: str, flags: options.Flags) -> "Job":
        """Whatever can be refused is refused here, before the long work."""
        settings, examples = options.load_examples(data, flags, all_cells=True)
        against = None if flags["against"] is None else read_network(flags["against"], settings)
        if flags["save_network"] is not None:
            require_replaceable(flags["save_network"], f'"{FORMAT}"', "saved network")
        if flags["ledger"] is not None:
            require_replaceable(flags["ledger"], "trial,label,prediction,loss,comparator", "ledger")
        constants = options.own_constants(flags)
        if flags.get("certificate") is not None:
            if settings.lookahead:
                raise InputError("certificates do not cover --lookahead; leave out one of the two")
            others = flags["ledger"], flags["save_network"], flags["plot"]
            certificates.require_folder(flags["certificate"], *others)
        return cls(command, data, flags, settings, examples, against, constants)

    def check(self, source: Source | None = None) -> tuple[Report, Status]:
        flags = self.flags
        is_wanted = flags["ledger"] is not None or flags["plot"]
        places = options.places(flags | {"as_json": True}) if is_wanted else None
        given = self.settings, self.examples, self.comparator, self.constants, places
        try:
            with spread(self.settings, flags["workers"], flags["scheduler"]) as make_blocks:
                report = check_examples(
                    *given, make_blocks, source=source, keep=self.evidence.append
                )
            return report, status_of(report.claims)
        except Interrupted as stop:
            click.echo(f"Interrupted after {stop.trials:,} trials.", err=True)
            self.is_complete = False
            return stop.report(), Status.INTERRUPTED
        except OutOfRoom as stop:
            click.echo(f"Error: on trial {stop.trials + 1:,}, {output.message(stop)}", err=True)
            self.is_complete = False
            return stop.report(), Status.UNDECIDED

    def finish(self, report: Report, status: Status) -> Status:
        """Neither a file that cannot be written nor a closed output costs the user the other."""
        flags = self.flags
        with ExitStack() as last:
            if not self.is_complete:
                certify.say_none_written(flags.get("certificate"), "the run is not complete")
            elif flags.get("certificate") is not None:
                case = self.settings, self.examples, self.constants, self.evidence[0]
                last.callback(certify.certify_check, flags, *case)
            if flags["plot"]:
                from exactdepth2.pictures.claims import draw

                last.callback(
                    lambda: plots.save(draw(report, source_name(self.data)), flags["plot"])
                )
            if flags["ledger"] is not None:
                last.callback(write_whole, flags["ledger"], _ledger_as_csv(report))
            if flags["save_network"] is not None:
                last.callback(write_network, flags["save_network"], report.comparator)
            if flags["as_json"]:
                body = report.to_dict()
                body["complete"] = self.is_complete
                output.print_json(self.command, body.pop("settings"), body)
            else:
                output.print_sheet(sheet_of(report))
        return status


def _ledger_as_csv(report: Report) -> str:
    def cell(name: str, value: Any) -> str:
        if value is None:
            return ""
        is_answer = name in ("prediction", "loss", "comparator_loss")
        return written(value, report.settings) if is_answer else as_text(value)

    lines = [report.ledger[0], *(map(cell, row, row.values()) for row in report.ledger)]
    return "".join(",".join(line) + "\n" for line in lines)
