from fractions import Fraction
from itertools import product
from math import comb, factorial, gcd

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.geometry.cones import Cone, _Polytope, side
from exactdepth2.geometry.vectors import dots

BOXES = st.sampled_from([0, 1, 5, 10**40])


def ends(d, C):
    return [(-2 * C - 2, 2 * C)] + [(-2 * C - 1, 2 * C + 1)] * d


@st.composite
def point_lists(draw, d, most, ranges=(1, 2, 7, 10**30)):
    P = draw(st.sampled_from(ranges))
    return draw(st.lists(st.tuples(*[st.integers(-P, P)] * d), min_size=1, max_size=most))


def cut(box, points):
    """Each cell's cone by label, with nothing shared between neighbours."""
    cones = {(): box}
    for point in points:
        normal, parents, cones = (1, *point), cones, {}
        for label, cone in parents.items():
            output = side(cone.rays, normal)
            parts = enumerate(cone.split(normal)) if output is None else [(output, cone)]
            cones.update({(*label, output): part for output, part in parts})
    return cones


def described(cones):
    return {label: (sorted(cone.rays), cone.volume()) for label, cone in cones.items()}


@given(point_lists(2, 8), BOXES)
def test_polygons_agree_with_the_general_polytope(points, C):
    general = _Polytope.around(ends(2, C))
    assert described(cut(Cone.box(2, C), points)) == described(cut(general, points))


@given(st.integers(1, 4).flatmap(lambda d: point_lists(d, 8 - d)), BOXES)
def test_sharing_crossings_changes_no_cell(points, C):
    d = len(points[0])
    arrangement = Arrangement(d, C)
    for point in points:
        arrangement.add(point)
    shared = {
        tuple(label >> arrangement.points[point] & 1 for point in points): cell.cone
        for label, cell in arrangement.labelled_cells()
    }
    assert described(shared) == described(cut(Cone.box(d, C), points))
    assert {gcd(*ray) for cone in shared.values() for ray in cone.rays} == {1}


@pytest.mark.parametrize("d", [2, 3])
def test_neighbours_hold_one_copy_of_each_ray(d):
    arrangement = Arrangement(d, 100)
    for point in product((-1, 2), repeat=d):
        arrangement.add(point)
    box = set(arrangement.box.rays)
    rays = [ray for node in arrangement.nodes for ray in node.rays if ray not in box]
    assert len(set(map(id, rays))) == len(set(rays)) < len(rays)


@given(st.integers(1, 5).flatmap(lambda d: point_lists(d, 9)), st.sampled_from([0, 1]))
def test_written_out_heights_are_dot_products(points, bias):
    rays = [(sum(point) - i, *point) for i, point in enumerate(points)]
    normal = (bias, *points[-1][::-1])
    heights = list(np.array(rays, dtype=object) @ np.array(normal, dtype=object))
    assert dots(rays, normal) == heights
    signs = (min(heights) < 0, max(heights) > 0)
    assert side(rays, normal) == {(True, True): None, (True, False): 0}.get(signs, 1)


@given(st.integers(1, 4).flatmap(lambda d: point_lists(d, 4, (1, 3))), st.integers(0, 2))
def test_each_volume_is_that_of_the_hull_of_its_corners(points, C):
    d = len(points[0])
    for cone in cut(Cone.box(d, C), points).values():
        corners = [np.zeros(d + 1)]
        for ray in cone.rays:
            reach = min(end[x > 0] / x for end, x in zip(ends(d, C), ray, strict=True) if x)
            corners.append(np.array(ray) * reach / 2)
        hull = ConvexHull(corners, qhull_options="QJ")
        assert float(cone.volume()) == pytest.approx(hull.volume, rel=1e-5)


@pytest.mark.parametrize(("d", "C"), list(product(range(1, 8), (0, 3))))
def test_the_diagonal_cut_follows_the_irwin_hall_distribution(d, C):
    """Σc < ½ says that n uniform variables on [0, 1] sum to less than n/2 + 1/(2·width)."""
    n, width = d + 1, 2 * C + 1
    bound = Fraction(n, 2) + Fraction(1, 2 * width)
    terms = ((-1) ** k * comb(n, k) * (bound - k) ** n for k in range(int(bound) + 1))
    expected = fmpq(*(width**n * sum(terms) / factorial(n)).as_integer_ratio())
    below, above = Cone.box(d, C).split((1,) * n)
    assert (below.volume(), above.volume()) == (expected, width**n - expected)
