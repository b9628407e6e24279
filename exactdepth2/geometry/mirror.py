"""Opposite cells, which need only one cone between them.

Every hyperplane passes through the apex, so with each cell comes its negative. The box is not
centred on the apex: its ends on axis 0 are at −2C−2 and 2C. So the two cells are images of each
other in two cases. If they meet only those ends, one is the other enlarged. If they meet neither,
they are congruent. Cells that meet an end and another wall each keep a cone of their own.
"""

from collections.abc import Sequence
from typing import TypeAlias

from flint import fmpq

from exactdepth2.geometry.cones import Cone, Crossings
from exactdepth2.geometry.vectors import Vector

Shape: TypeAlias = Cone | fmpq
"""A cell's cone or, if it is the image of the opposite cell, its volume over that cell's."""


class Mirror:
    """Reflection in the apex, for a box with C ≥ 1."""

    def __init__(self, d: int, C: int) -> None:
        self._ends = 2 * C, 2 * C + 2
        enlarged = fmpq(C + 1, C) ** (d + 1)
        self._enlarged, self._shrunk, self._congruent = enlarged, 1 / enlarged, fmpq(1)

    def split(
        self, opposite: Shape, parts: tuple[Cone, Cone], normal: Vector, crossings: Crossings
    ) -> tuple[Shape, Shape]:
        """The parts below and above a hyperplane, of the cell opposite the one that has `parts`."""
        if isinstance(opposite, fmpq):
            return opposite, opposite
        below, above = self._ratio(parts[1].rays), self._ratio(parts[0].rays)
        if below and above:
            return below, above
        cones = opposite.split(normal, crossings)
        return below or cones[0], above or cones[1]

    def _ratio(self, rays: Sequence[Vector]) -> fmpq | None:
        """The volume of a cone's negative over its own, if the one is the image of the other.

        There is a ray through each corner, so the rays show every wall that the cone meets.
        """
        near, far = self._ends
        beyond = within = True
        for ray in reversed(rays):  # the newest first, as they are the likeliest to say no
            # The ray reaches the other walls at |c₀| = rise/run: beyond both ends, or within both?
            rise, run = (near + 1) * abs(ray[0]), max(map(abs, ray[1:]))
            beyond, within = beyond and rise > far * run, within and rise < near * run
            if not (beyond or within):
                return None
        if within:
            return self._congruent
        return self._enlarged if rays[0][0] > 0 else self._shrunk
