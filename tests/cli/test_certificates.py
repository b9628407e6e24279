"""`--certificate` and `verify`, and the folder as a referee runs it."""

import json
import os
import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from exactdepth2.verifier import effort

import exactdepth2
from exactdepth2.cli import check, output

TABLE = "3,1\n-1,0\n"
NEURON = "check data --neuron"


def bare(folder, *flags):
    """Without the site packages, so that neither FLINT nor our installed code can be imported."""
    command = [sys.executable, "-S", *flags, f"{folder}/verify.py"]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_folder_has_the_report_and_verifies_alone(command):
    plain = command("check data --scale 2", data=TABLE)
    assert command("check data --scale 2 --certificate out")[:2] == plain[:2]
    written, path = contents("out"), Path("out/certificate.json")
    document = json.loads(written["certificate.json"])
    assert document["report"] == command("check data --scale 2 --json").json
    assert (document["xs"], document["ys"]) == ([["6"], ["-2"]], ["1", "0"])
    result = bare("out")
    assert (result.returncode, result.stdout) == command("verify out")[:2]
    assert (result.returncode, contents("out")) == (0, written)

    path.write_bytes(written["certificate.json"].replace(b'"blocks": 4', b'"blocks": 5'))
    result = bare("out", "-I")
    assert result.stdout == "REJECTED: report.blocks is stated as 5, but it is 4.\n"
    assert result.returncode == command("verify out").status == 1


@pytest.mark.parametrize("line", ["errata E1 E9", "refute --profile printed"])
def test_counterexamples_verify_alone_from_our_own_source_and_import_all_of_it(command, line):
    assert command(f"{line} --certificate out")[:2] == command(line)[:2]
    result = bare("out", "-X", "importtime")
    assert (result.returncode, " is false" in result.stdout) == (0, True)
    imported = {line.rpartition(" ")[2] for line in result.stderr.splitlines()}
    source = {name: text for name, text in contents("out").items() if name.count("/")}
    modules = {name[:-3].removesuffix("/__init__").replace("/", ".") for name in source}
    assert modules == {name for name in imported if name.startswith("exactdepth2")}
    del source["exactdepth2/__init__.py"]
    root = Path(exactdepth2.__file__).parents[1]
    assert all((root / name).read_bytes() == text for name, text in source.items())


def test_the_errata_certificate_has_their_json(command):
    printed = command("errata E9 --json --certificate out").json
    assert json.loads(Path("out/certificate.json").read_bytes())["report"] == printed


def test_verify_runs_nothing_from_the_folder_and_the_script_no_compiled_file(command):
    command("errata E9 --certificate out", other="raise SystemExit(9)")
    compiled = f"out/exactdepth2/__pycache__/__init__.{sys.implementation.cache_tag}.pyc"
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile("other", compiled, invalidation_mode=unchecked)
    assert bare("out").returncode == 0
    for path in Path("out").rglob("*.py"):
        path.write_text("raise SystemExit(9)")
    assert command("verify out").status == 0


def test_only_an_empty_folder_or_a_certificate_alone_is_replaced(command, monkeypatch):
    os.mkdir("out")
    assert command(f"{NEURON} --certificate out", data="1,1\n").status == 0
    assert command("errata E9 --certificate out").status == 0
    assert "exactdepth2/verifier/check.py" not in contents("out")
    assert sorted(os.listdir()) == ["data", "out"]

    monkeypatch.delattr(check, "check_examples")  # the refusal comes first
    shutil.copytree("out", "first")
    for mine in ("out/notes.txt", "out/exactdepth2/notes.txt", "out/certificate.json"):
        shutil.copytree("first", "out", dirs_exist_ok=True)
        Path(mine).write_text("mine")
        before, result = contents("out"), command(f"{NEURON} --certificate out")
        assert (result.status, "something other" in result.err, contents("out")) == (
            2,
            True,
            before,
        )
        os.remove(mine)
    for name in ("data", "-", ".", "no/folder", "x" * 300):
        result = command(f"{NEURON} --certificate {name}")
        assert (result.status, "cannot write a certificate" in result.err) == (2, True), name


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("check data --lookahead", 2, "do not cover --lookahead"),
        ("check data -P 1e9999", 3, "20,000 characters"),
        ("check long --neuron --digits 1000", 3, "days"),
        ("check data -U 1e30", 3, "past exp(1e17)"),
        ("check data --transfer identity --rate 1e20", 3, "past exp(1e17)"),
        ("refute --save out/case", 2, "folder to itself"),
        ("audit data", 2, "No such option"),
    ],
)
def test_what_cannot_be_certified_is_refused_first(command, monkeypatch, line, status, cause):
    monkeypatch.delattr(check, "check_examples")
    result = command(f"{line} --certificate out", data=TABLE, long="1,1\n" * 12_000)
    assert (result.status, result.out, cause in result.err) == (status, "", True), result.err
    assert not os.path.exists("out")


@pytest.mark.parametrize("step", ["write_bytes", "rename"])
def test_a_failed_write_keeps_the_report_and_the_earlier_certificate(command, monkeypatch, step):
    command("errata E9 --certificate out", data="1,1\n")
    before, right, calls = contents("out"), getattr(Path, step), []

    def fail_second(*given):
        calls.append(given)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")
        return right(*given)

    monkeypatch.setattr(Path, step, fail_second)
    result = command(f"{NEURON} --certificate out")
    assert (result.status, result.out) == (2, command(NEURON).out)
    assert "No space left" in result.err
    assert (contents("out"), sorted(os.listdir())) == (before, ["data", "out"])


@pytest.mark.parametrize("heading", ["Cutting blocks", "Learning"])
def test_an_interrupted_check_writes_none_and_says_so(command, monkeypatch, heading):
    def track(items, name):
        yield items[0]
        if name == heading:
            raise KeyboardInterrupt
        yield from items[1:]

    monkeypatch.setattr(output, "track", track)
    result = command("check data --certificate out", data=TABLE)
    assert (result.status, result.err.count("No certificate was written")) == (130, 1)
    assert os.listdir() == ["data"]


def test_no_counterexample_no_certificate(command):
    result = command("refute --transfer threshold -U 2 --certificate out")
    assert (result.status, "No certificate was written" in result.err) == (0, True)
    assert os.listdir() == []


def test_hours_of_verifying_are_announced_and_progress_is_shown(command, monkeypatch):
    line = f"{NEURON} --certificate out"
    assert "will take" not in command(line, data="1,1\n1,0\n").err
    monkeypatch.setattr(effort, "seconds", lambda _: 3 * 3600)
    assert "will take about 3 hours to verify.\nWrote" in command(line).err
    monkeypatch.setattr(effort, "monotonic", iter(range(0, 10**6, 6)).__next__)
    assert "1 of 2 trials" in command("verify out").err
