"""`1-all` is the least slack of (1) over the whole range of z*, and over no more than that."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb

from exactdepth2 import check, limits
from exactdepth2.proof import worst_case
from tests.reference import real

U = 3


def assert_least_and_replayable(xs, ys, options, least):
    claim = check(xs, ys, **options).claims["1-all"]
    assert abs(real(claim.least_slack.midpoint) - least) < 1e-29
    assert claim.verdict == ("fails" if least < 0 else "holds")
    if least < 0:
        replayed = check(xs, ys, against=claim.counterexample, **options).claims["1"]
        assert replayed.verdict == "fails"
        assert (replayed.left, replayed.right) == (claim.left, claim.right)


def least_for_the_square_loss(x, y, a):
    """On the first pattern (0, x), with b = 1/5. The range of z* is ±U·x."""
    x, y, rate, b = real(x), real(y), real("1/9"), real("1/5")
    z = max(-U * x, min(U * x, y - rate * y / U / (2 * b)))  # the vertex is at 49/54 of y
    progress = rate * y * z / U - mpmath.log((1 + mpmath.cosh(rate * y * x)) / 2)
    return progress - real(a) * y**2 + b * (y - z) ** 2


def assert_square_loss(x, y, a):
    options = {"transfer": "identity", "neuron": True, "norm": U, "constants": (a, "1/5")}
    assert_least_and_replayable([[0, x]], [y], options, least_for_the_square_loss(x, y, a))


@pytest.mark.parametrize("a", ["1/100", 2])
@pytest.mark.parametrize("y", ["1/2", "-1/2", "7/2", "-7/2"])
@pytest.mark.parametrize("x", [1, "1/3", "2/9", 0])
@mpmath.workdps(50)
def test_the_square_loss_is_worst_at_the_vertex_or_at_an_end(x, y, a):
    assert_square_loss(x, y, a)


@pytest.mark.parametrize("sign", [1, -1])
@mpmath.workdps(50)
def test_a_counterexample_is_not_rounded_past_the_norm(sign):
    assert_square_loss("2/9", sign * (Fraction(2, 3) - Fraction(1, 10**9)) * 54 / 49, 2)


@mpmath.workdps(50)
def test_a_counterexample_is_not_rounded_out_of_a_narrow_failure():
    tie = Fraction(str(least_for_the_square_loss(1, 1, 0)))
    assert_square_loss(1, 1, tie + Fraction(1, 10**25))


@pytest.mark.parametrize("guess", [-50, 50])
def test_a_bad_guess_at_the_worst_sum_cannot_hide_a_failure(monkeypatch, guess):
    def verdict():
        options = {"transfer": "identity", "neuron": True, "norm": 100, "constants": (1, 1)}
        return check([[1]], [1], against={"weights": [9]}, **options).claims["1-all"].verdict

    assert verdict() == "fails"
    monkeypatch.setattr(limits, "PRECISION", 256)
    monkeypatch.setattr(
        worst_case, "_guess_root", lambda slope, *_: (arb(guess), slope(arb(guess)))
    )
    assert verdict() == "undecided"


@pytest.mark.parametrize(("box", "x", "share"), [(1, 0, "1/3"), (0, 1, "1/8"), (0, -1, "1/8")])
@pytest.mark.parametrize("a", ["1/100", 2])
@mpmath.workdps(50)
def test_a_depth_two_run_is_worst_where_the_logistic_slack_is_flat(a, box, x, share):
    """`share` of the box fires. The slack's slope is η·(y − ½)/U + b·(φ(z*) − y)."""
    y, b, step = real("1/5"), real("1/5"), real("-1/10")
    p = y - step / U / b
    z = mpmath.log(p / (1 - p))

    def loss(p):
        return y * mpmath.log(y / p) + (1 - y) * mpmath.log((1 - y) / (1 - p))

    progress = step * z / U - mpmath.log(1 + real(share) * (mpmath.cosh(step) - 1))
    least = progress - real(a) * loss(0.5) + b * loss(p)
    options = {"norm": U, "box": box, "constants": (a, "1/5")}
    assert_least_and_replayable([[x]], ["1/5"], options, least)


@pytest.mark.parametrize("b", ["1/100", 9])
@pytest.mark.parametrize(
    ("variant", "norm", "x", "y", "alpha", "growth"),
    [
        # The weights' sum goes from 1 to cosh(ln α), or from U to U·cosh(ln α).
        ({}, 3, [1], 1, "7/6", "85/84"),
        ({"profile": "printed"}, 3, [1], 1, "5/4", "3/40"),
        ({"profile": "printed"}, "1/4", [1], 1, "5/4", "1/160"),
        # One weight of U/k is multiplied by α, or divided by it.
        ({"monotone": True}, 3, [1, 0, 0, 0], 1, "5/4", "3/16"),
        ({"monotone": True}, 3, [1], 0, "5/4", "-3/5"),
        ({"monotone": True}, "3/2", [1, 0], 1, "5/4", "3/16"),
        ({"monotone": True}, "5/4", [1], 0, "5/4", "-1/4"),
    ],
)
@mpmath.workdps(50)
def test_winnow_is_worst_at_a_separated_sum(variant, norm, x, y, alpha, growth, b):
    """On a first mistake, with δ = ½. Every end of a separated interval is a multiple of ¼."""
    pull = (2 * y - 1) * mpmath.log(real(alpha)) / (1 if variant else real(norm))
    cost = real(growth) if variant else mpmath.log(real(growth))
    reach = int(4 * Fraction(norm))
    sums = [i / 4 for i in range(0 if "monotone" in variant else -reach, reach + 1)]
    least = min(
        pull * z - cost - real("1/50") + real(b) * ((z >= 1) != y)
        for z in sums
        if abs(z - 1) >= 0.5
    )
    options = {"transfer": "threshold", "neuron": True, "norm": norm, "delta": "1/2"}
    assert_least_and_replayable([x], [y], options | variant | {"constants": ("1/50", b)}, least)


def test_where_no_block_fires_every_comparator_has_the_learners_loss():
    claim = check([[0]], [1], transfer="identity", box=0, constants=(1, 3)).claims["1-all"]
    assert claim.least_slack == 3 - 1


@pytest.mark.parametrize("norm", ["1e130", "1e400", "1e-130"])
def test_the_worst_sum_is_found_in_a_range_of_any_size(norm):
    assert check([[1]], [1], neuron=True, norm=norm).claims["1-all"].verdict == "holds"
