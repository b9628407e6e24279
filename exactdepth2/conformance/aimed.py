"""Problems that chance would not find. Each is aimed at one way in which code goes wrong."""

from itertools import product

from exactdepth2.conformance.draws import RULES
from exactdepth2.conformance.problems import Problem, pose, volumes
from exactdepth2.learn.settings import Options

_WINNOWS = {name: rule for name, rule in RULES.items() if rule["transfer"] == "threshold"}
_NORMALISED, _PRINTED, _MONOTONE = _WINNOWS.values()
_SMALL = Options(range=1, box=1)


def problems() -> dict[str, Problem]:
    """By id. Those that doubles may miss are named "hard-"."""
    groups = (
        _degenerate,
        _thirds,
        _close_calls,
        _far_apart,
        _thin,
        _past_doubles,
        _ties,
        _neighbours,
    )
    return {name: problem for group in groups for name, problem in group().items()}


def _degenerate() -> dict[str, Problem]:
    return {
        "cells-d1-origin": pose("cells", 1, _SMALL, [[0]]),
        "cells-d2-grid": pose("cells", 2, _SMALL, product((-1, 0, 1), repeat=2)),
        "cells-d2-line": pose("cells", 2, {"range": 2}, [(0, 0), (1, 1), (2, 2), (1, 1)]),
        "neuron-logistic-silent": pose("neuron", 2, {}, [(1, 0), (0, 0), (1, 0)], [1, 1, 0]),
        "batch-logistic-query-seen": pose("batch", 1, {}, [["1/2"], [3]], [1, 0], ["1/2"]),
    }


def _thirds() -> dict[str, Problem]:
    """No number here is a short decimal, so one that is read to a few places shows."""
    rule = _SMALL | Options(transfer="identity", norm="7/3", rate="1/7")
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
        problems[f"{kind}-{name}-far-apart"] = pose(kind, 2, rule | _SMALL, xs, ys)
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
    linear = _SMALL | Options(transfer="identity", norm=1)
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
        return pose(kind, 1, rule | _SMALL | Options(norm=U, rate=2), [x] * 3, [1, 0, 1], x)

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
        "hard-depth2-tie": pose("depth2", 1, monotone | _SMALL | {"norm": 3}, [[0]] * 3, [1, 0, 1]),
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
