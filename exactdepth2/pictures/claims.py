"""A checked run: its losses beside the bound, and each inequality's slack by trial."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, copysign, inf, log10
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError
from exactdepth2.pictures import style
from exactdepth2.pictures.style import BEYOND_FLOATS, BLUE, ORANGE, RED, LogAxis, plain, styled
from exactdepth2.proof.formatting import describe
from exactdepth2.proof.report import Report
from exactdepth2.proof.verdicts import CLAIMS

_BOUNDS = ("theorem-3.2", "neuron-bound", "lookahead-bound")
_COLUMNS = 4
_TITLE_WIDTH = 32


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

    slacks, failures = {}, {}
    for name, claim in report.claims.items():
        if claim.relation in ("≥", "≤"):
            left, right = column(f"{name}.left"), column(f"{name}.right")
            way = 1 if claim.relation == "≥" else -1
            exact = {t: way * (left[t] - right[t]) for t in left if t in right}
            slacks[name] = dict(zip(exact, style.floats(exact.values()), strict=True))
            first = claim.first_failure or inf
            failures[name] = [t for t in exact if t == first or (t > first and exact[t] < 0)]
    loss, theirs = (style.totals(column(name).values()) for name in ("loss", "comparator_loss"))
    bound = next(filter(None, (column(f"{name}.right") for name in _BOUNDS)), {})
    return Curves(loss, theirs, style.floats(bound.values()), slacks, failures)


@styled()
def draw(report: Report, source: str) -> Figure:
    """`source` names the data."""
    if not report.ledger:
        raise InputError("the picture is drawn from the ledger; check again, without ledger=False")
    curves = curves_of(report)
    names = [name for name in report.claims if curves.slacks.get(name)]
    rows = ceil(len(names) / _COLUMNS)
    figure = Figure(figsize=(10, 3.9 + 1.55 * rows))
    settings = ", ".join(map(plain, describe(report.settings).split(", ")))
    figure.suptitle(f"{plain(source)}\n{fill(settings, 110)}", size=10)
    grid = figure.add_gridspec(2, height_ratios=[2.7, 0.6 + 1.55 * rows])
    top, bottom = map(figure.add_subfigure, (grid[0], grid[1]))
    left, right = top.subplots(1, 2)
    style.draw_losses(left, {"learner": curves.loss, "comparator": curves.comparator_loss})
    _draw_bound(right, curves)
    if names:
        bottom.suptitle("Slack by trial, on a log scale. Below 0 a claim fails (×).")
    for place, name in enumerate(names):
        axes = bottom.add_subplot(rows, min(len(names), _COLUMNS), place + 1, gid=name)
        _draw_slacks(axes, curves.slacks[name], curves.failures[name])
        style.count_trials(axes, len(curves.loss))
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


def _draw_bound(axes: Axes, curves: Curves) -> None:
    """On a log scale, since the bound would flatten the losses."""
    named = {"learner": curves.loss, "comparator": curves.comparator_loss, "bound": curves.bound}
    sizes = {name: list(map(_exponent, curve)) for name, curve in named.items() if curve}
    axis = LogAxis.over(size for curve in sizes.values() for size in curve)
    heights = {name: list(map(axis.height, curve)) for name, curve in sizes.items()}
    style.draw_by_trial(axes, heights)
    failures = next(filter(None, map(curves.failures.get, _BOUNDS)), [])
    _mark_failures(axes, failures, [heights["learner"][trial - 1] for trial in failures])
    axis.label(axes, (h for curve in heights.values() for h in curve), BEYOND_FLOATS, most=6)
    about = (
        f"with the {style.last_of('bound', curves.bound)}"
        if curves.bound
        else "and no bound applies"
    )
    axes.set(title=f"The same on a log scale, {about}", gid="bound")


def _draw_slacks(axes: Axes, slacks: Mapping[int, float], failures: Sequence[int]) -> None:
    axis = LogAxis.over(map(_exponent, slacks.values()))
    heights = {t: copysign(axis.height(_exponent(slack)), slack) for t, slack in slacks.items()}
    size = 7 if len(slacks) <= 20 else 3
    axes.plot(list(heights), list(heights.values()), ".", color=BLUE, markersize=size)
    _mark_failures(axes, failures, [heights[trial] for trial in failures])
    axis.label(axes, heights.values(), BEYOND_FLOATS)
    axes.tick_params(labelsize=8)


def _mark_failures(axes: Axes, trials: Sequence[int], heights: Sequence[float]) -> None:
    axes.plot(
        trials, heights, "x", color=RED, markersize=7 if len(trials) <= 20 else 3, gid="failures"
    )
