"""The lemmas' figures. Their slack is so great that a verdict alone would hide a wrong one."""

from fractions import Fraction
from itertools import product
from math import log
from random import Random

import pytest

from exactdepth2 import cells, check, weights
from exactdepth2.geometry.weights import cramer_bound
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.paper.lemmas import least_volume, lemma_3_5
from exactdepth2.proof.searches import fit
from exactdepth2.proof.searches.game import thin_cell
from exactdepth2.rationals import fraction, rational


def test_lemma_3_3_sets_the_largest_weight_of_any_projection_against_the_box(monkeypatch):
    weights = iter([-7, 3])
    monkeypatch.setattr(fit, "integer_weights", lambda _: {0: (0, 1), 1: (2, next(weights))})
    claim = check([[0, 0]], [1], fan_in=1, range=5).claims["lemma-3.3"]
    assert (claim.least_slack, claim.ratio, claim.checked) == (40**3 - 7, Fraction(40**3, 7), 1)


@pytest.mark.parametrize(
    ("xs", "d", "smallest"),
    [
        ([[0, 0], [0, 1]], 1, 1),  # docs/algorithm.md cuts the second input's box by hand
        ([[0, 0]], 2, 9),
    ],
)
def test_lemma_3_4_sets_the_smallest_block_of_any_projection_against_its_bound(xs, d, smallest):
    claim = check(xs, [0] * len(xs), fan_in=d, range=5, box=1).claims["lemma-3.4"]
    assert claim.least_slack == smallest - Fraction(1, (5 * (d + 1)) ** (d + 1))


def test_lemma_3_5_allows_three_lines_seven_blocks_in_the_plane():
    assert lemma_3_5(6, 3, 2) == (6, "≤", 7)
    claim = check([[0, 0], [1, 0], [2, 0]], [0] * 3, fan_in=1).claims["lemma-3.5"]
    assert claim.ratio == Fraction(7, 6)  # three lines through one point make six


def test_the_smallest_block_is_named():
    report = check([[0, 0], [0, 1]], [0, 0], fan_in=1, box=1)  # cut by hand in docs/algorithm.md
    assert report.smallest_block == {"volume": 1, "inputs": (1,), "label": "10"}
    assert report.claims["lemma-3.4"].ratio == 4


def test_only_the_trials_that_cut_a_box_count_for_the_geometry():
    def counts(ys):
        claims = check([[1], [2], [3]], ys, transfer="threshold").claims
        return {claims[name].checked for name in ("lemma-3.4", "lemma-3.5", "volumes")}

    assert (counts([0, 0, 0]), counts([0, 1, 0])) == ({0}, {1})


@pytest.mark.parametrize("multiple", [1, 2, 10**9])
@pytest.mark.parametrize("seed", range(4))
def test_the_census_exempts_only_small_blocks_that_hold_no_integer_point(seed, multiple):
    points = Random(seed).choices(list(product(range(-4, 5), repeat=2)), k=5)
    bound = multiple * min(cells(points, box=1).values())
    projection = Projection((0, 1), 1)
    expected, bounded = [], []
    for t, point in enumerate(points, 1):
        projection.prepare(point)
        volumes = cells(points[:t], box=1)
        held = {
            "".join(str(int(c + a * x + b * y > 0)) for x, y in points[:t])
            for c, a, b in product((-1, 0, 1), repeat=3)
        }
        bounded += [v for label, v in volumes.items() if label in held or v >= bound]
        expected.append((len(volumes), 27, 27, min(volumes.values()), min(bounded)))
    found, _ = projection.census(rational(bound))
    assert [tuple(map(fraction, census)) for (census,) in found] == expected


def extreme_points(d, P):
    """Those of docs/proofs.md."""
    return [(P - 1,), (P,)] if d == 1 else [(P, -P), (P, 1 - P), (P - 1, P), (P - 1, P - 1)]


def extreme_share(d, P):
    """As C grows, for P ≥ 2 and P ≥ 3. The cell is a pyramid of height C on the wall c₀ = C.

    For d = 1 its base runs from c₁ = −C/(P−1) to −C/P. For d = 2 the base has four corners, where
    two of the points' lines meet; the shoelace formula gives its area.
    """
    if d == 1:
        return (Fraction(1, P - 1) - Fraction(1, P)) / 2 / 2**2
    a, b, c, e = extreme_points(d, P)
    corners = [
        (Fraction(y - v, x * v - y * u), Fraction(u - x, x * v - y * u))
        for (x, y), (u, v) in [(a, c), (c, b), (b, e), (e, a)]
    ]
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    return abs(sum(x * v - y * u for (x, y), (u, v) in edges)) / 2 / 3 / 2**3


def smallest_share(points, **box):
    volumes = cells(points, **box).values()
    return min(volumes) / sum(volumes)


def largest_least_weight(points):
    return max(abs(c) for node in weights(points, minimal=True).values() for c in node)


def grid(d, P):
    return list(product(range(-P, P + 1), repeat=d))


@pytest.mark.parametrize("P", [3, 4, 1000, 10**12])
@pytest.mark.parametrize("d", [1, 2])
def test_the_extreme_points_have_the_share_and_the_weights_in_the_docs(d, P):
    points, C = extreme_points(d, P), (8 * P * d) ** (3 * d)
    assert set(thin_cell(d, P)[1]) == set(points)
    stated = 8 * P * (P - 1) if d == 1 else 96 * (P * (P - 1)) ** 2 * (2 * P * P - 2 * P + 1)
    assert extreme_share(d, P) == Fraction(1, stated)
    assert abs(smallest_share(points) * stated - 1) < Fraction(d + 1, C)
    assert largest_least_weight(points) == (P if d == 1 else 2 * P * P - P + 1) < cramer_bound(d, P)


@pytest.mark.parametrize(("d", "P"), [(1, 2), (1, 50), (2, 2), (2, 3), (2, 4)])
def test_the_whole_grid_has_no_smaller_cell_than_the_extreme_points(d, P):
    assert smallest_share(grid(d, P)) == smallest_share(extreme_points(d, P))


@pytest.mark.parametrize(("d", "P", "weight"), [(1, 2, 2), (1, 50, 50), (2, 1, 2), (2, 2, 7)])
def test_the_whole_grid_needs_no_larger_weight_than_the_extreme_points(d, P, weight):
    assert largest_least_weight(grid(d, P)) == largest_least_weight(extreme_points(d, P)) == weight


@pytest.mark.parametrize("C", [0, 1, 7, None])
@pytest.mark.parametrize(("d", "P"), [(1, 1), (1, 10**12), (2, 1), (2, 2), (2, 10**6), (3, 1000)])
def test_the_lemmas_and_the_cone_bound_hold_on_the_extreme_points(d, P, C):
    points = thin_cell(d, P)[1]
    report = check(points, [0] * len(points), fan_in=d, box=C)
    assert {report.claims[name].verdict for name in ("lemma-3.3", "lemma-3.4")} == {"holds"}
    assert 2 / smallest_share(points, box=C) <= (16 * d * d * P) ** (2 * d * d)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_thin_cell_shrinks_as_p_to_the_power_d_times_d_plus_1(d):
    """So at d = 1 the cone bound's power of P, 2d², cannot be lowered."""
    larger, smaller = (smallest_share(thin_cell(d, P)[1]) for P in (10**6, 10**7))
    assert log(larger / smaller, 10) == pytest.approx(d * (d + 1), abs=1e-4)


@pytest.mark.parametrize(
    ("d", "volume", "ratio"), [(1, Fraction(3, 4), 3), (2, Fraction(1, 2), Fraction(27, 2))]
)
def test_lemma_3_4_comes_near_only_in_a_tiny_box(d, volume, ratio):
    """With C = 0 the one integer point is in the cell c₀ + Σ|cᵢ| < ½. Its volume is by hand."""
    points = grid(d, 1)
    assert cells(points, box=0)["0" * len(points)] == volume == ratio * least_volume(d, 1)
    points = extreme_points(d, 1000)
    assert check(points, [0] * len(points), fan_in=d).claims["lemma-3.4"].ratio.lower > 10**23
