"""Inequality (1) on a mistake of Winnow, for 0 < δ ≤ 1 and U ≥ 1 + δ.

Without a mistake nothing moves, and (1) says only 0 ≥ −b·L(y,y*).
"""

import pytest
import sympy as sp
from sympy import Rational, log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import (
    CORRECTED,
    MONOTONE,
    PRINTED,
    U,
    chord,
    delta,
    unnormalised_entropy,
)

r, s = sp.symbols("r s", nonnegative=True)
z, z_star, position = sp.symbols("z z_star position", real=True)

PREMISES = {delta: 1 / (1 + r), U: 1 + 1 / (1 + r) + s}
each_mistake = pytest.mark.parametrize("error", [1, -1], ids=["promotion", "demotion"])

# The corrected row depends only on ρ = δ/U, which ranges over (0, ½].
rho = 1 / (2 + r)
alpha, a, b = (sp.cancel(entry.subs(delta, rho * U)) for entry in CORRECTED["threshold"])


def corrected_progress(error, z, z_star):
    """A lower bound, from test_progress_of_one_weight and test_factor_is_below_its_chord."""
    return error * log(alpha) * z_star / U - log(chord(error * z / U, alpha))


def G(position):
    return log(alpha) * (position + rho) - log(chord(position, alpha))


@with_twin(2, wrong=Rational(201, 100))
def test_ratio_is_at_most_a_half(divisor):
    at_most((delta / U).subs(PREMISES), Rational(1, divisor))


@each_mistake
@with_twin(1, wrong=-1)
def test_corrected_worst_case_is_on_the_threshold(sign, error):
    """Progress grows with the comparator's margin, and as z moves to the wrong side of 1."""
    progress = corrected_progress(error, z, z_star)
    at_most(0, sign * error * progress.diff(z_star))
    at_most(error * progress.diff(z).subs(z, U * (s - 1) / (s + 1)), 0)
    equal(corrected_progress(error, 1, 1 + error * rho * U), G(error / U))


@with_twin(1, wrong=0)
def test_corrected_worst_norm_is_the_largest(scale):
    """G is convex on (−1, 1), falls at −ρ and rises at ρ. As 1/U ≥ ρ, G(±1/U) ≥ G(±ρ)."""
    at_most(0, G(position).diff(position, 2).subs(position, (s - 1) / (s + 1)))
    at_most(0, G(position).diff(position).subs(position, rho))
    at_most(G(position).diff(position).subs(position, -scale * rho), 0)


@each_mistake
@with_twin(1, wrong=Rational(101, 100))
def test_corrected_progress_when_the_comparator_is_right(scale, error):
    at_most(scale * a, G(error * rho))


@each_mistake
@with_twin(1, wrong=Rational(99, 100))
def test_corrected_progress_when_the_comparator_is_wrong(scale, error):
    """Both z and z* are taken at their worst in [−U, U]."""
    at_most(a - scale * b, corrected_progress(error, error * U, -error * U))


def monotone_progress(error, z, z_star):
    return error * log(MONOTONE.rate) * z_star - (MONOTONE.rate**error - 1) * z


@each_mistake
@with_twin(1, wrong=-1)
def test_monotone_progress_of_one_weight(sign, error):
    """It is linear in u and w, so the firing experts sum to z* and z. The others do not move."""
    u, w = sp.symbols("u w", positive=True)
    progress = unnormalised_entropy(u, w) - unnormalised_entropy(u, w * MONOTONE.rate**error)
    equal(progress, monotone_progress(sign * error, w, u))


@each_mistake
@with_twin(1, wrong=-1)
def test_monotone_worst_case_is_on_the_threshold(sign, error):
    progress = monotone_progress(error, z, z_star).subs(PREMISES)
    at_most(0, sign * error * progress.diff(z_star))
    at_most(error * progress.diff(z), 0)


@pytest.mark.parametrize(
    ("error", "gain"),
    [(1, 3 * delta**2 / (8 + 2 * delta)), (-1, delta**2 * (1 + delta) / (4 + 2 * delta))],
    ids=["promotion", "demotion"],
)
@with_twin(1, wrong=2)
def test_monotone_progress_when_the_comparator_is_right(scale, error, gain):
    at_most(
        scale * gain.subs(PREMISES), monotone_progress(error, 1, 1 + error * delta).subs(PREMISES)
    )
    at_most(MONOTONE.a.subs(PREMISES), gain.subs(PREMISES))


@pytest.mark.parametrize(("error", "worst"), [(1, 0), (-1, U)], ids=["promotion", "demotion"])
@with_twin(1, wrong=Rational(1, 2))
def test_monotone_progress_when_the_comparator_is_wrong(scale, error, worst):
    """With no negative weight, z* lies in [0, U]."""
    slack = monotone_progress(error, 1, worst) - MONOTONE.a + scale * MONOTONE.b
    at_most(0, slack.subs(PREMISES))


@with_twin(9, wrong=2)
def test_printed_row_fails_for_large_norms(least_norm):
    """δ = x = y = 1, u = 2 and W± = U/2: for U ≥ 9 the progress is short of a by 1/20 or more."""
    alpha, a, _ = (entry.subs(delta, 1) for entry in PRINTED["threshold"])
    w = (least_norm + s) / 2
    positive = unnormalised_entropy(2, w) - unnormalised_entropy(2, w * alpha)
    progress = 2 * log(alpha) + (1 - alpha) * w + (1 - 1 / alpha) * w
    equal(progress, positive + w - w / alpha)
    at_most(progress, a - Rational(1, 20))
