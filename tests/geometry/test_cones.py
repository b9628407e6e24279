from fractions import Fraction
from itertools import product
from math import comb, factorial, gcd

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from exactdepth2.geometry.cones import Cone
from exactdepth2.geometry.vectors import combined, dots, side
from exactdepth2.geometry.volumes import Faces
from tests.geometry.flat import BOXES, cut, described, ends, general_box, point_lists


@given(point_lists(2, 8), BOXES)
def test_polygons_agree_with_the_general_polytope(points, C):
    general = general_box(2, C)
    assert described(cut(Cone.box(2, C), points)) == described(cut(general, points))


@given(point_lists(3, 7), BOXES)
def test_solids_agree_with_the_general_recursion(points, C):
    for cone in cut(Cone.box(3, C), points).values():
        assert cone.volume() == Faces(cone.rays, cone._incidences, cone._constraints)._volume()


@given(st.integers(1, 4).flatmap(lambda d: point_lists(d, 8 - d)), BOXES)
def test_rays_are_primitive(points, C):
    cones = cut(Cone.box(len(points[0]), C), points).values()
    assert {gcd(*ray) for cone in cones for ray in cone.rays} == {1}


@given(st.integers(1, 5).flatmap(lambda d: point_lists(d, 2)), st.integers(1, 9), st.integers(1, 9))
def test_written_out_combinations_are_primitive_sums(points, m, n):
    first, second = (1, *points[0]), (2, *points[-1])
    total = [m * a + n * b for a, b in zip(first, second, strict=True)]
    assert [entry * gcd(*total) for entry in combined(first, m, second, n)] == total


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
