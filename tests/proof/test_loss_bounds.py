"""The bounds' formulas, their premises, and which networks may bear witness against them."""

from fractions import Fraction
from importlib import import_module
from itertools import compress, product
from math import log

import pytest
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2 import check
from exactdepth2.learn.settings import resolve
from exactdepth2.paper.networks import Wire
from exactdepth2.paper.theorems import LossBound
from exactdepth2.precision import on_balls
from exactdepth2.proof.duality import Proof
from exactdepth2.proof.loss_bounds import Rival, against_the_best
from exactdepth2.proof.premises import separation
from exactdepth2.proof.searches.fit import Fit
from exactdepth2.proof.verdicts import claim_of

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
    monkeypatch.setattr(
        import_module("exactdepth2.proof.witnesses"), "fit", lambda *_: Fit([], fmpq(0), Proof())
    )
    options = {"transfer": "threshold", "neuron": True, "against": {"weights": weights}}
    assert check([[1, 1], [1, 0]], [0, 1], **options).best_loss.upper == upper


@pytest.mark.parametrize(
    ("lower", "witnesses", "verdict", "trial"),
    [
        (2, [[1, 2]], "holds", None),
        (1, [[1, 2]], "undecided", None),
        (1, [[1, 2], [1, 1]], "fails", 2),
        (2, [[1, 2], [0, 9]], "fails", 1),
        (2, [[arb(0.5, 0.1), 2]], "undecided", None),
    ],
)
def test_a_bound_holds_at_the_lower_end_and_fails_on_any_prefix_for_a_witness(
    lower, witnesses, verdict, trial, balls
):
    bound, losses = LossBound(fmpq(2), fmpq(1)), [fmpq(2), fmpq(5)]
    rivals = [Rival([fmpq(1) * loss for loss in witness]) for witness in witnesses]
    claim = claim_of(against_the_best(bound, losses, fmpq(lower), rivals), 6, is_last=True)
    assert (claim.verdict, claim.first_failure) == (verdict, trial)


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


@pytest.mark.parametrize(("reading", "has_note"), [("strong", False), ("weak", True)])
def test_a_printed_bound_that_fails_only_weakly_says_so(reading, has_note, balls):
    rivals = [Rival([fmpq(0)], reading), Rival([fmpq(9)], "strong")]
    tally = against_the_best(LossBound(fmpq(1), fmpq(1)), [fmpq(2)], fmpq(0), rivals, True)
    assert (tally.verdict, "only the weak reading" in tally.note) == ("fails", has_note)
