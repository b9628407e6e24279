"""`Learner.nodes` and `run --nodes`."""

from copy import copy
from fractions import Fraction
from itertools import product
from random import Random

import pandas as pd
import pytest

from exactdepth2 import InputError, Learner
from examples import dnf
from examples.gradient_descent import GradientDescent


def fires(node, x):
    bias, *slopes = node.weights
    return bias + sum(c * x[i] for c, i in zip(slopes, node.inputs, strict=True)) >= 1


def sample(N, rows, values, seed=0):
    random = Random(seed)
    return [[random.choice(values) for _ in range(N)] for _ in range(rows)]


@pytest.mark.parametrize("options", [{}, {"fan_in": 1}, {"box": 0}, {"rule": GradientDescent}])
@pytest.mark.parametrize(("N", "values"), [(3, range(-4, 5)), (8, [0, 1])])
def test_all_the_nodes_and_a_constant_make_the_learners_sum(N, values, options):
    """With the identity, the prediction is the sum. A rule of single weights has no factor U."""
    xs = sample(N, 6, values)
    if "rule" in options:
        options = {"rule": type("Plain", (GradientDescent,), {"normalised": False})}
    learner = Learner.fit(xs, [x[0] - x[1] for x in xs], transfer="identity", **options)
    nodes = learner.nodes(10**6)
    rests = [learner.predict(x) - sum(n.output for n in nodes if fires(n, x)) for x in xs]
    assert all(0 in rest - rests[0] for rest in rests)
    assert learner.predict(xs[0]) != learner.predict(xs[1])
    outputs = [round(float(node.output), 9) for node in nodes]
    assert outputs == sorted(outputs, reverse=True)
    assert len({tuple(fires(node, x) for x in xs) for node in nodes}) == len(nodes)
    assert learner.nodes(3) == nodes[:3]


def test_a_share_is_the_weight_of_the_blocks_that_agree_or_disagree_with_the_node():
    xs = sample(3, 5, range(-2, 3))
    learner = Learner.fit(xs, [1, 0, 0, 1, 1])
    for node in learner.nodes(4):
        labels = ["".join(digits[fires(node, x)] for x in xs) for digits in ("01", "10")]
        blocks = [B for B in learner.blocks() if B.label in labels]
        assert 0 in node.share - sum(B.plus + B.minus for B in blocks)


@pytest.mark.parametrize("scale", [10, -10, 30])
def test_an_inequality_holds_in_the_tables_units_just_where_its_node_fires(scale):
    frame = pd.DataFrame(sample(2, 6, range(-9, 10)), columns=["a", "b"]) / 10
    nodes = Learner.fit(frame, [1, 0, 1, 1, 0, 0], scale=scale).nodes(99)
    assert len(nodes) > 10
    for node, x in product(nodes, product(range(-12, 13, 3), repeat=2)):
        left, relation, right = node.inequality.replace("−", "-").rsplit(" ", 2)
        names = {"a": Fraction(x[0], scale), "b": Fraction(x[1], scale)}
        gap = eval(left.replace("·", "*"), names) - Fraction(right)
        assert fires(node, x) == (gap >= 0 if relation == "≥" else gap <= 0)


def terms_of(nodes):
    assert all(node.weights in [(0, 1), (-1, 1, 1)] for node in nodes)  # those of "and"
    return sorted(node.inputs for node in nodes)


@pytest.mark.parametrize("monotone", [True, False])
def test_winnow_shows_the_terms_that_the_example_teaches_it(monotone):
    learner = Learner(dnf.N, **dnf.SETTINGS | {"monotone": monotone})
    dnf.teach(learner)
    assert terms_of(learner.nodes(3)) == sorted(dnf.TERMS)


@pytest.mark.parametrize("monotone", [True, False])
@pytest.mark.parametrize(
    "terms", [[(0, 1), (0, 2), (0, 3)], [(0, 1), (0, 2), (1, 2)], [(0,), (1, 2), (3, 4)]]
)
def test_winnow_shows_terms_that_overlap_or_differ_in_length(terms, monotone):
    xs = sample(16, 600, [0, 1])
    ys = [int(any(all(x[i] for i in term) for term in terms)) for x in xs]
    learner = Learner.fit(xs, ys, transfer="threshold", norm=6, monotone=monotone)
    nodes = learner.nodes(3)
    assert terms_of(nodes) == terms
    assert learner.nodes(1) + copy(learner).nodes(99)[1:3] == nodes


def test_few_mistakes_may_fit_another_dnf_than_the_true_one():
    xs = sample(10, 500, [0, 1])
    ys = [int(sum(x[:3]) > 1) for x in xs]
    learner = Learner.fit(xs, ys, transfer="threshold", norm=6, monotone=True)
    nodes, mistakes = learner.nodes(3), [t for t in learner.history if t.loss == 1]
    assert terms_of(nodes) != [(0, 1), (0, 2), (1, 2)]
    assert [any(fires(node, t.x) for node in nodes) for t in mistakes] == [t.y for t in mistakes]


def test_with_some_wrong_labels_winnow_still_ranks_disjoint_terms_first():
    xs = sample(12, 900, [0, 1])
    ys = [(x[0] & x[1] | x[2] & x[3]) ^ (t % 50 == 0) for t, x in enumerate(xs)]
    assert terms_of(Learner.fit(xs, ys, transfer="threshold").nodes(2)) == [(0, 1), (2, 3)]


@pytest.mark.parametrize("options", [{}, {"monotone": True}, {"profile": "printed"}])
@pytest.mark.parametrize("N", [12, 32])
def test_winnow_shows_the_terms_of_a_dnf_on_a_wide_table(N, options):
    xs, terms = sample(N, 700, [0, 1]), [(0, 5), (2, 9), (7, 11)]
    ys = [int(any(x[i] and x[j] for i, j in terms)) for x in xs]
    learner = Learner.fit(xs, ys, transfer="threshold", norm=6, **options)
    assert terms_of(learner.nodes(3)) == terms


@pytest.mark.parametrize("own", [{}, {"prior": lambda block: block.volume}], ids=["shared", "flat"])
def test_winnow_shows_its_terms_though_their_variables_have_more_volume(own):
    xs = sample(6, 200, [0, 1])
    ys = [x[0] & x[1] | x[2] & x[3] for x in xs]
    learner = Learner.fit(xs, ys, transfer="threshold", **own)
    assert terms_of(learner.nodes(2)) == [(0, 1), (2, 3)]
    assert len(max(learner.nodes(99), key=lambda node: float(node.output)).inputs) == 1


def test_a_huge_norm_hides_no_node():
    """The weights then differ by about 1/U, and the outputs are U times that."""
    (node,) = Learner.fit([[0], [1]], [0, 1], transfer="identity", norm=10**30).nodes(1)
    assert (node.inequality, node.output > 0.001) == ("x1 ≥ 1", True)


def test_there_may_be_no_nodes_to_show():
    assert Learner(2, range=1).nodes(3) == []
    with pytest.raises(InputError, match="no hidden nodes"):
        Learner(2, neuron=True).nodes(1)


def test_the_command_shows_them_in_a_form_that_check_takes(command):
    table = "size,y\n" + "0.1,0\n0.2,1\n" * 5  # on two points, one node and its opposite
    assert " size ≥ 0.2" in command("run t --scale auto --nodes 1", t=table).out
    (node,) = command("run t --scale auto --nodes 1 --json").json["nodes"]
    assert node == {"inputs": [0], "weights": [-1, 1], "output": node["output"]}
    network = f'{{"nodes": [{node}]}}'.replace("'", '"')
    assert command("check t --scale auto --against n", n=network).status == 0
    for flags in ("--nodes 0", "--nodes 1 --neuron"):
        assert command(f"run small {flags}", small="1,1\n")[:2] == (2, "")
