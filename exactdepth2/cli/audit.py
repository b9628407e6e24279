"""`exactdepth2 audit`."""

from functools import partial
from typing import Any

import click

from exactdepth2.cli import check, options
from exactdepth2.cli.output import Status
from exactdepth2.conformance import audit as auditing


@options.command
@click.argument("data")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--tolerance", metavar="NUMBER", help="What a claim may miss by.  [default: 1e-9]")
@click.option("--timeout", default=60.0, metavar="SECONDS", show_default=True, help="For a reply.")
@check.flags
def audit(
    command: tuple[str, ...], tolerance: str | None, timeout: float, **keywords: Any
) -> Status:
    """Run COMMAND on DATA, and check the paper's claims on its own weights.

    Its predictions are not compared with ours, so a sound variant of the algorithm passes.
    """
    call = partial(auditing.audit, command, tolerance=tolerance, timeout=timeout)
    return check.show("audit", call, **keywords)
