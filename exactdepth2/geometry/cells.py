"""The cells of a list of points, as users ask for them."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from math import comb
from operator import itemgetter

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.arithmetic.numbers import Number, brief, fraction, integer, rational, sequence
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import Arrangement, Cell, input_range, paper_box
from exactdepth2.geometry.cones import Vector
from exactdepth2.geometry.counting import count_cells
from exactdepth2.progress import Track, untracked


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


def forecast(projections: Iterable[Sequence[Vector]], d: int, max_blocks: int | None) -> int:
    """The most blocks that lists of points can make. Refuses at once if they need too many.

    The refusal is for C ≥ 1 and all splits kept; give no `max_blocks` where there may be fewer.
    """
    most = certain = work = 0
    uncounted: list[list[Vector]] = []
    for points in projections:
        uncounted.append(list(dict.fromkeys(points)))
        most += most_cells(d, len(uncounted[-1]))
        # On very degenerate points counting would cost more than cutting, so its work is bounded.
        while max_blocks is not None and most > max_blocks >= work and uncounted:
            for found, steps in count_cells(uncounted.pop()):
                certain, work = certain + found, work + steps
                require_room(certain, max_blocks)
                if work > max_blocks:
                    break
    return most


def read_coordinate(value: fmpq, P: int, place: Callable[[], str]) -> int:
    """An input of a hidden node: an integer from −P to P."""
    if value.q != 1:
        power = next((10**i for i in range(1, 30) if 10**i % value.q == 0), value.q)
        raise InputError(
            f"{place()}: {brief(value)} is not an integer; "
            f"multiply the inputs first, as --scale {brief(power)} does"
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


def arrange(
    points: Sequence[Vector],
    C: int,
    max_blocks: int | None = None,
    track: Track = untracked,
) -> Arrangement:
    """Cut the box by each of `points`, of which there is at least one."""
    arrangement = Arrangement(len(points[0]), C)
    room = read_max_blocks(max_blocks, arrangement.d)
    forecast([points], arrangement.d, room if C else None)
    for point in track(points, "Cutting"):
        arrangement.add(point)
        require_room(len(arrangement), room)
    return arrangement


def spell_labels(arrangement: Arrangement, points: Sequence[Vector]) -> Callable[[int], str]:
    """A function that writes a label as text, with character i the output on `points[i]`."""
    if not points:
        return lambda label: ""
    width = len(arrangement.points)
    # Bits go up by one from each new point to the next, so most are copied in long stretches.
    stretches = [slice(0, 0)]
    for bit in map(arrangement.points.__getitem__, points):
        start = stretches.pop().start if stretches[-1].stop == bit else bit
        stretches.append(slice(start, bit + 1))
    pick = itemgetter(slice(0), *(s.start if s.stop == s.start + 1 else s for s in stretches))
    return lambda label: "".join(pick(f"{label:b}".zfill(width)[::-1]))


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
    arrangement = arrange(vectors, read_box(box, len(vectors[0]), P), max_blocks)
    return {label: fraction(cell.volume) for label, cell in sorted_cells(arrangement)}
