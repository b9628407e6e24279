"""The search finds what is there to find, and nothing else."""

from fractions import Fraction
from itertools import count

import mpmath
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactdepth2 import InputError, LimitError, refute
from exactdepth2.proof.refute import simplest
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


def weights(found):
    return list(map(Fraction, found.report.comparator["weights"]))


@pytest.mark.parametrize(
    ("transfer", "label", "u"),
    [("logistic", "2/3", 0), ("identity", 1, 0), ("threshold", 1, -1)],
)
def test_each_printed_rule_fails_on_one_trial_of_one_input(transfer, label, u):
    found = refute(transfer=transfer, profile="printed")
    assert found.report.settings["U"] == "1"
    assert (found.xs, found.ys, weights(found)) == ([(1,)], [Fraction(label)], [u])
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
def test_no_corrected_rule_fails(options, command):
    flags = [f"--{name}" if v is True else f"--{name} {v}" for name, v in options.items()]
    search = command(f"refute --json {' '.join(flags)}").json
    assert search["counterexample"] is None
    assert search["searched"]["sequences"] > 50


@pytest.mark.parametrize("transfer", SHARP)
@pytest.mark.parametrize("U", ["1e-12", "1/100", "1/3", "1", "4", "17/3", "1000", "1e12"])
@pytest.mark.parametrize("excess", ["1/100", "1e-6"])
def test_the_corrected_constants_are_sharp(transfer, U, excess):
    U, (a, b, rate) = Fraction(U), map(Fraction, SHARP[transfer])
    a, b = a / U**2 * (1 + Fraction(excess)), b / U**2
    found = refute(transfer=transfer, norm=U, constants=(a, b))
    (y,), (u,) = found.ys, weights(found)
    assert found.xs == [(1,)]
    assert abs(u) <= U
    assert first_slack(transfer, rate / U, U, a, b, y, u) < 0


def test_given_constants_fix_the_norm(command):
    assert command("refute --constants 1/16,1/12 --json").json["searched"]["norms"] == ["4"]


def test_a_failure_that_needs_two_trials_is_found():
    """At U = 4 and α = 5/4 the promotions gain ½·ln α − ln(41/40), then ½·ln α − ln(881/820)."""
    found = refute(transfer="threshold", constants=("1/20", 1))
    assert (found.xs, found.ys) == ([(1,)] * 2, [1, 1])
    assert found.claim.first_failure == 2
    assert float(found.claim.left) == pytest.approx(mpmath.log(1.25) / 2 - mpmath.log(881 / 820))


def test_winnows_comparator_is_separated_on_the_whole_sequence():
    found = refute(transfer="threshold", monotone=True, norm=100, constants=("1/2", 50))
    assert min(len(found.xs), len(found.xs[0])) > 1
    for x in found.xs:
        assert abs(sum(u * h for u, h in zip(weights(found), x, strict=True)) - 1) >= 1


def test_the_simplest_comparator_stays_within_the_norm():
    """The first promotion has a slack of u·ln(3/2) + 1/72, so −1 would be simpler."""
    found = refute(transfer="threshold", profile="printed", norm="1/3")
    assert (found.xs, found.ys, weights(found)) == ([(1,)], [1], [Fraction(-1, 3)])


def test_a_wrong_guess_is_not_reported(monkeypatch):
    monkeypatch.setattr("exactdepth2.proof.refute._with_failing_comparator", lambda case, _: case)
    assert refute(transfer="threshold", norm=2) is None


def test_python_and_the_command_find_the_same(command):
    found = refute(profile="printed", digits=6, save="case")
    assert command("refute --profile printed --save case").out == f"{found}\n"
    printed = command("refute --profile printed --save case --digits 6 --json").json
    assert printed["counterexample"] == found.to_dict()


def test_what_cannot_be_searched_is_refused():
    with pytest.raises(InputError, match="no a and b are known"):
        refute(transfer="threshold", norm=1)
    with pytest.raises(LimitError, match="limit of 40 digits"):
        refute(norm="1e-41")
    with pytest.raises(LimitError, match="limit of 40 digits"):
        refute(constants=(1, "1e41"))


@given(st.lists(st.fractions(-20, 20, max_denominator=300), min_size=3, max_size=3))
@example([Fraction(1, 100), Fraction(1, 100), Fraction(1, 7)])
def test_simplest_agrees_with_brute_force(numbers):
    low, inside, high = sorted(numbers)
    for q in count(1):
        if numerators := range(-(-low * q // 1), high * q // 1 + 1):
            break
    result = simplest(rational(inside), lambda value: low <= fraction(value) <= high)
    assert fraction(result) == Fraction(min(numerators, key=abs), q)
