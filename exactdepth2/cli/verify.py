"""`exactdepth2 verify`."""

import click

from exactdepth2.cli import options
from exactdepth2.cli.output import Status
from exactdepth2.verify import main


@options.command
@click.argument("folder", metavar="DIR")
def verify(folder: str) -> Status:
    """Confirm all that the certificate in DIR states.

    It uses the installed code, and runs nothing from DIR. Exit status: 0 if everything is
    confirmed, 1 if a statement is false, 2 if the file is damaged or too large, and 3 if the
    verifier cannot decide.
    """
    return Status(main(folder))
