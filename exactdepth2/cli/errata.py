"""`exactdepth2 errata`."""

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import declare
from exactdepth2.proof import certificates
from exactdepth2.proof.errata import errata as recompute


@click.command()
@click.argument("ids", nargs=-1)
@options.together(certify.certificate, options.digits, options.as_json)
def errata(ids: tuple[str, ...], certificate: str | None, digits: str, as_json: bool) -> Status:
    """Recompute the counterexamples to the printed claims.

    It shows E1 to E14, or IDS with their reasons.

    A verdict is the printed claim's, so "fails" confirms the erratum. Exit status: 0 if every
    erratum is confirmed, and 1 if one is not.
    """
    declare(folders=[certificates.outputs(certificate)])
    found = recompute(*ids, digits=options.places({"digits": digits, "as_json": as_json}))
    if as_json:
        body = found.to_dict()
        output.print_json("errata", body.pop("settings"), body)
    else:
        output.print_sheet(found)
    if certificate is not None:
        found.write_certificate(certificate, options.places({"digits": digits, "as_json": True}))
    return Status.WELL if found.confirmed else Status.FAILS
