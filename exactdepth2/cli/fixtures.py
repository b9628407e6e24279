"""`exactdepth2 fixtures`."""

from typing import Any

import click

from exactdepth2.cli import options, output
from exactdepth2.conformance import cases, folders, problems, suite
from exactdepth2.conformance.accuracy import LOOSEST
from exactdepth2.conformance.fixtures import require_id
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, LimitError
from exactdepth2.progress import track
from exactdepth2.rationals import json_integer


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--seed", type=int, help="Of the suite's random inputs.  [default: 0]")
@click.option("--from", "data", metavar="DATA", help="Write one case, from this table.")
@click.option("--id", "name", metavar="NAME", help="That case's id.  [default: from its content]")
@options.together(options.learner, options.example_table, options.as_json)
def fixtures(folder: str, seed: int | None, data: str | None, as_json: bool, **flags: Any) -> None:
    """Write the golden suite to DIR, with its schema and manifest.

    With --from, add a case made from a table and the learner's flags.
    """
    settings: dict[str, object]
    if data is None:
        if any(value not in (None, False) for value in flags.values()):
            raise InputError("the suite has its own ids and settings; those flags need --from DATA")
        settings = {"seed": json_integer(seed or 0)}
        made = [build() for build in suite.recipes(seed or 0).values()]
    else:
        if seed is not None:
            raise InputError("--seed is for the suite; leave it out with --from")
        loaded = options.load_examples(data, flags | {"digits": problems.DIGITS})
        problem = problems.Problem.online(*loaded)
        name = require_id(flags["name"] or f"table-{problem.fingerprint()}")
        with output.progress("Learning", cases.runs(problem) * len(problem.xs)) as advance:
            solution = cases.solve(problem, on_trial=advance)
        if loose := [t for t, size in solution.tolerances.items() if size > LOOSEST]:
            raise LimitError(
                f"from trial {loose[0]} on, rounding errors grow too large for a fixture to show "
                "anything; use the rows before it, or a smaller rate"
            )
        settings, made = problem.settings_json(), [solution.case(name, problem)]
    paths = folders.write_cases(folder, track(made, "Writing"))
    hard = [case for case in made if case.hazards]
    if as_json:
        body = {"folder": folder, "cases": [case.id for case in made], "hard": len(hard)}
        output.print_json("fixtures", settings, body)
    elif data is None:
        click.echo(f"Wrote {len(made)} cases to {source_name(folder)}; {len(hard)} are hard.")
    else:
        click.echo(f"Wrote {source_name(str(paths[0]))}.")
        if hard:
            click.echo(f"It is hard ({', '.join(hard[0].hazards)}), so it runs only with --hard.")
