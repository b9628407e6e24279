"""Lower bounds on L_opt, which hold whatever search chose the numbers that they are given.

Put a price g on each pattern. Any network's loss is Σ [loss(z) − g·z] + g·z. Each term of the first
sum is at least its least value over z. And z is Σ uⱼhⱼ, so g·z ≥ −U·max |g·hⱼ| over all nodes j.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.reals import Rational, Real, total
from exactdepth2.paper.transfers import TransferFunction

Labels: TypeAlias = dict[Rational, Rational]
"""The mass of each label that one pattern has."""
LargestScore: TypeAlias = Callable[[Sequence[Real]], Real]
"""From a price for each pattern, max |g·hⱼ| or more."""


class Proof(NamedTuple):
    """Why no network has less than some loss. Patterns are numbered as in `by_pattern`."""

    dual: Sequence[Rational] = ()
    """The `anchor` of `tangent_bound`, or for Winnow the `prices` of `priced_bound`."""
    conflicts: Sequence[dict[int, int]] = ()
    """For Winnow: prices on a few patterns, which show that no network puts them all on the sides
    of 1 that the prices' signs give."""


def by_pattern(
    examples: Iterable[tuple[Pattern, Rational]], masses: Iterable[Rational]
) -> dict[Pattern, Labels]:
    """The distinct patterns, in the order in which they first appear."""
    found: dict[Pattern, Labels] = {}
    for (x, y), mass in zip(examples, masses, strict=True):
        row = found.setdefault(x, {})
        row[y] = row.get(y, 0) + mass
    return found


def tangent_bound(
    transfer: TransferFunction,
    U: Rational,
    labels: Sequence[Labels],
    anchor: Sequence[Rational],
    largest_score: LargestScore,
) -> Real:
    """A matching loss is convex. With its derivative at `anchor` as g, each least term is there."""
    terms, prices = [], []
    for row, z in zip(labels, anchor, strict=True):
        output = transfer.phi(z)
        g = transfer.loss_multiple * total(mass * (output - y) for y, mass in row.items())
        terms.append(total(mass * transfer.L(y, z) for y, mass in row.items()) - g * z)
        prices.append(g)
    return total(terms) - U * largest_score(prices)


def priced_bound(
    U: Rational,
    delta: Rational,
    labels: Sequence[Labels],
    prices: Sequence[Rational],
    largest_score: LargestScore,
) -> Rational:
    """Winnow's loss is constant on either side of the gap, so each least term is at an end."""
    ends = [(0, -U), (0, min(U, 1 - delta))] + [(1, 1 + delta), (1, U)] * (1 + delta <= U)
    terms = (
        min(sum(mass for y, mass in row.items() if y != side) - g * z for side, z in ends)
        for row, g in zip(labels, prices, strict=True)
    )
    return sum(terms) - U * largest_score(prices)
