from random import Random

import pytest
from flint import fmpq

from exactdepth2.paper.networks import Gate
from exactdepth2.proof.searches.outputs import GateOutputs, WireOutputs, integers
from tests.searches.problems import problem


@pytest.mark.parametrize("size", [5, 2**58, 10**40])
@pytest.mark.parametrize(
    ("d", "rows", "box"), [(1, 30, None), (2, 9, None), (3, 5, None), (2, 6, 0)]
)
def test_scores_are_those_of_the_gates_themselves(d, rows, box, size):
    random = Random(d)
    xs = [[random.randint(-9, 9) for _ in range(3)] for _ in range(rows)]
    _, examples, functions = problem(xs, [0] * rows, fan_in=d, box=box)
    patterns = [x for x, _ in examples]
    outputs = GateOutputs(patterns, functions)
    gates = [outputs.node(j) for j in range(outputs.candidates)]
    assert sorted(gates) == sorted(Gate(f.inputs, c) for f in functions for c in f.weights.values())

    table = [[int(gate(x)) for x in patterns] for gate in gates]
    assert [outputs.of(j).tolist() for j in range(len(gates))] == table
    prices = [random.randint(-size, size) for _ in patterns]
    expected = [sum(p * h for p, h in zip(prices, row, strict=True)) for row in table]
    assert outputs.scores(integers(prices)).tolist() == expected


def test_scores_of_fractional_inputs_are_exact():
    outputs = WireOutputs([(fmpq(1, 3), fmpq(1)), (fmpq(1, 10**400), fmpq(0))])
    assert outputs.scores(integers([3, -1])).tolist() == [1 - fmpq(1, 10**400), 3]
