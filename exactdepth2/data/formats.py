"""Which format a file is in, and the limits that all formats share."""

import io
import os
from unicodedata import normalize

from exactdepth2 import limits
from exactdepth2.data.arff import arff_grid, is_arff
from exactdepth2.data.delimited import delimited_grid
from exactdepth2.data.grid import Grid, is_value, needing, require_cells
from exactdepth2.data.layout import Layout
from exactdepth2.data.libsvm import is_libsvm, libsvm_grid
from exactdepth2.data.text import FileName, read_text, source_name
from exactdepth2.errors import InputError, LimitError

FORMATS = ("csv", "arff", "libsvm")


class TableFile:
    """A file's text, which is read once however often it is split.

    Queries and predictions come beside another table, and the flags are that one's. So a file that
    `is_second` is known by its content.
    """

    def __init__(self, source: FileName, like: Layout | None, is_second: bool) -> None:
        self._name, self._like, self._is_second = source_name(source), like, is_second
        lowered = os.fspath(source).lower()
        self._is_arff = lowered.endswith((".arff", ".arff.gz"))
        text = io.StringIO(read_text(source, lowered.endswith(".gz")), newline=None).read()
        if (lines := text.count("\n")) > limits.TABLE_LINES:
            raise LimitError(
                f"{self._name} is past the limit of {limits.TABLE_LINES:,} lines; shorten it"
            )
        words = len(text.split(maxsplit=limits.TABLE_CELLS))
        require_cells(max(words, max(map(text.count, ",;|\t")) + lines), self._name)
        self._text = normalize("NFC", text)  # an accent is the same however it is encoded

    def grid(self, format: str | None = None, header: bool | None = None) -> Grid:
        name, text, like = self._name, self._text, self._like
        if format is None:
            format = "arff" if self._is_arff or is_arff(text) else "csv"
            format = "libsvm" if format == "csv" and is_libsvm(text) else format
            if not (format in ("csv", like and like.format) or self._is_arff or self._is_second):
                hint = f"give --format {format}, or if it is a plain table, --format csv"
                raise needing(f"{name} looks like {format.upper()}", hint, format=format)
        if format == "arff":
            return arff_grid(text, name)
        if format == "libsvm":
            return libsvm_grid(text, name, like.indices if like else ())
        grid = delimited_grid(
            text, name, like.is_header if like and header is None else lambda _: header
        )
        if like and all(map(is_value, text.split())):  # one number on each line, perhaps
            if like.format == "libsvm" and grid.width == 1:
                if self._is_second and like.inputs == 1:
                    raise InputError(
                        f"{name} may hold inputs, or the labels of LIBSVM rows that are all 0; "
                        "give it a header, or write an index:value"
                    )
                return self.grid("libsvm")
            if like.separator == ";" and like.inputs == 1 and "," in text and self._is_second:
                raise InputError(
                    f"the commas in {name} may be decimal; put the line sep=; first if they are, "
                    "and sep=, if they are not"
                )
        return grid
