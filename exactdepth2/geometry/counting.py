"""How many cells points will make, found much faster than by making them."""

from collections.abc import Iterable, Iterator, Sequence
from math import gcd

from exactdepth2.geometry.vectors import Vector


def count_cells(points: Iterable[Vector]) -> Iterator[tuple[int, int]]:
    """The cells of a box with C ≥ 1, in instalments, each with the work that it took."""
    return _regions([(1, *point) for point in dict.fromkeys(points)])


def cell_count(points: Iterable[Vector]) -> int:
    """For C ≥ 1. It shares no code with the cutting, so it shows whether any cell was lost."""
    return sum(found for found, _ in count_cells(points))


def _regions(normals: Sequence[Vector]) -> Iterator[tuple[int, int]]:
    """Each hyperplane adds as many regions as the earlier ones cut it into."""
    if not normals or len(normals[0]) == 2:
        yield max(1, 2 * len(normals)), 0
        return
    yield 1, 0
    for i, normal in enumerate(normals):
        yield 0, i
        yield from _regions(_restricted(normals[:i], normal))


def _restricted(normals: Sequence[Vector], plane: Vector) -> list[Vector]:
    """The distinct traces of other hyperplanes on `plane`."""
    pivot = next(i for i, entry in enumerate(plane) if entry)
    lead, rest = plane[pivot], [(i, entry) for i, entry in enumerate(plane) if i != pivot]
    origin = [0] * len(rest)
    traces = set()
    for normal in normals:
        trace = [lead * normal[i] - entry * normal[pivot] for i, entry in rest]
        divisor = gcd(*trace) if trace > origin else -gcd(*trace)
        traces.add(tuple([entry // divisor for entry in trace]))
    return list(traces)
