"""A checked run: its losses beside the bound, and each inequality's slack by trial."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import ceil, copysign, floor, inf, isfinite, log10
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from exactdepth2.enclosure import Enclosure
from exactdepth2.pictures.style import (
    BLUE,
    ORANGE,
    RED,
    LogAxis,
    count_trials,
    plain,
    power,
    styled,
)
from exactdepth2.proof.formatting import describe
from exactdepth2.proof.judge import CLAIMS
from exactdepth2.proof.report import Report
from exactdepth2.rationals import significant

_BOUNDS = ("theorem-3.2", "neuron-bound", "lookahead-bound")
_COLUMNS = 4
_TITLE_WIDTH = 32
_BEYOND_FLOATS = "10³⁰⁸+"


class Curves(NamedTuple):
    """A ledger's figures by trial, as floats."""

    loss: Sequence[float]
    comparator_loss: Sequence[float]
    bound: Sequence[float]
    slacks: Mapping[str, Mapping[int, float]]
    failures: Mapping[str, Sequence[int]]


def curves_of(report: Report) -> Curves:
    def column(name: str) -> dict[int, Fraction]:
        cells = ((t, row.get(name)) for t, row in enumerate(report.ledger, 1))
        return {t: cell.midpoint for t, cell in cells if isinstance(cell, Enclosure)}

    def floats(values: Iterable[Fraction]) -> list[float]:
        return [float(significant(value, 17)) for value in values]  # a huge one becomes infinite

    slacks, failures = {}, {}
    for name, claim in report.claims.items():
        if claim.relation in ("≥", "≤"):
            left, right, way = (
                column(f"{name}.left"),
                column(f"{name}.right"),
                1 if claim.relation == "≥" else -1,
            )
            exact = {t: way * (left[t] - right[t]) for t in left if t in right}
            slacks[name] = dict(zip(exact, floats(exact.values()), strict=True))
            first = claim.first_failure or inf
            failures[name] = [t for t in exact if t == first or (t > first and exact[t] < 0)]
    loss, theirs = (
        floats(accumulate(column(name).values())) for name in ("loss", "comparator_loss")
    )
    bound = next(filter(None, (column(f"{name}.right") for name in _BOUNDS)), {})
    return Curves(loss, theirs, floats(bound.values()), slacks, failures)


@styled()
def draw(report: Report, source: str) -> Figure:
    """`source` names the data."""
    curves = curves_of(report)
    names = [name for name in report.claims if curves.slacks.get(name)]
    rows = ceil(len(names) / _COLUMNS)
    figure = Figure(figsize=(10, 3.9 + 1.55 * rows))
    settings = ", ".join(map(plain, describe(report.settings).split(", ")))
    figure.suptitle(f"{plain(source)}\n{fill(settings, 110)}", size=10)
    grid = figure.add_gridspec(2, height_ratios=[2.7, 0.6 + 1.55 * rows])
    top, bottom = map(figure.add_subfigure, (grid[0], grid[1]))
    left, right = top.subplots(1, 2)
    _draw_losses(left, curves)
    _draw_bound(right, curves)
    lines, labels = right.get_legend_handles_labels()
    totals = zip(labels, (curves.loss, curves.comparator_loss, curves.bound), strict=False)
    labels = [f"{label}: {t[-1]:.4g}".replace("inf", _BEYOND_FLOATS) for label, t in totals]
    left.legend(lines, labels, loc="upper left")
    if names:
        bottom.suptitle("Slack by trial, on a log scale. Below 0 a claim fails (×).")
    for place, name in enumerate(names):
        axes = bottom.add_subplot(rows, min(len(names), _COLUMNS), place + 1, gid=name)
        _draw_slacks(axes, curves.slacks[name], curves.failures[name])
        count_trials(axes, len(curves.loss))
        heading = fill(f"{plain(name)}: {CLAIMS.get(name, 'your own')}", _TITLE_WIDTH)
        axes.set_title(
            f"{heading}\n{_verdict(report, name)}",
            color={"holds": "black", "fails": RED}.get(report.claims[name].verdict, ORANGE),
            fontsize=8.5,
        )
        if place >= len(names) - _COLUMNS:
            axes.set_xlabel("trial")
    others: dict[str, list[str]] = {}
    for name in report.claims:
        if name not in names:
            others.setdefault(_verdict(report, name), []).append(plain(name))
    if others:
        listed = "; ".join(f"{', '.join(alike)} ({verdict})" for verdict, alike in others.items())
        bottom.supxlabel(fill(f"No slack to draw: {listed}.", 150), fontsize=8.5)
    return figure


def _verdict(report: Report, name: str) -> str:
    claim = report.claims[name]
    if claim.first_failure:
        return f"first fails on trial {claim.first_failure:,}"
    return claim.verdict.replace("-", " ")


def _exponent(value: float) -> float:
    return log10(abs(value)) if value else -inf


def _draw_totals(axes: Axes, *totals: Sequence[float]) -> None:
    looks = [
        ("learner", BLUE, "-"),
        ("comparator", ORANGE, "--"),
        ("bound", "black", ":"),
    ]
    for values, (name, colour, dashes) in zip(totals, looks, strict=False):
        if values:
            marker = "o" if len(values) <= 20 else ""
            trials = range(1, len(values) + 1)
            axes.plot(trials, values, dashes, color=colour, marker=marker, ms=4, label=name)
    count_trials(axes, len(totals[0]))
    axes.set_xlabel("trial")


def _draw_losses(axes: Axes, curves: Curves) -> None:
    """Without the bound, which would flatten them."""
    totals = curves.loss, curves.comparator_loss
    values = [value for total in totals for value in total]
    # Matplotlib's margins and ticks overflow near the largest float.
    size = max(filter(isfinite, map(_exponent, values)), default=0)
    unit = floor(size) if size >= 6 else 0
    _draw_totals(axes, *([value / 10.0**unit for value in total] for total in totals))
    top = axes.get_ylim()[1]
    axes.set_ylim(-top / 30, top * 1.15)  # with room for the legend
    notes = [f", in units of {power(unit)}"] * bool(unit)
    notes += [f" ({_BEYOND_FLOATS} is left out)"] * (inf in values)
    axes.set(title="".join(["Total loss so far", *notes]), gid="losses")


def _draw_bound(axes: Axes, curves: Curves) -> None:
    totals = [list(map(_exponent, t)) for t in (curves.loss, curves.comparator_loss, curves.bound)]
    axis = LogAxis.over(size for total in totals for size in total)
    heights = [list(map(axis.height, total)) for total in totals]
    _draw_totals(axes, *heights)
    failures = next(filter(None, map(curves.failures.get, _BOUNDS)), [])
    _mark_failures(axes, failures, [heights[0][trial - 1] for trial in failures])
    axis.label(axes, (height for total in heights for height in total), _BEYOND_FLOATS, most=6)
    about = "with the bound" if curves.bound else "and no bound applies"
    axes.set(title=f"The same on a log scale, {about}", gid="bound")


def _draw_slacks(axes: Axes, slacks: Mapping[int, float], failures: Sequence[int]) -> None:
    axis = LogAxis.over(map(_exponent, slacks.values()))
    heights = {t: copysign(axis.height(_exponent(slack)), slack) for t, slack in slacks.items()}
    size = 7 if len(slacks) <= 20 else 3
    axes.plot(list(heights), list(heights.values()), ".", color=BLUE, markersize=size)
    _mark_failures(axes, failures, [heights[trial] for trial in failures])
    axis.label(axes, heights.values(), _BEYOND_FLOATS)
    axes.tick_params(labelsize=8)


def _mark_failures(axes: Axes, trials: Sequence[int], heights: Sequence[float]) -> None:
    axes.plot(
        trials, heights, "x", color=RED, markersize=7 if len(trials) <= 20 else 3, gid="failures"
    )
