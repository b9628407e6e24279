"""The cells of a list of points: how many there may be, cutting them, and their labels."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter

from exactdepth2 import limits
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.counting import count_cells
from exactdepth2.geometry.cuts import Cell
from exactdepth2.geometry.vectors import Vector, dot
from exactdepth2.memory import NoRoom, require_memory
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.progress import track


def require_room(blocks: int, max_blocks: int) -> None:
    """For so many blocks, and in memory. All long work asks between its steps."""
    require_memory()
    if blocks > max_blocks:
        raise NoRoom(
            f"more than {max_blocks:,} blocks are needed",
            "raise `max_blocks`, or use a smaller d, fewer columns or fewer rows",
        )


def most_blocks(projections: Iterable[Sequence[Vector]], d: int, max_blocks: int | None) -> int:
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


def arrange(
    points: Sequence[Vector],
    C: int,
    max_blocks: int | None = None,
) -> Arrangement:
    """Cut the box by each of `points`, of which there is at least one."""
    arrangement = Arrangement(len(points[0]), C)
    room = max_blocks or limits.default_max_blocks(arrangement.d)
    most_blocks([points], arrangement.d, room if C else None)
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


def cells_in_order(arrangement: Arrangement) -> list[Cell]:
    """The cells in the order of their labels as text, found without any label."""
    return [arrangement.nodes[index] for index in _order(arrangement)]


def _order(arrangement: Arrangement) -> list[int]:
    """The parts of a split cell agree on all earlier points, so the silent part comes first."""
    silent_part = {
        parent: cut.splits.start + 2 * i
        for cut in arrangement.history
        for i, parent in enumerate(cut.splits.parents)
    }
    cells, waiting = [], [0]
    while waiting:
        node = waiting.pop()
        if silent := silent_part.get(node):
            waiting += (silent + 1, silent)
        else:
            cells.append(node)
    return cells


def label_of(cell: Cell, points: Sequence[Vector]) -> str:
    """One cell's label as text, on points that have cut the box. For all, use `sorted_cells`."""
    inside = cell.interior()
    outputs = {point: "01"[dot(inside, (1, *point)) > 0] for point in set(points)}
    return "".join(map(outputs.__getitem__, points))


def labelled_in_order(arrangement: Arrangement) -> list[tuple[int, Cell]]:
    """`cells_in_order`, each with its label on the distinct points."""
    labelled = {pair[1].index: pair for pair in arrangement.labelled_cells()}
    return [labelled[index] for index in _order(arrangement)]


def sorted_cells(arrangement: Arrangement) -> list[tuple[str, Cell]]:
    """`cells_in_order`, each with its label as text on the points added."""
    spell = spell_labels(arrangement, [cut.point for cut in arrangement.history])
    return [(spell(label), cell) for label, cell in labelled_in_order(arrangement)]
