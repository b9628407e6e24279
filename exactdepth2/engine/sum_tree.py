"""The weights of one sign on an arrangement's tree, so that a trial touches few nodes."""

from collections.abc import Sequence

from exactdepth2.arithmetic.reals import Real
from exactdepth2.geometry.arrangement import Cut, Rotation


class SumTree:
    """A cell's growth is the product of `factors` on its way to the root.

    ``sums[n]`` is Σ volume·growth over the cells below node n, leaving out the factors above n. So
    scaling a whole subtree changes one factor, and the sums of the nodes above it.
    """

    __slots__ = ("factors", "one", "sums")

    def __init__(self, volume: Real, one: Real) -> None:
        self.one = one
        self.factors = [one]
        self.sums = [volume]

    def weigh(self, cut: Cut, new_volumes: Sequence[Real]) -> Real:
        """Σ volume·growth over the firing side. The new cells' sums wait past the end."""
        factors, sums, zero = self.factors, self.sums, self.one - 1
        sums[len(factors) :] = new_volumes
        firing = {node: sums[node] for node in cut.firing}
        for node, first, second in cut.crossed:
            if first not in firing:
                below = firing[second]
            elif second not in firing:
                below = firing[first]
            else:
                below = firing[first] + firing[second]
            firing[node] = factors[node] * below
        return firing.get(0, zero)

    def split(self, cut: Cut) -> None:
        """The parts of a split cell inherit its growth: they add no factor of their own."""
        self.factors += [self.one] * (2 * len(cut.splits))

    def scale(self, cut: Cut, factor: Real) -> None:
        factors, sums, one = self.factors, self.sums, self.one
        for node in cut.firing:
            # Sharing the first factor saves a ball on most new cells.
            factors[node] = factor if factors[node] is one else factors[node] * factor
            sums[node] *= factor
        for node, first, second in cut.crossed:
            sums[node] = factors[node] * (sums[first] + sums[second])

    def rotate(self, rotation: Rotation) -> None:
        factor = self.factors[rotation.inner]
        for node in (rotation.raised, rotation.moved):
            self.factors[node] *= factor
            self.sums[node] *= factor
        self.factors[rotation.inner] = self.one
        self.sums[rotation.inner] = self.sums[rotation.moved] + self.sums[rotation.sibling]
