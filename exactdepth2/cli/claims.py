"""Verdicts as commands report them."""

import json
from collections.abc import Mapping

import click

from exactdepth2.claims.verdicts import Claim
from exactdepth2.cli import output
from exactdepth2.cli.output import Status, figure

GISTS = {
    "1": "progress on a trial",
    "1-all": "(1) for every comparator",
    "2": "progress so far",
    "3-4": "progress of the update",
    "5": "cost of splitting",
    "6": "(3) and (5) so far",
    "7-8": "loss so far",
    "lemma-3.3": "integer weights",
    "lemma-3.4": "least volume",
    "lemma-3.5": "number of blocks",
    "theorem-3.2": "loss against L_opt",
    "neuron-bound": "loss against L_opt",
    "volumes": "sum to the box's",
    "weights": "sum to 1",
    "theorem-4.2": "expected loss against L_opt",
    "conversion": "batch loss from on-line loss",
}


def status_of(claims: Mapping[str, Claim]) -> Status:
    verdicts = {claim.verdict for claim in claims.values()}
    if "fails" in verdicts:
        return Status.FAILS
    return Status.UNDECIDED if "undecided" in verdicts else Status.WELL


def claims_to_json(claims: Mapping[str, Claim]) -> dict[str, object]:
    return {
        name: vars(claim) | {"see": "docs/errata.md" if claim.verdict == "fails" else None}
        for name, claim in claims.items()
    }


def print_claims(claims: Mapping[str, Claim], counted: str = "trials") -> None:
    """The table of verdicts, and below it each failure and each reason."""
    rows = [
        [name, GISTS[name], claim.verdict, f"{claim.checked:,}", figure(claim.least_slack)]
        for name, claim in claims.items()
    ]
    output.print_table(["claim", "about", "verdict", f">{counted}", ">least slack"], rows)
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
        if claim.note:
            notes.setdefault(claim.note, []).append(name)
    if lines:
        lines.append("docs/errata.md explains which constants fail, and which hold.")
    lines += [f"{', '.join(names)}: {note}." for note, names in notes.items()]
    if lines:
        click.echo("\n" + "\n".join(lines))
