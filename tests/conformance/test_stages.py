"""Bugs planted at each stage of a trial, in a client that reports its blocks."""

from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from benchmarks.clients import EXAMPLE, LITERAL
from benchmarks.diagnoses import BUGS
from exactdepth2.testing import add_fixture, assert_conforms, validate
from tests.conformance.clients import exact, program


@pytest.fixture
def square(tmp_path):
    add_fixture(tmp_path, [[0], [1]], [1, 0], box=1)
    return tmp_path


@pytest.mark.parametrize(
    ("edit", "name", "trial", "step"),
    [
        (BUGS["adjacent inputs"], "projections", 0, "first weights"),
        (('if settings["monotone"]:', "if True:"), "initialisation", 0, "first weights"),
        (BUGS["weights-halved"], "split", 1, "split"),
        (("return parts if", "return parts[:1] if"), "split", 1, "split"),
        (BUGS["box to C+1"], "volume", 1, "split"),
        (BUGS["a bias"], "prediction", 1, "prediction"),
        (BUGS["linear update"], "update", 1, "update"),
        (BUGS["negative-weights-frozen"], "update", 1, "update"),
        (BUGS["normaliser-addend=1/10000000"], "normalisation", 1, "update"),
        (BUGS["signs-normalised-apart"], "normalisation", 1, "update"),
    ],
)
def test_a_failure_leads_with_its_stage_and_trial(edit, name, trial, step, tmp_path):
    report = validate(program(LITERAL, edit), id="depth2-tanh-d2-small-box")
    (failure,) = report.to_dict()["failures"]
    assert (failure["stage"]["name"], failure["stage"]["trial"]) == (name, trial)
    report.write_junit(tmp_path / "report.xml")
    in_junit = ElementTree.parse(tmp_path / "report.xml").find(".//failure").get("message")
    assert in_junit == failure["message"]
    assert in_junit.startswith(f"{step}, trial 1: ")
    table, finding, *_ = str(report).split("\n\n")
    assert f"   {step}, trial 1   " in table
    assert finding.startswith(f"{step}, trial ")


def test_the_block_comes_with_both_values(square):
    # x = 0 leaves 6/9 of the square silent, and the client says a half.
    report = validate(program(LITERAL, ("parts[-1].measure()", "self.size / 2")), fixtures=square)
    stage = report.to_dict()["failures"][0]["stage"]
    assert stage["block"] == {"inputs": [0], "label": "0"}
    assert stage["message"].endswith("its part of the box should be 0.666666666667, and is 0.5")


def test_a_thin_block_is_missed_long_before_it_matters():
    pruning = program(EXAMPLE, ("return parts\n", "return [p for p in parts if p.volume > 1e-9]\n"))
    (failure,) = validate(pruning, id="depth2-identity-thin-d2").to_dict()["failures"]
    assert (failure["stage"]["name"], "is missing" in failure["message"]) == ("split", True)
    assert failure["stage"]["trial"] < failure["trial"]


@pytest.mark.parametrize("offer", ["False", "1"])
def test_a_client_that_does_not_opt_in_is_never_asked(square, offer):
    edits = ('"blocks"] = True', f'"blocks"] = {offer}'), ("learner.listing()", "1 / 0")
    report = validate(program(LITERAL, *edits, ("else self.U * z", "else z")), fixtures=square)
    (failure,) = report.to_dict()["failures"]
    assert (failure["stage"], report.counts["errors"]) == (None, 0)
    assert failure["message"].startswith("prediction, trial 2: expected")


def test_wrong_blocks_beside_right_predictions_are_an_error(square):
    report = validate(program(LITERAL, ('"plus": a', '"plus": 2 * a')), fixtures=square)
    assert (report.counts["passed"], report.conforms) == (1, False)
    assert "predictions are right, but the blocks differ at initialisation" in str(report)


def test_an_object_whose_predict_keeps_no_splits_gets_its_stage():
    assert validate(exact, id=["*-binary", "*d1-small-box", "*logistic-steps"])
    report = validate(lambda s: exact(s | {"rate": s["rate"] / 2}), id="depth2-tanh-steps")
    finding = str(report).split("\n\n")[1]
    assert finding.startswith("update, trial 1: ")
    assert finding.endswith("Your rate is 0.5 times the one sent.")


def test_assert_conforms_reads_no_blocks_after_a_pass():
    def make(settings):
        if (settings["model"], settings["transfer"], settings["N"]) == ("neuron", "tanh", 3):
            learner = exact(settings)
            return SimpleNamespace(
                predict=learner.predict, update=learner.update, blocks=pytest.fail
            )

    assert_conforms(make)
