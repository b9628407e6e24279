"""The catalogue, held to the product and to bugs planted in the example client."""

from itertools import combinations
from pathlib import Path

import pytest
from flint import fmpq

from benchmarks.clients import LITERAL, client
from benchmarks.diagnoses import BUGS, PAIRS, names
from exactdepth2.conformance import faults, model
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.play import play
from exactdepth2.conformance.symptoms import catches
from exactdepth2.conformance.validation import validate
from exactdepth2.precision import precision
from tests.conformance.clients import case, cases, example_client, play_faulty

SAMPLE = (
    *("cells-d1", "neuron-logistic-short", "neuron-logistic-printed-short", "-tie"),
    *("neuron-threshold-short", "neuron-threshold-binary", "neuron-threshold-own-rate"),
    *("neuron-threshold-printed-short", "neuron-threshold-monotone-short"),
    *("depth2-logistic-d1-small", "depth2-logistic-d2-small", "batch-logistic-d1"),
)


def test_without_a_fault_the_model_is_the_product():
    for each in cases():
        with precision(512):
            answers = dict(faults.answers(each.problem))
            assert answers.keys() == each.expected.keys()
            for place, value in answers.items():
                assert abs(value - each.expected[place]) < fmpq(1, 10**30), each.id


@pytest.mark.parametrize("fault", FAULTS.values(), ids=lambda fault: fault.flag)
def test_the_suite_catches_each_fault_and_names_it_alone(fault):
    outcomes = [play_faulty(each, fault) for each in cases(*SAMPLE)]
    failed = [outcome.case for outcome in outcomes if outcome.status == "failed"]
    assert failed == [each for each in cases(*SAMPLE) if catches(each, fault)]
    assert any(not each.hazards for each in failed) or fault.flag == "strict-threshold"
    assert {diagnosis.faults for diagnosis in diagnose(outcomes).values()} == {(fault,)}


PLANTED = {
    "threshold-at-zero": ("vertices[:, 0] -= 1", "pass"),
    "sides-swapped": ("int(scale * coordinate)", "-int(scale * coordinate)"),
    "labels-reversed": ("{b.label:", "{b.label[::-1]:"),
    "shares-for-volumes": ("* whole)", ")"),
    "equal-parts": ("volume(corners)", "size / 2"),
    "projection-missed": (
        "list(combinations(range(N), d))",
        "list(combinations(range(N), d))[:-1] or [range(d)]",
    ),
    "norm-left-out": ('self.U = number(settings["U"])', "self.U = 1"),
    "no-normalisation": ("total = (plus + minus).sum() if", "total = np.exp(-shift) if"),
    "rate-times-norm": ("else rate  #", "else rate * self.U  #"),
    "update-reversed": ("theta + self.step", "theta - self.step"),
    "output-left-out": ("error * h", "error"),
    "labels-truncated": ('update(number(request["y"]))', 'update(int(number(request["y"])))'),
    "winnow-threshold-at-half": ("z >= 1", "z >= 0.5"),
    "no-demotion": ("error * h", "(max(error, 0) if self.winnow else error) * h"),
    "equal-nodes-merged": (
        "    *training,",
        "    nodes = np.unique(nodes, axis=0)\n    *training,",
    ),
}


@pytest.mark.parametrize("flag", PLANTED)
def test_a_bug_planted_in_independent_code_is_named(flag):
    words = [w for w in SAMPLE if w != "-tie" and (flag != "equal-parts" or "depth2" in w)]
    ask = example_client(PLANTED[flag])
    diagnoses = diagnose([play(each, ask) for each in cases(*words)])
    assert {tuple(diagnosis.flags) for diagnosis in diagnoses.values()} == {(flag,)}


def test_a_bug_outside_the_catalogue_is_blamed_on_nothing():
    ask = example_client(("error * h", "np.sign(error) * error**2 * h * 0.3"))
    diagnoses = diagnose([play(each, ask) for each in cases("neuron-threshold", "neuron-tanh-s")])
    assert len(diagnoses) > 10
    assert set(diagnoses.values()) == {Diagnosis()}


def diagnoses(bugs, *words):
    ask = client(LITERAL, *(BUGS[bug] for bug in bugs))
    found = diagnose([play(each, ask) for each in cases(*words)]).values()
    assert found
    return {frozenset(names(diagnosis)) for diagnosis in found}


@pytest.mark.parametrize("bug", [bug for bug in BUGS if "=" in bug])
def test_a_number_is_fitted(bug):
    words = ["neuron-threshold-"] if "exponent" in bug else ["neuron-tanh", "logistic-one-input"]
    assert diagnoses([bug], *words) == {frozenset([bug])}


@pytest.mark.parametrize("pair", PAIRS, ids=" and ".join)
def test_two_bugs_in_one_case_are_both_named(pair):
    found = diagnoses(pair, "neuron-tanh-short", "tanh-steps", "tanh-d1-small-box")
    assert frozenset(pair) in found
    assert all(named and named <= set(pair) for named in found)


@pytest.mark.parametrize("bug", [bug for bug in BUGS if " " in bug])
def test_no_name_is_guessed_for_a_bug_like_a_catalogued_one(bug):
    words = "neuron-tanh-s", "neuron-threshold-", "tanh-d2-small-box", "cells-d1-s"
    assert diagnoses([bug], *words) == {frozenset()}


def test_faults_that_give_the_same_answers_are_only_candidates():
    # With one input only W⁺/W⁻ counts, and freezing W⁻ does to it what half the rate does.
    outcome = play(case("neuron-tanh-one-input"), client(LITERAL, BUGS["rate-factor=1/2"]))
    ((named, _, candidates, _),) = diagnose([outcome]).values()
    assert named == ()
    assert [fault.flag for (fault,) in candidates] == ["negative-weights-frozen", "rate-factor"]


def test_any_two_faults_can_be_planted_together():
    for name in ("cells-d1-origin", "batch-logistic-query-seen", "depth2-threshold-close-box"):
        present = [fault for fault in FAULTS.values() if fault.applies(case(name).problem)]
        caught = [catches(case(name), *pair) for pair in combinations(present, 2)]
        assert sum(caught) > len(caught) / 2


def test_two_bugs_in_different_parts_are_both_named():
    ask = example_client(PLANTED["labels-reversed"], PLANTED["norm-left-out"])
    report = validate(cases("cells-d1", "neuron-logistic-short"), ask)
    assert [f.diagnosis.flags for f in report.findings] == [["labels-reversed"], ["norm-left-out"]]


def test_a_fault_that_cannot_be_followed_is_not_ruled_out(monkeypatch):
    outcome = play(case("depth2-logistic-d1-sorted"), example_client(PLANTED["norm-left-out"]))
    monkeypatch.setattr(model, "MOST_STEPS", 3)
    assert list(diagnose([outcome]).values()) == [Diagnosis((), complete=False)]


def test_the_docs_list_the_catalogue():
    page = (Path(__file__).parents[2] / "docs" / "validating.md").read_text(encoding="utf-8")
    for fault in FAULTS.values():
        assert f"| `{fault.flag}` | {fault.mistake} | {fault.where} |" in page
