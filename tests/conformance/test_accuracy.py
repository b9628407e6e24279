"""Tolerances for samplers and single precision. benchmarks/approximate.py does this at length."""

from math import sinh, sqrt, tanh

import pytest
from flint import fmpq
from scipy.stats import binom

from benchmarks.approximate import SAMPLER_BUGS, SAMPLES, SINGLE_BUGS, adapted, run
from benchmarks.clients import LITERAL, SAMPLER, client
from exactdepth2.conformance import noise
from exactdepth2.conformance.accuracy import Accuracy
from exactdepth2.conformance.cases import Skip, adapt, make_case
from exactdepth2.conformance.play import play
from exactdepth2.conformance.problems import pose
from exactdepth2.conformance.validation import validate
from tests.conformance.clients import case, cases

SAMPLING, SINGLE = Accuracy(samples=SAMPLES), Accuracy(precision="single")
SMALL = ("cells-d1", "d1-small-box", "-steps", "d2-collinear", "corners-zero-box")


@pytest.mark.parametrize("samples", [100, 100_000])
@pytest.mark.parametrize("share", [fmpq(1, 10**6), fmpq(1, 100), fmpq(1, 2)])
def test_a_cells_count_strays_past_its_tolerance_less_than_once_in_a_million(share, samples):
    room, count = noise.share_deviation(share, samples), binom(samples, float(share))
    low, high = (float(samples * (share + sign * room)) for sign in (-1, 1))
    assert count.cdf(low) + count.sf(high) < 1e-6
    assert float(room) < 6 * sqrt(float(share) / samples) + 11 / samples


def test_the_noise_of_a_prediction_is_that_worked_by_hand():
    # After x = 0 and an error of 1, the third of the square that fires has θ = 1. On the same x,
    # z = sinh θ / (2 + cosh θ), to which a node adds 3·(sinh θ·h − z·cosh θ) / (2 + cosh θ).
    options = {"transfer": "identity", "norm": 1, "rate": 1, "range": 1, "box": 1}
    first, second = noise.measure(pose("depth2", 1, options, [[0]] * 2, [1, 1]), SAMPLES, int)
    cosh = sinh(1) / tanh(1)
    z, growth = sinh(1) / (2 + cosh), 3 * cosh / (2 + cosh)
    silent = 3 * z / (2 + cosh)  # and twice that, of the other sign, where it fires

    def bernstein(variance, reach):
        return sqrt(30 * variance / SAMPLES) + 10 * reach / SAMPLES

    by_hand = bernstein(2 * silent**2, 2 * silent) / (1 - bernstein(growth, growth))
    assert float(first.sampling) < 1e-11
    assert [float(value) for value in second] == pytest.approx([growth, by_hand])


@pytest.mark.parametrize(
    ("accuracy", "path", "arguments", "bugs"),
    [(SAMPLING, SAMPLER, (SAMPLES, 0), SAMPLER_BUGS), (SINGLE, LITERAL, ["float32"], SINGLE_BUGS)],
)
def test_a_sound_client_passes_and_its_bugs_are_named(accuracy, path, arguments, bugs):
    chosen = cases(*SMALL)
    judged, missed, _ = run(adapted(chosen, accuracy), client(path, arguments=arguments))
    assert (judged >= 30, missed) == (True, 0)
    few = cases("cells-d1", "logistic-d1-small-box", "identity-d1-small-box")
    assert run(few, client(path, arguments=arguments))[1] >= 5  # held to doubles
    for flag, bug in zip(("threshold-at-zero", "box-without-half"), bugs.values(), strict=True):
        report = validate(few, client(path, bug, arguments=arguments), accuracy=accuracy)
        (finding,) = [finding for finding in report.findings if finding.stage]
        assert (finding.flags, finding.stage.name) == ([flag], "volume")
        assert len(finding.smallest.case.problem.xs) == 2
        assert play(finding.smallest.case, client(path, arguments=arguments)).status == "passed"


@pytest.mark.parametrize(
    ("name", "accuracy", "reason"),
    [
        ("batch-tanh-d1", SAMPLING, "counts every cell"),
        ("depth2-identity-thin-d1", SAMPLING, "100000 samples: ill-conditioned"),
        ("depth2-threshold-monotone-thin", SAMPLING, "100000 samples: tie"),
        ("cells-d1-origin", Accuracy(samples=100), "100 samples: ill-conditioned"),
        ("neuron-identity-far-apart", SINGLE, "single precision: overflow"),
        ("depth2-tanh-d3", SINGLE, "single precision: overflow"),
    ],
)
def test_a_case_that_is_too_hard_is_skipped_with_the_reason(name, accuracy, reason):
    with pytest.raises(Skip, match=reason):
        adapt(case(name), accuracy)


def test_a_neuron_is_not_excused_by_sampling():
    assert adapt(case("neuron-tanh-short"), SAMPLING) == case("neuron-tanh-short")


def test_trials_past_the_limit_of_the_derivation_are_not_judged(monkeypatch):
    monkeypatch.setattr(noise, "MOST_STEPS", 3)
    with pytest.raises(Skip, match="too-large"):
        adapt(case("depth2-tanh-steps"), SAMPLING)


@pytest.mark.parametrize(
    ("accuracy", "statuses"),
    [
        (Accuracy(), ["failed", "failed"]),
        (Accuracy(tolerance=fmpq(1, 10**5)), ["passed", "failed"]),
        (SAMPLING, ["passed", "failed"]),
        (SINGLE, ["passed", "passed"]),
    ],
)
def test_who_may_miss_a_thin_cell_and_who_may_invent_one(accuracy, statuses):
    # The cell that fires on the middle point alone has about 1/(24·20⁴) of the box.
    points = [[-20, 20], [0, 21], [20, 20]]
    thin = make_case("a", pose("cells", 2, {"range": 21, "box": 99}, points))
    thin, smallest = adapt(thin, accuracy), min(thin.expected, key=thin.expected.get)
    missed = {label: volume for label, volume in thin.expected.items() if label != smallest}
    replies = missed, thin.expected | {"2": 0}
    assert [play(thin, lambda _, r=r: {"cells": r}).status for r in replies] == statuses
