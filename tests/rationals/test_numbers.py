from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import gmpy2
import numpy as np
import pytest
import sympy
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import InputError, LimitError
from exactdepth2.rationals import fraction, integer, rational, text


@pytest.mark.parametrize(
    ("given_value", "expected"),
    [
        ("+3", "3"),
        ("-.5", "-1/2"),
        (" 2 / 6 ", "1/3"),
        ("−1.5E+2", "-150"),
        ("007.", "7"),
        (0.1, "1/10"),
        (Decimal("1e-3"), "1/1000"),
        (np.float32(0.1), "1/10"),
        (np.int8(-3), "-3"),
        (np.uint64(2**64 - 1), "18446744073709551615"),
        (np.True_, "1"),
        (np.array(0.25), "1/4"),
        (gmpy2.mpq(1, 3), "1/3"),
        (Fraction(gmpy2.mpq(1, 3)), "1/3"),
        (sympy.Rational(1, 3), "1/3"),
    ],
)
def test_numbers_are_read_exactly(given_value, expected):
    assert text(given_value) == expected


@pytest.mark.parametrize(
    "value", ["1 2", "1.5e2x", "", ".", "1/0", "1_0", "nan", float("inf"), None, 1j, [1], arb(1)]
)
def test_what_is_no_number_is_refused(value):
    with pytest.raises(InputError, match=r"^the rate: "):
        rational(value, "the rate")


@pytest.mark.parametrize("value", ["1e999999999", "1e-" + "9" * 5000, "1" * 20_001], ids=range(3))
def test_huge_numbers_are_refused_before_they_are_made(value):
    with pytest.raises(LimitError):
        rational(value)


def test_numbers_past_pythons_own_limit_survive_a_round_trip():
    assert rational(text(Fraction(7**6000, 3))) == fmpq(7**6000, 3)
    with pytest.raises(InputError, match="at least 0"):
        integer(-(10**5000), "C", least=0)


@settings(max_examples=500)
@given(st.text("0123456789+-./eE x٣", max_size=6))
def test_whatever_is_accepted_means_what_it_does_to_fraction(typed):
    with suppress(InputError, LimitError):
        assert fraction(typed) == Fraction(typed.replace(" ", ""))


@pytest.mark.parametrize("kind", [np.float32, np.float64, float])
def test_a_whole_float_is_that_integer(kind):
    assert [rational(kind(2**power)) for power in (27, 70)] == [2**27, 2**70]


@pytest.mark.parametrize("value", [np.timedelta64(3, "s"), np.datetime64("2020-01-01", "ns")])
def test_a_time_is_no_number(value):
    with pytest.raises(InputError, match="is a time"):
        rational(value)
