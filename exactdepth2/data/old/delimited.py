"""Where a table's cells are: its separator, its header and its rows.

Only blank rows, comments and titles are left out. A line that might be data stays in, so that a
typo in it is reported.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from statistics import mode
from typing import NamedTuple

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError

TRUTH = {"false": "0", "true": "1"}
ANSWERS = {"n": "0", "no": "0", "f": "0", "y": "1", "yes": "1", "t": "1"}
"""These also name columns, so they are values only in a column that holds nothing else."""
NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
MISSING = {"", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"}

_SAMPLE = 200
"""The layout is judged by this many rows."""

_COMMENT = re.compile(r"\s*#+(\s|$)")  # "#N/A" and "#12" are cells
_DECLARATION = re.compile(r'"?sep=([,;\t |])"?[,;]*\n', re.IGNORECASE)
_NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)\d*([.,]\d*)?([eE][-+−]?\d+)?( */ *\d+)?")
_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_WORD = re.compile(r"\W*[^\W\d]")
# Infinity, a spreadsheet's error, and digits mistyped as the letters that resemble them.
_FAILED_NUMBER = re.compile(r"[-+]?(?i:inf|infinity|nan)|#[A-Z][A-Z/0]*[!?]?|[\W\dOolI]+")


class TextRow(NamedTuple):
    line: int
    cells: list[str]
    height: int = 1
    """A quoted cell may take further lines."""

    @property
    def filled(self) -> int:
        """The number of cells, less the empty ones that trailing separators leave."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count


@dataclass(frozen=True)
class Grid:
    """Every row has at least `width` cells, and nothing in any further ones."""

    separator: str
    header: list[str] | None
    rows: list[TextRow]
    width: int
    comments: Sequence[TextRow] = ()
    """Those below the header that would fit as rows."""


def require_cells(count: int, source: str) -> None:
    if count > limits.TABLE_CELLS:
        raise LimitError(
            f"{source} is past the limit of {limits.TABLE_CELLS:,} cells; "
            "save fewer rows or columns"
        )


def unquoted(cell: str) -> str:
    """A cell without the spaces, or the single quotes of Weka and Python, around it."""
    cell = cell.strip()
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark, or is true or false."""
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in TRUTH


def is_datum(cell: str) -> bool:
    """Whether a cell is a value, or a word that may stand for one, such as y or NaN."""
    return is_value(cell) or cell.lower() in ANSWERS or bool(NOT_FINITE.fullmatch(cell))


def is_name(cell: str) -> bool:
    """Whether a cell is a word that nobody meant as a value."""
    return bool(_WORD.match(cell)) and not (
        is_value(cell) or cell.lower() in MISSING or _FAILED_NUMBER.fullmatch(cell)
    )


def find_layout(text: str, source: str) -> Grid:
    """Split a table's text. `source` is the file's name in messages."""
    if declared := _DECLARATION.match(text):
        text = text[declared.end() - 1 :]  # its line still counts
    lines = text.split("\n")
    separator = declared[1] if declared else _separator(lines, source)
    every_row = list(_rows(lines, separator, source))
    _require_rows_apart(every_row, lines, separator, source)
    data = _data(every_row[:_SAMPLE])
    if not data:
        raise InputError(
            f"{source} has no rows of numbers between commas, semicolons, tabs or spaces; "
            "write each trial as a row of numbers"
        )

    header, rows = _header_and_body(every_row, data, source)
    top = every_row[-len(rows) - 1].line if header else 0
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
    if not header and (header := _commented_header(lines[: rows[0].line - 1], separator, width)):
        top = rows[0].line
    if not header and _is_numbered_header(rows, width):
        raise InputError(
            f"{source}, row {rows[0].line} may be the header that pandas gives unnamed columns; "
            "save with header=False, or if it is data, write its 0 as 0.0"
        )
    comments = _comments(lines, every_row, separator)
    fitting = [row for row in comments if row.line > top and row.filled <= width <= len(row.cells)]
    return Grid(separator, header, rows, width, fitting)


def _rows(lines: list[str], separator: str, source: str) -> Iterator[TextRow]:
    tab = " " if separator == " " else "\t"  # columns that are lined up by eye mix the two
    # Trailing spaces go first, because the csv module refuses them after a closing quote.
    remaining = (line.replace("\t", tab).rstrip(" ") + "\n" for line in lines)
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
            cells = list(map(unquoted, next(reader)))
        except csv.Error as error:
            if "limit" in str(error):
                raise LimitError(
                    f"{source}, row {number}: a cell is past the limit of "
                    f"{csv.field_size_limit():,} characters; shorten it, or close its quote"
                ) from None
            raise InputError(
                f"{source}, row {number}: a quote must close at the end of its cell; "
                "close it, or remove it"
            ) from None
        if any(cells) or len(cells) == 1:  # pandas writes a lone missing cell as ""
            yield TextRow(number, cells, reader.line_num)
        number += reader.line_num


def _require_rows_apart(rows: list[TextRow], lines: list[str], separator: str, source: str) -> None:
    """Two stray quotes make one cell of all between them. Its lines then look like whole rows."""
    for row in rows:
        if row.height > 1:
            spanned = lines[row.line - 1 : row.line - 1 + row.height]
            split = (line.split(None if separator == " " else separator) for line in spanned)
            whole = (cells for cells in split if len(cells) >= row.filled)
            if sum(any(is_datum(cell.strip(' "')) for cell in cells) for cells in whole) > 1:
                raise InputError(
                    f"{source}, row {row.line}: a quote opens here and closes on row "
                    f"{row.line + row.height - 1}, which would make these rows one; "
                    "remove both quotes, or if they hold one cell, its line breaks"
                )


def _comments(lines: list[str], rows: list[TextRow], separator: str) -> Iterator[TextRow]:
    """Each comment, split as if it were a row."""
    quoted = {row.line + more for row in rows for more in range(1, row.height)}
    for number, line in enumerate(lines, 1):
        if _COMMENT.match(line) and number not in quoted:
            with suppress(InputError, LimitError):
                yield next(_rows([line.replace("#", "_", 1)], separator, ""))._replace(line=number)


def _separator(lines: list[str], source: str) -> str:
    """The separator that yields the most values. Spaces also occur in text, so they come last."""
    samples = {separator: _sample(lines, separator) for separator in "\t;, "}
    for counts in (is_value, is_datum):  # words count only where numbers do not
        values = {
            separator: [
                count
                for _, cells, _ in sample[len(sample) // 2 :]  # clear of any title
                if (len(cells) > 1 or separator == ",") and (count := sum(map(counts, cells)))
            ]
            for separator, sample in samples.items()
        }
        if any(values[separator] for separator in "\t;,"):
            break
    best = max("\t;,", key=lambda separator: sum(values[separator]))
    if len(values[" "]) > 2 * len(values[best]):
        return " "
    gain, spaced = sum(values[" "]) - sum(values[best]), samples[" "]
    if best == "," and values[" "] and gain >= 0:
        # As in "2,5 1,5": if every comma is between digits, each may be a decimal comma.
        if any(_SEPARATING_COMMA.search(lines[row.line - 1]) for row in spaced):
            return ","
        if gain or all(map(is_datum, spaced[-1].cells)):
            return " "
        raise InputError(
            f"{source}, row {spaced[-1].line}: commas or spaces may separate the cells; if commas "
            "do, put the line sep=, first, and if spaces do, replace them by semicolons"
        )
    return best if values[best] else ","


def _sample(lines: list[str], separator: str) -> list[TextRow]:
    sample: list[TextRow] = []
    with suppress(InputError, LimitError):  # said later, if this is the separator
        sample.extend(islice(_rows(lines, separator, ""), _SAMPLE))
    return sample


def _data(rows: list[TextRow]) -> list[TextRow]:
    """The rows that hold values or, in a table with none, words such as y or NaN."""
    return (
        [row for row in rows if any(map(is_value, row.cells))]
        or [
            row
            for row in rows  # the first may be the header x,y
            if (all if row is rows[0] else any)(map(is_datum, row.cells[: row.filled or 1]))
        ]
    )


def _header_and_body(
    rows: list[TextRow], data: list[TextRow], source: str
) -> tuple[list[str] | None, list[TextRow]]:
    """Drop the titles. `data` is a sample of the rows that hold values."""
    filled = mode(row.filled for row in reversed(data))
    padded = mode(len(row.cells) for row in reversed(data))

    def columns_with(test: Callable[[str], bool], sample: list[TextRow]) -> set[int]:
        return {column for row in sample for column, cell in enumerate(row.cells) if test(cell)}

    numeric, answered = columns_with(is_value, data), set[int]()
    if not numeric:
        below = data[1:] or data  # the first may be the header
        numeric = columns_with(is_datum, below)
        answered = columns_with(lambda cell: cell.lower() in ANSWERS, below)

    def is_header(row: TextRow) -> bool:
        # A word above other words proves nothing: "1O,yes" is a typo beside a text label.
        names = [(i, cell) for i, cell in enumerate(row.cells) if i in numeric and is_name(cell)]
        # Above answers, y may be a name or one more answer, so the other cells have to decide.
        doubtful = sum(i in answered and cell.lower() in ANSWERS for i, cell in names)
        return not any(map(is_value, row.cells)) and len(names) >= max(1, 2 * doubtful)

    def is_prose(row: TextRow) -> bool:
        if row.filled == filled:
            return is_header(row)
        return any(is_name(word) for cell in row.cells for word in cell.split())

    above = list(takewhile(is_prose, rows[:-1]))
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
    if last.filled > filled:
        hint += "; if a name holds a space or a comma, put it in double quotes"
    if (last.filled, filled) == (1, 2):
        hint += "; if the rows are numbers with decimal commas, put the line sep=; first"
    raise InputError(
        f"{source}, row {last.line}: the header names {last.filled} of the columns, "
        f"but the rows have {filled}; {hint}"
    )


def counts_from_zero(row: TextRow) -> bool:
    """Whether a row is 0, 1, 2, …, which is what pandas calls columns that have no names."""
    return all(cell == str(column) for column, cell in enumerate(row.cells))


def _is_numbered_header(rows: list[TextRow], width: int) -> bool:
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
                for _, names, _ in _rows([comment.lstrip("# ")], between, ""):
                    named = names if names[0] else names[1:]  # "#" alone heads an index
                    if len(names) == width and named and all(map(is_name, named)):
                        return names
    return None
