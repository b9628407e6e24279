"""The cut box for d = 1, and its unfolded walls for d = 2, shaded by the cells' volumes.

Outlines are exact, in the paper's coordinates, until they are drawn.
"""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.path import Path

from exactdepth2.errors import InputError
from exactdepth2.geometry.cells import label_of
from exactdepth2.geometry.vectors import Vector
from exactdepth2.learn.cells import Cells
from exactdepth2.pictures.style import GREY, exponent, plain, power, styled, unit_for, whole_ticks
from exactdepth2.rationals import rational

Point: TypeAlias = tuple[fmpq, ...]

HALF = fmpq(1, 2)


def corners(rays: Sequence[Vector], C: int) -> list[Point]:
    """Where rays from the apex (½, 0, …, 0) leave the box."""
    points, half_side = [], C + HALF
    for first, *others in rays:
        reaches = [half_side / abs(step) for step in others if step]
        if first:
            reaches.append(fmpq(C, first) if first > 0 else fmpq(C + 1, -first))
        reach = min(reaches)
        points.append((HALF + reach * first, *(reach * step for step in others)))
    return points


def in_order(points: Sequence[Point]) -> list[Point]:
    """The corners of a convex polygon, anticlockwise. Floats would muddle a thin one's."""
    middle = [sum(values, fmpq(0)) / len(points) for values in zip(*points, strict=True)]

    def bearing(point: Point) -> fmpq:
        across, up = point[0] - middle[0], point[1] - middle[1]
        turn = 1 - across / (abs(across) + abs(up))
        return turn if up >= 0 else -turn

    return sorted(points, key=bearing)


def clip(polygon: list[Point], half_sides: Sequence[fmpq]) -> list[Point]:
    """The part in a rectangle about the origin, by Sutherland and Hodgman's method."""
    for axis, half_side in enumerate(half_sides):
        for sign in (1, -1):
            rooms = [(half_side - sign * point[axis], point) for point in polygon]
            polygon = []
            for i, (room, point) in enumerate(rooms):
                last_room, last = rooms[i - 1]
                if room < 0 < last_room or last_room < 0 < room:
                    part = room / (room - last_room)
                    pairs = zip(point, last, strict=True)
                    polygon.append(tuple(a + part * (b - a) for a, b in pairs))
                if room >= 0:
                    polygon.append(point)
    return polygon


_LABELLED_POINTS = 40
"""A picture shows no label as long as this, so it needs no more of one."""
_NAMES = ("c₀", "c₁", "c₂")
_QUADRANTS = ((1, 1), (1, -1), (-1, 1), (-1, -1))


class _Shape(NamedTuple):
    label: str
    shade: float
    """log₁₀ of the volume of the whole cell."""
    outline: list[Point]


class _Wall(NamedTuple):
    """The wall c[axis] = sign·(C+½), and how it lies once the box is unfolded."""

    axis: int
    sign: int
    centre: tuple[int, int]
    """In units of C+½."""
    across: tuple[int, int]
    """The axis that runs to the right, and in which sense."""
    up: tuple[int, int]

    def flatten(self, point: Point) -> Point:
        return tuple(sense * point[axis] for axis, sense in (self.across, self.up))

    @property
    def name(self) -> str:
        return f"{_NAMES[self.axis]} = {'C+½' if self.sign > 0 else '−C−½'}"


_FRONT = _Wall(0, -1, (0, 0), (1, 1), (2, 1))
_WALLS = (
    _FRONT,
    _Wall(0, 1, (4, 0), (1, -1), (2, 1)),
    _Wall(1, -1, (-2, 0), (0, -1), (2, 1)),
    _Wall(1, 1, (2, 0), (0, 1), (2, 1)),
    _Wall(2, -1, (0, -2), (1, 1), (0, -1)),
    _Wall(2, 1, (0, 2), (1, 1), (0, 1)),
)


@styled()
def draw(found: Cells, source: str) -> Figure:
    """`source` names the points."""
    points, C = found.points, found.box
    d, half_side = len(points[0]), C + HALF
    if d > 2:
        raise InputError(f"cells are drawn for d = 1 and d = 2, not d = {d}; pick two columns")
    cells = [(label_of(cell, points[:_LABELLED_POINTS]), cell) for cell in found.cones]
    solids = [_Shape(label, exponent(cell.volume), corners(cell.rays, C)) for label, cell in cells]
    # The hyperplane of x leans only 1/|x| from the c₀ axis, so large inputs need a closer look.
    zoom = median_low(max(map(abs, point)) for point in points) // 4
    has_zoom = zoom >= 3
    widths = [5.2 if d == 1 else 7.2]
    if has_zoom:
        widths.append(4.6)
    figure = Figure(figsize=(sum(widths) + 1.3, 5.6))
    panels = list(figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0])
    scale = _draw_colour_bar(figure, panels, [solid.shade for solid in solids])
    if d == 1:
        apex = (HALF, fmpq(0))
        # With C = 0 and no cut, the apex is on a side of the one cell, and harmless there.
        shapes = [solid._replace(outline=in_order([apex, *solid.outline])) for solid in solids]
        _draw_window(panels[0], shapes, scale, [half_side] * 2, _NAMES[:2])
        panels[0].set_title("The box. Every line passes through (½, 0).")
        window, names = [half_side, half_side / max(1, zoom)], _NAMES[:2]
        about = "The strip along the c₀ axis, stretched"
    else:
        _draw_net(panels[0], solids, scale, C)
        shapes = _on_wall(solids, _FRONT, C) if has_zoom else []
        window, names = [half_side / max(1, zoom)] * 2, _NAMES[1:]
        about = f"The middle of the wall {_FRONT.name}, magnified"
    if has_zoom:
        parts = [shape._replace(outline=clip(shape.outline, window)) for shape in shapes]
        _draw_window(panels[1], [part for part in parts if part.outline], scale, window, names)
        panels[1].set_title(f"{about} {power(exponent(fmpq(zoom)))} times")
    size = f"= {C:,}" if C < 10**12 else f"≈ {power(exponent(fmpq(C)))}"
    count = f"{len(cells):,} cell{'s' if len(cells) > 1 else ''}"
    figure.suptitle(f"{plain(source)}: {count}, d = {d}, C {size}")
    return figure


def _draw_colour_bar(figure: Figure, panels: list[Axes], shades: list[float]) -> Normalize:
    low, high = min(shades), max(shades)
    if high - low < 0.05:  # so that nearly equal volumes look nearly equal
        ticks, low, high = [high], high - 0.3, high + 0.3
    else:
        ticks = whole_ticks(low, high, 8) if high - low >= 2 else [low, (low + high) / 2, high]
    scale = Normalize(low, high)
    bar = figure.colorbar(ScalarMappable(scale, "viridis"), ax=panels, shrink=0.8)
    bar.set_ticks(ticks, labels=list(map(power, ticks)))
    bar.set_label("volume of the cell (log scale)")
    return scale


def _on_wall(solids: Sequence[_Shape], wall: _Wall, C: int) -> list[_Shape]:
    level, faces = wall.sign * (C + HALF), []
    for solid in solids:
        face = [wall.flatten(corner) for corner in solid.outline if corner[wall.axis] == level]
        if len(face) >= 3:
            faces.append(solid._replace(outline=in_order(face)))
    return faces


def _draw_net(axes: Axes, solids: Sequence[_Shape], scale: Normalize, C: int) -> None:
    for wall in _WALLS:
        x, y = wall.centre
        if C == 0 and (wall.axis, wall.sign) == (0, 1):
            axes.text(x, y, "holds the apex", ha="center", va="center")
        else:
            _fill(
                axes, _on_wall(solids, wall, C), scale, [C + HALF] * 2, wall.centre, (0.085, 0.085)
            )
        axes.add_patch(Rectangle((x - 1, y - 1), 2, 2, fill=False, linewidth=1))
        right, up = (
            f"{_NAMES[axis]} {arrows[sense < 0]}"
            for (axis, sense), arrows in ((wall.across, "→←"), (wall.up, "↑↓"))
        )
        caption = f"{wall.name}\n{right}  {up}"
        if wall is _FRONT:  # it has a neighbour on every side
            arrow = {"arrowstyle": "->", "color": GREY}
            axes.annotate(caption, (-0.85, 0.85), (-2, 1.55), ha="center", arrowprops=arrow)
        elif y:
            axes.text(x + 1.1, y * 1.25, caption, va="center")
        else:
            axes.text(x, -1.1, caption, ha="center", va="top")
    axes.set(xlim=(-3.05, 5.05), ylim=(-3.05, 3.05), aspect="equal")
    axes.set_axis_off()
    axes.set_title("The box, unfolded. A cell is the cone from the apex (½, 0, 0) to its patches.")


def _draw_window(
    axes: Axes,
    shapes: Sequence[_Shape],
    scale: Normalize,
    half_sides: Sequence[fmpq],
    names: Sequence[str],
) -> None:
    """Coordinates that would be long, or beyond floats, are in units of a power of ten."""
    units = []
    for axis, half_side, name in zip("xy", half_sides, names, strict=True):
        unit, words = unit_for([half_side])
        units.append(rational(unit))
        end, label = float(half_side / units[-1]), name + words
        axes.set(**{f"{axis}lim": (-end, end), f"{axis}label": label})
    axes.set_box_aspect(1)
    axes.spines[:].set_visible(True)
    letter = axes.get_xlim()[1] / 27, axes.get_ylim()[1] / 27
    _fill(axes, shapes, scale, units, (0, 0), letter)


def _fill(
    axes: Axes,
    shapes: Sequence[_Shape],
    scale: Normalize,
    units: Sequence[fmpq],
    centre: tuple[int, int],
    letter: tuple[float, float],
) -> None:
    """Shade the shapes, and label those that have room for letters of this size."""
    polygons = [
        np.array([(float(x / units[0]), float(y / units[1])) for x, y in shape.outline]) + centre
        for shape in shapes
    ]
    patches = PolyCollection(
        polygons,
        array=[shape.shade for shape in shapes],
        cmap="viridis",
        norm=scale,
        edgecolors="white" if len(shapes[0].label) <= 30 else "face",  # many lines would hide all
        linewidths=0.6 if len(shapes) <= 40 else 0.3,
        snap=False,
        rasterized=len(shapes) > 2000,
    )
    axes.add_collection(patches, autolim=False)
    for shape, polygon in zip(shapes, polygons, strict=True):
        if len(shape.label) <= 12:
            middle, room = polygon.mean(axis=0), np.multiply(letter, (len(shape.label), 1.5)) / 2
            if Path(polygon).contains_points(middle + room * _QUADRANTS).all():
                colour = "black" if scale(shape.shade) > 0.55 else "white"
                x, y = middle
                axes.text(x, y, shape.label, ha="center", va="center", color=colour, size=8)
