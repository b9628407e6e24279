"""The bounds on the total loss, judged on every prefix against the best network of that prefix."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from exactdepth2.learn.examples import Example
from exactdepth2.paper import theorems
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Network, weighted_sum
from exactdepth2.paper.reals import Rational, Real, least, ratio
from exactdepth2.paper.theorems import LossBound, Parameters
from exactdepth2.proof import premises
from exactdepth2.proof.verdicts import Tally, allowance, slack, tally_of

_ONLY_WEAKLY = (
    "no network that breaks it was shown to have Definition 3.1's strong separation, "
    "so this refutes only the weak reading"
)


class Rival(NamedTuple):
    """A network of the class, with its total loss after each of the first few trials."""

    losses: Sequence[Real]
    separation: str | None = None

    @classmethod
    def of(cls, network: Network, examples: Sequence[Example], p: Parameters) -> "Rival":
        z_stars = [weighted_sum(network, x) for x, _ in examples]
        losses = (p.rule.transfer.L(y, z) for (_, y), z in zip(examples, z_stars, strict=True))
        return cls(list(accumulate(losses)), premises.separation(network, z_stars, p))


class BestLoss:
    """What is known of L_opt: on the first t trials it is between `lower[t]` and `upper[t]`."""

    def __init__(self, trials: int) -> None:
        self.lower: dict[int, Rational] = dict.fromkeys(range(1, trials + 1), ratio(0))
        self.upper: dict[int, Real] = {}
        self.rivals: list[Rival] = []

    def add(self, rival: Rival, lower: Rational = 0) -> None:
        """No network loses less than `lower` on the rival's trials, nor therefore on more."""
        self.rivals.append(rival)
        for t, loss in enumerate(rival.losses, 1):
            self.upper[t] = least(self.upper.get(t, loss), loss)
        for t in range(len(rival.losses), len(self.lower) + 1):
            self.lower[t] = max(self.lower[t], lower)
        for t, upper in self.upper.items():
            if self.lower[t] > upper:
                raise AssertionError(
                    f"internal error: on {t} trials a network loses {upper}, which is under "
                    f"{self.lower[t]}, our lower bound on L_opt; please report this"
                )


def names(p: Parameters) -> list[str]:
    """The bounds of a model. A report's figures are about the first."""
    if p.lookahead:
        return ["lookahead-bound"]
    return ["neuron-bound"] if p.neuron else ["theorem-3.2", "volume-bound"]


def bound_named(
    name: str, p: Parameters, constants: Constants, nodes: int, trials: int
) -> LossBound:
    if name == "lookahead-bound":
        return theorems.lookahead_bound(p, constants, nodes, trials - 1)
    if name == "neuron-bound":
        return theorems.neuron_bound(p.rule, constants, p.N)
    return (theorems.theorem_3_2 if name == "theorem-3.2" else theorems.volume_bound)(p, constants)


def unsettled(
    bound: LossBound, losses: dict[int, Real], best: BestLoss, tolerance: Rational | None
) -> Iterator[int]:
    """The prefixes that need a fit, up to the first that fails. Add each to `best` as it comes.

    A fit leaves room for as much more loss as the bound then has slack, so a sound learner needs
    few. After one that settles nothing the bound can no longer hold, and we look ever more rarely.
    """

    def margin(t: int, L_opt: dict[int, Real]) -> Real:
        sides = bound.on(losses[t], L_opt[t])
        return slack(sides) + allowance(sides, tolerance)

    pause = resume = 0
    for t in losses:
        if margin(t, best.lower) >= 0:
            continue
        if t >= resume and not margin(t, best.upper) < 0:
            yield t
            if not margin(t, best.lower) >= 0:
                pause = 2 * pause or 1
                resume = t + pause
        if margin(t, best.upper) < 0:
            return


def against_the_best(
    bound: LossBound,
    losses: dict[int, Real],
    best: BestLoss,
    own_lower: Rational,
    is_printed: bool = False,
    tolerance: Rational | None = None,
) -> Tally:
    """The bound fails if a rival breaks it, and holds if it holds at every lower bound on L_opt.

    `losses` are the learner's totals, after each trial for which the bound is claimed. Unless it
    fails, its slack is that of the whole sequence, at the sequence's `own_lower` bound.
    """

    def against(L_opt: dict[int, Real]) -> Tally:
        return tally_of({t: bound.on(losses[t], L_opt[t]) for t in losses if t in L_opt}, tolerance)

    tally = against(best.upper)
    if tally.failure:
        strong = (rival for rival in best.rivals if rival.separation in (None, "strong"))
        if is_printed and not any(against(dict(enumerate(r.losses, 1))).failure for r in strong):
            tally.note = _ONLY_WEAKLY
        return tally.with_ratio()
    proof, last = against(best.lower), max(losses)
    tally.sides[last] = bound.on(losses[last], own_lower)
    tally.least_slack = slack(tally.sides[last])
    tally.is_open |= proof.is_open
    if proof.failure:
        trial = proof.failure[0]
        tally.is_beyond_precision, tally.checked = True, sum(t < trial for t in losses)
        when = f"on trial {trial:,} " if len(losses) > 1 else ""
        tally.note = (
            f"{when}it fails at the lower bound on L_opt, but for no network that was found"
        )
    return tally.with_ratio()
