"""`exactdepth2 refute`."""

from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import declare
from exactdepth2.proof import certificates, replay
from exactdepth2.proof.refute import Refutation


@click.command()
@options.constants
@click.option("--save", metavar="DIR", help="Write table.csv and network.json there.")
@certify.certificate
@options.together(options.rule, options.neuron, options.digits, options.as_json)
def refute(
    constants: str | None, save: str | None, certificate: str | None, **flags: Any
) -> Status:
    """Search for a small counterexample to inequality (1).

    (1) is about one neuron, so --neuron is implied and -d has no effect. U is searched too, unless
    -U or --constants is given. Exit status: 1 if a counterexample is found, and 0 if none is.
    """
    declare(folders=[replay.outputs(save), certificates.outputs(certificate)])
    pair = None if constants is None else constants.split(",")
    with certify.saying_if_interrupted(certificate):
        search = Refutation("1", pair, save, options.learner_options(flags))
    if flags["as_json"]:
        body = search.to_dict()
        output.print_json("refute", body.pop("settings"), body)
    else:
        click.echo(search)
    if not search.counterexample:
        certify.say_none_written(certificate, "no counterexample was found")
        return Status.WELL
    if certificate is not None:
        places = options.places(flags | {"as_json": True})
        search.counterexample.report.write_certificate(certificate, places)
    return Status.FAILS
