"""The bounds' formulas, their premises, and which networks may bear witness against them."""

from fractions import Fraction
from itertools import compress, product
from math import log

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2 import check
from exactdepth2.learn.settings import resolve
from exactdepth2.paper.networks import Wire
from exactdepth2.precision import on_balls
from exactdepth2.proof import witnesses
from exactdepth2.proof.premises import separation
from exactdepth2.proof.searches.fit import Fit

U, DELTA = 7, 3 / 5
PRINTED = {"profile": "printed"}
WINNOW = {"transfer": "threshold", "delta": "3/5"}
MONOTONE = WINNOW | {"monotone": True}


def assert_bound(options, multiple, overhead):
    """One pattern with both labels, so that L_opt is not 0."""
    report = check([[1, 0, 1, 1, 0]] * 2, [0, 1], norm=U, **options)
    assert report.best_loss.lower.lower > 0
    assert float(report.bound) == pytest.approx(multiple * float(report.best_loss.lower) + overhead)


@pytest.mark.parametrize(
    ("options", "multiple", "overhead"),
    [
        ({}, 4 / 3, U**2 * log(10)),
        (WINNOW, 4 * U / DELTA, 2 * U**2 / DELTA**2 * log(10)),
        (WINNOW | PRINTED, 4 * U / DELTA, 8 * U / DELTA**2 * log(10)),
        (MONOTONE, 2 * U / DELTA, 4 * U / DELTA**2 * log(5)),
    ],
)
def test_the_bound_for_a_neuron_of_five_inputs(options, multiple, overhead):
    assert_bound(options | {"neuron": True}, multiple, overhead)


@pytest.mark.parametrize(
    ("options", "multiple", "factor"),
    [
        ({}, 4 / 3, 2 * U**2),
        (PRINTED, 4 / 3, 3 * U**2),
        (PRINTED | {"transfer": "identity"}, 3 / 2, 12 * U**2),
        (PRINTED | WINNOW, 4 * U / DELTA, 64 * U / DELTA**2),
        (PRINTED | {"constants": ("1/5", 3)}, 15, 2 * 5),
    ],
)
def test_theorem_3_2_grows_with_the_square_of_the_fan_in(options, multiple, factor):
    overhead = factor * 3**2 * log(16 * 3 * 5 * 11)
    assert_bound(options | {"fan_in": 3, "range": 11}, multiple, overhead)


def test_the_unnormalised_distance_can_be_greatest_for_the_empty_comparator():
    """With k = 1 the monotone Winnow has Λ = 0, and D(0, w₁) = U."""
    report = check([[1]], [1], neuron=True, norm=U, **MONOTONE)
    assert report.bound == U / (Fraction(3, 5) ** 2 / 4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(PRINTED | {"box": 511}, "printed for C"), ({"box": 0}, "C = 0"), ({"rate": 1}, "no a and b")],
)
def test_theorem_3_2_says_which_premise_is_unmet(options, cause):
    report = check([[1]], [1], **options)
    assert (report.claims["theorem-3.2"].verdict, report.bound) == ("not-applicable", None)
    assert cause in report.claims["theorem-3.2"].note


def test_the_smallest_block_is_that_of_any_projection_at_the_end():
    # Of two boxes of area 9, the second has a block of area 1: docs/algorithm.md cuts it by hand.
    report = check([[0, 0], [0, 1]], ["1/2", "1/2"], fan_in=1, box=1)
    assert float(report.smallest_block_bound) == pytest.approx(16 * log(2 * 18))
    assert report.block_count == 2 + 4


def test_with_no_mistake_winnows_smallest_block_is_a_whole_box():
    report = check([[1, 2, 3]], [0], transfer="threshold", box=5)
    assert float(report.smallest_block_bound) == pytest.approx(2 * 16 * log(2 * 3))
    assert report.block_count == 3


@pytest.mark.parametrize("options", [{"neuron": True}, {"box": 0}, {"rate": 1}])
def test_no_bound_comes_from_the_smallest_block_without_its_premises(options):
    assert check([[1]], [1], **options).smallest_block_bound is None


def test_the_least_loss_is_over_all_nodes_even_if_the_box_lacks_some():
    report = check([[0]], [1], transfer="identity", box=0)  # only a positive bias fires on 0
    assert (report.best_loss.upper, report.comparator_loss) == (0, 1)


@pytest.mark.parametrize(
    ("weights", "upper"),
    [([2, -2], 0), ([3, -3], 1), ([1, -1], 1), ([0, 2], 1)],
    ids=["perfect", "over-U", "not-separated", "worse"],
)
def test_a_comparator_bounds_the_least_loss_only_from_within_the_class(monkeypatch, weights, upper):
    monkeypatch.setattr(witnesses, "fit", lambda *_: Fit([], fmpq(0)))
    options = {"transfer": "threshold", "neuron": True, "against": {"weights": weights}}
    assert check([[1, 1], [1, 0]], [0, 1], **options).best_loss.upper == upper


def test_the_bounds_from_lemma_3_4():
    """Section 3.4 prints (3/2)·L_opt + (3/2)·U²(d+1)·ln[(d+1)NP(2C+1)]."""
    options = {"transfer": "identity", "norm": 2, "fan_in": 1, "range": 3, "profile": "printed"}
    report = check([[1, 0]], [0], **options)
    right = report.ledger[0]["volume-bound.right"]
    assert float(right) == pytest.approx(3 / 2 * 4 * 2 * log(2 * 2 * 3 * (2 * 24**3 + 1)))
    assert check([[1, 0]], [0], box=5).claims["volume-bound"].verdict == "not-applicable"


@given(st.lists(st.integers(-12, 12), max_size=6), st.integers(1, 4))
def test_strong_separation_is_decided_as_by_every_binary_vector(quarters, delta):
    weights, options = [fmpq(n, 4) for n in quarters], {"transfer": "threshold", "neuron": True}
    p = resolve(6, options | {"delta": fmpq(delta, 4)})
    sums = (sum(compress(quarters, y)) for y in product((0, 1), repeat=len(quarters)))
    expected = "strong" if all(abs(z - 4) >= delta for z in sums) else "weak"
    with on_balls():
        assert separation([(Wire(i), u) for i, u in enumerate(weights)], [fmpq(0)], p) == expected


@pytest.mark.parametrize(("u", "reading"), [([2, 2], "strong"), ([1, 1], "weak"), ([1, 0], "none")])
def test_a_report_says_which_reading_its_comparator_meets(u, reading):
    report = check([[1, 1]], [1], transfer="threshold", neuron=True, against={"weights": u})
    assert report.separation["comparator"] == reading


@pytest.mark.parametrize(("weights", "has_note"), [([2, 0], False), ([1, 1], True)])
def test_a_printed_bound_that_fails_only_weakly_says_so(monkeypatch, weights, has_note):
    """Both networks are perfect, and so any mistake breaks a bound with a = 100."""
    found = Fit([(Wire(i), fmpq(u)) for i, u in enumerate(weights)], fmpq(0))
    monkeypatch.setattr(witnesses, "fit", lambda *_: found)
    options = {"transfer": "threshold", "neuron": True, "constants": (100, 1)} | PRINTED
    claim = check([[1, 1]], [1], **options).claims["neuron-bound"]
    assert (claim.verdict, "only the weak reading" in claim.note) == ("fails", has_note)
