"""What the cells of the picked columns stand for: numbers, categories and classes."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.data.columns import Roles
from exactdepth2.data.grid import (
    ANSWERS,
    NOT_FINITE,
    TRUTH,
    Grid,
    Row,
    are_answers,
    folded,
    is_value,
    join_picks,
    listed,
    needing,
    require_cells,
    unquoted,
)
from exactdepth2.errors import InputError, LimitError, located, shown
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ONE
from exactdepth2.rationals import rational

Categories: TypeAlias = tuple[tuple[str, ...] | None, ...]

_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’_\s]\d{3})+([.,]\d+)?")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_SOUNDS_POSITIVE = re.compile(r"(?i).*(posit|yes|true|good).*|\+|1")


def numbers(grid: Grid, columns: Sequence[int], scale: fmpq = ONE) -> list[Pattern]:
    """Each row's numbers in these columns. Equal cells share one number."""
    rows = _picked(grid, columns)
    counts, found, digits = Counter(chain(*rows)), {}, 0
    if not all(map(is_value, counts)):
        for column in columns:
            _require_numbers(grid, column)
    for cell, count in counts.items():
        try:
            found[cell] = number = _number(cell) * scale
            digits += count * (number.height_bits() * 3 // 10)
            if digits > limits.TABLE_DIGITS:
                raise LimitError(
                    f"the table is past the limit of {limits.TABLE_DIGITS:,} digits in all; "
                    "round or rescale its numbers"
                )
        except (InputError, LimitError):
            with located(_first(grid, columns, cell.__eq__)[0]):
                raise
    return [tuple(map(found.__getitem__, row)) for row in rows]


def patterns(
    grid: Grid, inputs: Sequence[int], categories: Categories, scale: fmpq
) -> tuple[list[Pattern], list[str]]:
    """Each row's inputs, and a note for each column with a value that is none of its categories."""
    columns = list(zip(inputs, categories, strict=True))
    plain = numbers(grid, [column for column, values in columns if values is None], scale)
    if categories.count(None) == len(categories):
        return plain, []
    require_cells(len(plain) * sum(len(values or "1") for values in categories), grid.source)
    parts: list[Sequence[Pattern]] = []
    notes, off, singles = [], fmpq(0), zip(*plain, strict=True)
    for column, values in columns:
        if values is None:
            parts.append(list(zip(next(singles))))
            continue
        cells = grid.cells(column)
        named = {cell: _category(cell, values, grid) for cell in dict.fromkeys(cells)}
        codes = {
            cell: tuple([scale if v == named[cell] else off for v in values]) for cell in named
        }
        parts.append(list(map(codes.__getitem__, cells)))
        if unseen := [c for c in named if named[c] is None and not grid.is_missing(c, column)]:
            notes.append(
                f"Note: in {grid.source}, {shown(grid.name(column))} has values that the first "
                f"table did not, which set none of its inputs: {listed(unseen)}."
            )
    return [tuple(chain(*row)) for row in zip(*parts, strict=True)], notes


def _category(cell: str, values: Sequence[str], grid: Grid) -> str | None:
    if cell in values:
        return cell
    # A number from Python has no spelling of its own.
    alike = [v for v in values if grid.format == "python" and is_value(cell) and _alike(v, cell)]
    return alike[0] if len(alike) == 1 else None


def category_columns(grid: Grid, inputs: Sequence[int], picked: str | None) -> set[int]:
    """Those that --categories names, and those that ARFF declares to be more than a number."""
    if picked is not None and picked.lower() == "all":
        return set(inputs)
    named = set() if picked is None else set(grid.find_all(picked, "--categories"))
    for column in named.difference(inputs):
        raise InputError(
            f"{grid.source}: --categories picks {shown(grid.name(column))}, which is not an input; "
            "leave it out"
        )
    return named.union(c for c in grid.declared if c in inputs and not _are_numbers(grid, c))


def categories_of(grid: Grid, column: int) -> tuple[str, ...]:
    values = grid.spellings(column)
    if column in grid.declared:
        return tuple(values)
    return tuple(sorted(values, key=_number if all(map(is_value, values)) else None))


def require_no_words(grid: Grid, roles: Roles, chosen: set[int]) -> None:
    """Refuse all the columns of words at once. One word among numbers is left to `numbers`."""
    plain = [column for column in roles.inputs if column not in chosen]
    if all(map(is_value, set(chain(*_picked(grid, plain))))):
        return
    wordy = [column for column in plain if _holds_words(grid, column)]
    if not wordy:
        return
    place, cell = _first(grid, wordy, lambda cell: not is_value(cell) and cell not in ("", "?"))
    problem = f"{place}: {shown(cell)} is not a number"
    if wordy[1:]:
        problem += f", nor are the words in the columns {listed(map(grid.name, wordy[1:]))}"
    hint = "make each word an input with --categories, or pick other columns with --columns"
    if roles.label is not None:
        hint += ", or make this the label with --label"
    # Words that hardly ever repeat are names or remarks, and nothing can be learnt from them.
    rest = [c for c in roles.inputs if c not in wordy or not _hardly_repeats(grid, c)]
    if 0 < len(rest) < len(roles.inputs):
        raise needing(problem, hint, columns=join_picks(map(grid.name, rest)))
    raise needing(problem, hint, categories=_as_picks(grid, roles, chosen.union(wordy)))


def _hardly_repeats(grid: Grid, column: int) -> bool:
    return len(grid.spellings(column)) > max(10, len(grid.rows) // 2)


def _as_picks(grid: Grid, roles: Roles, columns: set[int]) -> str:
    return (
        "all" if len(columns) == len(roles.inputs) else join_picks(map(grid.name, sorted(columns)))
    )


def _holds_words(grid: Grid, column: int) -> bool:
    if _are_numbers(grid, column):
        return False
    words = set(grid.spellings(column)).difference(filter(is_value, grid.spellings(column)))
    count = sum(cell in words for cell in grid.cells(column))
    return len(words) == len(grid.spellings(column)) or count > max(1, len(grid.rows) // 10)


def _are_numbers(grid: Grid, column: int) -> bool:
    cells = grid.spellings(column)
    if column in grid.declared and not all(map(is_value, cells)):
        return are_answers(cells) and sorted(map(_number, cells)) == [0, 1]
    return all(map(is_value, cells)) or are_answers(cells)


def without_missing(grid: Grid, roles: Roles, chosen: set[int], skips: bool) -> Grid:
    """Leave out the rows with a missing cell, or else refuse one that is not a category's."""
    used = [c for c in (*roles.inputs, roles.label) if c is not None and (skips or c not in chosen)]
    words = {cell for cell in set(chain(*_picked(grid, used))) if not is_value(cell)}
    gaps = {c: {w for w in words if grid.is_missing(w, c)} for c in used} if words else {}
    gaps = {column: cells for column, cells in gaps.items() if cells}
    if not gaps:
        return grid
    kept = [t for t, row in enumerate(grid.rows) if not any(row[c] in gaps[c] for c in gaps)]
    if len(kept) == len(grid.rows):
        return grid
    if skips and kept:
        return grid.only(kept)
    t = min(set(range(len(grid.rows))).difference(kept))
    column = next(column for column in gaps if grid.rows[t][column] in gaps[column])
    problem = f"{grid.place(t, column)}: the value is missing ({shown(grid.rows[t][column])})"
    hint = "fill it in or remove the row, or pick other columns with --columns"
    if kept:
        count = f"{len(grid.rows) - len(kept):,} of {len(grid.rows):,} rows"
        raise needing(
            problem, f"{hint}, or leave out {count} with --skip-missing", skip_missing=True
        )
    problem += "" if len(grid.rows) == 1 else ", and no row is whole"
    holed = {c for c in roles.inputs if c in gaps and not gaps[c].isdisjoint(grid.cells(c))}
    raise needing(problem, hint, categories=_as_picks(grid, roles, chosen | holed))


def require_one_reading(grid: Grid, numeric: Sequence[int]) -> None:
    """Refuse a plain table with a comment that may be a row, or a 1.234 that may be 1234."""
    for line, row in grid.comments.items():
        # Where the first column holds text, a row may start as a comment does.
        if 0 not in numeric and any(_may_be_data(grid, column, row[column]) for column in numeric):
            raise InputError(
                f"{grid.source}, row {line} starts as a comment does, but has the cells of a row; "
                "put its first cell in double quotes, or remove the line"
            )
    marked = [cell for cell in set(chain(*_picked(grid, numeric))) if "." in cell or "," in cell]
    doubtful = set(filter(_DECIMAL_OR_THOUSANDS.fullmatch, marked))
    certain = {"." if "." in c else "," for c in marked if c not in doubtful and is_value(c)}
    usual = certain or {"," if grid.separator == ";" else "."}
    if wrong := {cell for cell in doubtful if {cell[-4]} != usual}:
        place, cell = _first(grid, numeric, wrong.__contains__)
        raise InputError(
            f"{place}: {shown(cell)} may hold a thousands separator; "
            f"write {cell.replace(cell[-4], '')} or {cell}0"
        )


def _may_be_data(grid: Grid, column: int, cell: str) -> bool:
    if is_value(cell) or NOT_FINITE.fullmatch(cell):
        return True
    return cell in grid.cells(column) or are_answers([cell, *grid.spellings(column)])


def require_positive(grid: Grid, column: int, is_bounded: bool = False) -> None:
    """Refuse labels that are classes: words, or if `is_bounded`, a few integers not 0 and 1."""
    cells = grid.spellings(column)
    if _are_numbers(grid, column):
        whole = len(cells) <= 30 and all(_number(cell).q == 1 for cell in cells)
        if not (is_bounded and whole and any(_number(cell) not in (0, 1) for cell in cells)):
            return
        problem = f"{grid.source}: the labels are not from 0 to 1"
        other = "for real-valued labels give --transfer identity"
    elif column in grid.declared or _holds_words(grid, column):
        place, cell = _first(grid, [column], lambda cell: True)
        problem = f"{place}: the label {shown(cell)} is one of several classes, not a number"
        other = "pick another column with --label"
    else:
        return
    likely = next(filter(_SOUNDS_POSITIVE.fullmatch, cells), cells[0])
    hint = f"say which of {listed(cells)} is 1 with --positive, or {other}"
    raise needing(problem, hint, positive=exactly(likely, cells))


def exactly(label: str, labels: Sequence[str]) -> str:
    """What --positive must be, to pick just this one of the labels."""
    return label if sum(_alike(label, other) for other in labels) == 1 else f"'{label}'"


def positive_class(
    positive: str, labels: Sequence[str], grid: Grid, is_declared: bool
) -> str | None:
    """The label that --positive picks, if any. In single quotes it has to be spelt just so."""
    if positive in labels and (is_declared or positive != unquoted(positive)):
        return positive
    if positive.strip() != unquoted(positive):
        inner = positive.strip()[1:-1]
        return inner if inner in labels else None
    alike = [label for label in labels if _alike(label, positive)]
    if len(alike) > 1:
        likely = f"'{positive if positive in alike else alike[0]}'"
        raise needing(
            f"{grid.source}: the labels {listed(alike)} may be one class or several",
            f'spell them alike, or pick just one in two pairs of quotes, as --positive "{likely}"',
            positive=likely,
        )
    return alike[0] if alike else None


def _alike(one: str, other: str) -> bool:
    """Whether these may be two spellings of one thing, as 1 and 1.0 are, or Yes and yes."""
    if is_value(one) and is_value(other):
        return bool(_number(one) == _number(other))
    return folded(unquoted(one)) == folded(unquoted(other))


def python_labels(grid: Grid, column: int, classes: Mapping[str, fmpq]) -> list[fmpq]:
    """A label from Python is one of the first table's `classes`, or else a number as it stands."""
    found = {}
    for cell in grid.spellings(column):
        name = _category(cell, list(classes), grid)
        with located(_first(grid, [column], cell.__eq__)[0]):
            found[cell] = _number(cell) if name is None else classes[name]
            if cell in ("0", "1") and found[cell] != int(cell):
                raise InputError(
                    f"in the first table the label {cell} counted as {found[cell]}, so it could "
                    "mean either here; read the examples with read_table"
                )
    return list(map(found.__getitem__, grid.cells(column)))


def _require_numbers(grid: Grid, column: int) -> None:
    is_answered = _are_numbers(grid, column)
    for t, cell in enumerate(grid.cells(column)):
        if grid.is_missing(cell, column):
            raise InputError(f"{grid.place(t, column)}: the value is missing; fill it in")
        if not (is_answered or is_value(cell)):
            hint = "mend it or remove the row"
            if _THOUSANDS.fullmatch(cell):
                hint = "remove its thousands separators"
            elif t == 0 and grid.format == "csv" and not grid.names:
                hint += ", or if this row is names, give --header"
            raise InputError(
                f"{grid.place(t, column)}: {shown(cell)} is not a number such as 3, -0.25, 1e-3 "
                f"or 2/3; {hint}"
            )


@lru_cache(maxsize=1024)
def _number(cell: str) -> fmpq:
    return rational(TRUTH.get(cell.lower()) or ANSWERS.get(cell.lower()) or cell.replace(",", "."))


def _picked(grid: Grid, columns: Sequence[int]) -> list[Row]:
    start = columns[0] if columns else 0
    if list(columns) == list(range(start, end := start + len(columns))):  # quick, and usual
        return [row[start:end] for row in grid.rows]
    return [[row[column] for column in columns] for row in grid.rows]


def _first(grid: Grid, columns: Sequence[int], is_it: Callable[[str], bool]) -> tuple[str, str]:
    """The place and the text of the first such cell."""
    cells = ((t, c, row[c]) for t, row in enumerate(grid.rows) for c in columns)
    t, column, cell = next(
        ((t, c, cell) for t, c, cell in cells if is_it(cell)), (0, columns[0], "?")
    )
    return grid.place(t, column), cell
