"""The two readings of separation: Weighted Majority under the strong, Hadamard under the weak.

proofs_checks/test_hadamard.py has the second argument. This is the first.

For U < δ/4 the factor on L_opt is under 1. If the labels are coin tosses, every learner and the
best network err half of the time, so the bounds fail for enough examples. For δ/4 ≤ U < 1 + δ no
network of the class outputs 1, so always predicting 0 loses just L_opt.

For U ≥ 1 + δ, put ν = U/(2δ), which is at least 1. The class has few functions, so a learner can
vote over all of them. Hidden nodes that compute the same function can be merged, which keeps the
separation, so a network is one neuron on K inputs that are 0 or 1. On-line, each node has a block
among those of all possible patterns, so ln 2K ≤ Λ ≤ 2d²ℓ, in the terms of docs/proofs.md. For the
batch model, test_batch_bounds.py counts the nodes. Each step below has its test, in order.

1. Switching an input whose weight is under 2δ in size cannot carry the sum across the gap around 1.
   So such weights can be set to 0, and n ≤ ν weights remain.
2. Round those to multiples of 2δ/n, with ties going down. Any sum moves by at most δ down, or less
   than δ up, so the function stays the same.
3. Their sizes are now n positive integers with a sum of at most n(ν+½). There are at most
   (e(ν+½))ⁿ such lists, where e is Euler's number.
4. There are at most (2K)ⁿ/n! choices of inputs and signs. Summed over n, the rounded vectors number
   at most (2K)^(5ν).
5. Weighted Majority gives each rounded vector a vote, and divides its vote by 128 when it is wrong.
   On a mistake the total falls to 129/256 of itself or less.
6. The best vector's vote is part of that total. So L_A ≤ (4U/δ)·(L_opt + ln 2K).
7. That is within the printed Theorems 3.2(c) and 4.2(c). It is also within the figure of section
   3.5, which does not make that claim true: it is about Winnow.

proofs_checks/test_weighted_majority.py finds the whole class by brute force for K ≤ 3, compares it
with the count, and runs the learner.
"""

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
