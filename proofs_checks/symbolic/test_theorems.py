"""The constants of Theorems 3.2 and 4.2, from L_A ≤ (b/a)·L + budget/a."""

import pytest
import sympy as sp
from sympy import Rational, binomial, log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import CORRECTED, MONOTONE, U, delta

d, ell, R, L = sp.symbols("d ell R L", positive=True)
r = sp.Symbol("r", nonnegative=True)


def loss_bound(part, comparator, Lambda):
    """The budget is Λ for a normalised rule, and U·Λ for the monotone one if Λ ≥ 1."""
    row, budget = (MONOTONE, U * Lambda) if part == "monotone" else (CORRECTED[part], Lambda)
    return row.b / row.a * comparator + budget / row.a


THEOREM_3_2 = {
    "logistic": Rational(4, 3) * L + 2 * d**2 * U**2 * ell,
    "identity": Rational(3, 2) * L + 12 * d**2 * U**2 * ell,
    "tanh": Rational(4, 3) * L + 8 * d**2 * U**2 * ell,
    "arctan": Rational(4, 3) * L + 8 * d**2 * U**2 * ell,
    "threshold": 4 * U / delta * L + 4 * d**2 * U**2 * ell / delta**2,
    "monotone": 2 * U / delta * L + 8 * d**2 * U * ell / delta**2,
}
PRINTED_3_2 = {
    "logistic": Rational(4, 3) * L + 3 * d**2 * U**2 * ell,
    "identity": Rational(3, 2) * L + 12 * d**2 * U**2 * ell,
    "threshold": 4 * U / delta * L + 64 * d**2 * U * ell / delta**2,
}
THEOREM_4_2 = {
    "logistic": Rational(4, 3) * L + U**2 * R,
    "identity": Rational(3, 2) * L + 6 * U**2 * R,
    "tanh": Rational(4, 3) * L + 4 * U**2 * R,
    "arctan": Rational(4, 3) * L + 4 * U**2 * R,
    "threshold": 4 * U / delta * L + 2 * U**2 * R / delta**2,
    "monotone": 2 * U / delta * L + 4 * U * R / delta**2,
}


@pytest.mark.parametrize("part", THEOREM_3_2)
@with_twin(2, wrong=8)
def test_theorem_3_2(multiple, part):
    """The twin has only the paper's volume argument."""
    equal(loss_bound(part, L, multiple * d**2 * ell), THEOREM_3_2[part])


@with_twin(4, wrong=2)
def test_lambda_is_at_least_1(least):
    """As the monotone budget needs: both 2d²ℓ and (m+1)·R are at least ln 4."""
    at_most(1, log(least + r))


@pytest.mark.parametrize("part", ["logistic", "identity"])
@with_twin(1, wrong=4)
def test_corrected_3_2_implies_the_printed_bound(scale, part):
    at_most(THEOREM_3_2[part].subs(ell, scale * ell), PRINTED_3_2[part])


@with_twin(16, wrong=17)
def test_corrected_3_2_c_implies_the_printed_bound_up_to_a_norm(largest):
    at_most(0, (PRINTED_3_2["threshold"] - THEOREM_3_2["threshold"]).subs(U, largest / (1 + r)))


@with_twin("monotone", wrong="threshold")
def test_monotone_3_2_c_implies_the_printed_bound_for_every_norm(part):
    at_most(THEOREM_3_2[part], PRINTED_3_2["threshold"])


@with_twin("monotone", wrong="threshold")
def test_dnf_remark(part):
    """k terms with weight 2 give z* = 0 or z* ≥ 2, so δ = 1, U = 2k and L = 0."""
    k = 1 + r
    at_most(THEOREM_3_2[part].subs({U: 2 * k, delta: 1, L: 0}), 16 * k * d**2 * ell)


@with_twin(1, wrong=0)
def test_count_of_cells_obeys_the_recurrence(shift):
    """c(t+1, d) = c(t, d) + c(t, d−1) for c(t, d) = 2·Σ_{i≤d} C(t−1, i), term by term."""
    t, i = sp.symbols("t i", positive=True)
    step = (binomial(t - 1, i) + binomial(t - 1, i - shift)) / binomial(t, i)
    equal(sp.gammasimp(step), 1)


@pytest.mark.parametrize("part", THEOREM_4_2)
@with_twin(4, wrong=2)
def test_theorem_4_2(multiple, part):
    """One neuron on the nodes of m + 1 patterns, whose comparator expects to lose (m+1)·L."""
    m, projections, binomial_sum = sp.symbols("m projections binomial_sum", positive=True)
    share = 1 / (projections * 2 * binomial_sum)
    expected = loss_bound(part, (m + 1) * L, log(2 / share)) / (m + 1)
    equal(expected, THEOREM_4_2[part].subs(R, log(multiple * projections * binomial_sum) / (m + 1)))
