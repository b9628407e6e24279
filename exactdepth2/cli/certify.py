"""The flag `--certificate`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import click

from exactdepth2.cli import options, output
from exactdepth2.data.text import source_name
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Constants
from exactdepth2.proof import certificates
from exactdepth2.proof.check import check_examples
from exactdepth2.proof.judge import Evidence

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


def certify_check(
    flags: options.Flags,
    settings: Settings,
    examples: Sequence[Example],
    constants: Constants | None,
    evidence: Evidence,
) -> None:
    """The report is made again from the same evidence, with the places that JSON has."""
    settings = replace(settings, digits=options.places(flags | {"as_json": True}))
    with saying_if_interrupted(flags["certificate"]):
        report = check_examples(settings, examples, constants=constants, evidence=evidence)
        body = report.to_dict()
        body["complete"] = True
        document = output.json_document("check", body.pop("settings"), body)
        made = certificates.of_check(document, settings, examples, evidence)
    save(flags["certificate"], made)


def save(folder: str, made: certificates.Certificate) -> None:
    certificates.write(folder, made)
    # Without the dot, Python would take a name that starts with "-" for a flag.
    script = os.path.join("." * folder.startswith("-"), folder, "verify.py")
    command = source_name(shlex.join(["python3", "-S", script]))
    click.echo(f"Wrote a certificate. To verify it: {command}", err=True)
