"""The cells of a list of points, as users ask for them."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, TypeAlias

from exactdepth2.data.table import require_integers
from exactdepth2.data.tables import Table, as_table
from exactdepth2.errors import InputError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.cells import arrange, cells_in_order, label_of, sorted_cells
from exactdepth2.geometry.weights import verified_weights
from exactdepth2.learn.engine.forecast import announce_cells
from exactdepth2.learn.settings import block_limit, read_box, require_fan_in
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.progress import track
from exactdepth2.rationals import Number, fraction, integer, text
from exactdepth2.stops import collected

Points: TypeAlias = Table | Iterable[Iterable[Number]]


class Cells:
    """The cells that `points` cut from a box, in the order of their labels.

    Character i of a label is the output on point i. `range` is P, by default the largest coordinate
    in size. `box` is C, by default (8Pd)^(3d). The points are multiplied by `scale` first. Labels
    and volumes are found only when they are asked for.

    >>> found = Cells([[0]], box=1)
    >>> len(found), found.label(1), found.volume(1)
    (2, '1', Fraction(3, 1))
    """

    def __init__(
        self,
        points: Points,
        *,
        range: Number | None = None,
        box: Number | None = None,
        max_blocks: int | None = None,
        scale: Number | None = None,
    ) -> None:
        table = as_table(points, scale=scale, labelled=False, name="points")
        require_fan_in(d := table.layout.inputs)
        P = input_range([table.values]) if range is None else range
        self.range = integer(P, "the range P", 1)
        require_integers(table, self.range)
        self.points = [tuple([int(entry.p) for entry in x]) for x in table.patterns]
        self.box = read_box(box, d, self.range)
        self.settings = {"d": d, "P": text(self.range), "C": text(self.box)} | table.layout.stated()
        announce_cells(self.points)
        self._arrangement = arrange(self.points, self.box, block_limit(max_blocks, d, d))
        self.cones = cells_in_order(self._arrangement)

    def __len__(self) -> int:
        return len(self.cones)

    def __repr__(self) -> str:
        return f"<Cells: {len(self):,} of {len(self.points):,} points, d = {self.settings['d']}>"

    def label(self, index: int) -> str:
        return label_of(self.cones[index], self.points)

    def volume(self, index: int) -> Fraction:
        return fraction(self.cones[index].volume)

    def labels(self) -> list[str]:
        return [label for label, _ in sorted_cells(self._arrangement)]

    def volumes(self, kind: Callable[[Any], Any] = fraction) -> list[Any]:
        """As fractions, or with `kind=str` as their text, which is quicker."""
        return collected((kind(cone.volume) for cone in track(self.cones, "Measuring")), "cell")

    def weights(self, minimal: bool = False) -> list[tuple[int, ...]]:
        """Integer weights for each cell, as the function `weights` describes them."""
        if self.box != paper_box(len(self.points[0]), self.range):
            raise InputError("weights are found in Lemma 3.3's box; leave out `box`")
        return collected((c for _, c in verified_weights(self._arrangement, minimal)), "cell")


def cells(
    points: Points,
    *,
    range: Number | None = None,
    box: Number | None = None,
    max_blocks: int | None = None,
    scale: Number | None = None,
) -> dict[str, Fraction]:
    """The volume of each of the `Cells`, by label.

    >>> cells([[0]], box=1)
    {'0': Fraction(6, 1), '1': Fraction(3, 1)}
    """
    found = Cells(points, range=range, box=box, max_blocks=max_blocks, scale=scale)
    return dict(zip(found.labels(), found.volumes(), strict=True))


def weights(
    points: Points,
    *,
    minimal: bool = False,
    range: Number | None = None,
    max_blocks: int | None = None,
    scale: Number | None = None,
) -> dict[str, tuple[int, ...]]:
    """Integer weights (c₀, …, c_d) for each of the `Cells`, by label.

    Each vector is verified on every point, and has all |cᵢ| ≤ (d+1)^((d+1)/2)·P^d, far within
    Lemma 3.3's C. With `minimal`, max |cᵢ| is the least possible, and among equals the vector is
    the lexicographically first.

    >>> weights([[2], [3]], minimal=True)
    {'00': (0, 0), '01': (-2, 1), '10': (3, -1), '11': (-1, 1)}
    """
    found = Cells(points, range=range, max_blocks=max_blocks, scale=scale)
    return dict(zip(found.labels(), found.weights(minimal), strict=True))
