"""Inequality (1) when each expert has a complement, so that the variance is v and not 1."""

from itertools import product

import pytest
import sympy as sp
from sympy import Rational, exp, log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import (
    CORRECTED,
    DEFAULT_BOX_VARIANCE,
    TRANSFERS,
    U,
    delta,
    halved,
)

v, Z, s, t = sp.symbols("v Z s t", positive=True)
j, k = sp.symbols("j k", nonnegative=True)
step, z = sp.symbols("step z", real=True)


def variance(weights):
    """Of a distribution given as pairs (value, unnormalised weight)."""
    total = sum(weight for _, weight in weights)
    first, second = (sum(value**i * weight for value, weight in weights) / total for i in (1, 2))
    return second - first**2


@with_twin(1, wrong=0)
def test_weights_are_a_product_of_a_sign_and_a_cell(complement):
    """Index W⁻ by the complement of its cell. Then it is a multiple of W⁺, the same for all cells.

    `own` is a cell's sum of steps over the trials where it fired, and `every` the sum over all.
    A further step of any size keeps this form.
    """
    own, every, h = sp.symbols("own every h", real=True)
    plus, minus = exp(own), exp(-(every - complement * own))
    equal(minus, plus * exp(-every))
    equal(-(1 - complement * h), h - 1)


@with_twin(Rational(1, 2), wrong=Rational(49, 100))
def test_variance_of_the_product(most):
    """The signed output is the sum of two independent bits, less 1. Their odds are s and t."""
    bits = product((0, 1), repeat=2)
    cell, sign = (variance([(0, 1), (1, odds)]) for odds in (s, t))
    equal(variance([(h + plus - 1, s**h * t**plus) for h, plus in bits]), cell + sign)
    at_most(cell, most / 2)
    at_most(sign, most / 2)


@with_twin(1, wrong=0)
def test_unequal_volumes_cost_their_ratio(charged):
    """Scale each weight by a factor from 1 to κ. The variance grows by a factor of at most κ.

    A variance is at most the mean square about any centre, so take the old mean as the centre. In
    that mean square no probability has grown by more than κ.
    """
    weights = list(zip((-1, 0, 1), sp.symbols("w:3", positive=True), strict=True))
    square = sum((x - z) ** 2 * w for x, w in weights) / sum(w for _, w in weights)
    at_most(variance(weights), square)
    kappa = 1 + s
    factor, mean_factor = 1 + s / (1 + j), 1 + s / (1 + k)
    at_most(factor / mean_factor, kappa**charged)


@with_twin(1, wrong=-1)
def test_curvature_of_the_normaliser_is_a_variance(sign):
    """So ln(normaliser) ≤ step·z/U + v·step²/2, if the variance is at most v after any step."""
    weights = [(-1, s * exp(-step)), (0, sp.S.One), (1, t * exp(step))]
    ln_normaliser = log(sum(weight for _, weight in weights) / (s + 1 + t))
    equal(ln_normaliser.subs(step, 0), 0)
    equal(ln_normaliser.diff(step).subs(step, 0), (t - s) / (s + 1 + t))
    equal(ln_normaliser.diff(step, 2), sign * variance(weights))


@with_twin(1, wrong=Rational(1, 2))
def test_box_lies_between_two_cubes_at_the_apex(extra):
    """A cone and its mirror image have equal volumes in each cube, of radius C or C + 1."""
    C = 1 + k
    for apex, side in product((sp.S.Half, 0), (1, -1)):
        distance = C + sp.S.Half + side * apex
        at_most(C, distance)
        at_most(distance, C + extra)


@with_twin(DEFAULT_BOX_VARIANCE, wrong=Rational(501, 1000))
def test_variance_in_the_papers_box(most):
    """(1 + 1/C)^(d+1)/2 for any C ≥ (8d)³, which (8Pd)^(3d) is."""
    d = 1 + k
    at_most((d + 1) * log(1 + 1 / ((8 * d) ** 3 + j)), log(2 * most))


@with_twin(1, wrong=Rational(99, 100))
def test_constants_from_the_rate_and_the_variance(scale):
    """a = η/U and b = a/(1 − vηZU), for every rate with vηZU < 1."""
    rate = s / (1 + s) / (v * Z * U)
    a = rate / U
    b = scale * a / (1 - v * rate * Z * U)
    p, q = sp.symbols("p q", real=True)  # y − y* and y* − ŷ
    comparator, between = p**2 / (2 * Z) + j, q**2 / (2 * Z) + k  # L(y,y*) and L(ŷ,y*)
    slack = a * (between - comparator) - v * (rate * (p + q)) ** 2 / 2 + b * comparator
    at_most(0, slack.subs({j: 0, k: 0}))
    at_most(0, slack.diff(j))
    at_most(0, slack.diff(k))


@pytest.mark.parametrize("name", TRANSFERS)
@with_twin(v, wrong=v / 2)
def test_recipe_divides_the_row_by_the_variance(divisor, name):
    transfer, row = TRANSFERS[name], halved(name, divisor)
    equal(row.a, row.rate / U / transfer.multiple)
    equal(row.a / row.b, 1 - v * row.rate * transfer.slope * U)
    equal(row.b / row.a, CORRECTED[name].b / CORRECTED[name].a)


@pytest.mark.parametrize("name", TRANSFERS)
@with_twin(1, wrong=2)
def test_recipe_fails_below_the_share_that_fires(scale, name):
    """On a first trial with the label φ(z), the slack is a positive multiple of (v − t)·z² + o(z²).

    t is the share of the experts that fire. For the pattern 0 it is C/(2C+1).
    """
    transfer, (rate, a, b) = TRANSFERS[name], halved(name, v)
    phi = transfer.function
    y, y_hat, z_star = phi(z), phi(sp.S.Zero), z * (1 - a / b)
    step = rate * (y - y_hat)
    progress = step * z_star / U - log(1 - t + t * (exp(step) + exp(-step)) / 2)
    slack = progress - a * transfer.loss(y, y_hat) + b * transfer.loss(y, phi(z_star))
    equal(slack.subs(z, 0), 0)
    equal(slack.diff(z).subs(z, 0), 0)
    equal(slack.diff(z).diff(z).subs(z, 0), (rate * transfer.slope) ** 2 * (v - scale * t))


# Winnow's row depends only on v and r = δ/(vU). As v ≥ ½ and δ/U ≤ ½, r is at most 1.
r = sp.Symbol("r", positive=True)
alpha, a, b = (sp.cancel(entry.subs(delta, r * v * U)) for entry in halved("threshold", v))
each_mistake = pytest.mark.parametrize("error", [1, -1], ids=["promotion", "demotion"])


def winnow_progress(error, ln_alpha, z, z_star):
    """A lower bound, from test_curvature_of_the_normaliser_is_a_variance."""
    return error * ln_alpha * (z_star - z) / U - v * ln_alpha**2 / 2


@with_twin(6, wrong=7)
def test_rational_alpha_is_near_the_best(divisor):
    """r − ln α is 0 at r = 0. Up to r = 1 its slope puts it between r⁵/36 and r³/6."""
    shortfall = r - log(alpha)
    equal(shortfall.subs(r, 0), 0)
    at_most(shortfall.diff(r), (r**3 / divisor).diff(r))
    at_most(0, (shortfall - r**5 / 36).diff(r).subs(r, 1 / (1 + k)))


@each_mistake
@with_twin(1, wrong=Rational(101, 100))
def test_winnow_progress_when_the_comparator_is_right(scale, error):
    """z is on the wrong side of 1, and z* is δ or more on the right side."""
    ln_alpha = r - r**3 / 6 / (1 + k)
    progress = winnow_progress(error, ln_alpha, z, z + error * (r * v * U + j))
    at_most(scale * a, progress.subs(j, 0))
    at_most(0, progress.diff(j).subs(r, 1 / (1 + j)))


@each_mistake
@with_twin(1, wrong=Rational(99, 100))
def test_winnow_progress_when_the_comparator_is_wrong(scale, error):
    """At worst z = 1 and z* = ∓U. That is at most 2·ln α below the last case, and 2·ln α ≤ b."""
    right = winnow_progress(error, t, 1, 1 + error * delta)
    wrong = winnow_progress(error, t, 1, -error * U)
    at_most(0, (2 * t - right + wrong).subs(U, 1 + delta + k))
    at_most(2 * (r - r**5 / 36), scale * b)


@with_twin(Rational(318, 10), wrong=32)
def test_recipe_meets_the_printed_3_2_c_up_to_a_norm(largest):
    """Its overhead is 2d²ℓ/a, and the printed one is 64d²Uℓ/δ². The default serves up to U = 16."""
    a = halved("threshold", DEFAULT_BOX_VARIANCE).a
    slack = 64 * U * a / delta**2 - 2
    at_most(0, slack.subs({U: largest - (largest - 16) * k / (1 + k), delta: 1 / (1 + j)}))


@pytest.mark.parametrize(
    ("budget", "printed", "most_vU"),
    [pytest.param(2, 64, 16, id="3.2(c)"), pytest.param(1, 8, 4, id="4.2(c)")],
)
@with_twin(1, wrong=Rational(101, 100))
def test_best_alpha_meets_the_printed_bound_up_to_a_norm(scale, budget, printed, most_vU):
    """Here α = e^r. The budgets are in units of d²ℓ, and of S where R ≤ S."""
    ln_alpha = delta / (v * U)
    a = winnow_progress(1, ln_alpha, 1, 1 + delta)
    equal(2 * ln_alpha / a, 4 * U / delta)
    largest = scale * most_vU / v
    at_most(0, (printed * U / delta**2 - budget / a).subs(U, largest / (1 + k)))
