"""The tree that the product runs on is held to the literal blocks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.learning.examples import read_examples
from exactdepth2.learning.literal import LiteralBlocks
from exactdepth2.learning.run import Run
from tests.sequences import PRINTED_RULES, RULES, runs

ALL_RULES = RULES | PRINTED_RULES


def assert_same_run(xs, ys, options):
    settings, examples = read_examples(xs, ys, options)
    tree, literal = Run(settings), Run(settings, make=LiteralBlocks)
    for example in examples:
        assert tree.update(example) == literal.update(example)
        assert tree.block_count == literal.block_count
    assert tree.blocks() == literal.blocks()


@pytest.mark.parametrize("rule", ALL_RULES)
@given(data=st.data())
def test_same_trials_blocks_and_weights(rule, data):
    assert_same_run(*data.draw(runs(ALL_RULES[rule])))


@pytest.mark.parametrize("rule", ["logistic", "winnow"])
def test_same_through_the_rotations_and_replays_of_a_long_sorted_run(rule):
    xs = [[t % 50] for t in range(120)]
    rate = {"rate": 3} if rule == "logistic" else {}
    assert_same_run(xs, [t // 3 % 2 for t in range(120)], RULES[rule] | rate)
