"""`python -m benchmarks.draw_tightness docs/tightness.png` draws the picture in docs/proofs.md."""

import sys
from math import log

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.adversary import adversary
from exactdepth2 import cells
from exactdepth2.pictures.plot import save
from exactdepth2.pictures.style import BLUE, GREY, ORANGE, RED, power, styled
from exactdepth2.proof.searches.game import thin_cell

POWERS = [1, 2, 3, 6, 9, 12]
LINES = {
    "identity, U = 1": ("identity", 1, {"color": BLUE, "marker": "o"}),
    "logistic, U = 1": ("logistic", 1, {"color": ORANGE, "marker": "x"}),
    "Winnow, U = 2": ("threshold", 2, {"color": RED, "marker": "s"}),
}


def cone_bound_used(d: int, P: int) -> float:
    """Λ/(2d²ℓ), for the smallest cell known."""
    volumes = cells(thin_cell(d, P)[1]).values()
    return log(2 * sum(volumes) / min(volumes)) / (2 * d * d * log(16 * d * d * P))


def draw(axes: Axes, d: int) -> None:
    powers = range(1, POWERS[-1] + 1)
    cone = [cone_bound_used(d, 10**p) for p in powers]
    axes.axhline(1, color="black", linewidth=1, label="Theorem 3.2")
    axes.plot(powers, cone, "--", color=GREY, label="Λ of the smallest cell known")
    axes.plot(powers, [3 / 4 * part for part in cone], ":", color=GREY, label="¾ of that")
    for name, (transfer, U, look) in LINES.items():
        used = [float(adversary(transfer, U, d, 10**p).output["overhead_used"]) for p in POWERS]
        axes.plot(POWERS, used, label=name, linewidth=1, markersize=4, **look)
    axes.set(title=f"N = d = {d}", xlabel="P", ylim=(0, 1.05))
    axes.set_xticks([1, 3, 6, 9, 12], map(power, [1, 3, 6, 9, 12]))


if __name__ == "__main__":
    with styled():
        figure = Figure((8.5, 3.4))
        left, right = figure.subplots(1, 2, sharey=True)
        draw(left, 1)
        draw(right, 2)
        left.set_ylabel("part of the overhead used")
        figure.legend(*left.get_legend_handles_labels(), loc="outside right center")
    save(figure, sys.argv[1])
