"""The adversary's game, which it plays greedily against a copy of the learner in floats.

A target's hidden nodes lie in tiny cells. The learner starts with almost no weight on such a node,
so it has far to go. docs/proofs.md says why each shape of target is needed.

A trial's *excess* is L(y, ŷ) − (b/a)·L(y, y*), and Theorem 3.2 bounds the sum of these. The
learner can make only so much progress towards the target, so each trial takes the example with the
most excess for its progress. Nothing here is trusted: `check` judges the sequence afresh.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import floor, log, log10
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from exactdepth2 import limits
from exactdepth2.geometry.cells import arrange, sorted_cells
from exactdepth2.geometry.vectors import Vector, dot
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.paper.networks import Gate, Network, weighted_sum
from exactdepth2.paper.transfers import THRESHOLD, TransferFunction
from exactdepth2.precision import ONE, ZERO, precision
from exactdepth2.progress import track
from exactdepth2.proof.searches.outputs import Floats

# These two keep a search to seconds.
_MOST_CELLS = 10_000
_MOST_NODES = 8


class Target(NamedTuple):
    network: Network
    points: list[Vector]
    """The patterns that the adversary may show."""
    step: fmpq
    """How much one hidden node changes the weighted sum."""


def thin_cell(
    d: int, P: int, pairs: int = 2, heights: Sequence[int] = (0, 1)
) -> tuple[Vector, list[Vector]]:
    """A node's weights, and points at these `heights` over it. It fires at heights of 1 or more.

    Its weights are powers of a base near 2P/(pairs − 1), so it passes between `pairs` pairs of
    neighbours in each direction. The defaults pin it down to a share of about P^−d(d+1).

    >>> thin_cell(1, 10)
    ((10, -1), [(10,), (9,)])
    >>> thin_cell(2, 10)
    ((181, -19, -1), [(10, -9), (9, 10), (10, -10), (9, 9)])
    """
    base, corner = (2 * P - 1) // (pairs - 1), (P, *[1 - P] * (d - 1))
    slopes = [base**power for power in reversed(range(d))]
    points = []
    for height, moves in product(heights, product(range(pairs), repeat=d - 1)):
        # Taking 1 from an input and adding the base to the next keeps the height.
        changes = zip(corner, (*moves, height), (0, *moves), strict=True)
        points.append(tuple(x - taken + base * added for x, taken, added in changes))
    return (dot(slopes, corner), *(-slope for slope in slopes)), points


def targets(settings: Settings) -> Iterator[Target]:
    """A few that suit the rule. The first is the simplest, and no other has too many cells."""
    first, *others = _for_winnow(settings) if settings.rule.delta else _for_a_gradient(settings)
    yield first
    yield from (t for t in others if most_cells(settings.d, len(t.points)) <= _MOST_CELLS)


def _for_a_gradient(settings: Settings) -> Iterator[Target]:
    """More nodes make smaller steps, which keep a bounded transfer away from its flat ends."""
    for nodes, is_centred in product((1, 2, 4), (False, True)):
        yield _stripes(settings, *thin_cell(settings.d, settings.P), nodes, is_centred)


def _for_winnow(settings: Settings) -> Iterator[Target]:
    """Steps of 2 are the least that stay separated. Further points keep Winnow making mistakes."""
    d, P = settings.d, settings.P
    most = min(_MOST_NODES, int((settings.U / 2).floor()))
    if d == 1:
        ladders = [{2 * P // ratio**i for i in range(P.bit_length())} for ratio in (2, 4)]
        cells = [thin_cell(d, P, heights=sorted({0, 1, *ladder})) for ladder in [set(), *ladders]]
    else:
        cells = [thin_cell(d, P, pairs) for pairs in (2, 4, 6, 8) if pairs <= 2 * P]
    for nodes, cell in product(sorted({1, (most + 1) // 2, most}), cells):
        yield _stripes(settings, *cell, nodes, is_centred=False)


def _stripes(
    settings: Settings, weights: Vector, points: list[Vector], nodes: int, is_centred: bool
) -> Target:
    """Copies of a node and its points, each moved by 1 along the first input, in alternating signs.

    The weighted sum is then 0 or one step, or if `is_centred`, half a step either side of 0.
    """
    inputs, step = tuple(range(settings.d)), settings.U / nodes
    bias, *slopes = weights
    network: Network = [
        (Gate(inputs, (bias + i * slopes[0], *slopes)), (-1) ** i * step) for i in range(nodes)
    ]
    if is_centred:
        complement = Gate(inputs, (1 - bias, *(-slope for slope in slopes)))
        network[:1] = [(network[0][0], step / 2), (complement, -step / 2)]
    zeros = (0,) * (settings.N - settings.d)
    moved = dict.fromkeys((x - i, *rest, *zeros) for i in range(nodes) for x, *rest in points)
    return Target(network, [x for x in moved if max(map(abs, x)) <= settings.P], step)


_TOLL = 1e-3
"""Added to each trial's progress, or the best trials would be tiny and endless."""


class Game(NamedTuple):
    target: Target
    examples: list[Example]
    excess: float


def costliest(settings: Settings) -> Game:
    tried = track(list(targets(settings)), "Searching")
    games = (play(settings, target, limits.ADVERSARY_TRIALS) for target in tried)
    return max(games, key=lambda game: game.excess)


@precision(64)
def play(settings: Settings, target: Target, most_trials: int) -> Game:
    """Until the best example is a tenth as good as the first was, or for `most_trials`."""
    rule, U, transfer = settings.rule, float(settings.U), settings.rule.transfer
    assert rule.constants
    multiple = float(rule.constants.b / rule.constants.a)
    eta = log(float(rule.rate)) if rule.is_mistake_driven else float(rule.rate)
    toll = _TOLL * (float(target.step) / U) ** 2
    patterns = [tuple(map(fmpq, point)) for point in target.points]
    labels = [ZERO, ONE] if rule.is_mistake_driven else _labels(transfer, target.step)
    sums = [weighted_sum(target.network, x) for x in patterns]

    # Below, a row is a point and a column is a label.
    y, z_star = np.array(list(map(float, labels))), np.array([[float(z)] for z in sums])
    target_loss = np.array([[float(transfer.L(label, z)) for label in labels] for z in sums])
    _, target_at_0, target_at_1 = _responses(transfer, z_star)
    outputs, log_volumes = _blocks(settings, target.points)
    log_weights = np.array([log_volumes, log_volumes])

    examples: list[Example] = []
    total = worthwhile = 0.0
    while len(examples) < most_trials:
        weights = np.exp(log_weights - log_weights.max())
        # Not BLAS, whose sums may depend on its threads.
        plus, minus = np.einsum("sb,pb->sp", weights, outputs)[..., None] / weights.sum()
        y_hat, at_0, at_1 = _responses(transfer, U * (plus - minus))
        # The difference of two losses is linear in the label.
        regret = (1 - y) * (at_0 - target_at_0) + y * (at_1 - target_at_1)
        excess = regret - (multiple - 1) * target_loss
        exponent = eta * (y - y_hat)
        normaliser = 1 + plus * np.expm1(exponent) + minus * np.expm1(-exponent)
        progress = exponent * z_star / U - np.log(normaliser)
        worth = excess / (np.maximum(progress, 0) + toll)
        point, label = divmod(int(worth.argmax()), len(labels))
        if worth[point, label] <= worthwhile:
            break
        worthwhile = worthwhile or worth[point, label] / 10
        examples.append(Example(patterns[point], labels[label]))
        total += excess[point, label]
        log_weights += exponent[point, label] * np.outer((1, -1), outputs[point])
    return Game(target, examples, total)


def _labels(transfer: TransferFunction, step: fmpq) -> list[fmpq]:
    """Short decimals, near φ of weighted sums up to three steps either side of 0."""
    unit = fmpq(10) ** (min(0, floor(log10(float(step)))) - 4)
    outputs = (float(transfer.phi(step * i / 40) / unit) for i in range(-120, 121))
    return [units * unit for units in sorted(set(map(round, outputs)))]


def _responses(transfer: TransferFunction, sums: Floats) -> Floats:
    """φ(z), and its losses for the labels 0 and 1. Each is a column, as `sums` is."""
    if transfer is THRESHOLD:  # floats can do this themselves, and much faster
        return np.array([sums >= 1, sums >= 1, sums < 1], dtype=float)
    rows = [(transfer.phi(z), transfer.L(ZERO, z), transfer.L(ONE, z)) for z in map(arb, sums.flat)]
    return np.array([list(map(float, row)) for row in rows]).T[..., None]


def _blocks(settings: Settings, points: Sequence[Vector]) -> tuple[Floats, list[float]]:
    """Each point's outputs on the blocks of all the points, and the logarithms of their volumes."""
    volumes: dict[str, fmpq] = {}
    views = Counter(tuple(tuple(x[i] for i in p) for x in points) for p in settings.projections)
    for view, projections in views.items():
        for label, cell in sorted_cells(arrange(view, settings.C)):
            volumes[label] = volumes.get(label, ZERO) + projections * cell.volume
    outputs = np.array([list(map(float, column)) for column in zip(*volumes, strict=True)])
    return outputs, [float(arb(volume).log()) for volume in volumes.values()]
