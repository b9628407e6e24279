"""Gradient descent as the rule, with the squared distance as D.

The paper's reduction needs only a rule with a proof of (1) for one neuron, and an f for (5). For
the square loss at the rate ½, that proof gives a = ½ and b = 1. With this f, (5) is an equality.

Run it with: python examples/gradient_descent.py
"""

import csv
from fractions import Fraction
from pathlib import Path

from exactdepth2 import Rule, check


class GradientDescent(Rule):
    """Volumes are divided by `self.whole`, so that the squared length of h is at most 1."""

    def first_weights(self):
        return 0

    def weighted_sum(self, blocks):
        return sum(B.w * B.vol * B.h for B in blocks)

    def update(self, blocks, y, y_hat, t):
        step = (y - y_hat) / 2 / self.whole
        return [B.w + step * B.h for B in blocks]

    def distance(self, blocks):
        return self.whole * sum((B.u - B.w * B.vol) ** 2 / B.vol for B in blocks)

    def f(self, blocks):
        return self.whole * sum(B.u**2 / B.vol for B in blocks)

    def constants(self):
        return Fraction(1, 2), 1


if __name__ == "__main__":
    _, *rows = csv.reader(Path(__file__).with_name("iris_mm.csv").read_text().splitlines()[:31])
    xs, ys = [row[:-1] for row in rows], [row[-1] for row in rows]
    print(check(xs, ys, rule=GradientDescent, transfer="identity", digits=6))
