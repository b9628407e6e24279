"""Networks with smooth hidden nodes, against their direct evaluation in mpmath."""

import json
import runpy
import sys
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import InputError, LimitError, check

EXAMPLE = Path(__file__).parents[2] / "examples" / "smooth_network.py"
NEARNESS = Fraction(1, 10**40)


@pytest.fixture(autouse=True)
def _precision():
    with mpmath.workdps(120):
        yield


def real(number):
    number = Fraction(str(number))
    return mpmath.mpf(number.numerator) / number.denominator


def output(node, x):
    """A `Fraction`, except for a logistic node."""
    bias, *slopes = (Fraction(str(c)) for c in node["weights"])
    s = bias + sum(c * x[i] for c, i in zip(slopes, node["inputs"], strict=True))
    activation = node.get("activation")
    if activation is None:
        return int(s >= Fraction(1, 2))
    if activation == "logistic":
        return mpmath.sigmoid(real(s))
    if activation == "ramp":
        return min(max(s, 0), 1)
    rises = (
        (high - low) * (min(max(s, left), right) - left) / (right - left)
        for (left, low), (right, high) in pairwise(activation)
    )
    return activation[0][1] + sum(rises)


def exact_sum(nodes, x):
    return sum(Fraction(node["output"]) * output(node, x) for node in nodes)


def real_sum(nodes, x):
    outputs = [output(node, x) for node in nodes]
    outputs = [h if isinstance(h, mpmath.mpf) else real(h) for h in outputs]
    return sum(real(node["output"]) * h for node, h in zip(nodes, outputs, strict=True))


def norm(nodes):
    return sum(abs(Fraction(node["output"])) for node in nodes)


def entropic(y, z):
    return mpmath.log1p(mpmath.exp(z)) - y * z


def logistic(weights, u):
    return {"inputs": [0], "weights": weights, "activation": "logistic", "output": u}


numbers = st.fractions(-3, 3, max_denominator=7)


@st.composite
def corners(draw):
    places = sorted(draw(st.sets(numbers, min_size=1, max_size=4)))
    values = sorted(draw(st.fractions(0, 1, max_denominator=9)) for _ in places)
    return list(zip(places, values, strict=True))


@st.composite
def nodes_of(draw, activations):
    inputs = draw(st.lists(st.integers(0, 2), max_size=2, unique=True))
    activation = draw(st.one_of(*activations, st.none()))
    entries = st.integers(-3, 3) if activation is None else numbers
    node = {"inputs": inputs, "weights": [draw(entries) for _ in range(len(inputs) + 1)]}
    node["output"] = draw(numbers) / 3
    return node if activation is None else node | {"activation": activation}


def tables(entries):
    return st.lists(st.tuples(st.tuples(*[entries] * 3), st.integers(0, 1)), min_size=1, max_size=5)


LINEAR = [st.just("ramp"), corners()]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.data(), st.lists(nodes_of(LINEAR), max_size=4), st.booleans())
def test_piecewise_linear_nodes_are_met_exactly(data, nodes, lookahead):
    xs, ys = zip(*data.draw(tables(numbers if lookahead else st.integers(-4, 4))), strict=True)
    report = check(xs, ys, against={"nodes": nodes}, transfer="identity", lookahead=lookahead)
    stand_in = report.comparator["nodes"]
    assert not any("activation" in node for node in stand_in)
    assert [exact_sum(stand_in, x) for x in xs] == [exact_sum(nodes, x) for x in xs]
    assert norm(stand_in) <= norm(nodes)
    loss = sum((y - exact_sum(nodes, x)) ** 2 for x, y in zip(xs, ys, strict=True))
    assert loss in report.comparator_loss
    assert report.claims["1"].verdict == "holds"


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    tables(st.integers(-4, 4)),
    st.lists(nodes_of([st.just("logistic")] * 3 + LINEAR), min_size=1, max_size=4),
    st.sampled_from([6, 60]),
)
def test_logistic_nodes_are_met_nearly_and_their_loss_exactly(table, nodes, digits):
    xs, ys = zip(*table, strict=True)
    report = check(xs, ys, against={"nodes": nodes}, digits=digits)
    stand_in = report.comparator["nodes"]
    assert norm(stand_in) <= norm(nodes)
    for x in xs:
        assert abs(real(exact_sum(stand_in, x)) - real_sum(nodes, x)) <= real(NEARNESS)
    loss = sum(entropic(y, real_sum(nodes, x)) for x, y in table)
    assert abs(real(report.comparator_loss) - loss) < real(Fraction(1, 2 * 10**digits))
    assert report.claims["1"].verdict == "holds"


def test_no_digit_of_the_loss_is_the_stand_ins():
    """A label of 10³⁰ magnifies the stand-in's error until it shows."""
    y, nodes = 10**30, [logistic([0, 1], 1)]
    report = check([[1]], [y], against={"nodes": nodes}, transfer="identity")
    true, half_a_unit = (y - mpmath.sigmoid(1)) ** 2, real(Fraction(1, 2 * 10**30))
    assert abs(real(report.comparator_loss) - true) < half_a_unit
    assert abs(real(report.ledger[0]["comparator_loss"]) - true) < half_a_unit
    assert abs(real((y - exact_sum(report.comparator["nodes"], [1])) ** 2) - true) > 10**-20


def test_outputs_that_cancel_give_an_exact_tie():
    """σ(s) + σ(−s) = 1. So the loss is 1/4, which is halfway between two roundings."""
    nodes = [logistic(["1/3", 1], "1/2"), logistic(["-1/3", -1], "1/2")]
    report = check([[2]], [1], against={"nodes": nodes}, transfer="identity", digits=1)
    assert (report.comparator_loss, str(report.comparator_loss)) == (Fraction(1, 4), "0.2")
    assert exact_sum(report.comparator["nodes"], [2]) == Fraction(1, 2)


@pytest.mark.parametrize(
    ("nodes", "loss", "is_separated"),
    [
        ([logistic([0, 1], 2), logistic([0, -1], 2)], 0, True),  # exactly 1 + δ
        ([logistic([0, 0], 2)], 0, False),  # exactly 1
        ([logistic([0, 10**9], 2)], 0, False),  # a hair under 1 + δ
        ([logistic([0, 10**9], 1)], 1, False),  # a hair under 1
        ([logistic([0, -(10**9)], -1)], 1, True),  # a hair under 1 − δ
        ([logistic([0, 300], 2), logistic([0, -299], 1)], 0, True),  # over 1 + δ, as e > 2
        ([logistic([0, 300], 2), logistic([0, -301], 1)], 0, False),
    ],
)
def test_winnow_sees_the_mistakes_and_the_separation_of_the_smooth_network(
    nodes, loss, is_separated
):
    report = check([[1]], [1], against={"nodes": nodes}, transfer="threshold")
    assert report.comparator_loss == loss
    assert (report.separation["comparator"] != "none") == is_separated
    assert report.claims["1"].verdict == ("holds" if is_separated else "not-applicable")


def test_a_side_that_only_a_million_places_would_show_is_refused():
    nodes = [logistic([0, 10**7], 2), logistic([0, -(10**8)], 2)]
    with pytest.raises(LimitError, match="a threshold node in place of a very steep one"):
        check([[1]], [1], against={"nodes": nodes}, transfer="threshold")


@pytest.mark.parametrize("slope", ["1e-5000", "1e5000"])
def test_extreme_slopes_are_quick(slope):
    report = check([[-1], [1]], [0, 1], against={"nodes": [logistic([0, slope], 1)]})
    sums = [exact_sum(report.comparator["nodes"], [x]) for x in (-1, 1)]
    limits = [0, 1] if slope == "1e5000" else [Fraction(1, 2)] * 2
    assert all(abs(z - limit) <= NEARNESS for z, limit in zip(sums, limits, strict=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"activation": [[0, 1], [1, "1/2"]]}, "falls, from 1 at 0 to 1/2 at 1"),
        ({"activation": [[0, 0], [1, 2]]}, r"leaves \[0, 1\]: it is 2 at 1"),
        ({"activation": [[0, -1]]}, r"leaves \[0, 1\]"),
        ({"activation": [[1, 0], [1, 1]]}, "must rise, but 1 follows 1"),
        ({"activation": [["x", 0]]}, "'x' is not a number"),
        *(({"activation": a}, '"logistic", "ramp" or') for a in ("tanh", [], [1, 2], None, {})),
        ({"weights": [1]}, "needs 2 weights"),
        ({"weights": None}, "weights"),
        ({"inputs": [1]}, "uses input 1"),
    ],
)
def test_a_bad_node_is_named_with_its_fault(change, message):
    nodes = [logistic([0, 1], 1), logistic([0, 1], 1) | change]
    with pytest.raises(InputError, match=f"node 2.*{message}"):
        check([[1]], [1], against={"nodes": nodes})


def test_an_activation_of_the_whole_network_is_not_read_as_thresholds():
    against = {"activation": "logistic", "nodes": [{"inputs": [0], "weights": [0, 1], "output": 1}]}
    with pytest.raises(InputError, match="belongs in each hidden node"):
        check([[1]], [1], against=against)


@pytest.mark.parametrize("key", ["Activation", "activations", "activaton"])
def test_a_misspelt_activation_is_not_read_as_a_threshold(key):
    node = {"inputs": [0], "weights": [0, 1], "output": 1}
    with pytest.raises(InputError, match="node 1: spell"):
        check([[1]], [1], against={"nodes": [node | {key: "logistic"}]})
    assert check([[1]], [1], against={"nodes": [node | {"comment": "mine"}]})


def test_the_command_states_the_nearness_and_certifies_the_stand_in(command):
    files = {"data": "0,0\n1,1\n3,1\n", "net": json.dumps({"nodes": [logistic(["-1/2", 1], 2)]})}
    result = command("check data --against net --certificate out", **files)
    assert (result.status, "1e-40" in result.out) == (0, True)
    assert command("verify out").status == 0
    certified = json.loads(Path("out/certificate.json").read_bytes())["report"]
    assert certified["comparator"] == command("check data --against net --json").json["comparator"]


def test_the_example_trains_a_network_that_the_learner_is_held_to():
    example = runpy.run_path(str(EXAMPLE))
    nodes, report = example["main"](16)
    xs, ys = (array.tolist() for array in example["irises"](16))
    loss = sum(entropic(y, real_sum(nodes, x)) for x, y in zip(xs, ys, strict=True))
    assert abs(real(report.comparator_loss) - loss) < 1e-6
    assert loss < 16 * mpmath.log(2) / 2
    assert {claim.verdict for claim in report.claims.values()} == {"holds"}


def test_an_audit_holds_a_client_to_the_smooth_network(command):
    nodes, client = [logistic(["-1/2", 1], 2)], EXAMPLE.parent / "clients" / "depth_two.py"
    files = {"data": "0,0\n1,1\n3,1\n", "net": json.dumps({"nodes": nodes})}
    result = command(f"audit data --against net --json -- {sys.executable} {client}", **files)
    loss = sum(entropic(y, real_sum(nodes, [x])) for x, y in [(0, 0), (1, 1), (3, 1)])
    assert (result.status, result.json["claims"]["1"]["verdict"]) == (0, "holds")
    assert abs(real(result.json["comparator_loss"]) - loss) < 1e-30
