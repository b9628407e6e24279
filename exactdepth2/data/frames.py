"""What Python users give as a table: lists, arrays, record arrays, series and data frames."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from exactdepth2.data.grid import Grid
from exactdepth2.errors import InputError
from exactdepth2.rationals import rational, sequence, text


def python_grid(xs: object, ys: object, name: str) -> Grid:
    """The rows of `xs`, which messages call `name`, each followed by its label if there are any."""
    keys, rows, is_frame = _rows(xs, name)
    names = [str(key) for key in keys] if keys else None
    if not rows or not rows[0]:
        raise InputError(f"{name} must have at least one pattern, of at least one input")
    for t, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"{name}[{t}] is a pattern of {len(row)} inputs, not {len(rows[0])}")
    if ys is not None:
        labels = _labels(ys)
        if len(labels) != len(rows):
            raise InputError(f"give one label for each pattern, not {len(labels)} for {len(rows)}")
        rows = [[*row, label] for row, label in zip(rows, labels, strict=True)]
        names = names and [*names, ""]
    cells = [list(map(cell_text, row)) for row in rows]
    grid = Grid(name, "python", names, cells, range(len(rows)), has_own_label=ys is not None)
    if keys and not is_frame and not all(isinstance(key, str) for key in keys):
        return replace(grid, may_be_named_by_rows=True)
    return grid


def pattern_grid(x: object, y: object) -> Grid:
    """One pattern, which may be a table of one row, and its label if it has one."""
    is_nested = isinstance(x, list | tuple) and len(x) == 1 and _dimensions(x[0]) == 1
    xs = x if is_nested or _dimensions(x) == 2 else [x]
    grid = python_grid(xs, None if y is None else [y], "x")
    if len(grid.rows) > 1:
        raise InputError(f"x must be one pattern, not a table of {len(grid.rows):,} rows")
    return replace(grid, is_one_pattern=True)


def cell_text(value: object) -> str:
    """Text that is read as exactly this value. What is no number is refused only if it is used."""
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    return _plain_text(value) if type(value) in (int, float) else _text(value)


def _text(value: object) -> str:
    with suppress(InputError):
        number = rational(value)
        return str(value) if isinstance(value, float) and number.q != 1 else text(number)
    # Not `str`, by which a date may look like a number. A float that gets here is not finite.
    return "" if value is None else str(value) if isinstance(value, float) else repr(value)


_plain_text = lru_cache(maxsize=1024)(_text)


def _dimensions(value: object) -> int:
    """A record counts as a row, and so a record array as a table."""
    if isinstance(value, list | tuple):
        return 1
    return len(getattr(value, "shape", ())) + bool(_fields(value))


def _fields(value: object) -> tuple[str, ...]:
    return getattr(getattr(value, "dtype", None), "names", None) or ()


def _rows(xs: Any, name: str) -> tuple[list[Hashable] | None, list[list[object]], bool]:
    """The columns' keys, the rows, and whether the keys are sure to be those of columns."""
    if (frame := _as_frame(xs, name)) is not None:
        # Column by column, because a frame's own rows have one type for all.
        columns = map(_series_entries, frame.iter_columns())
        return frame.columns, list(map(list, zip(*columns, strict=True))), True
    found = [_entries(x, "a pattern") for x in _entries(xs, name)[1]]
    keys = found[0][0] if found else None
    for own, entries in found:
        if keys and own and own != keys:
            if set(own) == set(keys):
                entries[:] = [entries[own.index(key)] for key in keys]
            elif all(isinstance(key, str) for key in own):
                raise InputError(f"the rows of {name} have different names; give them the same")
    return keys, [entries for _, entries in found], False


def _labels(ys: object) -> list[object]:
    """From a list or a column, whose entries may each be a list of one."""
    _, labels = _entries(ys, "ys") if _dimensions(ys) != 2 else _rows(ys, "ys")[:2]
    nested = ((y, _entries(y, "a label")[1] if _dimensions(y) else [y]) for y in labels)
    return [entries[0] if len(entries) == 1 else y for y, entries in nested]


def _entries(values: Any, name: str) -> tuple[list[Hashable] | None, list[object]]:
    """The keys, if it has any, and the entries of a list, a record, a series or an array."""
    if isinstance(values, list | tuple):
        return None, list(values)
    if (fields := _fields(values)) and values.shape == ():
        return list(fields), [values[field] for field in fields]
    import narwhals

    series = narwhals.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, narwhals.Series):
        index = narwhals.maybe_get_index(series)
        return None if index is None else list(index), _series_entries(series)
    if hasattr(values, "__array__"):
        import numpy

        values = numpy.asanyarray(values)
        # A float32 prints as 0.1 only until it is widened, and a time would become an integer.
        if values.ndim and (values.dtype.kind in "biu" or values.dtype == float):
            return None, values.tolist()
    return None, sequence(values, name)


def _as_frame(xs: Any, name: str) -> Any:
    if isinstance(xs, list | tuple):
        return None
    import narwhals

    try:
        frame = narwhals.from_native(xs, pass_through=True)
    except narwhals.exceptions.DuplicateError:
        raise InputError(f"two columns of {name} have one name; rename one") from None
    if isinstance(frame, narwhals.LazyFrame):
        raise InputError(f"{name} is a lazy frame; collect it first")
    return frame if isinstance(frame, narwhals.DataFrame) else None


def _series_entries(series: Any) -> list[object]:
    """NumPy keeps a float32 as it is, but turns integers into floats if one is missing."""
    entries = series.to_list() if series.dtype.is_integer() else series.to_numpy()
    gaps = series.is_null().to_list()
    return [None if is_gap else entry for entry, is_gap in zip(entries, gaps, strict=True)]
