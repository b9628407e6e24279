"""`exactdepth2 refute`."""

from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import declare
from exactdepth2.proof import certificates, replay
from exactdepth2.proof.refute import Refutation


@options.command
@options.constants
@click.option("--save", metavar="DIR", help="Write table.csv and network.json there.")
@certify.certificate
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
    with certify.saying_if_interrupted(certificate):
        search = Refutation("1", pair, save, options.settings(as_json, **given))
    try:
        if as_json:
            body = search.to_dict()
            output.print_json("refute", body.pop("settings"), body)
        else:
            click.echo(search)
    finally:  # a closed output must not cost the user the certificate
        if not search.counterexample:
            certify.say_none_written(certificate, "no counterexample was found")
        elif certificate is not None:
            places = 30 if given["digits"] is None else given["digits"]
            search.counterexample.report.write_certificate(certificate, places)
    return Status.FAILS if search.counterexample else Status.WELL
