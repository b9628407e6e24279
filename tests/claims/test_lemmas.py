"""The lemmas' figures. Their slack is so great that a verdict alone would hide a wrong one."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest
from flint import fmpq

from exactdepth2 import cells, check
from exactdepth2.arithmetic.numbers import fraction, rational
from exactdepth2.claims.functions import Functions
from exactdepth2.claims.lemmas import Census, lemma_3_3, lemma_3_5, take_census
from exactdepth2.learning.projection import Projection
from exactdepth2.learning.settings import resolve


def test_lemma_3_3_sets_the_largest_weight_of_any_projection_against_the_box():
    functions = [
        Functions((i,), {(0,): 0}, {0: (0, 1), 1: (2, weight)}) for i, weight in enumerate([-7, 3])
    ]
    tally = lemma_3_3(functions, 1, resolve(2, {"fan_in": 1, "range": 5}))
    assert tally.claim(1, 6).least_slack == 40**3 - 7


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


@pytest.mark.parametrize(("blocks", "verdict"), [(7, "holds"), (8, "fails")])
def test_lemma_3_5_allows_three_lines_seven_blocks_in_each_projection(blocks, verdict):
    def census(count):
        return [Census(n, fmpq(1), fmpq(1), fmpq(1)) for n in (1, count)]

    by_trial = {2: census(2), 5: census(4), 9: census(blocks)}
    claim = lemma_3_5(by_trial, resolve(2, {"fan_in": 1, "range": 1})).claim(9, 6)
    assert (claim.verdict, claim.least_slack) == (verdict, 7 - blocks)


@pytest.mark.parametrize("multiple", [1, 2, 10**9])
@pytest.mark.parametrize("seed", range(4))
def test_the_census_exempts_only_small_blocks_that_hold_no_integer_point(seed, multiple):
    points = Random(seed).choices(list(product(range(-4, 5), repeat=2)), k=5)
    bound = multiple * min(cells(points, box=1).values())
    projection = Projection((0, 1), resolve(2, {"range": 4, "box": 1}))
    expected, bounded = [], []
    for t, point in enumerate(points, 1):
        projection.prepare(point)
        volumes = cells(points[:t], box=1)
        held = {
            "".join(str(int(c + a * x + b * y > 0)) for x, y in points[:t])
            for c, a, b in product((-1, 0, 1), repeat=3)
        }
        bounded += [v for label, v in volumes.items() if label in held or v >= bound]
        expected.append((len(volumes), 27, min(volumes.values()), min(bounded)))
    found = take_census(projection, rational(bound))
    assert [tuple(map(fraction, census)) for census in found] == expected
