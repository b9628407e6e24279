"""`exactdepth2 batch`."""

from secrets import randbits
from typing import Any

import click

from exactdepth2.cli import options, output, tables
from exactdepth2.cli.output import Status
from exactdepth2.learn.engine.batch import draw_taus
from exactdepth2.learn.learners import BatchLearner
from exactdepth2.proof.formatting import describe, figure, written
from exactdepth2.rationals import integer, json_integer


@options.command
@click.argument("data")
@click.option("--predict", metavar="QUERIES", required=True, help="A table of patterns.")
@click.option("--seed", metavar="NUMBER", help="Fixes the draws of τ.  [default: a fresh one]")
@options.together(options.rule, options.max_blocks)
@options.together(options.digits, options.all_rows, options.as_json)
@tables.example_table
def batch(
    data: str,
    reader: tables.Reader,
    predict: str,
    seed: str | None,
    all_rows: bool,
    as_json: bool,
    **flags: Any,
) -> Status:
    """Predict on QUERIES with section 4's batch learner of DATA."""
    number = randbits(32) if seed is None else integer(seed, "--seed")
    table = reader.examples(data)
    queries = reader.queries(predict, table.layout)
    learner = BatchLearner(table, **options.settings(as_json, **flags))
    answers, stop = output.whole_or_part(lambda: learner.query_many(queries))
    taus, used = draw_taus(len(table.labels), len(answers), number), learner.settings
    drawn = zip(taus, answers, strict=True)
    if as_json:
        results = [
            {
                "by_tau": [written(prediction, used) for prediction in answer.by_tau],
                "tau": tau,
                "prediction": written(answer.by_tau[tau], used),
                "nodes": answer.nodes,
            }
            for tau, answer in drawn
        ]
        used |= {"seed": json_integer(number), "digits": answers[0].by_tau[0].digits}
        output.print_json("batch", used, {"queries": results, "complete": not stop})
    else:
        click.echo(f"{describe(used)}, seed = {json_integer(number)}\n")
        rows = [
            [str(query), str(tau), figure(answer.by_tau[tau]), f"{answer.nodes:,}"]
            for query, (tau, answer) in enumerate(drawn, 1)
        ]
        output.print_table([">query", ">τ", ">prediction", ">nodes"], rows, all_rows)
    return stop
