"""Flags that several commands share, but for those of a table."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from exactdepth2.cli.help import GroupedFlags
from exactdepth2.learn.settings import PROFILES
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.pictures.plot import require_drawable

Command = TypeVar("Command", bound=Callable[..., Any])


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


plot = click.option("--plot", metavar="FILE", callback=_drawable, help="Draw a .png, .svg or .pdf.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
digits = _number("--digits", help="Decimal places.  [default: 30 in JSON, 6 in a table]")
all_rows = click.option("--all", "all_rows", is_flag=True, help="Print every row of a long table.")
max_blocks = _number("--max-blocks", help="Stop past this many.  [default: what fits in 4 GB]")
range_ = _number("-P", "--range", help="Largest size of an input.  [default: from the table]")
box = _number("-C", "--box", help="Largest size of a hidden weight.  [default: (8Pd)^(3d)]")
transfer = click.option(
    "--transfer",
    type=click.Choice(list(TRANSFERS), case_sensitive=False),
    help="Of the output node; threshold is Winnow.  [default: logistic]",
)
fan_in = _number("-d", "--fan-in", help="Inputs of a hidden node.  [default: 2]")
rule = together(
    transfer,
    click.option(
        "--profile",
        type=click.Choice(PROFILES, case_sensitive=False),
        help="Rates and constants that hold, or the paper's.  [default: corrected]",
    ),
    fan_in,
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


def settings(as_json: bool, **flags: Any) -> Any:
    """The learner's flags as keywords. The library knows the defaults; a table has fewer digits."""
    given = {name: flag for name, flag in flags.items() if flag is not None and flag is not False}
    return given if as_json else {"digits": 6} | given
