"""The best network that we can fit to a sequence, and how much better any other can be.

A lower bound holds whatever search chose its numbers. Put a price g on each pattern. Any network's
loss is Σ [loss(z) − g·z] + g·z. Each term of the first sum is at least its least value over z. And
z is Σ uⱼhⱼ, so g·z ≥ −U·max |g·hⱼ| over all nodes j.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.counting import cell_count
from exactdepth2.geometry.vectors import Vector
from exactdepth2.geometry.weights import integer_weights, outputs_match
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.memory import require_room_for_numpy
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Network
from exactdepth2.precision import ONE, ZERO


class Functions(NamedTuple):
    """One function for each cell of one projection."""

    inputs: tuple[int, ...]
    points: dict[Vector, int]
    """The distinct projected patterns, each with its bit in a label."""
    weights: dict[int, Vector]
    """An integer weight vector for each label, tested on every point."""
    cells: int
    """How many functions there are, counted apart. None is missing if `weights` has as many."""


class IntegerWeights(NamedTuple):
    """What was found for Lemma 3.3, over the cells of all patterns and all projections."""

    cells: int
    vectors: Sequence[Sequence[Vector]]
    """By projection: for each cell that was given one, a vector with its output on each pattern."""

    @property
    def cells_with_weights(self) -> int:
        return sum(map(len, self.vectors))

    @property
    def largest(self) -> int:
        return max(map(abs, chain.from_iterable(chain.from_iterable(self.vectors))), default=0)


def functions_of(inputs: tuple[int, ...], arrangement: Arrangement) -> Functions:
    points, weights = arrangement.points, integer_weights(arrangement)
    if not outputs_match(points, weights):
        weights = {label: c for label, c in weights.items() if outputs_match(points, {label: c})}
    return Functions(inputs, points, weights, cell_count(points))


def integer_weights_of(functions: Sequence[Functions]) -> IntegerWeights | None:
    if not functions:
        return None
    vectors = [list(projection.weights.values()) for projection in functions]
    return IntegerWeights(sum(projection.cells for projection in functions), vectors)


Labels: TypeAlias = dict[fmpq, fmpq]
"""The mass of each label that one pattern has."""


class Proof(NamedTuple):
    """Why no network has less than some loss. The distinct patterns are numbered as they appear."""

    dual: Sequence[fmpq] = ()
    """For a matching loss, the z at which its derivative is the price; for Winnow, the price."""
    conflicts: Sequence[dict[int, int]] = ()
    """For Winnow: prices on a few patterns, which show that no network puts them all on the sides
    of 1 that the prices' signs give."""


class Fit(NamedTuple):
    """L_opt is between `lower` and the loss of `network`."""

    network: Network
    lower: fmpq
    proof: Proof = Proof()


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
    require_room_for_numpy()
    # These load NumPy, which would double the start-up time of every command.
    from exactdepth2.proof.searches.convex import fit_convex
    from exactdepth2.proof.searches.discrete import fit_discrete
    from exactdepth2.proof.searches.outputs import GateOutputs, WireOutputs

    if not examples:
        return Fit([], ZERO)
    rows: dict[Pattern, Labels] = {}
    for (x, y), mass in zip(examples, masses or [ONE] * len(examples), strict=True):
        row = rows.setdefault(x, {})
        row[y] = row.get(y, ZERO) + mass
    patterns, labels = list(rows), list(rows.values())
    outputs = WireOutputs(patterns) if settings.neuron else GateOutputs(patterns, functions)
    if settings.rule.transfer.slope is None:
        weights, lower, proof = fit_discrete(settings, outputs, labels)
    else:
        weights, lower, proof = fit_convex(settings.rule.transfer, settings.U, outputs, labels)
    if any(len(projection.weights) != projection.cells for projection in functions):
        lower = ZERO  # it was found for some of the hidden nodes only
    return Fit([(outputs.node(j), u) for j, u in sorted(weights.items()) if u], lower, proof)
