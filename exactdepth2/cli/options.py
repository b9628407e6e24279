"""Flags that several commands share, and the tables and settings that they name."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import click

from exactdepth2.cli.help import GroupedFlags
from exactdepth2.cli.output import add_setting, announce
from exactdepth2.data import tables
from exactdepth2.data.formats import FORMATS
from exactdepth2.data.scales import (
    Scale,
    read_points,
    read_scale,
)
from exactdepth2.geometry.vectors import Vector
from exactdepth2.learn.engine import cost
from exactdepth2.learn.examples import Example, forecast_blocks, read_examples, read_lookahead
from exactdepth2.learn.settings import PROFILES, Options, Settings, read_constants, read_digits
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.pictures.plot import require_drawable
from exactdepth2.rationals import brief, text

Command = TypeVar("Command", bound=Callable[..., Any])
Flags = dict[str, Any]
"""A command's keyword arguments, as Click gives them."""


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _number(*names: str, help: str) -> Callable[[Command], Command]:
    """Numbers stay text until the library reads them exactly."""
    return click.option(*names, metavar="NUMBER", help=help)


def _drawable(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        require_drawable(path)
    return path


def command(function: Callable[..., Any]) -> click.Command:
    return click.command(cls=GroupedFlags)(function)


plot = click.option(
    "--plot",
    metavar="FILE",
    callback=_drawable,
    help="Draw a .png, .svg or .pdf picture.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
digits = _number("--digits", help="Decimal places.  [default: 30 in JSON, 6 in a table]")
all_rows = click.option("--all", "all_rows", is_flag=True, help="Print every row of a long table.")
max_blocks = _number("--max-blocks", help="Stop past this many.  [default: what fits in 4 GB]")
range_ = _number("-P", "--range", help="Largest size of an input.  [default: from the table]")
box = _number("-C", "--box", help="Largest size of a hidden weight.  [default: (8Pd)^(3d)]")
point_table = together(
    click.option("--columns", metavar="A,B", help="The input columns, by name or position."),
    click.option(
        "--scale",
        metavar="NUMBER|auto",
        help="Multiply the inputs by this first; auto is the least power of ten for integers.",
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The table's format.  [default: arff for a name in .arff, else csv]",
    ),
)
example_table = together(
    click.option("--label", metavar="NAME", help="The label's column.  [default: the last]"),
    click.option("--positive", metavar="VALUE", help="Which label is 1; all others are 0."),
    point_table,
)
rule = together(
    click.option(
        "--transfer",
        type=click.Choice(list(TRANSFERS), case_sensitive=False),
        help="Of the output node; threshold is Winnow.  [default: logistic]",
    ),
    click.option(
        "--profile",
        type=click.Choice(PROFILES, case_sensitive=False),
        help="Rates and constants that hold, or the paper's.  [default: corrected]",
    ),
    _number("-d", "--fan-in", help="Inputs of a hidden node.  [default: 2]"),
    _number("-U", "--norm", help="Bound on the output weights' L1 norm.  [default: 4]"),
    _number("--delta", help="Winnow's separation.  [default: 1]"),
    _number("--rate", help="η, or Winnow's α.  [default: the profile's]"),
    click.option("--monotone", is_flag=True, help="Winnow with positive weights only."),
)
constants = click.option("--constants", metavar="A,B", help="Test your own a and b.")
neuron = click.option("--neuron", is_flag=True, help="One neuron on the inputs themselves.")
learner = together(rule, range_, box, neuron, max_blocks)
cluster = together(
    _number("--workers", help="Spread the blocks over this many local processes."),
    click.option("--scheduler", metavar="ADDRESS", help="Spread the blocks over a Dask cluster."),
)


def settings(as_json: bool, **flags: Any) -> Options:
    """The learner's flags as keywords. The library knows the defaults; a table has fewer digits."""
    given = {name: flag for name, flag in flags.items() if flag is not None and flag is not False}
    return cast(Options, given if as_json else {"digits": 6} | given)


def places(flags: Flags) -> int:
    """The decimal places to print."""
    given = flags.get("digits")
    return (30 if flags.get("as_json") else 6) if given is None else read_digits(given)


def learner_options(flags: Flags) -> Options:
    """The settings that were given; the library knows the defaults."""
    given = {name: flags.get(name) for name in Options.__annotations__} | {"digits": places(flags)}
    return cast(Options, {name: v for name, v in given.items() if v is not None and v is not False})


def own_constants(flags: Flags) -> Constants | None:
    pair = flags["constants"]
    return None if pair is None else read_constants(pair.split(","))


def scale(flags: Flags) -> Scale:
    return read_scale(flags["scale"] or 1)


def load_table(source: str, flags: Flags, mass: str | None = None) -> tables.Table:
    picks = {name: flags[name] for name in ("label", "columns", "positive", "format")}
    return _reported(tables.read_examples(source, scale=scale(flags), mass=mass, **picks), flags)


def load_queries(source: str, training: tables.Table) -> tables.Table:
    return _noted(tables.read_queries(source, training))


def load_examples(
    source: str, flags: Flags, all_cells: bool = False
) -> tuple[Settings, list[Example]]:
    return examples_of(load_table(source, flags), flags, all_cells)


def examples_of(
    table: tables.Table, flags: Flags, all_cells: bool = False
) -> tuple[Settings, list[Example]]:
    """The sequence for an on-line learner, and its settings. Says if the run will be large."""
    given = learner_options(flags)
    if flags.get("lookahead"):
        return read_lookahead(table.inputs, table.labels, given, table.place)
    settings, examples = read_examples(
        table.inputs, table.labels, given, table.place, table.scale, table.written
    )
    forecast(settings, examples, all_cells)
    return settings, examples


def forecast(settings: Settings, examples: Sequence[Example], all_cells: bool = False) -> None:
    """Refuse a run that needs too many blocks, and announce one that will be long."""
    blocks = forecast_blocks(settings, examples, all_cells)
    announce(blocks, cost.of_run(settings, len(examples), blocks, is_checked=all_cells))


def load_points(source: str, flags: Flags) -> tuple[list[Vector], int]:
    """Integer points, and P."""
    picks = {name: flags[name] for name in ("columns", "format")}
    table = _reported(tables.read_points(source, scale=scale(flags), **picks), flags)
    return read_points(table.inputs, flags["range"], table.place, table.scale, table.written)


def _reported(table: tables.Table, flags: Flags) -> tables.Table:
    """Say what was done to a table: its scale, and any note for the user."""
    if flags["scale"]:
        add_setting("scale", text(table.scale))
    if isinstance(scale(flags), str):
        click.echo(f"--scale auto multiplies the inputs by {brief(table.scale)}.", err=True)
    return _noted(table)


def _noted(table: tables.Table) -> tables.Table:
    for note in table.notes:
        click.echo(note, err=True)
    return table
