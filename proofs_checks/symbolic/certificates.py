"""Two proof procedures, each valid for every value that the symbols' assumptions allow.

A range is given by substitution: δ = 1/(1+s) with s ≥ 0 covers 0 < δ ≤ 1. Points are tried only
after a proof has failed, to show that a wrong twin is false and not merely beyond the procedure.
"""

import random
from inspect import signature
from math import prod

import pytest
import sympy as sp
from flint import arb
from sympy.core.function import AppliedUndef


class Unproved(AssertionError):
    """No certificate was found."""


class Refuted(Unproved):
    """No certificate was found, and the statement is false at a point."""


def with_twin(right, wrong):
    """Run a proof twice: it must go through given `right`, and be refuted given `wrong`."""

    def decorate(proof):
        def test(twin, **cases):
            if twin:
                with pytest.raises(Refuted):
                    proof(wrong, **cases)
            else:
                proof(right, **cases)

        # pytest reads the arguments from the signature; the first is the one that we fill in.
        original = signature(proof)
        first, *rest = original.parameters.values()
        test.__signature__ = original.replace(parameters=[first.replace(name="twin"), *rest])
        test.__name__, test.__doc__ = proof.__name__, proof.__doc__
        return pytest.mark.parametrize("twin", [False, True], ids=["proof", "twin"])(test)

    return decorate


def equal(left, right):
    """Prove left = right, by simplifying the difference to 0."""
    difference = sp.sympify(left - right)
    split = difference.replace(sp.log, lambda x: sp.expand_log(sp.log(sp.factor(x))))
    if difference.has(sp.Float) or (sp.cancel(split) != 0 and sp.simplify(split) != 0):
        _reject(difference, is_false=lambda value: value != 0)


def at_most(left, right):
    """Prove left ≤ right, where each is a rational function plus rational multiples of logs.

    A difference with no symbol in it may be any closed form whose enclosure is positive.
    """
    difference = sp.sympify(right - left)
    if difference.has(sp.Float) or not (
        (difference.is_number and ball(difference) > 0)
        or _is_nonnegative(_without_logarithms(difference))
    ):
        _reject(difference, is_false=lambda value: value < 0)


def log_floor(x):
    """At most ln(1+x) for x ≥ 0; test_certificates.py proves it."""
    return 2 * x / (2 + x)


def log_ceiling(x):
    """At least ln(1+x) for x ≥ 0; test_certificates.py proves it."""
    return x * (6 + x) / (6 + 4 * x)


def _without_logarithms(expression):
    """A lower bound, in which each logarithm that allows it has become a floor or a ceiling."""
    for logarithm in sorted(expression.atoms(sp.log), key=sp.default_sort_key):
        unknown = sp.Dummy()
        linear = expression.xreplace({logarithm: unknown})
        coefficient, (argument,) = linear.diff(unknown), logarithm.args
        if coefficient.has(unknown):
            continue
        if not _is_nonnegative(argument - 1):
            coefficient, argument = -coefficient, 1 / argument
        if not _is_nonnegative(argument - 1):
            continue
        if _is_nonnegative(coefficient):
            expression = linear.subs(unknown, 0) + coefficient * log_floor(argument - 1)
        elif _is_nonnegative(-coefficient):
            expression = linear.subs(unknown, 0) + coefficient * log_ceiling(argument - 1)
    return expression


def _is_nonnegative(expression):
    """Whether it factors into squares and sums of non-negative terms, and has no pole."""
    if expression.atoms(sp.Function) or not expression.is_rational_function():
        return False
    above, below = sp.fraction(sp.cancel(sp.together(expression)))
    if not (below.is_positive or below.is_negative):
        return False
    sign, factors = sp.factor_list(above if below.is_positive else -above)
    for factor, power in factors:
        terms = sp.Add.make_args(factor)
        if all(term.is_nonpositive for term in terms):
            sign *= (-1) ** power
        elif power % 2 and not all(term.is_nonnegative for term in terms):
            return False
    return bool(sign >= 0)


def _reject(difference, is_false):
    concrete = difference.replace(lambda f: isinstance(f, AppliedUndef), lambda f: sp.exp(*f.args))
    concrete = concrete.doit()
    symbols = sorted(concrete.free_symbols, key=str)
    values = [sp.Rational(v) for v in ("0", "1/1000", "1/10", "1/2", "1", "2", "5", "30", "1000")]
    choose = random.Random(0).choice
    for _ in range(200):
        point = {symbol: choose(values[1:] if symbol.is_positive else values) for symbol in symbols}
        if is_false(ball(concrete.xreplace(point))):
            raise Refuted(f"{difference} at {point}")
    raise Unproved(str(difference))


def ball(number):
    """An enclosure of a closed form. Arb's comparisons are true only when they are certain."""
    if number.is_Rational:
        return arb(number.p) / number.q
    if number.is_NumberSymbol:
        return {sp.pi: arb.pi, sp.E: arb.const_e}[number]()
    parts = [ball(part) for part in number.args]
    if number.is_Add:
        return sum(parts)
    if number.is_Mul:
        return prod(parts)
    if number.is_Pow:
        return parts[0] ** parts[1]
    return getattr(arb, type(number).__name__)(*parts) if parts else arb.nan()
