"""`exactdepth2 batch`."""

from secrets import randbits
from typing import Any

import click

from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status
from exactdepth2.learn.engine.batch import Batch, draw_taus
from exactdepth2.learn.examples import read_batch
from exactdepth2.progress import track
from exactdepth2.proof.formatting import describe, figure, written
from exactdepth2.rationals import integer, json_integer


@click.command()
@click.argument("data")
@click.option("--predict", "queries", metavar="QUERIES", required=True, help="A table of patterns.")
@click.option("--seed", metavar="NUMBER", help="Fixes the draws of τ.  [default: a fresh one]")
@options.together(options.rule, options.max_blocks, options.example_table)
@options.together(options.digits, options.all_rows, options.as_json)
def batch(data: str, queries: str, **flags: Any) -> Status:
    """Predict on QUERIES with section 4's batch learner of DATA."""
    table = options.load_table(data, flags)
    given = options.learner_options(flags)
    settings, examples = read_batch(table.inputs, table.labels, given, table.place)
    patterns = options.load_queries(queries, table).inputs
    seed = randbits(32) if flags["seed"] is None else integer(flags["seed"], "--seed")
    taus = draw_taus(len(examples), len(patterns), seed)
    learner = Batch(settings, examples)
    asked = zip(taus, map(learner.query, track(patterns, "Queries")), strict=True)
    answers, status = output.until_stopped(asked, "query")
    used = settings.to_batch_json()
    if flags["as_json"]:
        results = [
            {
                "by_tau": [written(prediction, used) for prediction in answer.by_tau],
                "tau": tau,
                "prediction": written(answer.by_tau[tau], used),
                "nodes": answer.nodes,
            }
            for tau, answer in answers
        ]
        used |= {"seed": json_integer(seed), "digits": settings.digits}
        output.print_json("batch", used, {"queries": results, "complete": status == Status.WELL})
    else:
        click.echo(f"{describe(used)}, seed = {json_integer(seed)}\n")
        rows = [
            [str(number), str(tau), figure(answer.by_tau[tau]), f"{answer.nodes:,}"]
            for number, (tau, answer) in enumerate(answers, 1)
        ]
        output.print_table([">query", ">τ", ">prediction", ">nodes"], rows, flags["all_rows"])
    return status
