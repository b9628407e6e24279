"""The golden suite. Its ids are the same for every seed, and a case is built only when wanted."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, product

from exactdepth2.conformance import aimed
from exactdepth2.conformance.cases import Case, make_case
from exactdepth2.conformance.draws import RULES, TOP_LEVEL, Shape, draw_any, draw_problem
from exactdepth2.conformance.problems import KINDS, Problem
from exactdepth2.dice import Dice
from exactdepth2.learn.settings import Options

_CASES_PER_LEVEL = 10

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
    "depth2-identity-large-box": Shape(2, 1, rows=5, C=2**64),
    "depth2-arctan-large-cuts": Shape(1, 1, rows=300, P=60),
    "depth2-logistic-large-blocks": Shape(2, 2, rows=68, P=30, layout="distinct"),
    "batch-logistic-large-inputs": Shape(7, 2, rows=4),
    "batch-tanh-large-d3": Shape(5, 3, rows=4, P=2),
    "batch-identity-large-d4": Shape(4, 4, rows=3, P=1),
    "batch-logistic-large-cuts": Shape(1, 1, rows=70, P=20, layout="distinct"),
    "batch-logistic-large-cells": Shape(2, 2, rows=34, P=9, layout="distinct"),
}
"""A case or two on each axis along which code breaks with size. An id names the kind and rule."""


def recipes(seed: int = 0) -> dict[str, Callable[[], Case]]:
    """A builder for each case, by id. The large cases come last."""
    builders: dict[str, Callable[[], Case]] = {}

    def add(name: str, shape: Shape) -> None:
        kind = kind_of(name)
        rules = [rule for rule in RULES if name.startswith(f"{kind}-{rule}-")]
        rule = RULES[max(rules, key=len)] if rules else Options()
        draw = partial(draw_problem, kind=kind, rule=rule, shape=shape)
        builders[name] = partial(_first_ordinary, name, seed, draw)

    for name, shape in _CELLS.items():
        add(f"cells-{name}", shape)
    gradients = [rule for rule in RULES if not rule.startswith("threshold")]
    for table, rules in ((_LEARNERS, list(RULES)), (_SMALL, gradients)):
        for kind, shapes in table.items():
            for (name, shape), rule in product(shapes.items(), rules):
                add(f"{kind}-{rule}-{name}", shape)
    builders |= {name: partial(make_case, name, p) for name, p in aimed.problems().items()}
    for name, shape in _LARGE.items():
        add(name, shape)
    return builders


def is_hard(name: str) -> bool:
    return name.startswith("hard-")


def kind_of(name: str) -> str:
    return name.removeprefix("hard-").partition("-")[0]


def fresh_cases(seed: int) -> Iterator[Case]:
    """Endless random cases, of which some are hard. Every other one is larger as time goes on."""
    for number in count(1):
        dice = Dice(f"{seed}:random:{number}")
        kind, rule = dice.choice(KINDS), dice.choice(list(RULES))
        name = kind if kind == "cells" else f"{kind}-{rule}"
        level = 0 if number % 2 else min(number // _CASES_PER_LEVEL, TOP_LEVEL)
        yield make_case(f"{name}-random-{number}", draw_any(dice, kind, RULES[rule], level))


def _first_ordinary(name: str, seed: int, draw: Callable[[Dice], Problem]) -> Case:
    """Draw until the case is not hard, and cannot be passed by always answering the same."""
    dice = Dice(f"{seed}:{name}")
    while True:
        case = make_case(name, draw(dice))
        varies = case.problem.kind == "cells" or len(set(case.expected.values())) > 1
        if varies and not case.hazards:
            return case
