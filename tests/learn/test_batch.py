from fractions import Fraction
from itertools import combinations
from math import lcm

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.learn.cells import cells
from exactdepth2.learn.engine.batch import draw_taus
from exactdepth2.learn.learners import BatchLearner, Learner
from tests.traces import traces

BATCHES = traces("batch")
RULES = [
    {"transfer": "logistic"},
    {"transfer": "logistic", "profile": "printed", "norm": 1},
    {"transfer": "identity"},
    {"transfer": "identity", "profile": "printed"},
    {"transfer": "tanh"},
    {"transfer": "arctan", "rate": "1/3"},
    {"transfer": "threshold", "norm": 16},
    {"transfer": "threshold", "profile": "printed"},
    {"transfer": "threshold", "monotone": True, "norm": 2},
]


@pytest.mark.parametrize("name", BATCHES)
def test_predictions_match_the_reference_to_all_30_places(name):
    trace = BATCHES[name]
    learner = BatchLearner(trace["xs"], trace["ys"], **trace["options"])
    found = learner.query(trace["query"].split(","))
    assert [Fraction(str(p)) for p in found.by_tau] == [
        round(Fraction(expected), 30) for expected in trace["by_tau"]
    ]
    assert found.nodes == trace["nodes"]


def node_outputs(patterns, d):
    """For each pattern, the output of every node, from the cells of all patterns together."""
    scale = lcm(*(value.denominator for x in patterns for value in x))
    labels = [
        label
        for inputs in combinations(range(len(patterns[0])), d)
        for label in cells([[x[i] * scale for i in inputs] for x in patterns], box=2)
    ]
    return list(zip(*labels, strict=True))


@st.composite
def problems(draw):
    N = draw(st.integers(1, 3))
    pattern = st.tuples(*[st.fractions(-2, 2, max_denominator=3)] * N)
    xs = draw(st.lists(pattern, min_size=1, max_size=6))
    ys = draw(st.lists(st.integers(0, 1), min_size=len(xs), max_size=len(xs)))
    finer = st.tuples(*[st.fractions(-2, 2, max_denominator=7)] * N)
    queries = draw(st.lists(finer | st.sampled_from(xs), min_size=1, max_size=2))
    return xs, ys, queries, draw(st.integers(1, N))


@pytest.mark.parametrize("options", RULES, ids=lambda options: "-".join(map(str, options.values())))
@settings(max_examples=settings.default.max_examples // 3)
@given(problems())
def test_it_is_one_neuron_on_the_outputs_of_the_nodes(options, problem):
    xs, ys, queries, d = problem
    learner = BatchLearner(xs, ys, fan_in=d, **options)
    for query in queries:
        *rows, last = node_outputs([*xs, query], d)
        neuron = Learner(len(last), neuron=True, **options)
        expected = [neuron.predict(last)]
        for row, y in zip(rows, ys, strict=True):
            neuron.update(row, y)
            expected.append(neuron.predict(last))
        found = learner.query(query)
        assert (found.by_tau, found.nodes) == (tuple(expected), len(last))


def test_sorted_points_on_a_line_give_what_one_neuron_gives():
    xs, ys = [(Fraction(i, 3),) for i in range(40)], [i % 3 == 0 for i in range(40)]
    *rows, last = node_outputs([*xs, (Fraction(50, 7),)], 1)
    neuron = Learner(len(last), neuron=True)
    for row, y in zip(rows, ys, strict=True):
        neuron.update(row, y)
    found = BatchLearner(xs, ys).query(["50/7"])
    assert (found.by_tau[-1], found.nodes) == (neuron.predict(last), 82)


def test_one_example_by_hand():
    # Four nodes, 00, 01, 10 and 11. Those that fire on the example get exp(±η/2), η = 1/4.
    with mpmath.workdps(50):
        step = mpmath.mpf(1) / 8
        z = 4 * mpmath.sinh(step) / (2 + 2 * mpmath.cosh(step))
        expected = mpmath.nstr(1 / (1 + mpmath.exp(-z)), 45)
    found = BatchLearner([["1/2"]], [1]).query([2])
    assert (found.by_tau[0], found.nodes) == (Fraction(1, 2), 4)
    assert expected in found.by_tau[1]


def test_a_query_off_a_line_by_very_little_makes_its_own_cells():
    learner = BatchLearner([[0, 0], [1, 1]], [0, 1])
    assert learner.query(["1/3", "1/3"]).nodes == 6
    assert learner.query(["1/3", Fraction(1, 3) + Fraction(1, 10**60)]).nodes == 8


def test_only_a_prediction_of_exactly_zero_is_called_exact():
    learner = BatchLearner([[0], [1]], [0, "1e-500"], transfer="identity")
    assert [p.is_exact for p in learner.query([5]).by_tau] == [True, True, False]


def test_queries_leave_the_geometry_alone(monkeypatch):
    learner = BatchLearner([[0, 1], [2, "1/2"], [-1, 3]], [1, 0, 1])
    first = learner.query(["1/7", 1])
    monkeypatch.delattr(Arrangement, "__init__")
    monkeypatch.delattr(Arrangement, "commit")
    assert learner.query([5, "-2/9"]) != first
    assert learner.query(["1/7", 1]) == first


def test_a_seed_gives_the_same_taus_everywhere():
    # printf 7:0 | sha256sum, and so on.
    digests = [
        "f5ff61d7b533cd7371f120b74bb93602758cee22e3a30244fbe90fbe99ca4623",
        "d7a0cee7b61eb0e3e4776e245cfafbfba1cbce2b59a1f2c20626e3e46bbaf745",
    ]
    assert draw_taus(100, 2, seed=7) == [int(digest, 16) % 101 for digest in digests]


def test_predict_draws_every_tau_and_follows_its_seed():
    learner = BatchLearner([[0], [1], [2]], [1, 0, 0])
    by_tau = learner.query([3]).by_tau
    drawn = [by_tau.index(learner.predict([3], seed)) for seed in range(30)]
    assert drawn == [draw_taus(3, 1, seed)[0] for seed in range(30)]
    assert set(drawn) == {0, 1, 2, 3}
    assert learner.predict([3]) in by_tau
    assert draw_taus(10**9, 4, None) != draw_taus(10**9, 4, None)


def test_max_blocks_counts_the_query_and_a_refusal_loses_nothing():
    with pytest.raises(LimitError, match="more than 3"):
        BatchLearner([[0], [1]], [0, 0], max_blocks=3)
    learner = BatchLearner([[0], [1]], [0, 0], transfer="threshold", max_blocks=4)
    with pytest.raises(LimitError, match="more than 4"):
        learner.query([2])
    assert learner.query([1]).nodes == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BatchLearner([[0]], [0], range=5), "range does not apply"),
        (lambda: BatchLearner([[0]], [0], box=0), "box does not apply"),
        (lambda: BatchLearner([[0]], [0], neuron=True), "neuron does not apply"),
        (lambda: BatchLearner([], []), "at least one pattern"),
        (lambda: BatchLearner([[0], [1, 2]], [0, 1]), r"xs\[1\] is a pattern of 2"),
        (lambda: BatchLearner([[0]], [2]), r"ys\[0\]: the logistic"),
        (lambda: BatchLearner([[0]], [0]).query([1, 2]), "pattern of 2 inputs, not 1"),
        (lambda: BatchLearner([[0]], [0]).predict([1], seed="1/2"), "seed must be an integer"),
        (lambda: BatchLearner([[0, "a"]], [0]), r"xs\[0\]\[1\]"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_settings_have_no_range_or_box():
    used = BatchLearner([[0]], [0], range=None, box=None, neuron=False).settings
    assert (used["P"], used["C"], used["d"], used["rate"]) == (None, None, 1, "1/4")


def test_winnow_decides_a_tie_after_an_update_exactly():
    # Half of the weight 3 fires. The mistake divides that by α = 3/2, which leaves exactly 1.
    learner = BatchLearner([[0]], [0], transfer="threshold", monotone=True, norm=3)
    assert learner.query([0]).by_tau == (1, 1)


def test_more_labels_than_patterns_are_refused():
    with pytest.raises(InputError, match="not 2 for 1"):
        BatchLearner([[0]], [0, 1])
