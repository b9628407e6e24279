"""`exactdepth2 audit`."""

from dataclasses import replace
from typing import Any

import click

from exactdepth2.cli import check, output
from exactdepth2.cli.output import Status
from exactdepth2.conformance.audit import ClientRun, read_tolerance
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.process import Client
from exactdepth2.progress import track


@click.command()
@click.argument("data")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--tolerance", metavar="NUMBER", help="What a claim may miss by.  [default: 1e-9]")
@click.option("--timeout", default=60.0, metavar="SECONDS", show_default=True, help="For a reply.")
@check.flags_of_a_check
def audit(data: str, command: tuple[str, ...], timeout: float, **flags: Any) -> Status:
    """Run COMMAND on DATA, and check the paper's claims on its own weights.

    Its predictions are not compared with ours, so a sound variant of the algorithm passes.
    """
    tolerance, job = read_tolerance(flags["tolerance"]), check.Job.of("audit", data, flags)
    run = ClientRun(job.settings, tolerance)
    with Client(command, timeout) as client:
        problem = Problem.online(job.settings, job.examples)
        trials = run.follow(client.ask, problem, track(job.examples, "Running the client"))
        finished, stop = output.until_stopped(trials, "trial")
    part = replace(job, examples=finished, is_complete=stop == Status.WELL)
    report, status = part.check(run)
    return part.finish(report, stop or status)
