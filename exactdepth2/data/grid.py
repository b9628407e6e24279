"""A table as cells of text, whatever its format, and what a cell may say."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, TypeAlias

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError, shown

TRUTH = {"false": "0", "true": "1"}
ANSWERS = {"n": "0", "no": "0", "f": "0", "y": "1", "yes": "1", "t": "1"}
"""These are also names and categories, so they are numbers only in a column of nothing else."""
NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
MISSING = {"", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"}

_NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)\d*([.,]\d*)?([eE][-+−]?\d+)?( */ *\d+)?")

Format: TypeAlias = Literal["csv", "arff", "libsvm", "python"]
Row: TypeAlias = Sequence[str]


class TableError(InputError):
    """A `problem` that goes away if the table is read with the keywords in `remedy`."""

    def __init__(self, problem: str, hint: str = "", **remedy: str | bool) -> None:
        super().__init__(f"{problem}; {hint}" if hint else problem)
        self.problem, self.remedy = problem, remedy


@dataclass(frozen=True)
class Grid:
    """Rows of one length. Rows and columns are counted from 0, except in messages."""

    source: str
    """What messages call the file, or the argument."""
    format: Format
    names: Sequence[str] | None
    rows: Sequence[Row]
    lines: Sequence[int]
    """Each row's number, as the user counts it."""
    has_own_label: bool = False
    """Whether the last column is a label that came apart from the inputs: LIBSVM's, or `ys`."""
    declared: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The values of each nominal column of ARFF."""
    separator: str = ","
    comments: Mapping[int, Row] = field(default_factory=dict)
    """Those that would fit as rows, by line."""
    skipped: int = 0
    """The number of rows that were left out."""
    is_one_pattern: bool = False
    may_be_named_by_rows: bool = False
    """A series that was cut from a column has the labels of rows, such as dates, for names."""

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def candidates(self) -> range:
        """The columns that may be inputs."""
        return range(self.width - self.has_own_label)

    def name(self, column: int) -> str:
        """How a flag picks a column: by a printable name of its own, or else by its position."""
        name = self.names[column] if self.names else ""
        is_own = name and name.isprintable() and self.names and self.names.count(name) == 1
        return name if is_own else str(column + 1)

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def picked(self, columns: Sequence[int]) -> list[Row]:
        """Each row's cells in these columns."""
        start = columns[0] if columns else 0
        if list(columns) == list(range(start, end := start + len(columns))):  # usual, and quick
            return [row[start:end] for row in self.rows]
        return [[row[column] for column in columns] for row in self.rows]

    def first(self, columns: Sequence[int], cells: Collection[str]) -> tuple[str, str]:
        """The place and the text of the first of these cells."""
        t, c = next((t, c) for t, row in enumerate(self.rows) for c in columns if row[c] in cells)
        return self.place(t, c), self.rows[t][c]

    def only(self, kept: Sequence[int]) -> "Grid":
        rows, lines = [self.rows[t] for t in kept], [self.lines[t] for t in kept]
        return replace(self, rows=rows, lines=lines, skipped=len(self.rows) - len(kept))

    def is_missing(self, cell: str) -> bool:
        return cell == "?" if self.format == "arff" else cell.lower() in MISSING

    def spellings(self, column: int) -> list[str]:
        """The values that a column declares, or else those that it holds, each once."""
        found = self.declared.get(column) or dict.fromkeys(self.cells(column))
        return [cell for cell in found if not self.is_missing(cell)]

    def place(self, row: int, column: int) -> str:
        if self.format == "python":
            is_label = column not in self.candidates
            if self.is_one_pattern:
                return "y" if is_label else f"{self.source}[{column}]"
            line = self.lines[row]
            return f"ys[{line}]" if is_label else f"{self.source}[{line}][{column}]"
        name = self.name(column)
        if self.names and name == self.names[column]:
            name = f'"{shown(name)[1:-1]}"'
        return f"{self.source}, row {self.lines[row]}, column {name}"

    def named(self, name: str) -> list[int]:
        """The columns with just this name, or if there are none, with it in another letter case."""
        names = list(enumerate(self.names or ()))
        return [column for column, own in names if own and own == name] or [
            column for column, own in names if own and folded(own) == folded(unquoted(name))
        ]

    def find(self, pick: str, flag: str) -> int:
        """The column that a flag picks, by its name or else by its position."""
        # LIBSVM's indices are names, and if they start at 0 they are not the positions.
        positions = range(0 if self.format == "libsvm" else self.width)
        found = self.named(pick) or [c for c in positions if str(c + 1) == unquoted(pick)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both named "
                f"{shown(pick)}; give {flag} a position"
            )
        choices = f"a position from 1 to {self.width}, or if the first row is names, give --header"
        if self.names:
            choices = f"one of {listed(filter(None, self.names))}"
        raise InputError(f"{self.source} has no column {shown(pick)}; give {flag} {choices}")

    def find_all(self, picks: str, flag: str) -> list[int]:
        columns = [self.find(pick, flag) for pick in split_picks(picks)]
        if len(set(columns)) < len(columns):
            raise InputError(f"{self.source}: {flag} {shown(picks)} picks a column twice")
        return columns


def split_picks(picks: str) -> list[str]:
    """The names in "a,b". One that holds a comma is in double quotes."""
    try:
        return next(csv.reader([picks])) or [""]
    except csv.Error:
        return [picks]


def join_picks(names: Iterable[str]) -> str:
    return ",".join('"' + n.replace('"', '""') + '"' if {*',"'} & {*n} else n for n in names)


def are_numbered(names: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, …, which is what pandas calls columns that have no names."""
    return list(names) == list(map(str, range(len(names))))


def require_cells(count: int, source: str) -> None:
    if count > limits.TABLE_CELLS:
        raise LimitError(
            f"{source} is past the limit of {limits.TABLE_CELLS:,} cells; use fewer rows or columns"
        )


def unquoted(cell: str) -> str:
    """A cell without the spaces, or the single quotes of Weka and Python, around it."""
    cell = cell.strip()
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def folded(name: str) -> str:
    """What two spellings of a name share, whatever their case and however accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()


@lru_cache(maxsize=1024)
def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark, or is true or false."""
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in TRUTH


def is_datum(cell: str) -> bool:
    """Whether a cell is a value, or a word that may stand for one, such as y or NaN."""
    return is_value(cell) or cell.lower() in ANSWERS or bool(NOT_FINITE.fullmatch(cell))


def listed(words: Iterable[str]) -> str:
    """Users' words for a message: the first dozen that differ."""
    distinct = list(dict.fromkeys(words))
    return ", ".join([*map(shown, distinct[:12]), "..."][: len(distinct)])
