"""Expected values come from mpmath."""

from fractions import Fraction

import mpmath


def real(value):
    value = Fraction(value)
    return mpmath.mpf(value.numerator) / value.denominator


def logistic(z):
    return 1 / (1 + mpmath.exp(-z))
