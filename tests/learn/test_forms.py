"""Patterns and labels as users have them in Python."""

import inspect
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from exactdepth2 import BatchLearner, InputError, Learner, LimitError, cells, check, weights

COLUMNS, YS = {"a": [2, -1, 0], "b": [0, 1, 2]}, [1, 0, 0]
ROWS = list(zip(*COLUMNS.values(), strict=True))


def online():
    learner = Learner(2, range=2)
    for (_, row), y in zip(pd.DataFrame(COLUMNS).iterrows(), YS, strict=True):
        learner.update(row, y)
    return learner.predict, learner.predict_many


def batch(frame=pd.DataFrame):
    learner = BatchLearner(frame(COLUMNS), YS)
    return lambda x: learner.predict(x, seed=2), lambda xs: learner.predict_many(xs, seed=2)


@pytest.mark.parametrize("make", [online, batch, lambda: batch(pl.DataFrame)])
def test_inputs_are_matched_by_name(make):
    one, many = make()
    right, swapped = one([2, 0]), {"b": [0], "y": ["text"], "A": [2]}
    assert right != one([0, 2])
    assert one(pd.Series({"b": 0, "a": 2})) == right
    for frame in (pd.DataFrame(swapped), pl.DataFrame(swapped)):
        assert [one(frame)] == many(frame) == [right]
    for unnamed in (pd.Series([2, 0]), pd.Series([2, 0], index=[8, 7]), np.array([[2, 0]])):
        assert one(unnamed) == right
    with pytest.raises(InputError, match="one column named 'a'"):
        one(pd.Series({"b": 0, "c": 2}))


@pytest.mark.parametrize("names", [[2019, 2020], pd.MultiIndex.from_tuples([("a", 1), ("a", 2)])])
def test_names_need_not_be_strings(names, tmp_path):
    frame = pd.DataFrame(ROWS, columns=names)
    Learner.fit(frame, YS).save(tmp_path / "a.json")
    right = Learner.fit(ROWS, YS).predict_many(ROWS)
    for learner in (Learner.fit(frame, YS), Learner.load(tmp_path / "a.json")):
        assert learner.predict_many(frame.iloc[:, ::-1]) == right
        assert learner.predict(frame.iloc[0, ::-1]) == right[0]
    swapped = BatchLearner(frame, YS).predict_many(frame.iloc[:, ::-1], seed=3)
    assert swapped == BatchLearner(ROWS, YS).predict_many(ROWS, seed=3)


def test_the_fields_of_a_record_array_are_names():
    records = pd.DataFrame(COLUMNS).to_records(index=False)
    learner, right = Learner.fit(records, YS), Learner.fit(ROWS, YS).predict_many(ROWS)
    assert learner.predict_many(records[["b", "a"]]) == right
    assert learner.predict(records[["b", "a"]][0]) == right[0]


def test_one_call_learns_a_table_as_its_trials_do():
    xs, by_hand = [["0.2", "-1.5"], [1, 0]], Learner(2, range=15, scale=10, norm=2)
    trials = list(map(by_hand.update, xs, [1, 0]))
    fitted = Learner.fit(xs, [1, 0], scale="auto", norm=2)
    assert (fitted.settings, fitted.history) == (by_hand.settings, by_hand.history)
    assert Learner(2, range=15, scale=10, norm=2).update_many(xs, [1, 0]) == trials
    with pytest.raises(InputError, match=r"ys\[1\]"):
        fitted.update_many(xs, [1, 7])
    assert fitted.trials == 2


def test_a_stopped_table_leaves_its_finished_trials():
    """With C = 0 each point adds one block, and no count is made in advance."""
    with pytest.raises(LimitError) as stop:
        Learner.fit([[1], [2], [3]], [1, 0, 1], box=0, max_blocks=3)
    assert stop.value.partial.history == Learner.fit([[1], [2]], [1, 0], box=0).history


@pytest.mark.parametrize("make", [Learner, Learner.fit, Learner.load, BatchLearner])
def test_help_shows_the_keywords_that_work(make):
    parameters = inspect.signature(make).parameters
    assert (parameters["norm"].default, "settings" in parameters) == (4, False)
    assert ("box" in parameters) == (make is not BatchLearner)
    if make in (Learner.fit, BatchLearner):
        defaults = {name: p.default for name, p in parameters.items() if p.kind == p.KEYWORD_ONLY}
        assert make(ROWS, YS, **defaults).settings == make(ROWS, YS).settings


@pytest.mark.parametrize(
    ("letter", "keyword"),
    [("U", "norm"), ("d", "fan_in"), ("P", "range"), ("C", "box"), ("eta", "rate")],
)
@pytest.mark.parametrize("call", [Learner.fit, BatchLearner, check])
def test_a_letter_of_the_paper_is_answered_with_its_keyword(call, letter, keyword):
    with pytest.raises(InputError, match=f"the paper's {letter} is {keyword}="):
        call(ROWS, YS, **{letter: 2})


def test_a_learner_shows_its_settings_and_its_size():
    shown = "<Learner: tanh, corrected, N = 1, one neuron, U = 4; trials = 0>"
    assert repr(Learner(1, neuron=True, transfer="tanh")) == shown
    shown = "<BatchLearner: logistic, corrected, N = 2, d = 2, U = 2; m = 3>"
    assert repr(BatchLearner(ROWS, YS, norm=2)) == shown


def test_a_trial_that_is_refused_names_nothing():
    learner = Learner(2, range=2, max_blocks=1)
    with pytest.raises(RuntimeError):
        learner.update(pd.Series({"a": 1, "b": 0}), 1)
    assert learner.predict(pd.Series({"c": 1, "d": 0})) == 0.5


@pytest.mark.parametrize("ys", [[[y] for y in YS], np.array([YS]).T, pd.DataFrame({"y": YS})])
def test_labels_may_be_a_column(ys):
    assert check(ROWS, ys) == check(ROWS, YS)


def test_a_scale_multiplies_the_inputs():
    xs, whole = [["1.5"], ["0.125"]], [[1500], [125]]
    for scale in (1000, "auto"):
        assert cells(xs, scale=scale) == cells(whole)
        assert weights(xs, scale=scale) == weights(whole)
        report = check(xs, [0, 1], scale=scale)
        assert (report.claims, report.settings["scale"]) == (check(whole, [0, 1]).claims, "1000")
    scaled, plain = Learner(1, range=1500, scale=1000), Learner(1, range=1500)
    assert list(map(scaled.update, xs, [0, 1])) == list(map(plain.update, whole, [0, 1]))
    with pytest.raises(InputError, match="give a number"):
        Learner(1, range=1, scale="auto")


@pytest.mark.parametrize(
    "call",
    [
        lambda **given: cells([["1.5"], ["0.125"]], **given),
        lambda **given: check([["1.5"], ["0.125"]], [0, 1], **given),
        lambda **given: check([[3], [7]], [0, 1], neuron=True, **given),
        lambda **given: Learner(2, range=9999, **given).predict(["1.5", "0.125"]),
    ],
)
@pytest.mark.parametrize("first", [{}, {"scale": 2}])
def test_the_advice_on_a_scale_works_at_once(call, first):
    with pytest.raises(InputError) as refusal:
        call(**first)
    assert call(scale=re.search("`scale=(.*?)`", str(refusal.value))[1])
