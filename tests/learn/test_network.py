import pytest

from exactdepth2 import InputError, check
from exactdepth2.rationals import json_integer


@pytest.mark.parametrize("sign", [1, -1])
def test_an_integer_is_a_json_number_only_as_far_as_doubles_hold_them_all(sign):
    assert json_integer(sign * 2**53) == sign * 2**53
    assert json_integer(sign * (2**53 + 1)) == str(sign * (2**53 + 1))


@pytest.mark.parametrize(
    ("options", "document", "cause"),
    [
        ({}, {"nodes": [], "format": "other"}, "not a network"),
        ({}, {"nodes": [{"inputs": [0, 1, 2], "weights": [0] * 4, "output": 1}]}, "at most d = 2"),
        ({}, {"nodes": [{"inputs": [-1], "weights": [0, 0], "output": 1}]}, "at least 0"),
        ({}, {"nodes": [5]}, 'Expected "object"'),
        ({"neuron": True}, {"weights": [1, 1]}, "2 weights, for 3"),
    ],
)
def test_a_network_for_another_format_or_shape_is_refused(options, document, cause):
    with pytest.raises(InputError, match=cause):
        check([[1, 0, 1]], [1], against=document, **options)


def test_a_node_may_have_no_inputs():
    document = {"nodes": [{"inputs": [], "weights": [1], "output": 2}]}
    (node,) = check([[1]], [1], against=document).comparator["nodes"]
    assert node == {"inputs": [0], "weights": [1, 0], "output": "2"}
