"""The remark after Theorem 3.2: a monotone DNF is learnt with O(k·d²·ln N) mistakes.

A term of at most d variables is one hidden node. With output weights 2 the sum is 0 or at least 2,
so a DNF of k terms is a network with U = 2k and δ = 1, and L_opt = 0.

Run it with: python examples/dnf.py
"""

import sys
from itertools import product

import exactdepth2

N = 6
TERMS = [(0, 1), (2, 3), (1, 4)]
SETTINGS = {
    "transfer": "threshold",
    "monotone": True,
    "fan_in": max(map(len, TERMS)),
    "norm": 2 * len(TERMS),
    "range": 1,
}


def dnf(x):
    return int(any(all(x[i] for i in term) for term in TERMS))


def network():
    """A node fires when its sum, 1 − |term| + Σxᵢ, is at least ½: when all its inputs are 1."""
    nodes = [
        {"inputs": list(term), "weights": [1 - len(term)] + [1] * len(term), "output": 2}
        for term in TERMS
    ]
    return {"nodes": nodes}


def teach(learner):
    """Show the learner patterns that it gets wrong, until there is none. Gives those shown."""
    shown = []
    while True:
        before = len(shown)
        for x in product((0, 1), repeat=N):
            if learner.predict(x) != dnf(x):
                learner.update(x, dnf(x))
                shown.append(x)
        if len(shown) == before:
            return shown


def main():
    mistakes = teach(exactdepth2.Learner(N, **SETTINGS))
    labels = [dnf(x) for x in mistakes]
    report = exactdepth2.check(mistakes, labels, against=network(), digits=1, **SETTINGS)
    print("Target:", " or ".join("·".join(f"x{i}" for i in term) for term in TERMS))
    print(f"Right on all {2**N} patterns after {len(mistakes)} mistakes.")
    print(f"Theorem 3.2(c) allows {report.bound}: {report.claims['theorem-3.2'].verdict}.")
    print(f"The run's own smallest block allows {report.smallest_block_bound}.")
    return 0 if report.holds else 1


if __name__ == "__main__":
    sys.exit(main())
