"""The ways to a `Table`: from a file, and from what Python users give."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from flint import fmpq

from exactdepth2 import progress
from exactdepth2.data import values
from exactdepth2.data.formats import FORMATS, TableFile
from exactdepth2.data.frames import cell_text, pattern_grid, python_grid
from exactdepth2.data.grid import NOT_FINITE, Grid, TableError, join_picks, needing
from exactdepth2.data.layout import Layout, Picks
from exactdepth2.data.scales import integer_factor, read_scale, require_integers
from exactdepth2.data.table import Table as Table
from exactdepth2.data.table import rescaled, table_of
from exactdepth2.data.text import FileName
from exactdepth2.data.values import require_positive
from exactdepth2.errors import InputError, LimitError, in_flags, shown
from exactdepth2.rationals import Number, brief


def read_table(
    source: object,
    *,
    label: str | int | None = None,
    columns: str | Iterable[str | int] | None = None,
    positive: Number | None = None,
    scale: Number | None = None,
    format: str | None = None,
    header: bool | None = None,
    categories: str | Iterable[str | int] | None = None,
    skip_missing: bool = False,
    mass: str | int | None = None,
    like: Layout | None = None,
    labelled: bool = True,
    advise: Collection[str] = (),
) -> Table:
    """The exact examples in a file, on standard input for "-", or in a data frame.

    The keywords up to `mass` are the commands' flags of the same names. `like` is the `layout` of
    an earlier table, for this one to be read in the same way. If it is not `labelled`, it holds
    points, or with `like`, queries.

    A refusal names all the flags that the table needs. Put "scale" in `advise` if the inputs will
    have to be integers, and "positive" if the labels will have to be from 0 to 1.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"the format is one of {', '.join(FORMATS)}, not {shown(format)}")
    picks = Picks(
        None if label is None else str(label),
        _as_flag(columns),
        None if positive is None else cell_text(positive),
        None if scale is None else read_scale(scale),
        format,
        header,
        _as_flag(categories),
        skip_missing or None,
        None if mass is None else str(mass),
    )
    if isinstance(source, str | os.PathLike):
        grid_of = cache(TableFile(source, like, is_second=like is not None and not labelled).grid)
    else:
        grid_of = cache(lambda *_: python_grid(source, None, "table"))

    def read(picks: Picks) -> Table:
        return table_of(grid_of(picks.format, picks.header), picks, like, labelled)

    table = read_or_refuse(read, picks, advise if like is None else ())
    progress.note(f"Read {table}.")
    if isinstance(picks.scale, str) and like is None:
        progress.note(f"--scale auto multiplies the inputs by {brief(table.scale)}.")
    for note in table.notes:
        progress.note(note)
    return table


def as_table(
    xs: object,
    ys: object = None,
    *,
    scale: Number | None = None,
    like: Layout | None = None,
    labelled: bool | None = None,
    name: str = "xs",
) -> Table:
    """A Table, rows, an array or a frame as a Table. `labelled` demands labels, or drops them."""
    has_labels = bool(xs.labels) if isinstance(xs, Table) else ys is not None
    if labelled and not has_labels:
        raise InputError("give the labels, `ys`, or a table that has them")
    labelled = has_labels if labelled is None else labelled
    given = None if scale is None else read_scale(scale)
    if not isinstance(xs, Table):
        return _from_python(python_grid(xs, ys, name), Picks(scale=given), like, labelled)
    if ys is not None:
        raise InputError("a table has its own labels; leave out `ys`")
    own = xs.layout
    if given is not None and own.scale is None:
        xs = rescaled(xs, given)
    elif given not in (None, "auto", own.scale):
        raise InputError(f"the table was read with the scale {brief(own.factor)}; give only one")
    if like is None or like in (xs.layout, xs.like):
        return xs
    flags: dict[str, Any] = {**own.flags, "positive": own.positive, "scale": xs.layout.scale}
    return table_of(xs.grid, Picks(**flags), like, labelled)


def as_row(x: object, y: object = None, *, like: Layout, labelled: bool = False) -> Table:
    """As `as_table`, for one pattern and its label."""
    if labelled and y is None:
        raise InputError("y: None is not a number")
    return _from_python(pattern_grid(x, y), Picks(), like, labelled)


def read_predictions(source: FileName, column: str | None = None) -> list[fmpq | None]:
    """One column that a program wrote, with None for NaN and infinity."""
    grid = TableFile(source, None, is_second=True).grid()
    if column is None and grid.width > 1:
        raise InputError(
            f"{grid.source} has {grid.width} columns; pick the predictions with "
            "--prediction-column, or if its commas are decimal, put the line sep=; first"
        )
    picked = 0 if column is None else grid.find(column, "--prediction-column")
    values.require_one_reading(grid, [picked])
    finite = [t for t, cell in enumerate(grid.cells(picked)) if not NOT_FINITE.fullmatch(cell)]
    found = dict(zip(finite, values.numbers(grid.only(finite), [picked]), strict=True))
    return [found[t][0] if t in found else None for t in range(len(grid.rows))]


def _as_flag(picks: str | Iterable[str | int] | None) -> str | None:
    if picks is None or isinstance(picks, str):
        return picks
    return join_picks(map(str, picks if isinstance(picks, Iterable) else [picks]))


def _from_python(grid: Grid, picks: Picks, like: Layout | None, labelled: bool) -> Table:
    try:
        return table_of(grid, picks, like, labelled)
    except TableError as error:
        hint = "".join(f", or use read_table with {keyword}" for keyword in error.remedy)
        raise InputError(f"{error.problem}; mend it{hint}") from None


def read_or_refuse(read: Callable[[Picks], Table], picks: Picks, advise: Collection[str]) -> Table:
    """Each problem names its remedy. Take that and read again, to find the next problem."""
    problems: list[str] = []
    remedy: dict[str, Any] = {}
    while True:
        try:
            table = read(picks._replace(**remedy))
            break
        except (InputError, LimitError) as error:
            problems.append(str(error))
            more = error.remedy if isinstance(error, TableError) else {}
            if not (more or remedy):
                raise
            if more.items() <= remedy.items():
                raise InputError(_as_list(problems)) from None
            if "columns" in more:  # some of them may no longer be inputs
                remedy.pop("categories", None)
            remedy |= more
    needs = _learners_needs(table, advise)
    if not problems and len(needs) < 2:  # the learner knows best what it takes, and will say so
        return table
    for need in needs:
        problems.append(str(need))
        remedy |= need.remedy
    refusal = TableError(f"{_as_list(problems)}\nIt works with {command_with([], remedy)}")
    refusal.problem, refusal.remedy = _as_list(problems), remedy
    raise refusal


def command_with(words: Sequence[str], keywords: Mapping[str, str | bool]) -> str:
    """A command for a shell, with keywords of `read_table` added as flags.

    >>> print(command_with(["audit", "--", "me"], {"header": False, "positive": "'a'"}))
    audit --no-header --positive "'a'" -- me
    """
    flags = []
    for keyword, value in keywords.items():
        flags.append(("--no-" if value is False else "--") + keyword.replace("_", "-"))
        if isinstance(value, str):
            flags.append(value)
    end = words.index("--") if "--" in words else len(words)
    return " ".join(map(_quoted, [*words[:end], *flags, *words[end:]]))


def _quoted(word: str) -> str:
    if re.fullmatch(r"'[\w .+-]*'", word):  # shlex would make this hard to read
        return f'"{word}"'
    return shlex.quote(word if word.isprintable() else shown(word))


def _learners_needs(table: Table, advise: Collection[str]) -> list[TableError]:
    needs = []
    if "positive" in advise and table.roles.label is not None and table.layout.positive is None:
        try:
            require_positive(table.grid, table.roles.label, is_bounded=True)
        except TableError as error:
            needs.append(error)
    if "scale" in advise and (factor := integer_factor(table)):
        try:
            require_integers(table)
        except InputError as error:
            needs.append(needing(error._cause, in_flags(error._advice), scale=factor))
    return needs


def _as_list(problems: list[str]) -> str:
    distinct = list(dict.fromkeys(problems))
    heading = f"the table cannot be read as it is, for {len(distinct)} reasons:"
    return "\n- ".join([heading, *distinct]) if distinct[1:] else distinct[0]
