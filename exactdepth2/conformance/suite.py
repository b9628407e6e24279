"""The golden suite. Its ids are the same for every seed, and a case is built only when wanted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product

from exactdepth2.conformance.cases import TIGHTEST, Fixture, make_case
from exactdepth2.conformance.draws import RULES, Shape, draw_problem
from exactdepth2.conformance.problems import Problem, pose, volumes
from exactdepth2.dice import Dice
from exactdepth2.learn.settings import Options

_CELLS = {
    f"d{d}-{layout}-{box}": Shape(d, d, rows, P, C, layout)
    for (d, rows, P), layout, (box, C) in product(
        [(1, 5, 9), (2, 6, 5), (3, 5, 3)],
        ["scattered", "repeats", "collinear", "corners"],
        [("small-box", 2), ("default-box", None)],
    )
} | {f"d{d}-zero-box": Shape(d, d, rows=4, C=0) for d in (1, 2, 3)}

_LEARNERS = {
    "neuron": {
        "one-input": Shape(1),
        "short": Shape(3, rows=5),
        "binary": Shape(5, rows=10, layout="corners"),
        "own-rate": Shape(2, rows=8, own_rate=True),
        "long": Shape(4, rows=120),
    },
    "depth2": {
        "d1-small-box": Shape(1, 1, rows=4, C=1),
        "d1-sorted": Shape(2, 1, rows=10, P=100, layout="sorted"),
        "d2-small-box": Shape(3, 2, rows=5, C=2),
        "d2-default-box": Shape(3, 2, rows=6, P=5),
        "d2-collinear": Shape(2, 2, rows=6, layout="collinear", own_rate=True),
        "d2-corners-zero-box": Shape(3, 2, rows=6, C=0, layout="corners", own_rate=True),
        "d2-repeats-long": Shape(2, 2, rows=80, C=10, layout="repeats"),
        "d3": Shape(3, 3, rows=4, P=2),
    },
    "batch": {
        "d1": Shape(2, 1, rows=6),
        "d2": Shape(3, 2, rows=5),
        "d2-repeats": Shape(2, 2, rows=6, layout="repeats"),
        "d2-collinear": Shape(2, 2, rows=5, layout="collinear"),
    },
}

_SMALL = {
    "depth2": {
        "steps": Shape(2, 2, rows=4, C=1),
        "five-inputs": Shape(5, 2, rows=4, C=1),
    },
    "batch": {"own-rate": Shape(2, 1, rows=4, own_rate=True)},
}
"""Shapes for every rule but Winnow, which needs more rows to show anything."""

_LARGE: dict[str, Shape] = {
    "cells-large-d4": Shape(4, 4, rows=6, P=2, C=2),
    "cells-large-d4-corners": Shape(4, 4, rows=5, P=1, layout="corners"),
    "cells-large-range": Shape(1, 1, rows=6, P=5_000),
    "cells-large-box": Shape(2, 2, rows=5, C=2**70 + 1),
    "cells-large-cuts": Shape(1, 1, rows=70, P=200, layout="distinct"),
    "neuron-logistic-large-inputs": Shape(300, rows=6),
    "neuron-threshold-large-inputs": Shape(70, rows=30),
    "neuron-arctan-large-trials": Shape(2, rows=1_100, own_rate=True),
    "depth2-logistic-large-inputs": Shape(8, 2, rows=8, P=9),
    "depth2-identity-large-inputs": Shape(13, 2, rows=3, C=2),
    "depth2-arctan-large-inputs": Shape(70, 1, rows=4, C=3),
    "depth2-threshold-large-inputs": Shape(5, 2, rows=5),
    "depth2-logistic-large-d3": Shape(6, 3, rows=4, C=1),
    "depth2-threshold-monotone-large-d3": Shape(4, 3, rows=2, P=2, C=3),
    "depth2-tanh-large-d4": Shape(5, 4, rows=4, P=2, C=2),
    "depth2-logistic-large-d4": Shape(4, 4, rows=5, P=2),
    "depth2-logistic-large-range": Shape(2, 2, rows=6, P=100_000),
    "depth2-tanh-large-range": Shape(3, 2, rows=5, P=1_000, C=2),
    "depth2-arctan-large-range": Shape(3, 3, rows=5, P=40_000, C=7),
    "depth2-identity-large-box": Shape(2, 1, rows=5, C=2**64),
    "depth2-arctan-large-cuts": Shape(1, 1, rows=300, P=60),
    "depth2-logistic-large-blocks": Shape(2, 2, rows=68, P=30, layout="distinct"),
    "batch-logistic-large-inputs": Shape(7, 2, rows=4),
    "batch-tanh-large-d3": Shape(5, 3, rows=4, P=2),
    "batch-identity-large-d4": Shape(4, 4, rows=3, P=1),
    "batch-logistic-large-cuts": Shape(1, 1, rows=70, P=20, layout="distinct"),
    "batch-arctan-large-range": Shape(2, 2, rows=5, P=1_000),
    "batch-logistic-large-cells": Shape(2, 2, rows=34, P=9, layout="distinct"),
}
"""A case or two on each axis along which code breaks with size. An id names the kind and rule."""

_HARD = {
    "range": lambda d: Shape(d, d, rows=6, P=2**62, layout="repeats"),
    "collinear": lambda d: Shape(d, d, rows=4, P=2**62, C=5, layout="collinear"),
}
"""Products of these coordinates pass 128 bits. On a line, their hyperplanes tie exactly."""


@cache
def _recipes() -> dict[str, Problem | Shape]:
    shapes = {f"cells-{name}": shape for name, shape in _CELLS.items()}
    gradients = [rule for rule in RULES if not rule.startswith("threshold")]
    for table, rules in ((_LEARNERS, list(RULES)), (_SMALL, gradients)):
        for kind, named in table.items():
            for (name, shape), rule in product(named.items(), rules):
                shapes[f"{kind}-{rule}-{name}"] = shape
    learners = [f"{kind}-{rule}" for kind, rule in product(("depth2", "batch"), RULES)]
    hard = {
        f"hard-{learner}-large-{name}-d{d}": shape_at(d)
        for learner, (name, shape_at), d in product(["cells", *learners], _HARD.items(), (2, 3))
    }
    # Chance would not find these problems. Each is aimed at one way of going wrong.
    aimed = _degenerate() | _thirds() | _close_calls() | _far_apart() | _thin()
    return {**shapes, **aimed, **_past_doubles(), **_ties(), **_neighbours(), **_LARGE, **hard}


def ids() -> list[str]:
    """The large cases come last."""
    return list(_recipes())


def is_hard(name: str) -> bool:
    return name.startswith("hard-")


def drafts(name: str, seed: int) -> Iterator[Problem]:
    """Problems for a case, which all have its kind, rule and fan-in. They are quick to make."""
    recipe, dice = _recipes()[name], Dice(f"{seed}:{name}")
    kind, _, rest = name.removeprefix("hard-").partition("-")
    rule = RULES.get(max((r for r in RULES if rest.startswith(f"{r}-")), key=len, default=""), {})
    while True:
        yield recipe if isinstance(recipe, Problem) else draw_problem(dice, kind, rule, recipe)


@lru_cache(maxsize=1_000)
def case(name: str, seed: int = 0) -> Fixture:
    """Draw until it is hard only if meant to be, and cannot be passed by one answer for all."""
    for made in (make_case(name, problem) for problem in drafts(name, seed)):
        if isinstance(_recipes()[name], Problem):
            # These are not left to the estimate, which cannot know that a tie is between 1 and 1,
            # and would forgive the loss of the very block that a hard case is about.
            return replace(made, tolerance=TIGHTEST, hazards=made.hazards if is_hard(name) else {})
        varies = made.problem.kind == "cells" or len(set(made.expected.values())) > 1
        if varies and bool(made.hazards) == is_hard(name):
            break
    return made


_WINNOWS = {name: rule for name, rule in RULES.items() if rule["transfer"] == "threshold"}
_NORMALISED, _PRINTED, _MONOTONE = _WINNOWS.values()
_UNIT = Options(range=1, box=1)


def _degenerate() -> dict[str, Problem]:
    return {
        "cells-d1-origin": pose("cells", 1, _UNIT, [[0]]),
        "cells-d2-grid": pose("cells", 2, _UNIT, product((-1, 0, 1), repeat=2)),
        "cells-d2-line": pose("cells", 2, {"range": 2}, [(0, 0), (1, 1), (2, 2), (1, 1)]),
        "neuron-logistic-silent": pose("neuron", 2, {}, [(1, 0), (0, 0), (1, 0)], [1, 1, 0]),
        "batch-logistic-query-seen": pose("batch", 1, {}, [["1/2"], [3]], [1, 0], ["1/2"]),
    }


def _thirds() -> dict[str, Problem]:
    """No number here is a short decimal, so one that is read to a few places shows."""
    rule = _UNIT | Options(transfer="identity", norm="7/3", rate="1/7")
    ys, fractions = ["2/3", "-1/9", "1/3"], [["1/3"], ["6/7"], ["2/3"]]
    return {
        "neuron-identity-thirds": pose("neuron", 1, rule, fractions, ys),
        "depth2-identity-thirds": pose("depth2", 1, rule, [[1], [0], [-1]], ys),
        "batch-identity-thirds": pose("batch", 1, rule, fractions, ys, ["333/1000"]),
        "batch-identity-thirds-d4": pose(
            "batch", 4, rule | {"fan_in": 4}, [[1, 0, -1, *x] for x in fractions], ys, [1, 0, -1, 0]
        ),
    }


def _close_calls() -> dict[str, Problem]:
    """Winnow's 0s and 1s hide many faults. Each U here, found by search, puts z where some show."""
    norms = [("1.8", "2.7", "2.7"), ("1.7", "1.7", "1.9"), ("1.6", "2.7", "2.8")]
    a, b, c = (0, 2, 1), (-2, 0, -1), (1, -2, -2)
    problems = {
        "neuron-threshold-normaliser": pose(
            "neuron", 1, _NORMALISED | Options(norm=2, rate="5/3"), [[1]] * 3, [1] * 3
        )
    }
    for (name, variant), of_each in zip(_WINNOWS.items(), norms, strict=True):
        box, cells, projections = (variant | Options(norm=U, rate=2, range=2) for U in of_each)
        problems[f"depth2-{name}-close-box"] = pose(
            "depth2", 1, box | Options(box=1), [[0], [0], [0], [2], [-1], [0]], [0, 1, 1, 1, 0, 1]
        )
        problems[f"batch-{name}-close-cells"] = pose(
            "batch", 1, cells, [[-2], [-2], [-2], [2], [2], [-2]], [0, 1, 1, 1, 1, 1], [0]
        )
        problems[f"batch-{name}-close-projections"] = pose(
            "batch", 3, projections, [a, b, a, a, b, c], [1, 0, 1, 0, 1, 1], (0, 0, -1)
        )
    return problems


def _far_apart() -> dict[str, Problem]:
    """One-sided labels drive W⁺/W⁻ far from 1, and then bring it back.

    A weight that was clipped or floored on the way out comes back too soon.
    """
    runs: dict[str, tuple[Options, list[int]]] = {
        "identity": (Options(transfer="identity", norm=1), [31] * 12 + [-29] * 11 + [-3] * 20),
        "logistic": (Options(norm=1, rate=2), [1] * 80 + [0] * 35),
    }
    problems = {}
    for kind, (name, (rule, ys)) in product(("neuron", "depth2"), runs.items()):
        xs = [(1, t % 2) for t in range(len(ys))]
        problems[f"{kind}-{name}-far-apart"] = pose(kind, 2, rule | _UNIT, xs, ys)
    # Winnow stops once it is right. So the first input is promoted again after each demotion of
    # both, which leaves the second far down.
    rows = [((1, 1), 0), ((1, 0), 1)] * 35 + [((0, 1), 1)] * 38
    winnow = _MONOTONE | Options(norm=3, rate=3)
    problems["neuron-threshold-monotone-far-apart"] = pose(
        "neuron", 2, winnow, *zip(*rows, strict=True)
    )
    return problems


def _thin() -> dict[str, Problem]:
    """Only a thin block can tell neighbouring points apart, so its weight grows the most."""
    linear = Options(transfer="identity", norm=1, fan_in=2, range=101)
    # The block that fires on the middle point alone has about 1/(24·100⁴) of the box.
    ridge = [(-100, 100), (0, 101), (100, 100)] * 14
    winnow = _MONOTONE | Options(norm=3, rate=3, range=1001)
    return {
        "depth2-identity-thin-d1": pose("depth2", 1, linear, [[60], [61]] * 16, [3, -3] * 16),
        "depth2-identity-thin-d2": pose("depth2", 2, linear, ridge, [-2, 4, -2] * 14),
        "depth2-threshold-monotone-thin": pose(
            "depth2", 1, winnow, [[1000], [1001]] * 18, [1, 0] * 18
        ),
    }


def _past_doubles() -> dict[str, Problem]:
    big, billion = 2**53, 10**9
    parallel = [(0, 0), (billion, billion + 1), (billion + 1, billion + 2)]
    close = [[big], [big + 1], [big + 2], [big + 1], [big]]
    wide = Options(range=big + 2, fan_in=1)
    there_and_back = [600] * 5 + [-600] * 4 + [-598, 1, 0]
    linear = _UNIT | Options(transfer="identity", norm=1)
    return {
        "hard-cells-past-2-53": pose("cells", 1, wide, close[:3]),
        "hard-cells-nearly-parallel": pose("cells", 2, {"range": billion + 2}, parallel),
        "hard-depth2-past-2-53": pose("depth2", 1, wide, close, [1, 0, 1, 0, 1]),
        "hard-batch-past-2-53": pose("batch", 1, {}, close[:2], [1, 0], [big + 2]),
        "hard-neuron-overflow": pose("neuron", 1, linear, [[1]] * 12, there_and_back),
        "hard-neuron-overflow-down": pose(
            "neuron", 2, linear, [[1, 0]] * 12, [-y for y in there_and_back]
        ),
        "hard-depth2-overflow": pose("depth2", 1, linear, [[1]] * 12, there_and_back),
    }


def _ties() -> dict[str, Problem]:
    """In each variant of Winnow, U is such that z is exactly 1 on some trial."""

    def repeated(kind: str, rule: Options, U: str) -> Problem:
        """Here z is 1 after one promotion by α = 2."""
        x = [0] if kind == "depth2" else [1]
        return pose(kind, 1, rule | _UNIT | Options(norm=U, rate=2), [x] * 3, [1, 0, 1], x)

    monotone, printed = _MONOTONE | Options(norm=2), _PRINTED | Options(norm=3, rate=3)
    problems = {
        # Every number here is 0 or 1, so no code can blame rounding.
        "neuron-threshold-monotone-unit": pose(
            "neuron", 1, _MONOTONE | Options(norm=1), [[1], [0]], [1, 0]
        ),
        "hard-neuron-tie": pose("neuron", 2, monotone, [(1, 0), (0, 1), (1, 0)], [1, 0, 0]),
        "hard-neuron-tie-printed": pose(
            "neuron", 4, printed, [(1, 0, 0, 0)] * 3 + [(1, 1, 0, 0)], [1, 1, 0, 1]
        ),
        "hard-neuron-tie-normalised": repeated("neuron", _NORMALISED, "5/3"),
        "hard-depth2-tie": pose("depth2", 1, monotone | _UNIT | {"norm": 3}, [[0]] * 3, [1, 0, 1]),
        "hard-depth2-tie-printed": repeated("depth2", _PRINTED, "4"),
        "hard-depth2-tie-normalised": repeated("depth2", _NORMALISED, "13/3"),
        "hard-batch-tie": pose("batch", 1, monotone, [[0], [1]], [1, 0], [2]),
        "hard-batch-tie-printed": repeated("batch", _PRINTED, "8/3"),
        "hard-batch-tie-normalised": repeated("batch", _NORMALISED, "3"),
    }
    for d in (2, 3):
        x = (2, -1, 1)[:d]
        cells = volumes(pose("cells", d, {"range": 2, "box": 1}, [x]))
        s = cells["1"] / 3 ** (d + 1)  # The promotion takes W⁺ to s·2/2, and W⁻ to s/2/2.
        norms = (1 + s / 4) / (3 * s / 4), 1 / (3 * s / 4), 1 / (2 * s)
        for (name, rule), U in zip(_WINNOWS.items(), norms, strict=True):
            options = rule | Options(fan_in=d, range=2, box=1, norm=U, rate=2)
            problems[f"hard-depth2-{name}-tie-d{d}"] = pose(
                "depth2", d, options, [x] * 3, [1, 0, 1]
            )
    return problems


def _neighbours() -> dict[str, Problem]:
    """Far from the origin, the blocks between neighbouring points are slivers, 1/P² of the box.

    In a short run they may be lost, but must do no harm. In a long one they come to matter.
    """

    def pair(d: int, rule: Options, P: int, ys: list[int]) -> Problem:
        a, b = (P - 1, 1 - P, P - 1)[:d], (P, -P, P)[:d]
        xs = [(1, 2, -1)[:d], *[a, b] * (len(ys) // 2)]
        return pose("depth2", d, rule | Options(fan_in=d, range=P), xs, [1, *ys])

    problems = {
        f"depth2-tanh-sliver-d{d}": pair(d, RULES["tanh"], 10**6, [1, -1] * 2) for d in (1, 2, 3)
    }
    for d, (name, rule) in product((2, 3), RULES.items()):
        if name in _WINNOWS:
            steep, ys = Options(norm="7/2", rate=7), [1, 0] * 26
        elif rule["transfer"] == "logistic":
            steep, ys = Options(norm=1, rate=5), [1, 0] * 22
        else:
            steep, ys = Options(norm="1/4", rate=3), [1, -1] * 18
        problems[f"hard-depth2-{name}-thin-d{d}"] = pair(d, rule | steep, 10**9, ys)
    return problems
