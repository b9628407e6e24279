"""`exactdepth2 errata`."""

from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.data.writer import declare
from exactdepth2.proof import certificates
from exactdepth2.proof.errata import errata as recompute


@options.command
@click.argument("ids", nargs=-1)
@options.together(certify.certificate, options.digits, options.as_json)
def errata(ids: tuple[str, ...], certificate: str | None, digits: Any, as_json: bool) -> Status:
    """Recompute the counterexamples to the printed claims.

    It shows E1 to E14, or IDS with their reasons.

    A verdict is the printed claim's, so "fails" confirms the erratum. Exit status: 0 if every
    erratum is confirmed, and 1 if one is not.
    """
    declare(folders=[certificates.outputs(certificate)])
    found = recompute(*ids, digits=options.settings(as_json, digits=digits).get("digits", 30))
    try:
        if as_json:
            body = found.to_dict()
            output.print_json("errata", body.pop("settings"), body)
        else:
            output.print_sheet(found)
    finally:  # a closed output must not cost the user the certificate
        if certificate is not None:
            found.write_certificate(certificate, 30 if digits is None else digits)
    return Status.WELL if all(e.verdict == "fails" for e in found.values()) else Status.FAILS
