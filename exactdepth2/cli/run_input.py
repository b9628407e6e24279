"""What `run` is given: a learner to start from, examples to learn, and patterns to predict on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import click

from exactdepth2.cli import options
from exactdepth2.data import tables
from exactdepth2.data.frames import Form
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, located
from exactdepth2.learn.examples import Example, read_label, read_pattern
from exactdepth2.learn.saving import Stored, load
from exactdepth2.paper.algorithm import Pattern

_PICKS = ("label", "columns", "positive")


class Lesson(NamedTuple):
    start: Stored
    examples: Sequence[Example]
    queries: Sequence[Pattern] | None
    digits: int
    """The learner's own, to be saved. A table's six places are only for reading."""


def read_lesson(data: str | None, flags: options.Flags) -> Lesson:
    """Whatever can be refused is refused here, before the long work."""
    table, examples, is_resumed = None, list[Example](), flags["resume"] is not None
    if is_resumed:
        given = options.learner_options(flags)
        if flags["digits"] is None:
            del given["digits"]
        start = load(flags["resume"], given, scale=flags["scale"])
        earlier = {name: start.table.get(name) for name in _PICKS if flags[name] is None}
        flags = flags | earlier | {"scale": start.form.scale}
        if data is not None:
            table = options.load_table(data, flags)
            places = (table.place(t, None) for t in range(len(table.labels)))
            labels = map(partial(read_label, start.settings), table.labels, places)
            examples = list(map(Example, _patterns(start, table, data, is_resumed), labels))
        if whole := [*start.examples, *examples]:
            options.forecast(start.settings, whole)
    elif data is None:
        raise click.UsageError("Missing argument 'DATA'.", click.get_current_context())
    else:
        table = options.load_table(data, flags)
        settings, examples = options.examples_of(table, flags)
        start = Stored(settings, Form(table.names, table.scale if flags["scale"] else None), [], 0)
    digits = start.settings.digits if is_resumed else options.places(flags | {"as_json": True})
    if flags["digits"] is None and not flags["as_json"]:
        start = start._replace(
            settings=replace(start.settings, digits=min(digits, options.places(flags)))
        )
    start = start._replace(table={name: flags[name] for name in _PICKS if flags[name] is not None})
    if (source := flags["predict"]) is None:
        return Lesson(start, examples, None, digits)
    if table:
        queries = options.load_queries(source, table)
    else:
        picks = {name: flags[name] for name in ("columns", "format")}
        queries = tables.read_points(source, scale=start.form.factor, **picks)
    return Lesson(start, examples, _patterns(start, queries, source, is_resumed, table), digits)


def _patterns(
    start: Stored,
    table: tables.Table,
    source: str,
    is_resumed: bool,
    like: tables.Table | None = None,
) -> list[Pattern]:
    """The table's inputs in the learner's order. They are now in the order of `like`, if given."""
    with located(source_name(source)):
        picked = start.form.positions((like or table).names) or range(len(table.input_names))

    def pattern(t: int) -> Pattern:
        x = [table.inputs[t][i] for i in picked]
        return read_pattern(start.settings, x, lambda i: table.place(t, picked[i]), table.scale)

    try:
        return list(map(pattern, range(len(table.inputs))))
    except InputError as error:
        if is_resumed and error._advice:
            advice = "a stored learner keeps its `range` and `scale`, so start a new one"
            raise InputError(error._cause, advice) from None
        raise
