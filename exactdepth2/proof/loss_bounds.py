"""The bounds on the total loss, judged against what is known of the best network."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

from exactdepth2.paper import theorems
from exactdepth2.paper.algorithm import Constants, Pattern
from exactdepth2.paper.networks import Network, weighted_sum
from exactdepth2.paper.reals import Rational, Real, least
from exactdepth2.paper.theorems import LossBound, Parameters
from exactdepth2.proof import premises
from exactdepth2.proof.tally import Tally, tally_of

_ONLY_WEAKLY = (
    "no network that breaks it was shown to have Definition 3.1's strong separation, "
    "so this refutes only the weak reading"
)


class Rival(NamedTuple):
    """A network of the class, with its total loss after each trial."""

    losses: Sequence[Real]
    separation: str | None = None

    @classmethod
    def of(
        cls,
        network: Network,
        examples: Sequence[tuple[Pattern, Rational]],
        p: Parameters,
        masses: Sequence[Rational] | None = None,
    ) -> "Rival":
        """With `masses`, its only loss is the expected one."""
        z_stars = [weighted_sum(network, x) for x, _ in examples]
        losses = [p.rule.transfer.L(y, z) for (_, y), z in zip(examples, z_stars, strict=True)]
        if masses:
            losses = [sum(mass * loss for mass, loss in zip(masses, losses, strict=True))]
        return cls(list(accumulate(losses)), premises.separation(network, z_stars, p))


def best_of(rivals: Sequence[Rival]) -> list[Real]:
    return [reduce(least, each) for each in zip(*(rival.losses for rival in rivals), strict=True)]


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


def against_the_best(
    bound: LossBound,
    losses: Sequence[Real],
    lower: Rational,
    rivals: Sequence[Rival],
    is_printed: bool = False,
    tolerance: Rational = None,
) -> Tally:
    """The bound fails if some trials break it for a rival. It holds if it holds at `lower`.

    `losses` are the learner's totals after each trial. L_opt is bracketed for the whole sequence
    only, so a bound that holds has that one's slack.
    """

    def against(some: Sequence[Rival]) -> Tally:
        return tally_of(dict(enumerate(map(bound.on, losses, best_of(some)), 1)), "≤", tolerance)

    tally, strong = against(rivals), [r for r in rivals if r.separation in (None, "strong")]
    if not tally.failure:
        tally.least_slack = None
        tally.observe(len(losses), bound.on(losses[-1], lower))
        if tally.failure:
            tally.failure, tally.is_beyond_precision = None, True
            tally.note = "it fails at the lower bound on L_opt, but for no network that was found"
    elif is_printed and not against(strong).failure:
        tally.note = _ONLY_WEAKLY
    return tally.with_ratio()
