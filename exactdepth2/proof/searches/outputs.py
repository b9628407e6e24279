"""What every candidate for a hidden node outputs on the distinct patterns of a sequence.

Both fits ask one question again and again: given a price on each pattern, what is each candidate's
score Σ price·output? Candidates are known by their numbers, from 0.
"""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate, Node, Wire
from exactdepth2.precision import ZERO
from exactdepth2.proof.searches.fit import Functions

Floats: TypeAlias = NDArray[np.float64]
Exact: TypeAlias = NDArray[Any]
"""Of int64 where that cannot overflow, and otherwise of Python's or FLINT's exact numbers."""

Weights: TypeAlias = dict[int, fmpq]
"""A network, as the output weight of each candidate that it uses."""


def integers(values: Sequence[int]) -> Exact:
    """An array in which any of the entries can be added and subtracted, once each."""
    return np.array(values, dtype=np.int64 if sum(map(abs, values)) < 2**62 else object)


class Outputs(ABC):
    candidates: int
    patterns: int
    cost: int
    """About how many array entries one call of `scores` reads."""

    @abstractmethod
    def node(self, candidate: int) -> Node: ...

    @abstractmethod
    def of(self, candidate: int) -> Exact:
        """Its output on each pattern."""

    @abstractmethod
    def scores(self, prices: Exact) -> Exact:
        """Every candidate's score, exactly, for prices from `integers`."""

    def estimates(self, prices: Floats) -> Floats:
        """Scores for a guess. The prices are made whole, so that equal scores tie."""
        scale = 2.0**40 / max(float(np.abs(prices).max()), 2.0**-500)
        scores: Floats = self.scores(np.rint(prices * scale).astype(np.int64)).astype(float)
        return scores / scale

    def activations(self, weights: Weights) -> list[fmpq]:
        """z* on each pattern."""
        z = np.full(self.patterns, ZERO, dtype=object)
        for candidate, weight in weights.items():
            outputs = self.of(candidate)
            firing = np.flatnonzero(outputs)
            z[firing] += outputs[firing].astype(object) * weight
        return list(z)


class WireOutputs(Outputs):
    """The inputs of one neuron, which are from 0 to 1."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._exact: Exact = np.array(patterns, dtype=object).T
        if all(value.q == 1 for x in patterns for value in x):
            self._exact = self._exact.astype(np.int64)
        self.candidates, self.patterns = self._exact.shape
        self.cost = self._exact.size

    def node(self, candidate: int) -> Node:
        return Wire(candidate)

    def of(self, candidate: int) -> Exact:
        return np.asarray(self._exact[candidate])

    def scores(self, prices: Exact) -> Exact:
        return np.asarray(self._exact @ prices)


class GateOutputs(Outputs):
    """The threshold functions of all projections, each projection's in the order of their labels.

    In that order a function differs from the one before it on few points. We keep only those
    flips, so the scores are one running sum, which adds the price of each point that turns on and
    subtracts that of each that turns off.
    """

    def __init__(self, patterns: Sequence[Pattern], functions: Sequence[Functions]) -> None:
        self._functions = functions
        self._labels = [sorted(projection.weights) for projection in functions]
        self._firsts = [0, *accumulate(map(len, self._labels))]
        self.candidates, self.patterns = self._firsts[-1], len(patterns)

        columns = [[int(value.p) for value in column] for column in zip(*patterns, strict=True)]
        self._bits = np.array(
            [
                [points[point] for point in zip(*(columns[i] for i in inputs), strict=True)]
                for inputs, points, *_ in functions
            ]
        )
        # Point i turns on as 2i, and off as 2i + 1. Point 0 is free, so no sum is without a term.
        *starts, self._points = accumulate((len(f.points) for f in functions), initial=1)
        flips, ends = array("q", [0]), array("q")
        for start, labels in zip(starts, self._labels, strict=True):
            for before, label in pairwise([0, *labels, 0]):
                changed = before ^ label
                while changed:
                    bit = changed.bit_length() - 1
                    changed ^= 1 << bit
                    flips.append(2 * (start + bit) + (before >> bit & 1))
                ends.append(len(flips) - 1)
            ends.pop()  # the last step only brings the sum back to 0, for the next projection
        self._flips, self._ends = np.asarray(flips), np.asarray(ends)
        self._places = self._bits + np.array(starts)[:, None]
        self.cost = self._flips.size + self._places.size + self.candidates

    def _locate(self, candidate: int) -> tuple[int, int]:
        projection = bisect_right(self._firsts, candidate) - 1
        return projection, self._labels[projection][candidate - self._firsts[projection]]

    def node(self, candidate: int) -> Node:
        projection, label = self._locate(candidate)
        inputs, _, weights, _ = self._functions[projection]
        return Gate(inputs, weights[label])

    def of(self, candidate: int) -> Exact:
        projection, label = self._locate(candidate)
        packed = label.to_bytes(len(self._functions[projection].points) // 8 + 1, "little")
        by_point = np.unpackbits(np.frombuffer(packed, dtype=np.uint8), bitorder="little")
        return np.asarray(by_point[self._bits[projection]], dtype=np.int64)

    def scores(self, prices: Exact) -> Exact:
        by_point = np.zeros(self._points, dtype=prices.dtype)
        np.add.at(by_point, self._places.ravel(), np.tile(prices, len(self._places)))
        steps = np.stack([by_point, -by_point], axis=1).take(self._flips)
        return np.asarray(np.cumsum(steps, out=steps).take(self._ends))
