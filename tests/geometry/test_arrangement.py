"""The tree of cells, with its opposite halves, against cones cut one at a time."""

import pickle
from random import Random

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cells import spell_labels
from exactdepth2.geometry.cones import Cone
from exactdepth2.geometry.mirror import Mirror
from exactdepth2.geometry.vectors import dot, side
from tests.geometry.flat import BOXES, cut, described, general_box, point_lists

POINTS = st.integers(1, 4).flatmap(lambda d: point_lists(d, [9, 9, 7, 5][d - 1]))


def arranged(points, C):
    arrangement = Arrangement(len(points[0]), C)
    for point in points:
        arrangement.add(point)
    return arrangement


def assert_same_cells(points, C):
    arrangement, found = arranged(points, C), {}
    for label, cell in arrangement.labelled_cells():
        outputs = tuple(label >> arrangement.points[point] & 1 for point in points)
        found[outputs] = sorted(cell.rays), cell.volume
        assert cell.interior() == tuple(map(sum, zip(*cell.rays, strict=True)))
    assert found == described(cut(general_box(len(points[0]), C), points))
    return arrangement


def leaves(arrangement, index):
    children = arrangement.children(index)
    return [leaf for child in children for leaf in leaves(arrangement, child)] or [index]


@given(POINTS, BOXES)
def test_cells_are_those_of_the_general_polytope(points, C):
    assert_same_cells(points, C)


@pytest.mark.parametrize("C", [1, 2, 10**20])
@pytest.mark.parametrize(("d", "P", "count"), [(2, 4, 25), (3, 3, 12), (4, 2, 11)])
def test_enlarged_shrunk_and_congruent_images_are_right(d, P, count, C):
    """In a small box, many rays leave it between the near end and the far end, or just on one."""
    random = Random(d)
    points = [tuple(random.randint(-P, P) for _ in range(d)) for _ in range(count)]
    shapes = assert_same_cells(points, C).nodes.shapes
    ratio = fmpq(2 * C + 2, 2 * C) ** (d + 1)
    assert {shape for shape in shapes if isinstance(shape, fmpq)} == {ratio, 1, 1 / ratio}


@pytest.mark.parametrize("first", [2, 3, 4, -2, -3, -4])
def test_a_cone_with_a_ray_between_the_ends_has_no_image(first):
    """With C = 1 the ends are at −4 and 2, and the other walls at ±3."""
    for others in ([(first, 1, 0), (first, 0, 1)], [(0, 3, 1), (0, 3, -1)]):
        assert Mirror(2, 1)._ratio([*others, (first, 3, 0)]) is None


@given(POINTS, BOXES)
def test_the_history_holds_every_split_as_it_was_made(points, C):
    arrangement = pickle.loads(pickle.dumps(arranged(points, C)))
    cones = {0: general_box(len(points[0]), C)}
    for made in arrangement.history:
        normal = (1, *made.point)
        crossed = {index for index, cone in cones.items() if side(cone.rays, normal) is None}
        assert sorted(split.parent.index for split in made.splits) == sorted(crossed)
        for split in made.splits:
            free, whole = 2 * len(cones) - 1, cones.pop(split.parent.index)
            assert (split.silent.index, split.firing.index) == (free, free + 1)
            cones[free], cones[free + 1] = whole.split(normal)
            for cell, cone in zip(split, (whole, cones[free], cones[free + 1]), strict=True):
                assert (sorted(cell.rays), cell.volume) == (sorted(cone.rays), cone.volume())


@given(POINTS, BOXES, st.integers(1, 3), st.data())
def test_any_hyperplane_finds_the_firing_and_the_crossed_cells(points, C, bias, data):
    arrangement = arranged(points, C)
    (point,) = data.draw(point_lists(len(points[0]), 1) | st.just(points[:1]))
    normal = (bias, *point)
    found, crossed = arrangement.descend(normal)
    signs = {}
    for _, cell in arrangement.labelled_cells():
        heights = [dot(ray, normal) for ray in cell.rays]
        signs.setdefault((min(heights) < 0, max(heights) > 0), []).append(cell.index)
    firing = [leaf for index in found.firing for leaf in leaves(arrangement, index)]
    assert sorted(firing) == sorted(signs.get((False, True), []))
    assert sorted(cell.index for cell in crossed) == sorted(signs.get((True, True), []))
    reached = {0}
    for node, *children in found.crossed:
        assert node in reached
        assert tuple(children) == arrangement.children(node)
        reached.update(children)
    assert reached >= {*found.firing, *(cell.index for cell in crossed)}


@pytest.mark.parametrize("d", [2, 3])
def test_neighbours_hold_one_copy_of_each_ray(d):
    random = Random(1)
    arrangement = arranged([tuple(random.sample(range(-9, 9), d)) for _ in range(6)], 100)
    cones = [shape for shape in arrangement.nodes.shapes if isinstance(shape, Cone)]
    rays = [ray for cone in cones for ray in cone.rays if ray not in arrangement.box.rays]
    assert len(set(map(id, rays))) == len(set(rays)) < len(rays)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=12), st.integers(0, 127))
def test_a_label_is_spelt_point_by_point(inputs, bits):
    points = [(x,) for x in inputs]
    arrangement = arranged(points, 1)
    label = bits % (1 << len(arrangement.points))
    for asked in (points, points[::-1], points[1:]):
        expected = "".join(str(label >> arrangement.points[point] & 1) for point in asked)
        assert spell_labels(arrangement, asked)(label) == expected
