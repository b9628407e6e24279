"""A table's patterns and labels, checked against what a learner accepts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.data.table import require_integers, require_neuron_inputs
from exactdepth2.data.tables import Table
from exactdepth2.errors import LabelError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.learn.engine.forecast import announce
from exactdepth2.learn.settings import Options, Settings, resolve, resolve_batch
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import decide
from exactdepth2.progress import note
from exactdepth2.rationals import Number, brief

Rows: TypeAlias = Iterable[Iterable[Number]]
Model: TypeAlias = Literal["online", "batch", "lookahead"]

_CORRECTED = Options(profile="corrected", range=1)


class Example(NamedTuple):
    x: Pattern
    y: fmpq


def prepare(
    table: Table, options: Options, model: Model = "online", all_cells: bool = False
) -> tuple[Settings, list[Example]]:
    """The settings for a whole table, and its examples. What cannot work is refused at once.

    `all_cells` says that every cell will be made, even if the learner itself would make fewer.
    """
    settings = settings_for(table, options, model)
    examples = examples_of(table, settings)
    if model == "online":
        announce(settings, examples, all_cells)
    return settings, examples


def settings_for(table: Table, options: Options, model: Model = "online") -> Settings:
    """The table gives N, and P unless the options do. Section 4's models take any inputs."""
    N = table.layout.inputs
    if model == "online":
        settings = resolve(N, options, default_range=input_range([table.values]))
        require_inputs(table, settings)
    else:
        settings = replace(resolve_batch(N, options), lookahead=model == "lookahead")
    if settings.profile == "printed" and not settings.is_own:
        printed, corrected = settings.rule, resolve(N, options | _CORRECTED).rule
        if (printed.rate, printed.is_normalised) == (corrected.rate, corrected.is_normalised):
            note(
                f"Here both profiles have the rate {brief(printed.rate)}, so they predict alike. "
                "Only their constants and bounds can differ."
            )
    return settings


def takes(settings: Settings, value: fmpq) -> bool:
    """Whether an on-line learner takes this as an input."""
    if not settings.neuron:
        return bool(value.q == 1 and abs(value) <= settings.P)
    return 0 <= value <= 1 if settings.rule.delta is None else value in (0, 1)


def require_inputs(table: Table, settings: Settings) -> None:
    """Name the first input that an on-line learner does not take, and the remedy."""
    if settings.neuron:
        needed = "from 0 to 1" if settings.rule.delta is None else "0 or 1"
        require_neuron_inputs(table, lambda value: takes(settings, value), needed)
    else:
        require_integers(table, settings.P)


def admits(settings: Settings, y: fmpq) -> bool:
    """Whether a label is in the transfer's range."""
    return decide(lambda _: settings.rule.transfer.admits(y))


def examples_of(table: Table, settings: Settings) -> list[Example]:
    """Refuses labels outside the transfer's range."""
    transfer = settings.rule.transfer
    for y in dict.fromkeys(table.labels):
        if not admits(settings, y):
            raise LabelError(
                f"{table.place(table.labels.index(y), None)}: the {transfer.name} transfer needs "
                f"labels {transfer.labels}, not {brief(y)}"
            )
    return [Example(x, y) for x, y in zip(table.patterns, table.labels, strict=True)]
