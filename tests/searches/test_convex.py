"""The bracket on L_opt for a matching loss."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import minimize
from scipy.special import expit, xlogy

from exactdepth2 import Transfer, check
from exactdepth2.paper.networks import Wire, norm, weighted_sum
from exactdepth2.precision import precision
from exactdepth2.proof.searches import convex
from exactdepth2.proof.searches.fit import fit
from tests.searches.problems import (
    example_file,
    output_table,
    output_weights,
    problem,
    weighted_sums,
)

pytestmark = pytest.mark.filterwarnings("error")

DOUBLED = Transfer("doubled", lambda z: 2 * z, lambda y, z: (2 * z - y) * (2 * z - y) / 4, 2)


def relative_entropy(y, p):
    return xlogy(y, y / p) + xlogy(1 - y, (1 - y) / (1 - p))


LOSSES = {
    "logistic": lambda y, z: relative_entropy(y, expit(z)),
    "identity": lambda y, z: (y - z) ** 2,
    "tanh": lambda y, z: relative_entropy((1 + y) / 2, (1 + np.tanh(z)) / 2),
    "arctan": lambda y, z: (np.arctan(z) - y) * z + np.log(np.cos(np.arctan(z)) / np.cos(y)),
    DOUBLED: lambda y, z: (2 * z - y) ** 2 / 4,
}
each_transfer = pytest.mark.parametrize("transfer", LOSSES, ids=lambda t: getattr(t, "name", t))


def small_table(random, transfer):
    """Some rows are repeated."""
    neuron, least = random.random() < 0.4, 0 if transfer == "logistic" else -5
    rows = [
        (
            [Fraction(random.randint(0, 3), 3 if neuron else 1) for _ in range(2)],
            Fraction(random.randint(least, 5), 5),
        )
        for _ in range(random.randint(1, 7))
    ]
    xs, ys = zip(*rows, *random.choices(rows, k=3), strict=True)
    options = {"neuron": neuron, "fan_in": random.randint(1, 2), "transfer": transfer}
    return xs, ys, options | {"norm": random.choice([Fraction(1, 3), 1, 3])}


def least_by_scipy(xs, ys, options):
    table = output_table(xs, **options)
    table = np.hstack([table, -table])
    return minimize(
        lambda u: LOSSES[options["transfer"]](np.array(ys, dtype=float), table @ u).sum(),
        np.zeros(table.shape[1]),
        method="SLSQP",
        bounds=[(0, None)] * table.shape[1],
        constraints={"type": "ineq", "fun": lambda u: float(options["norm"]) - u.sum()},
        options={"ftol": 1e-12, "maxiter": 500},
    ).fun


def width(report):
    return report.best_loss.upper.upper - report.best_loss.lower.lower


def assert_sound(settings, examples, functions):
    network, lower, _ = fit(settings, examples, functions)
    with precision(4000):
        assert norm(network) <= settings.U
        L = settings.rule.transfer.L
        assert lower >= 0
        assert not lower > sum(L(y, weighted_sum(network, x)) for x, y in examples)


@each_transfer
@pytest.mark.parametrize("seed", range(5))
def test_the_bracket_is_narrow_and_agrees_with_scipy(transfer, seed):
    xs, ys, options = small_table(Random(seed), transfer)
    report = check(xs, ys, **options)
    weights = output_weights(report.comparator)
    assert sum(map(abs, weights)) <= options["norm"]
    assert options["neuron"] or (all(weights) and len(weights) <= len(set(map(tuple, xs))) + 1)
    assert 0 <= width(report) < 1e-7
    assert float(report.best_loss.lower) == pytest.approx(least_by_scipy(xs, ys, options), abs=1e-6)


@each_transfer
@pytest.mark.parametrize("rounds", [0, 1, 2])
def test_no_network_beats_the_lower_bound_however_bad_the_guess(monkeypatch, transfer, rounds):
    random = Random(rounds)
    for _ in range(4):
        xs, ys, options = small_table(random, transfer)
        best = check(xs, ys, **options).best_loss.upper
        with monkeypatch.context() as patch:
            patch.setattr(convex, "_ROUNDS", rounds)
            assert check(xs, ys, **options).best_loss.lower.lower <= best.upper


def test_masses_count_as_repeated_rows():
    xs, ys = [[0], [1], [1]], [0, 1, "1/5"]
    repeated = check([*xs, [1], [1]], [*ys, 1, 1], norm=1).best_loss.lower
    weighted = fit(*problem(xs, ys, norm=1), [fmpq(1, 2), fmpq(3, 2), fmpq(1, 2)]).lower
    assert 2 * float(weighted) == pytest.approx(float(repeated), abs=1e-9)


@pytest.mark.parametrize(
    ("transfer", "U", "ys", "weight"),
    [
        ("logistic", 1, ["0.9"], 1),  # the logistic of 1 is below 0.9, so the norm binds
        ("logistic", 1, ["0.9", "0.1"], 0),
        ("logistic", "1/7", [0], fmpq(-1, 7)),
        ("logistic", "1e-30", [1], fmpq(1, 10**30)),
        ("identity", 1, ["1/2"], fmpq(1, 2)),
        ("identity", 4, [0, 0, 1], fmpq(1, 3)),
        ("identity", "1e401", ["3e400"], 3 * 10**400),
        ("identity", 4, ["1e400"], 4),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_clean_optimum_comes_out_exactly(transfer, U, ys, weight):
    found = fit(*problem([[1]] * len(ys), ys, transfer=transfer, norm=U, neuron=True))
    assert found.network == ([(Wire(0), weight)] if weight else [])


def test_a_rational_least_loss_is_met_exactly():
    report = check([[0], [1]], [0, "2.1"], transfer="identity", norm="0.1")
    assert weighted_sums(report.comparator, [[0], [1]]) == [0, Fraction(1, 10)]
    assert report.best_loss.lower == 4


@each_transfer
@pytest.mark.parametrize("U", ["1e-400", "1e-30", 1000, "1e400"])
@pytest.mark.parametrize("neuron", [False, True])
def test_extreme_inputs_give_a_sound_bracket(transfer, U, neuron):
    nearly_one = 1 - fmpq(1, 10**400)
    cases = [
        ([[1, 0]], [1]),
        ([[0, 0]] * 3, [0, 1, 1]),
        ([[0, 1], [1, 0], [1, 1]], [nearly_one, "1e-400", 0]),
        ([["1e-400" if neuron else 10**30, 1], [1, 0]], [1, 0]),
    ]
    if transfer in ("identity", DOUBLED):
        cases.append(([[0, 1], [1, 0], [1, 1]], ["1e400", "-1e400", 1]))
    for xs, ys in cases:
        assert_sound(*problem(xs, ys, transfer=transfer, norm=U, neuron=neuron))


@pytest.mark.parametrize("slope", [fmpq(1, 10**400), fmpq(10**400)], ids=["flat", "steep"])
def test_a_transfer_past_the_range_of_floats_gives_a_sound_bracket(slope):
    scaled = Transfer(
        "scaled", lambda z: slope * z, lambda y, z: (slope * z - y) * (z - y / slope) / 2, slope
    )
    assert_sound(*problem([[0], [1], [2]], [1, 0, 1], transfer=scaled))


def test_iris_is_bracketed_whatever_the_order_of_the_functions():
    xs, ys = example_file("iris_mm.csv")
    assert 0 <= width(check(xs, ys, digits=9, ledger=False)) < 1e-6
    settings, examples, functions = problem(xs[:30], ys[:30])
    backwards = [f._replace(weights=dict(reversed(f.weights.items()))) for f in functions]
    assert fit(settings, examples, backwards) == fit(settings, examples, functions)
