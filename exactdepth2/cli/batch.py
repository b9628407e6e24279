"""`exactdepth2 batch`."""

from functools import partial
from secrets import randbits
from typing import Any

import click

from exactdepth2.arithmetic.numbers import integer
from exactdepth2.cli import options, output
from exactdepth2.cli.output import figure, written
from exactdepth2.errors import InputError, shown
from exactdepth2.files import tables
from exactdepth2.files.text import source_name
from exactdepth2.learning.batch import Batch, batch_settings_to_json, draw_taus, read_batch
from exactdepth2.learning.examples import read_numbers
from exactdepth2.learning.network import json_integer
from exactdepth2.learning.settings import Pattern


@click.command()
@click.argument("data")
@click.option("--predict", "queries", metavar="QUERIES", required=True, help="A table of patterns.")
@click.option("--seed", metavar="NUMBER", help="Fixes the draws of τ.  [default: a fresh one]")
@options.together(options.rule, options.max_blocks, options.example_table)
@options.together(options.digits, options.all_rows, options.as_json)
def batch(data: str, queries: str, **flags: Any) -> None:
    """Learn from DATA in the batch model (section 4), and predict on QUERIES."""
    table = options.load_table(data, flags)
    given = options.learner_options(flags)
    settings, examples = read_batch(table.inputs, table.labels, given, table.place)
    patterns = _read_queries(queries, table, flags)
    seed = randbits(32) if flags["seed"] is None else integer(flags["seed"], "--seed")
    taus = draw_taus(len(examples), len(patterns), seed)
    learner = Batch(settings, examples)
    answers = list(zip(taus, map(learner.query, output.track(patterns, "Queries")), strict=True))
    used = batch_settings_to_json(settings)
    if flags["as_json"]:
        results = [
            {
                "by_tau": [written(prediction, settings) for prediction in answer.by_tau],
                "tau": tau,
                "prediction": written(answer.by_tau[tau], settings),
                "nodes": answer.nodes,
            }
            for tau, answer in answers
        ]
        used |= {"seed": json_integer(seed), "digits": settings.digits}
        output.print_json("batch", used, {"queries": results})
    else:
        click.echo(f"{output.describe(used)}, seed = {json_integer(seed)}\n")
        rows = [
            [str(number), str(tau), figure(answer.by_tau[tau]), f"{answer.nodes:,}"]
            for number, (tau, answer) in enumerate(answers, 1)
        ]
        output.print_table([">query", ">τ", ">prediction", ">nodes"], rows, flags["all_rows"])


def _read_queries(source: str, training: tables.Table, flags: options.Flags) -> list[Pattern]:
    """Where both tables have headers, the queries' columns are found by name."""
    table = tables.read_points(source, scale=options.scale(flags))
    if not (table.has_header and training.has_header):
        width = len(training.input_names)
        return [read_numbers(x, partial(table.place, t), width) for t, x in enumerate(table.inputs)]
    names = [name.casefold() for name in table.input_names]
    if names == [name.casefold() for name in training.input_names]:
        return table.inputs
    for name in training.input_names:
        if names.count(name.casefold()) != 1:
            raise InputError(
                f"{source_name(source)} needs one column named {shown(name)}, as the training "
                "table has; without a header its columns are taken in order"
            )
    order = [names.index(name.casefold()) for name in training.input_names]
    return [tuple(x[i] for i in order) for x in table.inputs]
