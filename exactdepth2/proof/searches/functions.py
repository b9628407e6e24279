"""The threshold functions that a hidden node can compute on a sequence."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.counting import cell_count
from exactdepth2.geometry.vectors import Vector
from exactdepth2.geometry.weights import integer_weights, outputs_match


class Functions(NamedTuple):
    """One function for each cell of one projection."""

    inputs: tuple[int, ...]
    points: dict[Vector, int]
    """The distinct projected patterns, each with its bit in a label."""
    weights: dict[int, Vector]
    """An integer weight vector for each label, tested on every point."""
    cells: int
    """How many functions there are, counted apart. None is missing if `weights` has as many."""


class IntegerWeights(NamedTuple):
    """What was found for Lemma 3.3, over the cells of all patterns and all projections."""

    cells: int
    vectors: Sequence[Sequence[Vector]]
    """By projection: for each cell that was given one, a vector with its output on each pattern."""

    @property
    def cells_with_weights(self) -> int:
        return sum(map(len, self.vectors))

    @property
    def largest(self) -> int:
        return max(map(abs, chain.from_iterable(chain.from_iterable(self.vectors))), default=0)


def functions_of(inputs: tuple[int, ...], arrangement: Arrangement) -> Functions:
    points, weights = arrangement.points, integer_weights(arrangement)
    if not outputs_match(points, weights):
        weights = {label: c for label, c in weights.items() if outputs_match(points, {label: c})}
    return Functions(inputs, points, weights, cell_count(points))


def integer_weights_of(functions: Sequence[Functions]) -> IntegerWeights | None:
    if not functions:
        return None
    vectors = [list(projection.weights.values()) for projection in functions]
    return IntegerWeights(sum(projection.cells for projection in functions), vectors)
