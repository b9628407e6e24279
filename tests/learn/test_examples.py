import pytest

from exactdepth2 import InputError, LimitError
from exactdepth2.learn.examples import forecast_blocks, read_examples


@pytest.mark.parametrize(
    ("xs", "ys", "options", "cause"),
    [
        ([], [], {}, "not 0 for 0"),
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
        read_examples(xs, ys, options)


@pytest.mark.parametrize(("xs", "P"), [([[2, -5]], 5), ([[0, 0]], 1)])
def test_the_default_range_is_the_largest_input_in_size(xs, P):
    assert read_examples(xs, [0], {})[0].to_json()["P"] == str(P)


def test_a_run_is_refused_in_advance_only_if_it_makes_every_cell():
    def forecast(all_cells, **options):
        run = read_examples([[0], [1], [2]], [0] * 3, {"max_blocks": 5} | options)
        return forecast_blocks(*run, all_cells)

    assert forecast(False, transfer="threshold") == forecast(False, box=0) == 2 * 3
    with pytest.raises(LimitError, match="more than 5 blocks"):
        forecast(True, transfer="threshold")
    with pytest.raises(LimitError, match="more than 5 blocks"):
        forecast(False)
