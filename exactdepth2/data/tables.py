"""The ways to a `Table`: from a file, and from what Python users give."""

import dataclasses
import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from flint import fmpq
from msgspec.structs import replace

from exactdepth2 import progress
from exactdepth2.data import values
from exactdepth2.data.formats import FORMATS, TableFile
from exactdepth2.data.frames import cell_text, is_plain_array, pattern_grid, python_grid
from exactdepth2.data.grid import NOT_FINITE, Grid, TableError, join_picks, unquoted
from exactdepth2.data.layout import Layout, Picks, Roles, Scale, changed, first_roles, later_roles
from exactdepth2.data.table import Table as Table
from exactdepth2.data.table import auto_scale, integer_factor, read_scale
from exactdepth2.data.text import FileName
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.rationals import Number, brief, text

_KEPT_FLAGS = ("label", "columns", "categories", "header", "skip_missing")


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
        return _table_of(grid_of(picks.format, picks.header), picks, like, labelled)

    table = _read_or_refuse(read, picks, advise if like is None else ())
    progress.note(f"Read {table}.")
    if isinstance(picks.scale, str) and like is None:
        progress.note(f"--scale auto multiplies the inputs by {brief(table.scale)}.")
    progress.warn(table.notes)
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
        xs = _rescaled(xs, given)
    elif given not in (None, "auto", own.scale):
        raise InputError(f"the table was read with the scale {brief(own.factor)}; give only one")
    if like is None or like in (xs.layout, xs.like):
        return xs
    flags: dict[str, Any] = {**own.flags, "positive": own.positive, "scale": xs.layout.scale}
    return _from_python(xs.grid, Picks(**flags), like, labelled)


def as_row(x: Any, y: object = None, *, like: Layout, labelled: bool = False) -> Table:
    """As `as_table`, for one pattern and its label."""
    if labelled and y is None:
        raise InputError("y: None is not a number")
    x, N = x.tolist() if is_plain_array(x) else x, len(like.categories)
    if type(x) in (list, tuple) and len(x) == N and not (any(like.categories) or like.positive):
        cells = list(map(cell_text, [*x, y] if labelled else x))
        with suppress(InputError, LimitError):  # usual, and quick; the long way names the cell
            row = list(map(values.plain_number, cells))
            pattern = row[:N] if like.scale is None else [like.scale * value for value in row[:N]]
            grid = Grid("x", "python", None, [cells], [0], labelled, is_one_pattern=True)
            roles = Roles(range(N), N if labelled else None)
            return Table([tuple(pattern)], row[N:], [], like, [], grid, roles, like)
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
        table = _table_of(grid, picks, like, labelled)
    except TableError as error:
        hint = "".join(f", or use read_table with {keyword}" for keyword in error.remedy)
        raise InputError(f"{error.problem}; mend it{hint}") from None
    progress.warn(table.notes)
    return table


def _read_or_refuse(read: Callable[[Picks], Table], picks: Picks, advise: Collection[str]) -> Table:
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
    raise TableError(_as_list(problems), f"it works with {command_with([], remedy)}", **remedy)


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
            values.require_positive(table.grid, table.roles.label, is_bounded=True)
        except TableError as error:
            needs.append(error)
    if "scale" in advise and (factor := integer_factor(table)) and factor != table.scale:
        problem = f"{table.source}: the inputs are not all integers"
        needs.append(TableError(problem, "multiply them with --scale", scale=text(factor)))
    return needs


def _as_list(problems: list[str]) -> str:
    distinct = list(dict.fromkeys(problems))
    heading = f"the table cannot be read as it is, for {len(distinct)} reasons:"
    return "\n- ".join([heading, *distinct]) if distinct[1:] else distinct[0]


def _table_of(grid: Grid, picks: Picks, like: Layout | None, labelled: bool) -> Table:
    if not grid.rows:  # from Python, where a learner may be given an empty part of a table
        if like is None:
            raise InputError(f"{grid.source} must have at least one pattern")
        return Table([], [], [], like, [], grid, Roles([]))
    if like is None:
        return _first_table(grid, picks, labelled)
    if isinstance(picks.scale, fmpq) and picks.scale != like.factor:
        raise InputError(
            f"the learner was saved with scale = {shown(text(like.factor))}, not "
            f"{shown(text(picks.scale))}; a learner's settings cannot change, so leave that one out"
        )
    # A learner that has met only bare patterns takes its columns from the first table with more.
    is_bare = like.format in ("python", None) and not (like.names or like.flags or like.positive)
    if labelled and is_bare and (grid.names or grid.format != "python"):
        table = _first_table(grid, picks._replace(scale=like.scale), labelled)
        if table.layout.inputs != like.inputs:
            raise InputError(
                f"{grid.source} has {table.layout.inputs} inputs, but the learner has {like.inputs}"
            )
    else:
        table = _later_table(grid, picks, like, labelled)
    return dataclasses.replace(table, like=like)


def _rescaled(table: Table, scale: Scale) -> Table:
    """A table that has no scale, with one."""
    factor = auto_scale(table) if isinstance(scale, str) else scale
    return _table(table.grid, table.roles, replace(table.layout, scale=factor))


def _first_table(whole: Grid, picks: Picks, labelled: bool) -> Table:
    roles = inputs, label, _ = first_roles(whole, picks, labelled)
    if picks.positive and label not in whole.declared and whole.is_missing(picks.positive):
        raise InputError(f"--positive {shown(picks.positive)} marks a missing value; rename it")
    chosen = values.category_columns(whole, inputs, picks.categories)
    values.require_no_words(whole, roles, chosen)
    grid = values.without_missing(whole, roles, chosen, bool(picks.skip_missing), is_first=True)
    if label is not None and picks.positive is None:
        values.require_positive(grid, label)
    layout = Layout(
        categories=tuple([values.categories_of(grid, c) if c in chosen else None for c in inputs]),
        columns=tuple([grid.names[column] for column in inputs]) if grid.names else None,
        positions=tuple(inputs),
        width=grid.width,
        label=(grid.names[label] or None) if grid.names and label is not None else None,
        label_position=label,
        positive=picks.positive if labelled else None,
        scale=None if isinstance(picks.scale, str) else picks.scale,
        format=grid.format,
        separator=grid.separator,
        flags={name: given for name in _KEPT_FLAGS if (given := getattr(picks, name)) is not None},
    )
    table = _table(grid, roles, layout)
    return _rescaled(table, "auto") if isinstance(picks.scale, str) else table


def _later_table(whole: Grid, picks: Picks, like: Layout, labelled: bool) -> Table:
    roles = inputs, label, _ = later_roles(whole, like, picks, labelled)
    chosen = {c for c, own in zip(inputs, like.categories, strict=True) if own is not None}
    is_new = picks.categories not in (None, like.flags.get("categories"))
    if is_new and values.category_columns(whole, inputs, picks.categories) != chosen:
        raise changed("categories", like.flags.get("categories"), picks.categories)
    # Python's results must match its rows one for one.
    skips = picks.skip_missing or (whole.format != "python" and like.flags.get("skip_missing"))
    grid = values.without_missing(whole, roles, chosen, bool(skips), is_first=False)
    layout = like
    if picks.positive is not None and picks.positive != unquoted(like.positive or ""):
        # Quotes may be added. And the labels of a learner that met no file may have been classes.
        is_open = like.positive is None and like.format in ("python", None)
        if not is_open and like.positive not in (picks.positive, unquoted(picks.positive)):
            raise changed("positive", like.positive, picks.positive)
        layout = replace(like, positive=picks.positive)
    if label is not None and grid.names and grid.format != "libsvm":  # names last from now on
        names = like.columns or tuple([grid.names[column] for column in inputs])
        layout = replace(layout, columns=names, label=like.label or grid.names[label] or None)
    table = _table(grid, roles, layout)
    is_by_position = grid.format in ("csv", "arff") and not (grid.names and like.columns)
    if is_by_position and not labelled and grid.width > len(inputs):
        table.notes.append(
            f"Note: {grid.source} has the columns of the first table, so the same ones are its "
            "inputs, and its label is not used."
        )
    return table


def _table(grid: Grid, roles: Roles, layout: Layout) -> Table:
    inputs, label, mass = roles
    plain = [c for c, own in zip(inputs, layout.categories, strict=True) if own is None]
    others = [mass, label] if layout.positive is None else [mass]
    values.require_one_reading(grid, plain + [c for c in others if c is not None])
    patterns, notes = values.patterns(grid, inputs, layout)

    def numbers(column: int | None) -> list[fmpq]:
        return [] if column is None else [value for (value,) in values.numbers(grid, [column])]

    if label is None or layout.positive is None:
        ys = numbers(label)
    else:
        ys, layout, more = values.read_classes(grid, label, layout, layout.positive)
        notes += more
    return Table(patterns, ys, numbers(mass), layout, notes, grid, roles)
