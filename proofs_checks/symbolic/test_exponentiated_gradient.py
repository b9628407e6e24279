"""Inequality (1) for Figures 2 and 3: a and b from η, how sharp they are, and the table."""

import pytest
import sympy as sp
from sympy import Rational, exp, log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import (
    CORRECTED,
    PRINTED,
    TRANSFERS,
    U,
    chord,
    relative_entropy,
    row_at,
)

eta, Z, a, b, s, t = sp.symbols("eta Z a b s t", positive=True)
step, h, z = sp.symbols("step h z", real=True)
"""step is η(y−ŷ). h is an expert's output, negated for its W⁻, so it lies in [−1, 1]."""

SAFE_RATE = s / (1 + s) / (Z * U)
"""Every η with 0 < ηZU < 1."""


@with_twin(1, wrong=0)
def test_progress_of_one_weight(normalises):
    """Summed over Σu = 1, this is progress = step·z*/U − ln(normaliser)."""
    u, w, normaliser = sp.symbols("u w normaliser", positive=True)
    progress = relative_entropy(u, w) - relative_entropy(u, w * exp(step * h) / normaliser)
    equal(progress, u * (step * h - normalises * log(normaliser)))


@with_twin(1, wrong=-1)
def test_factor_is_below_its_chord(sign):
    """The gap is 0 at h = ±1 and concave. Hence normaliser ≤ chord(z/U), which is linear."""
    gap = sign * (chord(h, exp(step)) - exp(step * h))
    equal(gap.subs(h, 1), 0)
    equal(gap.subs(h, -1), 0)
    at_most(sp.simplify(gap.diff(h, 2) / exp(step * h)), 0)


@with_twin(2, wrong=Rational(201, 100))
def test_hoeffdings_lemma(divisor):
    """ln chord(h) ≤ step·h + step²/2: the gap is convex in step, with a double zero at 0."""
    gap = step * h + step**2 / divisor - log(chord(h, exp(step)))
    equal(gap.subs(step, 0), 0)
    equal(gap.diff(step).subs(step, 0), 0)
    at_most(0, gap.diff(step, 2).subs(step, log(t)).subs(h, (s - 1) / (s + 1)))


@with_twin(1, wrong=Rational(99, 100))
def test_constants_from_the_rate(scale):
    """Progress ≥ a·L(y,ŷ) − b·L(y,y*), with a = η/U and b = a/(1−ηZU)."""
    row = row_at(SAFE_RATE, Z)
    p, q, learner = sp.symbols("p q learner", real=True)  # y − y*, y* − ŷ and L(y,ŷ)
    comparator, between = sp.symbols("comparator between")  # L(y,y*) and L(ŷ,y*)
    # Hoeffding's lemma, with the three-point identity for (y−ŷ)(z*−z).
    progress = row.rate / U * (learner - comparator + between) - (row.rate * (p + q)) ** 2 / 2
    slack = progress - row.a * learner + scale * row.b * comparator
    at_most(0, slack.subs({comparator: p**2 / (2 * Z), between: q**2 / (2 * Z)}))
    at_most(0, slack.diff(comparator))
    at_most(0, slack.diff(between))


def curvature(eta, Z, a, b):
    """The second derivative at z = 0 of the slack in the next test, for a matching loss."""
    return Z * (2 * eta / U - eta**2 * Z - a - (eta / U) ** 2 / b)


@pytest.mark.parametrize("transfer", TRANSFERS.values(), ids=list(TRANSFERS))
@with_twin(1, wrong=2)
def test_slack_on_the_first_trial(scale, transfer):
    """One input x = 1, the label φ(z), a comparator near 0: the slack is curvature·z²/2 + o(z²).

    So (1) fails at some small z for any η, a and b whose curvature is negative.
    """
    phi = transfer.function
    y, y_hat, z_star = phi(z), phi(sp.S.Zero), z * (1 - eta / (U * b))
    step = eta * (y - y_hat)
    progress = step * z_star / U - log(chord(0, exp(step)))
    losses = a * transfer.loss(y, y_hat) - b * transfer.loss(y, phi(z_star))
    slack = progress - losses / transfer.multiple
    equal(slack.subs(z, 0), 0)
    equal(slack.diff(z).subs(z, 0), 0)
    equal(slack.diff(z).diff(z).subs(z, 0), curvature(eta, scale * transfer.slope, a, b))


@with_twin(1, wrong=Rational(101, 100))
def test_neither_constant_can_be_improved_alone(scale):
    """The curvature is 0 at our a and b, and falls strictly if a rises or b falls."""
    eta, a, b = row_at(SAFE_RATE, Z)
    equal(curvature(eta, Z, scale * a, b), 0)
    equal(curvature(eta, Z, a * (1 + t), b), -t * a * Z)
    equal(curvature(eta, Z, a, b / (1 + t)), -t * a * Z / (1 + s))


@with_twin(1, wrong=Rational(101, 100))
def test_no_rate_does_better(scale):
    """At every η, a curvature ≥ 0 needs 1/a − 1/b ≥ ZU², which our constants meet exactly."""
    largest_a = 1 / (scale * Z * U**2 + 1 / b)
    at_most(curvature(eta, Z, a, b), Z * (largest_a - a))
    row = row_at(SAFE_RATE, Z)
    equal(1 / row.a - 1 / row.b, scale * Z * U**2)


@pytest.mark.parametrize("name", TRANSFERS)
@with_twin(1, wrong=2)
def test_corrected_row(scale, name):
    transfer, row = TRANSFERS[name], CORRECTED[name]
    at_most(row.rate * transfer.slope * U, Rational(1, 3))
    derived = row_at(scale * row.rate, transfer.slope, transfer.multiple)
    equal(row.a, derived.a)
    equal(row.b, derived.b)


@with_twin(4, wrong=3)
def test_default_rate_for_any_slope(divisor):
    row = row_at(1 / (divisor * Z * U), Z)
    equal(row.a, 1 / (4 * Z * U**2))
    equal(row.b / row.a, Rational(4, 3))


@pytest.mark.parametrize("name", ["logistic", "identity"])
@with_twin(PRINTED, wrong=CORRECTED)
def test_printed_row_fails_for_every_norm_and_rate(table, name):
    """Its 1/a − 1/b is at most a third of the ZU² that is necessary."""
    transfer, row = TRANSFERS[name], table[name]
    at_most((1 / row.a - 1 / row.b) / transfer.multiple, transfer.slope * U**2 / 3)


@with_twin(2, wrong=4)
def test_printed_identity_row_is_ours_at_half_the_span(shrink):
    """Its rate, which the paper does not print, is the one that gives its a."""
    printed, corrected = PRINTED["identity"], CORRECTED["identity"]
    equal(printed.a, corrected.a.subs(U, U / shrink))
    equal(printed.b, corrected.b.subs(U, U / shrink))
    equal(printed.a, row_at(printed.rate, 1, multiple=2).a)
