"""Definition 3.1's networks, and single neurons: what a learner is compared with."""

from collections import defaultdict
from typing import NamedTuple, TypeAlias

from .algorithm import LearningRule, Pattern
from .reals import Rational, total


class Gate(NamedTuple):
    """A hidden node on one projection, with integer weights. It fires when c₀ + Σcᵢxᵢ ≥ ½."""

    inputs: tuple[int, ...]
    weights: tuple[int, ...]

    def __call__(self, x: Pattern) -> int:
        height = self.weights[0]
        for c, i in zip(self.weights[1:], self.inputs, strict=True):
            height += c * x[i]
        return int(2 * height >= 1)


class Wire(NamedTuple):
    """One input of a single neuron."""

    input: int

    def __call__(self, x: Pattern) -> Rational:
        return x[self.input]


Node: TypeAlias = Gate | Wire
Network: TypeAlias = list[tuple[Node, Rational]]
"""What feeds the output node, each with its output weight u."""


class SignedNode(NamedTuple):
    """A node's place in u⁺ and w⁺ (`sign` is 0), or in u⁻ and w⁻ (`sign` is 1)."""

    node: Node
    sign: int


def weighted_sum(network: Network, x: Pattern) -> Rational:
    """z*, of which the network's output y* is φ(z*)."""
    return total(u * node(x) for node, u in network)


def norm(network: Network) -> Rational:
    return total(abs(u) for _, u in network)


def expansion(network: Network, rule: LearningRule, spare: Node) -> dict[SignedNode, Rational]:
    """Section 3.3's u⁺ and u⁻, without their zeros.

    For normalised weights the proof needs u = U·(u⁺ − u⁻), with u⁺ and u⁻ summing to 1. If they sum
    to less, we add half the difference to each, on the `spare` node, where the two cancel.
    """
    parts: defaultdict[SignedNode, Rational] = defaultdict(int)
    for node, u in network:
        parts[SignedNode(node, int(u < 0))] += abs(u) / (rule.U if rule.is_normalised else 1)
    for sign in (0, 1) if rule.is_normalised else ():
        parts[SignedNode(spare, sign)] += (1 - norm(network) / rule.U) / 2
    return {place: parts[place] for place in sorted(parts) if parts[place]}
