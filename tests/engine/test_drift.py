"""The bound proved in drift.py, held to plain balls of far more bits.

Rounded digits would hide a radius that is too small, so the first tests read the balls themselves.
"""

from dataclasses import replace
from random import Random

import pytest
from flint import arb, fmpq
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exactdepth2 import Learner, LimitError, Transfer, check, limits
from exactdepth2.learn.engine.attempts import attempts
from exactdepth2.learn.engine.drift import Drift
from exactdepth2.learn.engine.recording import EngineRecorder
from exactdepth2.learn.engine.run import make_experts
from exactdepth2.learn.examples import Example
from exactdepth2.learn.networks import network_from_json
from exactdepth2.learn.settings import resolve
from exactdepth2.precision import precision
from exactdepth2.proof.premises import expand
from exactdepth2.rationals import rational
from tests.sequences import RULES, comparators, runs

SMOOTH = ["logistic", "identity", "tanh", "arctan"]
EPSILON = arb(2) ** -200


def numbers_of(run, examples, network, is_exact):
    """Every real in the ledger."""
    nodes = list(expand(network_from_json(network, run), run))
    for entry in EngineRecorder(run, make_experts(run), is_exact, nodes).play(examples).entries:
        yield from (entry.z, entry.prediction, entry.loss)
        for moment in entry.change[:3]:
            yield from (moment.weight_sum, *(weight.w for weight in moment.weights))
        yield from (weight.w for sample in entry.change.samples for weight in sample[2:])


def assert_encloses(xs, ys, options, network, signs):
    """Real roundings are far inside their balls. Here each is as bad as its ball allows."""
    run = resolve(len(xs[0]), options)
    examples = [Example(tuple(map(rational, x)), rational(y)) for x, y in zip(xs, ys, strict=True)]
    transfer, signs = run.rule.transfer, iter(signs)

    def phi(z):
        y_hat = transfer.phi(z)
        return arb(y_hat + next(signs, 1) * EPSILON, EPSILON) if isinstance(y_hat, arb) else y_hat

    coarse = replace(run, rule=replace(run.rule, transfer=transfer._replace(phi=phi)), digits=0)
    with precision(400):
        wide = list(numbers_of(coarse, examples, network, is_exact=False))
    with precision(2000):
        narrow = list(numbers_of(run, examples, network, is_exact=True))
        for ours, true in zip(wide, narrow, strict=True):
            assert arb(true).rad() < arb(2) ** -1000
            assert arb(ours).overlaps(arb(true))


@pytest.mark.parametrize("rule", SMOOTH)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_every_ball_of_the_ledger_holds_the_true_value(rule, data):
    xs, ys, options = data.draw(runs(RULES[rule], data.draw(st.booleans())))
    network = data.draw(comparators(len(xs[0]), options))
    assert_encloses(xs, ys, options, network, data.draw(st.lists(st.sampled_from([1, -1]))))


@pytest.mark.parametrize("labels", [["1/100"] * 4, [9, 1, 1]], ids=["sum", "weight"])
def test_it_holds_where_it_is_nearly_reached(labels):
    """Near z = 0 all of a rounding reaches z. Near z = U, w⁻ is off by both exponents' errors."""
    options = {"transfer": "identity", "neuron": True, "norm": 1}
    assert_encloses([[1]] * len(labels), labels, options, {"weights": [-1]}, [])


@pytest.mark.parametrize("seed", range(4))
def test_it_holds_on_unstable_runs(seed):
    """At g = 2, with labels out of reach, an error grows exponentially."""
    random = Random(seed)
    xs = [random.choice([[1, 0], [0, 1], [1, 1]]) for _ in range(80)]
    ys = [fmpq(random.randint(-20, 20), 10) for _ in xs]
    options = {"transfer": "identity", "neuron": True, "norm": 1, "rate": 2}
    assert_encloses(xs, ys, options, {"weights": ["1/2", "-1/2"]}, [])


def tenths(most):
    return st.integers(-most, most).map(lambda n: fmpq(n, 10))


@given(
    st.lists(st.tuples(st.integers(0, 6), tenths(10), tenths(10)), min_size=2, max_size=4),
    tenths(30),
    st.integers(1, 20),
    st.integers(0, 10),
)
@example([(0, -1, 0), (6, 1, 1)], fmpq(1), 10, 0)  # a rare weight gains all that it can
@precision(200)
def test_one_step_of_the_proof(experts, e, rate, slope):
    """Each expert has a weight 10⁻ᵏ, an output s and a derivative Δ."""
    eta, c = fmpq(rate, 10), fmpq(rate * slope, 100)
    w, s, delta = zip(*((arb(10) ** -k, s, delta) for k, s, delta in experts), strict=True)

    def mean(w, values):
        return sum(weight * value for weight, value in zip(w, values, strict=True)) / sum(w)

    def covariance(w, a, b):
        return mean(w, [x * y for x, y in zip(a, b, strict=True)]) - mean(w, a) * mean(w, b)

    drift = Drift(resolve(1, {"transfer": "identity", "neuron": True, "norm": 1, "rate": eta}).rule)
    drift.E, drift.F = covariance(w, delta, delta).abs_upper().sqrt().upper(), arb(10**6)
    drift.add_trial(mean(w, s), e, arb(0))
    delta = [each - c * covariance(w, s, delta) * h for each, h in zip(delta, s, strict=True)]
    w = [weight * arb(eta * e * h).exp() for weight, h in zip(w, s, strict=True)]
    assert not covariance(w, delta, delta) > drift.E**2


def noisy(trials):
    random = Random(1)
    xs = [[random.randint(-1, 1)] for _ in range(trials)]
    return xs, [int((x > 0) != (random.randrange(10) == 0)) for (x,) in xs]


def test_noisy_labels_lose_few_bits(monkeypatch):
    """On labels that are all noise, plain balls lose over twice as many."""
    xs, ys = [[1]] * 1000, Random(1).choices((0, 1), k=1000)

    def losses():
        learner = Learner(1, range=1)
        return [learner.update(x, y).loss for x, y in zip(xs, ys, strict=True)]

    monkeypatch.setattr(limits, "PRECISION", 230)
    rounded = losses()
    monkeypatch.setattr("exactdepth2.learn.engine.drift.is_bounded", lambda rule: False)
    with pytest.raises(LimitError, match="precision"):
        losses()
    monkeypatch.setattr(limits, "PRECISION", 4000)
    assert losses() == rounded


def test_a_check_that_runs_short_of_bits_starts_again_and_says_the_same(monkeypatch):
    xs, ys = noisy(120)
    expected = check(xs, ys, norm="1/10")
    monkeypatch.setattr("exactdepth2.learn.engine.attempts.spare_bits", lambda *_: 0)
    assert check(xs, ys, norm="1/10") == expected


@pytest.mark.parametrize(
    ("options", "is_rounded"),
    [
        ({"rate": 2}, True),
        ({"rate": "2.001"}, False),
        ({"transfer": Transfer("own", lambda z: z, lambda y, z: (y - z) ** 2 / 2, 1)}, False),
    ],
)
def test_predictions_are_rounded_only_under_the_premises(options, is_rounded):
    first, *_, last = attempts(resolve(1, {"range": 1} | options))
    assert (first.is_exact, last.is_last) == (not is_rounded, True)


def test_plain_balls_take_over_where_they_lose_less(monkeypatch):
    """Tiny inputs hardly move the weights, which the bound does not know."""

    def prediction():
        learner = Learner(1, neuron=True, transfer="identity", norm=1, rate=2)
        for t in range(100):
            learner.update(["1/1000"], 5 * (-1) ** t)
        return learner.predict([1])

    expected = prediction()
    monkeypatch.setattr(limits, "PRECISION", 200)
    assert prediction() == expected
