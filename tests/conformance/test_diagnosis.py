"""Each catalogued fault, planted in a client that shares no code with the catalogue."""

import re
from pathlib import Path

import pytest

from benchmarks.clients import EXAMPLE, LITERAL
from benchmarks.diagnoses import BUGS, PAIRS
from exactdepth2 import InputError
from exactdepth2.testing import validate
from tests.conformance.clients import DECLINING, named, program

CELLS, BATCH = ["cells-d1-*"], ["batch-logistic-d[12]", "batch-tanh-d2"]
NEURON = ["neuron-logistic-s*", "neuron-logistic-own-rate", "neuron-logistic-printed-short"]
DEPTH2 = ["depth2-logistic-d[12]-small-box", "depth2-logistic-printed-d1-small-box"]
WINNOW = ["neuron-threshold-short", "neuron-threshold-binary", "neuron-threshold-own-rate"]
WINNOW += ["neuron-threshold-printed-short", "neuron-threshold-monotone-short"]
ALL_WINNOW = ["neuron-threshold-[!l]*", "neuron-threshold-long"]

_ERROR, _RATE = "error = self.real(y) - self.y_hat", "self.is_winnow = "
_ALL_LABELS = 'dict.fromkeys(map("".join, product("01", repeat=len(request["points"]))), 0)'
_BY_TAU = 'by_tau(real, request | {"xs": request["xs"][:t], "ys": request["ys"][:t]})[-1]'
PLANTED = {
    "threshold-at-zero": (CELLS + DEPTH2, BUGS["threshold-at-zero"]),
    "box-without-half": (CELLS + DEPTH2, BUGS["box-without-half"]),
    "box-ignored": (
        DEPTH2,
        ('int(request["C"])', '(8 * int(request["P"]) * request["d"]) ** (3 * request["d"])'),
    ),
    "sides-swapped": (CELLS, ("@ normal - level", "@ -normal + level")),
    "labels-reversed": (CELLS, ("{cell.label:", "{cell.label[::-1]:")),
    "shares-for-volumes": (CELLS, ("float(cell.size * space.unit)", "cell.size / space.box.size")),
    "empty-cells-kept": (CELLS, ("= {cell.label:", f"= {_ALL_LABELS} | {{cell.label:")),
    "volumes-ignored": (DEPTH2, ("cell.size * self.space.unit if cell else 1", "1")),
    "weights-halved": (DEPTH2, BUGS["weights-halved"]),
    "equal-parts": (DEPTH2, ("parts[-1].measure()", "self.size / 2")),
    "normaliser-without-volumes": (DEPTH2, BUGS["normaliser-without-volumes"]),
    "projection-missed": (BATCH, ("for p in projections for", "for p in [*projections][:-1] for")),
    "projections-repeat-inputs": (
        DEPTH2 + BATCH,
        ("import combinations,", "import combinations_with_replacement as combinations,"),
    ),
    "norm-left-out": (NEURON, ("else self.U * z", "else z")),
    "no-normalisation": (NEURON, BUGS["no-normalisation"]),
    "signs-normalised-apart": (NEURON, BUGS["signs-normalised-apart"]),
    "printed-rate": (DEPTH2, (_RATE, f"self.eta = 4 / self.U**2; {_RATE}")),
    "corrected-rate": (
        ["depth2-logistic-printed-d[12]-[sc]*"],
        (_RATE, f"self.eta = 1 / self.U; {_RATE}"),
    ),
    "rate-times-norm": (NEURON, ("np.exp(self.eta *", "np.exp(self.U * self.eta *")),
    "rate-doubled": (NEURON, BUGS["rate-doubled"]),
    "slope-in-update": (NEURON, (_ERROR, f"{_ERROR}; error *= self.y_hat * (1 - self.y_hat)")),
    "error-before-transfer": (
        NEURON,
        (_ERROR, "error = float(y) - self.U * (self.w[0] - self.w[1]) @ self.h"),
    ),
    "update-reversed": (NEURON + WINNOW, (_ERROR, "error = self.y_hat - self.real(y)")),
    "negative-weights-frozen": (NEURON, BUGS["negative-weights-frozen"]),
    "output-left-out": (NEURON, ("error * self.h)\n", "error + 0 * self.h)\n")),
    "prediction-after-update": (BATCH, ("return answers", "return answers[1:]")),
    "labels-truncated": (NEURON, ("self.real(y) -", "int(y) -")),
    "strict-threshold": (["neuron-threshold-monotone-unit", *WINNOW], ("z >= 1", "z > 1")),
    "winnow-threshold-at-half": (WINNOW, BUGS["winnow-threshold-at-half"]),
    "update-without-mistake": (WINNOW, (_ERROR, "error = 2 * float(y) - 1")),
    "no-demotion": (WINNOW, BUGS["no-demotion"]),
    "later-patterns-left-out": (
        BATCH,
        ("= by_tau(real, request)", f'= [{_BY_TAU} for t in range(len(request["xs"]) + 1)]'),
    ),
    "equal-nodes-merged": (BATCH, ("    *stored,", "    nodes = sorted(set(nodes))\n    *stored,")),
}


def failures(ids, *edits):
    found = validate(program(LITERAL, *edits), id=ids).to_dict()["failures"]
    assert found
    return found


@pytest.mark.parametrize("flag", PLANTED)
def test_a_fault_fails_just_the_cases_that_flag_it_and_is_named(flag):
    ids, edit = PLANTED[flag]
    found, flagged = failures(ids, edit), validate(DECLINING, id=ids, flag=flag).to_dict()["skips"]
    assert [failure["case"] for failure in found] == [skip["case"] for skip in flagged]
    if flag == "strict-threshold":  # One wrong 0 is too little evidence for a name.
        assert [flag] in found[0]["candidates"]
    else:
        assert {frozenset(named(failure)) for failure in found} == {frozenset([flag])}


def test_every_fault_is_planted_here_and_listed_in_the_docs():
    with pytest.raises(InputError, match="there is no fault") as refusal:
        validate(DECLINING, flag="nothing")
    page = (Path(__file__).parents[2] / "docs" / "fixtures.md").read_text(encoding="utf-8")
    listed = re.findall("`([a-z-]+)`", page.split("## The catalogue")[1].split("\n## ")[0])
    assert set(str(refusal.value).split("from ")[1].split(", ")) == set(PLANTED) <= set(listed)


@pytest.mark.parametrize("bug", [bug for bug in BUGS if "=" in bug])
def test_a_number_is_fitted(bug):
    ids = ALL_WINNOW if "exponent" in bug else ["neuron-tanh-*", "neuron-identity-[sbo]*"]
    assert {frozenset(named(failure)) for failure in failures(ids, BUGS[bug])} == {frozenset([bug])}


@pytest.mark.parametrize("pair", PAIRS, ids=" and ".join)
def test_two_bugs_in_one_case_are_both_named(pair):
    ids = ["neuron-tanh-short", "depth2-tanh-steps", "depth2-tanh-d1-small-box"]
    found = list(map(named, failures(ids, *map(BUGS.get, pair))))
    assert set(pair) in found
    assert all(names and names <= set(pair) for names in found)


@pytest.mark.parametrize("bug", [bug for bug in BUGS if " " in bug])
def test_no_name_is_guessed_for_a_bug_like_a_catalogued_one(bug):
    ids = ["neuron-tanh-short", *ALL_WINNOW, "depth2-tanh-d2-small-box", "cells-d1-s*"]
    assert not any(map(named, failures(ids, BUGS[bug])))


def test_faults_that_give_the_same_answers_are_only_candidates():
    # With one input only W⁺/W⁻ counts, and freezing W⁻ does to it what half the rate does.
    (failure,) = failures("neuron-tanh-one-input", BUGS["rate-factor=1/2"])
    assert not named(failure)
    assert failure["candidates"] == [["negative-weights-frozen"], ["rate-factor=1/2"]]


def test_two_bugs_in_different_parts_are_both_named():
    client = program(LITERAL, PLANTED["labels-reversed"][1], PLANTED["norm-left-out"][1])
    findings = validate(client, id=CELLS + NEURON).to_dict()["findings"]
    assert list(map(named, findings)) == [{"labels-reversed"}, {"norm-left-out"}]


def test_a_fault_that_cannot_be_followed_is_not_ruled_out(monkeypatch):
    monkeypatch.setattr("exactdepth2.conformance.model.MOST_STEPS", 3)
    report = validate(program(LITERAL, PLANTED["norm-left-out"][1]), id="depth2-logistic-d1-sorted")
    assert "Some faults could not be followed" in str(report)


def test_rounding_to_single_precision_is_blamed_on_no_fault():
    report = validate(program(LITERAL, arguments=["float32"]), id=NEURON + CELLS)
    assert report.counts["failed"] > report.counts["passed"]
    for finding in report.to_dict()["findings"]:
        assert (named(finding), "--precision" in finding["explanation"]) == (set(), True)


def test_a_failure_shrinks_to_the_two_trials_that_it_needs():
    client = program(LITERAL, PLANTED["norm-left-out"][1])
    printed = str(validate(client, id="depth2-logistic-d2-default-box"))
    assert "N = 1, d = 1, P = 1, C = 1" in printed
    assert re.findall("x = .*", printed) == ["x = (0), y = 0"] * 2


@pytest.mark.parametrize("name", ["batch-logistic-d1", "cells-d2-scattered-small-box"])
def test_a_bug_outside_the_catalogue_shrinks_too(name):
    client = program(EXAMPLE, ("(1, *point, 0)", "(1, *(abs(c) for c in point), 0)"))
    entries = ", ".join(re.findall(r"= \((.*)\)", str(validate(client, id=name)))).split(", ")
    assert (len(entries), "-1" in entries) == (2, True)
