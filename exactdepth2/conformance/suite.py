"""The golden suite. Its ids are the same for every seed, and a case is built only when wanted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product

from exactdepth2.conformance import aimed
from exactdepth2.conformance.accuracy import TIGHTEST
from exactdepth2.conformance.cases import Fixture, make_case
from exactdepth2.conformance.draws import RULES, Shape, draw_problem
from exactdepth2.conformance.problems import Problem
from exactdepth2.dice import Dice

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
    return {**shapes, **aimed.problems(), **_LARGE, **hard}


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
