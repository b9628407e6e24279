"""The adversary's targets, and its copy of the learner."""

import pytest

from exactdepth2 import check
from exactdepth2.learn.networks import network_to_json
from exactdepth2.learn.settings import resolve
from exactdepth2.paper.networks import norm, weighted_sum
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.proof.searches.game import play, targets, thin_cell


@pytest.mark.parametrize(("d", "pairs"), [(1, 2), (2, 2), (2, 6), (3, 4), (4, 2)])
def test_points_are_at_the_heights_that_were_asked_for(d, pairs):
    (bias, *slopes), points = thin_cell(d, 50, pairs, heights=(0, 1, 5))
    found = [bias + sum(c * x for c, x in zip(slopes, point, strict=True)) for point in points]
    assert found == [height for height in (0, 1, 5) for _ in range(pairs ** (d - 1))]
    assert len(set(points)) == len(points)


@pytest.mark.parametrize("P", [1, 2, 1000])
@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize(
    ("transfer", "U"), [("tanh", "1/3"), ("threshold", 2), ("threshold", "15/2"), ("threshold", 99)]
)
def test_every_target_is_in_the_class_and_has_two_sums_a_step_apart(transfer, U, d, P, balls):
    settings = resolve(d + 1, {"transfer": transfer, "norm": U, "fan_in": d, "range": P})
    for network, points, step in targets(settings):
        assert norm(network) == settings.U
        assert all(len(x) == d + 1 and max(map(abs, x)) <= P for x in points)
        low, high = sorted({weighted_sum(network, x) for x in points})
        assert high - low == step
        assert (low == 0 and high >= 2) if transfer == "threshold" else low in (0, -step / 2)


@pytest.mark.parametrize(("d", "N"), [(1, 1), (2, 4)])
@pytest.mark.parametrize("transfer", TRANSFERS)
def test_the_copy_in_floats_loses_what_the_learner_does(transfer, d, N):
    options = {"transfer": transfer, "norm": 4, "fan_in": d, "range": 99}
    settings = resolve(N, options)
    target = list(targets(settings))[-3]
    game = play(settings, target, 30)
    against = network_to_json(target.network, settings)
    report = check(*zip(*game.examples, strict=True), against=against, **options)
    multiple = {"identity": 3 / 2, "threshold": 16}.get(transfer, 4 / 3)
    excess = float(report.total_loss) - multiple * float(report.comparator_loss)
    assert (len(game.examples), report.holds) == (30, True)
    assert game.excess == pytest.approx(excess, rel=1e-9)
