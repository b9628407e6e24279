"""The inputs of nodes: the scale that makes them fit, and the box and limit that go with them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from math import lcm
from typing import Literal, TypeAlias, cast

from flint import fmpq
from gmpy2 import remove

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.vectors import Vector
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.precision import ONE
from exactdepth2.rationals import Number, brief, integer, rational, text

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
    if len(text(factor)) > limits.NUMBER_DIGITS:  # or a saved learner could not be read again
        raise LimitError(f"the scale is past the limit of {limits.NUMBER_DIGITS:,} digits")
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
        return cast(fmpq, read_scale(power))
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
        largest = max(_distinct(rows), key=abs)
        advice = "no one factor mends them all, so change the inputs or leave out `neuron`"
        if not any(is_wrong(value / largest) for value in _distinct(rows)):
            advice = _multiply_by(_typed(scale / largest), "divide the inputs by the largest first")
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
    if not any(map(is_wrong, _distinct(rows))):
        return None
    t, i = next((t, i) for t, row in enumerate(rows) for i, v in enumerate(row) if is_wrong(v))
    entry = written(t, i) if written else brief(rows[t][i] / scale)
    return f"{place(t, i)}: {entry}" + ("" if scale == 1 else f" times {brief(scale)}")


def _distinct(rows: Rows) -> Iterable[fmpq]:
    """Equal cells of a table share one number, so a wide table has few to look at."""
    return dict(zip(map(id, chain(*rows)), chain(*rows), strict=True)).values()


def _denominators(rows: Rows) -> set[int]:
    return {int(value.q) for value in _distinct(rows)}


def integer_factor(rows: Rows, scale: fmpq) -> str | None:
    """A factor to type in place of `scale`, which makes all entries integers, unless it is long."""
    if not (factor := least_power_of_ten(rows)):
        factor = 1
        for denominator in _denominators(rows):
            factor = lcm(factor, denominator)
            if factor > 10**_LONGEST_FACTOR:
                return None
    return _typed(scale * factor)


def _to_integers(rows: Rows, scale: fmpq) -> str:
    return _multiply_by(integer_factor(rows, scale), "round the inputs to fewer digits first")


def _typed(factor: fmpq) -> str | None:
    typed = text(factor)
    zeros = len(typed) - len(typed.rstrip("0"))
    if factor.q == 1 and 6 < zeros <= limits.NUMBER_DIGITS:
        typed = f"{typed[:-zeros]}e{zeros}"
    return typed if len(typed) <= _LONGEST_FACTOR else None


def _multiply_by(factor: str | None, otherwise: str) -> str:
    return f"multiply the inputs first, as `scale={factor}` does" if factor else otherwise


def require_in_range(rows: Rows, P: int, place: Describe) -> None:
    if entry := _first(rows, lambda value: abs(value) > P, place, ONE, None):
        raise InputError(f"{entry} is outside P = {brief(P)}", "raise the range with `range`")


def read_points(
    rows: Rows, given_range: Number | None, place: Describe, scale: fmpq, written: Describe
) -> tuple[list[Vector], int]:
    """A table's patterns as integer vectors, and P."""
    require_fan_in(len(rows[0]))
    require_integers(rows, place, scale, written)
    P = input_range(rows) if given_range is None else integer(given_range, "the range P", least=1)
    require_in_range(rows, P, place)
    return [tuple([int(entry.p) for entry in row]) for row in rows], P


def read_box(given: Number | None, d: int, P: int) -> int:
    C = paper_box(d, P) if given is None else integer(given, "the box C", least=0)
    if C.bit_length() > 3 * limits.BOX_DIGITS and 10**limits.BOX_DIGITS <= C:
        raise LimitError(
            f"the box C is past the limit of {limits.BOX_DIGITS:,} digits",
            "give a smaller `range`, or a `box`",
        )
    return C


def read_max_blocks(given: object, d: int) -> int:
    require_fan_in(d)
    return limits.default_max_blocks(d) if given is None else integer(given, "max blocks", least=1)
