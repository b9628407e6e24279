"""Frames are read by rows, and each value as it prints in its own type."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from exactdepth2 import BatchLearner, InputError, Learner, cells, check, read_table

TENTHS = np.array([0.1, 0.2], dtype="float32")
LIBRARIES = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


def points(table):
    return read_table(table, labelled=False).xs


@LIBRARIES
def test_three_points_in_general_position_make_eight_cells(library):
    assert len(cells(library.DataFrame({"a": [0, 2, -1], "b": [1, 3, 1]}))) == 2**3


@LIBRARIES
def test_each_column_keeps_its_type(library):
    columns = {"a": TENTHS, "b": [2**60 + 1, 0], "c": [True, False], "d": [Decimal("0.3")] * 2}
    assert points(library.DataFrame(columns)) == [
        [Fraction(1, 10), 2**60 + 1, 1, Fraction(3, 10)],
        [Fraction(1, 5), 0, 0, Fraction(3, 10)],
    ]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"a": pd.array([2**60 + 1, None], dtype="Int64")}),
        pl.DataFrame({"a": [2**60 + 1, None]}),
    ],
)
def test_a_gap_does_not_round_its_column(frame):
    assert read_table(frame, labelled=False, skip_missing=True).xs == [[2**60 + 1]]


@LIBRARIES
def test_float32_points_on_a_line_stay_on_it(library):
    """Four points on a line have 2·4 threshold functions."""
    xs = library.DataFrame(np.array([[0.1, 0.3], [0.2, 0.2], [0.3, 0.1]], dtype="float32"))
    query = library.Series(np.array([0.4, 0], dtype="float32"))
    assert BatchLearner(xs, [0, 1, 0]).query(query).nodes == 8


@pytest.mark.parametrize(
    "series",
    [
        pd.Series(TENTHS, index=["columns", "shape"]),
        pd.Series(TENTHS).astype("Float32"),
        pd.Series(TENTHS).astype("category"),
        pd.Index(TENTHS),
        pl.Series(TENTHS),
        [np.array(value) for value in TENTHS],
    ],
    ids=range(6),
)
def test_a_float32_is_never_widened(series):
    assert points([series]) == [[Fraction(1, 10), Fraction(1, 5)]]
    assert check([[0], [1]], series) == check([[0], [1]], ["1/10", "1/5"])


@pytest.mark.parametrize("table", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_a_whole_float_is_that_integer(table):
    assert points(table(np.array([[2**27]], dtype="float32"))) == [[134217728]]
    assert points(table(np.array([[2.0**70]]))) == [[2**70]]


def test_equal_values_that_print_differently_stay_apart():
    assert points([[0.1, Fraction(0.1)]]) == [[Fraction(1, 10), Fraction(0.1)]]


@pytest.mark.parametrize("table", [np.asarray, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("kind", ["datetime64[ns]", "timedelta64[ns]"])
def test_times_are_no_numbers(table, kind):
    with pytest.raises(InputError, match=r"points\[0\]\[0\].*not a number"):
        cells(table(np.array([[0], [1]], dtype=kind)))


@pytest.mark.parametrize(
    ("xs", "cause"),
    [
        (pd.DataFrame({"a": [1, None]}), r"xs\[1\]\[0\]: the value is missing"),
        (pl.DataFrame({"a": [1, None]}), r"xs\[1\]\[0\]: the value is missing"),
        (np.ma.array([[1], [2]], mask=[[0], [1]]), r"xs\[1\]\[0\]: the value is missing"),
        ([[1], [np.datetime64("2020")]], "not a number"),
        ([[1], [float("inf")]], "not a number"),
        (pd.DataFrame([[1, 2]] * 2, columns=["a", "a"]), "have one name"),
        (pl.LazyFrame({"a": [1, 2]}), "collect it"),
        (pd.DataFrame({"a": ["1,234", "5"]}), "thousands separator"),
        (np.array([[1], [np.nan]], dtype="float32"), "the value is missing"),
        ([[1, 2], pd.Series({"b": 2, "a": 1})], "different names"),
        ([pd.Series({"b": 2, "a": 1}), [1, 2]], "different names"),
        ([[1], [1, 2]], "a pattern of 2 inputs, not 1"),
        ([[1]], "not 2 for 1"),
        ([[], []], "at least one pattern"),
        (["12", "34"], "must be a list or an array"),
        ({"a": [0, 2]}, "dict of columns"),
    ],
    ids=range(16),
)
def test_what_is_no_table_of_numbers_is_refused(xs, cause):
    with pytest.raises(InputError, match=cause):
        check(xs, [0, 1])


def test_patterns_and_labels_may_be_nested():
    expected = check([[1, 2], [0, 1]], [1, 0])
    for ys in ([[1], [0]], np.array([[1], [0]]), pd.DataFrame({"y": [1, 0]})):
        assert check(np.array([[1, 2], [0, 1]]), ys) == expected
    learner = Learner(2, range=2)
    learner.update([1, 2], 1)
    for x in ([[0, 1]], np.array([[0, 1]]), iter([0, 1]), pl.DataFrame({"a": [0], "b": [1]})):
        assert learner.predict(x) == learner.predict([0, 1])


def test_one_row_is_read_as_a_table_of_one_row_is():
    learner = Learner(2, range=2000, scale=1000)
    learner.update(np.array([0.1, 1.0]), True)
    assert learner.history[0][:2] == ((100, 1000), 1)
    for x in ([0.1, 0.2], TENTHS, ("1/10", "0,2"), [Fraction(1, 10), Decimal("0.2")]):
        assert [learner.predict(x)] == learner.predict_many([["1/10", "1/5"]])
    with pytest.raises(InputError, match=r"x\[0\]: '1,234' may hold a thousands separator"):
        learner.predict(["1,234", 1])
    with pytest.raises(InputError, match="not a table of 0 rows"):
        learner.predict(pd.DataFrame({"a": [], "b": []}))


@pytest.mark.parametrize("none", [[], np.zeros((0, 1)), pd.DataFrame({"a": []})])
def test_a_learner_takes_an_empty_part_of_a_table(none):
    learner = Learner(1, range=1)
    assert learner.update_many(none, []) == learner.predict_many(none) == []
    assert BatchLearner([[0], [1]], [0, 1]).predict_many(none) == []
