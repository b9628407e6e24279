"""A client that takes Figure 3 at its word, all in floats: `python literal_client.py float32`.

It shares no method with the examples. Its corners are floats, one part of a split gets its volume
by subtraction, and the weights w⁺ and w⁻ are multiplied and normalised on every trial.
"""

import json
import sys
from fractions import Fraction
from itertools import combinations, product
from math import factorial

import numpy as np

PHI = {
    "logistic": lambda z: 1 / (1 + np.exp(-z)),
    "identity": lambda z: z,
    "tanh": np.tanh,
    "arctan": np.arctan,
    "threshold": lambda z: z.dtype.type(z >= 1),
}


class Cell:
    """A polytope, in units of C + ½. `faces` has the walls that each corner lies on."""

    def __init__(self, corners, faces, label, size):
        self.corners, self.faces, self.label, self.size = corners, faces, label, size

    def simplices(self, members, dimension):
        if dimension == 0:
            return [[min(members)]]
        apex, walls = min(members), set().union(*(self.faces[i] for i in members))
        sides = {frozenset(i for i in members if wall in self.faces[i]) for wall in walls}
        sides.discard(frozenset(members))
        facets = [s for s in sides if apex not in s and not any(s < other for other in sides)]
        return [[apex, *rest] for s in facets for rest in self.simplices(s, dimension - 1)]

    def measure(self):
        count, dimension = self.corners.shape
        rows = np.array(self.simplices(range(count), dimension), int).reshape(-1, dimension + 1)
        pieces = self.corners[rows]
        return abs(np.linalg.det(pieces[:, 1:] - pieces[:, :1])).sum() / factorial(dimension)

    def cut(self, normal, level):
        heights = self.corners @ normal - level
        heights[abs(heights) < 64 * np.finfo(heights.dtype).eps * abs(normal).sum()] = 0
        if heights.min() >= 0 or heights.max() <= 0:
            return [
                Cell(self.corners, self.faces, self.label + "01"[int(heights.max() > 0)], self.size)
            ]
        wall = len(self.label)
        ring = [
            (c, f | {wall})
            for c, f, h in zip(self.corners, self.faces, heights, strict=True)
            if h == 0
        ]
        for i, j in product(np.flatnonzero(heights > 0), np.flatnonzero(heights < 0)):
            both = self.faces[i] & self.faces[j]
            if sum(both <= face for face in self.faces) == 2:
                along = heights[i] / (heights[i] - heights[j])
                ring.append(
                    (self.corners[i] + along * (self.corners[j] - self.corners[i]), both | {wall})
                )
        parts = []
        for output, side in enumerate((heights < 0, heights > 0)):
            own = [(self.corners[i], self.faces[i]) for i in np.flatnonzero(side)]
            corners, faces = zip(*ring, *own, strict=True)
            parts.append(Cell(np.array(corners), faces, self.label + str(output), None))
            parts[-1].size = parts[-1].measure()
        smaller, larger = sorted(parts, key=lambda part: part.size)
        larger.size = self.size - smaller.size
        return parts if smaller.size > 0 else [larger]


class Space:
    def __init__(self, real, d, C):
        self.real, self.reach = real, real(C + 0.5)
        signs = list(product((-1, 1), repeat=d + 1))
        faces = [frozenset(enumerate(corner)) for corner in signs]
        self.box = Cell(np.array(signs, real), faces, "", real(2 ** (d + 1)))
        self.unit = self.reach ** (d + 1)

    def cut(self, cell, point):
        return cell.cut(np.array([1, *point], self.real), self.real(0.5) / self.reach)

    def cells(self, points):
        cells = [self.box]
        for point in points:
            cells = [part for cell in cells for part in self.cut(cell, point)]
        return cells


class Learner:
    """A neuron on k inputs, or with a `space` the depth-two learner."""

    def __init__(self, real, settings, k=None, space=None):
        self.real, self.space, self.phi = real, space, PHI[settings["transfer"]]
        self.U, self.eta = real(Fraction(settings["U"])), real(Fraction(settings["rate"]))
        self.is_winnow = settings["transfer"] == "threshold"
        self.is_plain = self.is_winnow and (
            settings["monotone"] or settings["profile"] == "printed"
        )
        if space:
            self.blocks = [
                (p, space.box) for p in combinations(range(settings["N"]), settings["d"])
            ]
        else:
            self.blocks = [((i,), None) for i in range(k)]
        mass = self.U if self.is_plain else 1
        self.w = np.full((2, len(self.blocks)), mass / self.vol().sum() / 2, real)
        if settings["monotone"]:
            self.w *= np.array([[2], [0]], real)

    def vol(self):
        return np.array(
            [cell.size * self.space.unit if cell else 1 for _, cell in self.blocks], self.real
        )

    def predict(self, x):
        self.before, self.h = (self.blocks, self.w), np.array(x, self.real)
        if self.space:
            families = [self.space.cut(cell, [x[i] for i in p]) for p, cell in self.blocks]
            pairs = zip(self.blocks, families, strict=True)
            self.blocks = [(p, part) for (p, _), family in pairs for part in family]
            self.w = np.repeat(self.w, list(map(len, families)), axis=1)
            self.h = np.array([cell.label[-1] == "1" for _, cell in self.blocks], self.real)
        z = sum((self.w[0] - self.w[1]) * self.vol() * self.h)
        self.y_hat = self.phi(z if self.is_plain else self.U * z)
        return float(self.y_hat)

    def update(self, y):
        error = self.real(y) - self.y_hat
        if self.is_winnow and error == 0:
            self.blocks, self.w = self.before
            return
        factor = (
            self.eta ** (error * self.h) if self.is_winnow else np.exp(self.eta * error * self.h)
        )
        v = np.array([self.w[0] * factor, self.w[1] / factor])
        self.w = v if self.is_plain else v / sum((v[0] + v[1]) * self.vol())

    def listing(self):
        rows = zip(self.blocks, self.vol().tolist(), *(self.w * self.vol()).tolist(), strict=True)
        return [
            {"inputs": p, "label": cell.label if cell else "", "volume": vol, "plus": a, "minus": b}
            for (p, cell), vol, a, b in rows
        ]


def by_tau(real, request):
    xs = [[real(Fraction(entry)) for entry in x] for x in (*request["xs"], request["query"])]
    space = Space(real, request["d"], 1)
    projections = combinations(range(request["N"]), request["d"])
    nodes = [cell.label for p in projections for cell in space.cells([x[i] for i in p] for x in xs)]
    *stored, query = ([int(h) for h in outputs] for outputs in zip(*nodes, strict=True))
    learner = Learner(real, request, len(nodes))
    answers = [learner.predict(query)]
    for h, y in zip(stored, request["ys"], strict=True):
        learner.predict(h)
        learner.update(Fraction(y))
        answers.append(learner.predict(query))
    return answers


def main(precision="float64"):
    real = getattr(np, precision)
    for line in sys.stdin:
        request = json.loads(line)
        op, reply = request["op"], {"ok": True}
        space = Space(real, request["d"], int(request["C"])) if request.get("C") else None
        if op == "start":
            learner = Learner(real, request, request["N"], space)
            reply["blocks"] = True
        elif op == "predict":
            reply["prediction"] = learner.predict([real(Fraction(v)) for v in request["x"]])
        elif op == "update":
            learner.update(Fraction(request["y"]))
        elif op == "blocks":
            reply["blocks"] = learner.listing()
        elif op == "cells":
            cells = space.cells([list(map(int, point)) for point in request["points"]])
            reply["cells"] = {cell.label: float(cell.size * space.unit) for cell in cells}
        else:
            reply["by_tau"] = by_tau(real, request)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
