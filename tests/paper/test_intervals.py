"""Every operation holds the true value, even with so few digits that each rounding shows."""

import operator
from contextvars import copy_context
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.paper.intervals import DIGITS, Interval, Undecided

NUMBERS = st.fractions(-50, 50, max_denominator=999)


def at(digits, action):
    context = copy_context()
    context.run(DIGITS.set, digits)
    return context.run(action)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv"])
@given(NUMBERS, NUMBERS.filter(bool), NUMBERS.filter(bool), st.integers(1, 9))
def test_arithmetic_holds_the_exact_result(name, x, y, other, digits):
    operation, wide = getattr(operator, name), other if other * y > 0 or name != "truediv" else y
    both = at(digits, lambda: operation(Interval(x), Interval(y).union(Interval(wide))))
    reflected = at(digits, lambda: operation(x, Interval(y)))
    for result, second in ((both, y), (both, wide), (reflected, y)):
        assert Fraction(result.lower) <= operation(x, second) <= Fraction(result.upper)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("exp", -50, 50), ("log", "1/99", 50), ("atan", -999, 999), ("cos", -2, 2)],
)
@given(data=st.data(), digits=st.sampled_from([2, 3, 5, 40]))
@mpmath.workdps(90)
def test_functions_hold_mpmaths_value_and_are_narrow(name, low, high, data, digits):
    x = data.draw(st.fractions(low, high, max_denominator=99))
    result = at(digits, lambda: getattr(Interval(x), name)())
    true = Fraction(str(getattr(mpmath, name)(mpmath.mpf(x.numerator) / x.denominator)))
    assert Fraction(result.lower) <= true <= Fraction(result.upper)
    assert digits < 40 or Fraction(result.upper - result.lower) * 10**35 < max(1, abs(true))


def test_what_may_be_undefined_is_undecided():
    around_zero = Interval(Fraction(1, 3)) * 3 - 1
    for action in (lambda: 1 / around_zero, around_zero.log):
        with pytest.raises(Undecided):
            action()
    assert not any([around_zero < 0, around_zero > 0, around_zero == 0, around_zero <= 0])
