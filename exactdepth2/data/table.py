"""A table's exact examples, made from its cells: as the flags say, or as a first table was."""

from dataclasses import dataclass, field
from fractions import Fraction

from flint import fmpq
from msgspec.structs import replace

from exactdepth2.data import values
from exactdepth2.data.columns import Picks, Roles, changed, first_roles, later_roles
from exactdepth2.data.grid import Grid, listed
from exactdepth2.data.layout import Layout
from exactdepth2.data.scales import auto_scale
from exactdepth2.errors import InputError, shown
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ONE
from exactdepth2.rationals import brief, fraction, text

_KEPT_FLAGS = ("label", "columns", "categories", "header", "skip_missing")


@dataclass(frozen=True, repr=False)
class Table:
    """Exact examples, which any call takes in place of `xs, ys`. `str` says how they were read."""

    patterns: list[Pattern]
    """Multiplied by the scale."""
    labels: list[fmpq]
    """Empty in a table of points or queries."""
    masses: list[fmpq]
    layout: Layout
    """Give it as `like`, to read another table in the same way."""
    notes: list[str] = field(compare=False)
    """Sentences on choices that may not be what was meant."""
    grid: Grid = field(compare=False)
    roles: Roles = field(compare=False)
    skipped: int = field(compare=False)
    one: str | None = field(compare=False)
    """The class that counts as 1."""

    def __len__(self) -> int:
        return len(self.patterns)

    @property
    def xs(self) -> list[list[Fraction]]:
        return [list(map(fraction, x)) for x in self.patterns]

    @property
    def ys(self) -> list[Fraction]:
        return list(map(fraction, self.labels))

    @property
    def source(self) -> str:
        return self.grid.source

    @property
    def scale(self) -> fmpq:
        return self.layout.factor

    # Until their callers have moved:
    inputs = property(lambda self: self.patterns)
    names = property(lambda self: self.layout.names)
    input_names = property(lambda self: range(self.layout.inputs))

    def place(self, row: int, input: int | None) -> str:
        """Where the user finds `patterns[row][input]`, or with None `labels[row]`."""
        column = self.roles.label if input is None else self._column(input)
        return self.grid.place(row, column or 0)

    def mass_place(self, row: int) -> str:
        return self.grid.place(row, self.roles.mass or 0)

    def written(self, row: int, input: int) -> str:
        """`patterns[row][input]` as the user gave it, for a message."""
        if self.grid.format == "python":
            return brief(self.patterns[row][input] / self.scale)
        return shown(self.grid.rows[row][self._column(input)])

    def _column(self, input: int) -> int:
        columns = zip(self.roles.inputs, self.layout.categories, strict=True)
        return [c for c, own in columns for _ in range(1 if own is None else len(own))][input]

    def __repr__(self) -> str:
        return f"<Table {self}>"

    def __str__(self) -> str:
        grid, (inputs, label, _), N = self.grid, self.roles, self.layout.inputs

        def name(column: int) -> str:
            return shown(grid.name(column))[1:-1]

        said = f"{self.source}: {_counted(len(self), 'row')}"
        if self.skipped:
            said += f" ({self.skipped:,} more left out for missing values)"
        names = list(map(name, inputs if len(inputs) <= 6 else [*inputs[:2], inputs[-1]]))
        if len(inputs) > 6:
            names.insert(2, "...")
        noun = "column" if len(inputs) == 1 else "columns"
        said += f"; {_counted(N, 'input')} from {noun} {', '.join(names)}"
        if label is None:
            return said
        said += (
            "; the label" if label not in grid.candidates else f"; label in column {name(label)}"
        )
        if self.layout.positive is None:
            return f"{said}, as a number" if self.one is None else f"{said}, with {self.one!r} as 1"
        return f"{said}, with {shown(self.one or self.layout.positive)} as 1"


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def table_of(grid: Grid, picks: Picks, like: Layout | None, labelled: bool) -> Table:
    if like is None:
        return _first_table(grid, picks, labelled)
    if isinstance(picks.scale, fmpq) and picks.scale != like.factor:
        raise InputError(
            f"the learner was saved with scale = {text(like.factor)!r}, not "
            f"{shown(text(picks.scale))}; a learner's settings cannot change, so leave that one out"
        )
    # A learner that has met only bare patterns takes its columns from the first table with more.
    is_bare = like.format in ("python", None) and not (like.columns or like.flags or like.positive)
    if labelled and is_bare and (grid.names or grid.format != "python"):
        table = _first_table(grid, picks._replace(scale=like.scale), labelled)
        if table.layout.inputs != like.inputs:
            raise InputError(
                f"{grid.source} has {table.layout.inputs} inputs, but the learner has "
                f"{like.inputs}; pick those with --columns and --label"
            )
        return table
    return _later_table(grid, picks, like, labelled)


def _first_table(whole: Grid, picks: Picks, labelled: bool) -> Table:
    roles = inputs, label, _ = first_roles(whole, picks, labelled)
    chosen = values.category_columns(whole, inputs, picks.categories)
    values.require_no_words(whole, roles, chosen)
    grid = values.without_missing(whole, roles, chosen, bool(picks.skip_missing))
    categories = tuple(values.categories_of(grid, c) if c in chosen else None for c in inputs)
    if not any(own != () for own in categories):
        raise InputError(f"{grid.source} has no value in any input; fill some in")
    names = grid.names
    flags = {name: getattr(picks, name) for name in _KEPT_FLAGS}
    layout = Layout(
        categories,
        tuple(names[column] for column in inputs) if names else None,
        tuple(inputs),
        grid.width,
        names[label] or None if names and label is not None else None,
        label,
        picks.positive if labelled else None,
        scale=picks.scale if isinstance(picks.scale, fmpq) else None,
        format=grid.format,  # type: ignore[arg-type]
        flags={name: given for name, given in flags.items() if given is not None},
    )
    if label is not None and picks.positive is None:
        values.require_positive(grid, label)
    table = _table(grid, roles, layout, len(whole.rows))
    if isinstance(picks.scale, str):
        scale = auto_scale(table.patterns, table.place, table.written)
        return _table(grid, roles, replace(layout, scale=scale), len(whole.rows))
    return table


def _later_table(whole: Grid, picks: Picks, like: Layout, labelled: bool) -> Table:
    roles = later_roles(whole, like, picks, labelled)
    columns = zip(roles.inputs, like.categories, strict=True)
    chosen = {column for column, own in columns if own is not None}
    if picks.categories not in (None, like.flags.get("categories")):
        if values.category_columns(whole, roles.inputs, picks.categories) != chosen:
            raise changed("categories", like.flags.get("categories"), picks.categories)
    # Python's results must match its rows one for one.
    skips = picks.skip_missing or (whole.format != "python" and like.flags.get("skip_missing"))
    grid = values.without_missing(whole, roles, chosen, bool(skips))
    layout = like
    if roles.label is not None and picks.positive not in (None, like.positive):
        layout = replace(like, positive=picks.positive)
        met = [*like.classes, *grid.spellings(roles.label)]
        if not _agree(like, str(picks.positive), list(dict.fromkeys(met)), grid):
            raise changed("positive", like.positive, picks.positive)
    if roles.label is not None and grid.names and grid.format != "libsvm":
        names = like.columns or tuple(grid.names[column] for column in roles.inputs)
        layout = replace(layout, columns=names, label=like.label or grid.names[roles.label] or None)
    table = _table(grid, roles, layout, len(whole.rows))
    if not labelled and grid.width == like.width and not (grid.names and like.columns):
        if like.label_position is not None and grid.format != "python":
            table.notes.append(
                f"Note: {grid.source} has as many columns as the first table, so the same ones "
                "are its inputs, and its label is not used."
            )
    return table


def _agree(like: Layout, positive: str, classes: list[str], grid: Grid) -> bool:
    """Whether another --positive picks the class that the first table's did."""
    if like.positive is None:
        return like.format in ("python", None)  # their labels may have been classes once
    before, now = (values.positive_class(p, classes, grid, True) for p in (like.positive, positive))
    return before == now and now is not None


def _table(grid: Grid, roles: Roles, layout: Layout, rows_given: int) -> Table:
    inputs, label, mass = roles
    numeric = [c for c, own in zip(inputs, layout.categories, strict=True) if own is None]
    others = [mass] if layout.positive is not None else [mass, label]
    if grid.format != "python":
        values.require_one_reading(grid, numeric + [c for c in others if c is not None])
    patterns, notes = values.patterns(grid, inputs, layout.categories, layout.factor)
    masses = [] if mass is None else [value for (value,) in values.numbers(grid, [mass])]
    labels, one = list[fmpq](), None
    if label is not None and layout.positive is None:
        labels = [value for (value,) in values.numbers(grid, [label])]
        said = (row[label] for row, y in zip(grid.rows, labels, strict=True) if y == 1)
        one = word if (word := next(said, "")).isalpha() else None
    elif label is not None and layout.positive is not None:
        labels, one, layout = _classes(grid, label, layout, layout.positive, notes)
    skipped = rows_given - len(patterns)
    return Table(patterns, labels, masses, layout, notes, grid, roles, skipped, one)


def _classes(
    grid: Grid, column: int, layout: Layout, positive: str, notes: list[str]
) -> tuple[list[fmpq], str | None, Layout]:
    """The labels, the class that is 1, and the layout with the classes met."""
    is_declared, zero = column in grid.declared, fmpq(0)
    if grid.format == "python" and grid.has_own_label:
        known = layout.classes or (positive,)
        one = values.positive_class(positive, known, grid, False)
        return values.python_labels(grid, column, {c: fmpq(c == one) for c in known}), one, layout
    own = grid.spellings(column)
    classes = list(dict.fromkeys([*layout.classes, *own]))
    one = values.positive_class(positive, classes, grid, is_declared)
    rest, flag = [label for label in classes if label != one], f"--positive {shown(positive)}"
    absent = f"no label in {grid.source} is {flag}"
    is_foreign = len(own) > 1 and one not in own and set(own).isdisjoint(layout.classes)
    if is_foreign:
        raise InputError(f"{absent}; give one of {listed(own)}, or spell the labels as at first")
    if one is None:
        notes.append(f"Warning: {absent}, so all count as 0; the label found is {listed(rest)}.")
    elif len(rest) > 1:  # a misspelt label would pass for one more class
        notes.append(f"Note: {flag} is 1, and {listed(rest)} are 0.")
    if one is not None and is_declared:  # so that a later table without declarations agrees
        positive = values.exactly(one, classes)
    labels = [ONE if row[column] == one else zero for row in grid.rows]
    return labels, one, replace(layout, positive=positive, classes=tuple(classes))
