"""What every candidate for a hidden node outputs on the distinct patterns of a sequence.

Both fits ask one question again and again: given a price on each pattern, what is each candidate's
score Σ price·output? Candidates are known by their numbers, from 0.
"""

from abc import ABC, abstractmethod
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
from exactdepth2.proof.searches.functions import Functions

Floats: TypeAlias = NDArray[np.float64]
Exact: TypeAlias = NDArray[Any]
"""Of int64 where that cannot overflow, and otherwise of Python's or FLINT's exact numbers."""

Weights: TypeAlias = dict[int, fmpq]
"""A network, as the output weight of each candidate that it uses."""

_BYTES_AT_ONCE = 1 << 20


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
        return self._rough_scores(np.rint(prices * scale).astype(np.int64)) / scale

    def _rough_scores(self, prices: Exact) -> Exact:
        return self.scores(prices)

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
        self._rough = self._exact.astype(float)
        self.candidates, self.patterns = self._exact.shape
        self.cost = self._exact.size

    def node(self, candidate: int) -> Node:
        return Wire(candidate)

    def of(self, candidate: int) -> Exact:
        return np.asarray(self._exact[candidate])

    def scores(self, prices: Exact) -> Exact:
        return np.asarray(self._exact @ prices)

    def _rough_scores(self, prices: Exact) -> Exact:
        return np.asarray((self._rough * prices).sum(axis=1))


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
        flips, counts, places = [], [], []
        self._points = 0
        for projection, labels, bits in zip(functions, self._labels, self._bits, strict=True):
            # The walk ends at the label 0, so the next projection starts from a sum of 0.
            moves, lengths = _flips([0, *labels, 0], len(projection.points))
            flips.append(moves + 2 * self._points)
            counts.append(np.cumsum(lengths)[:-1])
            places.append(bits + self._points)
            self._points += len(projection.points)
        starts = accumulate(map(len, flips), initial=0)
        self._ends = np.concatenate([c + start for c, start in zip(counts, starts, strict=False)])
        # A first flip that adds nothing gives a score to a function that comes before any other.
        self._flips = np.concatenate([[2 * self._points], *flips])
        self._places = np.array(places)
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
        packed = _packed([label], len(self._functions[projection].points))
        by_point = np.unpackbits(packed[0], bitorder="little")
        return np.asarray(by_point[self._bits[projection]], dtype=np.int64)

    def scores(self, prices: Exact) -> Exact:
        by_point = np.zeros(self._points + 1, dtype=prices.dtype)
        np.add.at(by_point, self._places.ravel(), np.tile(prices, len(self._places)))
        steps = np.stack([by_point, -by_point], axis=1).take(self._flips)
        return np.asarray(np.cumsum(steps, out=steps).take(self._ends))


def _packed(labels: Sequence[int], points: int) -> NDArray[np.uint8]:
    width = points // 8 + 1
    joined = b"".join([label.to_bytes(width, "little") for label in labels])
    return np.frombuffer(joined, dtype=np.uint8).reshape(-1, width)


def _flips(labels: Sequence[int], points: int) -> tuple[Exact, Exact]:
    """From each label to the next: 2i if bit i turns on, 2i + 1 if off; and how many bits do."""
    moves, lengths = [], []
    step = 1 + _BYTES_AT_ONCE // (points // 8 + 1)
    for start, stop in pairwise([*range(0, len(labels) - 1, step), len(labels) - 1]):
        packed = _packed(labels[start : stop + 1], points)
        changed = packed[:-1] ^ packed[1:]
        row, byte = np.nonzero(changed)
        index, bit = np.nonzero(np.unpackbits(changed[row, byte][:, None], 1, bitorder="little"))
        row, byte = row[index], byte[index]
        moves.append(2 * (8 * byte + bit) + (packed[row, byte] >> bit & 1))
        lengths.append(np.bincount(row, minlength=len(changed)))
    return np.concatenate(moves), np.concatenate(lengths)
