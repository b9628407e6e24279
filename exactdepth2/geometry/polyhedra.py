"""Our cones with the interface of `paper.polyhedra`, so that the paper's figures can use them."""

from collections.abc import Sequence
from functools import lru_cache
from math import lcm

from flint import fmpq

from exactdepth2.geometry.cones import Cone
from exactdepth2.geometry.vectors import Vector, side


class FastPolyhedron:
    """Recent splits are remembered, because a diagnosis makes the same ones for most faults."""

    __slots__ = ("cone", "volume")

    def __init__(self, cone: Cone) -> None:
        self.cone, self.volume = cone, cone.volume()

    @staticmethod
    def box(ends: Sequence[tuple[fmpq, fmpq]]) -> "FastPolyhedron":
        """Its ends must be multiples of ½, and it must hold the apex (½, 0, …, 0)."""
        (low, high), *others = ((int(2 * low), int(2 * high)) for low, high in ends)
        return _box(((low - 1, high - 1), *others))

    def parts(self, y: Sequence[fmpq]) -> Sequence[tuple[int, "FastPolyhedron"]]:
        multiple = lcm(*[int(entry.denominator) for entry in y])
        return _parts(self, (multiple, *[int(entry * multiple) for entry in y]))


@lru_cache(maxsize=256)
def _box(ends: tuple[tuple[int, int], ...]) -> FastPolyhedron:
    return FastPolyhedron(Cone.between(ends))


@lru_cache(maxsize=60_000)
def _parts(whole: FastPolyhedron, normal: Vector) -> Sequence[tuple[int, FastPolyhedron]]:
    output = side(whole.cone.rays, normal)
    if output is not None:
        return ((output, whole),)
    return tuple(enumerate(map(FastPolyhedron, whole.cone.split(normal))))
