"""The procedures themselves: the two bounds on ln that they use, and what they must not prove."""

import pytest
import sympy as sp
from sympy import log

from proofs_checks.symbolic.certificates import (
    Unproved,
    at_most,
    equal,
    log_ceiling,
    log_floor,
    with_twin,
)

x, y = sp.symbols("x y", nonnegative=True)
real = sp.Symbol("real", real=True)


def rises_from_zero(gap):
    """Proves gap ≥ 0 for x ≥ 0. The derivative is rational, so no bound on ln is assumed."""
    assert not gap.diff(x).has(log)
    equal(gap.subs(x, 0), 0)
    at_most(0, gap.diff(x))


@with_twin(log_floor, wrong=lambda x: 3 * x / (3 + x))
def test_floor_of_the_logarithm(floor):
    rises_from_zero(log(1 + x) - floor(x))


@with_twin(log_ceiling, wrong=lambda x: x * (6 + x) / (6 + 5 * x))
def test_ceiling_of_the_logarithm(ceiling):
    rises_from_zero(ceiling(x) - log(1 + x))


@pytest.mark.parametrize(
    "expression",
    [
        real,
        real**3 + 1,
        -((x - y) ** 2),
        (x - 7) ** 2 - sp.Rational(1, 10**30),
        1 / x,
        1 / (x - 7) ** 2,
        log(x + sp.Rational(1, 2)),
        (1 - y) * log(1 + x),
        x - log(1 + x) ** 2 - x / 2,
        log(1 + x) - log_ceiling(x),
        log_floor(x) - log(1 + x),
        log(1 / (1 + x)) + log_floor(x),
        sp.cos(x),
        x + 0.5,
    ],
    ids=str,
)
def test_no_certificate_for_what_is_negative_undefined_or_inexact(expression):
    with pytest.raises(Unproved):
        at_most(0, expression)


def test_no_identity_that_needs_a_sign_which_is_not_given():
    with pytest.raises(Unproved):
        equal(log(real**2), 2 * log(real))
