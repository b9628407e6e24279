"""The two readings of separation: Weighted Majority under the strong, Hadamard under the weak."""

import pytest
import sympy as sp
from sympy import Rational, log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import U, delta

r, s, t, L = sp.symbols("r s t L", nonnegative=True)
n, T, d, ell, S = sp.symbols("n T d ell S", positive=True)

nu = U / (2 * delta)
PREMISES = {delta: 1 / (1 + r), U: 1 + 1 / (1 + r) + s}
"""0 < δ ≤ 1 and U ≥ 1 + δ."""
BETA = Rational(1, 128)


@with_twin(2, wrong=3)
def test_a_small_weight_cannot_cross_the_gap(multiple):
    """From z ≤ 1 − δ, a step of under 2δ ends under 1 + δ. The way back is the same step."""
    step = multiple * delta * r / (1 + r)
    at_most(1 - delta - s + step, 1 + delta - delta / (1 + r))


@with_twin(2, wrong=Rational(201, 100))
def test_rounding_stays_in_the_gap(multiple):
    """Each of n errors is at most half the grid. An error upward is less, as ties go down."""
    grid = multiple * delta / n
    at_most(n * grid / 2, delta)
    equal((U + n * grid / 2) / grid, n * (nu + sp.S.Half))


@with_twin(1, wrong=Rational(99, 100))
def test_factorial_is_at_least_a_power(one):
    """n! ≥ (n/e)ⁿ by induction. So C(M,n) ≤ Mⁿ/n! ≤ (eM/n)ⁿ, which counts the rounded sizes."""

    def ln_power(n):
        return n * (log(n) - one)

    at_most(ln_power(1), 0)
    step = n * log(1 + 1 / n) - one
    equal(ln_power(n + 1) - ln_power(n) - log(n + 1), step)
    at_most(step, 0)


@with_twin(5, wrong=4)
def test_size_of_the_class(multiple):
    """The sum of (2eK)ⁿ(ν+½)ⁿ/n! over n ≤ ν is at most (2eK)^ν·e^(ν+½), and that is ≤ (2K)^(5ν)."""
    i, ln_2K = sp.Symbol("i", integer=True), log(2) + t
    series = sp.summation((nu + sp.S.Half) ** i / sp.factorial(i), (i, 0, sp.oo))
    ln_class = nu * (1 + ln_2K) + sp.expand_log(log(sp.powsimp(series)))
    equal(ln_class, nu * ln_2K + 2 * nu + sp.S.Half)
    at_most(0, (multiple * nu * ln_2K - ln_class).subs(PREMISES))


@with_twin(2, wrong=3)
def test_a_mistake_shrinks_the_total_weight(divisor):
    """At least half of the weight was wrong, and is multiplied by β."""
    wrong = 1 - 1 / (2 + r)
    at_most(1 - wrong + BETA * wrong, (1 + BETA) / divisor)


@with_twin(7, wrong=8)
def test_weighted_majority_bound(halvings):
    """β^L ≤ |class|·((1+β)/2)^M with β = 2⁻⁷. So M ≤ 8L + 8/5·ln|class| ≤ (4U/δ)(L + ln 2K)."""
    least_fall = Rational(13, 20)
    at_most(least_fall, log(2 / (1 + BETA)))
    mistakes = (halvings * log(2) * L + 5 * nu * t) / least_fall
    at_most(0, (4 * U / delta * (L + t) - mistakes).subs(PREMISES))
    equal(BETA * 2**halvings, 1)


@pytest.mark.parametrize(
    ("ln_2K", "printed"),
    [
        pytest.param(t, 8 * U / delta**2 * t, id="3.5"),
        pytest.param(2 * d**2 * ell, 64 * d**2 * U / delta**2 * ell, id="3.2(c)"),
        pytest.param(2 * S, 8 * U / delta**2 * S, id="4.2(c)"),
    ],
)
@with_twin(4, wrong=33)
def test_weighted_majority_meets_the_printed_bound(multiple, ln_2K, printed):
    """In the batch model the conversion turns ln 2K into R, which is at most 2S."""
    at_most(0, (printed - multiple * U / delta * ln_2K).subs(PREMISES))


@with_twin(4, wrong=5)
def test_predicting_0_is_enough_from_a_quarter_of_delta(divisor):
    """Below 1 + δ every network of the class outputs 0, so this learner loses just L_opt."""
    at_most(L, (4 * U / delta * L).subs(U, delta / divisor + s))


@with_twin(4, wrong=Rational(399, 100))
def test_norm_of_the_hadamard_comparator(multiple):
    """The rows ±1 have the square T and the products −1. By Cauchy–Schwarz, ‖u‖₁² ≤ T·‖u‖₂²."""
    ones = sp.Symbol("ones", real=True)
    square = (4 / (T + 1)) ** 2 * (ones * T - ones * (ones - 1))
    at_most(0, (multiple - square).subs(ones, (T + 1) / (1 + r)))
