from random import Random

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import minimize
from scipy.special import expit, xlogy

from exactdepth2.learn.transfers import Transfer
from exactdepth2.paper.networks import Wire, norm, weighted_sum
from exactdepth2.proof.searches import newton
from exactdepth2.proof.searches.fit import fit
from tests.searches.problems import example_file, loss, problem, units, width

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


def small_problem(random, transfer):
    neuron, rows = random.random() < 0.4, random.randint(1, 7)
    xs = [[fmpq(random.randint(0, 3), 3 if neuron else 1) for _ in range(2)] for _ in range(rows)]
    ys = [fmpq(random.randint(0 if transfer == "logistic" else -5, 5), 5) for _ in xs]
    U = random.choice(["1/3", 1, 3])
    found = problem(xs, ys, transfer=transfer, neuron=neuron, norm=U, fan_in=random.randint(1, 2))
    return *found, [fmpq(random.randint(0, 6), 3) for _ in xs]


def least_by_scipy(transfer, settings, examples, functions, masses):
    table = {tuple(float(unit(x)) for x, _ in examples) for unit in units(settings, functions)}
    table = np.array(sorted(table)).T
    table = np.hstack([table, -table])
    ys, masses = np.array([float(y) for _, y in examples]), np.array(masses, dtype=float)
    return minimize(
        lambda u: masses @ LOSSES[transfer](ys, table @ u),
        np.zeros(table.shape[1]),
        method="SLSQP",
        bounds=[(0, None)] * table.shape[1],
        constraints={"type": "ineq", "fun": lambda u: float(settings.U) - u.sum()},
        options={"ftol": 1e-12, "maxiter": 500},
    ).fun


@each_transfer
@pytest.mark.parametrize("seed", range(5))
def test_the_bracket_is_narrow_and_agrees_with_scipy(transfer, seed):
    settings, examples, functions, masses = small_problem(Random(seed), transfer)
    found = fit(settings, examples, functions, masses)
    assert norm(found.network) <= settings.U
    assert all(weight for _, weight in found.network)
    assert len(dict(found.network)) == len(found.network) <= len(examples) + 1
    assert 0 <= width(settings, examples, found, masses) < 1e-7
    expected = least_by_scipy(transfer, settings, examples, functions, masses)
    assert float(found.lower) == pytest.approx(expected, abs=1e-6)


@each_transfer
@pytest.mark.parametrize("rounds", [0, 1, 300])
def test_no_network_beats_the_lower_bound_however_bad_the_guess(monkeypatch, transfer, rounds):
    random = Random(rounds)
    for _ in range(6):
        settings, examples, functions, masses = small_problem(random, transfer)
        best = fit(settings, examples, functions, masses).network
        with monkeypatch.context() as patch:
            patch.setattr(newton, "_ROUNDS", rounds)
            lower = fit(settings, examples, functions, masses).lower
        for share in (0, fmpq(1, 10**9), fmpq(1, 100), 1):
            chosen = random.choices(units(settings, functions), k=3)
            network = [(unit, share * settings.U * random.randint(-4, 4) / 12) for unit in chosen]
            network += [(unit, (1 - share) * weight) for unit, weight in best]
            assert not lower > loss(settings, examples, network, masses)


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
    settings, examples, functions = problem([[0], [1]], [0, "2.1"], transfer="identity", norm="0.1")
    network, lower, _ = fit(settings, examples, functions)
    assert [weighted_sum(network, x) for x, _ in examples] == [0, fmpq(1, 10)]
    assert lower == 4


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
        settings, examples, functions = problem(xs, ys, transfer=transfer, norm=U, neuron=neuron)
        network, lower, _ = fit(settings, examples, functions)
        assert norm(network) <= settings.U
        assert lower >= 0
        assert not lower > loss(settings, examples, network)


@pytest.mark.parametrize("slope", [fmpq(1, 10**400), fmpq(10**400)], ids=["flat", "steep"])
def test_a_transfer_past_the_range_of_floats_gives_a_sound_bracket(slope):
    scaled = Transfer(
        "scaled", lambda z: slope * z, lambda y, z: (slope * z - y) * (z - y / slope) / 2, slope
    )
    settings, examples, functions = problem([[0], [1], [2]], [1, 0, 1], transfer=scaled)
    network, lower, _ = fit(settings, examples, functions)
    assert norm(network) <= settings.U
    assert not lower > loss(settings, examples, network)


def test_iris_is_bracketed_whatever_the_order_of_the_functions():
    settings, examples, functions = problem(*example_file("iris_mm.csv"))
    found = fit(settings, examples, functions)
    assert 0 <= width(settings, examples, found) < 1e-6
    backwards = [f._replace(weights=dict(reversed(f.weights.items()))) for f in functions]
    assert fit(settings, examples, backwards) == found
