"""The flag `--certificate`."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

certificate = click.option(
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
