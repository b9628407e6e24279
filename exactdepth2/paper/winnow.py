"""Section 3.5: Winnow, over the inputs of one neuron or over blocks.

The paper prints no update, so the three variants are our reading of it: normalised as in Figure 3
(the corrected one), not normalised (the printed one), and that without w⁻ (the monotone one).
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .algorithm import WeightedBlock
from .figure3 import Figure3
from .reals import Rational, Real, sign


@dataclass(unsafe_hash=True)
class Winnow(Figure3):
    """Its `rate` is the factor α."""

    delta: Rational = None
    is_normalised: bool = True
    is_monotone: bool = False

    is_mistake_driven = has_rational_weights = True

    def first_weights(self, whole: Rational) -> tuple[Real, Real]:
        """The total weights sum to 1 if they are normalised, and otherwise to U."""
        w = (1 if self.is_normalised else self.U) / whole
        return (w, 0 * w) if self.is_monotone else (w / 2, w / 2)

    def weighted_sum(self, blocks: Sequence[WeightedBlock]) -> Real:
        return super().weighted_sum(blocks) / (1 if self.is_normalised else self.U)

    def update(
        self, blocks: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        if y == y_hat:
            return None
        v = self.multiply(blocks, y - y_hat)
        return self.normalise(v) if self.is_normalised else v

    def multiply(self, blocks: list[WeightedBlock], error: Real) -> list[WeightedBlock]:
        """v±(B) = w̃±(B)·α^(±(y − ŷ)·h)."""
        factor = self.rate ** sign(error)
        return [B.weighted(B.w_plus * factor, B.w_minus / factor) if B.h else B for B in blocks]
