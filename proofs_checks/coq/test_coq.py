"""The proofs build, and `check` refuses a gap, a new axiom, and a fixture with a changed digit."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from proofs_checks.coq import goals

HERE = Path(__file__).parent
STATEMENTS = (HERE / "Statements.v").read_text("utf-8")
CLAIMS = re.findall(r"^Definition (\w+) : claim", STATEMENTS, re.M)

if not shutil.which("coqc"):
    packages = " ".join((HERE / "packages").read_text().split())
    pytest.skip(
        f"The proofs need Coq: apt-get install --no-install-recommends {packages}",
        allow_module_level=True,
    )


def check(*arguments, folder=HERE):
    environment = os.environ | {"PYTHON": sys.executable}
    return subprocess.run(
        [folder / "check", *arguments], env=environment, capture_output=True, encoding="utf-8"
    )


def change_last_digit(holder, key):
    number = holder[key]
    holder[key] = number[:-1] + ("2" if number[-1] == "1" else str(abs(int(number[-1]) - 1)))


def test_the_proofs_hold_and_a_changed_digit_in_a_fixture_does_not(tmp_path):
    """One test, so that the proofs are built once however the tests are shared out."""
    whole = check(tmp_path)
    assert whole.returncode == 0, whole.stderr
    made = len([*goals.CASES, goals.BATCH]) + len(list(goals.paper_claims()))
    assert f"All {len(CLAIMS) + made} claims are proved" in whole.stdout

    places = {
        "logistic": lambda fixture: (fixture["expected"], -1),
        "identity": lambda fixture: (fixture["steps"][1][0], "volume"),
        "winnow": lambda fixture: (fixture["steps"][-1][-1], "minus"),
    }
    for name, place in places.items():
        path = goals.write_fixture(name, tmp_path / name)
        fixture = json.loads(path.read_bytes())
        change_last_digit(*place(fixture))
        path.write_text(json.dumps(fixture))
        changed = check(tmp_path, path)
        assert changed.returncode != 0
        assert 'Unable to unify "true" with "false"' in changed.stderr


@pytest.mark.parametrize(
    ("proof", "refusal"),
    [
        ("Theorem small_holds : small. Proof. reflexivity. Qed.", None),
        ("Theorem small_holds : small. Admitted.", "leave something unproved"),
        (
            "Definition small_holds : small := eq_refl. Lemma unused : False. Admitted.",
            "leave something unproved",
        ),
        ("Axiom small_holds : small.", "leave something unproved"),
        ("Variable gap : small. Definition small_holds := gap.", "not allowed"),
        (
            "Require Import ProofIrrelevance.\n"
            "Definition small_holds : small := let _ := proof_irrelevance in eq_refl.",
            "proof_irrelevance",
        ),
        (
            "Unset Guard Checking. Fixpoint loop (n : nat) : small := loop n.\n"
            "Definition small_holds := loop 0.",
            "not allowed",
        ),
        ("", "small_holds was not found"),
        ("Definition small_holds : True := I.", "expected to have type"),
    ],
    ids=[
        "proved",
        "admitted",
        "unused gap",
        "axiom",
        "variable",
        "library axiom",
        "loop",
        "no proof",
        "proof of something else",
    ],
)
def test_check_accepts_only_a_proof(tmp_path, proof, refusal):
    shutil.copy(HERE / "check", tmp_path)
    (tmp_path / "goals.py").touch()
    (tmp_path / "Statements.v").write_text(
        f"Definition claim := Prop.\nDefinition small : claim := 1 + 1 = 2.\n{proof}\n"
    )
    result = check(folder=tmp_path)
    assert (result.returncode == 0) == (refusal is None), result.stderr
    assert (refusal or "All 1 claims") in " ".join((result.stdout + result.stderr).split())


def test_winnows_fixture_has_a_promotion_a_demotion_and_a_right_prediction(tmp_path):
    fixture = json.loads(goals.write_fixture("winnow", tmp_path).read_bytes())
    errors = {int(y) - int(p) for y, p in zip(fixture["ys"], fixture["expected"], strict=True)}
    assert errors == {-1, 0, 1}


def test_every_theorem_has_an_example():
    examples = (HERE / "Examples.v").read_text("utf-8")
    theorems = [name for name in CLAIMS if not re.fullmatch(r"E\d+", name)]
    assert theorems
    assert [name for name in theorems if f"Example {name}_example " not in examples] == []
