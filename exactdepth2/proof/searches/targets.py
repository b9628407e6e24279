"""Target networks whose hidden nodes lie in tiny cells, and points that tell them from all others.

The learner starts with almost no weight on such a node, so it has far to go. docs/proofs.md says
why each shape below is needed.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from flint import fmpq

from exactdepth2.geometry.vectors import Vector, dot
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.paper.networks import Gate, Network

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
