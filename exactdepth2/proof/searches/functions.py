"""The threshold functions that a hidden node can compute on a sequence."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.vectors import Vector
from exactdepth2.geometry.weights import cell_count, integer_weights, outputs_match
from exactdepth2.proof.judge import IntegerWeights


class Functions(NamedTuple):
    """One function for each cell of one projection."""

    inputs: tuple[int, ...]
    points: dict[Vector, int]
    """The distinct projected patterns, each with its bit in a label."""
    weights: dict[int, Vector]
    """An integer weight vector for each label, tested on every point."""
    cells: int
    """How many functions there are, counted apart. None is missing if `weights` has as many."""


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
