"""Tables of examples or points: which columns are meant, and their exact values.

docs/tables.md states the rules for users.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.arithmetic.numbers import rational
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.files.layout import (
    MISSING,
    TRUTH,
    counts_from_zero,
    find_layout,
    is_name,
    is_value,
)
from exactdepth2.files.text import read_text, source_name

_UNSCALED = fmpq(1)
_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # the name that pandas gives an index on a second save
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’_\s]\d{3})+([.,]\d+)?")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    """The picked columns of a file. A column without a name is called by its position."""

    inputs: list[tuple[fmpq, ...]]
    labels: list[fmpq]
    """Empty in a table of points."""
    input_names: list[str]
    _file: "_File" = field(repr=False, compare=False)

    def place(self, row: int, column: int | None) -> str:
        """Where the user finds `inputs[row][column]`, or `labels[row]` if `column` is None."""
        return self._file.place(
            row, self._file.label if column is None else self._file.inputs[column]
        )


def read_examples(
    source: str,
    *,
    label: str | None = None,
    columns: str | None = None,
    scale: fmpq = _UNSCALED,
    positive: str | None = None,
) -> Table:
    """Inputs and labels from a path or "-". The keywords are the flags of the same names."""
    file = _File(source, "--columns")
    file.label = file.layout.width - 1 if label is None else file.find(label, "--label")
    file.pick(columns)
    return file.table(scale, positive)


def read_points(source: str, *, columns: str | None = None, scale: fmpq = _UNSCALED) -> Table:
    """As `read_examples`, for a table in which every column is an input."""
    file = _File(source, "--columns")
    file.pick(columns)
    return file.table(scale, None)


def read_predictions(source: str, column: str | None) -> list[fmpq | None]:
    """One column that a program wrote, with None for NaN and infinity."""
    file = _File(source, "--prediction-column")
    file.pick(column)
    if len(file.inputs) > 1:
        raise InputError(
            f"{file.source} has {len(file.inputs)} columns; pick the predictions with "
            f"{file.flag}, or if its commas are decimal, put the line sep=; first"
        )
    file.check_decimal_marks()
    (picked,) = file.inputs
    return [
        None if _NOT_FINITE.fullmatch(cells[picked]) else file.number(row, picked)
        for row, (_, cells) in enumerate(file.layout.rows)
    ]


def read_queries(source: str, training: Table, scale: fmpq) -> Table:
    """Where both tables have headers, the training table's inputs are found by their names."""
    file = _File(source, flag="")
    names = [name.casefold() for name in file.names]
    wanted = [name.casefold() for name in training.input_names]
    if not (file.layout.header and training._file.layout.header) or names == wanted:
        file.pick(None)
        return file.table(scale, None)
    for name in training.input_names:
        if names.count(name.casefold()) != 1:
            raise InputError(
                f"{file.source} needs one column named {shown(name)}, as the training table has; "
                "without a header its columns are taken in order"
            )
    file.inputs = [names.index(name) for name in wanted]
    return file.table(scale, None)


class _File:
    """A table's cells, and the positions of its inputs and label, counted from 0.

    `flag` is the one that picks this table's columns, if any does.
    """

    def __init__(self, source: str, flag: str) -> None:
        self.source = source_name(source)
        self.layout = find_layout(read_text(source), self.source)
        self.names = self.layout.header or [""] * self.layout.width
        self.flag = flag
        self.leave_out = f"pick other columns with {flag}" if flag else "remove the column"
        self.may_be_header = self.layout.width > 2 and counts_from_zero(self.layout.rows[0])
        self.digits = 0
        self.label: int | None = None

    def pick(self, columns: str | None) -> None:
        self.inputs = self._all_inputs() if columns is None else self._picked_inputs(columns)

    def table(self, scale: fmpq, positive: str | None) -> Table:
        self.check_decimal_marks()
        inputs, labels = [], []
        classes = self._classes(positive) if positive is not None else None
        for row in range(len(self.layout.rows)):
            inputs.append(tuple(self.number(row, column, scale) for column in self.inputs))
            if self.label is not None:
                labels.append(next(classes) if classes else self.number(row, self.label))
        names = [self.names[column] or str(column + 1) for column in self.inputs]
        return Table(inputs, labels, names, self)

    def place(self, row: int, column: int | None) -> str:
        line = f"{self.source}, row {self.layout.rows[row].line}"
        if row == 0 and self.may_be_header:
            line += " (if that is pandas' header, save with header=False)"
        if column is None:
            return line
        name = self.names[column]
        if not name or self.names.count(name) > 1:
            return f"{line}, column {column + 1}"
        return f'{line}, column "{shown(name)[1:-1]}"'

    def _all_inputs(self) -> list[int]:
        inputs = [column for column in range(self.layout.width) if column != self.label]
        if not inputs:
            raise InputError(f"{self.source} has one column; examples need inputs and a label")
        for column in inputs:
            if self.layout.header and _UNNAMED.fullmatch(self.names[column]):
                raise InputError(
                    f"{self.source}, column {column + 1} has no name and may be an index; "
                    f"{self.leave_out}, or save with index=False (pandas) or "
                    "row.names=FALSE (R)"
                )
        return inputs

    def _picked_inputs(self, columns: str) -> list[int]:
        try:
            picks = next(csv.reader([columns]))
        except csv.Error:
            picks = [columns]
        inputs = [self.find(pick, self.flag) for pick in picks or [""]]
        if len(set(inputs)) < len(inputs):
            raise InputError(f"{self.source}: {self.flag} {shown(columns)} picks a column twice")
        if self.label in inputs:
            label = picks[inputs.index(self.label)]
            raise InputError(
                f"{self.source}: --columns picks the label, {shown(label)};"
                " leave it out, or choose another label with --label"
            )
        return inputs

    def find(self, pick: str, flag: str) -> int:
        named = [(column, name) for column, name in enumerate(self.names) if name]
        loose = pick.strip().casefold()
        found = (
            [column for column, name in named if name == pick]
            or [column for column, name in named if name.casefold() == loose]
            or [column for column in range(self.layout.width) if str(column + 1) == loose]
        )
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both named "
                f"{shown(pick)}; give {flag} a position"
            )
        known = ", ".join(shown(name) for _, name in named[:12]) + ", ..." * (len(named) > 12)
        raise InputError(
            f"{self.source} has no column {shown(pick)}; give {flag} a position from 1 to "
            f"{self.layout.width}" + (f" or one of {known}" if named else ", as there is no header")
        )

    def check_decimal_marks(self) -> None:
        """Refuse a table in which 1.234 or 1,234 could be a whole number."""
        columns = self.inputs if self.label is None else [*self.inputs, self.label]
        doubtful: dict[str, tuple[int, int]] = {}
        certain: set[str] = set()
        for row, (_, cells) in enumerate(self.layout.rows):
            for column in columns:
                for mark in ".,":
                    if mark in cells[column] and is_value(cells[column]):
                        if _DECIMAL_OR_THOUSANDS.fullmatch(cells[column]):
                            doubtful.setdefault(mark, (row, column))
                        else:
                            certain.add(mark)
        usual = "," if self.layout.separator == ";" else "."
        for mark, (row, column) in doubtful.items():
            if (certain or {usual}) != {mark}:
                cell = self.layout.rows[row].cells[column]
                raise InputError(
                    f"{self.place(row, column)}: {shown(cell)} may hold a thousands separator; "
                    f"write {cell.replace(mark, '')} or {cell}0"
                )

    def _cell(self, row: int, column: int) -> str:
        cell = self.layout.rows[row].cells[column]
        if cell.lower() not in MISSING:
            return cell
        hint = "fill it in or remove the row"
        if column != self.label:
            hint += f", or {self.leave_out}"
        if (row, column, cell, self.layout.header) == (0, 0, "", None):
            hint += "; if this row is a header over an unnamed index, save without both"
        raise InputError(f"{self.place(row, column)}: the value is missing ({shown(cell)}); {hint}")

    def number(self, row: int, column: int, scale: fmpq = _UNSCALED) -> fmpq:
        cell = self._cell(row, column)
        try:
            number = _value(cell) * scale
        except LimitError as error:
            raise LimitError(f"{self.place(row, column)}: {error}") from None
        except InputError as error:
            raise InputError(
                f"{self.place(row, column)}: {error}{self._hint(row, column)}"
            ) from None
        self.digits += number.height_bits() * 3 // 10
        if self.digits > limits.TABLE_DIGITS:
            raise LimitError(
                f"{self.place(row, column)}: the table is past the limit of "
                f"{limits.TABLE_DIGITS:,} digits in all; round or rescale its numbers"
            )
        return number

    def _hint(self, row: int, column: int) -> str:
        """The likely remedy for a cell that is not a number."""
        cells = self.layout.rows[row].cells
        if _THOUSANDS.fullmatch(cells[column]):
            return "; remove its thousands separators"
        if not any(is_value(other.cells[column]) for other in self.layout.rows):
            if column == self.label:
                return "; say which label is 1 with --positive, or pick another column with --label"
            relabel = "" if self.label is None else ", or make this the label with --label"
            return f"; {self.leave_out}{relabel}"
        if row == 0 and is_name(cells[column]):
            return "; a header is one row with no numbers in it, and '# ' marks a title"
        return ""

    def _classes(self, positive: str) -> Iterator[fmpq]:
        """1 for each label that is `positive`, and 0 for the one other value."""
        assert self.label is not None
        one = _class(positive.strip(), "--positive")
        zero: tuple[fmpq | str, str] | None = None
        for row in range(len(self.layout.rows)):
            cell, place = self._cell(row, self.label), self.place(row, self.label)
            label = _class(cell, place)
            if label != one:
                zero = zero or (label, cell)
                if label != zero[0]:
                    raise InputError(
                        f"{place}: neither {shown(zero[1])} nor {shown(cell)} is --positive "
                        f"{shown(positive)}; it must be one of at most two labels"
                    )
            yield fmpq(int(label == one))


@lru_cache(maxsize=4096)
def _value(cell: str, name: str = "") -> fmpq:
    return rational(
        TRUTH.get(cell.lower(), cell.replace(",", ".")) if is_value(cell) else cell, name
    )


def _class(cell: str, name: str) -> fmpq | str:
    """What two spellings of one label share, such as 1 and 1.0, or Yes and yes."""
    return _value(cell, name) if is_value(cell) else cell.casefold()
