"""The recipe that halves the overhead holds at its v, and fails a little below."""

from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import BatchLearner, Learner, cells, check
from proofs_checks.symbolic.formulas import DEFAULT_BOX_VARIANCE, TRANSFERS, U, delta, halved
from tests.sequences import comparators, runs

HALF = Fraction(1, 2)
TOO_SMALL = Fraction(49, 100)
each_transfer = pytest.mark.parametrize("transfer", [*TRANSFERS, "threshold"])
quick = settings(max_examples=settings().max_examples // 2)


def recipe(v, options):
    """The rate and the constants, from the formulas that are proved."""
    point = {U: sp.Rational(options["norm"]), delta: sp.Rational(options.get("delta", 1))}
    rate, a, b = (str(entry.subs(point)) for entry in halved(options["transfer"], sp.Rational(v)))
    return options | {"rate": rate, "constants": (a, b)}


def variance(options):
    C = options.get("box")
    if C is None:
        return DEFAULT_BOX_VARIANCE
    return (1 + Fraction(1, C)) ** (options["fan_in"] + 1) / 2


def verdicts(report, *claims):
    return {report.claims[claim].verdict for claim in claims}


@each_transfer
@quick
@given(data=st.data())
def test_the_recipe_holds_at_depth_two(transfer, data):
    xs, ys, options = data.draw(runs({"transfer": transfer}))
    options["box"] = data.draw(st.sampled_from([None, 1, 7, 10**9]))
    against = data.draw(comparators(len(xs[0]), options))
    report = check(xs, ys, against=against, **recipe(variance(options), options))
    assert verdicts(report, "1", "1-all", "6", "theorem-3.2") == {"holds"}


@each_transfer
@quick
@given(data=st.data())
def test_the_recipe_holds_at_a_half_if_each_input_has_its_complement(transfer, data):
    """This is Lookahead Prediction, whose inputs are the outputs of the nodes."""
    xs, ys, options = data.draw(runs({"transfer": transfer}, neuron=True))
    xs = [[int(bit == (value > 0)) for value in x for bit in (0, 1)] for x in xs]
    report = check(xs, ys, against={"weights": [0] * len(xs[0])}, **recipe(HALF, options))
    assert verdicts(report, "1-all", "neuron-bound") == {"holds"}


def near_tight(transfer, norm):
    """Settings, and labels for a repeated pattern, on which the recipe has little slack."""
    if transfer == "threshold":  # one promotion takes z to about δ/(2v), which is just under 1
        return {"transfer": transfer, "norm": 50 * norm, "delta": "979/1000"}, [1, 1]
    middle = HALF if transfer == "logistic" else 0
    return {"transfer": transfer, "norm": norm}, [middle + Fraction(1, 50)]


@each_transfer
@settings(max_examples=settings().max_examples // 8)
@given(x=st.lists(st.integers(-9, 9), min_size=1, max_size=3), norm=st.integers(1, 9))
def test_the_recipe_fails_a_little_below(transfer, x, norm):
    options, ys = near_tight(transfer, norm)
    for v, verdict in ((DEFAULT_BOX_VARIANCE, "holds"), (TOO_SMALL, "fails")):
        assert verdicts(check([x] * len(ys), ys, **recipe(v, options)), "1-all") == {verdict}


@each_transfer
def test_the_recipe_fails_for_one_neuron_without_complements(transfer):
    options, ys = near_tight(transfer, 1)
    options |= {"neuron": True, "delta": "49/100"}
    report = check([[1]] * len(ys), ys, **recipe(DEFAULT_BOX_VARIANCE, options))
    assert verdicts(report, "1-all") == {"fails"}


def test_the_batch_learner_is_such_a_neuron_with_complements():
    """So v = ½ serves it, and the rate 2/U meets the printed Theorem 4.2(a)."""
    (*xs, query), ys = [[0, 0], [2, 1], [1, 3], [1, 1]], [1, 0, "1/3"]
    nodes = list(cells([*xs, query]))
    assert {node.translate(str.maketrans("01", "10")) for node in nodes} == set(nodes)
    *outputs, on_query = zip(*([int(bit) for bit in node] for node in nodes), strict=True)
    neuron = Learner(len(nodes), neuron=True, norm=3, rate="2/3")
    for x, y in zip(outputs, ys, strict=True):
        neuron.update(x, y)
    found = BatchLearner(xs, ys, norm=3, rate="2/3").query(query)
    assert str(found.by_tau[-1]) == str(neuron.predict(on_query))
