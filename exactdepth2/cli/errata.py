"""`exactdepth2 errata`."""

from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.errors import InputError, shown
from exactdepth2.proof import certificates
from exactdepth2.proof.errata import ERRATA, Erratum
from exactdepth2.proof.formatting import figure, plain
from exactdepth2.proof.verdicts import Claim, erratum_claim


@click.command()
@click.argument("ids", nargs=-1)
@options.together(certify.certificate, options.digits, options.as_json)
def errata(ids: tuple[str, ...], **flags: Any) -> Status:
    """Recompute the counterexamples to the printed claims.

    It shows IDS, or E1 to E13.

    A verdict is the printed claim's, so "fails" confirms the erratum. Exit status: 0 if every
    erratum is confirmed, 1 if one is not, and 3 if one is undecided.
    """
    for name in ids:
        if name.upper() not in ERRATA:
            raise InputError(f"there is no erratum {shown(name)}; they are {', '.join(ERRATA)}")
    digits = options.places(flags)
    chosen = {name.upper(): ERRATA[name.upper()] for name in ids or ERRATA}
    if flags["certificate"] is not None:
        certificates.require_folder(flags["certificate"])
    judge = erratum_claim if flags["as_json"] else _with_sides_apart
    results = [(name, erratum, judge(erratum, digits)) for name, erratum in chosen.items()]
    if flags["as_json"]:
        body = {"errata": [_to_json(*result) for result in results]}
        output.print_json("errata", {"digits": digits}, body)
    else:
        _print_table(results, with_cases=bool(ids))
    if flags["certificate"] is not None:
        _certify(flags["certificate"], chosen, options.places(flags | {"as_json": True}))
    verdicts = {claim.verdict for _, _, claim in results}
    if verdicts - {"fails", "undecided"}:
        return Status.FAILS
    return Status.UNDECIDED if "undecided" in verdicts else Status.WELL


def _certify(folder: str, chosen: dict[str, Erratum], digits: int) -> None:
    body = {"errata": [_to_json(name, e, erratum_claim(e, digits)) for name, e in chosen.items()]}
    report = plain(output.json_document("errata", {"digits": digits}, body))
    certify.save(folder, certificates.of_errata(report))


def _with_sides_apart(erratum: Erratum, digits: int) -> Claim:
    """With as many more places as it takes to see that the claim fails."""
    claim = erratum_claim(erratum, digits)
    look_equal = claim.verdict == "fails" and str(claim.left) == str(claim.right)
    return _with_sides_apart(erratum, digits + 1) if look_equal else claim


def _to_json(name: str, erratum: Erratum, claim: Claim) -> dict[str, object]:
    return {
        "id": name,
        "claim": erratum.claim,
        "verdict": claim.verdict,
        "left": claim.left,
        "relation": claim.relation,
        "right": claim.right,
        "scope": erratum.scope,
        "case": erratum.case,
        "printed": erratum.is_printed,
    }


def _print_table(results: list[tuple[str, Erratum, Claim]], with_cases: bool) -> None:
    rows = [
        [name, e.claim, e.scope, figure(c.left), c.relation or "", figure(c.right), c.verdict]
        for name, e, c in results
    ]
    output.print_table(["id", "printed claim", "for", ">left", "", "right", "verdict"], rows)
    click.echo()
    if weakened := [name for name, erratum, _ in results if not erratum.is_printed]:
        click.echo(
            f"In {' and '.join(weakened)} only the weak reading of separation fails, "
            "which the paper does not print."
        )
    if with_cases:
        for name, erratum, _ in results:
            click.echo(f"{name}: {erratum.case}.")
    else:
        click.echo(
            "Name an id to see its case. docs/errata.md says why each fails, and what holds."
        )
