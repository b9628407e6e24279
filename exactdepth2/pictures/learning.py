"""A learner: its loss beside the best constant's, and for two inputs its predictions."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from exactdepth2.data.tables import as_table
from exactdepth2.enclosure import enclose
from exactdepth2.errors import InputError
from exactdepth2.learn.learners import Learner
from exactdepth2.paper.transfers import THRESHOLD, TransferFunction
from exactdepth2.pictures.style import BLUE, ORANGE, draw_losses, plain, styled, totals, unit_for
from exactdepth2.precision import decide
from exactdepth2.proof.formatting import describe
from exactdepth2.rationals import fraction, rational

_STEPS = 40
"""Along each input. Every point of the grid costs one exact prediction."""
_COLOURS = LinearSegmentedColormap.from_list("predictions", [ORANGE, "white", BLUE])


@styled()
def draw(learner: Learner, source: str) -> Figure:
    """`source` names the data."""
    if not (history := learner.history):
        why = "a saved Winnow keeps only its mistakes" if learner.trials else "it has had no trial"
        raise InputError(f"there is nothing to draw until the learner gets new examples: {why}")
    has_plane = len(learner.input_names) == 2
    figure = Figure(figsize=(10 if has_plane else 7, 4.2))
    figure.suptitle(f"{plain(source)}\n{plain(describe(learner.settings), 110)}".strip(), size=10)
    left = figure.add_subplot(1, 1 + has_plane, 1)
    labels = [rational(trial.y) for trial in history]
    constant = decide(lambda _: _losses_of_best_constant(learner.transfer, labels))
    losses = {"learner": [trial.loss.midpoint for trial in history], "best constant": constant}
    draw_losses(left, {name: totals(each) for name, each in losses.items()})
    if earlier := learner.trials - len(history):
        left.set_xlabel(f"trial, after the first {earlier:,}")
    if has_plane:
        _draw_plane(figure.add_subplot(1, 2, 2, gid="plane"), learner)
    return figure


def _losses_of_best_constant(transfer: TransferFunction, labels: Sequence[fmpq]) -> list[Fraction]:
    """For a matching loss the best constant is the mean label, and for Winnow the commoner."""
    mean = sum(labels, fmpq(0)) / len(labels)
    if transfer is THRESHOLD:
        z = fmpq(int(2 * mean > 1))
    else:
        high = 64 + 2 * abs(mean)
        low = -high
        for _ in range(64):
            z = (low + high) / 2
            low, high = (z, high) if transfer.phi(z) < mean else (low, z)
    loss = {y: enclose(transfer.L(y, z), 12).midpoint for y in set(labels)}
    return [loss[y] for y in labels]


def _draw_plane(axes: Axes, learner: Learner) -> None:
    """In the table's own units."""
    settings, history, scale = learner.settings, learner.history, fraction(learner.layout.factor)
    is_whole = settings["model"] != "neuron" or settings["delta"] is not None
    seen = list(zip(*(trial.x for trial in history), strict=True))
    steps = [_steps(min(values), max(values), is_whole) for values in seen]
    grid = as_table([(x, y) for y, x in product(steps[1], steps[0])])
    grid = replace(grid, layout=learner.layout)  # as these are the inputs, already scaled
    predictions = [p.midpoint for p in learner.predict_many(grid)]
    labels = [trial.y for trial in history]
    unit, words = unit_for([*predictions, *labels])
    shades, dots = ([float(value / unit) for value in each] for each in (predictions, labels))
    look = {"cmap": _COLOURS, "norm": Normalize(min(shades + dots), max(shades + dots))}
    lines, places = [], []
    for axis, name, along, values in zip("xy", learner.input_names, steps, seen, strict=True):
        step, named = unit_for([value / scale for value in along])
        lines.append([float(value / scale / step) for value in along])
        places.append([float(value / scale / step) for value in values])
        axes.set(**{f"{axis}label": plain(name) + named})
    width = len(lines[0])
    rows = [shades[start : start + width] for start in range(0, len(shades), width)]
    mesh = axes.pcolormesh(*lines, rows, shading="nearest", **look)  # type: ignore[arg-type]
    axes.scatter(*places, c=dots, edgecolors="black", linewidths=0.6, s=24, **look)  # type: ignore[misc, arg-type]
    axes.figure.colorbar(mesh, label=f"prediction, and each example's label{words}")
    axes.set_title("Predictions after the last trial")


def _steps(low: Fraction, high: Fraction, is_whole: bool) -> list[Fraction]:
    even = (low + (high - low) * Fraction(i, _STEPS) for i in range(_STEPS + 1))
    return sorted({Fraction(round(value)) if is_whole else value for value in even})
