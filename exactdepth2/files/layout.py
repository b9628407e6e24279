"""Where a table's cells are: its separator, its header and its rows.

Only blank rows, comments and titles are left out. A line that might be data stays in, so that a
typo in it is reported.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from statistics import mode
from typing import NamedTuple

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError

TRUTH = {"false": "0", "true": "1"}
MISSING = {"", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"}

_SAMPLE = 200
"""The layout is judged by this many rows."""

_COMMENT = re.compile(r"\s*#+(\s|$)")  # "#N/A" and "#12" are cells
_DECLARATION = re.compile(r'"?sep=([,;\t |])"?[,;]*\n', re.IGNORECASE)
_NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)\d*([.,]\d*)?([eE][-+−]?\d+)?( */ *\d+)?")
_WORD = re.compile(r"\W*[^\W\d]")
# Infinity, a spreadsheet's error, and digits mistyped as the letters that resemble them.
_FAILED_NUMBER = re.compile(r"[-+]?(?i:inf|infinity|nan)|#[A-Z][A-Z/0]*[!?]?|[\W\dOolI]+")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells, less the empty ones that trailing separators leave."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count


@dataclass(frozen=True)
class Layout:
    """Every row has at least `width` cells, and nothing in any further ones."""

    separator: str
    header: list[str] | None
    rows: list[Row]
    width: int


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark, or is true or false."""
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in TRUTH


def is_name(cell: str) -> bool:
    """Whether a cell is a word that nobody meant as a value."""
    return bool(_WORD.match(cell)) and not (
        is_value(cell) or cell.lower() in MISSING or _FAILED_NUMBER.fullmatch(cell)
    )


def find_layout(text: str, source: str) -> Layout:
    """Split a table's text. `source` is the file's name in messages."""
    text = io.StringIO(text, newline=None).read()
    if text.count("\n") > limits.TABLE_LINES:
        raise LimitError(f"{source} is past the limit of {limits.TABLE_LINES:,} lines; shorten it")
    spaced = text.replace(",", " ").replace(";", " ")
    if len(spaced.split(maxsplit=limits.TABLE_CELLS)) > limits.TABLE_CELLS:
        raise LimitError(
            f"{source} is past the limit of {limits.TABLE_CELLS:,} cells; "
            "save fewer rows or columns"
        )
    if declared := _DECLARATION.match(text):
        text = text[declared.end() - 1 :]  # its line still counts
    lines = text.split("\n")
    separator = declared[1] if declared else _separator(lines)
    rows = list(_rows(lines, separator, source))
    data = [row for row in rows[:_SAMPLE] if any(map(is_value, row.cells))]
    if not data:
        raise InputError(
            f"{source} has no rows of numbers between commas, semicolons, tabs or spaces"
        )

    header, rows = _header_and_body(rows, data, source)
    # Counted from below, so that a doubtful first row does not win a tie.
    width = len(header) if header else mode(row.filled for row in reversed(data))
    for row in rows:
        if not row.filled <= width <= len(row.cells):
            raise InputError(
                f"{source}, row {row.line}: expected {width} cells as in "
                f"{'the header' if header else 'other rows'}, found {row.filled}; look for a "
                "missing cell, a thousands separator or a decimal comma, "
                "and start a title or note with '# '"
            )
    header = header or _commented_header(lines[: rows[0].line - 1], separator, width)
    if not header and _is_numbered_header(rows, width):
        raise InputError(
            f"{source}, row {rows[0].line} may be the header that pandas gives unnamed columns; "
            "save with header=False, or if it is data, write its 0 as 0.0"
        )
    return Layout(separator, header, rows, width)


def _rows(lines: list[str], separator: str, source: str) -> Iterator[Row]:
    # Trailing spaces go first, because the csv module refuses them after a closing quote.
    remaining = (line.rstrip(" ") + "\n" for line in lines)
    number = 1
    for line in remaining:
        if line.isspace() or _COMMENT.match(line):
            number += 1
            continue
        # One reader a row: a quoted cell may take further lines, and those are no comments.
        reader = csv.reader(
            chain([line], remaining), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            if "limit" in str(error):
                raise LimitError(
                    f"{source}, row {number}: a cell is past the limit of "
                    f"{csv.field_size_limit():,} characters; shorten it, or close its quote"
                ) from None
            raise InputError(
                f"{source}, row {number}: a quote must close at the end of its cell"
            ) from None
        if any(cells) or len(cells) == 1:  # pandas writes a lone missing cell as ""
            yield Row(number, cells)
        number += reader.line_num


def _separator(lines: list[str]) -> str:
    """The separator that yields the most values. Spaces also occur in text, so they come last."""
    values: dict[str, list[int]] = {}
    for separator in "\t;, ":
        sample: list[Row] = []
        with suppress(InputError, LimitError):  # said later, if this is the separator
            sample.extend(islice(_rows(lines, separator, ""), _SAMPLE))
        values[separator] = [
            count
            for _, cells in sample[len(sample) // 2 :]  # clear of any title
            if (len(cells) > 1 or separator == ",") and (count := sum(map(is_value, cells)))
        ]
    best = max("\t;,", key=lambda separator: sum(values[separator]))
    if len(values[" "]) > 2 * len(values[best]):
        return " "
    return best if values[best] else ","


def _header_and_body(
    rows: list[Row], data: list[Row], source: str
) -> tuple[list[str] | None, list[Row]]:
    """Drop the titles. `data` is a sample of the rows that hold values."""
    filled = mode(row.filled for row in reversed(data))
    padded = mode(len(row.cells) for row in reversed(data))
    numeric = {column for row in data for column, cell in enumerate(row.cells) if is_value(cell)}

    def is_header(row: Row) -> bool:
        # A word above other words proves nothing: "1O,yes" is a typo beside a text label.
        return not any(map(is_value, row.cells)) and any(
            is_name(cell) for column, cell in enumerate(row.cells) if column in numeric
        )

    def is_prose(row: Row) -> bool:
        if row.filled == filled:
            return is_header(row)
        return any(is_name(word) for cell in row.cells for word in cell.split())

    above = list(takewhile(is_prose, rows))
    for index, row in enumerate(above):
        # The first that fits: a second row of words is bad data, and must not replace the header.
        if is_header(row) and filled <= row.filled <= padded:
            return [row.cells[0].lstrip("#"), *row.cells[1 : row.filled]], rows[index + 1 :]
        if len(row.cells) == padded and sum(map(is_value, row.cells)) > 1:
            break  # data after all, with more or fewer empty cells than most
    if not above or not is_header(above[-1]):
        return None, rows
    if filled > 2 and all(row.filled == 1 and is_header(row) for row in above):
        return None, rows[len(above) :]
    last = above[-1]
    hint = "if it is a title, start it with '# '"
    if last.filled == filled - 1:
        hint += "; if the first column is an unnamed index, save without it (row.names=FALSE in R)"
    if (last.filled, filled) == (1, 2):
        hint += "; if the rows are numbers with decimal commas, put the line sep=; first"
    raise InputError(
        f"{source}, row {last.line}: the header names {last.filled} of the columns, "
        f"but the rows have {filled}; {hint}"
    )


def counts_from_zero(row: Row) -> bool:
    """Whether a row is 0, 1, 2, …, which is what pandas calls columns that have no names."""
    return all(cell == str(column) for column, cell in enumerate(row.cells))


def _is_numbered_header(rows: list[Row], width: int) -> bool:
    """It is as good a row as any, unless some column below it writes even integers as 3.0."""
    columns = ([row.cells[column] for row in rows[1:_SAMPLE]] for column in range(width))
    return counts_from_zero(rows[0]) and any(
        all("." in cell for cell in cells) and any(cell.endswith(".0") for cell in cells)
        for cells in columns
    )


def _commented_header(above: list[str], separator: str, width: int) -> list[str] | None:
    """The names in a last comment, which is how `numpy.savetxt` writes a header."""
    comment = next((line for line in reversed(above) if line.strip()), "")
    if _COMMENT.match(comment):
        for between in (separator, ",", " "):
            with suppress(InputError, LimitError):
                for _, names in _rows([comment.lstrip("# ")], between, ""):
                    if len(names) == width and all(map(is_name, names)):
                        return names
    return None
