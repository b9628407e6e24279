"""An enclosure behaves like a number, and says only what its ends prove."""

import math
import operator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import Enclosure, InputError
from exactdepth2.enclosure import enclose
from exactdepth2.precision import decide


def ln(n, digits=30):
    return decide(lambda _: enclose(arb(n).log(), digits))


def exact(value, digits=6):
    return Enclosure(Fraction(value), Fraction(value), digits)


@st.composite
def enclosed(draw):
    """A number, and an enclosure of it. No multiple of 1/7 here is a tie."""
    number, digits = Fraction(draw(st.integers(-3000, 3000)), 7**3), draw(st.integers(0, 4))
    if draw(st.booleans()):
        return number, exact(number, digits)
    middle, half = round(number, digits), Fraction(1, 2 * 10**digits)
    return number, Enclosure(middle - half, middle + half, digits)


@settings(max_examples=400)
@given(enclosed(), enclosed(), st.sampled_from(["add", "sub", "mul", "truediv"]), st.integers(0, 5))
def test_whatever_is_said_of_a_result_is_true_of_the_number(first, second, name, places):
    (x, p), (y, q), operation = first, second, getattr(operator, name)
    if name == "truediv" and 0 in q:
        with pytest.raises(ZeroDivisionError if q.is_exact else InputError):
            p / q
        return
    z, result = operation(x, y), operation(p, q)
    assert all(z in r for r in (result, operation(x, q), operation(p, y)))
    assert (-z in -result, abs(z) in abs(result), abs(result).lower >= 0) == (True,) * 3
    if str(result).startswith("["):
        lower, upper = map(Fraction, str(result)[1:-1].split(","))
        assert lower <= result.lower < result.upper <= upper
    else:
        assert Fraction(str(result)) == round(z, len(str(result).partition(".")[2]))
    with suppress(InputError):
        assert round(result, places) == Fraction(f"{result:.{places}f}") == round(z, places)
    with suppress(InputError):
        assert Decimal(f"{result:.{places}e}") == Decimal(
            f"{Decimal(z.numerator) / z.denominator:.{places}e}"
        )
    for relation in (operator.lt, operator.le, operator.gt, operator.ge):
        if p.upper < q.lower or q.upper < p.lower or (p.is_exact and q.is_exact):
            assert relation(p, q) == relation(x, q) == relation(p, y) == relation(x, y)
        elif p.lower < q.upper and q.lower < p.upper:
            with pytest.raises(InputError, match="too close"):
                relation(p, q)


@pytest.mark.parametrize("spec", [".3f", "f", ".0f", "+09.2f", "*^12,.1f", ".1%", "g", ".3", ".2G"])
def test_formats_are_those_of_a_float(spec):
    assert format(ln(2), spec) == format(math.log(2), spec)
    assert format(exact("-2.5"), spec) == format(-2.5, spec)


@pytest.mark.parametrize(
    ("value", "spec", "shown"),
    [
        (ln(2), ".30f", "0.693147180559945309417232121458"),
        (ln(2, 3), ">7", "  0.693"),
        (ln(2, 3), "", "0.693"),
        (ln(2) / 10**40, ".3e", "6.931e-41"),
        (ln(2) / ln(2), ".2e", "1.00e+0"),
        (exact("1/3", 2), ".40f", "0." + "3" * 40),
        (exact(0), ".2e", "0.00e+0"),
        (exact(0), "g", "0"),
        (exact(1500), "g", "1500"),
    ],
)
def test_formats_show_more_than_a_float_could(value, spec, shown):
    assert format(value, spec) == shown


@pytest.mark.parametrize(
    "ask",
    [
        lambda: f"{ln(2):.31f}",
        lambda: f"{ln(2, 5):.4f}",  # 0.69315 may be either side of the tie
        lambda: round(ln(2, 5), 4),
        lambda: f"{ln(2) - ln(2):.1e}",
        lambda: f"{ln(2, 1) * 100:8}",
        lambda: ln(2, 3) > 0.693,
        lambda: max(ln(2), ln(2)),
        lambda: 1 / (ln(2) - ln(2)),
    ],
)
def test_nothing_is_guessed(ask):
    with pytest.raises(InputError, match="more digits"):
        ask()


def test_rounding_gives_exact_numbers():
    assert (round(ln(2)), type(round(ln(2))), round(exact("2.5"))) == (1, int, 2)
    assert (str(round(ln(2), 3)), round(ln(2) * 1000, -1)) == ("0.693", 690)


@pytest.mark.parametrize("tenth", [0.1, np.float32(0.1), Decimal("0.1"), Fraction(1, 10)])
def test_a_plain_number_is_what_it_prints_as(tenth):
    assert exact("0.3") - tenth == tenth * exact(2) == Fraction(1, 5)
    assert exact("0.1") <= tenth
    assert exact("0.1") >= tenth


def test_infinity_is_ordered_and_text_is_no_number():
    assert min(math.inf, ln(2)) == max(-math.inf, ln(2)) == ln(2)
    for operation in (operator.add, operator.lt):
        with pytest.raises(TypeError):
            operation(ln(2), "1")


def test_lists_arrays_and_series_keep_the_proof():
    logs = [ln(5), ln(2), ln(3)]
    array, series = np.array(logs), pd.Series(logs)
    for total in (sum(logs), array.sum(), series.sum(), series.cumsum()[2], array.mean() * 3):
        assert f"{total:.28f}" == f"{ln(30):.28f}"
    assert sorted(logs) == list(np.sort(array)) == list(series.sort_values()) == [*logs[1:], ln(5)]
    assert (array.max(), series.min(), list(series > 1)) == (ln(5), ln(2), [True, False, True])
    assert list(ln(2) * np.array([1, 2])) == list(np.array([1, 2]) * ln(2)) == [ln(2), 2 * ln(2)]
    assert pd.Series([ln(3), None, ln(2)]).max() == ln(3)
    assert series.astype(float)[1] == math.log(2)
    with pytest.raises(InputError, match="too close"):
        pd.Series([ln(2, 3)]).gt(0.693)


@pytest.mark.parametrize("hundredth", [0.01, np.float32(0.01), Fraction(1, 100)])
def test_equality_agrees_with_order(hundredth):
    exact = Enclosure(Fraction(1, 100), Fraction(1, 100), 2)
    assert (exact <= hundredth, exact >= hundredth, exact == hundredth) == (True, True, True)
    assert exact != Fraction(0.01)
    assert exact not in (float("nan"), "0.01", None)
