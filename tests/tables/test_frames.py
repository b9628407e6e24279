"""Frames are read by rows, and each value as it prints in its own type."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from exactdepth2 import BatchLearner, InputError, cells
from exactdepth2.rationals import fraction, sequence

TENTHS = np.array([0.1, 0.2], dtype="float32")
LIBRARIES = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


class ByColumns:
    """Like a table of PyArrow, it has `column_names`, and iterating over it gives its columns."""

    def __init__(self, columns):
        self.column_names, self.columns = list(columns), list(map(np.array, columns.values()))

    def __getitem__(self, key):
        return self.columns[self.column_names.index(key) if isinstance(key, str) else key]


FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, ByColumns])


@FRAMES
def test_three_points_in_general_position_make_eight_cells(frame):
    assert len(cells(frame({"a": [0, 2, -1], "b": [1, 3, 1]}))) == 2**3


@FRAMES
def test_each_column_keeps_its_type(frame):
    columns = {"a": TENTHS, "b": [2**60 + 1, 0], "c": [True, False], "d": [Decimal("0.3")] * 2}
    assert [list(map(fraction, row)) for row in sequence(frame(columns), "xs")] == [
        [Fraction(1, 10), 2**60 + 1, 1, Fraction(3, 10)],
        [Fraction(1, 5), 0, 0, Fraction(3, 10)],
    ]


@LIBRARIES
def test_float32_points_on_a_line_stay_on_it(library):
    """Four points on a line have 2·4 threshold functions."""
    xs = library.DataFrame(np.array([[0.1, 0.3], [0.2, 0.2], [0.3, 0.1]], dtype="float32"))
    query = library.Series(np.array([0.4, 0], dtype="float32"))
    assert BatchLearner(xs, [0, 1, 0]).query(query).nodes == 8


@pytest.mark.parametrize(
    "series",
    [
        pd.Series(TENTHS, index=["columns", "itertuples"]),
        pd.Series(TENTHS).astype("Float32"),
        pd.Series(TENTHS).astype("category"),
        pd.Index(TENTHS),
        pl.Series(TENTHS),
        [np.array(value) for value in TENTHS],
    ],
    ids=range(6),
)
def test_a_float32_is_never_widened(series):
    assert list(map(fraction, sequence(series, "ys"))) == [Fraction(1, 10), Fraction(1, 5)]


def test_two_columns_may_share_a_name():
    assert sequence(pd.DataFrame([[1, 2]], columns=["a", "a"]), "xs") == [(1, 2)]


@LIBRARIES
@pytest.mark.parametrize(
    "column", [[1, None], np.array([0, 1], dtype="datetime64[ns]")], ids=range(2)
)
def test_gaps_and_dates_are_no_numbers(library, column):
    with pytest.raises(InputError, match="not a number"):
        cells(library.DataFrame({"a": column}))


@pytest.mark.filterwarnings("ignore")
def test_a_frame_that_cannot_be_read_is_refused():
    with pytest.raises(InputError, match="LazyFrame whose columns cannot be read"):
        cells(pl.LazyFrame({"a": [1, 2]}))


def test_a_dict_of_columns_is_told_how_to_give_its_rows():
    columns = {"a": [0, 2, -1], "b": [1, 3, 1]}
    with pytest.raises(InputError, match="dict of columns") as refusal:
        cells(columns)
    assert len(cells(eval(str(refusal.value).rpartition("rows: ")[2]))) == 8
