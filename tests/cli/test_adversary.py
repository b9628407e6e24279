"""`exactdepth2 adversary`."""

import json
import os
import shlex
import subprocess
import sys
from fractions import Fraction
from math import log

import pytest

from exactdepth2.cli.main import execute
from exactdepth2.paper import theorems

WINNOW = "adversary --transfer threshold -U 2 -d 1"


@pytest.mark.parametrize(
    ("flags", "multiple", "overhead"),
    [
        ("--transfer THRESHOLD -U 5/2 -P 1e1 --inputs 3", 10, 4 * 4 * 2.5**2 * log(16 * 60)),
        ("--transfer identity -U 0.5 -d 1 -P 2 --digits 12", 3 / 2, 12 / 4 * log(32)),
    ],
)
def test_the_command_replays_the_run_in_a_shell(flags, multiple, overhead, command, capsys):
    folder = "-it's $HOME; x/case"
    assert execute(["adversary", "--json", *flags.split(), "--save", folder]) == 0
    found = json.loads(capsys.readouterr().out)
    program = f'exactdepth2() {{ {shlex.quote(sys.executable)} -m exactdepth2 "$@" --json; }}\n'
    replay = subprocess.run(["sh", "-c", program + found["command"]], capture_output=True)
    assert replay.returncode == 0, replay.stderr
    report = json.loads(replay.stdout)
    for key in ("settings", "total_loss", "best_loss", "bound", "claims"):
        assert found[key] == report[key]
    assert found["network"] == report["comparator"]
    assert found["trials"] == report["claims"]["1"]["checked"]
    excess = Fraction(report["total_loss"]) - multiple * Fraction(report["best_loss"]["upper"])
    assert float(found["overhead_used"]) == pytest.approx(excess / overhead)


def test_the_same_flags_give_the_same_files_in_another_process(command, tmp_path):
    flags = "adversary --transfer arctan -U 1/10 -d 1 -P 1 --inputs 2 --save"
    assert command(f"{flags} first").status == 0
    other = os.environ | {"PYTHONHASHSEED": "1", "OPENBLAS_NUM_THREADS": "1"}
    again = [sys.executable, "-m", "exactdepth2", *flags.split(), "second"]
    subprocess.run(again, env=other, capture_output=True, check=True)
    for name in ("table.csv", "network.json"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_another_sequence_is_not_replaced(command, tmp_path):
    assert command(f"{WINNOW} --save .").status == command(f"{WINNOW} --save .").status == 0
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    result = command(f"{WINNOW} -P 5 --save .")
    assert (result.status, result.out) == (2, "")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_claim_that_fails_is_shown_and_sets_the_status(command, monkeypatch):
    ln = theorems.ln
    monkeypatch.setattr(theorems, "ln", lambda x: ln(x) / 3)
    result = command(f"{WINNOW} --save .")
    assert result.status == 1
    assert "theorem-3.2 first fails" in result.out


def test_reaching_the_limit_on_trials_is_said(command, monkeypatch):
    assert "limit" not in command(f"{WINNOW} --save whole").out
    monkeypatch.setattr("exactdepth2.limits.ADVERSARY_TRIALS", 10)
    assert "That is the limit" in command(f"{WINNOW} --save part").out


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("-d 5", 3, "d = 5 is past the adversary's limit of 4; lower --fan-in"),
        ("-d 1e20000", 3, "limit"),
        ("-P 1000000000001", 3, "lower --range"),
        ("-U 101", 3, "lower --norm"),
        ("-U 1e-999", 3, "raise --norm"),
        ("--inputs 9", 3, "C(N, d) = 36"),
        ("--inputs 1e20000", 3, "limit"),
        ("--transfer threshold -U 1.9", 2, "no bound for U under 2"),
        ("-d 0", 2, "the fan-in d"),
        ("-P 0.5", 2, "the range P"),
        ("-U four", 2, "the norm U"),
        ("--inputs 0", 2, "the number of inputs"),
    ],
)
def test_bad_flags_get_one_line_and_no_folder(flags, status, message, command, tmp_path):
    result = command(f"adversary {flags} --save case")
    (line,) = result.err.splitlines()
    assert (result.status, list(tmp_path.iterdir())) == (status, [])
    assert message in line
