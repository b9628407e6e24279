"""`exactdepth2 validate`."""

import time
from collections.abc import Generator
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import click

from exactdepth2.cli import accuracy, options, output
from exactdepth2.cli import validate_output as findings
from exactdepth2.cli.options import Flags
from exactdepth2.cli.output import Status
from exactdepth2.conformance import folders, suite
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.junit import to_junit
from exactdepth2.conformance.pace import Paced
from exactdepth2.conformance.process import Client, ClientError
from exactdepth2.conformance.symptoms import catches
from exactdepth2.conformance.validation import Validation, check_blocks
from exactdepth2.conformance.validation import validate as validate_cases
from exactdepth2.data.json_files import require_replaceable, write_whole
from exactdepth2.errors import InputError, shown
from exactdepth2.pictures import files as plots
from exactdepth2.progress import track

_TIMEOUTS_OF_PATIENCE = 3
_filter = partial(click.option, multiple=True, type=str.lower)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--fixtures", metavar="DIR", help="A folder, or one file.  [default: the suite]")
@click.option("--hard", is_flag=True, help="Add the cases that sound doubles may miss.")
@_filter("--id", "ids", metavar="PATTERN", help="Only these, as in 'depth2-*'.")
@_filter("--flag", "flags", metavar="FAULT", help="Only cases that catch it.")
@click.option("--fuzz", type=float, metavar="SECONDS", help="Try fresh random cases instead.")
@click.option("--seed", type=int, help="Of the suite, or of --fuzz.  [default: 0]")
@accuracy.options
@click.option("--timeout", default=10.0, metavar="SECONDS", show_default=True, help="For a reply.")
@click.option(
    "--save",
    default="exactdepth2-failures",
    metavar="DIR",
    show_default=True,
    help="Where the smallest failing inputs go.",
)
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@options.together(options.plot, options.all_rows, options.as_json)
def validate(**flags: Any) -> Status:
    """Drive COMMAND over the fixtures, and diagnose its wrong answers."""
    _check_flags(flags)
    claimed = accuracy.read(flags)
    stored = None if flags["fixtures"] is None else folders.read_cases(flags["fixtures"])
    with Client(flags["command"], flags["timeout"]) as client:
        ask, patience = Paced(client).ask, _TIMEOUTS_OF_PATIENCE * flags["timeout"]
        with closing(_chosen(stored, flags)) as cases:
            report = validate_cases(cases, ask, patience, claimed)
        try:
            check_blocks(report, ask)
            client.finish()
        except ClientError as error:
            report.other_errors["end-of-input"] = str(error)
        except KeyboardInterrupt:
            report.interrupted = True
    if report.interrupted:
        click.echo(f"Interrupted after {len(report.outcomes):,} cases.", err=True)
    elif not report.outcomes:
        hint = "" if flags["hard"] else "; hard cases need --hard"
        raise InputError(f"no case was chosen; check --id, --flag and --fixtures{hint}")
    show = findings.print_json if flags["as_json"] else findings.print_text
    show(report, _save(report, flags["save"]), flags)
    if flags["junit"] is not None:
        write_whole(flags["junit"], to_junit(report))
    if flags["plot"]:
        from exactdepth2.pictures.errors import draw

        series = [
            (o.case.id, [c.error for c in o.checks], [c.tolerance for c in o.checks])
            for o in report.outcomes
        ]
        plots.save(draw(series, "answer"), flags["plot"])
    if report.interrupted:
        return Status.INTERRUPTED
    if report.findings or report.having("error") or report.other_errors:
        return Status.FAILS
    return Status.WELL if report.having("passed") else Status.UNDECIDED


def _check_flags(flags: Flags) -> None:
    for name in ("fuzz", "timeout"):
        if flags[name] is not None and not 0 < flags[name] < float("inf"):
            raise InputError(f"--{name} must be a positive number of seconds")
    if flags["fixtures"] is not None and (flags["fuzz"], flags["seed"]) != (None, None):
        raise InputError("--fuzz and --seed make their own cases; leave them out with --fixtures")
    for name in set(flags["flags"]) - FAULTS.keys():
        raise InputError(f"there is no fault {shown(name)}; the faults are {', '.join(FAULTS)}")
    if flags["junit"] is not None:
        require_replaceable(flags["junit"], '<testsuite name="exactdepth2"', "report of validate")


def _chosen(stored: list[Case] | None, flags: Flags) -> Generator[Case, None, None]:
    def named(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in flags["ids"] or ["*"])

    def wanted(case: Case) -> bool:
        if not named(case.id) or (case.hazards and not flags["hard"]):
            return False
        return not flags["flags"] or any(catches(case, FAULTS[name]) for name in flags["flags"])

    seed = flags["seed"] or 0
    if flags["fuzz"]:
        deadline = time.monotonic() + flags["fuzz"]
        with output.progress("Fuzzing", None):
            for case in suite.fresh_cases(seed):
                if wanted(case):
                    yield case
                if time.monotonic() > deadline:
                    return
    elif stored is not None:
        yield from filter(wanted, track(stored, "Validating"))
    else:
        builders = [build for name, build in suite.recipes(seed).items() if named(name)]
        yield from filter(wanted, (build() for build in track(builders, "Validating")))


def _save(report: Validation, folder: str) -> dict[str, str]:
    """Each smallest case's path, by id. A folder that cannot be used must not cost the report."""
    smallest = {finding.smallest.case.id: finding.smallest.case for finding in report.findings}
    try:
        paths = folders.write_cases(folder, smallest.values()) if smallest else []
    except InputError as error:
        click.echo(f"The smallest inputs were not saved (see --save): {error}", err=True)
        return {}
    return dict(zip(smallest, map(str, paths), strict=True))
