"""What Python users give as a table: lists, arrays, record arrays, series and data frames."""

from collections.abc import Hashable
from typing import Any
from unicodedata import normalize

from exactdepth2.data.grid import MISSING, Grid
from exactdepth2.errors import InputError
from exactdepth2.rationals import sequence, text


def python_grid(xs: object, ys: object, name: str, is_one_pattern: bool = False) -> Grid:
    """The rows of `xs`, which messages call `name`, each followed by its label if there are any."""
    keys, rows, is_frame = _rows(xs, name)
    names = [str(key) for key in keys] if keys else None
    if rows and not rows[0]:
        raise InputError(f"{name} must have at least one pattern, of at least one input")
    if is_one_pattern and len(rows) != 1:
        raise InputError(f"{name} must be one pattern, not a table of {len(rows):,} rows")
    for t, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"{name}[{t}] is a pattern of {len(row)} inputs, not {len(rows[0])}")
    if ys is not None:
        labels = _labels(ys)
        if len(labels) != len(rows):
            raise InputError(f"give one label for each pattern, not {len(labels)} for {len(rows)}")
        rows = [[*row, label] for row, label in zip(rows, labels, strict=True)]
        names = names and [*names, ""]
    return Grid(
        name,
        "python",
        names,
        [list(map(cell_text, row)) for row in rows],
        range(len(rows)),
        has_own_label=ys is not None,
        is_one_pattern=is_one_pattern,
        may_be_named_by_rows=not (is_frame or all(isinstance(key, str) for key in keys or ())),
    )


def pattern_grid(x: object, y: object) -> Grid:
    """One pattern, which may be a table of one row, and its label if it has one."""
    is_nested = isinstance(x, list | tuple) and len(x) == 1 and _dimensions(x[0]) == 1
    xs = x if is_nested or _dimensions(x) == 2 else [x]
    return python_grid(xs, None if y is None else [y], "x", is_one_pattern=True)


def cell_text(value: object) -> str:
    """Text that is read as exactly this value. What is no number is refused only if it is used."""
    if type(value) is int and abs(value) < 2**64:  # usual, and quick
        return str(value)
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else value)
    try:
        return text(value)
    except InputError:  # not `str`, by which a date may look like a number
        return "" if value is None or str(value).lower() in MISSING else repr(value)


def is_plain_array(values: Any) -> bool:
    """Whether it is NumPy's, and `tolist` keeps its meaning: a float32 or a time would change."""
    is_array = hasattr(values, "__array_struct__") and values.ndim
    return bool(is_array and (values.dtype.kind in "biu" or values.dtype == float))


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
        if keys and own and own != keys and set(own) == set(keys):
            entries[:] = [entries[own.index(key)] for key in keys]
        elif own != keys and any(isinstance(key, str) for key in own or keys or ()):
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
        keys = getattr(values, "_fields", ())  # of a named tuple, which calls an unfit name _0
        return list(keys) if keys and all(key[0] != "_" for key in keys) else None, list(values)
    if (fields := _fields(values)) and values.shape == ():
        return list(fields), [values[field] for field in fields]
    if is_plain_array(values):
        return None, values.tolist()
    import narwhals

    series = narwhals.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, narwhals.Series):
        index = narwhals.maybe_get_index(series)
        return None if index is None else list(index), _series_entries(series)
    return None, sequence(values, name)


def _as_frame(xs: Any, name: str) -> Any:
    if isinstance(xs, list | tuple):
        return None
    import narwhals

    try:
        if hasattr(xs, "__arrow_c_stream__") and hasattr(xs, "column_names"):  # also a batch
            return narwhals.from_arrow(xs, backend="pyarrow")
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
