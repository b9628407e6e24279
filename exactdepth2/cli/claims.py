"""Verdicts as commands report them."""

import json
from collections.abc import Mapping

import click

from exactdepth2.checks.verdicts import Claim
from exactdepth2.claims.judge import CLAIMS
from exactdepth2.cli import output
from exactdepth2.cli.output import Status, figure


def status_of(claims: Mapping[str, Claim]) -> Status:
    verdicts = {claim.verdict for claim in claims.values()}
    if "fails" in verdicts:
        return Status.FAILS
    return Status.UNDECIDED if "undecided" in verdicts else Status.WELL


def claims_to_json(claims: Mapping[str, Claim]) -> dict[str, object]:
    return {
        name: vars(claim)
        | {
            "note": output.in_flags(claim.note),
            "see": "docs/errata.md" if claim.verdict == "fails" else None,
        }
        for name, claim in claims.items()
    }


def print_claims(claims: Mapping[str, Claim], counted: str = "trials") -> None:
    """The table of verdicts, and below it each failure and each reason."""
    rows = [
        [
            name,
            CLAIMS[name],
            claim.verdict,
            f"{claim.checked:,}",
            figure(claim.least_slack),
            figure(claim.ratio),
        ]
        for name, claim in claims.items()
    ]
    output.print_table(["claim", "about", "verdict", f">{counted}", ">least slack", ">ratio"], rows)
    lines, notes = [], dict[str, list[str]]()
    for name, claim in claims.items():
        if claim.verdict == "fails":
            needed = f"{figure(claim.left)} {claim.relation} {figure(claim.right)}"
            when = f"first fails on trial {claim.first_failure}" if claim.first_failure else "fails"
            alike = figure(claim.left) == figure(claim.right)
            hint = " More places, as in --json --digits 100, show why." * alike
            lines.append(f"{name} {when}: {needed} is false.{hint}")
        if claim.counterexample:
            lines.append(f"  The worst comparator there: {json.dumps(claim.counterexample)}")
        if claim.verdict == "holds" and not claim.checked:
            notes.setdefault("no trial changed anything, so nothing was tested", []).append(name)
        if claim.note:
            notes.setdefault(output.in_flags(claim.note), []).append(name)
    if lines:
        lines.append("docs/errata.md explains which constants fail, and which hold.")
    lines += [f"{', '.join(names)}: {note}." for note, names in notes.items()]
    if lines:
        click.echo("\n" + "\n".join(lines))
