"""What the claims assume. Each function says why a premise is not met, or else nothing."""

from collections.abc import Sequence

from exactdepth2.learn.networks import is_in_box
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.networks import Gate, Network, SignedNode, Wire, expansion, norm
from exactdepth2.paper.reals import Rational, ratio
from exactdepth2.paper.theorems import Parameters
from exactdepth2.rationals import brief

NO_CONSTANTS = "no a and b are known for this rate and norm; `constants` tests your own"
_MOST_SUMS = 100_000
"""`separation` keeps at most U/δ + 2 sums, and at most 2 to the number of nodes."""


def expand(network: Network, p: Parameters) -> dict[SignedNode, Rational]:
    """u⁺ and u⁻. The spare node is a neuron's first input, or the zero vector."""
    spare = Wire(0) if p.neuron else Gate(tuple(range(p.d)), (0,) * (p.d + 1))
    return {} if unmet_by_comparator(network, p) else expansion(network, p.rule, spare)


def unmet_by_comparator(network: Network, p: Parameters) -> str:
    """For D to be defined."""
    if norm(network) > p.U:
        return f"the comparator's norm, {brief(norm(network))}, is over U = {brief(p.U)}"
    if p.rule.is_monotone and any(u < 0 for _, u in network):
        return "the monotone Winnow needs a comparator with no negative output weight"
    if not is_in_box(network, p):
        return "with C = 0 no block holds a node whose bias is positive"
    return ""


def unmet_separation(z_stars: Sequence[Rational], p: Parameters) -> str:
    """For Winnow's a and b."""
    for trial, z in enumerate(z_stars, 1):
        if p.rule.delta is not None and abs(z - 1) < p.rule.delta:
            return f"on trial {trial} the comparator's sum, {brief(z)}, is within δ of 1"
    return ""


def separation(network: Network, z_stars: Sequence[Rational], p: Parameters) -> str | None:
    """The stricter reading that a network meets: "strong", "weak" or "none", if the rule has a δ.

    Definition 3.1 asks that |u·y − 1| ≥ δ for every binary vector y; that is the strong reading.
    The weak one asks it only on the patterns. It is "at least weak" if there are too many sums.
    """
    if p.rule.delta is None:
        return None
    if unmet_separation(z_stars, p):
        return "none"
    sums, gap = [ratio(0)], 2 * p.rule.delta
    for _, u in network:
        kept: list[Rational] = []
        for z in sorted([*sums, *(z + u for z in sums)]):
            # A sum whose neighbours are closer than the gap is wide can never fall into it alone.
            if len(kept) > 1 and z - kept[-2] < gap:
                kept.pop()
            kept.append(z)
        if len(sums := kept) > _MOST_SUMS:
            return "at least weak"
    return "weak" if unmet_separation(sums, p) else "strong"


def unmet_by_run(name: str, p: Parameters, trials: int) -> str:
    """For the bound on the total loss that has this name."""
    if name == "lookahead-bound" and p.profile == "printed" and trials == 1:
        return "the bound is printed for two trials or more"
    if name not in ("theorem-3.2", "volume-bound"):
        return ""
    if p.C == 0:
        return "with C = 0 some hidden nodes are in no block"
    if p.profile == "printed" and paper_box(p.d, p.P) != p.C:
        return "the theorem is printed for C = (8Pd)^(3d) only"
    if name == "volume-bound" and paper_box(p.d, p.P) > p.C:
        return "Lemma 3.3 gives every block an integer point only from C = (8Pd)^(3d) on"
    return ""


def covers_prefixes(p: Parameters, constants: Constants | None) -> bool:
    """Section 4's printed bound depends on the table's length, and is about the whole table."""
    is_printed = p.rule.is_printed and p.profile == "printed" and constants == p.rule.constants
    return not (p.lookahead and is_printed)
