from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2 import InputError, Learner, LimitError, Transfer, cells, check, limits
from exactdepth2.learn.engine.sum_tree import SumTree
from tests.reference import logistic, real
from tests.sequences import RULES, runs

XS = [[1, 0], [0, 2], [-1, 1], [2, 2], [1, -2], [0, 0]]
YS = [1, 0, 1, 0, 1, 0]
SOFT = Transfer(
    "asinh",
    function=lambda z: z.asinh(),
    loss=lambda y, z: z * (z.asinh() - y) - (1 + z * z).sqrt() + y.cosh(),
    slope=1,
)


def play(learner, xs=XS, ys=YS):
    return [learner.update(x, y) for x, y in zip(xs, ys, strict=True)]


def figure_2(function, U, rate, xs, ys):
    """Each trial's z, from the paper's own formulas in mpmath."""
    k = len(xs[0])
    plus = minus = [mpmath.mpf(1) / (2 * k)] * k
    for x, y in zip(xs, ys, strict=True):
        z = U * sum((p - m) * real(h) for p, m, h in zip(plus, minus, x, strict=True))
        yield z
        factors = [mpmath.exp(real(rate) * (real(y) - function(z)) * real(h)) for h in x]
        plus = [p * f for p, f in zip(plus, factors, strict=True)]
        minus = [m / f for m, f in zip(minus, factors, strict=True)]
        whole = sum(plus) + sum(minus)
        plus, minus = [p / whole for p in plus], [m / whole for m in minus]


@pytest.mark.parametrize(
    ("transfer", "function", "inverse", "rate", "multiple"),
    [
        ("logistic", logistic, lambda y: mpmath.log(y / (1 - y)), "1/3", 1),
        ("identity", lambda z: z, lambda y: y, "1/9", 2),
        ("tanh", mpmath.tanh, mpmath.atanh, "1/12", 1),
        ("arctan", mpmath.atan, mpmath.tan, "1/12", 1),
        (SOFT, mpmath.asinh, mpmath.sinh, "1/12", 1),
    ],
)
@mpmath.workdps(50)
def test_predictions_and_matching_losses_agree_with_mpmath(
    transfer, function, inverse, rate, multiple
):
    xs, ys = [[1, "1/2"], [0, 1], ["1/3", 1], [1, 1]], ["9/10", "1/10", "1/2", "3/4"]
    trials = play(Learner(2, neuron=True, norm=3, transfer=transfer), xs, ys)
    for trial, z, y in zip(trials, figure_2(function, 3, rate, xs, ys), ys, strict=True):
        area = mpmath.quad(lambda s, y=y: function(s) - real(y), [inverse(real(y)), z])
        assert abs(real(trial.prediction.midpoint) - function(z)) < 0.51e-30
        assert abs(real(trial.loss.midpoint) - multiple * area) < 0.51e-30


def test_a_users_transfer_inherits_every_claim():
    assert {claim.verdict for claim in check(XS, YS, transfer=SOFT).claims.values()} == {"holds"}


def test_a_transfer_that_leaves_ball_arithmetic_is_refused():
    floating = Transfer("floating", lambda z: float(z), lambda y, z: z, slope=1)
    with pytest.raises(InputError, match="returned a float"):
        Learner(1, neuron=True, transfer=floating).predict([1])


@mpmath.workdps(1500)
def test_exponents_past_800_and_back_stay_finite_and_right():
    xs, ys = [[1]] * 90, [30] * 40 + [-30] * 50
    trials = play(Learner(1, neuron=True, norm=1, transfer="identity", rate=1), xs, ys)
    for trial, z in zip(trials, figure_2(lambda z: z, 1, 1, xs, ys), strict=True):
        assert abs(real(trial.prediction.midpoint) - z) < 0.51e-30


def test_weights_of_astronomical_size_do_not_abort():
    learner = Learner(1, neuron=True, transfer="identity", norm=1, rate=10**18)
    learner.update([1], -1)
    assert [(str(b.plus), str(b.minus)) for b in learner.blocks()] == [
        ("0." + "0" * 30, "1." + "0" * 30)
    ]


@pytest.mark.parametrize("rule", RULES)
@given(data=st.data())
def test_predicting_changes_nothing(rule, data):
    xs, ys, options = data.draw(runs(RULES[rule], data.draw(st.booleans())))
    plain, curious = (Learner(len(xs[0]), **options) for _ in range(2))
    for x, y, other in zip(xs, ys, reversed(xs), strict=True):
        predicted = curious.predict(x)
        curious.predict(other)
        trial = curious.update(x, y)
        assert (trial, trial.prediction) == (plain.update(x, y), predicted)
    assert curious.blocks() == plain.blocks()


def test_hitting_the_block_limit_and_raising_it_gives_the_undisturbed_run():
    learner, undisturbed = Learner(2, range=2, max_blocks=10), Learner(2, range=2)
    trials = play(learner, XS[:3], YS[:3])
    before = learner.blocks(), learner.total_loss, learner.trials
    with pytest.raises(LimitError, match="more than 10 blocks"):
        learner.update(XS[3], YS[3])
    assert (learner.blocks(), learner.total_loss, learner.trials) == before
    learner.max_blocks = 100
    assert trials + play(learner, XS[3:], YS[3:]) == play(undisturbed)


def test_an_interrupt_in_mid_update_leaves_the_learner_as_it_was(monkeypatch):
    learner = Learner(2, range=2)
    trials = play(learner, XS[:3], YS[:3])
    right = SumTree.scale

    def interrupted(*given):
        right(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(SumTree, "scale", interrupted)
        with pytest.raises(KeyboardInterrupt):
            learner.update([2, -1], 1)
    assert trials + play(learner, XS[3:], YS[3:]) == play(Learner(2, range=2))


def test_running_out_of_precision_is_an_error_that_changes_nothing(monkeypatch):
    monkeypatch.setattr(limits, "PRECISION", 256)
    learner = Learner(1, neuron=True, transfer="identity")
    learner.update([1], 1)
    before = learner.predict([1])
    with pytest.raises(LimitError, match="256 bits"):
        learner.update([1], 10**100)
    assert (learner.predict([1]), learner.trials) == (before, 1)


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([1], 1, "1 inputs, not 2"),
        ([1, "0.5"], 1, r"x\[1\]: 1/2 is not an integer.*`scale=10`"),
        ([1, 3], 1, "outside P = 2"),
        ([1, 1], -1, "from 0 to 1"),
        ([1, float("nan")], 1, "is missing"),
        ("11", 1, "list"),
        ([1, 1], None, "not a number"),
    ],
)
def test_bad_examples_change_nothing(x, y, cause):
    learner = Learner(2, range=2)
    with pytest.raises(InputError, match=cause):
        learner.update(x, y)
    assert (learner.trials, learner.block_count) == (0, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"range": None}, "give range"),
        ({"U": 3}, "no setting 'U'"),
        ({"norm": 0}, "positive"),
        ({"fan_in": 0}, "at least 1"),
        ({"range": 0}, "at least 1"),
        ({"max_blocks": 0}, "at least 1"),
        ({"transfer": "relu"}, "one of"),
        ({"transfer": 1}, "one of"),
        ({"transfer": "tanh", "profile": "printed"}, "prints no rate"),
        ({"monotone": True}, "threshold"),
        ({"transfer": "threshold", "delta": 2}, "at most 1"),
        ({"transfer": "threshold", "rate": 1}, "greater than 1"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Learner(2, **{"range": 2} | options)


@pytest.mark.parametrize(
    ("N", "options"),
    [(60, {"fan_in": 30}), (40, {"fan_in": 40}), (10**9, {}), (2, {"digits": 10**9})],
)
def test_settings_past_a_limit_are_refused(N, options):
    with pytest.raises(LimitError, match="limit"):
        Learner(N, range=1, **options)


def test_arctan_takes_labels_up_to_a_quarter_turn():
    learner = Learner(1, neuron=True, transfer="arctan")
    assert learner.update([1], "1.5707963267948966192313216916397514").prediction == 0
    with pytest.raises(InputError, match="π/2"):
        learner.update([1], "1.5707963267948966192313216916397515")


def test_every_kind_of_number_gives_the_same_run():
    expected = play(Learner(2, range=2))
    assert play(Learner(np.int64(2), range="2"), np.array(XS), np.array(YS, dtype=bool)) == expected
    assert play(Learner(2, range=2.0), np.array(XS, dtype=np.float32), map(str, YS)) == expected
    assert play(Learner(2, range=2), [map(Fraction, x) for x in XS]) == expected


def test_blocks_are_the_cells_and_start_with_half_their_share():
    learner = Learner(2, range=2, box=1)
    play(learner, XS, ["1/2"] * len(XS))
    assert {block.label: block.volume for block in learner.blocks()} == cells(XS, box=1)
    assert all(block.plus == block.minus == block.volume / 54 for block in learner.blocks())


def test_winnow_decides_a_tie_exactly_and_keeps_splits_only_on_mistakes():
    # A third of the box fires on x = 0, and the weights sum to 3: z is exactly 1.
    learner = Learner(1, range=1, box=1, norm=3, transfer="threshold", monotone=True)
    assert (learner.update([0], 1).prediction, learner.block_count) == (1, 1)
    assert (learner.update([0], 0).loss, learner.block_count) == (1, 2)
    assert [block.plus for block in learner.blocks()] == [2, Fraction(2, 3)]


def test_a_sum_that_cancels_by_symmetry_is_exactly_zero():
    neuron = Learner(2, neuron=True, transfer="identity")
    play(neuron, [[1, 0], [0, 1]], [1, -1])
    assert neuron.predict([1, 1]) == 0
    halved = Learner(2, neuron=True, transfer="identity")
    play(halved, [["1/2", 0], [0, 1]], [2, -1])
    assert halved.predict([1, 1]) == 0
    disjoint = Learner(1, range=1, box=0)
    disjoint.update([1], 1)
    assert disjoint.predict([-1]) == Fraction(1, 2)


def test_threads_keep_their_digits_and_the_callers_precision():
    def run(digits):
        return play(Learner(2, range=2, digits=digits))

    before, wanted = ctx.prec, [5, 300, 40, 900] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, wanted)) == list(map(run, wanted))
    assert ctx.prec == before


@pytest.mark.parametrize("slope", [0, -1])
def test_a_transfer_needs_a_positive_slope(slope):
    with pytest.raises(InputError, match="slope must be positive"):
        Transfer("flat", SOFT.function, SOFT.loss, slope)


def test_a_sum_that_all_but_cancels_is_not_taken_for_zero():
    hair = Fraction(1, 10**200)
    neuron = Learner(2, neuron=True, transfer="identity")
    play(neuron, [[1, 0], [0, 1]], [1, -1])
    assert not neuron.predict([1, 1 - hair]).is_exact
    # With C = 0 no node fires on both x and −x. Mirroring c₁ swaps the two updates.
    mirrored = Learner(2, range=9, box=0, transfer="identity")
    play(mirrored, [[1, 0], [-1, 0]], [1, -1])
    assert mirrored.predict([0, 1]) == 0
    faint = Learner(2, range=9, box=0, transfer="identity")
    play(faint, [[1, 0], [-1, 0]], [hair, -hair])
    assert not faint.predict([1, 9]).is_exact
    biased = Learner(1, range=1, transfer="identity")
    biased.update([0], hair)
    assert not biased.predict([0]).is_exact


def test_winnows_blocks_are_exact_though_no_prediction_was_close():
    # The third of the box that fires has its W± of 1/6 multiplied by (5/4)^±1. All sum to 121/120.
    learner = Learner(1, range=1, box=1, transfer="threshold")
    learner.update([0], 1)
    weights = [(block.plus, block.minus) for block in learner.blocks()]
    assert weights == [(Fraction(40, 121),) * 2, (Fraction(25, 121), Fraction(16, 121))]


def test_each_projection_needs_room_for_its_first_block():
    assert Learner(3, range=1, max_blocks=3).block_count == 3
    assert Learner(1, range=1, max_blocks=1).block_count == 1
    with pytest.raises(LimitError, match="more than 2 blocks"):
        Learner(3, range=1, max_blocks=2)


def test_settings_that_do_not_apply_are_reported_as_none():
    def reported(**options):
        settings = Learner(3, **options).settings
        return [settings[name] for name in ("model", "d", "P", "C", "delta")]

    assert reported(neuron=True) == ["neuron", None, None, None, None]
    assert reported(range=5, transfer="threshold") == ["depth2", 2, "5", str(80**6), "1"]


def test_settings_at_a_limit_are_accepted():
    widest = Learner(limits.PROJECTIONS, neuron=True, fan_in=40, digits=limits.DIGITS)
    assert widest.block_count == limits.PROJECTIONS
    assert Learner(limits.PROJECTIONS, fan_in=1, range=1).block_count == limits.PROJECTIONS
    with pytest.raises(InputError, match="at least 1"):
        Learner(0, neuron=True)
