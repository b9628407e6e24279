"""Train a network of logistic hidden nodes, and hold the paper's learner to its loss.

The learner knows only threshold nodes. Theorem 3.2 covers the smooth network all the same, since on
a table it equals a threshold network of no larger norm. It needs SciPy.
"""

import csv
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from exactdepth2 import check

U = 4
PAIRS = list(combinations(range(3), 2))
"""One hidden node for each pair of inputs, so the fan-in is 2."""


def irises(count):
    """Sepal width, petal length and petal width in millimetres, and the species."""
    with (Path(__file__).parent / "iris_mm.csv").open() as file:
        _, *rows = csv.reader(file)
    table = np.array(rows[:count], dtype=int)
    return table[:, 1:4], table[:, 4]


def train(xs, ys):
    """Hidden weights, and the output weights of the nodes and of a constant node."""
    centre = xs.mean(axis=0)

    def split(parameters):
        hidden, outputs = parameters[:9].reshape(3, 3), parameters[9:]
        return hidden, U * outputs / max(1, np.abs(outputs).sum())

    def loss(parameters):
        hidden, outputs = split(parameters)
        sums = [
            c[0] + (xs - centre)[:, pair] @ c[1:] for pair, c in zip(PAIRS, hidden, strict=True)
        ]
        z = outputs[:3] @ expit(sums) + outputs[3]
        # The penalty keeps the nodes smooth; without it they would steepen into steps.
        return (np.logaddexp(0, z) - ys * z).sum() + (hidden**2).sum() / 10

    hidden, outputs = split(minimize(loss, [0, 0.1, 0.1] * 3 + [0.2, 0.2, 0.2, -0.3]).x)
    hidden[:, 0] -= [centre[list(pair)] @ c[1:] for pair, c in zip(PAIRS, hidden, strict=True)]
    return hidden.round(3), np.trunc(outputs * 1000) / 1000


def main(count=100):
    xs, ys = irises(count)
    hidden, outputs = train(xs, ys)
    nodes = [
        {"inputs": pair, "weights": c, "activation": "logistic", "output": u}
        for pair, c, u in zip(PAIRS, hidden.tolist(), outputs[:3].tolist(), strict=True)
    ]
    nodes.append({"inputs": [], "weights": [1], "output": float(outputs[3])})
    report = check(xs, ys, against={"nodes": nodes}, norm=U, digits=6)
    print(report)
    print(f"\n{len(report.comparator['nodes'])} threshold nodes stand for the trained network.")
    return nodes, report


if __name__ == "__main__":
    main()
