from flint import arb, fmpq
from hypothesis import example, given
from hypothesis import strategies as st

from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.learn.engine.sum_tree import SumTree
from tests.geometry.flat import BOXES, cut, general_box, point_lists


def follow(arrangement, trees, point, factors):
    """The firing weight in each tree, before the factors apply."""
    made = arrangement.plan(point)
    volumes = [trees[0].one * cell.volume for split in made.splits for cell in split[1:]]
    firing = [tree.weigh(made, volumes) for tree in trees]
    arrangement.commit(made)
    for tree, factor in zip(trees, factors, strict=True):
        tree.split(made)
        if factor != 1:
            tree.scale(made, factor)
        for rotation in made.rotations:
            tree.rotate(rotation)
    return firing


@given(st.integers(1, 3).flatmap(lambda d: point_lists(d, 12 // d)), BOXES)
@example([(x,) for x in range(-9, 9)] * 2, 1)  # sorted, so that the tree is regrouped
def test_sums_are_those_of_a_flat_list(points, C):
    d = len(points[0])
    arrangement = Arrangement(d, C)
    tree = SumTree(arrangement.box.volume, fmpq(1))
    cones = cut(general_box(d, C), points)
    weights = {label: cone.volume() for label, cone in cones.items()}
    for t, point in enumerate(points):
        factor = fmpq(1 + t % 4, 3)
        (firing,) = follow(arrangement, [tree], point, [factor])
        assert firing == sum(weight for label, weight in weights.items() if label[t])
        weights = {label: weight * factor ** label[t] for label, weight in weights.items()}
        assert tree.sums[0] == sum(weights.values())


def test_both_signs_hold_one_ball_for_a_cell():
    arrangement, one = Arrangement(2, 5), arb(1)
    plus, minus = trees = [SumTree(arb(arrangement.box.volume), one) for _ in range(2)]
    for point in [(0, 0), (1, 2), (-2, 1), (1, 2)]:
        follow(arrangement, trees, point, [arb(2), 1 / arb(2)])
    cells = [cell.index for _, cell in arrangement.labelled_cells()]
    assert [plus.sums[index] is minus.sums[index] for index in cells] == [True] * 8
