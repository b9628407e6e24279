"""Each rule's rate, and its a and b: as printed, or corrected (docs/errata.md says why)."""

from .algorithm import Constants, LearningRule
from .figure2 import Figure2
from .figure3 import Figure3
from .reals import Rational
from .transfers import IDENTITY, LOGISTIC, THRESHOLD, TransferFunction
from .winnow import Winnow


def exponentiated_gradient(
    transfer: TransferFunction,
    neuron: bool,
    printed: bool,
    U: Rational,
    eta: Rational | None = None,
) -> LearningRule:
    """Figure 2 or Figure 3, at the profile's rate or at `eta`."""
    figure = Figure2 if neuron else Figure3
    if printed and transfer is LOGISTIC and eta in (None, 4 / U**2):
        return figure(transfer, U, 4 / U**2, Constants(3 / U**2, 4 / U**2), is_printed=True)
    if printed and transfer is IDENTITY and eta in (None, 4 / (3 * U)):  # the rate is our reading
        return figure(transfer, U, 4 / (3 * U), Constants(2 / (3 * U**2), 1 / U**2), True)
    assert transfer.slope is not None
    ZU = U * transfer.slope.numerator / transfer.slope.denominator
    eta = eta or (1 / (3 * U) if transfer is IDENTITY else 1 / (4 * ZU))
    a = eta / U / transfer.loss_multiple
    return figure(transfer, U, eta, Constants(a, a / (1 - eta * ZU)) if eta * ZU < 1 else None)


def winnow(
    printed: bool, monotone: bool, U: Rational, delta: Rational, alpha: Rational | None = None
) -> LearningRule:
    """One of the three variants, at its own α or at `alpha`, for which no a and b are known."""
    if monotone:
        own, a, b = 1 + delta / 2, delta**2 / 4, U * delta / 2
    elif printed:
        own, a, b = 1 + delta / 2, delta**2 / 8, U * delta / 2
    else:
        own, a, b = 1 + delta / U, delta**2 / (2 * U**2), 2 * delta / U
    # Below U = 1 + δ no network of the class can output 1. The paper does not exclude that case.
    is_claimed = alpha in (None, own) and (1 + delta <= U or (printed and not monotone))
    constants, normalised = Constants(a, b) if is_claimed else None, not (printed or monotone)
    return Winnow(
        THRESHOLD, U, alpha or own, constants, not normalised, delta, normalised, monotone
    )
