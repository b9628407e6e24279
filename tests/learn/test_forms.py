"""Patterns and labels as users have them in Python."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from exactdepth2 import BatchLearner, InputError, Learner, cells, check, weights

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
