"""`exactdepth2 refute`."""

from typing import Any

import click

from exactdepth2.cli import certify, options, output
from exactdepth2.cli.output import Status
from exactdepth2.cli.replay import replayable
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.paper.algorithm import Constants
from exactdepth2.proof import certificates
from exactdepth2.proof import refute as search
from exactdepth2.proof.formatting import describe, figure
from exactdepth2.rationals import text


@click.command()
@options.constants
@click.option("--save", metavar="DIR", help="Write table.csv and network.json there.")
@certify.certificate
@options.together(options.rule, options.neuron, options.digits, options.as_json)
def refute(save: str | None, **flags: Any) -> Status:
    """Search for a small counterexample to inequality (1).

    (1) is about one neuron, so --neuron is implied and -d has no effect. U is searched too, unless
    -U or --constants is given. Exit status: 1 if a counterexample is found, and 0 if none is.
    """
    given = options.learner_options(flags) | Options(neuron=True)
    constants = options.own_constants(flags)
    if (folder := flags["certificate"]) is not None:
        certificates.require_folder(folder, save)
    with certify.saying_if_interrupted(folder):
        found, norms, sequences = search.refute(given, constants)
    settings = resolve(1, given | Options(norm=text(norms[0])))
    asked = _settings_to_json(settings, constants or settings.rule.constants) | {"N": None}
    if len(norms) > 1:
        asked |= {"U": None, "rate": flags["rate"] and text(flags["rate"]), "a": None, "b": None}
    result = None if found is None else _to_json(found, flags, save)
    if flags["as_json"]:
        searched = {"sequences": sequences, "norms": [text(U) for U in norms]}
        output.print_json("refute", asked, {"counterexample": result, "searched": searched})
    elif found and result:
        claim = found.claim
        click.echo(describe(result["settings"]) + "\n")
        sides = f"{figure(claim.left)} {claim.relation} {figure(claim.right)}"
        click.echo(f"(1) fails on trial {claim.first_failure}: {sides} is false.")
        if str(claim.left) == str(claim.right):
            click.echo("The sides differ in a later place; --digits shows more.")
        click.echo(f"To replay it:\n\n{result['command']}")
    else:
        click.echo(describe(asked) + "\n")
        click.echo(
            f"No counterexample to (1) was found in {sequences:,} sequences, with "
            f"U = {', '.join(map(text, norms))}.\nThat is not a proof that it holds."
        )
    if not found:
        certify.say_none_written(folder, "no counterexample was found")
    elif folder is not None:
        case = found.case
        certify.certify_check(flags, case.settings, case.examples, case.constants, found.evidence)
    return Status.FAILS if found else Status.WELL


def _settings_to_json(settings: Settings, constants: Constants | None) -> dict[str, Any]:
    return settings.to_json_with(constants) | {"digits": settings.digits}


def _to_json(found: search.Refutation, flags: options.Flags, save: str | None) -> dict[str, Any]:
    """The case, with a shell command that replays it, from `save` or else from here-documents."""
    settings, constants, examples = found.case
    words = ["--neuron", "-U", text(settings.U)]
    for name in ("transfer", "profile", "delta", "rate", "constants", "digits"):
        if flags[name] is not None:
            words += [f"--{name}", flags[name]]
    words += ["--monotone"] * settings.rule.is_monotone
    case = replayable(settings, examples, found.network, words, save)
    return {
        "rows": case.rows,
        "network": case.network,
        "settings": _settings_to_json(settings, constants),
        "trial": found.claim.first_failure,
        "left": found.claim.left,
        "relation": found.claim.relation,
        "right": found.claim.right,
        "command": case.command,
    }
