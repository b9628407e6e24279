"""`exactdepth2 verify`, and the `--certificate` of the commands that write what it reads."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import click

from exactdepth2.arguments.examples import Example
from exactdepth2.arguments.settings import Settings
from exactdepth2.checks.check import check_examples
from exactdepth2.claims.judge import Evidence
from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status
from exactdepth2.files import certificates
from exactdepth2.files.text import source_name
from exactdepth2.paper.algorithm import Constants
from exactdepth2.verifier import effort
from exactdepth2.verifier.main import main

certificate = click.option(
    "--certificate", metavar="DIR", help="Write a certificate that bare Python can verify."
)


@click.command()
@click.argument("folder", metavar="DIR")
def verify(folder: str) -> Status:
    """Confirm all that the certificate in DIR states.

    It uses the installed code, and runs nothing from DIR. Exit status: 0 if everything is
    confirmed, 1 if a statement is false, 2 if the file is damaged or too large, and 3 if the
    verifier cannot decide.
    """
    return Status(main(folder))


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
        report = check_examples(
            settings, examples, constants=constants, track=output.track, evidence=evidence
        )
        body = report.to_dict()
        body["complete"] = True
        document = output.json_document("check", body.pop("settings"), body)
        made = certificates.of_check(document, settings, examples, evidence)
    if (seconds := certificates.seconds_to_verify(made)) >= effort.HOUR:
        click.echo(
            f"The certificate will take about {effort.in_words(seconds)} to verify.", err=True
        )
    save(flags["certificate"], made)


def save(folder: str, made: certificates.Certificate) -> None:
    certificates.write(folder, made)
    # Without the dot, Python would take a name that starts with "-" for a flag.
    script = os.path.join("." * folder.startswith("-"), folder, "verify.py")
    command = source_name(shlex.join(["python3", "-S", script]))
    click.echo(f"Wrote a certificate. To verify it: {command}", err=True)
