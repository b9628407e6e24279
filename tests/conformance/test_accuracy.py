"""Tolerances for samplers and single precision. benchmarks/approximate.py does this at length."""

from fractions import Fraction
from math import sinh, sqrt, tanh

import pytest
from scipy.stats import binom

from benchmarks.approximate import SAMPLER_BUGS, SAMPLES, SINGLE_BUGS
from benchmarks.clients import LITERAL, SAMPLER
from exactdepth2.testing import compare, validate
from tests.conformance.clients import DECLINING, answering, named, program

SAMPLING, SINGLE = {"samples": SAMPLES}, {"precision": "single"}
INVENTING = answering({"cells": {"0": 6, "1": 3, "2": 0}})
SMALL = ["cells-d1-*", "*d1-small-box", "*-steps", "*d2-collinear", "*corners-zero-box"]


@pytest.mark.parametrize("samples", [10_000, 10**7])
def test_a_cells_count_strays_past_its_tolerance_less_than_once_in_a_million(samples):
    report = validate(answering({"cells": {"0": 6, "1": 9}}), id="cells-d1-origin", samples=samples)
    room = float(Fraction(report.to_dict()["failures"][0]["tolerance"]))
    count = binom(samples, 1 / 3)
    assert count.cdf(samples * (1 / 3 - room)) + count.sf(samples * (1 / 3 + room)) < 1e-6
    assert room < 6 * sqrt(1 / 3 / samples)


def test_the_noise_of_a_prediction_is_that_worked_by_hand():
    # After x = 0 and an error of 1, the third of the square that fires has θ = 1. On the same x,
    # z = sinh θ / (2 + cosh θ), to which a node adds 3·(sinh θ·h − z·cosh θ) / (2 + cosh θ).
    cosh = sinh(1) / tanh(1)
    z, growth = sinh(1) / (2 + cosh), 3 * cosh / (2 + cosh)
    silent = 3 * z / (2 + cosh)  # and twice that, of the other sign, where it fires
    slope = (1 + 2 * cosh) / (2 + cosh) ** 2  # of z in θ, which is the amplification

    def bernstein(variance, reach):
        return sqrt(30 * variance / SAMPLES) + 10 * reach / SAMPLES

    by_hand = bernstein(2 * silent**2, 2 * silent) / (1 - bernstein(growth, growth))
    settings = {"transfer": "identity", "norm": 1, "rate": 1, "box": 1}
    trials = compare([0, z], [[0]] * 2, [1, 1], **settings, **SAMPLING).to_dict()["trials"]
    first, second = (float(Fraction(trial["tolerance"])) for trial in trials)
    assert first == 1e-9
    # A label is nudged by from a half to the whole of the unit, and the result has two figures.
    assert by_hand * (1 + slope / 2) <= second <= by_hand * (1 + slope) + 1e-4


@pytest.mark.parametrize(
    ("accuracy", "path", "arguments", "bugs"),
    [(SAMPLING, SAMPLER, (SAMPLES, 0), SAMPLER_BUGS), (SINGLE, LITERAL, ["float32"], SINGLE_BUGS)],
)
def test_a_sound_client_passes_and_its_bugs_are_named(accuracy, path, arguments, bugs, tmp_path):
    sound = program(path, arguments=arguments)
    report = validate(sound, id=SMALL, **accuracy)
    assert (report.conforms, report.counts["passed"] >= 30) == (True, True)
    few = ["cells-d1-*", "*logistic-d1-small-box", "*identity-d1-small-box"]
    assert validate(sound, id=few).counts["failed"] >= 5  # held to doubles
    for flag, bug in zip(("threshold-at-zero", "box-without-half"), bugs.values(), strict=True):
        report = validate(program(path, bug, arguments=arguments), id=few, **accuracy)
        (finding,) = [finding for finding in report.to_dict()["findings"] if finding["stage"]]
        assert (named(finding), finding["stage"]["name"]) == ({flag}, "volume")
        report.save(tmp_path)
        assert validate(sound, fixtures=tmp_path, **accuracy)


@pytest.mark.parametrize(
    ("name", "accuracy", "reason"),
    [
        ("batch-tanh-d1", SAMPLING, "counts every cell"),
        ("depth2-identity-thin-d1", SAMPLING, "100000 samples: ill-conditioned"),
        ("depth2-threshold-monotone-thin", SAMPLING, "100000 samples: tie"),
        ("cells-d1-origin", {"samples": 100}, "100 samples: ill-conditioned"),
        ("neuron-identity-far-apart", SINGLE, "single precision: overflow"),
        ("depth2-tanh-d3", SINGLE, "single precision: overflow"),
    ],
)
def test_a_case_that_is_too_hard_is_skipped_even_if_chosen(name, accuracy, reason):
    report = validate(DECLINING, id=name, model=name.partition("-")[0], **accuracy)
    assert (report.conforms, reason in report.to_dict()["skips"][0]["message"]) == (None, True)


def test_a_neuron_is_not_excused_by_sampling():
    report = validate(program(LITERAL, arguments=["float32"]), id="neuron-tanh-short", **SAMPLING)
    assert report.to_dict()["failures"][0]["tolerance"] == "1/1000000000"


def test_trials_past_the_limit_of_the_derivation_are_not_judged(monkeypatch):
    monkeypatch.setattr("exactdepth2.conformance.cases.MOST_STEPS", 3)
    assert "too-large" in str(validate(DECLINING, id="depth2-tanh-steps", **SAMPLING))


@pytest.mark.parametrize(
    ("accuracy", "verdicts"),
    [
        ({}, [False, False]),
        ({"tolerance": "1e-4"}, [True, False]),
        (SAMPLING, [True, False]),
    ],
)
def test_who_may_miss_a_thin_cell_and_who_may_invent_one(accuracy, verdicts):
    # Neighbours among 70 points up to 200 have cells of about 10⁻⁵ of the box between them.
    thick = ("for cell in cells}", "for cell in cells if cell.size > 2e-4}")
    reports = [
        validate(program(LITERAL, thick), id="cells-large-cuts", **accuracy),
        validate(INVENTING, id="cells-d1-origin", **accuracy),
    ]
    assert [report.conforms for report in reports] == verdicts


def test_single_precision_may_invent_an_empty_cell():
    assert validate(INVENTING, id="cells-d1-origin", **SINGLE)
