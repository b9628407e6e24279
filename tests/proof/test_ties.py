from fractions import Fraction
from math import prod

from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.learn.ties import named, sum_is_zero, value
from exactdepth2.paper.reals import exp, is_rational, ln


@given(st.lists(st.fractions(Fraction(1, 50), 50, max_denominator=50), min_size=1, max_size=6))
def test_logarithms_of_rationals_cancel_exactly_or_not_at_all(factors):
    logs = sum(2 * ln(named(factor)) for factor in factors)
    assert value(logs - ln(named(prod(factors) ** 2))) == 0
    assert not is_rational(value(logs - ln(named(prod(factors) ** 2 + Fraction(1, 10**90)))))


def test_enclosures_cancel_by_their_names_and_not_by_being_one_object():
    e = exp(Fraction(1))
    assert value(ln(named(e, "w")) - ln(named(exp(Fraction(1)), "w"))) == 0
    assert not is_rational(value(named(e, "w") - named(e, "v")))
    assert not is_rational(value(named(e) - named(e)))


def test_products_and_quotients_cancel():
    w, v = named(ln(3), "w"), named(ln(5), "v")
    assert value((w - v) * (w + v) - w * w + v * v + w * v / (2 * v) / w) == Fraction(1, 2)
    assert value(exp(w + v) / (1 + w) - exp(v + w) / (w + 1)) == 0


def test_a_definition_is_opened_only_for_a_tie():
    opened = []

    def twice():
        return named(2 * ln(3), definition=lambda: opened.append(1) or 2 * named(ln(3), "w"))

    assert (value(twice() - 1) > 0, opened) == (True, [])
    assert value(twice() - twice()) == 0


def test_a_sum_is_zero_only_if_each_size_of_exponent_cancels():
    half = Fraction(1, 2)
    assert sum_is_zero([(half, 1), (half, 1), (1, -1), (7, 0)])
    assert not sum_is_zero([(2, 1), (1, -2)])
    assert not sum_is_zero([(1, ln(2)), (1, -ln(2))])
