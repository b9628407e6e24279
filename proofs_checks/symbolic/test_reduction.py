"""From one trial to a whole run: (5), the sums (2) and (6), and the bound (7)–(8)."""

import pytest
import sympy as sp
from sympy import log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import U, relative_entropy, unnormalised_entropy

each_distance = pytest.mark.parametrize("D", [relative_entropy, unnormalised_entropy])

u0, u1, v0, v1, w, a, b, s = sp.symbols("u0 u1 v0 v1 w a b s", positive=True)
r = sp.Symbol("r", nonnegative=True)


def f(u, volume):
    return -u * log(volume)


def binary_entropy(p):
    return -p * log(p) - (1 - p) * log(1 - p)


def slack_of_5(D, f):
    """For one sign of one block that splits in two. D and f are sums of such terms."""
    distances = D(u0 + u1, w * (v0 + v1)) - D(u0, w * v0) - D(u1, w * v1)
    return distances - (f(u0 + u1, v0 + v1) - f(u0, v0) - f(u1, v1))


@each_distance
@with_twin(f, wrong=lambda u, volume: u * log(volume))
def test_slack_of_5_is_an_entropy(f, D):
    entropy = (u0 + u1) * binary_entropy(u0 / (u0 + u1))
    equal(slack_of_5(D, f), entropy)
    at_most(u0 * u1 / (u0 + u1), entropy)


@each_distance
@with_twin(f, wrong=lambda u, volume: 0)
def test_5_is_an_equality_when_the_weight_is_not_divided(f, D):
    """0·ln 0 is read as its limit."""
    equal(sp.limit(slack_of_5(D, f), u1, 0), 0)


@each_distance
@with_twin(0, wrong=sp.Rational(1, 100))
def test_distances_are_not_negative(excess, D):
    """Each term is at least u − w or 0. The former sum to 0, as both vectors are normalised."""
    for u, weight in ((w * (1 + r), w), (w, w * (1 + r))):
        at_most(excess + (u - weight if D is relative_entropy else 0), D(u, weight))


@with_twin(1, wrong=-1)
def test_1_telescopes_to_2(sign):
    """By induction on the trials, the slack of (2) is the sum of the slacks of (1)."""
    first, now, after, learner, comparator, loss, loss_star = sp.symbols("D1 Dt Dn LA Lu l ls")

    def slack_of_2(last, learner, comparator):
        return b / a * comparator + (first - sign * last) / a - learner

    equal(slack_of_2(first, 0, 0), 0)
    equal(
        slack_of_2(after, learner + loss, comparator + loss_star),
        slack_of_2(now, learner, comparator) + (now - after - a * loss + b * loss_star) / a,
    )


@with_twin(1, wrong=-1)
def test_3_4_and_5_telescope_to_6(sign):
    """Likewise for (6), which is (7)–(8) once it is divided by a."""
    first, now, split, after, f_first, f_now, f_after = sp.symbols("D1 Dt Ds Dn f1 ft fn")
    learner, comparator, loss, loss_star = sp.symbols("LA Lu l ls")

    def slack_of_6(last, f_last, learner, comparator):
        return first - last - sign * (f_first - f_last) - a * learner + b * comparator

    slack_of_3_4 = split - after - a * loss + b * loss_star
    slack_of_5 = now - split - (f_now - f_after)
    equal(slack_of_6(first, f_first, 0, 0), 0)
    equal(
        slack_of_6(after, f_after, learner + loss, comparator + loss_star),
        slack_of_6(now, f_now, learner, comparator) + slack_of_3_4 + slack_of_5,
    )
    equal(
        slack_of_6(now, f_now, learner, comparator) / a,
        b / a * comparator + (first - now) / a + (f_now - f_first) / a - learner,
    )


def budget(D, u, start, smallest):
    """One box's D₁ − f₁ + f at the end, if its weight u all ends in blocks of the smallest share.

    Larger blocks only lower f. The box has the share v0 of the whole volume v1.
    """
    return D(u, start * v0) - f(u, v0 * v1) + f(u, smallest * v1)


@with_twin(2, wrong=1)
def test_normalised_budget(numerator):
    """Each u ≤ 1 costs at most u·Λ, with Λ = ln(2/smallest share), and the u sum to 1."""
    u = 1 / (1 + r)
    excess = budget(relative_entropy, u, sp.S.Half, s) - u * log(numerator / s)
    at_most(sp.expand_log(excess).expand(), 0)


@with_twin(1, wrong=sp.Rational(1, 2))
def test_monotone_budget(least):
    """For K ≥ max(1, ln(1/smallest share)), a box costs at most U·share + (K−1)·u.

    The shares sum to 1 and the u to at most U, so the whole is at most U·K.
    """
    k, spare = sp.symbols("k spare", nonnegative=True)
    u, K = U / (1 + r), least + k
    cost = budget(unnormalised_entropy, u, U, sp.exp(spare - K))
    at_most(sp.expand_log(cost).expand(), U * v0 + (K - 1) * u)
    at_most(U + (K - 1) * u, U * K)
