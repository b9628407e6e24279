"""Which columns of a table are meant, and what a message calls their cells."""

import csv
import re
from collections.abc import Iterable

from exactdepth2.data.old.delimited import counts_from_zero, unquoted
from exactdepth2.data.old.formats import read_layout
from exactdepth2.data.old.frames import folded
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, shown

_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # the name that pandas gives an index on a second save


class Columns:
    """A table's cells, and the positions of its inputs, label and masses, counted from 0.

    `flag` is the one that picks this table's inputs, if any does.
    """

    def __init__(
        self, source: str, flag: str, format: str | None, indices: Iterable[int] = ()
    ) -> None:
        self.source = source_name(source)
        format, self.layout = read_layout(source, format, indices)
        self.is_libsvm = format == "libsvm"
        self.names = self.layout.header or [""] * self.layout.width
        self.flag = flag
        self.leave_out = f"pick other columns with {flag}" if flag else "remove the column"
        self.label: int | None = None
        self.mass: int | None = None

    def pick(self, columns: str | None) -> None:
        self.is_picked = columns is not None
        self.inputs = self._all_inputs() if columns is None else self._picked_inputs(columns)

    def cell(self, row: int, column: int) -> str:
        return self.layout.rows[row].cells[column]

    def place(self, row: int, column: int | None) -> str:
        line = f"{self.source}, row {self.layout.rows[row].line}"
        is_bare = row == 0 and not self.layout.header and self.layout.width > 2
        if is_bare and counts_from_zero(self.layout.rows[0]):
            line += " (if that is pandas' header, save with header=False)"
        if column is None:
            return line
        name = self.names[column]
        if not name or self.names.count(name) > 1:
            return f"{line}, column {column + 1}"
        return f'{line}, column "{shown(name)[1:-1]}"'

    def find(self, pick: str, flag: str) -> int:
        named = [(column, name) for column, name in enumerate(self.names) if name]
        loose = folded(unquoted(pick))
        # LIBSVM's indices are names, and if they start at 0 they are not the positions.
        positions = range(0 if self.is_libsvm else self.layout.width)
        found = (
            [column for column, name in named if name == pick]
            or [column for column, name in named if folded(name) == loose]
            or [column for column in positions if str(column + 1) == loose]
        )
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{self.source}: columns {found[0] + 1} and {found[1] + 1} are both named "
                f"{shown(pick)}; give {flag} a position"
            )
        choices = [f"a position from 1 to {self.layout.width}"] * bool(positions)
        choices += [f"one of {listed(name for _, name in named)}"] * bool(named)
        raise InputError(
            f"{self.source} has no column {shown(pick)}; give {flag} {' or '.join(choices)}"
            + ", as there is no header" * (not named)
        )

    def _all_inputs(self) -> list[int]:
        candidates = range(self.layout.width - self.is_libsvm)  # its label is never an input
        inputs = [column for column in candidates if column not in (self.label, self.mass)]
        if not inputs:
            count = "one column" if self.layout.width == 1 else "no column left for the inputs"
            raise InputError(f"{self.source} has {count}; examples need inputs and a label")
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
        for column, role in ((self.label, "label"), (self.mass, "mass")):
            if column in inputs:
                raise InputError(
                    f"{self.source}: --columns picks the {role}, "
                    f"{shown(picks[inputs.index(column)])}; "
                    f"leave it out, or choose another {role} with --{role}"
                )
        return inputs


def listed(words: Iterable[str]) -> str:
    """Users' words for a message: the first dozen that differ."""
    distinct = list(dict.fromkeys(words))
    return ", ".join(map(shown, distinct[:12])) + ", ..." * (len(distinct) > 12)
