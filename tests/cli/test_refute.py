"""`exactdepth2 refute`."""

import json
import shlex
import subprocess
import sys

import pytest

from exactdepth2.cli.main import execute

PRINTED = ["refute", "--profile", "printed"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        "--profile printed",
        "--profile printed --transfer threshold --delta 1/2 --neuron --digits 50",
        "--transfer identity --rate 1/5 -U 2 --constants '1 / 10, 1/9'",
        "--transfer threshold --monotone -U 100 --constants 1/2,50",
        '--profile printed --save "-it\'s $HOME; x/case"',
    ],
)
def test_the_command_replays_the_case_in_a_shell(flags, capsys):
    assert execute(["refute", "--json", *shlex.split(flags)]) == 1
    found = json.loads(capsys.readouterr().out)["counterexample"]
    program = f'exactdepth2() {{ {shlex.quote(sys.executable)} -m exactdepth2 "$@" --json; }}\n'
    replay = subprocess.run(["sh", "-c", program + found["command"]], capture_output=True)
    assert replay.returncode == 1, replay.stderr
    report = json.loads(replay.stdout)
    claim = report["claims"]["1"]
    assert claim["first_failure"] == found["trial"] == len(found["rows"])
    assert (claim["left"], claim["right"]) == (found["left"], found["right"])
    assert (report["settings"], report["comparator"]) == (found["settings"], found["network"])


def test_finding_none_is_not_called_a_proof(capsys, tmp_path):
    assert execute(["refute", "--save", "case"]) == 0
    assert "not a proof" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())
    assert execute(["refute", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["counterexample"] is None
    assert document["settings"]["U"] is None
    assert "4" in document["searched"]["norms"]


def test_sides_that_print_alike_are_explained(capsys):
    assert execute([*PRINTED, "-U", "10000"]) == 1
    assert "--digits shows more" in capsys.readouterr().out


def test_saving_again_is_harmless(tmp_path):
    assert execute([*PRINTED, "--save", "case"]) == execute([*PRINTED, "--save", "case"]) == 1
    assert (tmp_path / "case" / "table.csv").read_text() == "x1,y\n1,2/3\n"


@pytest.mark.parametrize("name", ["table.csv", "network.json"])
def test_saving_replaces_nothing(name, tmp_path, capsys):
    (tmp_path / name).write_bytes(b"mine \xff")
    assert execute([*PRINTED, "--save", "."]) == 2
    assert "holds something else" in capsys.readouterr().err
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {name: b"mine \xff"}
    assert execute([*PRINTED, "--save", name]) == 2


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--constants 1", 2, "two positive numbers"),
        ("-U four", 2, "the norm U"),
        ("--monotone", 2, "threshold transfer"),
        ("--rate 1000", 2, "--constants"),
        ("--constants 1e-5000,1", 3, "limit of 40 digits"),
    ],
)
def test_bad_flags_get_one_line(flags, status, message, capsys):
    assert execute(["refute", *flags.split()]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
