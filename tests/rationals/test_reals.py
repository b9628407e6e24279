from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.enclosure import enclose
from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import Undecided, least, sign
from exactdepth2.precision import decide, precision, settled

WIDE = Context(prec=400, rounding=ROUND_HALF_EVEN)


def test_a_ball_around_zero_has_no_sign():
    assert [sign(value) for value in (arb(-1), arb(0), fmpq(0), fmpq(1, 3))] == [-1, 0, 0, 1]
    for ball in (arb(0, 1), arb(1, 1), arb("nan")):
        with pytest.raises(Undecided):
            sign(ball)


def test_the_least_of_overlapping_balls_holds_both_candidates_in_either_order():
    first, second = arb(0, 2), arb(-1, 0.5)
    for smaller in (least(first, second), least(second, first)):
        assert smaller.contains(-2)
        assert smaller.contains(arb(-0.5))


def test_precision_is_restored_after_an_error():
    before = ctx.prec
    with pytest.raises(ZeroDivisionError), precision(999):
        fmpq(1, 0)
    assert ctx.prec == before


def test_deciding_raises_the_precision_up_to_the_cap():
    assert decide(lambda _: sign((1 + arb(10) ** -500).log())) == 1
    with pytest.raises(LimitError, match="undecided"):
        decide(lambda _: sign(arb(3).sqrt() * arb(3).sqrt() - 3))


def test_balls_of_astronomical_size_are_never_made_rational():
    assert isinstance(settled(arb(2) ** -(10**18)), arb)
    assert str(enclose(arb(-(10**18)).exp(), 2)) == "0.00"
    with pytest.raises(Undecided):
        enclose(arb(10**18).exp(), 2)


@given(st.integers(1, 10**9), st.sampled_from([1, -1]), st.integers(0, 120))
def test_logarithms_are_rounded_as_the_decimal_module_rounds_them(n, side, digits):
    result = decide(lambda _: enclose(side * arb(n).log(), digits))
    true = WIDE.multiply(side, WIDE.ln(Decimal(n)))
    assert Decimal(str(result)) == WIDE.quantize(true, Decimal(1).scaleb(-digits))
    assert true in result


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [((1, 8), 2, "0.12"), ((-3, 8), 2, "-0.38"), ((-1, 1000), 2, "0.00"), ((25, 2), 0, "12")],
)
def test_exact_ties_go_to_even_and_zero_has_no_sign(value, digits, text):
    assert str(enclose(fmpq(*value), digits)) == text


def test_a_ball_that_touches_a_tie_is_not_rounded():
    for ball in (arb(0.125, 1e-9), arb(0.125 + 2**-20, 2**-20)):
        with pytest.raises(Undecided):
            enclose(ball, 2)


def test_only_an_exact_enclosure_equals_a_rational():
    assert {enclose(fmpq(1, 2), 3)} == {Fraction(1, 2)}
    assert enclose(arb(0.5, 1e-9), 3) != Fraction(1, 2)
