"""What the Python API gives and takes behaves as Python users expect."""

import numpy as np
import pandas
import polars
import pytest

from exactdepth2 import InputError, Learner, Transfer, check, check_batch


def test_a_prediction_is_true_unless_it_is_zero():
    # The one input has all the weight: U = 4 in the monotone variant, and W⁺ = W⁻ otherwise.
    assert Learner(1, neuron=True, transfer="threshold", monotone=True).predict([1])
    assert not Learner(1, neuron=True, transfer="threshold").predict([1])
    assert Learner(1, neuron=True).update([1], 1).loss
    with pytest.raises(InputError, match="more digits"):
        bool(Learner(1, neuron=True, digits=0).update([1], "0.6").loss)


def test_masked_entries_are_refused():
    with pytest.raises(InputError, match=r"xs\[1\]\[0\]: the value is missing"):
        check(np.ma.array([[5], [6]], mask=[[False], [True]]), [0, 1])
    with pytest.raises(InputError, match=r"masked|missing"):
        Learner(1, range=9).update([1], np.ma.masked)


@pytest.mark.parametrize("name", ["neuron", "monotone"])
def test_a_word_is_no_switch(name):
    with pytest.raises(InputError, match="True or False"):
        Learner(1, range=1, transfer="threshold", **{name: "no"})


def test_a_negative_loss_is_refused():
    without_constant = Transfer("half square", lambda z: z, lambda y, z: z * z / 2 - y * z, 1)
    with pytest.raises(InputError, match="negative loss"):
        check([[1], [1]], [1, 1], transfer=without_constant)


@pytest.mark.parametrize("options", [{"neuron": True}, {"box": 0}])
def test_equal_constants_tie_exactly_while_nothing_fires(options):
    claim = check([[0], [0]], [1, 0], constants=(1, 1), **options).claims["2"]
    assert (claim.verdict, claim.least_slack) == ("holds", 0)


def test_a_batch_report_holds_unless_a_claim_fails():
    """E10."""
    options = {"transfer": "threshold"}
    assert check_batch([[0], [1]], [0, 1], 1, **options).holds
    assert not check_batch([[0], [1]], [0, 1], 1, profile="printed", **options).holds


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_data_frame_gives_its_rows(library):
    ys = [1, 0, 1]
    assert check(library.DataFrame({"a": [1, 0, 2], "b": [0, 2, 2]}), ys) == check(
        [[1, 0], [0, 2], [2, 2]], ys
    )
