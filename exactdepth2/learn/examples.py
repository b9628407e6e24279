"""A table's patterns and labels, checked against what a learner accepts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.data import scales
from exactdepth2.data.frames import unwrapped
from exactdepth2.data.scales import (
    Describe,
    require_in_range,
    require_integers,
    require_neuron_inputs,
)
from exactdepth2.data.tables import Table
from exactdepth2.errors import InputError, LabelError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.cells import forecast
from exactdepth2.learn.engine.forecast import announce
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ONE, decide
from exactdepth2.progress import note
from exactdepth2.rationals import Number, brief, rational, sequence

Rows: TypeAlias = Iterable[Iterable[Number]]
Model: TypeAlias = Literal["online", "batch", "lookahead"]

NOT_FOR_BATCH = ("range", "box", "neuron", "rule", "prior")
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
        settings = resolve(N, options, default_range=input_range([_values(table)]))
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


def resolve_batch(inputs: int, options: Options) -> Settings:
    for name in NOT_FOR_BATCH:
        if options.get(name) is not None and options.get(name) is not False:
            raise InputError(
                f"{name} does not apply to the batch model or to Lookahead Prediction, which take "
                "any rational inputs, give each cell one hidden node, and use the built-in rules; "
                "leave it out"
            )
    return resolve(inputs, options | Options(range=1, box=1))


def takes(settings: Settings, value: fmpq) -> bool:
    """Whether an on-line learner takes this as an input."""
    if not settings.neuron:
        return bool(value.q == 1 and abs(value) <= settings.P)
    return 0 <= value <= 1 if settings.rule.delta is None else value in (0, 1)


def require_inputs(table: Table, settings: Settings) -> None:
    """Name the first input that an on-line learner does not take, and the remedy."""
    if all(takes(settings, value) for value in _values(table)):
        return
    rows, is_winnow = table.patterns, settings.rule.delta is not None
    if settings.neuron:
        scales.require_neuron_inputs(rows, table.place, is_winnow, table.scale, table.written)
    scales.require_integers(rows, table.place, table.scale, table.written)
    scales.require_in_range(rows, settings.P, table.place)


def _values(table: Table) -> list[fmpq]:
    """The inputs, with few repeats: cells that were written alike are one object."""
    return list({id(value): value for value in chain.from_iterable(table.patterns)}.values())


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


# What follows goes as soon as its callers use `prepare`.
Place: TypeAlias = Callable[[int, int | None], str]
"""Names an example's input, or with None its label, for a message. Both count from 0."""


def in_lists(row: int, column: int | None) -> str:
    return f"ys[{row}]" if column is None else f"xs[{row}][{column}]"


def read_numbers(x: Iterable[object], place: Callable[[int], str], length: int | None) -> Pattern:
    entries = sequence(x, "a pattern")
    if length is not None and len(entries) != length:
        raise InputError(f"{place(0)} starts a pattern of {len(entries)} inputs, not {length}")
    return tuple([v if type(v) is fmpq else rational(v, place(i)) for i, v in enumerate(entries)])


def read_pattern(
    settings: Settings, x: Iterable[object], place: Callable[[int], str], scale: fmpq = ONE
) -> Pattern:
    """A pattern that an on-line learner accepts. It has been multiplied by `scale`."""
    pattern = read_numbers(x, place, settings.N)
    _require_inputs(settings, [pattern], lambda _, i: place(i), scale)
    return pattern


def _require_inputs(
    settings: Settings,
    rows: scales.Rows,
    place: Describe,
    scale: fmpq,
    written: Describe | None = None,
) -> None:
    if settings.neuron:
        require_neuron_inputs(rows, place, settings.rule.delta is not None, scale, written)
    else:
        require_integers(rows, place, scale, written)
        require_in_range(rows, settings.P, place)


def read_label(settings: Settings, y: object, place: str) -> fmpq:
    label, transfer = (
        rational(y if type(y) is fmpq else unwrapped(y, place), place),
        settings.rule.transfer,
    )
    if not admits(settings, label):
        raise LabelError(
            f"{place}: the {transfer.name} transfer needs labels {transfer.labels}, "
            f"not {brief(label)}"
        )
    return label


def read_rows(
    xs: Iterable[Iterable[object]], ys: Iterable[object], place: Place
) -> tuple[list[Pattern], list[object]]:
    """At least one pattern, all of one length, and as many labels, which are not yet checked."""
    rows, labels = sequence(xs, "xs"), sequence(ys, "ys")
    if not rows or len(rows) != len(labels):
        raise InputError(
            f"give one label for each of at least one pattern, not {len(labels)} for {len(rows)}"
        )
    patterns: list[Pattern] = []
    for t, x in enumerate(rows):
        patterns.append(read_numbers(x, partial(place, t), len(patterns[0]) if t else None))
    return patterns, labels


def read_examples(
    xs: Iterable[Iterable[Number | fmpq]],
    ys: Iterable[Number | fmpq],
    options: Options,
    place: Place = in_lists,
    scale: fmpq = ONE,
    written: Describe | None = None,
) -> tuple[Settings, list[Example]]:
    """A whole sequence for an on-line learner, and the settings, with P taken from the sequence.

    The last two arguments are for messages, as in `require_integers`.
    """
    patterns, labels = read_rows(xs, ys, place)
    settings = resolve(len(patterns[0]), options, default_range=input_range(patterns))
    _require_inputs(settings, patterns, place, scale, written)
    return settings, _labelled(settings, patterns, labels, place)


def _labelled(
    settings: Settings, patterns: Sequence[Pattern], labels: Sequence[object], place: Place
) -> list[Example]:
    checked = (read_label(settings, y, place(t, None)) for t, y in enumerate(labels))
    return list(map(Example, patterns, checked))


def read_batch(
    xs: Iterable[Iterable[Number | fmpq]],
    ys: Iterable[Number | fmpq],
    options: Options,
    place: Place = in_lists,
) -> tuple[Settings, list[Example]]:
    """Examples with any rational inputs, and the settings of the batch model."""
    for name in ("range", "box", "neuron"):
        if options.get(name) is not None and options.get(name) is not False:
            raise InputError(
                f"{name} does not apply to the batch model or to Lookahead Prediction, which take "
                "any rational inputs and give each cell one hidden node; leave it out"
            )
    if options.get("rule") is not None or options.get("prior") is not None:
        raise InputError("section 4's learners take only the built-in rules, and no prior")
    patterns, labels = read_rows(xs, ys, place)
    settings = resolve(len(patterns[0]), options | Options(range=1, box=1))
    return settings, _labelled(settings, patterns, labels, place)


def read_lookahead(
    xs: Iterable[Iterable[Number | fmpq]],
    ys: Iterable[Number | fmpq],
    options: Options,
    place: Place = in_lists,
) -> tuple[Settings, list[Example]]:
    """Lookahead Prediction takes what the batch model does."""
    settings, examples = read_batch(xs, ys, options, place)
    return replace(settings, lookahead=True), examples


def forecast_blocks(settings: Settings, examples: Sequence[Example], all_cells: bool) -> int:
    """The most blocks that a run can reach. Refuses at once a run that needs too many.

    `all_cells` says that every cell will be made, even if the learner itself would make fewer.
    """
    if settings.neuron or settings.lookahead:  # section 4's cells make a forecast of their own
        return settings.N
    rows = list(dict.fromkeys(tuple([int(value.p) for value in x]) for x, _ in examples))
    projections = ([tuple([x[i] for i in p]) for x in rows] for p in settings.projections)
    keeps_all = all_cells or (settings.C > 0 and not settings.rule.is_mistake_driven)
    return forecast(projections, settings.d, settings.max_blocks if keeps_all else None)
