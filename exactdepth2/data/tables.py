"""The ways to a `Table`: from a file, and from what Python users give."""

import io
import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from typing import Any

from flint import fmpq

from exactdepth2 import limits, progress
from exactdepth2.data import labels, values
from exactdepth2.data.arff import arff_grid, is_arff
from exactdepth2.data.columns import Picks
from exactdepth2.data.delimited import delimited_grid
from exactdepth2.data.frames import cell_text, pattern_grid, python_grid
from exactdepth2.data.grid import (
    NOT_FINITE,
    Grid,
    TableError,
    join_picks,
    needing,
    require_cells,
)
from exactdepth2.data.layout import Layout
from exactdepth2.data.libsvm import is_libsvm, libsvm_grid
from exactdepth2.data.scales import integer_factor, read_scale, require_integers
from exactdepth2.data.table import Table as Table
from exactdepth2.data.table import rescaled, table_of
from exactdepth2.data.text import FileName, read_text, source_name
from exactdepth2.errors import InputError, LimitError, in_flags, shown
from exactdepth2.rationals import Number, brief

FORMATS = ("csv", "arff", "libsvm")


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
        grid_of = cache(partial(_file_grid, source, _text(source), like, like and not labelled))
    else:
        grid_of = cache(lambda *_: python_grid(source, None, "table"))

    def read(picks: Picks) -> Table:
        return table_of(grid_of(picks.format, picks.header), picks, like, labelled)

    table = _or_all_it_needs(read, picks, advise if like is None else ())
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


def as_row(
    x: object,
    y: object = None,
    *,
    scale: Number | None = None,
    like: Layout | None = None,
    labelled: bool = False,
) -> Table:
    """As `as_table`, for one pattern and its label."""
    if labelled and y is None:
        raise InputError("y: None is not a number")
    picks = Picks(scale=None if scale is None else read_scale(scale))
    return _from_python(pattern_grid(x, y), picks, like, y is not None)


def read_predictions(source: FileName, column: str | None = None) -> list[fmpq | None]:
    """One column that a program wrote, with None for NaN and infinity."""
    grid = _file_grid(source, _text(source), None, True, None, None)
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


def flags_of(keywords: Mapping[str, str | bool]) -> list[str]:
    """Keywords of `read_table` as the words of a command.

    >>> flags_of({"skip_missing": True, "header": False, "positive": "-1"})
    ['--skip-missing', '--no-header', '--positive', '-1']
    """
    words = []
    for keyword, value in keywords.items():
        words.append(("--no-" if value is False else "--") + keyword.replace("_", "-"))
        if isinstance(value, str):
            words.append(value)
    return words


def for_a_shell(words: Iterable[str]) -> str:
    """As `shlex.join`, but with single quotes left readable where that is safe."""
    quoted = (f'"{w}"' if re.fullmatch(r"'[\w .+-]*'", w) else shlex.quote(w) for w in words)
    return " ".join(word if word.isprintable() else shown(word) for word in quoted)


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


def _or_all_it_needs(
    read: Callable[[Picks], Table], picks: Picks, advise: Collection[str]
) -> Table:
    """Take each remedy and read again, so that a refusal names flags that are known to work."""
    problems: list[str] = []
    remedy: dict[str, Any] = {}
    while True:
        try:
            table = read(picks._replace(**remedy))
            break
        except (InputError, LimitError) as error:
            problems.append(str(error))
            more = error.remedy if isinstance(error, TableError) else {}
            if more.items() <= remedy.items():
                if not remedy:
                    raise
                raise InputError(_as_list(problems)) from None
            if "columns" in more:  # some of them may no longer be inputs
                remedy.pop("categories", None)
            remedy |= more
    later = _learners_needs(table, advise)
    if not problems and len(later) < 2:  # the learner knows best what it takes, and says so
        return table
    for error in later:
        problems.append(str(error))
        remedy |= error.remedy
    refusal = TableError(f"{_as_list(problems)}\nIt works with {for_a_shell(flags_of(remedy))}")
    refusal.problem, refusal.remedy = _as_list(problems), remedy
    raise refusal


def _learners_needs(table: Table, advise: Collection[str]) -> list[TableError]:
    needs = []
    if "positive" in advise and table.roles.label is not None and table.layout.positive is None:
        try:
            labels.require_positive(table.grid, table.roles.label, is_bounded=True)
        except TableError as error:
            needs.append(error)
    if "scale" in advise and (factor := integer_factor(table.patterns, table.scale)):
        try:
            require_integers(table.patterns, table.place, table.scale, table.written)
        except InputError as error:
            needs.append(needing(error._cause, in_flags(error._advice), scale=factor))
    return needs


def _as_list(problems: list[str]) -> str:
    distinct = list(dict.fromkeys(problems))
    if len(distinct) == 1:
        return distinct[0]
    return "\n- ".join(
        [f"the table cannot be read as it is, for {len(distinct)} reasons:", *distinct]
    )


def _text(source: FileName) -> str:
    """The text of a table, within the limits that all formats share."""
    name, is_gzipped = source_name(source), os.fspath(source).lower().endswith(".gz")
    text = io.StringIO(read_text(source, is_gzipped), newline=None).read()
    if text.count("\n") > limits.TABLE_LINES:
        raise LimitError(f"{name} is past the limit of {limits.TABLE_LINES:,} lines; shorten it")
    words = len(text.split(maxsplit=limits.TABLE_CELLS))
    require_cells(max(words, max(map(text.count, ",;|\t")) + text.count("\n")), name)
    return text


def _file_grid(
    source: FileName,
    text: str,
    like: Layout | None,
    has_no_flags: object,
    format: str | None,
    header: bool | None,
) -> Grid:
    """The format of queries and predictions, which no flag names, is known from their content."""
    name, before = source_name(source), like and like.format
    if format is None and os.fspath(source).lower().endswith((".arff", ".arff.gz")):
        format = "arff"
    if format is None:
        format = "arff" if is_arff(text) else "libsvm" if is_libsvm(text) else "csv"
        if format not in ("csv", before) and not has_no_flags:
            hint = f"give --format {format}, or if it is a plain table, --format csv"
            raise needing(f"{name} looks like {format.upper()}", hint, format=format)
    if format == "arff":
        return arff_grid(text, name)
    if format == "csv":
        known = like.is_header if like and header is None else lambda _: header
        grid = delimited_grid(text, name, known)
        if before != "libsvm" or grid.width > 1 or grid.names:
            return grid
        if has_no_flags and like and like.inputs == 1:
            raise InputError(
                f"{name} may hold inputs, or the labels of LIBSVM rows that are all 0; "
                "give it a header, or write an index:value"
            )
    return libsvm_grid(text, name, like.indices if like else ())


# Until their callers have moved:
def read_examples(source: str, scale: object = None, **keywords: object) -> Table:
    return read_table(source, scale=None if scale == 1 else scale, **keywords)  # type: ignore[arg-type]


def read_points(source: str, **keywords: object) -> Table:
    return read_examples(source, labelled=False, **keywords)


def read_queries(source: str, training: Table) -> Table:
    return read_table(source, like=training.layout, labelled=False)
