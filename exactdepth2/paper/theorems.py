"""The bounds on the total loss: for one neuron, for depth two, and in the batch model.

Each is as printed for a printed rule, and otherwise what docs/proofs.md proves from a and b.
"""

from dataclasses import dataclass, field
from math import comb
from typing import NamedTuple

from .algorithm import Constants, LearningRule
from .inequalities import Inequality
from .lemmas import most_cells
from .reals import Rational, Real, least, ln, ratio
from .transfers import IDENTITY, LOGISTIC


@dataclass(frozen=True)
class Parameters:
    """Those of Figure 3; of Figure 2, with N for its k, if `neuron`; or of section 4."""

    rule: LearningRule
    profile: str
    neuron: bool
    N: int
    d: int
    P: int
    C: int
    lookahead: bool = field(default=False, kw_only=True)

    @property
    def U(self) -> Rational:
        return self.rule.U

    @property
    def box_volume(self) -> int:
        return int((2 * self.C + 1) ** (self.d + 1))

    @property
    def whole_volume(self) -> int:
        """The volume of all boxes together."""
        return comb(self.N, self.d) * self.box_volume


class LossBound(NamedTuple):
    """L_A ≤ multiple·L_opt + overhead."""

    multiple: Rational
    overhead: Real

    def at(self, L_opt: Real) -> Real:
        return self.multiple * L_opt + self.overhead

    def on(self, L_A: Real, L_opt: Real) -> Inequality:
        return Inequality(L_A, "≤", self.at(L_opt))


def from_constants(rule: LearningRule, constants: Constants, spread: Real) -> LossBound:
    """(7)–(8), where no block's first weight is less than e^−spread of the sum of them all."""
    a, b = constants
    # Section 3.5's D is at most U − Σu + Σu·spread, which is greatest at Σu = 0 or at Σu = U.
    budget = spread if rule.is_normalised else -rule.U * least(ratio(-1), -spread)
    return LossBound(b / a, budget / a)


def from_smallest_share(rule: LearningRule, constants: Constants, share: Rational) -> LossBound:
    """`share` is the smallest block's part of the whole volume."""
    return from_constants(rule, constants, ln((1 if rule.is_monotone else 2) / share))


def neuron_bound(rule: LearningRule, constants: Constants, k: int) -> LossBound:
    """Sections 3.2, 3.4 and 3.5."""
    if rule.is_normalised or rule.is_monotone:
        return from_smallest_share(rule, constants, ratio(1, k))
    return LossBound(constants.b / constants.a, rule.U * ln(2 * k) / constants.a)


def theorem_3_2(p: Parameters, constants: Constants) -> LossBound:
    rule, d, U, logarithm = p.rule, p.d, p.U, ln(16 * p.d * p.N * p.P)
    if not (rule.is_printed and constants == rule.constants):
        return from_constants(rule, constants, 2 * d**2 * logarithm)
    if rule.transfer is LOGISTIC:
        return LossBound(ratio(4, 3), 3 * d**2 * U**2 * logarithm)
    if rule.transfer is IDENTITY:
        return LossBound(ratio(3, 2), 12 * d**2 * U**2 * logarithm)
    assert rule.delta is not None
    return LossBound(4 * U / rule.delta, 64 * d**2 * U / rule.delta**2 * logarithm)


def volume_bound(p: Parameters, constants: Constants) -> LossBound:
    """The bounds that end sections 3.3, 3.4 and 3.5, which come from Lemma 3.4."""
    return from_constants(p.rule, constants, (p.d + 1) * ln((p.d + 1) * p.N * p.P * (2 * p.C + 1)))


def lookahead_bound(p: Parameters, constants: Constants, nodes: int, m: int) -> LossBound:
    """For m+1 trials. As printed, its overhead is m times Theorem 4.2's."""
    if not (p.rule.is_printed and p.profile == "printed" and constants == p.rule.constants):
        return from_smallest_share(p.rule, constants, ratio(1, nodes))
    multiple, overhead = theorem_4_2(p, constants, m)
    return LossBound(multiple, m * overhead)


def theorem_4_2(p: Parameters, constants: Constants, m: int) -> LossBound:
    """For the expected losses. Unless as printed, it is one neuron's bound, divided by m+1."""
    rule, U, term = p.rule, p.U, (p.d + 1) * ln(p.N * m) / m
    if not (rule.is_printed and p.profile == "printed"):
        nodes = comb(p.N, p.d) * most_cells(p.d, m + 1)
        multiple, overhead = from_smallest_share(rule, constants, ratio(1, nodes))
        return LossBound(multiple, overhead / (m + 1))
    if rule.transfer is LOGISTIC:
        return LossBound(ratio(4, 3), U**2 * term)
    if rule.transfer is IDENTITY:
        return LossBound(ratio(3, 2), 3 * U**2 * term / 2)
    assert rule.delta is not None
    return LossBound(4 * U / rule.delta, 8 * U * term / rule.delta**2)
