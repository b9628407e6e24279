"""An implementation's error on each trial, against the tolerance."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple, TypeAlias

from flint import fmpq
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from exactdepth2.pictures.style import BLUE, RED, LogAxis, count_trials, exponent, plain, styled

Series: TypeAlias = tuple[str, Sequence[fmpq | None], Sequence[fmpq]]
"""A name, and by trial the errors and the tolerances. A missing answer's error is None."""

_NAMED = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#7b3294", "#8c510a", "#808000", "#333333")
"""The colours of the first few cases that fail."""


class _Case(NamedTuple):
    """Errors and tolerances are exponents. `wrong` counts from 0, and is decided exactly."""

    name: str
    errors: list[float]
    tolerances: list[float]
    wrong: list[int]

    def relative(self) -> "_Case":
        pairs = zip(self.errors, self.tolerances, strict=True)
        return self._replace(errors=[e if e == -inf else e - t for e, t in pairs])


def _read(series: Series) -> _Case:
    name, errors, tolerances = series
    pairs = enumerate(zip(errors, tolerances, strict=True))
    return _Case(
        plain(name),
        [inf if error is None else exponent(error) for error in errors],
        list(map(exponent, tolerances)),
        [t for t, (error, allowed) in pairs if error is None or error > allowed],
    )


@styled()
def draw(series: Sequence[Series], step: str = "trial") -> Figure:
    """Several cases have several tolerances, so each error is then divided by its own.

    `step` is what to call a place in a series.
    """
    cases = [case for case in map(_read, series) if case.errors]
    figure = Figure(figsize=(10, 5))
    axes = figure.subplots()
    alone, trials = len(cases) == 1, max((len(case.errors) for case in cases), default=1)
    if not alone:
        cases = [case.relative() for case in cases]
    tolerances = cases[0].tolerances if alone else [0.0] * trials
    axis = LogAxis.over([*tolerances, *(error for case in cases for error in case.errors)])
    drawn = list(map(axis.height, tolerances))
    edges = [t + 0.5 for t in range(trials + 1)]
    dashes = axes.stairs(drawn, edges, baseline=None, color="black", linestyle="--", zorder=3)
    # Given outright, since a legend that gathers its own entries drops names that start with _.
    legend: dict[str, Artist] = {"tolerance": dashes}
    failed = [case for case in cases if case.wrong]
    for place, case in enumerate(failed + [case for case in cases if not case.wrong]):
        heights = list(map(axis.height, case.errors))
        drawn += heights
        (line,) = axes.plot(range(1, len(heights) + 1), heights, ".-", markersize=3, linewidth=0.6)
        if alone:
            line.set(color=BLUE)
            legend["error"] = line
        elif not case.wrong:
            line.set(color=BLUE, alpha=0.4, zorder=1.8, linestyle="")
            legend[f"cases within the tolerance: {len(cases) - len(failed):,}"] = line
        elif place < len(_NAMED):
            line.set(color=_NAMED[place], linewidth=1.2, zorder=2.5)
            legend[f"{case.name}, from {step} {case.wrong[0] + 1:,}"] = line
        else:
            line.set(color=RED, alpha=0.25)
            legend[f"other cases that differ: {len(failed) - len(_NAMED):,}"] = line
    marks = [(t, case) for case in failed for t in (case.wrong if alone else case.wrong[:1])]
    if marks:
        points = [(t + 1, axis.height(case.errors[t])) for t, case in marks]
        (crosses,) = axes.plot(*zip(*points, strict=True), "x", color=RED, zorder=4, gid="wrong")
        legend["past the tolerance" if alone else "first error past the tolerance"] = crosses
    axis.label(axes, drawn, "∞ or\nmissing", most=8)
    count_trials(axes, trials)
    axes.set(xlabel=step, ylabel=f"{'error' if alone else 'error ÷ tolerance'} (log scale)")
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=2 + alone)
    figure.suptitle(_title(cases, len(failed), step))
    return figure


def _title(cases: Sequence[_Case], failures: int, step: str) -> str:
    if len(cases) != 1:
        return f"Cases that differ: {failures:,} of {len(cases):,}" if cases else "No answers"
    name, errors, _, wrong = cases[0]
    if wrong:
        return f"{name}: first differs on {step} {wrong[0] + 1:,}"
    return f"{name}: within the tolerance up to {step} {len(errors):,}"
