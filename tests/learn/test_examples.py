import pytest

from exactdepth2 import InputError, Learner, LimitError, check


@pytest.mark.parametrize(
    ("xs", "ys", "options", "cause"),
    [
        ([], [], {}, "at least one pattern"),
        ([[1]], [1, 0], {}, "not 2 for 1"),
        ([["1.001"]], [1], {"neuron": True}, "from 0 to 1"),
        ([["-0.001"]], [1], {"neuron": True}, "from 0 to 1"),
        ([["1/2"]], [1], {"neuron": True, "transfer": "threshold"}, "not 0 or 1"),
        ([[1]], ["1/2"], {"transfer": "threshold"}, "labels 0 or 1"),
        ([[1]], ["1.001"], {}, "from 0 to 1"),
        ([[1]], ["-1.001"], {"transfer": "tanh"}, "from -1 to 1"),
        ([[1]], ["1.001"], {"transfer": "tanh"}, "from -1 to 1"),
        ([[1]], ["-1.571"], {"transfer": "arctan"}, "π/2"),
    ],
)
def test_examples_outside_the_rules_domain_are_refused(xs, ys, options, cause):
    with pytest.raises(InputError, match=cause):
        Learner.fit(xs, ys, **options)


@pytest.mark.parametrize(("xs", "P"), [([[2, -5]], 5), ([[0, 0]], 1)])
def test_the_default_range_is_the_largest_input_in_size(xs, P):
    assert Learner.fit(xs, [0]).settings["P"] == str(P)


def test_a_run_is_refused_in_advance_only_if_it_makes_every_cell():
    """Three points on a line make 6 cells. Winnow is right on all, and C = 0 has only 3."""
    xs, ys = [[0], [1], [2]], [0, 0, 0]
    assert Learner.fit(xs, ys, max_blocks=5, transfer="threshold").block_count == 1
    assert Learner.fit(xs, ys, max_blocks=5, box=0).block_count == 3
    for call, options in [(check, {"transfer": "threshold"}), (Learner.fit, {})]:
        with pytest.raises(LimitError, match="more than 5 blocks") as refusal:
            call(xs, ys, max_blocks=5, **options)
        assert not hasattr(refusal.value, "partial")
