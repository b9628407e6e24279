"""The threshold functions that a hidden node can compute on a sequence."""

from typing import NamedTuple

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cones import Vector
from exactdepth2.geometry.weights import integer_weights


class Functions(NamedTuple):
    """One function for each cell of one projection."""

    inputs: tuple[int, ...]
    points: dict[Vector, int]
    """The distinct projected patterns, each with its bit in a label."""
    weights: dict[int, Vector]
    """An integer weight vector for each label."""


def functions_of(inputs: tuple[int, ...], arrangement: Arrangement) -> Functions:
    return Functions(inputs, arrangement.points, integer_weights(arrangement))
