"""The inputs of hidden nodes, which are integers, and the box and limit that go with them."""

from collections.abc import Callable, Iterable
from functools import partial

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.arithmetic.numbers import Number, brief, integer, rational, sequence
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.vectors import Vector
from exactdepth2.paper.lemmas import paper_box


def require_fan_in(d: int) -> None:
    if d > limits.FAN_IN:
        raise LimitError(
            f"d = {brief(d)} is past the limit of {limits.FAN_IN}; use a smaller d or fewer columns"
        )


def read_coordinate(value: fmpq, P: int, place: Callable[[], str]) -> int:
    """An input of a hidden node: an integer from −P to P."""
    if value.q != 1:
        power = next((10**i for i in range(1, 30) if 10**i % value.q == 0), value.q)
        raise InputError(
            f"{place()}: {brief(value)} is not an integer",
            f"multiply the inputs first, as `scale={brief(power)}` does",
        )
    if abs(value) > P:
        raise InputError(f"{place()}: {brief(value)} is outside P = {brief(P)}; raise the range")
    return int(value.p)


def read_points(
    points: Iterable[Iterable[Number | fmpq]],
    given_range: Number | None,
    place: Callable[[int, int], str] = "points[{}][{}]".format,
) -> tuple[list[Vector], int]:
    """Users' points as integer vectors of one length, and P."""
    rows = [
        [rational(entry, place(t, i)) for i, entry in enumerate(sequence(point, "a point"))]
        for t, point in enumerate(sequence(points, "points"))
    ]
    if len(set(map(len, rows))) != 1 or not rows[0]:
        raise InputError("give at least one point, and the same number of coordinates in each")
    require_fan_in(len(rows[0]))
    P = input_range(rows) if given_range is None else integer(given_range, "the range P", least=1)
    return [
        tuple(read_coordinate(entry, P, partial(place, t, i)) for i, entry in enumerate(row))
        for t, row in enumerate(rows)
    ], P


def read_box(given: Number | None, d: int, P: int) -> int:
    return paper_box(d, P) if given is None else integer(given, "the box C", least=0)


def read_max_blocks(given: object, d: int) -> int:
    require_fan_in(d)
    return limits.default_max_blocks(d) if given is None else integer(given, "max blocks", least=1)
