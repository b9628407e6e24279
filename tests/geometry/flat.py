"""Cones cut one at a time, with no tree, and the points to cut them by."""

from hypothesis import strategies as st

from exactdepth2.geometry.cones import _Polytope
from exactdepth2.geometry.vectors import side

BOXES = st.sampled_from([0, 1, 5, 10**40])


def ends(d, C):
    return [(-2 * C - 2, 2 * C)] + [(-2 * C - 1, 2 * C + 1)] * d


def general_box(d, C):
    return _Polytope.around(ends(d, C))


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
