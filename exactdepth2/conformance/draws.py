"""Random problems, for the suite, for fuzzing and for Hypothesis."""

from collections.abc import Callable
from math import comb
from typing import NamedTuple

from flint import fmpq

from exactdepth2.conformance.model import step_cost
from exactdepth2.conformance.problems import Problem, pose
from exactdepth2.dice import Dice
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.lemmas import most_cells

RULES = {
    "logistic": Options(transfer="logistic"),
    "identity": Options(transfer="identity"),
    "threshold": Options(transfer="threshold"),
    "tanh": Options(transfer="tanh"),
    "logistic-printed": Options(transfer="logistic", profile="printed"),
    "threshold-printed": Options(transfer="threshold", profile="printed"),
    "arctan": Options(transfer="arctan"),
    "identity-printed": Options(transfer="identity", profile="printed"),
    "threshold-monotone": Options(transfer="threshold", monotone=True),
}

_LABEL_RANGES = {"logistic": (0, 20), "identity": (-40, 40), "tanh": (-20, 20), "arctan": (-30, 30)}
"""In twentieths."""
_WINNOW_ROWS = 6
TOP_LEVEL, TOP_FAN_IN = 8, 4
_STEPS_PER_LEVEL = 500


class Shape(NamedTuple):
    N: int
    d: int = 1
    rows: int = 6
    P: int = 3
    C: int | None = None
    """None for the paper's."""
    layout: str = "scattered"
    own_rate: bool = False


def draw_problem(dice: Dice, kind: str, rule: Options, shape: Shape) -> Problem:
    options = rule | Options(fan_in=shape.d, range=shape.P, box=shape.C)
    is_winnow = rule.get("transfer") == "threshold"
    if is_winnow:
        # Winnow shows nothing until z crosses 1, which takes the right norm and a few mistakes.
        norms = ("5/2", "11/4", "9/4") if rule.get("monotone") else ("5", "7", "9", "13/2")
        options |= Options(norm=dice.choice(norms), delta=dice.choice(("1", "3/4")))
        shape = shape if kind == "batch" else shape._replace(rows=shape.rows + _WINNOW_ROWS)
    else:
        options |= Options(norm=dice.choice(("3", "2", "5", "3/2", "6")))
    if shape.own_rate or (is_winnow and kind == "batch"):
        options |= Options(rate=dice.choice(("3", "5/2") if is_winnow else ("1/5", "3/20")))
    settings = resolve(shape.N, options | Options(neuron=kind == "neuron"))

    def pattern() -> Pattern:
        x = _pattern(dice, settings)
        return tuple(entry / dice.choice((1, 2, 4, 3)) for entry in x) if kind == "batch" else x

    *xs, query = _laid_out(shape.layout, dice, pattern, shape.rows + 1)
    ys = [] if kind == "cells" else [_label(dice, settings) for _ in xs]
    return pose(kind, shape.N, options, xs, ys, query)


def draw_any(
    dice: Dice, kind: str, rule: Options, level: int = 0, fan_in: int | None = None
) -> Problem:
    """A problem of any shape: small at level 0, and larger on every axis up to `TOP_LEVEL`."""
    most_d = 3 if level < 3 else TOP_FAN_IN
    most_N = {"cells": most_d, "neuron": 3 + level**2}.get(kind, 3 + level)
    N = dice.between(1, most_N)
    d = N if kind == "cells" else dice.between(1, min(N, most_d))
    if fan_in:
        N, d = fan_in if kind == "cells" else max(N, fan_in), fan_in
    rows = dice.between(1, {"neuron": 30, "depth2": 8}.get(kind, 6) * (1 + level))
    extra = _WINNOW_ROWS if rule.get("transfer") == "threshold" else 0
    while (level or d > most_d) and kind != "neuron" and (rows > 1 or d < N):
        if comb(N, d) * most_cells(d, rows + extra) * step_cost(d) <= _STEPS_PER_LEVEL * level:
            break
        rows, N = (rows - 1, N) if rows > 3 or d == N else (rows, N - 1)
    shape = Shape(
        N,
        d,
        rows,
        P=dice.choice((1, 2, 5, 12, 100, 300, 5_000, 70_000)[: 4 + level]),
        C=dice.choice((1, None, 0, 2, 7, None)),
        layout=dice.choice(("scattered", "scattered", "repeats", "collinear", "corners")),
        own_rate=dice.choice((False, False, True)),
    )
    return draw_problem(dice, kind, {} if kind == "cells" else rule, shape)


def draw_example(dice: Dice, settings: Settings) -> Example:
    return Example(_pattern(dice, settings), _label(dice, settings))


def _pattern(dice: Dice, settings: Settings) -> Pattern:
    if not settings.neuron:
        return tuple(fmpq(dice.between(-settings.P, settings.P)) for _ in range(settings.N))
    parts = 1 if settings.rule.is_mistake_driven else 10
    return tuple(fmpq(dice.between(0, parts), parts) for _ in range(settings.N))


def _label(dice: Dice, settings: Settings) -> fmpq:
    if settings.rule.is_mistake_driven:
        return fmpq(dice.choice((1, 0, 1)))
    least, most = _LABEL_RANGES[settings.rule.transfer.name]
    place = dice.choice(("top", "bottom", "inside", "inside"))
    return fmpq({"top": most, "bottom": least}.get(place, dice.between(least, most)), 20)


def _laid_out(layout: str, dice: Dice, pattern: Callable[[], Pattern], rows: int) -> list[Pattern]:
    if layout == "distinct":
        found: dict[Pattern, None] = {}
        while len(found) < rows:
            found[pattern()] = None
        return list(found)
    xs = [pattern() for _ in range(min(5, rows // 2 + 1) if layout == "repeats" else rows)]
    match layout:
        case "repeats":
            return [dice.choice(xs) for _ in range(rows)]
        case "collinear":  # On the diagonal, every projection is degenerate.
            return [(x[0],) * len(x) for x in xs]
        case "corners":  # Their hyperplanes pass through the box's edges and corners.
            return [tuple(fmpq(dice.between(0, 1)) for _ in x) for x in xs]
    return sorted(xs) if layout == "sorted" else xs
