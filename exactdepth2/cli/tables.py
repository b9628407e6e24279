"""The flags that say how to read a table. A command gets them all as one keyword, `reader`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

import click

from exactdepth2.cli.options import together
from exactdepth2.data.formats import FORMATS
from exactdepth2.data.grid import TableError
from exactdepth2.data.layout import Layout, Picks
from exactdepth2.data.tables import Table, command_with, read_table
from exactdepth2.errors import InputError


@dataclass(frozen=True)
class Reader:
    """`read_table`, with the keywords that the flags gave."""

    keywords: dict[str, Any]

    def examples(self, source: str, like: Layout | None = None, mass: str | None = None) -> Table:
        return self._read(source, like=like, mass=mass)

    def points(self, source: str) -> Table:
        return self._read(source, labelled=False)

    def queries(self, source: str, like: Layout, own_flags: bool = False) -> Table:
        """The flags describe the queries only if the command has no other table."""
        if own_flags:
            return self._read(source, like=like, labelled=False)
        try:
            return read_table(source, like=like, labelled=False)
        except TableError as error:
            raise InputError(error.problem if error.remedy else str(error)) from None

    def _read(self, source: str, **keywords: Any) -> Table:
        """A refusal ends with the whole command that works."""
        context = click.get_current_context()
        given, advise = context.params, []
        if "range" in given and not (given.get("neuron") or given.get("lookahead")):
            advise.append("scale")
        if given.get("transfer") in (None, "logistic", "threshold"):
            advise.append("positive")
        try:
            return read_table(source, **self.keywords, **keywords, advise=advise)
        except TableError as error:
            if not (error.remedy and (words := context.obj)):
                raise
            command = command_with(["exactdepth2", *words], error.remedy)
            raise InputError(f"{error.problem}\nThis command reads it:\n  {command}") from None


def _with_reader(*options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(command: Callable[..., Any]) -> Any:
        @wraps(command)
        def call(**given: Any) -> Any:
            keywords = {n: given.pop(n) for n in Picks._fields if n in given and n != "mass"}
            return command(reader=Reader(keywords), **given)

        return together(*options)(call)

    return decorate


_for_inputs = partial(
    _with_reader,
    click.option("--columns", metavar="A,B", help="The input columns, by name or position."),
    click.option("--categories", metavar="A,B|all", help="Make each value of these a 0/1 input."),
    click.option("--skip-missing", is_flag=True, help="Leave out the rows with a missing value."),
    click.option(
        "--scale",
        metavar="NUMBER|auto",
        help="Multiply the inputs by this first; auto is the least power of ten for integers.",
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row is names."),
    click.option(
        "--format",
        type=click.Choice(FORMATS, case_sensitive=False),
        help="The table's format.  [default: arff for a name in .arff, else csv]",
    ),
)
point_table = _for_inputs()
example_table = _for_inputs(
    click.option("--label", metavar="NAME", help="The label's column.  [default: the last]"),
    click.option("--positive", metavar="VALUE", help="Which label is 1; all others are 0."),
)
