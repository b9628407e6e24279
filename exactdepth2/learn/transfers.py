"""A transfer function of the user's own (section 5), and the test of what it must be."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product

from flint import arb, fmpq

from exactdepth2.errors import InputError, shown
from exactdepth2.paper import transfers
from exactdepth2.paper.reals import differ, exact
from exactdepth2.precision import Real, precision
from exactdepth2.rationals import Number, brief, fraction, rational, significant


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

    def __post_init__(self) -> None:
        if rational(self.slope, "slope") <= 0:
            raise InputError("slope must be positive: it is an upper bound on the derivative")


def in_the_papers_form(own: Transfer) -> transfers.TransferFunction:
    def ball(result: object) -> Real:
        if not isinstance(result, arb):
            raise InputError(
                f"the transfer {shown(own.name)} returned a {type(result).__name__}; "
                "compute with the arb balls that it is given, as in z.exp()"
            )
        return exact(result)  # type: ignore[no-any-return]

    def loss(y: fmpq, z: Real) -> Real:
        if (result := ball(own.loss(arb(y), arb(z)))) < 0:
            raise InputError(
                f"the transfer {shown(own.name)} gave a negative loss; "
                "a matching loss is 0 where φ(z) = y, and positive elsewhere"
            )
        return result

    return transfers.TransferFunction(
        own.name,
        lambda z: ball(own.function(arb(z))),
        loss,
        lambda y: own.admits(fraction(y)),
        own.labels,
        fraction(own.slope),
    )


@precision(256)
def require_premises(transfer: transfers.TransferFunction, U: fmpq, labels: Iterable[fmpq]) -> None:
    """Refuse a user's transfer that certainly breaks a premise of the proofs at a sample point.

    The points are sums z from −U to U, on two scales, each with a close neighbour.
    """
    if transfer in transfers.TRANSFERS.values():
        return
    Z, ys = rational(transfer.slope), list(dict.fromkeys(labels))[:8]
    grid = product({U, min(U, fmpq(2))}, range(-16, 16), (fmpq(0), fmpq(1, 2**20)))
    points = [(z, transfer.phi(z)) for z in sorted({(i + e) * size / 16 for size, i, e in grid})]
    for (z, output), (next_z, next_output) in pairwise(points):
        step, rise, cause = next_z - z, next_output - output, ""
        losses = [(y, transfer.loss(y, next_z) - transfer.loss(y, z)) for y in ys]
        if rise < 0:
            cause = "its function must increase, but it falls"
        elif rise > Z * step:
            cause = f"its function is steeper than the slope given, {brief(Z)},"
        elif any(
            gain < (output - y) * step or gain > (next_output - y) * step for y, gain in losses
        ):
            cause = (
                "its loss is not the matching one: the derivative in z must be φ(z) − y, but is not"
            )
        elif differ(transfer.loss(output, z), 0):
            cause = "its loss is not the matching one: it must be 0 where y = φ(z), but is not"
        if cause:
            raise InputError(
                f"the claims do not apply to the transfer {shown(transfer.name)}: "
                f"{cause} near z = {significant(z, 6):g}"
            )
