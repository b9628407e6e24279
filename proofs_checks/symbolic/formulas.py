"""What the proofs are about: the transfers with their losses, and the table of rates."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Rational, atan, cos, exp, log, tan

U, delta = sp.symbols("U delta", positive=True)


class Transfer(NamedTuple):
    function: Callable
    inverse: Callable
    loss: Callable
    """L(y, ŷ), as it is usually written."""
    slope: Rational
    inside: Callable
    """Given a name, an expression in one symbol that covers the interior of φ's range."""
    multiple: int = 1
    """`loss` over the matching loss."""


def _entropic(y, p):
    return y * log(y / p) + (1 - y) * log((1 - y) / (1 - p))


TRANSFERS = {
    "logistic": Transfer(
        function=lambda z: 1 / (1 + exp(-z)),
        inverse=lambda p: log(p / (1 - p)),
        loss=_entropic,
        slope=Rational(1, 4),
        inside=lambda name: 1 / (1 + sp.Symbol(name, positive=True)),
    ),
    "identity": Transfer(
        function=lambda z: z,
        inverse=lambda p: p,
        loss=lambda y, p: (y - p) ** 2,
        slope=Rational(1),
        inside=lambda name: sp.Symbol(name, real=True),
        multiple=2,
    ),
    "tanh": Transfer(
        function=lambda z: (exp(2 * z) - 1) / (exp(2 * z) + 1),
        inverse=lambda p: log((1 + p) / (1 - p)) / 2,
        loss=lambda y, p: ((1 + y) * log((1 + y) / (1 + p)) + (1 - y) * log((1 - y) / (1 - p))) / 2,
        slope=Rational(1),
        inside=lambda name: 2 / (1 + sp.Symbol(name, positive=True)) - 1,
    ),
    "arctan": Transfer(
        function=atan,
        inverse=tan,
        loss=lambda y, p: (p - y) * tan(p) + log(cos(p) / cos(y)),
        slope=Rational(1),
        inside=lambda name: atan(sp.Symbol(name, real=True)),
    ),
}


class Row(NamedTuple):
    rate: sp.Expr
    """η, or Winnow's α."""
    a: sp.Expr
    b: sp.Expr


def row_at(eta, Z, multiple=1):
    """Exponentiated gradient's constants at any rate with ηZU < 1."""
    a = eta / U / multiple
    return Row(eta, a, a / (1 - eta * Z * U))


CORRECTED = {
    "logistic": Row(1 / U, 1 / U**2, 4 / (3 * U**2)),
    "identity": Row(1 / (3 * U), 1 / (6 * U**2), 1 / (4 * U**2)),
    "tanh": Row(1 / (4 * U), 1 / (4 * U**2), 1 / (3 * U**2)),
    "arctan": Row(1 / (4 * U), 1 / (4 * U**2), 1 / (3 * U**2)),
    "threshold": Row(1 + delta / U, delta**2 / (2 * U**2), 2 * delta / U),
}
PRINTED = {
    "logistic": Row(4 / U**2, 3 / U**2, 4 / U**2),
    "identity": Row(4 / (3 * U), 2 / (3 * U**2), 1 / U**2),
    "threshold": Row(1 + delta / 2, delta**2 / 8, U * delta / 2),
}
MONOTONE = Row(1 + delta / 2, delta**2 / 4, U * delta / 2)


def halved(name, v):
    """The recipe for experts whose signed output has a variance of at most v."""
    if name != "threshold":
        return Row(*(entry / v for entry in CORRECTED[name]))
    r = delta / (v * U)
    a = v * r**2 / 2 * (1 - r**4 / 36)
    return Row(1 + r + r**2 / 2, a, 4 * U / delta * a)


DEFAULT_BOX_VARIANCE = Rational(502, 1000)
"""A v that serves the paper's C, for every d and P."""

LARGE_NM, LARGE_FAN_IN = 1300, 7
"""Theorem 4.2(b) is proved in symbols if Nm or d is at least this, and otherwise case by case."""


def relative_entropy(u, w):
    """One weight's term of the normalised distance."""
    return u * log(u / w)


def unnormalised_entropy(u, w):
    """One weight's term of the distance of section 3.5."""
    return w - u + u * log(u / w)


def chord(h, factor):
    """cosh λ + h·sinh λ, where factor = e^λ."""
    return ((1 + h) * factor + (1 - h) / factor) / 2
