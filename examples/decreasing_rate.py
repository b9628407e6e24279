"""Exponentiated gradient whose rate falls as 1/√t, and two claims about it, of which one is false.

At a fixed rate η, (1) holds with a = η/U and b = a/(1 − ηU/4). So it holds here on each trial, with
that trial's own η. It is tempting to keep the first trial's a and b throughout, but that fails.

Run it with: python examples/decreasing_rate.py
"""

from exactdepth2 import Rule, check, exp, ln, refute

U = 2


def rate(t):
    return exp(-ln(t) / 2) / U


class DecreasingRate(Rule):
    def update(self, blocks, y, y_hat, t):
        factor = exp(rate(t) * (y - y_hat))
        v = [(B.w_plus * factor**B.h, B.w_minus / factor**B.h) for B in blocks]
        normaliser = sum((plus + minus) * B.vol for (plus, minus), B in zip(v, blocks, strict=True))
        return [(plus / normaliser, minus / normaliser) for plus, minus in v]


def progress(row, eta):
    a = eta / U
    b = a / (1 - eta * U / 4)
    return row.D_split - row.D_after, ">=", a * row.loss - b * row.comparator_loss


CLAIMS = {
    "own-rate": lambda row: progress(row, rate(row.trial)),
    "first-rate": lambda row: progress(row, rate(1)),
}

if __name__ == "__main__":
    xs = [[t % 5, t % 3] for t in range(12)]
    ys = [int(x[0] > 1) for x in xs]
    print(check(xs, ys, rule=DecreasingRate, claims=CLAIMS, norm=U, digits=6))
    found = refute(CLAIMS["first-rate"], rule=DecreasingRate, norm=U)
    print(f"\nfirst-rate fails on a single neuron after {len(found.ys)} trials.")
