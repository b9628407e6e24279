"""The inputs of nodes: the scale that makes them fit, and the box and limit that go with them."""

from collections.abc import Callable, Iterable, Sequence
from math import lcm
from typing import Literal, TypeAlias

from flint import fmpq
from gmpy2 import remove

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.vectors import Vector
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.precision import ONE
from exactdepth2.rationals import Number, brief, integer, rational, sequence, text

Rows: TypeAlias = Sequence[Sequence[fmpq]]
Scale: TypeAlias = fmpq | Literal["auto"]
Describe: TypeAlias = Callable[[int, int], str]
"""Words for an entry in a message, from its row and column."""

_LONGEST_FACTOR = 60
"""Characters in a factor that we ask users to type."""


def require_fan_in(d: int) -> None:
    if d > limits.FAN_IN:
        raise LimitError(
            f"d = {brief(d)} is past the limit of {limits.FAN_IN}; use a smaller d or fewer columns"
        )


def read_scale(given: object) -> Scale:
    if isinstance(given, str) and given.strip().lower() == "auto":
        return "auto"
    factor = rational(given, "the scale")
    if factor == 0:
        raise InputError("a scale of 0 would erase the inputs")
    return factor


def least_power_of_ten(rows: Rows) -> int | None:
    """The least of 1, 10, 100, … that makes every entry an integer, if any does.

    >>> least_power_of_ten([[fmpq(3, 2)], [fmpq(1, 8)]]), least_power_of_ten([[fmpq(1, 3)]])
    (1000, None)
    """
    exponent = 0
    for denominator in _denominators(rows):
        odd, twos = remove(denominator, 2)
        rest, fives = remove(odd, 5)
        if rest != 1:
            return None
        exponent = max(exponent, twos, fives)
    return int(10**exponent)


def auto_scale(rows: Rows, place: Describe, written: Describe | None = None) -> fmpq:
    """The factor that the scale "auto" stands for."""
    if power := least_power_of_ten(rows):
        return fmpq(power)
    entry = _first(rows, lambda value: not least_power_of_ten([[value]]), place, ONE, written)
    raise InputError(f"{entry} is not an integer at any power of ten", _to_integers(rows, ONE))


def require_integers(
    rows: Rows, place: Describe, scale: fmpq = ONE, written: Describe | None = None
) -> None:
    """Refuse inputs that are not all integers, and name one factor that mends them all.

    `rows` are already multiplied by `scale`, and the factor named is to replace it. `written`
    gives an entry as the user wrote it.
    """
    if entry := _first(rows, lambda value: value.q != 1, place, scale, written):
        raise InputError(f"{entry} is not an integer", _to_integers(rows, scale))


def require_neuron_inputs(
    rows: Rows, place: Describe, is_winnow: bool, scale: fmpq = ONE, written: Describe | None = None
) -> None:
    """As `require_integers`, for a neuron: inputs from 0 to 1, or for Winnow 0 and 1 alone."""

    def is_wrong(value: fmpq) -> bool:
        return value not in (0, 1) if is_winnow else not 0 <= value <= 1

    if entry := _first(rows, is_wrong, place, scale, written):
        largest = max((value for row in rows for value in row), key=abs)
        advice = "no one factor mends them all, so change the inputs or leave out `neuron`"
        if not any(is_wrong(value / largest) for row in rows for value in row):
            advice = _multiply_by(scale / largest) or "divide the inputs by the largest first"
        needed = "0 or 1" if is_winnow else "from 0 to 1"
        raise InputError(f"{entry} is not {needed}, as the neuron's inputs must be", advice)


def _first(
    rows: Rows,
    is_wrong: Callable[[fmpq], bool],
    place: Describe,
    scale: fmpq,
    written: Describe | None,
) -> str | None:
    """The start of a message about the first wrong entry, if there is one."""
    for t, row in enumerate(rows):
        for i, value in enumerate(row):
            if is_wrong(value):
                entry = written(t, i) if written else brief(value / scale)
                return f"{place(t, i)}: {entry}" + f" times {brief(scale)}" * (scale != 1)
    return None


def _denominators(rows: Rows) -> set[int]:
    return {int(value.q) for row in rows for value in row}


def _to_integers(rows: Rows, scale: fmpq) -> str:
    otherwise = "round the inputs to fewer digits first"
    if not (factor := least_power_of_ten(rows)):
        factor = 1
        for denominator in _denominators(rows):
            factor = lcm(factor, denominator)
            if factor > 10**_LONGEST_FACTOR:
                return otherwise
    return _multiply_by(scale * factor) or otherwise


def _multiply_by(factor: fmpq) -> str | None:
    """Advice to use `factor`, unless it is too long to type."""
    typed = text(factor)
    zeros = len(typed) - len(typed.rstrip("0"))
    if factor.q == 1 and 6 < zeros <= limits.NUMBER_DIGITS:
        typed = f"{typed[:-zeros]}e{zeros}"
    if len(typed) > _LONGEST_FACTOR:
        return None
    return f"multiply the inputs first, as `scale={typed}` does"


def require_in_range(rows: Rows, P: int, place: Describe) -> None:
    for t, row in enumerate(rows):
        for i, value in enumerate(row):
            if abs(value) > P:
                cause = f"{place(t, i)}: {brief(value)} is outside P = {brief(P)}"
                raise InputError(cause, "raise the range with `range`")


def read_points(
    points: Iterable[Iterable[Number | fmpq]],
    given_range: Number | None,
    place: Describe = "points[{}][{}]".format,
    scale: fmpq = ONE,
    written: Describe | None = None,
) -> tuple[list[Vector], int]:
    """Users' points as integer vectors of one length, and P."""
    rows = [
        [rational(entry, place(t, i)) for i, entry in enumerate(sequence(point, "a point"))]
        for t, point in enumerate(sequence(points, "points"))
    ]
    if len(set(map(len, rows))) != 1 or not rows[0]:
        raise InputError("give at least one point, and the same number of coordinates in each")
    require_fan_in(len(rows[0]))
    require_integers(rows, place, scale, written)
    P = input_range(rows) if given_range is None else integer(given_range, "the range P", least=1)
    require_in_range(rows, P, place)
    return [tuple([int(entry.p) for entry in row]) for row in rows], P


def read_box(given: Number | None, d: int, P: int) -> int:
    return paper_box(d, P) if given is None else integer(given, "the box C", least=0)


def read_max_blocks(given: object, d: int) -> int:
    require_fan_in(d)
    return limits.default_max_blocks(d) if given is None else integer(given, "max blocks", least=1)
