"""A table's exact examples, made from its cells: as the flags say, or as a first table was."""

import dataclasses
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from flint import fmpq
from msgspec.structs import replace

from exactdepth2.data import values
from exactdepth2.data.grid import Grid, are_numbered, unquoted
from exactdepth2.data.layout import Layout, Picks, Roles, changed, first_roles, later_roles
from exactdepth2.data.scales import Scale, auto_scale
from exactdepth2.errors import InputError, shown
from exactdepth2.paper.algorithm import Pattern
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
    like: Layout | None = field(compare=False, default=None)
    """The earlier table's layout, if this one was read by it."""

    def __len__(self) -> int:
        return len(self.patterns)

    @property
    def xs(self) -> list[list[Fraction]]:
        return [list(map(fraction, x)) for x in self.patterns]

    @property
    def ys(self) -> list[Fraction]:
        return list(map(fraction, self.labels))

    @cached_property
    def values(self) -> list[fmpq]:
        """The inputs, with few repeats: cells that were written alike are one object."""
        return list({id(value): value for x in self.patterns for value in x}.values())

    @property
    def source(self) -> str:
        return self.grid.source

    @property
    def scale(self) -> fmpq:
        return self.layout.factor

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
        if len(self.roles.inputs) == len(self.patterns[0]):
            return self.roles.inputs[input]
        columns = zip(self.roles.inputs, self.layout.categories, strict=True)
        return [c for c, own in columns for _ in range(1 if own is None else len(own))][input]

    def __repr__(self) -> str:
        return f"<Table {self}>"

    def __str__(self) -> str:
        grid, (inputs, label, _) = self.grid, self.roles

        def name(column: int) -> str:
            return shown(grid.name(column))[1:-1]

        said = f"{self.source}: {_counted(len(self), 'row')}"
        if self.skipped:
            said += f" ({self.skipped:,} more left out for missing values)"
        said += f"; {_counted(self.layout.inputs, 'input')} from "
        if len(inputs) > 6:
            said += f"columns {name(inputs[0])}, {name(inputs[1])}, ..., {name(inputs[-1])}"
        else:
            said += ("columns " if inputs[1:] else "column ") + ", ".join(map(name, inputs))
        if label is None:
            return said
        said += f"; label in column {name(label)}" if label in grid.candidates else "; the label"
        ones = (row[label] for row, y in zip(grid.rows, self.labels, strict=True) if y == 1)
        one = next(ones, self.layout.positive or "")
        if self.layout.positive is None and not one.isalpha():
            return f"{said}, as a number"
        return f"{said}, with {shown(one)} as 1"


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def table_of(grid: Grid, picks: Picks, like: Layout | None, labelled: bool) -> Table:
    if like is None:
        return _first_table(grid, picks, labelled)
    return dataclasses.replace(_table_like(grid, picks, like, labelled), like=like)


def _table_like(grid: Grid, picks: Picks, like: Layout, labelled: bool) -> Table:
    if isinstance(picks.scale, fmpq) and picks.scale != like.factor:
        raise InputError(
            f"the learner was saved with scale = {shown(text(like.factor))}, not "
            f"{shown(text(picks.scale))}; a learner's settings cannot change, so leave that one out"
        )
    # A learner that has met only bare patterns takes its columns from the first table with more.
    is_bare = like.format in ("python", None) and not (like.names or like.flags or like.positive)
    if labelled and is_bare and (grid.names or grid.format != "python"):
        table = _first_table(grid, picks._replace(scale=like.scale), labelled)
        if table.layout.inputs != like.inputs:
            raise InputError(
                f"{grid.source} has {table.layout.inputs} inputs, but the learner has {like.inputs}"
            )
        return table
    if grid.format == "python" and any(like.categories) and _is_encoded(grid, like):
        encoded = replace(
            like, categories=(None,) * like.inputs, columns=like.names, positions=None
        )
        return dataclasses.replace(_later_table(grid, picks, encoded, labelled), layout=like)
    return _later_table(grid, picks, like, labelled)


def rescaled(table: Table, scale: Scale) -> Table:
    """A table that has no scale, with one."""
    if isinstance(scale, str):
        scale = auto_scale(table)
    return _table(table.grid, table.roles, replace(table.layout, scale=scale), table.skipped)


def _is_encoded(grid: Grid, like: Layout) -> bool:
    """Whether patterns from Python have the 0/1 inputs themselves, in place of the categories."""
    if grid.names and not are_numbered(grid.names[: len(grid.candidates)]):
        return set(like.names or ()) <= set(grid.names)
    return len(grid.candidates) == like.inputs != len(like.categories)


def _first_table(whole: Grid, picks: Picks, labelled: bool) -> Table:
    roles = inputs, label, _ = first_roles(whole, picks, labelled)
    chosen = values.category_columns(whole, inputs, picks.categories)
    values.require_no_words(whole, roles, chosen)
    grid = values.without_missing(whole, roles, chosen, bool(picks.skip_missing), is_first=True)
    if label is not None and picks.positive is None:
        values.require_positive(grid, label)
    layout = Layout(
        categories=tuple([values.categories_of(grid, c) if c in chosen else None for c in inputs]),
        columns=tuple([grid.names[column] for column in inputs]) if grid.names else None,
        positions=tuple(inputs),
        width=grid.width,
        label=(grid.names[label] or None) if grid.names and label is not None else None,
        label_position=label,
        positive=picks.positive if labelled else None,
        scale=None if isinstance(picks.scale, str) else picks.scale,
        format=grid.format,
        separator=grid.separator,
        flags={name: given for name in _KEPT_FLAGS if (given := getattr(picks, name)) is not None},
    )
    table = _table(grid, roles, layout, len(whole.rows) - len(grid.rows))
    return rescaled(table, "auto") if isinstance(picks.scale, str) else table


def _later_table(whole: Grid, picks: Picks, like: Layout, labelled: bool) -> Table:
    roles = inputs, label, _ = later_roles(whole, like, picks, labelled)
    chosen = {c for c, own in zip(inputs, like.categories, strict=True) if own is not None}
    is_new = picks.categories not in (None, like.flags.get("categories"))
    if is_new and values.category_columns(whole, inputs, picks.categories) != chosen:
        raise changed("categories", like.flags.get("categories"), picks.categories)
    # Python's results must match its rows one for one.
    skips = picks.skip_missing or (whole.format != "python" and like.flags.get("skip_missing"))
    grid = values.without_missing(whole, roles, chosen, bool(skips), is_first=False)
    layout = like
    if picks.positive is not None and picks.positive != like.positive:
        if not _picks_the_same(like, picks.positive):
            raise changed("positive", like.positive, picks.positive)
        if like.positive is None or picks.positive != unquoted(picks.positive):  # it says more
            layout = replace(like, positive=picks.positive)
    if label is not None and grid.names and grid.format != "libsvm":  # names last from now on
        names = like.columns or tuple([grid.names[column] for column in inputs])
        layout = replace(layout, columns=names, label=like.label or grid.names[label] or None)
    table = _table(grid, roles, layout, len(whole.rows) - len(grid.rows))
    is_by_position = grid.format in ("csv", "arff") and not (grid.names and like.columns)
    if is_by_position and not labelled and grid.width > len(inputs):
        table.notes.append(
            f"Note: {grid.source} has the columns of the first table, so the same ones are its "
            "inputs, and its label is not used."
        )
    return table


def _picks_the_same(like: Layout, positive: str) -> bool:
    if like.positive is None:
        return like.format in ("python", None)  # such a learner's labels may have been classes
    met = like.classes or [unquoted(like.positive)]
    before, now = (values.positive_class(p, met, True) for p in (like.positive, positive))
    return before == now and now is not None


def _table(grid: Grid, roles: Roles, layout: Layout, skipped: int) -> Table:
    inputs, label, mass = roles
    if grid.format != "python":
        plain = [c for c, own in zip(inputs, layout.categories, strict=True) if own is None]
        others = [mass, label] if layout.positive is None else [mass]
        values.require_one_reading(grid, plain + [c for c in others if c is not None])
    patterns, notes = values.patterns(grid, inputs, layout)

    def numbers(column: int | None) -> list[fmpq]:
        return [] if column is None else [value for (value,) in values.numbers(grid, [column])]

    if label is None or layout.positive is None:
        ys = numbers(label)
    else:
        ys, layout, more = values.read_classes(grid, label, layout, layout.positive)
        notes += more
    return Table(patterns, ys, numbers(mass), layout, notes, grid, roles, skipped)
