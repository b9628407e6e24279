from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry import weights as module
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.weights import cramer_bound, integer_weights, outputs_match
from exactdepth2.learn.cells import cells, weights
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.progress import Watcher, watched_by
from tests.geometry.test_lattice import brute_force, label_of, largest


@st.composite
def point_sets(draw):
    d = draw(st.integers(1, 4))
    P = draw(st.sampled_from([1, 2, 7, 10**30]))
    point = st.tuples(*[st.integers(-P, P)] * d)
    return d, draw(st.lists(point, max_size=[12, 7, 5, 5][d - 1], unique=True))


@pytest.mark.parametrize("C", [0, 1, 10**40])
@given(case=point_sets(), tight=st.booleans())
@example(case=(2, []), tight=True)
@example(case=(2, [(0, 0)]), tight=True)
@example(case=(3, [(5, 0, 0), (5, 1, 2), (5, 2, 4), (5, 3, 6)]), tight=True)
@example(case=(3, [(1, 2, 0), (2, 4, 1), (3, 6, 0), (0, 0, 0)]), tight=True)
def test_each_cell_gets_weights_with_its_label_within_the_bound(C, case, tight):
    d, points = case
    arrangement = Arrangement(d, C)
    for point in points + points[:2]:
        arrangement.add(point)
    found = integer_weights(arrangement, tight=tight)
    assert found.keys() == {label for label, _ in arrangement.labelled_cells()}
    P = max([1, *map(largest, points)])
    for label, c in found.items():
        assert len(c) == d + 1
        assert label_of(c, points) == label
        assert largest(c) <= (cramer_bound(d, P) if tight else paper_box(d, P))
        assert C > 0 or c[0] <= 0
    assert outputs_match(points, found)


def test_the_cramer_bound_by_hand():
    # 2·7, ⌊√27·100⌋, 16·10^90 and ⌊√3125⌋.
    bounds = [cramer_bound(d, P) for d, P in [(1, 7), (2, 10), (3, 10**30), (4, 1)]]
    assert bounds == [14, 519, 16 * 10**90, 55]


def test_a_cell_whose_rays_sum_past_the_cramer_bound_is_searched():
    # Where all fire, the rays are this quadrilateral's sides: (135, 1, −16), (64, 8, −1),
    # (145, 1, 17) and (153, −18, 1). Their sum has c₀ = 497 > √27·9².
    points = [(9, 9), (-7, 8), (-9, -8), (8, -9)]
    arrangement = Arrangement(2, 10**9)
    for point in points:
        arrangement.add(point)
    assert integer_weights(arrangement)[0b1111] == (497, -8, 1)
    for label, c in integer_weights(arrangement, tight=True).items():
        assert label_of(c, points) == label
        assert largest(c) <= cramer_bound(2, 9)
    assert largest(weights(points)["1111"]) <= cramer_bound(2, 9)


@pytest.mark.parametrize("scale", [1, 10**30])
def test_one_wrong_output_is_noticed(scale):
    points = [(scale * x,) for x in range(400)]
    right = {(1 << x) - 1: (scale * x, -1) for x in range(401)}
    assert outputs_match(points[:3] + points, right)
    for x in (0, 255, 399):
        assert not outputs_match(points, right | {(1 << x) - 1: (scale * x + 1, -1)})
    assert not outputs_match(points, {1 << 400: (0, 0)})
    assert not outputs_match([], {0: (0, 0), 1: (0, 0)})


@pytest.mark.parametrize(
    ("point", "c"),
    [((2**32,), (0, 2**32)), ((1, 1), (0, 2**62, 2**62)), ((2**53,), (1 - 2**53, 1))],
)
def test_outputs_are_exact_where_machine_numbers_are_not(point, c):
    assert outputs_match([point], {1: c})
    assert not outputs_match([point], {0: c})


def test_weights_have_the_labels_of_cells_in_the_same_order():
    points = [(0, 0), (10**9, 10**9 + 1), (0, 0), (10**9 + 1, 10**9 + 2), (-3, 4)]
    for minimal in (False, True):
        found = weights(points, minimal=minimal)
        assert list(found) == list(cells(points))
        for label, c in found.items():
            assert label_of(c, points) == int(label[::-1], 2)


def test_minimal_weights_on_the_3_cube_match_brute_force():
    cube = list(product((0, 1), repeat=3))
    expected = {f"{label:08b}"[::-1]: c for label, c in brute_force(cube, 3).items()}
    assert len(expected) == 104
    assert weights(cube, minimal=True) == expected


def test_progress_counts_points_and_then_cells():
    seen = []

    class Counter(Watcher):
        def track(self, items, heading):
            seen.append((heading, len(items)))
            return items

    with watched_by(Counter()):
        weights([[0], [1]], minimal=True)
    assert seen[:2] == [("Cutting", 2), ("Minimising", 4)]


def test_a_wrong_vector_is_never_returned(monkeypatch):
    monkeypatch.setattr(module, "smallest_weights", lambda points, label: (0, 0))
    with pytest.raises(AssertionError, match="label"):
        weights([[1]], minimal=True)


def test_bad_points_and_too_many_cells_are_refused():
    with pytest.raises(InputError, match="range"):
        weights([[5]], range=4)
    with pytest.raises(LimitError, match="max_blocks"):
        weights([[1], [2], [3]], max_blocks=5)
