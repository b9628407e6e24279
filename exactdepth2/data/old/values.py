"""The exact values in a table's picked columns, and what to do about a cell that has none."""

import re
from functools import cache, lru_cache

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.data.old.columns import Columns, listed
from exactdepth2.data.old.delimited import (
    ANSWERS,
    MISSING,
    NOT_FINITE,
    TRUTH,
    is_name,
    is_value,
    unquoted,
)
from exactdepth2.data.old.frames import folded
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.precision import ONE
from exactdepth2.rationals import rational

_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’_\s]\d{3})+([.,]\d+)?")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class Values:
    """Reads the cells of `file`, after refusing it if its picked columns have two readings.

    `has_classes` says that the labels may be any words.
    """

    def __init__(self, file: Columns, has_classes: bool = False) -> None:
        self._file, self._rows = file, file.layout.rows
        self._digits = 0
        self._holds_answers = cache(self._all_answers)
        others = [file.mass] if has_classes else [file.mass, file.label]
        numeric = file.inputs + [column for column in others if column is not None]
        self._check_comments(numeric)
        self._check_decimal_marks(numeric)

    def inputs(self, scale: fmpq) -> list[tuple[fmpq, ...]]:
        self._digits, columns = 0, self._file.inputs
        return [
            tuple(self.number(row, column, scale) for column in columns)
            for row in range(len(self._rows))
        ]

    def column(self, column: int | None) -> list[fmpq]:
        return [] if column is None else [self.number(t, column) for t in range(len(self._rows))]

    def classes(self, column: int, positive: str) -> tuple[list[fmpq], list[str]]:
        """1 for each label that is `positive` and 0 for the rest, and any note for the user."""
        one = _class(unquoted(positive), "--positive")
        cells = [self._cell(row, column) for row in range(len(self._rows))]
        found = [_class(cell, self._file.place(row, column)) for row, cell in enumerate(cells)]
        labels = [fmpq(int(label == one)) for label in found]
        rest = {label: cell for label, cell in zip(found, cells, strict=True) if label != one}
        names, flag = listed(rest.values()), f"--positive {shown(positive)}"
        if one in found:  # a misspelt label would pass for one more class
            return labels, [f"Note: {flag} is 1, and {names} are 0."] * (len(rest) > 1)
        absent = f"no label in {self._file.source} is {flag}"
        if len(rest) > 1:
            raise InputError(f"{absent}; give one of {names}")
        return labels, [f"Warning: {absent}, so all count as 0; the label found is {names}."]

    def number(self, row: int, column: int, scale: fmpq = ONE) -> fmpq:
        cell, place = self._answered(self._cell(row, column), column), self._file.place
        try:
            number = _value(cell) * scale
        except LimitError as error:
            raise LimitError(f"{place(row, column)}: {error}") from None
        except InputError as error:
            raise InputError(f"{place(row, column)}: {error}{self._hint(row, column)}") from None
        self._digits += number.height_bits() * 3 // 10
        if self._digits > limits.TABLE_DIGITS:
            raise LimitError(
                f"{place(row, column)}: the table is past the limit of "
                f"{limits.TABLE_DIGITS:,} digits in all; round or rescale its numbers"
            )
        return number

    def _answered(self, cell: str, column: int) -> str:
        """1 for y and 0 for n, in a column of such answers; any other cell as it is."""
        digit = ANSWERS.get(cell.lower())
        return digit if digit and self._holds_answers(column) else cell

    def _all_answers(self, column: int) -> bool:
        return {row.cells[column].lower() for row in self._rows} <= {*ANSWERS, *MISSING}

    def _check_comments(self, numeric: list[int]) -> None:
        """Where the first column holds text, a row may start as a comment does."""
        for row in self._file.layout.comments:
            cells = (self._answered(row.cells[column], column) for column in numeric)
            if 0 not in numeric and any(is_value(c) or NOT_FINITE.fullmatch(c) for c in cells):
                raise InputError(
                    f"{self._file.source}, row {row.line} starts as a comment does, but has the "
                    "cells of a row; put its first cell in double quotes, or remove the line"
                )

    def _check_decimal_marks(self, numeric: list[int]) -> None:
        """Refuse a table in which 1.234 or 1,234 could be a whole number."""
        doubtful: dict[str, tuple[int, int]] = {}
        certain: set[str] = set()
        for row, (_, cells, _) in enumerate(self._rows):
            for column in numeric:
                for mark in ".,":
                    if mark in cells[column] and is_value(cells[column]):
                        if _DECIMAL_OR_THOUSANDS.fullmatch(cells[column]):
                            doubtful.setdefault(mark, (row, column))
                        else:
                            certain.add(mark)
        usual = "," if self._file.layout.separator == ";" else "."
        for mark, (row, column) in doubtful.items():
            if (certain or {usual}) != {mark}:
                cell = self._file.cell(row, column)
                raise InputError(
                    f"{self._file.place(row, column)}: {shown(cell)} may hold a thousands "
                    f"separator; write {cell.replace(mark, '')} or {cell}0"
                )

    def _cell(self, row: int, column: int) -> str:
        file, cell = self._file, self._rows[row].cells[column]
        if cell.lower() not in MISSING:
            return cell
        hint = "fill it in or remove the row"
        if column in file.inputs:
            hint += f", or {file.leave_out}"
        if (row, column, cell, file.layout.header) == (0, 0, "", None):
            hint += "; if this row is a header over an unnamed index, save without both"
        raise InputError(f"{file.place(row, column)}: the value is missing ({shown(cell)}); {hint}")

    def _hint(self, row: int, column: int) -> str:
        """The likely remedy for a cell that is not a number."""
        file, cells = self._file, [other.cells[column] for other in self._rows]
        if _THOUSANDS.fullmatch(cells[row]):
            return "; remove its thousands separators"
        if column == file.label and not any(map(is_value, cells)):
            return (
                f"; say which of {listed(cells)} is 1 with --positive, "
                "or pick another column with --label"
            )
        if not any(map(is_value, cells)):
            relabel = "" if file.label is None else ", or make this the label with --label"
            return f"; write the column as numbers, or {file.leave_out}{relabel}"
        if row == 0 and is_name(cells[row]) and not file.layout.header:
            return "; a header is one row with no numbers in it, and '# ' marks a title"
        return "; mend it or remove the row"


@lru_cache(maxsize=4096)
def _value(cell: str, name: str = "") -> fmpq:
    return rational(
        TRUTH.get(cell.lower(), cell.replace(",", ".")) if is_value(cell) else cell, name
    )


def _class(cell: str, name: str) -> fmpq | str:
    """What two spellings of one label share, such as 1 and 1.0, or Yes and yes."""
    return _value(cell, name) if is_value(cell) else folded(cell)
