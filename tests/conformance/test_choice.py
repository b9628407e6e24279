"""Choosing the variants that a client implements, so that no skip can hide a regression."""

import re

import pytest

from exactdepth2 import InputError
from exactdepth2.testing import validate
from tests.conformance.clients import DECLINING, exact

QUICK = ["*-short", "*-d1-small-box", "*-steps"]
KEYWORDS = {"--model": "model", "--transfer": "transfer", "--variant": "variant", "-d": "fan_in"}


def only(**wanted):
    return lambda s: exact(s) if all(s[name] in wanted[name] for name in wanted) else None


def as_keywords(flags):
    pairs = list(zip(flags[::2], flags[1::2], strict=True))
    return {KEYWORDS[flag]: [v for f, v in pairs if f == flag] for flag, _ in pairs}


def test_a_choice_offers_only_its_own_cases_to_the_suite_and_to_fuzzing():
    for source in ({"hard": True}, {"fuzz": 0.3}):
        offers = []
        report = validate(offers.append, transfer="tanh", fan_in=[2, 4], **source)
        assert {(s["model"], s["transfer"]) for s in offers} == {("depth2", "tanh")}
        assert {s["d"] for s in offers} <= {2, 4}
        assert report.counts["failed"] == len(offers) > 0


def test_every_fuzzed_case_is_of_the_kind_chosen(monkeypatch):
    monkeypatch.setattr("exactdepth2.conformance.selection.monotonic", iter(range(999)).__next__)
    report = validate(DECLINING, model="batch", variant="monotone", fan_in=1, fuzz=110, hard=True)
    names = [failure["case"] for failure in report.to_dict()["failures"]]
    assert names[:5] == [f"batch-threshold-monotone-random-{n}" for n in range(1, 6)]


def test_a_skip_fails_only_if_the_case_was_chosen(tmp_path):
    regressed = only(model=["neuron"], transfer=["tanh"])
    assert validate(regressed, id=QUICK)
    report = validate(regressed, id=QUICK, model="neuron", transfer=["tanh", "arctan"])
    assert report.counts == {"passed": 1, "failed": 1, "skipped": 0, "errors": 0}
    assert re.search("neuron-arctan-short +skipped +the case was chosen, but", str(report))
    report.write_junit(tmp_path / "report.xml")
    assert 'failures="1"' in (tmp_path / "report.xml").read_text()


def test_a_chosen_value_that_has_no_case_is_refused():
    with pytest.raises(InputError, match=r"kind chosen: -d 5$"):
        validate(exact, id=QUICK, transfer="tanh", fan_in=[2, 5])


def test_no_line_of_flags_repeats_or_is_within_another():
    report = validate(only(d=[2], profile=["corrected"], monotone=[False]), id=QUICK).to_dict()
    assert sorted(map(" ".join, report["declined"])) == [
        "--model depth2 --variant printed",
        "--model depth2 -d 1",
        "--model neuron",
    ]


def test_a_kind_that_was_declined_in_part_is_said_to_be():
    report = validate(only(N=[1]), id=["neuron-tanh-one-input", "neuron-tanh-short"])
    assert "only --id can pin those" in str(report)


@pytest.mark.parametrize(
    ("make", "pins"),
    [
        (only(model=["neuron"]), ["--model neuron"]),
        (only(d=[2], transfer=["logistic"]), ["--model depth2 --transfer logistic -d 2"]),
        (only(monotone=[True]), ["--model depth2 --model neuron --variant monotone"]),
        (
            lambda s: only(transfer=["tanh" if s["d"] else "arctan"])(s),
            ["--model depth2 --transfer tanh", "--model neuron --transfer arctan"],
        ),
    ],
)
def test_the_summary_gives_the_flags_that_pin_what_passed(make, pins):
    report = validate(make, id=QUICK)
    assert str(report).splitlines()[-1 - len(pins) : -1] == [f"  {pin}" for pin in pins]
    result = report.to_dict()
    pinned, declined = (
        [validate(make, id=QUICK, **as_keywords(flags)) for flags in result[key]]
        for key in ("pins", "declined")
    )
    assert (all(pinned), sum(run.counts["passed"] for run in pinned)) == (True, result["passed"])
    refused = {failure["case"] for run in declined for failure in run.to_dict()["failures"]}
    assert refused == {skip["case"] for skip in result["skips"]}
    assert not any(run.counts["passed"] for run in declined)


@pytest.mark.parametrize(
    "choice",
    [
        {"model": "neuron", "fan_in": 2},
        {"model": "cells", "transfer": "tanh", "fuzz": 1},
        {"model": ["neuron", "depth2"], "fan_in": 2},  # The neurons would go untested.
        {"model": ["cells", "batch"], "variant": "printed"},
        {"fan_in": 7, "fuzz": 1},
        {"fan_in": 0},
        {"model": "perceptron"},
    ],
)
def test_a_choice_that_leaves_no_case_is_refused(choice):
    with pytest.raises(InputError, match=r"no case|there is no"):
        validate(DECLINING, **choice)
