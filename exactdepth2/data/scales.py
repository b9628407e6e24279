"""The scale of a table: the factor that makes its inputs fit a learner."""

from collections.abc import Callable, Iterable
from math import lcm
from typing import TYPE_CHECKING, Literal, TypeAlias, cast

from flint import fmpq
from gmpy2 import remove

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError
from exactdepth2.rationals import brief, rational, text

if TYPE_CHECKING:
    from exactdepth2.data.table import Table

Scale: TypeAlias = fmpq | Literal["auto"]

_LONGEST_FACTOR = 60
"""Characters in a factor that we ask users to type."""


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


def auto_scale(table: "Table") -> fmpq:
    """The factor that the scale "auto" stands for."""
    if power := least_power_of_ten(table.values):
        return cast(fmpq, read_scale(power))
    entry = _first(table, lambda value: not least_power_of_ten([value]))
    raise InputError(f"{entry} is not an integer at any power of ten", _to_integers(table))


def require_integers(table: "Table", P: int | None = None) -> None:
    """Refuse inputs past P, or that are not all integers; then name one factor that mends them."""
    if entry := _first(table, lambda value: value.q != 1):
        raise InputError(f"{entry} is not an integer", _to_integers(table))
    if P is not None and (entry := _first(table, lambda value: abs(value) > P)):
        raise InputError(f"{entry} is outside P = {brief(P)}", "raise the range with `range`")


def require_neuron_inputs(table: "Table", takes: Callable[[fmpq], bool], needed: str) -> None:
    if entry := _first(table, lambda value: not takes(value)):
        largest = max(table.values, key=abs)
        advice = "no one factor mends them all, so change the inputs or leave out `neuron`"
        if all(takes(value / largest) for value in table.values):
            factor = _typed(table.scale / largest)
            advice = _multiply_by(factor, "divide the inputs by the largest first")
        raise InputError(f"{entry} is not {needed}, as the neuron's inputs must be", advice)


def _first(table: "Table", is_wrong: Callable[[fmpq], bool]) -> str | None:
    """The start of a message about the first wrong input, if there is one."""
    if not any(map(is_wrong, table.values)):
        return None
    rows = enumerate(table.patterns)
    t, i = next((t, i) for t, row in rows for i, value in enumerate(row) if is_wrong(value))
    times = "" if table.scale == 1 else f" times {brief(table.scale)}"
    return f"{table.place(t, i)}: {table.written(t, i)}{times}"


def integer_factor(table: "Table") -> str | None:
    """A scale to type, which makes all inputs integers, unless it is long."""
    if not (factor := least_power_of_ten(table.values)):
        factor = 1
        for value in table.values:
            if (factor := lcm(factor, int(value.q))) > 10**_LONGEST_FACTOR:
                return None
    return _typed(table.scale * factor)


def _to_integers(table: "Table") -> str:
    return _multiply_by(integer_factor(table), "round the inputs to fewer digits first")


def _typed(factor: fmpq) -> str | None:
    typed = text(factor)
    zeros = len(typed) - len(typed.rstrip("0"))
    if factor.q == 1 and 6 < zeros <= limits.NUMBER_DIGITS:
        typed = f"{typed[:-zeros]}e{zeros}"
    return typed if len(typed) <= _LONGEST_FACTOR else None


def _multiply_by(factor: str | None, otherwise: str) -> str:
    return f"multiply the inputs first, as `scale={factor}` does" if factor else otherwise
