"""The comparator as the proof sees it: non-negative masses u⁺ and u⁻ (section 3.3)."""

from collections import defaultdict
from collections.abc import Sequence

from flint import fmpq

from exactdepth2.arithmetic.numbers import brief
from exactdepth2.learning.experts import Watch
from exactdepth2.learning.network import Gate, Network, Wire, norm
from exactdepth2.learning.rules import Winnow
from exactdepth2.learning.settings import Settings


def expand(network: Network, settings: Settings) -> dict[Watch, fmpq]:
    """Each output weight goes to u⁺ or u⁻ of the expert that holds its unit.

    For the normalised distance the masses are divided by U, and what they lack of 1 is put on one
    expert's u⁺ and u⁻ in equal parts, which leaves the output alone.
    """
    masses: defaultdict[Watch, fmpq] = defaultdict(fmpq)
    for unit, weight in network:
        masses[Watch(unit, int(weight < 0))] += abs(weight) / settings.rule.gain
    if settings.rule.normalised:
        never = Gate(tuple(range(settings.d)), (0,) * (settings.d + 1))
        for sign in (0, 1):
            padding = (1 - norm(network) / settings.U) / 2
            masses[Watch(Wire(0) if settings.neuron else never, sign)] += padding
    return {watch: masses[watch] for watch in sorted(masses) if masses[watch]}


def is_in_box(network: Network, settings: Settings) -> bool:
    """A block holds the weight vectors of its whole cone. Only C = 0 leaves some cones out."""
    return settings.C > 0 or all(
        unit.weights[0] <= 0 for unit, _ in network if isinstance(unit, Gate)
    )


def unmet_premise(network: Network, settings: Settings) -> str:
    """Why D is not defined for this comparator, or nothing."""
    if norm(network) > settings.U:
        return f"the comparator's norm, {brief(norm(network))}, is over U = {brief(settings.U)}"
    if settings.monotone and any(weight < 0 for _, weight in network):
        return "the monotone Winnow needs a comparator with no negative output weight"
    if not is_in_box(network, settings):
        return "with C = 0 no block holds a node whose bias is positive"
    return ""


def unmet_separation(activations: Sequence[fmpq], settings: Settings) -> str:
    """Why Winnow's constants do not apply to a comparator with these z*, or nothing."""
    if isinstance(settings.rule, Winnow):
        for trial, z in enumerate(activations, 1):
            if abs(z - 1) < settings.delta:
                return f"on trial {trial} the comparator's sum, {brief(z)}, is within δ of 1"
    return ""
