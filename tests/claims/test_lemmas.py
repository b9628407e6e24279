"""The lemmas' figures. Their slack is so great that a verdict alone would hide a wrong one."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from exactdepth2 import cells, check
from exactdepth2.arithmetic.numbers import fraction, rational
from exactdepth2.engine.projection import Projection
from exactdepth2.engine.recording import take_census
from exactdepth2.paper.lemmas import lemma_3_5
from exactdepth2.searches import functions


def test_lemma_3_3_sets_the_largest_weight_of_any_projection_against_the_box(monkeypatch):
    weights = iter([-7, 3])
    monkeypatch.setattr(functions, "integer_weights", lambda _: {0: (0, 1), 1: (2, next(weights))})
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
    found, _ = take_census(projection, rational(bound))
    assert [tuple(map(fraction, census)) for census in found] == expected
