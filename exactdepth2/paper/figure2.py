"""Figure 2: algorithm A⁽¹⁾, for a single neuron on k inputs from [0, 1]."""

from collections.abc import Sequence
from dataclasses import dataclass

from .algorithm import Constants, LearningRule, Pattern, WeightedBlock
from .reals import Rational, Real, exp, ratio, total
from .transfers import TransferFunction


def inputs(k: int) -> list[WeightedBlock]:
    """Input i is kept as a block of volume 1 that never splits."""
    return [WeightedBlock((i,), None, ratio(1)) for i in range(k)]


def receive(inputs: Sequence[WeightedBlock], x: Pattern) -> list[WeightedBlock]:
    """The output h of input i is xᵢ."""
    return [i._replace(outputs=(*i.outputs, x_i)) for i, x_i in zip(inputs, x, strict=True)]


@dataclass(unsafe_hash=True)
class Figure2(LearningRule):
    transfer: TransferFunction
    U: Rational
    rate: Rational
    """η. The paper prints 4/U²; see constants.py."""
    constants: Constants | None = None
    is_printed: bool = False

    def first_weights(self, k: Rational) -> tuple[Real, Real]:
        return 1 / (2 * k), 1 / (2 * k)

    def weighted_sum(self, inputs: Sequence[WeightedBlock]) -> Real:
        return self.U * total((i.w_plus - i.w_minus) * i.h for i in inputs)

    def update(
        self, inputs: list[WeightedBlock], y: Rational, y_hat: Real
    ) -> list[WeightedBlock] | None:
        return self.normalise(self.multiply(inputs, y - y_hat))

    def multiply(self, inputs: list[WeightedBlock], error: Real) -> list[WeightedBlock]:
        """v⁺ and v⁻, where `error` is y − ŷ."""
        factors = ((i, exp(self.rate * error * i.h)) for i in inputs)
        return [i.weighted(i.w_plus * factor, i.w_minus / factor) for i, factor in factors]

    def normalise(self, v: list[WeightedBlock]) -> list[WeightedBlock]:
        normaliser = total(j.w_plus + j.w_minus for j in v)
        return [i.weighted(i.w_plus / normaliser, i.w_minus / normaliser) for i in v]
