"""The cells of a whole grid of points, from which follow those of any part of it.

A set of the grid's points is a bit mask, like a label. The cells of such a set are unions of the
grid's cells: those whose labels agree on it.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import product

from flint import fmpq

from exactdepth2.geometry.arrangement import Arrangement


class GridCells:
    """The box with C ≥ 1, cut by every point whose d coordinates are among some values.

    >>> grid = GridCells(frozenset([0, 1]), d=2, C=1)
    >>> len(grid.labels), grid.volumes_on(0b0001)
    (14, {0: 18, 1: 9})
    """

    def __init__(self, values: frozenset[int], d: int, C: int) -> None:
        self.values = sorted(values)
        self.points = list(product(self.values, repeat=d))
        arrangement = Arrangement(d, C)
        for point in self.points:
            arrangement.add(point)
        cells = dict(arrangement.labelled_cells())
        self.labels = sorted(cells)
        """Bit i is the output on point i. Read backwards, they are the opposite cells' labels."""
        self.volumes = [cells[label].volume for label in self.labels]
        self.box = arrangement.box.volume

    @staticmethod
    @lru_cache(maxsize=8)
    def of(values: frozenset[int], d: int, C: int) -> "GridCells":
        return GridCells(values, d, C)

    def count_on(self, points: int) -> int:
        """The number of cells that some of the points make."""
        return len({label & points for label in self.labels})

    def volumes_on(self, points: int) -> dict[int, fmpq]:
        """The volume of each of those cells, by its label on those points."""
        volumes: defaultdict[int, fmpq] = defaultdict(fmpq)
        for label, volume in zip(self.labels, self.volumes, strict=True):
            volumes[label & points] += volume
        return dict(volumes)
