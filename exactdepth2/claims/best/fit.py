"""The best network that we can fit to a sequence, and how much better any other can be."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from exactdepth2.arithmetic.reals import ONE, ZERO
from exactdepth2.claims.functions import Functions
from exactdepth2.learning.examples import Example
from exactdepth2.learning.network import Network
from exactdepth2.learning.rules import Winnow
from exactdepth2.learning.settings import Pattern, Settings


class Fit(NamedTuple):
    """L_opt is between `lower` and the loss of `network`."""

    network: Network
    lower: fmpq


def fit(
    settings: Settings,
    examples: Sequence[Example],
    functions: Sequence[Functions],
    masses: Sequence[fmpq] | None = None,
) -> Fit:
    """Bracket the least loss, each example's times its mass, of a network with norm at most U.

    The hidden nodes are `functions`, one entry for each projection; a neuron has none. For Winnow
    the networks are those with |z* − 1| ≥ δ on every example, and if it is monotone, with no
    negative output weight.
    """
    # These load NumPy, which would double the start-up time of every command.
    from exactdepth2.claims.best.convex import fit_convex
    from exactdepth2.claims.best.discrete import fit_discrete
    from exactdepth2.claims.best.outputs import GateOutputs, WireOutputs

    by_pattern: dict[Pattern, dict[fmpq, fmpq]] = {}
    for (x, y), mass in zip(examples, masses or [ONE] * len(examples), strict=True):
        row = by_pattern.setdefault(x, {})
        row[y] = row.get(y, ZERO) + mass
    if not by_pattern:
        return Fit([], ZERO)
    patterns, labels = list(by_pattern), list(by_pattern.values())
    outputs = WireOutputs(patterns) if settings.neuron else GateOutputs(patterns, functions)
    if isinstance(settings.rule, Winnow):
        weights, lower = fit_discrete(settings, outputs, labels)
    else:
        weights, lower = fit_convex(settings.rule, settings.U, outputs, labels)
    return Fit([(outputs.unit(j), u) for j, u in sorted(weights.items()) if u], lower)
