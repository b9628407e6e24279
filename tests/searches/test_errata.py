"""The errata's verdicts are computed. proofs_checks/ confirms their figures by a second route."""

from fractions import Fraction
from functools import partial
from math import cosh, exp, log

import pytest

from exactdepth2 import BatchLearner, Learner, check
from exactdepth2.proof.errata import CASES, errata


def recomputed(name, digits=6):
    return errata(name, digits=digits)[name]


@pytest.mark.parametrize("name", CASES)
def test_each_fails_whatever_the_digits(name):
    coarse, fine = recomputed(name, 0), recomputed(name, 200)
    assert coarse.verdict == fine.verdict == "fails"
    assert fine.left.midpoint in coarse.left
    assert fine.right.midpoint in coarse.right


@pytest.mark.parametrize("name", [name for name in CASES if name != "E9"])
def test_none_is_confirmed_against_the_corrected_profile(name, monkeypatch):
    sides = CASES[name]
    monkeypatch.setitem(CASES, name, lambda _: sides("corrected"))
    assert recomputed(name).verdict == "holds"


@pytest.mark.parametrize("name", CASES)
def test_each_fails_on_the_papers_own_intervals_too(name):
    left, relation, right = CASES[name]("printed")
    assert left > right if relation == "≤" else left < right


@pytest.mark.parametrize("name", ["E11", "E12", "E13"])
@pytest.mark.parametrize(
    ("T", "U", "verdict"),
    [
        (2**31 - 1, 92_682, "fails"),  # Euler's prime, with the least U
        (2**31 - 1, 92_681, "holds"),  # U² < 4T
        (2**31 - 1, 10**9, "holds"),  # the bound is over the forced loss
        (2**31 - 5, 92_682, "holds"),  # a multiple of 3
        (46_327 * 46_337, 92_682, "holds"),  # no factor much below its root
        (2**31 - 19, 92_682, "holds"),  # a prime that is 1 modulo 4
    ],
)
def test_a_hadamard_case_needs_each_of_its_four_facts(name, T, U, verdict, monkeypatch):
    monkeypatch.setitem(CASES, name, partial(CASES[name].func, T, U, CASES[name].args[2]))
    assert recomputed(name).verdict == verdict


@pytest.mark.parametrize("profile", ["printed", "corrected"])
def test_our_learners_do_no_better_than_any_learner_can(profile):
    losses = [
        Learner(1, neuron=True, transfer="identity", norm=1, profile=profile).update([1], y).loss
        for y in (2, -2)
    ]
    assert max(loss.lower for loss in losses) >= recomputed("E5").left.lower

    learner = BatchLearner([[0]], [0], transfer="identity", norm=2, profile=profile)
    for prediction in learner.query([1]).by_tau:
        mean_loss = sum((prediction.midpoint - y) ** 2 for y in (0, 2)) / 2
        assert mean_loss / 4 >= Fraction(1, 4) > recomputed("E10").left.upper


def entropy(p):
    return -p * log(p) - (1 - p) * log(1 - p)


HIGH = 1 / (1 + exp(-2))


@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("E1", 1.6 - log(cosh(1.6)), 3 * log(2) - 4 * (log(1 + exp(1)) - 0.9) + entropy(0.9)),
        ("E4", log(2) - entropy(3 / 4), 2 / 3 - 1 / 4),
        ("E5", 4, 3 / 2 + 3 / 2 * log(2)),
        ("E6", 2 * log(3 / 2) - 9 / 12, 1 / 8),
        ("E7", 185, 8 * 10 * log(10)),
        ("E8", 45, 45 / 2 + 8 * log(16)),
        ("E9", 2, 1),
        # On a quarter of the draws the logistic labels are ½ and φ(2), and their mean is best.
        ("E10", (entropy((0.5 + HIGH) / 2) - (entropy(0.5) + entropy(HIGH)) / 2) / 4, 0),
    ],
)
def test_the_sides_are_those_of_the_stated_case(name, left, right):
    claim = recomputed(name, 12)
    assert (float(claim.left), float(claim.right)) == pytest.approx((left, right))


ALTERNATING = ["9/10", "1/10"]
ONE_LOGISTIC = {"xs": [[1]], "ys": ["9/10"], "neuron": True, "against": {"weights": [1]}}
ONE_PROMOTION = {"xs": [[1]], "ys": [1], "neuron": True, "against": {"weights": [2]}, "norm": 9}


@pytest.mark.parametrize(
    ("name", "claim", "case"),
    [
        ("E1", "1", ONE_LOGISTIC),
        ("E2", "neuron-bound", ONE_LOGISTIC),
        ("E3", "theorem-3.2", {"xs": [[0]] * 90, "ys": ALTERNATING * 45}),
        ("E6", "1", ONE_PROMOTION | {"transfer": "threshold"}),
    ],
)
def test_check_finds_the_same_sides(name, claim, case):
    found, erratum = (
        check(profile="printed", **{"norm": 1} | case).claims[claim],
        recomputed(name, 30),
    )
    assert (str(found.left), str(found.right)) == (str(erratum.left), str(erratum.right))


def test_e14_is_the_loss_of_our_lookahead_learner():
    report = check([[0]] * 26, ALTERNATING * 13, norm=1, profile="printed", lookahead=True)
    assert str(report.total_loss) == str(recomputed("E14", 30).left)
