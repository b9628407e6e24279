"""Matching losses: the three-point identity, the slopes, and the quadratic bound below."""

import pytest
import sympy as sp
from sympy import Rational

from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import TRANSFERS

each_transfer = pytest.mark.parametrize("transfer", TRANSFERS.values(), ids=list(TRANSFERS))

Z = sp.Symbol("Z", positive=True)
z, z_star, z_label, y, p = sp.symbols("z z_star z_label y p", real=True)
F = sp.Function("F")
"""An antiderivative of any φ."""


def phi(z):
    return F(z).diff(z)


def matching_loss(z_label, z):
    """L(φ(z_label), φ(z)): the integral of φ − φ(z_label) from z_label to z."""
    return F(z) - F(z_label) - phi(z_label) * (z - z_label)


@with_twin(1, wrong=-1)
def test_three_point_identity_for_any_transfer(sign):
    """(y−ŷ)(z*−z) = L(y,ŷ) − L(y,y*) + L(ŷ,y*)."""
    L = matching_loss
    equal(
        (phi(z_label) - phi(z)) * (z_star - z),
        L(z_label, z) - L(z_label, z_star) + sign * L(z, z_star),
    )


@each_transfer
@with_twin(1, wrong=-1)
def test_three_point_identity(sign, transfer):
    y, y_hat, y_star = map(transfer.inside, "rst")
    L, inverse = transfer.loss, transfer.inverse
    equal(
        transfer.multiple * (y - y_hat) * (inverse(y_star) - inverse(y_hat)),
        L(y, y_hat) - L(y, y_star) + sign * L(y_hat, y_star),
    )


@each_transfer
@with_twin(1, wrong=2)
def test_each_loss_is_the_matching_one(scale, transfer):
    """L vanishes at ŷ = y and ∂L/∂z = ŷ − y, which defines the matching loss."""
    y_hat = transfer.inside("s")
    equal(transfer.function(transfer.inverse(y_hat)), y_hat)
    equal(transfer.loss(y, y), 0)
    derivative = transfer.loss(y, p).diff(p) / transfer.inverse(p).diff(p)
    equal(derivative.subs(p, y_hat), scale * transfer.multiple * (y_hat - y))


@each_transfer
@with_twin(1, wrong=Rational(99, 100))
def test_slope(scale, transfer):
    """0 ≤ φ′ ≤ Z everywhere, and φ′(0) = Z."""
    slope = transfer.function(z).diff(z)
    everywhere = slope.subs(z, transfer.inverse(transfer.inside("s"))).replace(
        sp.exp, lambda x: sp.exp(sp.simplify(x))
    )
    at_most(0, everywhere)
    at_most(everywhere, scale * transfer.slope)
    equal(slope.subs(z, 0), scale * transfer.slope)


@with_twin(2, wrong=1)
def test_loss_is_at_least_quadratic(divisor):
    """L(y,ŷ) ≥ (ŷ−y)²/(2Z): the gap is 0 at ŷ = y, and its derivative has the sign of ŷ − y."""
    error = phi(z) - phi(z_label)
    gap = matching_loss(z_label, z) - error**2 / (divisor * Z)
    equal(gap.subs(z, z_label), 0)
    slope = Z / (1 + sp.Symbol("room", nonnegative=True))
    at_most(0, sp.cancel(gap.diff(z) / error).subs(phi(z).diff(z), slope))
