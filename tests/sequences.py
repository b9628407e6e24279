"""Generated runs for every rule: small, and full of repeated, collinear and extreme points."""

from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

RULES = {
    "logistic": {"transfer": "logistic"},
    "identity": {"transfer": "identity"},
    "tanh": {"transfer": "tanh"},
    "arctan": {"transfer": "arctan"},
    "winnow": {"transfer": "threshold"},
    "monotone": {"transfer": "threshold", "monotone": True},
}
PRINTED_RULES = {
    f"{name}-printed": RULES[name] | {"profile": "printed"}
    for name in ("logistic", "identity", "winnow")
}
LABELS = {
    "logistic": ["1", "0", "1/2", "9/10"],
    "identity": ["1", "0", "-1", "7/2"],
    "tanh": ["1", "0", "-1", "1/3"],
    "arctan": ["3/2", "0", "-3/2", "1/3"],
    "threshold": ["1", "0"],
}


@st.composite
def runs(draw, rule, neuron=False):
    """(xs, ys, settings), with at least four trials and two different patterns."""
    is_winnow = rule["transfer"] == "threshold"
    settings = rule | {"norm": draw(st.sampled_from([3, 2, 9] if is_winnow else [1, "1/2", 4]))}
    if is_winnow:
        settings["delta"] = draw(st.sampled_from([1, "1/2"]))
    if neuron:
        N, trials = draw(st.integers(1, 3)), 10
        entries = st.sampled_from([1, 0] if is_winnow else [1, 0, Fraction(1, 2)])
        settings["neuron"] = True
    else:
        d, P = draw(st.integers(1, 3)), draw(st.sampled_from([2, 1, 6, 10**12]))
        N, trials = d + draw(st.integers(0, 1)), [12, 7, 4][d - 1]
        entries = st.integers(-P, P) | st.sampled_from([-P, 0, P])
        settings |= {"fan_in": d, "range": P, "box": draw(st.sampled_from([None, 0, 1, 3]))}
    pattern, length = st.tuples(*[entries] * N), draw(st.integers(4, trials))
    xs = draw(st.lists(pattern, min_size=2, max_size=2, unique=True))
    xs += draw(st.lists(pattern, min_size=length - 2, max_size=length - 2))
    labels = st.sampled_from(LABELS[rule["transfer"]])
    return xs, draw(st.lists(labels, min_size=length, max_size=length)), settings


@st.composite
def comparators(draw, N, settings):
    """A network within the claims' premises, never empty. Nodes often share a block."""
    U, count = Fraction(settings["norm"]), N if settings.get("neuron") else draw(st.integers(1, 5))
    size = st.integers(0 if settings.get("monotone") else -3, 3)
    sizes = [draw(st.sampled_from([1] if settings.get("monotone") else [1, -1]))]
    sizes += draw(st.lists(size, min_size=count - 1, max_size=count - 1))
    if settings["transfer"] == "threshold":  # even sums are separated from 1 by any δ
        outputs = []
        for size in sizes:
            outputs.append(2 * size if sum(map(abs, outputs)) + 2 * abs(size) <= U else 0)
    else:
        whole = sum(map(abs, sizes)) + draw(st.integers(0, 2))
        outputs = [U * size / whole for size in sizes]
    if settings.get("neuron"):
        return {"weights": outputs}
    d, small = settings["fan_in"], st.sampled_from([1, -1, 0, 2, -2])
    bias = st.integers(-2, 0) if settings["box"] == 0 else small
    projections = st.sampled_from(list(combinations(range(N), d)))
    weights = st.tuples(bias, *[small] * d)
    nodes = [{"inputs": draw(projections), "weights": draw(weights), "output": u} for u in outputs]
    return {"nodes": nodes}
