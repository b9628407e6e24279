"""Where a plain table's cells are: its separator, its header and its rows.

Only blank rows, comments and titles are left out. A line that might be data stays in, so that a
typo in it is reported.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from statistics import mode
from typing import NamedTuple

from exactdepth2.data.grid import (
    ANSWERS,
    MISSING,
    NOT_FINITE,
    Grid,
    Row,
    TableError,
    are_numbered,
    is_datum,
    is_value,
    unquoted,
)
from exactdepth2.errors import InputError, LimitError, shown

_SAMPLE = 200
"""The separator and the width are judged by this many rows."""

_SEPARATORS = "\t;|,"
_COMMENT = re.compile(r"\s*#+(\s|$)")  # "#N/A" and "#12" are cells
_DECLARATION = re.compile(r'"?sep=([,;\t |])"?[,;]*\n', re.IGNORECASE)
_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_WORD = re.compile(r"\W*[^\W\d]")
# Infinity, a spreadsheet's error, and digits mistyped as the letters that resemble them.
_FAILED_NUMBER = re.compile(r"[-+]?(?i:inf|infinity|nan)|#[A-Z][A-Z/0]*[!?]?|[\W\dOolI]+")


class _TextRow(NamedTuple):
    line: int
    cells: list[str]
    height: int
    """A quoted cell may take further lines."""

    @property
    def filled(self) -> int:
        """The number of cells, less the empty ones that trailing separators leave."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count


def delimited_grid(text: str, source: str, is_header: Callable[[Row], bool | None]) -> Grid:
    """`is_header` says whether the first row is names, or None to have that guessed."""
    if declared := _DECLARATION.match(text):
        text = text[declared.end() - 1 :]  # its line still counts
    lines = text.split("\n")
    separator = declared[1] if declared else _separator(lines, source)
    every_row = list(_rows(lines, separator, source))
    _require_rows_apart(every_row, lines, separator, source)
    names, rows, width = _header_and_body(every_row, source, is_header)
    top = every_row[-len(rows) - 1].line if names else 0
    for row in rows:
        if not row.filled <= width <= len(row.cells):
            raise InputError(
                f"{source}, row {row.line}: expected {width} cells as in "
                f"{'the header' if names else 'other rows'}, found {row.filled}; look for a "
                "missing cell, a thousands separator or a decimal comma, "
                "and start a title or note with '# '"
            )
        del row.cells[width:]
        if row.cells == names:
            raise InputError(f"{source}, row {row.line} repeats the header; remove it")
    if not names and (names := _commented_header(lines[: rows[0].line - 1], separator, width)):
        top = rows[0].line
    comments = {
        row.line: row.cells
        for row in _comments(lines, every_row, separator)
        if row.line > top and row.filled <= width <= len(row.cells)
    }
    cells, numbers = [row.cells for row in rows], [row.line for row in rows]
    return Grid(source, "csv", names, cells, numbers, separator=separator, comments=comments)


def _is_name(cell: str) -> bool:
    """Whether a cell is a word that nobody meant as a value."""
    return bool(_WORD.match(cell)) and not (
        is_value(cell) or cell.lower() in MISSING or _FAILED_NUMBER.fullmatch(cell)
    )


def _is_word(cell: str) -> bool:
    """Whether it is a name, and no answer such as y."""
    return _is_name(cell) and not is_datum(cell)


def _rows(lines: list[str], separator: str, source: str) -> Iterator[_TextRow]:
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
            cells = list(map(unquoted if "'" in line else str.strip, next(reader)))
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
            yield _TextRow(number, cells, reader.line_num)
        number += reader.line_num


def _require_rows_apart(
    rows: list[_TextRow], lines: list[str], separator: str, source: str
) -> None:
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


def _comments(lines: list[str], rows: list[_TextRow], separator: str) -> Iterator[_TextRow]:
    """Each comment, split as if it were a row."""
    quoted = {row.line + more for row in rows for more in range(1, row.height)}
    for number, line in enumerate(lines, 1):
        if _COMMENT.match(line) and number not in quoted:
            for row in _sample([line.replace("#", "_", 1)], separator):
                yield row._replace(line=number)


def _sample(lines: list[str], separator: str) -> list[_TextRow]:
    sample: list[_TextRow] = []
    with suppress(InputError, LimitError):  # said later, if this is the separator
        sample.extend(islice(_rows(lines, separator, ""), _SAMPLE))
    return sample


def _separator(lines: list[str], source: str) -> str:
    """The separator that yields the most values. Spaces also occur in text, so they come last."""
    samples = {separator: _sample(lines, separator) for separator in _SEPARATORS + " "}

    def counted(counts: Callable[[str], bool]) -> dict[str, list[int]]:
        return {
            separator: [
                count
                for _, cells, _ in sample[len(sample) // 2 :]  # clear of any title
                if (len(cells) > 1 or separator == ",") and (count := sum(map(counts, cells)))
            ]
            for separator, sample in samples.items()
        }

    values = counted(is_value)
    if not any(map(values.get, _SEPARATORS)):  # words count only where numbers do not
        values = counted(is_datum)
    if not any(values.values()):
        values = counted(bool)
    best = max(_SEPARATORS, key=lambda separator: sum(values[separator]))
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


def _header_and_body(
    rows: list[_TextRow], source: str, is_header: Callable[[Row], bool | None]
) -> tuple[list[str] | None, list[_TextRow], int]:
    """The names, the rows of data and their width, without any titles."""
    sample = rows[:_SAMPLE]
    data = [row for row in sample if any(map(is_value, row.cells))] or sample[len(sample) // 2 :]
    if not data:
        raise InputError(f"{source} has no rows; write each trial as a row of numbers")
    # Counted from below, so that a doubtful first row does not win a tie.
    filled = mode(row.filled for row in reversed(data))
    padded = mode(len(row.cells) for row in reversed(data))

    def is_title(row: _TextRow) -> bool:
        is_short_row = len(row.cells) == padded and sum(map(is_value, row.cells)) > 1
        is_short_row |= row.filled == 1 and row.cells[0] in [other.cells[0] for other in data]
        has_words = any(_is_word(word) for cell in row.cells for word in cell.split())
        return has_words and not (filled <= row.filled <= padded or is_short_row)

    titles = list(takewhile(is_title, rows[:-1]))
    first, *below = rows[len(titles) :]
    names = [first.cells[0].lstrip("#"), *first.cells[1 : first.filled]]
    has_header = is_header(names)
    if has_header is None:
        has_header = _guess_header(first, [row.cells for row in below], source)
    if titles and not (filled > 2 and all(row.filled == 1 for row in titles)):
        # Unless a header follows, the last of them is one of the wrong width, or a damaged row.
        is_followed = has_header and not any(map(is_value, first.cells))
        if not (is_followed or any(map(is_value, titles[-1].cells))):
            raise InputError(
                f"{source}, row {titles[-1].line}: the header names {titles[-1].filled} of the "
                f"columns, but the rows have {filled}; if it is a title, start it with '# '; put "
                "names with spaces or commas in double quotes, save without an unnamed index "
                "(row.names=FALSE in R), or for one column of decimal commas put sep=; first"
            )
        if not has_header:
            return None, rows, filled
    if has_header and not below:
        raise InputError(f"{source} has no rows below its header; write each trial as a row")
    return (names, below, len(names)) if has_header else (None, [first, *below], filled or 1)


def _guess_header(first: _TextRow, below: list[list[str]], source: str) -> bool:
    """Whether the first row is names. Where it could be either, the user has to say."""
    cells = first.cells[: first.filled]
    has_values = any(map(is_value, cells))
    if not below:
        return any(map(_is_word, cells)) and not has_values
    others = [row for row in below if row != first.cells and len(row) >= len(cells)] or [cells]
    for_data = for_names = lone = 0
    for column, cell in enumerate(cells):
        if not is_value(cell):
            under = Counter(row[column] for row in others)
            has_answers = any(other.lower() in ANSWERS for other in under)
            if cell in under or NOT_FINITE.fullmatch(cell) or (is_datum(cell) and has_answers):
                for_data += 1
            elif any(map(is_value, under)):  # a word above numbers outweighs all else
                for_names += len(cells) if _is_name(cell) else 0
                if has_values and _is_name(cell) and all(map(is_value, under)):
                    place = f"{source}, row {first.line}, column {column + 1}"
                    hint = "mend it, or if this row is names, give --header, and if not --no-header"
                    raise TableError(f"{place}: {shown(cell)} is not a number", hint, header=True)
            elif all(is_datum(other) or other.lower() in MISSING for other in under):
                for_names += _is_name(cell)
            else:  # a word above other words proves little, even if it alone occurs only once
                lone += _is_name(cell) and min(under.values()) > 1
    if has_values:
        if not (_is_numbered(cells, others) or (lone and len(others) >= 10)):
            return False
    elif for_names >= max(1, for_data) or (not for_data and 2 * lone >= max(3, len(cells))):
        return True
    elif 2 * for_data > len(cells) or any(map(is_value, others[-1])):
        return False
    problem = f"{source}, row {first.line} may be a header or a row of data"
    if "0" in cells[:2]:  # for queries and predictions, which have no flags of their own
        problem += " (save it from pandas with header=False, or if it is data, write its 0 as 0.0)"
    raise TableError(problem, "give --header or --no-header", header=not for_data)


def _is_numbered(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row starts 0, 1, 2, which is what pandas calls columns that have no names."""
    numbers = list(takewhile(is_value, cells if cells[0] else cells[1:]))
    if len(numbers) > 3 and numbers[-1] == "0":  # a series that was joined on starts again
        numbers.pop()
    # A shorter one is too likely to be data, unless the rows below write even integers as 3.0.
    columns = zip(*below[:_SAMPLE], strict=False)
    has_floats = any(
        all("." in c for c in cs) and any(c[-2:] == ".0" for c in cs) for cs in columns
    )
    return are_numbered(numbers) and (len(numbers) > 2 or (numbers == cells and has_floats))


def _commented_header(above: list[str], separator: str, width: int) -> list[str] | None:
    """The names in a last comment, which is how `numpy.savetxt` writes a header."""
    comment = next((line for line in reversed(above) if line.strip()), "")
    if _COMMENT.match(comment):
        for between in (separator, ",", " "):
            for _, names, _ in _sample([comment.lstrip("# ")], between):
                named = names if names[0] else names[1:]  # "#" alone heads an index
                if len(names) == width and named and all(map(_is_name, named)):
                    return names
    return None
