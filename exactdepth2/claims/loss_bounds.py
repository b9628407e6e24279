"""The bounds on the total loss: Theorem 3.2, and its counterpart for one neuron."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2.arithmetic.reals import ONE, Real, least, ln
from exactdepth2.claims.verdicts import Tally
from exactdepth2.geometry.arrangement import paper_box
from exactdepth2.learning.rules import Constants, Winnow
from exactdepth2.learning.settings import Settings


class LossBound(NamedTuple):
    """L_A ≤ multiple·L_opt + overhead."""

    multiple: fmpq
    overhead: Real

    def at(self, best_loss: Real) -> Real:
        return self.multiple * best_loss + self.overhead


def from_distance(settings: Settings, constants: Constants, spread: Real) -> LossBound:
    """(b/a)·L_opt + D/a, where D bounds the distance to the first weights.

    `spread` is Λ: the logarithm of the weights' sum over the smallest of them.
    """
    if not settings.rule.normalised:
        spread = settings.U * -least(-ONE, -spread)  # ΣW − Σu + Σu·Λ, at Σu = 0 or Σu = U
    return LossBound(constants.b / constants.a, spread / constants.a)


def from_smallest_share(settings: Settings, constants: Constants, share: fmpq) -> LossBound:
    return from_distance(settings, constants, ln(settings.rule.signs / share))


def neuron_bound(settings: Settings, constants: Constants) -> LossBound:
    """L_A ≤ (b/a)·L_u + ln(2k)/a, with a further factor U for the unnormalised distance."""
    if settings.rule.normalised or settings.monotone:
        return from_smallest_share(settings, constants, fmpq(1, settings.N))
    overhead = settings.U * ln(fmpq(2 * settings.N)) / constants.a  # as printed, even for k = 1
    return LossBound(constants.b / constants.a, overhead)


def theorem_3_2(settings: Settings, constants: Constants) -> LossBound:
    """With ℓ = ln(16dNP): as printed for the printed constants, and otherwise from Λ ≤ 2d²ℓ."""
    d, U, delta = settings.d, settings.U, settings.delta
    ell = arb(16 * d * settings.N * settings.P).log()
    if not is_as_printed(settings, constants):
        return from_distance(settings, constants, 2 * d**2 * ell)
    if isinstance(settings.rule, Winnow):
        return LossBound(4 * U / delta, 64 * d**2 * U / delta**2 * ell)
    if settings.transfer == "logistic":
        return LossBound(fmpq(4, 3), 3 * d**2 * U**2 * ell)
    return LossBound(fmpq(3, 2), 12 * d**2 * U**2 * ell)


def is_as_printed(settings: Settings, constants: Constants) -> bool:
    """Whether the paper's own statement is claimed. The monotone Winnow meets it."""
    return settings.rule.printed and constants == settings.constants


def unmet_box(settings: Settings) -> str:
    """Why Theorem 3.2 says nothing about this box, or nothing."""
    if settings.neuron:
        return ""
    if settings.C == 0:
        return "with C = 0 some hidden nodes are in no block"
    if settings.profile == "printed" and paper_box(settings.d, settings.P) != settings.C:
        return "the theorem is printed for C = (8Pd)^(3d) only"
    return ""


def against_the_best(
    bound: LossBound, losses: Sequence[Real], lower: fmpq, witnesses: Sequence[Sequence[Real]]
) -> Tally:
    """The bound holds if it holds at `lower`, and fails if any prefix breaks it for a witness.

    `losses` and each witness give the total loss after each trial. L_opt is bracketed for the whole
    sequence only, so a bound that holds has the whole sequence's slack.
    """
    at_lower, at_witnesses = Tally("≤"), Tally("≤")
    at_lower.observe(len(losses), losses[-1], bound.at(lower))
    for trial, (loss, *theirs) in enumerate(zip(losses, *witnesses, strict=True), 1):
        if not loss < bound.overhead:
            at_witnesses.observe(trial, loss, bound.at(reduce(least, theirs)))
    if at_witnesses.failure:
        return at_witnesses
    at_lower.is_open |= at_witnesses.is_open
    if at_lower.failure:
        at_lower.failure, at_lower.is_beyond_precision = None, True
        at_lower.note = "it fails at the lower bound on L_opt, but for no network that was found"
    return at_lower
