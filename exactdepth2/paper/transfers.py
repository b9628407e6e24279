"""The output node's transfer functions φ, each with its loss (footnote 1 and section 5).

A loss is written in the label y and the weighted sum z, so it stays finite as φ(z) nears 0 or 1.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from .reals import Rational, Real, enclosed, exp, is_rational, ln, ratio, sign, total


class TransferFunction(NamedTuple):
    name: str
    phi: Callable[[Real], Real]
    loss: Callable[[Rational, Real], Real]
    """L(y, φ(z)), from y and z."""
    admits: Callable[[Rational], bool]
    """Whether a label is in the range of φ, which `labels` puts in words."""
    labels: str
    slope: Fraction | None = None
    """Z, a bound on φ′. None unless the loss is φ's matching loss, and so convex in z."""
    loss_multiple: int = 1
    """The loss's derivative in z is this multiple of φ(z) − y."""

    def L(self, y: Rational, z: Real) -> Real:
        """The loss, as an exact 0 where the prediction is known to be right."""
        return ratio(0) if is_rational(z) and self.phi(z) == y else self.loss(y, z)


def logistic(z: Real) -> Real:
    return 1 / (1 + exp(-z))


def entropic_loss(y: Real, z: Real) -> Real:
    """y·ln(y/ŷ) + (1−y)·ln((1−y)/(1−ŷ)), for ŷ = logistic(z) and with 0·ln 0 = 0."""
    return total(p * ln(p) for p in (y, 1 - y) if sign(p)) + ln(1 + exp(z)) - y * z


def threshold(z: Real) -> Rational:
    return ratio(int(sign(z - 1) >= 0))


def arctan(z: Real) -> Real:
    return ratio(0) if z == 0 else enclosed(z).atan()


LOGISTIC = TransferFunction(
    "logistic", logistic, entropic_loss, lambda y: 0 <= y <= 1, "from 0 to 1", Fraction(1, 4)
)
IDENTITY = TransferFunction(
    "identity", lambda z: z, lambda y, z: (y - z) * (y - z), lambda y: True, "", Fraction(1), 2
)
TANH = TransferFunction(
    "tanh",
    lambda z: 2 * logistic(2 * z) - 1,
    lambda y, z: entropic_loss((1 + y) / 2, 2 * z),
    lambda y: -1 <= y <= 1,
    "from -1 to 1",
    Fraction(1),
)
ARCTAN = TransferFunction(
    "arctan",
    arctan,
    lambda y, z: (arctan(z) - y) * z - ln(1 + z * z) / 2 - ln(enclosed(y).cos()),
    lambda y: sign(2 * arctan(ratio(1)) - abs(y)) > 0,
    "strictly between -π/2 and π/2",
    Fraction(1),
)
THRESHOLD = TransferFunction(
    "threshold", threshold, lambda y, z: abs(y - threshold(z)), lambda y: y in (0, 1), "0 or 1"
)

TRANSFERS = {transfer.name: transfer for transfer in (LOGISTIC, IDENTITY, TANH, ARCTAN, THRESHOLD)}
