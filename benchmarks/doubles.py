"""Figure 3 in doubles on a 0/1 table at d = 2: the speed that the shared cells are held to.

`python -m benchmarks.doubles RULE U < TABLE` prints the total loss. The table has no header, and
its label is last. RULE is logistic, or one of Winnow's variants with δ = 1.
"""

import json
import sys

import numpy as np

from exactdepth2 import cells


class Weights:
    """The total weight of each of the 14 cells, in every projection."""

    def __init__(self, N: int) -> None:
        volumes = cells([[0, 0], [0, 1], [1, 0], [1, 1]])
        self.left, self.right = np.triu_indices(N, 1)
        self.fires = np.array([list(map(int, label)) for label in volumes], float).T
        shares = [float(volume / sum(volumes.values())) for volume in volumes.values()]
        self.first = np.tile(shares, (len(self.left), 1)) / len(self.left)

    def points(self, x: np.ndarray) -> np.ndarray:
        return 2 * x[self.left] + x[self.right]


def winnow(table: np.ndarray, variant: str, U: float) -> float:
    weights = Weights(table.shape[1] - 1)
    alpha = 1 + 1 / U if variant == "corrected" else 1.5
    signs = [1] if variant == "monotone" else [1, -1]
    by_sign = {sign: U * weights.first / len(signs) for sign in signs}
    every, mistakes, sums = np.arange(len(weights.first)), 0, None
    for row in table:
        if sums is None:
            net = by_sign[1] if variant == "monotone" else by_sign[1] - by_sign[-1]
            sums = net @ weights.fires.T
            if variant == "corrected":
                sums *= U / sum(w.sum() for w in by_sign.values())
        points, y = weights.points(row), row[-1]
        if (sums[every, points].sum() >= 1) != y:
            mistakes, sums = mistakes + 1, None
            for sign, w in by_sign.items():
                w *= (alpha ** (sign * (2 * y - 1) * weights.fires))[points]
    return mistakes


def logistic(table: np.ndarray, U: float) -> float:
    weights = Weights(table.shape[1] - 1)
    plus, minus, loss = weights.first.copy(), weights.first.copy(), 0.0
    for row in table:
        points, y = weights.points(row), row[-1]
        z = U * ((plus - minus) * weights.fires[points]).sum() / (plus + minus).sum()
        loss += np.log1p(np.exp(z)) - y * z
        factors = np.exp((y - 1 / (1 + np.exp(-z))) / U * weights.fires)[points]
        plus *= factors
        minus /= factors
    return loss


if __name__ == "__main__":
    rule, U = sys.argv[1], float(sys.argv[2])
    table = np.loadtxt(sys.stdin, delimiter=",", dtype=np.int64)
    loss = logistic(table, U) if rule == "logistic" else winnow(table, rule, U)
    print(json.dumps({"loss": loss}))
