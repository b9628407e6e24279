"""The trees that the product runs on are held to the paper's flat blocks, which share no code."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import Learner, check
from exactdepth2.paper.intervals import DIGITS
from tests.by_the_paper import agrees, examples_of, learner_of
from tests.sequences import PRINTED_RULES, RULES, runs

ALL_RULES = RULES | PRINTED_RULES


def assert_same_run(xs, ys, options):
    engine, paper = Learner(len(xs[0]), **options), learner_of(len(xs[0]), options)
    for x, y in examples_of(xs, ys):
        ours, theirs = engine.update(x, y), paper.trial(x, y)
        assert agrees(ours.prediction, theirs.y_hat)
        assert agrees(ours.loss, paper.rule.transfer.L(y, theirs.z))
        assert engine.block_count == len(paper.blocks)
    for block, B in zip(engine.blocks(), paper.blocks, strict=True):
        label = "".join(map(str, B.outputs))
        assert (block.inputs, block.label, block.volume) == (B.projection, label, B.vol)
        assert agrees(block.plus, B.w_plus * B.vol)
        assert agrees(block.minus, B.w_minus * B.vol)


@pytest.mark.parametrize("rule", ALL_RULES)
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_same_trials_blocks_and_weights(rule, data):
    assert_same_run(*data.draw(runs(ALL_RULES[rule])))


@pytest.mark.parametrize("rule", ["logistic", "winnow"])
def test_same_through_the_rotations_and_replays_of_a_long_sorted_run(rule):
    xs = [[t % 50] for t in range(120)]
    options = RULES[rule] | {"fan_in": 1, "range": 49} | ({"rate": 3} if rule == "logistic" else {})
    before = DIGITS.set(200)
    try:
        assert_same_run(xs, [t // 3 % 2 for t in range(120)], options)
    finally:
        DIGITS.reset(before)


@pytest.mark.parametrize(
    ("N", "d", "values", "more"),
    [
        (1, 1, range(-9, 9), {}),
        (2, 2, range(-3, 3), {"workers": 1}),
        (2, 2, range(-3, 3), {"lookahead": True}),
        (5, 2, [0, 1], {}),
    ],
    ids=["trees", "workers", "lookahead", "shared"],
)
def test_the_weights_are_seen_to_sum_to_1_when_an_update_wipes_out_nearly_all(N, d, values, more):
    """With so small a U, a factor is about e^(±500,000)."""
    random = Random(1)
    xs = [random.choices(values, k=N) for _ in range(8)]
    report = check(xs, [1, 0] * 4, fan_in=d, norm="1e-6", against={"nodes": []}, **more)
    assert report.claims["weights"].verdict == "holds"
