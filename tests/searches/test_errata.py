"""The errata's verdicts are computed. proofs_checks/ confirms their figures by a second route."""

from fractions import Fraction
from functools import partial
from math import cosh, exp, log

import pytest

from exactdepth2 import BatchLearner, Learner
from exactdepth2.proof.errata import ERRATA
from exactdepth2.proof.tally import slack
from exactdepth2.proof.verdicts import erratum_claim


@pytest.mark.parametrize("name", ERRATA)
def test_each_fails_whatever_the_digits(name):
    coarse, fine = erratum_claim(ERRATA[name], 0), erratum_claim(ERRATA[name], 200)
    assert coarse.verdict == fine.verdict == "fails"
    assert fine.left.midpoint in coarse.left
    assert fine.right.midpoint in coarse.right


@pytest.mark.parametrize("name", [name for name in ERRATA if name != "E9"])
def test_none_is_confirmed_against_the_corrected_profile(name):
    assert erratum_claim(ERRATA[name], 6, "corrected").verdict == "holds"


@pytest.mark.parametrize("name", ERRATA)
def test_each_fails_on_the_papers_own_intervals_too(name):
    assert slack(ERRATA[name].sides("printed")) < 0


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
def test_a_hadamard_case_needs_each_of_its_four_facts(name, T, U, verdict):
    other = ERRATA[name]._replace(sides=partial(ERRATA[name].sides.func, T, U))
    assert erratum_claim(other, 6).verdict == verdict


@pytest.mark.parametrize("profile", ["printed", "corrected"])
def test_our_learners_do_no_better_than_any_learner_can(profile):
    losses = [
        Learner(1, neuron=True, transfer="identity", norm=1, profile=profile).update([1], y).loss
        for y in (2, -2)
    ]
    assert max(loss.lower for loss in losses) >= erratum_claim(ERRATA["E5"], 6).left.lower

    learner = BatchLearner([[0]], [0], transfer="identity", norm=2, profile=profile)
    for prediction in learner.query([1]).by_tau:
        mean_loss = sum((prediction.midpoint - y) ** 2 for y in (0, 2)) / 2
        assert mean_loss / 4 >= Fraction(1, 4) > erratum_claim(ERRATA["E10"], 6).left.upper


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
    claim = erratum_claim(ERRATA[name], 12)
    assert (float(claim.left), float(claim.right)) == pytest.approx((left, right))
