"""The bracket on L_opt for Winnow's loss."""

from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import Bounds, LinearConstraint, milp

from exactdepth2 import check
from exactdepth2.proof.searches import discrete
from exactdepth2.proof.searches.discrete import least_regret
from exactdepth2.proof.searches.outputs import WireOutputs
from tests.searches.problems import example_file, output_table, output_weights, weighted_sums

pytestmark = pytest.mark.filterwarnings("error")


def bracket(xs, ys, options):
    """Both ends, after checking that the witness is in the class and has that loss."""
    report = check(xs, ys, transfer="threshold", ledger=False, **options)
    weights, sums = output_weights(report.comparator), weighted_sums(report.comparator, xs)
    assert sum(map(abs, weights)) <= Fraction(options.get("norm", 4))
    assert all(abs(z - 1) >= options.get("delta", 1) for z in sums)
    assert not (options.get("monotone") and any(u < 0 for u in weights))
    assert report.best_loss.upper == sum((z >= 1) != y for z, y in zip(sums, ys, strict=True))
    return report.best_loss.lower.lower, report.best_loss.upper.upper


def least_by_scipy(xs, ys, options):
    """A mixed-integer program: the output weights, then a 0 or 1 for each example's class."""
    table = output_table(xs, **options)
    table = table if options["monotone"] else np.hstack([table, -table])
    (rows, columns), U, delta = table.shape, float(options["norm"]), float(options["delta"])
    is_class = np.r_[np.zeros(columns), np.ones(rows)]
    far = U + 2
    result = milp(
        np.r_[np.zeros(columns), [1 - 2 * y for y in ys]],
        integrality=is_class,
        bounds=Bounds(0, np.where(is_class, 1, np.inf)),
        constraints=[
            LinearConstraint(np.c_[table, -far * np.eye(rows)], 1 + delta - far, 1 - delta),
            LinearConstraint(1 - is_class, 0, U),
        ],
    )
    return round(result.fun) + sum(ys)


def small_problem(seed):
    random = Random(seed)
    neuron = seed % 2 == 0
    N, P = (5, 1) if neuron else (2, 3)
    rows = [
        ([random.randint(0, P) for _ in range(N)], random.randint(0, 1))
        for _ in range(random.randint(6, 11))
    ]
    options = {
        "neuron": neuron,
        "fan_in": random.randint(1, 2),
        "monotone": random.random() < 0.3,
        "norm": Fraction(random.choice([3, 4, 6, 7, 10, 16]), 2),
        "delta": Fraction(1, random.choice([1, 2, 5])),
    }
    return *zip(*rows, *random.choices(rows, k=6), strict=True), options


@pytest.mark.parametrize("seed", range(40))
def test_small_cases_are_exact(monkeypatch, seed):
    case = small_problem(seed)
    least = least_by_scipy(*case)
    assert bracket(*case) == (least, least)
    # The heuristics usually find the optimum first, which would hide a fault in the search.
    monkeypatch.setattr(discrete, "descents", lambda *_: [])
    assert bracket(*case) == (least, least)
    monkeypatch.setattr(discrete, "least_regret", lambda *_: (fmpq(0), []))
    assert bracket(*case) == (least, least)
    for effort in (0, 50_000, 200_000):
        monkeypatch.setattr(discrete, "_EFFORT", effort)
        lower, upper = bracket(*case)
        assert lower <= least <= upper


@pytest.mark.parametrize(
    "delta",
    [1, Fraction(1, 3), Fraction(5, 7), Fraction(1, 10**400)],
    ids=["1", "1/3", "5/7", "tiny"],
)
def test_the_norm_that_two_patterns_need_is_decided_exactly(delta):
    """u₁ ≥ 1 + δ and u₁ + u₂ ≤ 1 − δ need a norm of 1 + 3δ."""
    for U, least in [(1 + 3 * delta, 0), (1 + 3 * delta - Fraction(1, 10**500), 1), ("1e400", 0)]:
        options = {"neuron": True, "norm": U, "delta": delta}
        assert bracket([[1, 0], [1, 1]], [1, 0], options) == (least, least)


def test_below_a_norm_of_one_plus_delta_every_positive_is_missed():
    xs, ys = example_file("winnow_185.csv")
    assert bracket(xs, ys, {"neuron": True, "norm": "1.99"}) == (sum(ys), sum(ys))


def test_the_neuron_behind_the_185_mistakes_is_perfect():
    assert bracket(*example_file("winnow_185.csv"), {"neuron": True, "norm": 10}) == (0, 0)


@pytest.mark.parametrize("monotone", [False, True])
@pytest.mark.parametrize("k", [2, 3, 5])
def test_a_monotone_dnf_is_fitted_perfectly(k, monotone):
    random = Random(k)
    xs = random.sample(list(product((0, 1), repeat=9)), 150)
    terms = [random.sample(range(9), 2) for _ in range(k)]
    ys = [int(any(x[i] and x[j] for i, j in terms)) for x in xs]
    assert bracket(xs, ys, {"norm": 2 * k, "monotone": monotone}) == (0, 0)


def test_a_long_noisy_sequence_gets_a_lower_bound_with_no_search(monkeypatch):
    """At U = 2 and δ = 1 the class 1 is an interval, which has at most one more 1 than 0s."""
    monkeypatch.setattr(discrete._Search, "solve", lambda self: None)
    xs, ys = [[t] for t in range(200)], [t % 2 for t in range(200)]
    lower, upper = bracket(xs, ys, {"norm": 2})
    # Prices of ±1/4 prove 200/4 − 2/4; the guess may be a little worse.
    assert 45 <= lower <= upper == 99


def test_the_relaxation_charges_a_shortfall_as_a_part_of_the_largest():
    outputs = WireOutputs([(fmpq(0), fmpq(0)), (fmpq(1), fmpq(0))])
    sides, regrets = np.array([1, 1]), [fmpq(100), fmpq(100)]
    # No weight moves the first z from 0, so it falls short by 2 of at most δ + 1 + U = 4.
    assert least_regret(outputs, fmpq(2), fmpq(1), sides, regrets)[0] == 50
    # Half of 101/2 is rounded up to the halves that a total regret comes in.
    assert least_regret(outputs, fmpq(2), fmpq(1), sides, [fmpq(101, 2)] * 2)[0] == fmpq(51, 2)


def test_the_relaxation_rounds_its_prices_down_to_their_grid():
    """Three equal parts are not on a binary grid, and the least excess would be rounded to 151."""
    outputs, sides = WireOutputs([(fmpq(0),)] * 3), np.array([1, 1, 1])
    assert least_regret(outputs, fmpq(2), fmpq(1), sides, [fmpq(100)] * 3)[0] == 150


def test_iris_is_settled_with_few_mistakes():
    lower, upper = bracket(*example_file("iris_mm.csv"), {})
    assert lower == upper <= 2
