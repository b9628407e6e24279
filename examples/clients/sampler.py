"""The depth-two learner with no geometry: random hidden nodes stand in for the volumes.

It needs NumPy, and nothing from exactdepth2. Give it the number of nodes, and perhaps a seed:

    exactdepth2 validate --samples 100000 -- python examples/clients/sampler.py 100000
"""

import json
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

TRANSFERS = {
    "logistic": lambda z: 1 / (1 + np.exp(-z)),
    "identity": lambda z: z,
    "tanh": np.tanh,
    "arctan": np.arctan,
    "threshold": lambda z: z >= 1,
}


def number(text):
    return float(Fraction(text))


def draw(random, count, d, C):
    """Hidden weights, uniform in the box, with a column for each node."""
    return random.uniform(-1, 1, (d + 1, count)) * (C + 0.5)


class Blocks(NamedTuple):
    """The nodes of one projection, grouped by their outputs so far."""

    of_node: np.ndarray  # The block that each node is in.
    labels: list[str]
    counts: np.ndarray  # A block's nodes, which stand for its volume.
    weights: np.ndarray  # Figure 3's w⁺ and w⁻, a row for each.

    @property
    def h(self):
        return np.array([int(label[-1]) for label in self.labels])


def whole(count, weights=(0, 0)):
    return Blocks(np.zeros(count, int), [""], np.array([count]), np.array(weights)[:, None])


def split(blocks, nodes, point):
    """Part 2b + h has the nodes of block b that output h. Parts with no node are left out."""
    parts = 2 * blocks.of_node + (np.array([1, *point]) @ nodes >= 0.5)
    counts = np.bincount(parts)
    found = np.flatnonzero(counts)
    labels = [blocks.labels[part // 2] + str(part % 2) for part in found]
    places = np.cumsum(counts > 0) - 1
    return Blocks(places[parts], labels, counts[found], blocks.weights[:, found // 2])


class Sampler:
    """Every projection uses the same nodes."""

    def __init__(self, settings, nodes):
        self.nodes, self.transfer = nodes, TRANSFERS[settings["transfer"]]
        self.U, self.rate = number(settings["U"]), number(settings["rate"])
        self.winnow = settings["transfer"] == "threshold"
        plain = settings["monotone"] or settings["profile"] == "printed"
        self.normalised = not (self.winnow and plain)
        projections = list(combinations(range(settings["N"]), settings["d"]))
        count = nodes.shape[1]
        first = (1 if self.normalised else self.U) / (count * len(projections))
        weights = (first, 0) if settings["monotone"] else (first / 2, first / 2)
        self.kept = self.blocks = {p: whole(count, weights) for p in projections}

    def predict(self, x):
        self.blocks = {p: split(B, self.nodes, x[list(p)]) for p, B in self.kept.items()}
        z = sum((B.weights[0] - B.weights[1]) @ (B.counts * B.h) for B in self.blocks.values())
        self.prediction = float(self.transfer(self.U * z if self.normalised else z))
        return self.prediction

    def update(self, y):
        error = y - self.prediction
        if error or not self.winnow:  # Winnow keeps its splits only after a mistake.
            factor = self.rate**error if self.winnow else np.exp(self.rate * error)
            for B in self.blocks.values():
                B.weights[:] *= factor ** np.outer([1, -1], B.h)
            total = sum(B.weights.sum(axis=0) @ B.counts for B in self.blocks.values())
            for B in self.blocks.values():
                B.weights[:] /= total if self.normalised else 1
            self.kept = self.blocks
        self.blocks = self.kept

    def report(self):
        return [
            {"inputs": p, "label": label, "volume": int(count), "plus": plus, "minus": minus}
            for p, B in self.blocks.items()
            for label, count, plus, minus in zip(
                B.labels, B.counts, *B.weights * B.counts, strict=True
            )
        ]


def cells(request, nodes):
    blocks = whole(nodes.shape[1])
    for point in request["points"]:
        blocks = split(blocks, nodes, map(number, point))
    each = Decimal((2 * int(request["C"]) + 1) ** len(nodes)) / nodes.shape[1]
    pairs = zip(blocks.labels, blocks.counts.tolist(), strict=True)
    return {label: str(count * each) for label, count in pairs}


def main(count=100_000, seed=None):
    random = np.random.default_rng(seed)
    for line in sys.stdin:
        request = json.loads(line)
        match request["op"]:
            case "start" if request["model"] == "depth2":
                learner = Sampler(request, draw(random, count, request["d"], int(request["C"])))
                reply = {"ok": True, "blocks": True}
            case "predict":
                reply = {"prediction": learner.predict(np.array(list(map(number, request["x"]))))}
            case "update":
                learner.update(number(request["y"]))
                reply = {"ok": True}
            case "blocks":
                reply = {"blocks": learner.report()}
            case "cells":
                nodes = draw(random, count, request["d"], int(request["C"]))
                reply = {"cells": cells(request, nodes)}
            case _:
                reply = {"skip": "this client samples the blocks of a depth-two learner"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
