"""A table's exact examples, and the scale that makes its inputs fit a learner."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import lcm

from flint import fmpq
from gmpy2 import remove

from exactdepth2 import limits
from exactdepth2.data.grid import Grid
from exactdepth2.data.layout import Layout, Roles, Scale
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.rationals import brief, fraction, rational, text

_LONGEST_FACTOR = 60
"""Characters in a factor that we ask users to type."""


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
    like: Layout | None = field(compare=False, default=None)
    """The earlier table's layout, if this one was read by it."""

    def __len__(self) -> int:
        return len(self.patterns)

    @property
    def xs(self) -> list[list[Fraction]]:
        """In the table's own units, which are those that its learner takes."""
        return [[fraction(value / self.scale) for value in x] for x in self.patterns]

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
        columns = zip(self.roles.inputs, self.layout.categories, strict=True)
        return [c for c, own in columns for _ in range(1 if own is None else len(own))][input]

    def __repr__(self) -> str:
        return f"<Table {self}>"

    def __str__(self) -> str:
        grid, (inputs, label, _) = self.grid, self.roles

        def name(column: int) -> str:
            return shown(grid.name(column))[1:-1]

        said = f"{self.source}: {_counted(len(self), 'row')}"
        if grid.skipped:
            said += f" ({grid.skipped:,} more left out for missing values)"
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


def read_scale(given: object) -> Scale:
    if isinstance(given, str) and given.strip().lower() == "auto":
        return "auto"
    factor = rational(given, "the scale")
    if factor == 0:
        raise InputError("a scale of 0 would erase the inputs")
    if len(text(factor)) > limits.NUMBER_DIGITS:  # or a saved learner could not be read again
        raise LimitError(f"the scale is past the limit of {limits.NUMBER_DIGITS:,} digits")
    return factor


def least_power_of_ten(values: Iterable[fmpq]) -> int | None:
    """The least of 1, 10, 100, … that makes every value an integer, if any does.

    >>> least_power_of_ten([fmpq(3, 2), fmpq(1, 8)]), least_power_of_ten([fmpq(1, 3)])
    (1000, None)
    """
    exponent = 0
    for denominator in {int(value.q) for value in values}:
        odd, twos = remove(denominator, 2)
        rest, fives = remove(odd, 5)
        if rest != 1:
            return None
        exponent = max(exponent, twos, fives)
    return int(10**exponent)


def auto_scale(table: Table) -> Scale:
    """The factor that the scale "auto" stands for."""
    if power := least_power_of_ten(table.values):
        return read_scale(power)
    entry = _first(table, lambda value: not least_power_of_ten([value]))
    raise InputError(f"{entry} is not an integer at any power of ten", _to_integers(table))


def require_integers(table: Table, P: int | None = None) -> None:
    """Refuse inputs past P, or that are not all integers; then name one factor that mends them."""
    if entry := _first(table, lambda value: value.q != 1):
        raise InputError(f"{entry} is not an integer", _to_integers(table))
    if P is not None and (entry := _first(table, lambda value: abs(value) > P)):
        raise InputError(f"{entry} is outside P = {brief(P)}", "raise the range with `range`")


def require_neuron_inputs(table: Table, takes: Callable[[fmpq], bool], needed: str) -> None:
    if entry := _first(table, lambda value: not takes(value)):
        largest = max(table.values, key=abs)
        advice = "no one factor mends them all, so change the inputs or leave out `neuron`"
        if all(takes(value / largest) for value in table.values):
            advice = _advice(table.scale / largest, "divide the inputs by the largest first")
        raise InputError(f"{entry} is not {needed}, as the neuron's inputs must be", advice)


def _first(table: Table, is_wrong: Callable[[fmpq], bool]) -> str | None:
    """The start of a message about the first wrong input, if there is one."""
    if not any(map(is_wrong, table.values)):
        return None
    rows = enumerate(table.patterns)
    t, i = next((t, i) for t, row in rows for i, value in enumerate(row) if is_wrong(value))
    times = "" if table.scale == 1 else f" times {brief(table.scale)}"
    return f"{table.place(t, i)}: {table.written(t, i)}{times}"


def integer_factor(table: Table) -> fmpq | None:
    """A scale that makes all inputs integers, unless it is too long to type."""
    if not (factor := least_power_of_ten(table.values)):
        factor = 1
        for value in table.values:
            if (factor := lcm(factor, int(value.q))) > 10**_LONGEST_FACTOR:
                break
    return table.scale * factor if factor <= 10**_LONGEST_FACTOR else None


def _to_integers(table: Table) -> str:
    return _advice(integer_factor(table), "round the inputs to fewer digits first")


def _advice(factor: fmpq | None, otherwise: str) -> str:
    if factor is None or factor.height_bits() > 4 * _LONGEST_FACTOR:
        return otherwise
    return f"multiply the inputs first, as `scale={factor}` does"
