"""The weights of one sign on an arrangement's tree, so that a trial touches few nodes."""

from collections.abc import Iterable, Iterator, Sequence

from exactdepth2.geometry.cuts import Cut, Rotation
from exactdepth2.paper.reals import total
from exactdepth2.precision import Real


class SumTree:
    """A cell's growth is the product of `factors` on its way to the root.

    ``sums[n]`` is Σ volume·growth over the cells below node n, leaving out n's own factor and
    those above it. So scaling a whole subtree changes one factor, and the sums of the nodes above
    it. A cell's sum stays its volume, which lets both signs share one ball. The root never fires
    as a whole, so ``sums[0]`` is the total.
    """

    __slots__ = ("factors", "one", "sums")

    def __init__(self, volume: Real, one: Real) -> None:
        self.one = one
        self.factors = [one]
        self.sums = [volume]

    def weigh(self, cut: Cut, new_volumes: Sequence[Real]) -> Real:
        """Σ volume·growth over the firing side. The new cells' sums wait past the end."""
        factors, sums, one = self.factors, self.sums, self.one
        known = len(factors)
        sums[known:] = new_volumes
        firing = {node: sums[node] for node in cut.firing}
        for node in cut.firing:
            if node < known and factors[node] is not one:
                firing[node] *= factors[node]
        for node, first, second in cut.crossed:
            if first not in firing:
                below = firing[second]
            elif second not in firing:
                below = firing[first]
            else:
                below = firing[first] + firing[second]
            firing[node] = below if factors[node] is one else factors[node] * below
        return firing.get(0, one - 1)

    def split(self, cut: Cut) -> None:
        """The parts of a split cell inherit its growth: they add no factor of their own."""
        self.factors += [self.one] * (2 * len(cut.splits))

    def scale(self, cut: Cut, factor: Real) -> None:
        factors, one = self.factors, self.one
        for node in cut.firing:
            # Sharing the first factor saves a ball on most new cells.
            factors[node] = factor if factors[node] is one else factors[node] * factor
        self._add_up(cut.crossed)

    def growth(self, node: int, parents: Sequence[int]) -> Real:
        """What the cells below a node have in common, which for a cell is all of its growth."""
        growth = self.factors[0]
        while node:
            if self.factors[node] is not self.one:  # only to save a multiplication
                growth = growth * self.factors[node]
            node = parents[node]
        return growth

    def growths(self, parents: Sequence[int]) -> Iterator[tuple[int, Real]]:
        """Each cell with its growth, taken from the factors alone."""
        children: dict[int, list[int]] = {}
        for node in range(1, len(parents)):
            children.setdefault(parents[node], []).append(node)
        waiting = [(0, self.factors[0])]
        while waiting:
            node, growth = waiting.pop()
            if node in children:
                waiting += [(child, growth * self.factors[child]) for child in children[node]]
            else:
                yield node, growth

    def recount(self, parents: Sequence[int]) -> Real:
        """The total, cell by cell."""
        return total(growth * self.sums[cell] for cell, growth in self.growths(parents))

    def rotate(self, rotation: Rotation) -> None:
        _, inner, raised, moved, sibling = rotation
        self.factors[raised] *= self.factors[inner]
        self.factors[moved] *= self.factors[inner]
        self.factors[inner] = self.one
        self._add_up([(inner, moved, sibling)])

    def _add_up(self, links: Iterable[tuple[int, int, int]]) -> None:
        factors, sums, one = self.factors, self.sums, self.one
        for node, first, second in links:
            left = sums[first] if factors[first] is one else factors[first] * sums[first]
            right = sums[second] if factors[second] is one else factors[second] * sums[second]
            sums[node] = left + right
