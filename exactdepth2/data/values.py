"""What the cells of the picked columns stand for: numbers, categories, classes, or nothing."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain

from flint import fmpq
from msgspec.structs import replace

from exactdepth2 import limits
from exactdepth2.data.grid import (
    ANSWERS,
    TRUTH,
    Grid,
    TableError,
    folded,
    is_datum,
    is_value,
    join_picks,
    listed,
    require_cells,
    unquoted,
)
from exactdepth2.data.layout import Layout, Roles
from exactdepth2.errors import InputError, LimitError, located, shown
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ONE
from exactdepth2.rationals import rational

_SAVED_FLOAT = re.compile(r"-?\d\.\d{18}e[-+]\d+")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’_\s]\d{3})+([.,]\d+)?")
_AMOUNT = re.compile(_THOUSANDS.pattern + r"|-?[$€£] ?-?[\d.,]+|-?[\d.,]+ ?[%€]")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def number(cell: str) -> fmpq:
    word = cell.lower()
    return plain_number(TRUTH.get(word) or ANSWERS.get(word) or cell.replace(",", "."))


@lru_cache(maxsize=1024)
def plain_number(cell: str) -> fmpq:
    """One that needs no other cell to be understood: no word, and nothing with a comma."""
    # numpy.savetxt writes the float 0.9 as 9.000000000000000222e-01. It means what that float does.
    if _SAVED_FLOAT.fullmatch(cell) and f"{float(cell):.18e}" == cell:
        return rational(float(cell))
    return rational(cell)


def numbers(grid: Grid, columns: Sequence[int], scale: fmpq = ONE) -> list[Pattern]:
    """Each row's numbers in these columns. Equal cells share one number."""
    rows = grid.picked(columns)
    counts, found, digits = Counter(chain(*rows)), {}, 0
    if not all(map(is_value, counts)):
        for column in columns:
            _require_numbers(grid, column)
    for cell, count in counts.items():
        try:
            found[cell] = number(cell) * scale
            digits += count * (found[cell].height_bits() * 3 // 10)
            if digits > limits.TABLE_DIGITS:
                raise LimitError(
                    f"the table is past the limit of {limits.TABLE_DIGITS:,} digits in all; "
                    "round or rescale its numbers"
                )
        except (InputError, LimitError):
            with located(grid.first(columns, [cell])[0]):
                raise
    return [tuple(map(found.__getitem__, row)) for row in rows]


def patterns(grid: Grid, inputs: Sequence[int], layout: Layout) -> tuple[list[Pattern], list[str]]:
    """Each row's inputs, and a note for each column with a value that is none of its categories."""
    columns, on, off = list(zip(inputs, layout.categories, strict=True)), layout.factor, fmpq(0)
    plain = numbers(grid, [column for column, values in columns if values is None], on)
    if len(plain[0]) == len(columns):
        return plain, []
    require_cells(len(plain) * layout.inputs, grid.source)
    parts: list[Sequence[Pattern]] = []
    notes, singles = [], zip(*plain, strict=True)
    for column, values in columns:
        if values is None:
            parts.append(list(zip(next(singles))))
            continue
        cells = grid.cells(column)
        names = {cell: category_of(cell, values, grid) for cell in dict.fromkeys(cells)}
        codes = {cell: tuple([on if v == names[cell] else off for v in values]) for cell in names}
        parts.append([codes[cell] for cell in cells])
        keys = Counter(map(loosely, values))
        unseen = [cell for cell in names if names[cell] is None and not grid.is_missing(cell)]
        if respelt := [cell for cell in unseen if loosely(cell) in keys]:
            place, cell = grid.first([column], respelt)
            raise InputError(
                f"{place}: {shown(cell)} may be a new category, or one of {listed(values)}; "
                "spell it as the first table did, or rename it"
            )
        if unseen:
            notes.append(
                f"Note: in {grid.source}, column {shown(grid.name(column))} has values that the "
                f"learner has not seen, which set none of its inputs: {listed(unseen)}."
            )
        if column not in grid.declared and (alike := [v for v in values if keys[loosely(v)] > 1]):
            notes.append(f"Note: {listed(alike)} look alike, but each is a category of its own.")
    return [tuple(chain(*row)) for row in zip(*parts, strict=True)], notes


def category_of(cell: str, values: Sequence[str], grid: Grid) -> str | None:
    if cell in values:
        return cell
    is_unspelt = grid.format == "python" and is_value(cell)  # 1.0 and True come to us as "1"
    alike = [value for value in values if is_unspelt and loosely(value) == loosely(cell)]
    return alike[0] if len(alike) == 1 else None


def loosely(cell: str) -> str:
    """What two spellings of one thing share, such as 1 and 1.0, or Yes and yes."""
    return str(number(cell)) if is_value(cell) else folded(unquoted(cell))


def are_numbers(grid: Grid, column: int) -> bool:
    """Words are numbers if they are only yes and no, or only t and f. ARFF must declare both."""
    cells = grid.spellings(column)
    if all(map(is_value, cells)):
        return True
    words = {cell.lower() for cell in cells}
    are_answers = words <= {"y", "yes", "n", "no"} or words <= {"t", "f", *TRUTH}
    return are_answers and (column not in grid.declared or sorted(map(number, cells)) == [0, 1])


def holds_words(grid: Grid, column: int) -> bool:
    """Whether a column is meant to hold words. A few among many numbers are typos."""
    if are_numbers(grid, column):
        return False
    cells = grid.spellings(column)
    words = {cell for cell in cells if not (is_value(cell) or _AMOUNT.fullmatch(cell))}
    count = sum(cell in words for cell in grid.cells(column))
    return column in grid.declared or len(words) == len(cells) or count > 1 + len(grid.rows) // 10


def category_columns(grid: Grid, inputs: Sequence[int], picked: str | None) -> set[int]:
    """Those that --categories names, and those that ARFF declares to be more than a number."""
    if picked is not None and picked.lower() == "all":
        return set(inputs)
    named = set() if picked is None else set(grid.find_all(picked, "--categories"))
    if others := named.difference(inputs):
        raise InputError(
            f"{grid.source}: --categories picks {listed(map(grid.name, others))}, which is not an "
            "input; leave it out"
        )
    return named.union(c for c in inputs if c in grid.declared and not are_numbers(grid, c))


def categories_of(grid: Grid, column: int) -> tuple[str, ...]:
    if not (values := grid.spellings(column)):
        raise InputError(f"{grid.place(0, column)}: the column is empty; leave it out")
    if column not in grid.declared:
        values.sort(key=number if all(map(is_value, values)) else None)
    return tuple(values)


def require_no_words(grid: Grid, roles: Roles, chosen: set[int]) -> None:
    """Refuse at once all the columns of words that are not `chosen` as categories."""
    plain = [column for column in roles.inputs if column not in chosen]
    words = _words(grid, plain)
    if not (wordy := [column for column in plain if words and holds_words(grid, column)]):
        return
    place, cell = grid.first(wordy[:1], words.intersection(grid.spellings(wordy[0])))
    problem = f"{place}: {shown(cell)} is not a number"
    if wordy[1:]:
        problem += f", nor are the words in {listed(map(grid.name, wordy[1:]))}"
    hint = "make each word an input with --categories, or pick other columns with --columns"
    if roles.label is not None:
        hint += ", or make this the label with --label"
    # Words that hardly ever repeat are names or remarks, and nothing can be learnt from them.
    most = max(10, len(grid.rows) // 2)
    rest = [c for c in roles.inputs if c not in wordy or len(grid.spellings(c)) <= most]
    if 0 < len(rest) < len(roles.inputs):
        raise TableError(problem, hint, columns=join_picks(map(grid.name, rest)))
    wanted = sorted(chosen.union(wordy))
    picks = "all" if len(wanted) == len(roles.inputs) else join_picks(map(grid.name, wanted))
    raise TableError(problem, hint, categories=picks)


def without_missing(
    grid: Grid, roles: Roles, chosen: set[int], skips: bool, is_first: bool
) -> Grid:
    """Leave out the rows with a missing cell, or else refuse one that is not a category's."""
    used = [c for c in (*roles.inputs, roles.label) if c is not None and (skips or c not in chosen)]
    if not (missing := set(filter(grid.is_missing, _words(grid, used)))):
        return grid
    kept = [t for t, row in enumerate(grid.picked(used)) if missing.isdisjoint(row)]
    if skips and kept:
        return grid.only(kept)
    place, cell = grid.first(used, missing)
    problem, count = f"{place}: the value is missing ({shown(cell)})", len(grid.rows)
    hint = "fill it in or remove the row, or pick other columns with --columns"
    if kept:
        hint += f", or leave out {count - len(kept):,} of the {count:,} rows with --skip-missing"
        raise TableError(problem, hint, skip_missing=True)
    holes = {c: sum(cell in missing for cell in grid.cells(c)) for c in used}
    rest = [c for c in roles.inputs if 2 * holes.get(c, 0) < max(holes.values())]
    if not (rest and is_first):
        raise TableError(problem, hint)
    raise TableError(
        f"{problem}, and no row is whole", hint, columns=join_picks(map(grid.name, rest))
    )


def require_one_reading(grid: Grid, numeric: Sequence[int]) -> None:
    """Refuse a table with a comment that may be a row, or with a 1.234 that may be 1234."""
    for line, row in grid.comments.items():
        # Where the first column holds text, a row may start as a comment does.
        if 0 not in numeric and any(_may_be_data(row[c], grid.cells(c)) for c in numeric):
            raise InputError(
                f"{grid.source}, row {line} starts as a comment does, but has the cells of a row; "
                "put its first cell in double quotes, or remove the line"
            )
    marked = [cell for cell in set(chain(*grid.picked(numeric))) if "." in cell or "," in cell]
    if not (doubtful := set(filter(_DECIMAL_OR_THOUSANDS.fullmatch, marked))):
        return
    certain = {"." if "." in c else "," for c in marked if c not in doubtful and is_value(c)}
    usual = certain or {"," if grid.separator == ";" else "."}
    if wrong := {cell for cell in doubtful if {cell[-4]} != usual}:
        place, cell = grid.first(numeric, wrong)
        raise InputError(
            f"{place}: {shown(cell)} may hold a thousands separator; "
            f"write {cell.replace(cell[-4], '')} or {cell}0"
        )


def _may_be_data(cell: str, column: Collection[str]) -> bool:
    return is_datum(cell) and not (cell.lower() in ANSWERS and any(map(is_value, column)))


def _words(grid: Grid, columns: Sequence[int]) -> set[str]:
    return {cell for cell in set(chain(*grid.picked(columns))) if not is_value(cell)}


def _require_numbers(grid: Grid, column: int) -> None:
    are_answers = are_numbers(grid, column)
    for t, cell in enumerate(grid.cells(column)):
        if not (is_value(cell) or (are_answers and cell.lower() in ANSWERS)):
            hint = "mend it or remove the row"
            if _AMOUNT.fullmatch(cell):
                hint = "remove its thousands separators, or its unit"
            elif t == 0 and grid.format == "csv" and not grid.names:
                hint += ", or if this row is names, give --header"
            raise InputError(
                f"{grid.place(t, column)}: {shown(cell)} is not a number such as 3, -0.25, 1e-3 "
                f"or 2/3; {hint}"
            )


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
    raise TableError(problem, hint, positive=_exactly(likely, cells))


def _positive_class(positive: str, classes: Sequence[str], is_declared: bool = False) -> str | None:
    """The class that --positive picks, if any. In single quotes it has to be spelt just so."""
    if is_declared and positive in classes:
        return positive
    if positive != unquoted(positive):
        return next((label for label in (positive[1:-1], positive) if label in classes), None)
    alike = [label for label in classes if loosely(label) == loosely(positive)]
    if len(alike) > 1:
        raise TableError(
            f"the labels {listed(alike)} may be one class or several",
            "spell them alike, or to pick just one, give it to --positive in single quotes",
            positive=f"'{positive if positive in alike else alike[0]}'",
        )
    return alike[0] if alike else None


def read_classes(
    grid: Grid, column: int, layout: Layout, positive: str
) -> tuple[list[fmpq], Layout, list[str]]:
    """The labels, the layout with the classes met so far, and any note."""
    if grid.format == "python" and grid.has_own_label:
        return _from_python(grid, column, layout.classes or [positive], positive), layout, []
    own, is_declared = grid.spellings(column), column in grid.declared and not layout.classes
    classes = tuple(dict.fromkeys([*layout.classes, *own]))
    one = _positive_class(positive, classes, is_declared)
    rest, flag = [label for label in classes if label != one], f"--positive {shown(positive)}"
    absent, notes = f"no label in {grid.source} is {flag}", []
    if len(own) > 1 and one not in own and set(own).isdisjoint(layout.classes):
        remedy = "spell them as the first table did" if layout.classes else "give one of"
        raise InputError(f"{absent}; {remedy} {listed(layout.classes or own)}")
    if one is None:
        notes.append(f"Warning: {absent}, so all count as 0; the label found is {listed(rest)}.")
    elif len(rest) > 1:  # a misspelt label would pass for one more class
        notes.append(f"Note: {flag} is 1, and {listed(rest)} are 0.")
    if positive in classes and is_declared:  # later tables are read without its declaration
        positive = _exactly(positive, classes)
    labels = fmpq(0), fmpq(1)
    layout = replace(layout, positive=positive, classes=classes)
    return [labels[row[column] == one] for row in grid.rows], layout, notes


def _exactly(label: str, classes: Sequence[str]) -> str:
    """What --positive must be, to pick just this one of the classes."""
    return label if list(map(loosely, classes)).count(loosely(label)) == 1 else f"'{label}'"


def _from_python(grid: Grid, column: int, classes: Sequence[str], positive: str) -> list[fmpq]:
    """A label is one of the first table's classes, or else a number as it stands."""
    one, labels = _positive_class(positive, classes), []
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
