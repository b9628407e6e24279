"""Exact outlines of cells for d = 1 and d = 2, in the paper's coordinates."""

from collections.abc import Sequence
from typing import TypeAlias

from flint import fmpq

from exactdepth2.geometry.vectors import Vector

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
