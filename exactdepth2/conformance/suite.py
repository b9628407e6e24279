"""The golden suite. Its ids are the same for every seed, and a case is built only when wanted."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, product

from exactdepth2.arguments.settings import Options
from exactdepth2.arithmetic.dice import Dice
from exactdepth2.conformance.cases import Case, make_case
from exactdepth2.conformance.draws import RULES, Shape, draw_any, draw_problem
from exactdepth2.conformance.problems import KINDS, Problem, pose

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


def _chosen() -> dict[str, Problem]:
    """Cases that chance would not find. Those that doubles may miss are named "hard-"."""
    big, billion = 2**53, 10**9
    grid = list(product((-1, 0, 1), repeat=2))
    parallel = [(0, 0), (billion, billion + 1), (billion + 1, billion + 2)]
    close = [[big], [big + 1], [big + 2], [big + 1], [big]]
    wide = Options(range=big + 2, fan_in=1)
    there_and_back = [600] * 5 + [-600] * 4 + [-598, 1, 0]
    linear = Options(transfer="identity", norm=1, range=1, box=1)
    monotone = Options(transfer="threshold", monotone=True, norm=2)
    printed = Options(transfer="threshold", profile="printed", norm=3, rate=3)
    return {
        "cells-d1-origin": pose("cells", 1, {"range": 1, "box": 1}, [[0]]),
        "cells-d2-grid": pose("cells", 2, {"range": 1, "box": 1}, grid),
        "cells-d2-line": pose("cells", 2, {"range": 2}, [(0, 0), (1, 1), (2, 2), (1, 1)]),
        "neuron-logistic-silent": pose("neuron", 2, {}, [(1, 0), (0, 0), (1, 0)], [1, 1, 0]),
        "batch-logistic-query-seen": pose("batch", 1, {}, [["1/2"], [3]], [1, 0], ["1/2"]),
        "hard-cells-past-2-53": pose("cells", 1, wide, close[:3]),
        "hard-cells-nearly-parallel": pose("cells", 2, {"range": billion + 2}, parallel),
        "hard-depth2-past-2-53": pose("depth2", 1, wide, close, [1, 0, 1, 0, 1]),
        "hard-batch-past-2-53": pose("batch", 1, {}, close[:2], [1, 0], [big + 2]),
        "hard-neuron-overflow": pose("neuron", 1, linear, [[1]] * 12, there_and_back),
        "hard-depth2-overflow": pose("depth2", 1, linear, [[1]] * 12, there_and_back),
        "hard-neuron-tie": pose("neuron", 2, monotone, [(1, 0), (0, 1), (1, 0)], [1, 0, 0]),
        "hard-neuron-tie-printed": pose(
            "neuron", 4, printed, [(1, 0, 0, 0)] * 3 + [(1, 1, 0, 0)], [1, 1, 0, 1]
        ),
        "hard-depth2-tie": pose(
            "depth2", 1, monotone | {"norm": 3, "range": 1, "box": 1}, [[0]] * 3, [1, 0, 1]
        ),
        "hard-batch-tie": pose("batch", 1, monotone, [[0], [1]], [1, 0], [2]),
    }


def recipes(seed: int = 0) -> dict[str, Callable[[], Case]]:
    """A builder for each case, by id."""
    drawn = {f"cells-{name}": ("cells", Options(), shape) for name, shape in _CELLS.items()}
    for kind, shapes in _LEARNERS.items():
        for (name, shape), rule in product(shapes.items(), RULES):
            drawn[f"{kind}-{rule}-{name}"] = (kind, RULES[rule], shape)
    builders: dict[str, Callable[[], Case]] = {}
    for name, (kind, options, shape) in drawn.items():
        draw = partial(draw_problem, kind=kind, rule=options, shape=shape)
        builders[name] = partial(_first_ordinary, name, seed, draw)
    return builders | {name: partial(make_case, name, p) for name, p in _chosen().items()}


def is_hard(name: str) -> bool:
    return name.startswith("hard-")


def kind_of(name: str) -> str:
    return name.removeprefix("hard-").partition("-")[0]


def fresh_cases(seed: int) -> Iterator[Case]:
    """Endless random cases. Some are hard."""
    for number in count(1):
        dice = Dice(f"{seed}:random:{number}")
        kind, rule = dice.choice(KINDS), dice.choice(list(RULES))
        name = kind if kind == "cells" else f"{kind}-{rule}"
        yield make_case(f"{name}-random-{number}", draw_any(dice, kind, RULES[rule]))


def _first_ordinary(name: str, seed: int, draw: Callable[[Dice], Problem]) -> Case:
    """Draw until the case is not hard, and cannot be passed by always answering the same."""
    dice = Dice(f"{seed}:{name}")
    while True:
        case = make_case(name, draw(dice))
        varies = case.problem.kind == "cells" or len(set(case.expected.values())) > 1
        if varies and not case.hazards:
            return case
