from random import Random

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import linprog

from exactdepth2.proof.searches.discrete import Conflict, Separator
from exactdepth2.proof.searches.outputs import WireOutputs

DELTA = fmpq(3, 7)


def least_norm_by_scipy(table, sides):
    signed = sides[:, None] * np.hstack([table, -table])
    return linprog(np.ones(signed.shape[1]), A_ub=-signed, b_ub=-float(DELTA) - sides).fun


# With 60 inputs the determinants' products are past 64 bits.
@pytest.mark.parametrize(("k", "seed"), [*((9, seed) for seed in range(6)), (60, 0)])
def test_the_least_norm_is_scipys_and_a_hair_less_is_a_conflict(k, seed):
    random = Random(seed)
    table = np.array([[random.randint(0, 1) for _ in range(k)] for _ in range(k)])
    sides = np.array([random.choice([-1, 1]) for _ in range(k)])
    outputs = WireOutputs([tuple(map(fmpq, row)) for row in table.tolist()])

    def separate(U):
        separator = Separator(outputs, U, DELTA, monotone=False)
        separator.effort = 10**9
        return separator.separate(sides)

    weights = separate(fmpq(10**6))
    sums = outputs.activations(weights)
    assert all(side * (z - 1) >= DELTA for side, z in zip(sides.tolist(), sums, strict=True))
    norm = sum(map(abs, weights.values()))
    assert float(norm) == pytest.approx(least_norm_by_scipy(table, sides))

    conflict = separate(norm - fmpq(1, 10**50))
    assert isinstance(conflict, Conflict)
    rows = list(conflict)
    assert float(norm) == pytest.approx(least_norm_by_scipy(table[rows], sides[rows]))
