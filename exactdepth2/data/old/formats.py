"""Which format a table is in, and the limits that all formats share."""

import io
from collections.abc import Iterable

from exactdepth2 import limits
from exactdepth2.data.old.arff import arff_layout, is_arff
from exactdepth2.data.old.delimited import Grid, find_layout, require_cells
from exactdepth2.data.old.libsvm import is_libsvm, libsvm_layout
from exactdepth2.data.text import read_text, source_name
from exactdepth2.errors import InputError, LimitError

FORMATS = ("csv", "arff", "libsvm")
BY_CONTENT = "by content"
"""In place of a format, for a command's second table, which has no flag to name one."""


def read_layout(source: str, format: str | None, indices: Iterable[int] = ()) -> tuple[str, Grid]:
    """The format and the cells of a path or "-". A LIBSVM file gets a column for all `indices`."""
    name, lowered = source_name(source), source.lower()
    text = io.StringIO(read_text(source, gzipped=lowered.endswith(".gz")), newline=None).read()
    if text.count("\n") > limits.TABLE_LINES:
        raise LimitError(f"{name} is past the limit of {limits.TABLE_LINES:,} lines; shorten it")
    spaced = text.replace(",", " ").replace(";", " ")
    require_cells(len(spaced.split(maxsplit=limits.TABLE_CELLS)), name)
    if format is None and lowered.endswith((".arff", ".arff.gz")):
        format = "arff"
    if format not in FORMATS:
        found = "arff" if is_arff(text) else "libsvm" if is_libsvm(text) else "csv"
        if format is None and found != "csv":
            raise InputError(
                f"{name} looks like {found.upper()}; give --format {found}, "
                "or if it is a plain table, --format csv"
            )
        format = found
    if format == "libsvm":
        return format, libsvm_layout(text, name, indices)
    return format, (arff_layout if format == "arff" else find_layout)(text, name)
