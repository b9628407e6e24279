from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.errors import InputError
from exactdepth2.geometry.cells import arrange
from exactdepth2.geometry.lattice import _least, _middle_first, integer_point, smallest_weights


def label_of(c, points):
    sums = [c[0] + sum(w * x for w, x in zip(c[1:], point, strict=True)) for point in points]
    return sum(1 << i for i, total in enumerate(sums) if 2 * total >= 1)


def largest(c):
    return max(map(abs, c))


def brute_force(points, bound):
    """For each label within the bound, its smallest vector; among equals, the first."""
    box = product(range(-bound, bound + 1), repeat=len(points[0]) + 1)
    return {label_of(c, points): c for c in sorted(box, key=largest)[::-1]}


@st.composite
def small_cases(draw):
    d = draw(st.integers(1, 3))
    P = draw(st.sampled_from([1, 3, 12, 10**30]))
    points = draw(st.lists(st.tuples(*[st.integers(-P, P)] * d), min_size=1, max_size=5))
    return points, draw(st.integers(0, [20, 6, 3][d - 1]))


@given(small_cases())
def test_every_label_is_decided_as_by_brute_force(case):
    points, bound = case
    expected = brute_force(points, bound)
    for label in range(2 ** len(points)):
        c = integer_point(points, label, bound)
        assert (c is not None) == (label in expected)
        assert c is None or (label_of(c, points) == label and largest(c) <= bound)


@given(small_cases())
def test_smallest_weights_match_brute_force(case):
    points, bound = case
    for label, c in brute_force(points, bound).items():
        assert smallest_weights(points, label) == c


@pytest.mark.parametrize(("d", "count", "bound"), [(2, 9, 12), (3, 6, 5)])
def test_scattered_points_match_brute_force(d, count, bound):
    random = Random(d)
    points = [tuple(random.randint(-9, 9) for _ in range(d)) for _ in range(count)]
    expected = brute_force(points, bound)
    for label, _ in arrange(points, 1).labelled_cells():
        c = smallest_weights(points, label)
        assert label_of(c, points) == label
        assert (c if largest(c) <= bound else None) == expected.get(label)


def test_a_sample_of_the_functions_on_the_4_cube_matches_brute_force():
    cube = list(product((0, 1), repeat=4))
    for label, c in Random(0).sample(sorted(brute_force(cube, 3).items()), 60):
        assert smallest_weights(cube, label) == c


@pytest.mark.parametrize("steps", [3, 21, 72])
@pytest.mark.parametrize("idle", [(), (0,)])
def test_a_thin_cell_first_holds_the_mediant(steps, idle):
    # Firing on u and v but not on −u and −v needs w·u, w·v ≥ 1. With Fibonacci numbers u and v are
    # a basis of the lattice, so w = α(r, q) + β(q, p) for integers α, β ≥ 1.
    p, q, r = 1, 1, 2
    for _ in range(steps):
        p, q, r = r, q + r, q + 2 * r
    points = [(p, -q, *idle), (-q, r, *idle), (-p, q, *idle), (q, -r, *idle)]
    assert integer_point(points, 0b0011, q + r - 1) is None
    assert integer_point(points, 0b0011, q + r)[1:3] == (q + r, p + q)
    assert smallest_weights(points, 0b0011)[:3] == (0, q + r, p + q)


def test_a_step_between_huge_neighbours_needs_a_huge_bias():
    # c₀ + c₁x ≤ 0 < c₀ + c₁(x+1) gives c₁ ≥ 1 and c₀ ≤ −x.
    x = 10**30
    assert smallest_weights([(x,), (x + 1,)], 0b10) == (-x, 1)
    assert integer_point([(x,), (x + 1,)], 0b10, x - 1) is None


def test_exclusive_or_has_no_weights():
    square = list(product((0, 1), repeat=2))
    assert integer_point(square, 0b0110, 10**30) is None
    with pytest.raises(InputError, match="no threshold function"):
        smallest_weights(square, 0b0110)


def test_without_points_zero_will_do():
    assert integer_point([], 0, 0) == smallest_weights([], 0) == (0,)


def test_the_search_leaves_out_no_slice():
    for low, high in product(range(-4, 5), repeat=2):
        assert sorted(_middle_first(low, high)) == list(range(low, high + 1))


@pytest.mark.parametrize("low", [-20, 0, 1])
def test_bisection_finds_the_least_though_each_answer_is_the_worst_allowed(low):
    for least in range(low, 40):

        def within(most, least=least):
            return (most,) if most >= least else None

        assert _least(sum, within, low, (40,)) == (least,)
