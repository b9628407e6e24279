"""The cells of a list of points, as users ask for them."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import comb
from operator import itemgetter

from exactdepth2 import limits
from exactdepth2.arithmetic.numbers import Number, brief, fraction, integer, sequence
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import Arrangement, Cell, paper_box
from exactdepth2.geometry.cones import Vector


def most_cells(d: int, points: int) -> int:
    """The number of cells of `points` points in general position, which no others exceed."""
    return 2 * sum(comb(points - 1, i) for i in range(d + 1)) if points else 1


def require_fan_in(d: int) -> None:
    if d > limits.FAN_IN:
        raise LimitError(
            f"d = {brief(d)} is past the limit of {limits.FAN_IN}; use a smaller d or fewer columns"
        )


def require_room(blocks: int, max_blocks: int) -> None:
    if blocks > max_blocks:
        raise LimitError(
            f"more than {max_blocks:,} blocks are needed; raise --max-blocks (max_blocks in "
            "Python), or use a smaller d, fewer columns or fewer rows"
        )


def read_points(
    points: Iterable[Iterable[Number]], given_range: Number | None
) -> tuple[list[Vector], int]:
    """Users' points as integer vectors of one length, and P."""
    vectors = [
        tuple(integer(entry, f"a coordinate of point {i}") for entry in sequence(point, "a point"))
        for i, point in enumerate(sequence(points, "points"), 1)
    ]
    if len(set(map(len, vectors))) != 1 or not vectors[0]:
        raise InputError("give at least one point, and the same number of coordinates in each")
    require_fan_in(len(vectors[0]))
    largest = max(1, *(abs(entry) for vector in vectors for entry in vector))
    P = largest if given_range is None else integer(given_range, "the range P", least=1)
    if largest > P:
        raise InputError(f"a coordinate has size {brief(largest)}; raise the range P to that")
    return vectors, P


def arrange(
    points: Sequence[Vector],
    C: int,
    max_blocks: int | None = None,
    on_point: Callable[[], None] = lambda: None,
) -> Arrangement:
    """Cut the box by each of `points`, of which there is at least one."""
    arrangement = Arrangement(len(points[0]), C)
    room = limits.default_max_blocks(arrangement.d) if max_blocks is None else max_blocks
    for point in points:
        arrangement.add(point)
        require_room(len(arrangement), room)
        on_point()
    return arrangement


def spell_labels(arrangement: Arrangement, points: Sequence[Vector]) -> Callable[[int], str]:
    """A function that writes a label as text, with character i the output on `points[i]`."""
    if not points:
        return lambda label: ""
    width = len(arrangement.points)
    pick = itemgetter(*(width - 1 - arrangement.points[point] for point in points))
    return lambda label: "".join(pick(f"{label:0{width}b}"))


def sorted_cells(arrangement: Arrangement) -> list[tuple[str, Cell]]:
    """The cells in the order of their labels on the points added."""
    spell = spell_labels(arrangement, [cut.point for cut in arrangement.history])
    labelled = [(spell(label), cell) for label, cell in arrangement.labelled_cells()]
    return sorted(labelled, key=itemgetter(0))


def cells(
    points: Iterable[Iterable[Number]],
    *,
    range: Number | None = None,
    box: Number | None = None,
    max_blocks: int | None = None,
) -> dict[str, Fraction]:
    """The volume of each cell, by label; character i of a label is the output on point i.

    `range` is P, by default the largest coordinate in size. `box` is C, by default (8Pd)^(3d).

    >>> cells([[0]], box=1)
    {'0': Fraction(6, 1), '1': Fraction(3, 1)}
    """
    vectors, P = read_points(points, range)
    C = paper_box(len(vectors[0]), P) if box is None else integer(box, "the box C", least=0)
    arrangement = arrange(vectors, C, max_blocks)
    return {label: fraction(cell.volume) for label, cell in sorted_cells(arrangement)}
