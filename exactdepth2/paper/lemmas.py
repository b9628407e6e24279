"""Lemmas 3.3 to 3.5, about the polyhedra of one projection."""

from math import comb

from .inequalities import Inequality
from .reals import Rational, ratio


def paper_box(d: int, P: int) -> int:
    """Lemma 3.3's C."""
    return int((8 * P * d) ** (3 * d))


def lemma_3_3(largest_weight: int, d: int, P: int) -> Inequality:
    """Every threshold function on {−P, …, P}^d has integer weights of size at most C."""
    return Inequality(ratio(largest_weight), "≤", ratio(paper_box(d, P)))


def least_volume(d: int, P: int) -> Rational:
    return ratio(1, ((d + 1) * P) ** (d + 1))


def lemma_3_4(vol: Rational, d: int, P: int) -> Inequality:
    """For a polyhedron that holds a point with integer coordinates."""
    return Inequality(vol, "≥", least_volume(d, P))


def lemma_3_5(polyhedra: int, t: int, dimension: int) -> Inequality:
    """For the polyhedra that t hyperplanes make. The paper's further step to t^d is false (E9)."""
    return Inequality(ratio(polyhedra), "≤", ratio(sum(comb(t, i) for i in range(dimension + 1))))


def most_cells(d: int, t: int) -> int:
    """A sharper count for t patterns, whose hyperplanes all pass through (½, 0, …, 0)."""
    return 2 * sum(comb(t - 1, i) for i in range(d + 1)) if t else 1
