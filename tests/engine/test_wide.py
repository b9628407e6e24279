"""Wide tables, whose projections share their cells: held to `paper/`, and to the trees."""

import pickle
from fractions import Fraction
from itertools import product
from math import comb
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import Learner, LimitError, check, limits
from tests.engine.test_against_the_paper import ALL_RULES, assert_same_run
from tests.sequences import LABELS, RULES, comparators

SHAPES = [(5, 2, [0, 1]), (5, 2, [-1, 1]), (7, 2, [-7, 0, 2]), (10, 1, [0, 1, 2, 3])]
"""N, d and the values, each with just enough projections to share."""
LARGER_SHAPES = [(9, 2, [0, 1, 2, 3]), (7, 3, [0, 1]), (7, 3, [-1, 1])]


@pytest.fixture
def no_trees(monkeypatch):
    """So that a test cannot pass by leaving the shared cells unused."""
    monkeypatch.setattr(limits, "UNSHARED_PROJECTIONS", 0)


def on_trees(work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "SHARED_POINTS", -1)
        patch.setattr(limits, "UNSHARED_PROJECTIONS", 10**6)
        return work()


def table(N, values, trials, seed=1):
    """The label says whether the first two inputs are equal, and one in eight is wrong."""
    random = Random(seed)
    xs = [random.choices(values, k=N) for _ in range(trials)]
    return xs, [int((x[0] == x[1]) != (random.randrange(8) == 0)) for x in xs]


@st.composite
def wide_runs(draw, rule):
    N, d, values = draw(st.sampled_from(SHAPES))
    xs = draw(st.lists(st.tuples(*[st.sampled_from(values)] * N), min_size=3, max_size=6))
    ys = [draw(st.sampled_from(LABELS[rule["transfer"]])) for _ in xs]
    sizes = {"norm": draw(st.sampled_from([3, 2, 9])), "box": draw(st.sampled_from([None, 1]))}
    return xs, ys, rule | sizes | {"fan_in": d, "range": 7}


def learnt(xs, ys, **options):
    learner = Learner(len(xs[0]), **{"range": 9} | options)
    trials = [(learner.update(x, y), learner.block_count) for x, y in zip(xs, ys, strict=True)]
    return trials, learner.total_loss, learner.blocks()


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ALL_RULES)
@settings(max_examples=4)
@given(data=st.data())
def test_same_trials_blocks_and_weights_as_the_paper(rule, data):
    assert_same_run(*data.draw(wide_runs(ALL_RULES[rule])))


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ["logistic", "winnow"])
@pytest.mark.parametrize(("N", "d", "values"), LARGER_SHAPES[:2])
def test_larger_grids_agree_with_the_paper(rule, N, d, values):
    assert_same_run(*table(N, values, 3), RULES[rule] | {"fan_in": d, "range": 3})


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ["logistic", "winnow", "monotone"])
@pytest.mark.parametrize(("N", "d", "values"), [SHAPES[0], *LARGER_SHAPES[::2]])
def test_a_longer_run_has_the_digits_of_the_trees(rule, N, d, values):
    def run():
        return learnt(*table(N, values, 20), fan_in=d, **RULES[rule])

    assert run() == on_trees(run)


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ALL_RULES)
@settings(max_examples=3)
@given(data=st.data())
def test_a_check_has_the_report_and_ledger_of_the_trees(rule, data):
    xs, ys, options = data.draw(wide_runs(ALL_RULES[rule]))
    against = data.draw(comparators(len(xs[0]), options))

    def run():
        report = check(xs, ys, against=against, **options)
        return report.to_dict(), list(report.ledger)

    assert run() == on_trees(run)


@pytest.mark.usefixtures("no_trees")
def test_the_census_leaves_out_tiny_blocks_without_an_integer_point_as_the_trees_do():
    def run():
        return check(*table(7, [0, 9, 10], 12), box=1, against={"nodes": []}).to_dict()

    assert run() == on_trees(run)


@pytest.mark.parametrize("rule", ["logistic", "winnow", "monotone"])
def test_the_values_may_grow_until_they_are_too_many_to_share(rule):
    """21 projections share up to three values."""
    stages = [table(7, values, 5) for values in ([1], [0, 1], [0, 1, -4], range(-9, 10))]
    xs, ys = ([row for stage in stages for row in stage[part]] for part in (0, 1))

    def run():
        report = check(xs, ys, against={"nodes": []}, **RULES[rule])
        return learnt(xs, ys, **RULES[rule]), report.to_dict()

    assert run() == on_trees(run)


@pytest.mark.parametrize("rule", ["logistic", "winnow"])
def test_a_query_with_new_values_changes_nothing(rule):
    xs, ys = table(7, [0, 1], 12)
    learner, trials = Learner(7, range=9, **RULES[rule]), []
    for t, (x, y) in enumerate(zip(xs, ys, strict=True)):
        learner.predict([0, 1, t // 4, 0, 0, 0, -(t // 8)])
        trials.append((learner.update(x, y), learner.block_count))
    assert (trials, learner.total_loss, learner.blocks()) == learnt(xs, ys, **RULES[rule])


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize(("excess", "prediction"), [(0, 1), (Fraction(-1, 10**40), 0)])
def test_winnow_decides_a_tie_that_doubles_cannot(excess, prediction):
    """With C = 1 a third of the box fires on the origin, so z = U/3."""
    learner = Learner(29, range=1, box=1, norm=3 + excess, **RULES["monotone"])
    assert learner.predict([0] * 29) == prediction


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ["winnow", "monotone"])
@pytest.mark.parametrize("rate", ["1e400", "1." + "0" * 30 + "1"])
def test_winnow_is_right_where_doubles_underflow_or_round_the_rate_to_1(rule, rate):
    def run():
        return learnt(*table(5, [0, 1], 30), rate=rate, norm=2, **RULES[rule])

    assert run() == on_trees(run)


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ["logistic", "winnow"])
def test_a_saved_or_pickled_learner_goes_on_as_the_first_would(rule, tmp_path):
    xs, ys = table(7, [0, 1], 10)
    learner = Learner(7, range=2, **RULES[rule])
    for x, y in zip(xs, ys, strict=True):
        learner.update(x, y)
    learner.save(tmp_path / "kept.json")
    copies = [learner, Learner.load(tmp_path / "kept.json"), pickle.loads(pickle.dumps(learner))]
    first, *others = ((each.update([2, 0, 1, 1, 0, 0, 2], 1), each.blocks()) for each in copies)
    assert others == [first, first]


def test_past_the_limit_for_trees_a_value_too_many_is_refused_and_changes_nothing():
    learner = Learner(250, range=9, **RULES["monotone"])
    learner.update([0, 1] * 125, 0)
    before = learner.block_count
    with pytest.raises(LimitError, match=r"31,125 projections .* 10 different values"):
        learner.update(list(range(10)) * 25, 0)
    assert (learner.trials, learner.block_count) == (1, before)
    learner.update([1, 1] * 125, 0)
    assert learner.trials == 2


def test_every_projection_of_a_long_wide_table_has_the_14_threshold_functions():
    xs, ys = table(40, [0, 1], 60)
    assert all(
        len({(x[i], x[j]) for x in xs}) == 4 for i, j in product(range(40), repeat=2) if i < j
    )
    learner = Learner(40, range=1)
    for x, y in zip(xs, ys, strict=True):
        learner.update(x, y)
    assert learner.block_count == 14 * comb(40, 2)


@pytest.mark.usefixtures("no_trees")
def test_max_blocks_counts_each_projections_own_blocks():
    learner = Learner(5, range=1, max_blocks=20)
    learner.update([0, 1, 0, 1, 1], 1)
    with pytest.raises(LimitError, match="more than 20 blocks"):
        learner.update([1, 1, 0, 1, 1], 1)
    assert learner.block_count == 20


def test_workers_take_over_when_the_values_become_too_many():
    xs, ys = (a + b for a, b in zip(table(5, [0, 1], 4), table(5, range(9), 3), strict=True))
    with Learner(5, range=9, workers=1) as learner:
        trials = [(learner.update(x, y), learner.block_count) for x, y in zip(xs, ys, strict=True)]
        assert (trials, learner.total_loss, learner.blocks()) == learnt(xs, ys)


@pytest.mark.usefixtures("no_trees")
@pytest.mark.parametrize("rule", ["logistic", "winnow", "monotone", "winnow-printed"])
@pytest.mark.parametrize(("values", "trials"), [([0, 1], 3), ([0, 1], 90), ([-1, 0, 5], 40)])
def test_the_heaviest_nodes_are_those_of_the_trees(rule, values, trials):
    def run():
        learner = Learner(7, range=5, **ALL_RULES[rule])
        for x, y in zip(*table(7, values, trials), strict=True):
            learner.update(x, y)
        return [learner.nodes(k) for k in (1, 4)]

    assert run() == on_trees(run)
