import json
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import arrange, most_blocks
from exactdepth2.geometry.counting import count_cells
from exactdepth2.learn.cells import cells
from exactdepth2.paper.lemmas import most_cells

CASES = sorted((Path(__file__).parents[1] / "data" / "cells").glob("*.json"))


@st.composite
def point_lists(draw):
    d = draw(st.integers(1, 4))
    P = draw(st.sampled_from([1, 2, 7, 10**30]))
    point = st.tuples(*[st.integers(-P, P)] * d)
    return draw(st.lists(point, min_size=1, max_size=[12, 7, 5, 4][d - 1]))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_cells_match_ppl_and_normaliz(path):
    case = json.loads(path.read_text())
    expected = {label: Fraction(volume) for label, volume in case["cells"].items()}
    assert cells(case["points"], range=case["P"], box=case["C"]) == expected


@pytest.mark.parametrize(("n", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_threshold_functions_on_the_cube_are_oeis_a000609(n, count):
    assert len(arrange(list(product((0, 1), repeat=n)), 1)) == count


@pytest.mark.parametrize(("n", "count"), list(enumerate([2, 14, 58, 174, 402, 838, 1498], 1)))
def test_threshold_functions_on_the_grid_are_oeis_a114146(n, count):
    assert len(arrange(list(product(range(n), repeat=2)), 1)) == count


def test_redundant_constraints_make_no_flat_cell():
    volumes = cells([(0, 0), (1, 1), (2, 2), (1, 1)])
    assert len(volumes) == 6
    assert min(volumes.values()) > 0


def test_nearly_parallel_hyperplanes_are_told_apart():
    assert len(cells([(0, 0), (10**9, 10**9 + 1), (10**9 + 1, 10**9 + 2)])) == 8


@given(point_lists(), st.sampled_from([0, 1, 5, 10**40]))
def test_volumes_are_positive_fill_the_box_and_ignore_a_change_of_sign(points, C):
    volumes = cells(points, box=C)
    d = len(points[0])
    assert min(volumes.values()) > 0
    assert sum(volumes.values()) == (2 * C + 1) ** (d + 1)
    assert len(volumes) <= most_cells(d, len(set(points)))
    assert cells([[-entry for entry in point] for point in points], box=C) == volumes


@given(point_lists(), st.sampled_from([0, 1, None]))
def test_the_order_of_points_only_permutes_labels(points, C):
    backwards = cells(points[::-1], box=C)
    assert {label[::-1]: volume for label, volume in backwards.items()} == cells(points, box=C)


def test_a_plan_changes_nothing():
    arrangement = Arrangement(2, 1)
    arrangement.add((0, 0))
    arrangement.plan((1, 1))
    assert (len(arrangement), list(arrangement.points)) == (2, [(0, 0)])


@pytest.mark.parametrize("order", [lambda i: i, lambda i: -i, lambda i: (-1) ** i * (600 - i)])
def test_the_tree_stays_shallow_on_sorted_inputs(order):
    arrangement = arrange([(order(i),) for i in range(500)], 1)
    assert len(arrangement) == 1000
    assert max(len(cut.crossed) for cut in arrangement.history) < 80


@pytest.mark.parametrize(
    ("points", "settings", "cause"),
    [
        ([], {}, "at least one pattern"),
        ([[1], [1, 2]], {}, "2 inputs, not 1"),
        ([[]], {}, "at least one input"),
        ([[0]], {"range": 0}, "at least 1"),
        ([[-3]], {"range": 2}, "raise the range"),
        ([["1/2"]], {}, "integer"),
        (["12"], {}, "list"),
        ([[3]], {"range": 2}, "raise the range"),
        ([[3]], {"box": -1}, "at least 0"),
    ],
)
def test_bad_points_are_refused(points, settings, cause):
    with pytest.raises(InputError, match=cause):
        cells(points, **settings)


def test_limits():
    with pytest.raises(LimitError, match="d = 40"):
        cells([[0] * 40])
    with pytest.raises(LimitError, match="more than 3 blocks"):
        cells([[0], [1]], max_blocks=3)
    assert len(arrange([(0,) * 7], 0)) == 1


def test_the_box_with_c_0_needs_room_only_for_the_cells_that_it_has():
    assert len(cells([[1], [-1]], box=0, max_blocks=3)) == 3  # no node fires on both
    with pytest.raises(LimitError, match="more than 2 blocks"):
        cells([[1], [-1]], box=0, max_blocks=2)


@given(point_lists())
def test_counting_agrees_with_cutting(points):
    assert sum(found for found, _ in count_cells(points)) == len(arrange(points, 1))


def test_the_5_cube_has_the_published_count():
    assert sum(found for found, _ in count_cells(product((0, 1), repeat=5))) == 94_572


def test_counting_refuses_only_what_cannot_fit():
    grid = list(product(range(3), repeat=2))
    assert most_blocks([grid, grid], 2, max_blocks=2 * 58) == 2 * 74
    with pytest.raises(LimitError):
        most_blocks([grid, grid], 2, max_blocks=2 * 58 - 1)
