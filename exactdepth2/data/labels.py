"""Labels that are classes: which of them counts as 1, in a first table and in later ones."""

import re
from collections.abc import Sequence

from flint import fmpq
from msgspec.structs import replace

from exactdepth2.data.grid import Grid, listed, needing, unquoted
from exactdepth2.data.layout import Layout
from exactdepth2.data.values import are_numbers, category_of, holds_words, loosely, number
from exactdepth2.errors import InputError, located, shown

_SOUNDS_POSITIVE = re.compile(r"(?i)(tested_)?positive|yes|true|good|\+|1")


def require_positive(grid: Grid, column: int, is_bounded: bool = False) -> None:
    """Refuse labels that are classes: words, or if `is_bounded`, a few integers beyond 0 and 1."""
    cells = grid.spellings(column)
    if are_numbers(grid, column):
        are_few = is_bounded and len(cells) <= 30 and all(number(cell).q == 1 for cell in cells)
        if not are_few or all(number(cell) in (0, 1) for cell in cells):
            return
        problem = f"{grid.source}: the labels are not from 0 to 1"
        other = "for real-valued labels give --transfer identity"
    elif holds_words(grid, column):
        problem = (
            f"{grid.place(0, column)}: the label {shown(grid.rows[0][column])} is not a number"
        )
        other = "pick another column with --label"
    else:
        return
    likely = next(filter(_SOUNDS_POSITIVE.fullmatch, cells), cells[0])
    hint = f"say which of {listed(cells)} is 1 with --positive, or {other}"
    raise needing(problem, hint, positive=_exactly(likely, cells))


def positive_class(positive: str, classes: Sequence[str], is_declared: bool = False) -> str | None:
    """The class that --positive picks, if any. In single quotes it has to be spelt just so."""
    is_quoted = positive != unquoted(positive)
    if positive in classes and (is_declared or is_quoted):
        return positive
    if is_quoted:
        return positive[1:-1] if positive[1:-1] in classes else None
    alike = [label for label in classes if loosely(label) == loosely(positive)]
    if len(alike) > 1:
        likely = f"'{positive if positive in alike else alike[0]}'"
        raise needing(
            f"the labels {listed(alike)} may be one class or several",
            "spell them alike, or to pick just one, give it to --positive in single quotes",
            positive=likely,
        )
    return alike[0] if alike else None


def read_classes(
    grid: Grid, column: int, layout: Layout, positive: str
) -> tuple[list[fmpq], Layout, list[str]]:
    """The labels, the layout with the classes met so far, and any note."""
    if grid.format == "python" and grid.has_own_label:
        return _from_python(grid, column, layout.classes or [positive], positive), layout, []
    own, is_declared = grid.spellings(column), column in grid.declared
    classes = tuple(dict.fromkeys([*layout.classes, *own]))
    one = positive_class(positive, classes, is_declared)
    rest, flag = [label for label in classes if label != one], f"--positive {shown(positive)}"
    absent, notes = f"no label in {grid.source} is {flag}", []
    if len(own) > 1 and one not in own and set(own).isdisjoint(layout.classes):
        remedy = "spell them as the first table did" if layout.classes else "give one of"
        raise InputError(f"{absent}; {remedy} {listed(layout.classes or own)}")
    if one is None:
        notes.append(f"Warning: {absent}, so all count as 0; the label found is {listed(rest)}.")
    elif len(rest) > 1:  # a misspelt label would pass for one more class
        notes.append(f"Note: {flag} is 1, and {listed(rest)} are 0.")
    if one is not None and is_declared:  # so that a later table without declarations agrees
        positive = _exactly(one, classes)
    labels = fmpq(0), fmpq(1)
    layout = replace(layout, positive=positive, classes=classes)
    return [labels[row[column] == one] for row in grid.rows], layout, notes


def _exactly(label: str, classes: Sequence[str]) -> str:
    """What --positive must be, to pick just this one of the classes."""
    return label if list(map(loosely, classes)).count(loosely(label)) == 1 else f"'{label}'"


def _from_python(grid: Grid, column: int, classes: Sequence[str], positive: str) -> list[fmpq]:
    """A label is one of the first table's classes, or else a number as it stands."""
    one, labels = positive_class(positive, classes), []
    for t, cell in enumerate(grid.cells(column)):
        name = category_of(cell, classes, grid)
        with located(grid.place(t, column)):
            labels.append(number(cell) if name is None else fmpq(name == one))
            if cell in ("0", "1") and labels[t] != int(cell):
                raise InputError(
                    f"in the first table the label {cell} counted as {labels[t]}, so it could "
                    "mean either here; read the examples with read_table"
                )
    return labels
