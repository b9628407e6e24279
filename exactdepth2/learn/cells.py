"""The geometry of a list of points, as users ask for it."""

from collections.abc import Iterable
from fractions import Fraction

from exactdepth2.data.frames import Form
from exactdepth2.data.scales import read_box, read_max_blocks, read_points
from exactdepth2.geometry.cells import arrange, sorted_cells
from exactdepth2.geometry.vectors import Vector
from exactdepth2.geometry.weights import find_weights
from exactdepth2.rationals import Number, fraction, sequence


def cells(
    points: Iterable[Iterable[Number]],
    *,
    range: Number | None = None,
    box: Number | None = None,
    max_blocks: int | None = None,
    scale: Number | None = None,
) -> dict[str, Fraction]:
    """The volume of each cell, by label; character i of a label is the output on point i.

    `range` is P, by default the largest coordinate in size. `box` is C, by default (8Pd)^(3d).
    The points are multiplied by `scale` first.

    >>> cells([[0]], box=1)
    {'0': Fraction(6, 1), '1': Fraction(3, 1)}
    """
    vectors, P = _read(points, range, scale)
    d = len(vectors[0])
    arrangement = arrange(vectors, read_box(box, d, P), read_max_blocks(max_blocks, d))
    return {label: fraction(cell.volume) for label, cell in sorted_cells(arrangement)}


def weights(
    points: Iterable[Iterable[Number]],
    *,
    minimal: bool = False,
    range: Number | None = None,
    max_blocks: int | None = None,
    scale: Number | None = None,
) -> dict[str, tuple[int, ...]]:
    """Integer weights (c₀, …, c_d) for each cell, by label; character i is the output on point i.

    Each vector is verified on every point, and has all |cᵢ| ≤ (d+1)^((d+1)/2)·P^d, far within
    Lemma 3.3's C. With `minimal`, max |cᵢ| is the least possible, and among equals the vector is
    the lexicographically first. `range` is P, by default the largest coordinate in size.

    >>> weights([[2], [3]], minimal=True)
    {'00': (0, 0), '01': (-2, 1), '10': (3, -1), '11': (-1, 1)}
    """
    vectors, _ = _read(points, range, scale)
    return find_weights(vectors, minimal, read_max_blocks(max_blocks, len(vectors[0])))


def _read(
    points: Iterable[Iterable[Number]], P: Number | None, scale: Number | None
) -> tuple[list[Vector], int]:
    form, rows = Form.of(sequence(points, "points"), scale, "points[{}][{}]".format)
    return read_points(rows, P, scale=form.factor)
