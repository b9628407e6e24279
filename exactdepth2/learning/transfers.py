"""Transfer functions of the output node, each with its matching loss (section 5)."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from flint import arb, fmpq

from exactdepth2.arithmetic.numbers import Number, rational
from exactdepth2.arithmetic.reals import ZERO, Real, decide, settled, sign
from exactdepth2.errors import InputError, shown


@dataclass(frozen=True)
class Transfer:
    """An increasing, differentiable φ with its matching loss.

    `function(z)` is φ(z), and `loss(y, z)` is the loss of predicting φ(z) when the label is y:
    the integral of φ − y from φ⁻¹(y) to z. Both take and return python-flint's `arb` balls, and
    must not leave ball arithmetic. `slope` is a rational Z with φ′ ≤ Z everywhere. `admits(y)`
    says whether a label is in φ's range, which `labels` describes for error messages.

    >>> doubled = Transfer("doubled", lambda z: 2 * z, lambda y, z: (2*z - y) * (2*z - y) / 4, 2)
    """

    name: str
    function: Callable[[arb], arb]
    loss: Callable[[arb, arb], arb]
    slope: Number
    admits: Callable[[Fraction], bool] = lambda y: True
    labels: str = "in the range of the transfer"

    _loss_multiple: ClassVar[int] = 1
    """`loss` over the matching loss."""

    def __post_init__(self) -> None:
        if rational(self.slope, "slope") <= 0:
            raise InputError("slope must be positive: it is an upper bound on the derivative")

    def _output(self, z: Real) -> Real:
        return self._enclosed(self.function(arb(z)))

    def _loss(self, y: fmpq, z: Real) -> Real:
        if isinstance(z, fmpq) and self._output(z) == y:
            return ZERO
        loss = self._enclosed(self.loss(arb(y), arb(z)))
        if loss < 0:
            raise InputError(
                f"the transfer {shown(self.name)} gave a negative loss; "
                "a matching loss is 0 where φ(z) = y, and positive elsewhere"
            )
        return loss

    def _enclosed(self, result: object) -> Real:
        if not isinstance(result, arb):
            raise InputError(
                f"the transfer {shown(self.name)} returned a {type(result).__name__}; "
                "compute with the arb balls that it is given, as in z.exp()"
            )
        return settled(result)


class _Identity(Transfer):
    """The square loss is twice the matching loss, and both keep rationals exact."""

    _loss_multiple = 2

    def _output(self, z: Real) -> Real:
        return z

    def _loss(self, y: fmpq, z: Real) -> Real:
        return (z - y) * (z - y)


def _entropic_loss(y: arb, z: arb) -> arb:
    """y·ln(y/ŷ) + (1−y)·ln((1−y)/(1−ŷ)), written in z so that it stays finite as ŷ nears 0 or 1."""
    entropy = sum((p * p.log() for p in (y, 1 - y) if not p.is_zero()), arb(0))
    return entropy + z.exp().log1p() - y * z


def _within_quarter_turn(y: Fraction) -> bool:
    return decide(lambda: sign(arb.pi() - 2 * abs(rational(y)))) > 0


LOGISTIC = Transfer(
    "logistic",
    function=lambda z: 1 / (1 + (-z).exp()),
    loss=_entropic_loss,
    slope=Fraction(1, 4),
    admits=lambda y: 0 <= y <= 1,
    labels="from 0 to 1",
)
IDENTITY = _Identity("identity", function=lambda z: z, loss=lambda y, z: (z - y) * (z - y), slope=1)
TANH = Transfer(
    "tanh",
    function=lambda z: z.tanh(),
    loss=lambda y, z: _entropic_loss((1 + y) / 2, 2 * z),
    slope=1,
    admits=lambda y: abs(y) <= 1,
    labels="from -1 to 1",
)
ARCTAN = Transfer(
    "arctan",
    function=lambda z: z.atan(),
    loss=lambda y, z: (z.atan() - y) * z - (z * z).log1p() / 2 - y.cos().log(),
    slope=1,
    admits=_within_quarter_turn,
    labels="strictly between -π/2 and π/2",
)

TRANSFERS = {transfer.name: transfer for transfer in (LOGISTIC, IDENTITY, TANH, ARCTAN)}
