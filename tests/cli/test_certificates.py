"""`--certificate`, and the folder as a referee runs it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from exactdepth2 import InputError, LimitError, Rule, Transfer, check, verify
from exactdepth2.cli.main import execute

TABLE = "3,1\n-1,0\n"
NEURON = "check data --neuron"
VERSION_1 = Path(__file__).parents[1] / "data" / "certificates" / "errata-two.json"


def bare(folder):
    """Without the site packages, so that neither FLINT nor our installed code can be imported."""
    command = [sys.executable, "-I", "-S", f"{folder}/verify.py"]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def stored(folder):
    return json.loads(Path(folder, "certificate.json").read_bytes())


def test_the_folder_has_the_report_and_verifies_alone(command):
    plain = command("check data --scale 2", data=TABLE)
    assert command("check data --scale 2 --certificate out")[:2] == plain[:2]
    written, document = contents("out"), stored("out")
    assert sorted(written) == ["certificate.json", "verify.py"]
    assert written["verify.py"] == Path(verify.__file__).read_bytes()
    assert document["report"] == command("check data --scale 2 --json").json
    assert (document["version"], document["xs"], document["ys"]) == (2, [["6"], ["-2"]], ["1", "0"])
    result = bare("out")
    assert (result.returncode, result.stdout) == command("verify out")[:2]
    assert (result.returncode, contents("out")) == (0, written)

    forged = written["certificate.json"].replace(b'"blocks": 4', b'"blocks": 5')
    Path("out/certificate.json").write_bytes(forged)
    assert bare("out").returncode == command("verify out").status == 1


@pytest.mark.parametrize("line", ["errata E1 E14", "refute --profile printed"])
def test_counterexamples_verify_alone(command, line):
    assert command(f"{line} --certificate out")[:2] == command(line)[:2]
    result = bare("out")
    assert (result.returncode, " is false" in result.stdout) == (0, True)


def test_the_errata_certificate_has_their_json(command):
    assert command("errata E9 --json --certificate out").json == stored("out")["report"]


@pytest.mark.parametrize(
    ("flags", "own"),
    [
        ("--rate 1/4 --constants 1/16,1/12 -C 13824", []),
        ("--neuron -C 2 --rate 1/5", ["rate"]),
        ("-C 2 --constants 1/20,1", ["C", "constants"]),
        (
            "--transfer threshold --profile printed --rate 2 --constants 1/99,9",
            ["rate", "constants"],
        ),
    ],
)
def test_it_says_which_settings_are_not_the_profiles(command, flags, own):
    command(f"check data -P 3 {flags} --certificate out", data="1,1\n0,0\n")
    assert (stored("out")["own"], command("verify out").status) == (own, 0)


def test_the_fits_of_prefixes_are_stored_and_verify(command):
    """These constants leave so little overhead that the first trials need their own L_opt."""
    flags = "--neuron --transfer identity -U 1 --constants 1,3/2"
    assert command(f"check data {flags} --certificate out", data="1,1/2\n1,-1/2\n" * 9).status < 2
    certificate = stored("out")
    assert certificate["report"]["claims"]["neuron-bound"]["verdict"] == "holds"
    assert certificate["witnesses"]["prefixes"]
    assert command("verify out").status == 0


@pytest.mark.parametrize("folder", ["-it's $HOME; x", "new/and/deep"])
def test_the_printed_command_runs_in_a_shell(folder, command, capsys):
    assert execute(["errata", "E9", "--certificate", folder]) == 0
    _, line = capsys.readouterr().err.strip().split("To verify it: python3 ")
    assert line.startswith("-I -S ")
    run = subprocess.run(f"{shlex.quote(sys.executable)} {line}", shell=True, capture_output=True)
    assert run.returncode == 0


def test_writing_again_keeps_every_other_file_even_of_version_1(command):
    os.makedirs("out/exactdepth2")
    shutil.copy(VERSION_1, "out/certificate.json")
    opening = '"""Verify the certificate in this folder: python3 -S verify.py\n'
    for name, text in {"verify.py": opening, "notes.txt": "mine", "exactdepth2/a.py": "1"}.items():
        Path("out", name).write_text(text)
    for line in (NEURON, "errata E9"):
        assert command(f"{line} --certificate out", data="1,1\n").status == 0
        assert (stored("out")["version"], bare("out").returncode) == (2, 0)
        files = contents("out")
        assert (len(files), files["notes.txt"], files["exactdepth2/a.py"]) == (4, b"mine", b"1")


@pytest.mark.parametrize("name", ["certificate.json", "verify.py"])
@pytest.mark.parametrize("line", [NEURON, "errata E9", "refute --profile printed"])
def test_a_users_file_of_our_name_is_not_replaced(command, line, name):
    command("errata E9 --certificate out", data="1,1\n")
    Path("out", name).write_text('FORMAT = "exactdepth2.certificate"  # my own verifier')
    before, result = contents("out"), command(f"{line} --certificate out")
    assert (result.status, result.out, contents("out")) == (2, "", before)
    assert "is not a certificate" in result.err


@pytest.mark.parametrize("name", ["data", "data/inside", "-", "x" * 300])
def test_a_name_that_no_folder_can_have_is_refused(command, name):
    result = command(f"{NEURON} --certificate {name}", data="1,1\n")
    assert (result.status, os.listdir(), Path("data").read_text()) == (2, ["data"], "1,1\n")


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("check data --lookahead", 2, "--lookahead"),
        ("check data -P 1e7000", 3, "the verifier would refuse"),
        ("check data --transfer identity --rate 1e15000", 3, "the verifier would refuse"),
        ("refute --save out", 2, "the same file"),
        ("audit data", 2, "No such option"),
    ],
)
def test_what_cannot_be_certified_is_refused_first(command, line, status, cause):
    result = command(f"{line} --certificate out", data=TABLE)
    assert (result.status, result.out, cause in result.err) == (status, "", True), result.err
    assert not os.path.exists("out")


def test_one_that_turns_out_too_large_is_not_written(tmp_path, monkeypatch):
    report = check([[t, t * t % 7] for t in range(9)], [t % 2 for t in range(9)])
    report.write_certificate(tmp_path / "whole")
    size = (tmp_path / "whole" / "certificate.json").stat().st_size
    monkeypatch.setattr(verify, "MOST_BYTES", size - 1)
    with pytest.raises(LimitError, match="the verifier would refuse this certificate: it is over"):
        report.write_certificate(tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "own",
    [
        {"rule": Rule},
        {"prior": lambda block: 1},
        {"claims": {"mine": lambda row: (row.loss, ">=", 0)}},
        {"transfer": Transfer("identity", lambda z: z, lambda y, z: (y - z) * (y - z) / 2, 1)},
    ],
    ids=lambda own: next(iter(own)),
)
def test_a_users_own_code_is_not_certified(own, tmp_path):
    with pytest.raises(InputError, match="cover only the paper's"):
        check([[1]], [1], **own).write_certificate(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_failed_write_keeps_the_report_and_the_earlier_certificate(command, monkeypatch):
    command("errata E9 --certificate out", data="1,1\n")
    before, calls = contents("out"), []

    def fail_second(*given):
        calls.append(given)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copymode", fail_second)
    result = command(f"{NEURON} --certificate out")
    assert (result.status, result.out) == (2, command(NEURON).out)
    assert "No space left" in result.err
    assert (contents("out"), sorted(os.listdir())) == (before, ["data", "out"])


@pytest.mark.parametrize("phase", ["Cutting blocks", "Learning"])
def test_an_interrupted_check_writes_none_and_says_so(command, interrupt, phase):
    interrupt(phase, 1)
    result = command("check data --certificate out", data=TABLE)
    assert (result.status, result.err.count("No certificate was written")) == (130, 1)
    assert os.listdir() == ["data"]


def test_no_counterexample_no_certificate(command):
    result = command("refute --transfer threshold -U 2 --certificate out")
    assert (result.status, "No certificate was written" in result.err) == (0, True)
    assert os.listdir() == []
