"""How small a block can be: Lemmas 3.3 and 3.4, and Λ ≤ 2d²ℓ from the cones."""

import pytest
import sympy as sp
from sympy import Rational, binomial, factorial, log

from proofs_checks.symbolic.certificates import at_most, equal, with_twin

i, j, k, r = sp.symbols("i j k r", nonnegative=True)
d, N, P = sp.symbols("d N P", positive=True)
ell = log(16 * d * N * P)


def logarithms_at_most(left, right, least_d=1):
    """Compare the coefficients of ln 2, ln d, ln N and ln P, none of which is negative."""
    rest = sp.expand(sp.expand_log(right - left, factor=True))
    for logarithm in (log(2), log(d), log(N), log(P)):
        coefficient = rest.coeff(logarithm)
        at_most(0, coefficient.subs(d, least_d + k))
        rest = sp.expand(rest - coefficient * logarithm)
    equal(rest, 0)


def ceiling_of(value, ceiling):
    """`ceiling`, once it is proved to be at least `value` for all d, P ≥ 1."""
    at_most(0, (ceiling - value).subs({d: 1 + k, P: 1 + j}))
    return ceiling


def ln_cramer():
    """At least ln(H·P^d), where H = (d+1)^((d+1)/2) is Hadamard's bound."""
    return (d + 1) / 2 * log(ceiling_of(d + 1, 2 * d)) + d * log(P)


@with_twin(3 * d, wrong=d / 2)
def test_cramers_bound_is_within_lemma_3_3(exponent):
    logarithms_at_most(ln_cramer(), exponent * log(8 * P * d))


@with_twin(1 + d * P, wrong=d * P)
def test_cube_of_lemma_3_4(inverse_side):
    """In the open cube around an integer point, (1,y)·c moves by less than the ½ to a hyperplane.

    Half a side is at most ½, so the cube stays in the box too.
    """
    half_side = 1 / (2 * inverse_side)
    y, move = P * (i - 1) / (i + 1), half_side * (j - 1) / (j + 1)
    at_most(y * move, P * half_side)
    at_most(half_side + d * P * half_side, sp.S.Half)
    at_most(half_side, sp.S.Half)


@with_twin(d + 1, wrong=d)
def test_cube_beats_the_printed_bound(printed):
    """Both bounds are a side to the power d + 1. The sides are equal just when P = 1."""
    at_most(0, (1 / (1 + d * P) - 1 / (printed * P)).subs(P, 1 + j))
    equal(printed * P - (1 + d * P), P - 1)


@with_twin(0, wrong=1)
def test_number_of_projections(less):
    """C(N,d)·d! ≤ N^d by induction: it is 1 at d = 0, and each step multiplies it by N − d."""
    falling = binomial(N, d) * factorial(d)
    equal(falling.subs(d, 0), 1)
    at_most(sp.gammasimp(falling.subs(d, d + 1) / falling).subs(d, k), N - less)


@with_twin(8, wrong=7)
def test_papers_volume_argument(multiple):
    """Λ ≤ ln(2·N^d) + (d+1)·ln((d+1)·P·(2C+1)) ≤ 8d²ℓ, at the paper's C."""
    C = 1 + r
    ln_side = log(ceiling_of((2 * C + 1) / C, 4)) + 3 * d * log(8 * P * d)
    ln_cube = log(ceiling_of(d + 1, 2 * d) * P)
    logarithms_at_most(log(2) + d * log(N) + (d + 1) * (ln_cube + ln_side), multiple * d**2 * ell)


def cross_polytope(d):
    """The volume of |e₀| + P·Σ|eᵢ| < 1."""
    return 2 ** (d + 1) / (factorial(d + 1) * P**d)


@with_twin(cross_polytope, wrong=lambda d: 2 ** (d + 1) / (factorial(d) * P**d))
def test_volume_of_the_cross_polytope(volume):
    """By induction on d: the slice at |e| = (1−t)/P is the last body, scaled by t."""
    t = sp.Symbol("t", positive=True)
    equal(volume(sp.S.Zero), 2)
    slices = 2 / P * sp.integrate(t ** (k + 1), (t, 0, 1))
    equal(sp.gammasimp(volume(k + 1) / volume(k)), slices)


BOXES = {"C>=1": (1 + r, 1 + r), "C=0": (0, sp.S.Half)}
"""C, and the radius of the cube around the apex that lies in the box.

For C = 0 only the half with c₀ < ½ does. Its face is the hyperplane of the pattern 0, so adding
that pattern, which can only shrink the cells, puts each cone in that half.
"""
each_box = pytest.mark.parametrize(("C", "radius"), BOXES.values(), ids=list(BOXES))


@each_box
@with_twin(Rational(3, 2), wrong=Rational(99, 100))
def test_box_is_not_much_wider_than_the_cube_at_the_apex(ratio, C, radius):
    at_most((2 * C + 1) / (2 * radius), ratio)


@with_twin(1, wrong=0)
def test_fraction_that_a_cone_holds(extra):
    """The cross-polytope around Cramer's vector is within `reach` of the apex: scale it to fit."""
    side, radius, reach = sp.symbols("side radius reach", positive=True)
    fraction = cross_polytope(d) * (radius / reach) ** (d + 1) / side ** (d + 1)
    inverse = (side / (2 * radius) * reach) ** (d + extra) * factorial(d + 1) * P**d
    equal(sp.expand_power_base(fraction * inverse), 1)


@with_twin(2, wrong=1)
def test_cone_bound_from_fan_in_2(least_d):
    """Λ ≤ ln(2·C(N,d)·(d+1)!·P^d·(3/2·(H·P^d + 1))^(d+1)) ≤ 2d²ℓ. At d = 1 this has P³ for P²."""
    cramer = 1 + r
    ln_reach = log(ceiling_of(Rational(3, 2) * (cramer + 1) / cramer, 4)) + ln_cramer()
    ln_projections = log(ceiling_of(d + 1, 2 * d)) + d * log(N)  # C(N,d)·(d+1)!
    ln_inverse_share = ln_projections + d * log(P) + (d + 1) * ln_reach
    logarithms_at_most(log(2) + ln_inverse_share, 2 * d**2 * ell, least_d)


@each_box
@with_twin(2, wrong=1)
def test_cone_bound_at_fan_in_1(multiple, C, radius):
    """A cell holds the wedge between two rays ±(−y, 1), scaled by radius/P to fit the box.

    The rays are those of neighbouring patterns y and y + 1, or of the two ends P and −P.
    """
    y = sp.Symbol("y", real=True)
    for rays in ([[-y, 1], [-y - 1, 1]], [[P, -1], [P, 1]]):
        area = (radius / P) ** 2 * sp.Matrix(rays).det() / 2
        inverse_share = N * (2 * C + 1) ** 2 / area
        gap = (16 * N * P) ** multiple - 2 * inverse_share
        at_most(0, gap.subs({N: 1 + i, P: 1 + j}))
