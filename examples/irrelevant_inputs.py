"""The paper's headline: the mistakes grow only with log N, however many inputs are irrelevant.

The target is always x₀x₁ ∨ x₂x₃ ∨ x₄x₅, and the other inputs are noise. With output weights 2 it is
a network with U = 6, so Theorem 3.2(c) bounds the mistakes of the monotone Winnow.

Run it with: python examples/irrelevant_inputs.py picture.png [N ...]
It needs matplotlib, and takes about a minute.
"""

import sys
from math import comb, log
from random import Random

import exactdepth2

SIZES = [8, 16, 32, 64, 128, 256, 512, 1000]
TRIALS = 1000
FAN_IN, NORM = 2, 6


def mistakes(N):
    """In all the trials, on random 0/1 patterns."""
    random = Random(1)
    learner = exactdepth2.Learner(N, range=1, transfer="threshold", monotone=True, norm=NORM)
    for _ in range(TRIALS):
        x = random.choices((0, 1), k=N)
        learner.update(x, x[0] & x[1] | x[2] & x[3] | x[4] & x[5])
    return round(learner.total_loss)


def bound(N):
    """Theorem 3.2(c), with P = δ = 1 and L_opt = 0."""
    return 64 * FAN_IN**2 * NORM * log(16 * FAN_IN * N)


def draw(counts, path):
    from matplotlib.figure import Figure

    sizes = list(counts)
    figure = Figure(figsize=(7.6, 3.2), layout="constrained")
    figure.suptitle("Learning x₀x₁ ∨ x₂x₃ ∨ x₄x₅ from 1,000 random patterns of N inputs")
    panels = [
        ("Mistakes made", list(counts.values()), "#0072b2", "o"),
        ("Mistakes that Theorem 3.2(c) allows", list(map(bound, sizes)), "#777777", ""),
    ]
    for axes, (title, values, colour, marker) in zip(figure.subplots(1, 2), panels, strict=True):
        axes.semilogx(sizes, values, color=colour, marker=marker)
        axes.set_title(title, loc="left", fontsize=10)
        axes.set(xlabel="N, on a logarithmic scale", ylim=(0, 1.15 * max(values)))
        axes.set_xticks(sizes, [f"{N:,}" for N in sizes])
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.spines[["top", "right"]].set_visible(False)
        for end in (0, -1):
            place = sizes[end], values[end]
            axes.annotate(
                f"{place[1]:,.0f}", place, (0, 7), textcoords="offset points", ha="center"
            )
        axes.margins(x=0.1)
    figure.savefig(path, dpi=130)


def main(path, *sizes):
    counts = {}
    for N in map(int, sizes or SIZES):
        counts[N] = mistakes(N)
        print(f"N = {N:,}: {comb(N, FAN_IN):,} projections, {counts[N]} mistakes", flush=True)
    draw(counts, path)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
