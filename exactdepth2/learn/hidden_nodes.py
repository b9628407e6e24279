"""What a learner has learnt: its heaviest hidden nodes, as inequalities.

Blocks that have agreed on every pattern so far are one node here, whatever their projection. So
are those with the opposite outputs, since weight w on "not f" is weight −w on f and a constant.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2.data.table import least_power_of_ten
from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import InputError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.geometry.lattice import integer_point, smallest_weights
from exactdepth2.geometry.weights import cramer_bound
from exactdepth2.learn.engine.experts import Expert
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.reals import Real, total
from exactdepth2.rationals import integer, json_integer, text

_RANKING_DIGITS = 12
"""Weights that agree to so many places count as equal, as no ball can show an exact tie."""
_OPPOSITE = str.maketrans("01", "10")


@dataclass(frozen=True)
class HiddenNode:
    """It fires when c₀ + Σcᵢxᵢ ≥ ½, for the `weights` c and the scaled `inputs` x.

    `inequality` says so in the table's names and units. Firing adds `output` to the sum z.
    `share` is the part of the learner's whole weight that the node's blocks hold.
    """

    inequality: str
    output: Enclosure
    share: Enclosure
    inputs: tuple[int, ...]
    weights: tuple[int, ...]

    def __str__(self) -> str:
        return self.inequality

    def to_dict(self) -> dict[str, object]:
        """As in a network."""
        weights = list(map(json_integer, self.weights))
        return {"inputs": list(self.inputs), "weights": weights, "output": str(self.output)}


def share_of(nodes: Iterable[HiddenNode]) -> Enclosure:
    return sum((node.share for node in nodes), enclose(fmpq(0), 0))


def read_node_count(k: object, is_neuron: bool) -> int:
    if is_neuron:
        raise InputError("a single neuron has no hidden nodes")
    return integer(k, "the number of nodes", least=1)


class _Candidate(NamedTuple):
    rank: Fraction
    label: str
    net: Real
    """Total weight for the label, less that for its opposite."""
    blocks: list[Expert]


def heaviest_nodes(
    k: int,
    blocks: Iterable[Expert],
    whole: Real,
    patterns: Sequence[Pattern],
    ys: Iterable[fmpq],
    settings: Settings,
    names: Sequence[str],
    scale: fmpq,
) -> list[HiddenNode]:
    """`blocks` have total weights, which sum to `whole`, and are labelled by `patterns`.

    For Winnow those are its mistakes, and `ys` has their right answers.
    """
    alike: defaultdict[str, list[Expert]] = defaultdict(list)
    for B in blocks:
        if "0" in B.label and "1" in B.label:  # a constant says nothing about the inputs
            alike[min(B.label, B.label.translate(_OPPOSITE))].append(B)
    candidates = [_candidate(label, group, settings) for label, group in alike.items()]
    candidates = sorted((c for c in candidates if c.rank), key=lambda c: (-c.rank, c.label))
    if settings.rule.is_mistake_driven and len({v for x in patterns for v in x}) == 2:
        terms = _terms(candidates, "".join(map(str, ys)))
        candidates = terms + [c for c in candidates[:k] if c not in terms]
    gain, nodes = settings.U if settings.rule.is_normalised else 1, []
    for _, label, net, group in candidates[:k]:
        gate = _simplest_gate(label, [B.inputs for B in group], patterns)
        held = total(abs(w) for B in group for w in B.growths)
        output = _rounded(gain * net, settings.digits)
        share = _rounded(held / whole, max(settings.digits, _RANKING_DIGITS))
        nodes.append(HiddenNode(_inequality(gate, names, scale), output, share, *gate))
    return nodes


def _candidate(label: str, group: list[Expert], settings: Settings) -> _Candidate:
    """Turned so that its net weight is positive."""
    net = total((B.growths[0] - B.growths[1]) * (1 if B.label == label else -1) for B in group)
    size = net * max(1, settings.U) if settings.rule.is_normalised else net
    if settings.rule.is_mistake_driven:
        # Winnow stops learning once it is right, while large blocks may still outweigh the small
        # ones that it has promoted most. So it is asked for weight per unit of volume.
        size = size * settings.whole_volume / total(B.volume for B in group)
    if (rank := _rank(size)) < 0:
        return _Candidate(-rank, label.translate(_OPPOSITE), -net, group)
    return _Candidate(rank, label, net, group)


def _terms(candidates: list[_Candidate], ys: str) -> list[_Candidate]:
    """A DNF that is right on all Winnow's mistakes, if there is one. A bit stands for a mistake.

    No term of a DNF is ever demoted, and each promotion is owed to some term. So of the nodes
    never demoted, take the one that fires on most of the promotions still left, and repeat.
    """
    if "0" not in ys:
        return []  # the constant 1 is right on them all
    promotions = int(ys, 2)
    undemoted = {bits: c for c in candidates if not (bits := int(c.label, 2)) & ~promotions}
    terms, left = [], promotions
    while left:
        best = max(undemoted, key=lambda bits: (bits & left).bit_count(), default=0)
        if not best & left:
            return []
        terms.append(undemoted[best])
        left &= ~best
    return terms


def _rank(size: Real) -> Fraction:
    """It grows with `size`, and does not depend on the working precision.

    The asinh keeps a huge size short, and a rational one from the middle of two decimals.
    """
    return enclose(arb(size).asinh(), _RANKING_DIGITS).midpoint


def _rounded(value: Real, digits: int) -> Enclosure:
    """The same whether a weight of Winnow's is known exactly or as a ball."""
    middle, half = round(enclose(value, digits).midpoint, digits), Fraction(1, 2 * 10**digits)
    return Enclosure(middle - half, middle + half, digits)


def _simplest_gate(
    label: str, projections: Iterable[tuple[int, ...]], patterns: Sequence[Pattern]
) -> Gate:
    """A node with this label, on the fewest inputs and then with the smallest weights."""
    subsets = {s for p in projections for n in range(len(p)) for s in combinations(p, n + 1)}
    for inputs in sorted(subsets, key=lambda subset: (len(subset), subset)):
        points = [tuple([int(x[i]) for i in inputs]) for x in patterns]
        outputs = dict(zip(points, label, strict=True))
        if "".join(outputs[point] for point in points) == label:
            points, bits = list(outputs), int("".join(outputs.values())[::-1], 2)
            if integer_point(points, bits, cramer_bound(len(inputs), input_range(points))):
                return Gate(inputs, smallest_weights(points, bits))
    raise AssertionError("a block's own projection has a node with its label")


def _inequality(gate: Gate, names: Sequence[str], scale: fmpq) -> str:
    """The scaled inputs are integers, so the node fires just when Σcᵢxᵢ ≥ 1 − c₀.

    >>> _inequality(Gate((0, 1), (-14, 2, -1)), ["a", "b"], fmpq(10))
    '2·a − b ≥ 1.5'
    """
    bias, *slopes = gate.weights
    terms = [(c, names[i]) for c, i in zip(slopes, gate.inputs, strict=True) if c]
    turn = 1 if terms[0][0] > 0 else -1  # so that the first term is positive
    left = " ".join(
        f"{'+' if c * turn > 0 else '−'} {name if abs(c) == 1 else f'{text(abs(c))}·{name}'}"
        for c, name in terms
    )
    relation, bound = "≥" if turn * scale > 0 else "≤", turn * (1 - bias) / scale
    power = least_power_of_ten([bound])
    right = str(enclose(bound, len(text(power)) - 1)) if power else text(bound)
    return f"{left.removeprefix('+ ')} {relation} {right.replace('-', '−')}"
