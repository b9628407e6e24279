"""The two ends of L_opt: a network of the class above it, and a proof below it."""

from collections.abc import Collection, Sequence
from functools import partial
from math import ceil

from exactdepth2.claims import duality, premises
from exactdepth2.claims.duality import Labels
from exactdepth2.errors import LimitError
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import norm, weighted_sum
from exactdepth2.paper.reals import Rational, Real, least, sign
from exactdepth2.verifier.case import Case
from exactdepth2.verifier.effort import tracked
from exactdepth2.verifier.statements import require

MOST_BRANCHES = 1_000_000


def confirm_witness(case: Case, patterns: Sequence[Pattern]) -> None:
    """Any network of the class has a loss of L_opt or more."""
    p, network = case.p, case.evidence.witness
    require(norm(network) <= p.U, "the witness network's norm is over U")
    is_signed = any(u < 0 for _, u in network)
    require(not (p.rule.is_monotone and is_signed), "the witness network is not monotone")
    unmet = premises.unmet_separation([weighted_sum(network, x) for x in patterns], p)
    require(not unmet, "the witness network's sum is within δ of 1 on some pattern")


def confirm_lower(
    case: Case, labels: Sequence[Labels], outputs: Collection[Sequence[Rational]]
) -> None:
    """`outputs` has every node's outputs on the distinct patterns."""
    rule, lower, (dual, conflicts) = case.p.rule, case.evidence.lower, case.evidence.proof

    def largest_score(prices: Sequence[Real]) -> Real:
        negated = 0
        for each in tracked(outputs, "nodes priced"):
            score = sum(g if h == 1 else g * h for g, h in zip(prices, each, strict=True) if h)
            negated = least(negated, least(score, -score))
        return -negated

    require(lower >= 0, "the lower end of L_opt is negative")
    if rule.delta is None:
        tangent = partial(duality.tangent_bound, rule.transfer, rule.U, labels, dual, largest_score)
        is_proved = lower == 0 or sign(tangent() - lower) >= 0
    else:
        for i, prices in enumerate(tracked(conflicts, "conflicts")):
            require(_is_conflict(case, prices, labels, outputs), f"conflict {i} proves nothing")
        # A number of mistakes is an integer.
        bound = ceil(duality.priced_bound(rule.U, rule.delta, labels, dual, largest_score))
        sides = [{t: int(g > 0) for t, g in prices.items()} for prices in conflicts]
        is_proved = bound >= lower or _forces(lower, labels, sides)
    require(is_proved, "the witnesses do not prove the lower end of L_opt")


def _is_conflict(
    case: Case,
    prices: dict[int, int],
    labels: Sequence[Labels],
    outputs: Collection[Sequence[Rational]],
) -> bool:
    """With z ≥ 1 + δ where g > 0, and z ≤ 1 − δ where g < 0, Σ g·z would be out of reach."""
    rule, delta = case.p.rule, case.p.rule.delta
    assert delta is not None
    if not all(0 <= t < len(labels) for t in prices):
        return False
    scores = [0, *(sum(g * each[t] for t, g in prices.items()) for each in outputs)]
    reach = rule.U * max(scores if rule.is_monotone else map(abs, scores))
    return bool(sum(g + abs(g) * delta for g in prices.values()) > reach)


def _forces(mistakes: int, labels: Sequence[Labels], conflicts: list[dict[int, int]]) -> bool:
    """Whether every choice of outputs that matches no conflict makes at least so many mistakes.

    Branch and bound. A pattern that is not yet fixed has its commoner label as its output, and its
    regret is what the other output costs more.
    """
    counts = [(row.get(0, 0), row.get(1, 0)) for row in labels]
    common, regrets = [int(b > a) for a, b in counts], [abs(b - a) for a, b in counts]
    waiting: list[tuple[dict[int, int], int]] = [({}, sum(map(min, counts)))]
    for _ in tracked(range(MOST_BRANCHES), "branches allowed"):
        if not waiting:
            return True
        fixed, cost = waiting.pop()
        matched = (c for c in conflicts if all(fixed.get(t, common[t]) == c[t] for t in c))
        choices = [[t for t in conflict if t not in fixed] for conflict in matched]
        if not all(choices):
            continue
        # One pattern of each choice must change, so the least regret can be charged to them all.
        left, bound = list(regrets), cost
        for choice in choices:
            bound += (charge := min(left[t] for t in choice))
            for t in choice:
                left[t] -= charge
        if bound >= mistakes:
            continue
        if not choices:
            return False
        for t in min(choices, key=len):
            waiting.append((fixed | {t: 1 - common[t]}, cost + regrets[t]))
            fixed = fixed | {t: common[t]}
    raise LimitError(f"the lower end of L_opt is still open after {MOST_BRANCHES:,} branches")
