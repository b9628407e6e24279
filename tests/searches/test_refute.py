"""The search finds what is there to find, and nothing else."""

from fractions import Fraction
from itertools import count

import mpmath
import pytest
from flint import fmpq
from hypothesis import example, given
from hypothesis import strategies as st

from exactdepth2 import InputError, LimitError
from exactdepth2.learn.settings import read_constants
from exactdepth2.paper.networks import Wire, weighted_sum
from exactdepth2.proof import refute as module
from exactdepth2.proof.refute import refute, simplest
from exactdepth2.rationals import fraction, rational

SHARP = {"logistic": (1, Fraction(4, 3), 1), "identity": (Fraction(1, 6), Fraction(1, 4), "1/3")}
"""a·U², b·U² and η·U."""


@mpmath.workdps(100)
def first_slack(transfer, rate, U, a, b, y, u):
    """(1)'s left side less its right, on the first trial of one input equal to 1."""
    rate, U, a, b, y, u = (mpmath.mpf(q.numerator) / q.denominator for q in (rate, U, a, b, y, u))

    def loss(z):
        if transfer == "identity":
            return (y - z) ** 2
        p = mpmath.sigmoid(z)
        return y * mpmath.log(y / p) + (1 - y) * mpmath.log((1 - y) / (1 - p))

    step = rate * (y - (0 if transfer == "identity" else 0.5))
    return step * u / U - mpmath.log(mpmath.cosh(step)) - a * loss(0) + b * loss(u)


@pytest.mark.parametrize(
    ("transfer", "label", "u"),
    [("logistic", "2/3", 0), ("identity", 1, 0), ("threshold", 1, -1)],
)
def test_each_printed_rule_fails_on_one_trial_of_one_input(transfer, label, u):
    found = refute({"transfer": transfer, "profile": "printed"}).counterexample
    assert found.case.settings.U == 1
    assert found.case.examples == [((1,), rational(label))]
    assert found.network == [(Wire(0), u)]
    assert found.claim.left.upper < found.claim.right.lower


@pytest.mark.parametrize(
    "options",
    [
        *({"transfer": name} for name in ("logistic", "identity", "tanh", "arctan", "threshold")),
        {"transfer": "threshold", "monotone": True},
        {
            "transfer": "threshold",
            "monotone": True,
            "profile": "printed",
            "delta": "1/3",
            "norm": 5,
        },
        {"transfer": "threshold", "delta": "1e-40"},
        {"rate": "7/2"},
    ],
    ids=str,
)
def test_no_corrected_rule_fails(options):
    search = refute(options)
    assert search.counterexample is None
    assert search.sequences > 50


@pytest.mark.parametrize("transfer", SHARP)
@pytest.mark.parametrize("U", ["1e-12", "1/100", "1/3", "1", "4", "17/3", "1000", "1e12"])
@pytest.mark.parametrize("excess", ["1/100", "1e-6"])
def test_the_corrected_constants_are_sharp(transfer, U, excess):
    U, (a, b, rate) = Fraction(U), map(Fraction, SHARP[transfer])
    a, b = a / U**2 * (1 + Fraction(excess)), b / U**2
    found = refute({"transfer": transfer, "norm": U}, read_constants([a, b])).counterexample
    ((x, y),), ((_, u),) = found.case.examples, found.network
    assert x == (1,)
    assert abs(fraction(u)) <= U
    assert first_slack(transfer, rate / U, U, a, b, fraction(y), fraction(u)) < 0


def test_given_constants_fix_the_norm():
    assert refute({}, read_constants(["1/16", "1/12"])).norms == [4]


def test_a_failure_that_needs_two_trials_is_found():
    """At U = 4 and α = 5/4 the promotions gain ½·ln α − ln(41/40), then ½·ln α − ln(881/820)."""
    found = refute({"transfer": "threshold"}, read_constants(["1/20", "1"])).counterexample
    assert found.case.examples == [((1,), 1)] * 2
    assert found.claim.first_failure == 2
    assert float(found.claim.left) == pytest.approx(mpmath.log(1.25) / 2 - mpmath.log(881 / 820))


def test_winnows_comparator_is_separated_on_the_whole_sequence(balls):
    options = {"transfer": "threshold", "monotone": True, "norm": 100}
    found = refute(options, read_constants(["1/2", "50"])).counterexample
    assert len(found.case.examples) > 1
    assert found.case.settings.N > 1
    assert all(abs(weighted_sum(found.network, x) - 1) >= 1 for x, _ in found.case.examples)


def test_the_simplest_comparator_stays_within_the_norm():
    """The first promotion has a slack of u·ln(3/2) + 1/72, so −1 would be simpler."""
    found = refute({"transfer": "threshold", "profile": "printed", "norm": "1/3"}).counterexample
    assert (found.case.examples, found.network) == ([((1,), 1)], [(Wire(0), fmpq(-1, 3))])


def test_a_wrong_guess_is_not_reported(monkeypatch):
    monkeypatch.setattr(module, "_failing_comparator", lambda case, attempt: [(Wire(0), fmpq(0))])
    assert refute({"transfer": "threshold", "norm": 2}).counterexample is None


def test_what_cannot_be_searched_is_refused():
    with pytest.raises(InputError, match="no a and b are known"):
        refute({"transfer": "threshold", "norm": 1})
    with pytest.raises(LimitError, match="limit of 40 digits"):
        refute({"norm": "1e-41"})
    with pytest.raises(LimitError, match="limit of 40 digits"):
        refute({}, read_constants([1, "1e41"]))


@given(st.lists(st.fractions(-20, 20, max_denominator=300), min_size=3, max_size=3))
@example([Fraction(1, 100), Fraction(1, 100), Fraction(1, 7)])
def test_simplest_agrees_with_brute_force(numbers):
    low, inside, high = sorted(numbers)
    for q in count(1):
        if numerators := range(-(-low * q // 1), high * q // 1 + 1):
            break
    result = simplest(rational(inside), lambda value: low <= fraction(value) <= high)
    assert fraction(result) == Fraction(min(numerators, key=abs), q)
