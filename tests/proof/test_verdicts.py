"""`holds` is said only of what was checked, and can always fail to be said."""

import inspect
from pathlib import Path

import pytest

from exactdepth2 import check, check_batch

IRIS = Path(__file__).parents[2] / "examples" / "iris_mm.csv"
XS, YS = [[1], [0], [1]], [1, 0, 1]


def test_a_claim_that_met_no_trial_is_not_applicable(command):
    """Winnow predicts 0 at first, so it makes no mistake here, and cuts nothing."""
    result = command("check data --transfer threshold --json", data="1,0\n2,0\n")
    claims = result.json["claims"]
    for name in ("lemma-3.4", "lemma-3.5", "volumes"):
        stated = {key: value for key, value in claims[name].items() if value}
        assert stated.keys() == {"verdict", "note"}
        assert (stated["verdict"], "no split" in stated["note"]) == ("not-applicable", True)
    assert all(claim["checked"] for claim in claims.values() if claim["verdict"] == "holds")
    assert result.status == 0


def test_a_report_is_true_only_if_it_holds():
    assert check(XS, YS)
    assert not check(XS, YS, constants=(5, 1))
    assert check_batch([[0], [1]], [0, 1], 1, transfer="threshold")
    assert not check_batch([[0], [1]], [0, 1], 1, transfer="threshold", profile="printed")


def test_a_report_in_which_no_claim_applies_is_not_true(command):
    """This Winnow has no a and b at another rate, and no weights that sum to 1."""
    report = check(XS, YS, neuron=True, transfer="threshold", monotone=True, rate=3)
    assert {claim.verdict for claim in report.claims.values()} == {"not-applicable"}
    assert (report.verdict, report.holds, bool(report)) == ("not-applicable", False, False)
    result = command("check data --neuron --transfer threshold --monotone --rate 3", data="1,1\n")
    assert (result.status, "No claim about the learner applies" in result.out) == (3, True)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, {"1", "1-all", "2", "3-4", "6", "7-8", "theorem-3.2", "volume-bound"}),
        ({"neuron": True}, {"1", "1-all", "2", "neuron-bound"}),
        ({"lookahead": True}, {"1", "1-all", "2", "lookahead-bound"}),
    ],
)
def test_every_claim_with_constants_fails_for_absurd_ones(options, names):
    """They ask that the first loss, ln 2, be within about 10⁻³ of a thousandth of the best's.

    proofs_checks/test_broken_learners.py breaks the claims that have no constants.
    """
    claims = check(XS, YS, constants=(10**4, 10), **options).claims
    assert {name for name in claims if claims[name].first_failure == 1} == names
    assert all(claims[name].verdict == "holds" for name in claims.keys() - names)


def test_weights_is_decided_when_a_trial_changes_them_by_an_enormous_factor(command):
    rows = IRIS.read_text()
    result = command("check data -d 1 -U 1e-6 --json", data=rows)
    assert (result.status, result.json["claims"]["weights"]["verdict"]) == (0, "holds")


def test_the_signatures_name_the_settings():
    assert {"against", "norm", "box", "rule"} <= inspect.signature(check).parameters.keys()
    batch = inspect.signature(check_batch).parameters
    assert ("norm" in batch, "box" in batch) == (True, False)


def test_a_report_says_what_it_is():
    assert repr(check([[0]], [1], digits=3)) == "<Report: holds 14; total loss 0.693>"
    report = check_batch([[0], [1]], [0, 1], 2, transfer="threshold", digits=2)
    assert repr(report) == "<BatchReport: holds 2; expected loss 0.50>"
