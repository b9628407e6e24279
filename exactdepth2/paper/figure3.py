"""Figure 3: algorithm A⁽²⁾, for depth two. It has Figure 2's parameters, and its `update`."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from .algorithm import Pattern, WeightedBlock
from .figure2 import Figure2
from .polyhedra import Polyhedron
from .reals import Rational, Real, exp, ratio, total


def boxes(N: int, d: int, C: int, polyhedra: Any = Polyhedron) -> list[WeightedBlock]:
    """B₁ has the box [−C−½, C+½]^(d+1) for each projection."""
    box = polyhedra.box([(-C - ratio(1, 2), C + ratio(1, 2))] * (d + 1))
    return [WeightedBlock(p, box, box.volume) for p in combinations(range(N), d)]


def split(blocks: Sequence[WeightedBlock], x: Pattern) -> list[WeightedBlock]:
    """B × x. Both parts of a block get its weights."""
    return [
        WeightedBlock(B.projection, part, part.volume, (*B.outputs, h), B.w_plus, B.w_minus)
        for B in blocks
        for h, part in B.polyhedron.parts([x[i] for i in B.projection])
    ]


class Figure3(Figure2):
    def first_weights(self, whole: Rational) -> tuple[Real, Real]:
        """Initialization. `whole` is (N choose d)·(2C+1)^(d+1)."""
        return 1 / (2 * whole), 1 / (2 * whole)

    def weighted_sum(self, blocks: Sequence[WeightedBlock]) -> Real:
        """Prediction: ŷ is φ of this."""
        return self.U * total((B.w_plus - B.w_minus) * B.vol for B in blocks if B.h == 1)

    def multiply(self, blocks: list[WeightedBlock], error: Real) -> list[WeightedBlock]:
        """Update: v±(B) = w̃±(B)·exp{±η·(y − ŷ)·h}."""
        factor = {h: exp(self.rate * error * h) for h in (0, 1)}
        return [B.weighted(B.w_plus * factor[B.h], B.w_minus / factor[B.h]) for B in blocks]

    def normalise(self, v: list[WeightedBlock]) -> list[WeightedBlock]:
        """Update: w±(B) = v±(B) / Σ [v⁺(B′) + v⁻(B′)]·vol(B′)."""
        scale = 1 / total((B.w_plus + B.w_minus) * B.vol for B in v)
        return [B.weighted(B.w_plus * scale, B.w_minus * scale) for B in v]
