"""The depth-two learner of Figure 3 in double precision, with volumes from Qhull.

It needs NumPy and SciPy, and nothing from exactdepth2. Check it, or your copy of it, with

    exactdepth2 validate -- python examples/clients/depth_two.py
"""

import json
import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, product
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError
from scipy.special import expit

TRANSFERS = {
    "logistic": expit,
    "identity": lambda z: z,
    "tanh": np.tanh,
    "arctan": np.arctan,
    "threshold": lambda z: float(z >= 1),
}


def number(text):
    return float(Fraction(text))


def vector(texts):
    return np.array([Fraction(text) for text in texts])


class Block(NamedTuple):
    """A polytope of hidden weights c, in coordinates (c − apex)/(2C+1).

    Every hyperplane (1, x)·c = ½ passes through the apex (½, 0, …, 0). So here it passes through
    the origin, and the box has volume 1 however large C is. Vertices are held as Python integers
    because hyperplanes miss the box's corners by about 1/C, which no tolerance tells from 0.
    """

    vertices: np.ndarray  # A row for each: its d+1 numerators, and then their denominator.
    walls: Sequence[int]  # For each vertex, a bit for each box facet or hyperplane that it lies on.
    volume: float
    label: str  # The block's output on each point so far.


def box(d, C):
    corners = list(product((0, 1), repeat=d + 1))
    width = 2 * C + 1
    vertices = (2 * np.array([(*corner, 1) for corner in corners], object) - 1) * width
    vertices[:, -1] *= 2
    vertices[:, 0] -= 1
    walls = [sum(1 << (2 * i + side) for i, side in enumerate(corner)) for corner in corners]
    return Block(vertices, walls, 1.0, "")


def hull_volume(points):
    try:
        return ConvexHull(points).volume
    except QhullError:  # At d = 4 it may fail to merge facets. Then let it jiggle the points.
        return ConvexHull(points, qhull_options="QJ").volume


def volume(vertices):
    points = (vertices[:, :-1] / vertices[:, -1:]).astype(float)
    # Qhull takes a very thin block for a flat one, so make it round first and then scale back.
    rounded, stretch = np.linalg.qr(points - points.mean(axis=0))
    if abs(stretch.diagonal()).min() < 1e-9:
        return sliver_volume(vertices)
    return hull_volume(rounded) * abs(stretch.diagonal().prod())


def sliver_volume(vertices):
    """The same for a block that doubles cannot tell from a flat one: make it round in fractions."""
    points = np.array([[Fraction(entry, row[-1]) for entry in row[:-1]] for row in vertices])
    axes, size = [], 1
    for column in (points - points[0]).T:
        for axis in axes:
            column = column - axis * (axis @ column) / (axis @ axis)
        length = abs(column).max()
        axes.append(column / length)
        size *= length
    return hull_volume(np.array(axes, float).T) * float(size)


def hyperplane(point):
    """Integers whose product with a vertex is positive where the node outputs 1."""
    scale = lcm(*(coordinate.denominator for coordinate in point))
    return np.array([int(scale * coordinate) for coordinate in (1, *point, 0)], object)


def split(block, normal):
    """The one or two parts of a block on either side of a hyperplane."""
    vertices, walls, size, label = block
    heights = (vertices @ normal).tolist()
    if min(heights) >= 0 or max(heights) <= 0:
        return [Block(vertices, walls, size, label + ("1" if max(heights) > 0 else "0"))]
    above = [i for i, height in enumerate(heights) if height > 0]
    below = [i for i, height in enumerate(heights) if height < 0]

    # The parts share the vertices on the hyperplane, and a new one on each edge that crosses it.
    wall = 1 << max(walls).bit_length()
    shared = [(vertices[i], walls[i] | wall) for i, height in enumerate(heights) if height == 0]
    for i, j in product(above, below):
        common = walls[i] & walls[j]
        if sum(other & common == common for other in walls) == 2:  # Then i and j span an edge.
            crossing = heights[i] * vertices[j] - heights[j] * vertices[i]
            shared.append((crossing // gcd(*crossing), common | wall))
    parts = []
    for output, side in (("0", below), ("1", above)):
        corners, their_walls = zip(*shared, *[(vertices[i], walls[i]) for i in side], strict=True)
        corners = np.array(corners)
        parts.append(Block(corners, their_walls, volume(corners), label + output))
    return parts


def cells(d, C, points):
    blocks = [box(d, C)]
    for normal in map(hyperplane, points):
        blocks = [part for block in blocks for part in split(block, normal)]
    return blocks


class Rule:
    """Exponentiated gradient or Winnow, over experts with outputs h.

    An expert's weights W± are proportional to share·exp(±θ). Keeping θ avoids overflow.
    """

    def __init__(self, settings):
        self.transfer = TRANSFERS[settings["transfer"]]
        self.U = number(settings["U"])
        self.monotone = settings["monotone"]
        self.winnow = settings["transfer"] == "threshold"
        self.normalised = not (self.winnow and (self.monotone or settings["profile"] == "printed"))
        rate = number(settings["rate"])
        self.step = np.log(rate) if self.winnow else rate  # Winnow's factor α is exp(ln α).

    def weights(self, shares, theta):
        """The total weights W⁺ and W⁻ of every expert."""
        if self.monotone:
            return self.U * shares * np.exp(theta), np.zeros(len(shares))
        shift = np.abs(theta).max() if self.normalised else 0
        plus, minus = shares / 2 * np.exp(theta - shift), shares / 2 * np.exp(-theta - shift)
        total = (plus + minus).sum() if self.normalised else 1 / self.U
        return plus / total, minus / total

    def predict(self, shares, theta, h):
        plus, minus = self.weights(shares, theta)
        gain = self.U if self.normalised else 1
        return float(self.transfer(gain * ((plus - minus) @ h)))

    def updated(self, theta, h, error):
        return theta + self.step * error * h


class Neuron:
    """Figure 2: the experts are the inputs, with equal shares."""

    def __init__(self, rule, inputs):
        self.rule, self.shares, self.theta = rule, np.full(inputs, 1 / inputs), np.zeros(inputs)

    def predict(self, x):
        self.h = x.astype(float)
        self.prediction = self.rule.predict(self.shares, self.theta, self.h)
        return self.prediction

    def update(self, y):
        self.theta = self.rule.updated(self.theta, self.h, y - self.prediction)

    def report(self):
        weights = zip(*self.rule.weights(self.shares, self.theta), strict=True)
        return [entry([i], "", 1, *pair) for i, pair in enumerate(weights)]


class DepthTwo:
    """Figure 3: the experts are the blocks of every projection, with shares by volume."""

    def __init__(self, rule, N, d, C):
        self.rule = rule
        self.projections = list(combinations(range(N), d))
        self.blocks = [(projection, box(d, C)) for projection in self.projections]
        self.theta = np.zeros(len(self.blocks))
        self.kept = self.blocks, self.theta

    def shares(self):
        return np.array([block.volume for _, block in self.blocks]) / len(self.projections)

    def predict(self, x):
        normals = {p: hyperplane(x[list(p)]) for p in self.projections}
        blocks, theta = self.kept
        self.blocks, parents = [], []
        for parent, (projection, block) in enumerate(blocks):
            for part in split(block, normals[projection]):
                self.blocks.append((projection, part))
                parents.append(parent)
        self.theta = theta[parents]
        self.h = np.array([int(block.label[-1]) for _, block in self.blocks])
        self.prediction = self.rule.predict(self.shares(), self.theta, self.h)
        return self.prediction

    def update(self, y):
        if self.rule.winnow and y == self.prediction:
            self.blocks, self.theta = self.kept  # Winnow keeps its splits only after a mistake.
        else:
            self.theta = self.rule.updated(self.theta, self.h, y - self.prediction)
            self.kept = self.blocks, self.theta

    def report(self):
        rows = zip(self.blocks, *self.rule.weights(self.shares(), self.theta), strict=True)
        return [entry(p, block.label, block.volume, *weights) for (p, block), *weights in rows]


def entry(inputs, label, size, plus, minus):
    return {"inputs": list(inputs), "label": label, "volume": size, "plus": plus, "minus": minus}


def batch(request):
    """Section 4: one neuron over a node for each cell of all the patterns, the query included."""
    N, d = request["N"], request["d"]
    patterns = np.array([vector(x) for x in [*request["xs"], request["query"]]])
    nodes = [
        [int(output) for output in block.label]
        for projection in combinations(range(N), d)
        for block in cells(d, 1, patterns[:, projection])  # Every C ≥ 1 gives the same labels.
    ]
    *training, query = np.array(nodes).T
    neuron = Neuron(Rule(request), len(nodes))
    by_tau = [neuron.predict(query)]
    for h, y in zip(training, request["ys"], strict=True):
        neuron.predict(h)
        neuron.update(number(y))
        by_tau.append(neuron.predict(query))
    return by_tau


def main():
    for line in sys.stdin:
        request = json.loads(line)
        reply = {"ok": True}
        match request["op"]:
            case "start" if request["model"] == "neuron":
                learner = Neuron(Rule(request), request["N"])
                reply["blocks"] = True
            case "start":
                learner = DepthTwo(Rule(request), request["N"], request["d"], int(request["C"]))
                reply["blocks"] = True
            case "predict":
                reply = {"prediction": learner.predict(vector(request["x"]))}
            case "update":
                learner.update(number(request["y"]))
            case "blocks":
                reply = {"blocks": learner.report()}
            case "cells":
                d, C = request["d"], int(request["C"])
                blocks = cells(d, C, map(vector, request["points"]))
                whole = (2 * C + 1) ** (d + 1)  # This can be past the range of a double.
                reply = {"cells": {b.label: str(Decimal(b.volume) * whole) for b in blocks}}
            case "batch":
                reply = {"by_tau": batch(request)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
