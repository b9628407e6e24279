"""`exactdepth2 check`."""

import json
from collections.abc import Mapping
from typing import Any

import click

from exactdepth2.claims.check import Report, check_examples, read_constants
from exactdepth2.claims.verdicts import Claim
from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status, figure
from exactdepth2.cli.run import written
from exactdepth2.files.networks import read_network, require_replaceable, write_network
from exactdepth2.learning.examples import forecast_blocks
from exactdepth2.learning.settings import Settings
from exactdepth2.learning.spreading import spread

_GISTS = {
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


@click.command()
@click.argument("data")
@click.option("--against", metavar="NETWORK", help="The comparator.  [default: the best fit]")
@click.option("--save-network", metavar="FILE", help="Save the comparator, for --against.")
@click.option("--constants", metavar="A,B", help="Test your own a and b.")
@options.together(options.learner, options.example_table, options.cluster)
@options.together(options.digits, options.as_json)
def check(data: str, against: str | None, save_network: str | None, **flags: Any) -> Status:
    """Check the paper's claims on every trial of DATA."""
    settings, examples = options.load_examples(data, flags)
    comparator = None if against is None else read_network(against, settings)
    pair = flags["constants"]
    constants = None if pair is None else read_constants(pair.split(","))
    if save_network is not None:
        require_replaceable(save_network)
    output.announce(forecast_blocks(settings, examples, keeps_all=True))
    with spread(settings, flags["workers"], flags["scheduler"]) as make_blocks:
        report = check_examples(
            settings, examples, comparator, constants, output.track, make_blocks
        )
    if flags["as_json"]:
        _print_json(report, settings)
    else:
        _print_tables(report, settings)
    if save_network is not None:
        write_network(save_network, report.comparator)
    return status_of(report.claims)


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


def _print_json(report: Report, settings: Settings) -> None:
    body = {
        "claims": claims_to_json(report.claims),
        "total_loss": written(report.total_loss, settings),
        "comparator_loss": written(report.comparator_loss, settings),
        "best_loss": {end: written(v, settings) for end, v in vars(report.best_loss).items()},
        "bound": report.bound,
        "bound_used": report.bound_used,
        "smallest_block_bound": report.smallest_block_bound,
        "blocks": report.blocks,
        "comparator": report.comparator,
    }
    output.print_json("check", {**report.settings, "digits": settings.digits}, body)


def _print_tables(report: Report, settings: Settings) -> None:
    click.echo(output.describe(report.settings) + "\n")
    print_claims(report.claims)
    best = report.best_loss
    figures = {
        "Blocks": "" if settings.neuron else f"{report.blocks:,}",
        "Total loss": figure(report.total_loss),
        "Comparator's loss": figure(report.comparator_loss),
        "Best loss, L_opt": f"{figure(best.lower)} to {figure(best.upper)}",
        "Bound on the loss": figure(report.bound),
        "Part of it used": figure(report.bound_used),
        "Bound from the smallest block": figure(report.smallest_block_bound),
    }
    click.echo()
    for name, value in figures.items():
        if value:
            click.echo(f"{name:31}{value}")


def print_claims(claims: Mapping[str, Claim]) -> None:
    """The table of verdicts, and below it each failure and each reason."""
    rows = [
        [name, _GISTS[name], claim.verdict, f"{claim.checked:,}", figure(claim.least_slack)]
        for name, claim in claims.items()
    ]
    output.print_table(["claim", "about", "verdict", ">trials", ">least slack"], rows)
    lines, notes = [], dict[str, list[str]]()
    for name, claim in claims.items():
        if claim.verdict == "fails":
            needed = f"{figure(claim.left)} {claim.relation} {figure(claim.right)}"
            lines.append(f"{name} first fails on trial {claim.first_failure}: {needed} is false.")
        if claim.counterexample:
            lines.append(f"  The worst comparator there: {json.dumps(claim.counterexample)}")
        if claim.note:
            notes.setdefault(claim.note, []).append(name)
    if lines:
        lines.append("docs/errata.md explains which constants fail, and which hold.")
    lines += [f"{', '.join(names)}: {note}." for note, names in notes.items()]
    if lines:
        click.echo("\n" + "\n".join(lines))
