import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.conformance.clients import CLIENTS, edited_source


@pytest.fixture
def validate(command, monkeypatch):
    """Runs `validate FLAGS` on a Python client that has the given source."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return lambda flags, source: command(f"validate {flags} -- python client", client=source)


def replying(reply):
    return f"import sys\nfor line in sys.stdin: print({reply!r}, flush=True)"


def counts(result):
    return [result.json[name] for name in ("passed", "failed", "skipped", "errors")]


def test_the_python_client_passes_every_ordinary_case(validate):
    result = validate("--json", edited_source())
    passed, *others = counts(result)
    assert (result.status, others) == (0, [0, 0, 0])
    assert passed >= 150
    assert 0 < float(result.json["largest_error"]) < 1e-12
    assert not Path("exactdepth2-failures").exists()


@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs Node")
def test_the_javascript_client_passes_every_neuron(command):
    source = (CLIENTS / "neuron.js").read_text(encoding="utf-8")
    line = "validate --json --id neuron-* --id *-d1-origin -- node neuron.js"
    result = command(line, **{"neuron.js": source})
    passed, *others = counts(result)
    assert (result.status, others) == (0, [0, 1, 0])
    assert passed >= 40


def test_a_bug_is_diagnosed_shrunk_saved_and_replayed(validate):
    buggy = edited_source(("gain * ((", "(("))
    result = validate("--json --id neuron-logistic-s* --junit report.xml", buggy)
    assert (result.status, counts(result)) == (1, [0, 2, 0, 0])
    for failure in result.json["failures"]:
        assert failure["diagnosis"] == ["norm-left-out"]
        assert abs(float(failure["expected"]) - float(failure["actual"])) > 1e-9
    assert result.json["failures"][1]["trial"] == 3  # nothing fires on the second trial
    failures = ElementTree.parse("report.xml").findall(".//failure")
    assert ["norm-left-out" in failure.text for failure in failures] == [True, True]
    (finding,) = result.json["findings"]
    replay = validate(f"--fixtures {finding['fixture']} --save client", buggy)
    assert (replay.status, "norm-left-out: " in replay.out) == (1, True)
    assert "were not saved" in replay.err
    assert Path("client").read_text(encoding="utf-8") == buggy
    assert validate("--fixtures exactdepth2-failures", edited_source()).status == 0


def test_fuzzing_plays_fresh_cases_of_its_seed(validate):
    def first_case(seed):
        result = validate(f"--json --hard --fuzz 1e-9 --seed {seed}", replying('{"skip": "no"}'))
        return [skip["case"] for skip in result.json["skips"]]

    assert first_case(1) == first_case(1) != first_case(2)


def test_a_flag_picks_the_cases_that_catch_its_fault(validate):
    flags = "--json --id hard-neuron-* --flag strict-threshold --hard"
    result = validate(flags, replying('{"skip": "no"}'))
    names = [skip["case"] for skip in result.json["skips"]]
    assert names == ["hard-neuron-tie", "hard-neuron-tie-printed"]
    assert result.status == 3  # nothing passed


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import sys; sys.exit('out of \\x1b[2Jluck')", r"out of \x1b[2Jluck"),
        (replying('{"cells": NaN}'), "NaN is not a number"),
        (replying("hello"), "not JSON"),
    ],
)
def test_a_broken_client_gets_one_message(validate, source, message):
    result = validate("--id cells-d1-*", source)
    assert (result.status, result.out.count(message)) == (1, 1)
    assert "0 passed, 0 failed, 7 skipped, 3 errors" in result.out


def test_a_hanging_client_is_given_up_on(validate):
    result = validate("--json --timeout 0.1 --id *-d1 --id *-short", "import time; time.sleep(60)")
    assert result.status == 1
    assert 1 <= result.json["errors"] <= 3 < result.json["skipped"]


def test_a_surplus_line_at_the_end_is_an_error(validate):
    source = replying('{"cells": {"0": 6, "1": 3}}') + "\nprint('bye')"
    result = validate("--json --id cells-d1-origin", source)
    assert (result.status, counts(result)) == (1, [1, 0, 0, 1])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--id nothing", "no case was chosen"),
        ("--id hard-neuron-tie", "hard cases need --hard"),
        ("--flag nothing", "there is no fault"),
        ("--fuzz nan", "positive number of seconds"),
        ("--fixtures . --fuzz 1", "leave them out"),
        ("--fixtures .", "has no manifest.json"),
        ("--junit nowhere/report.xml", "a folder that exists"),
    ],
)
def test_bad_flags_are_refused(validate, flags, message):
    result = validate(flags, "")
    assert (result.status, message in result.err) == (2, True), result.err
