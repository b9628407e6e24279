import os
import shutil
import signal
import sys
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest

from benchmarks.clients import CLIENTS, EXAMPLE, SAMPLER, edited


@pytest.fixture
def validate(command, monkeypatch):
    """Runs `validate FLAGS` on a Python client that has the given source."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return lambda flags, source: command(f"validate {flags} -- python client", client=source)


def replying(reply):
    return f"import sys\nfor line in sys.stdin: print({reply!r}, flush=True)"


def counts(result):
    return [result.json[name] for name in ("passed", "failed", "skipped", "errors")]


def test_the_python_client_passes_and_is_told_the_coverage(validate):
    """The README's example plays the whole suite."""
    result = validate("--json --id *-d1-* --id *-five-inputs --id neuron-*-long", edited(EXAMPLE))
    passed, *others = counts(result)
    assert (result.status, others, result.json["complete"]) == (0, [0, 0, 0], True)
    covered = result.json["coverage"]
    assert [covered[key] for key in ("cases", "N", "d", "P", "trials")] == [
        passed,
        5,
        2,
        "100",
        126,
    ]
    assert (covered["kinds"]["neuron"]["N"], covered["skipped"]) == (4, {})
    assert 0 < float(result.json["largest_error"]) < 1e-12
    assert not Path("exactdepth2-failures").exists()


@pytest.mark.skipif(not (shutil.which("node") or os.environ.get("CI")), reason="needs Node")
def test_the_javascript_client_passes_every_neuron(command):
    source = (CLIENTS / "neuron.js").read_text(encoding="utf-8")
    line = "validate --id neuron-* --id *-d1-origin --json -- node neuron.js"
    result = command(line, **{"neuron.js": source})
    passed, *others = counts(result)
    assert (result.status, others) == (0, [0, 1, 0])
    assert passed >= 40
    assert (result.json["pins"], result.json["declined"]) == (
        [["--model", "neuron"]],
        [["--model", "cells"]],
    )
    assert command("validate --model cells -d 1 -- node neuron.js").status == 1


def test_a_bug_is_diagnosed_shrunk_saved_and_replayed(validate):
    buggy = edited(EXAMPLE, ("gain * ((", "(("))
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
    assert validate("--fixtures exactdepth2-failures", edited(EXAMPLE)).status == 0


def test_a_samplers_failure_is_replayed_with_its_flags(validate):
    flags = "--samples 1e5 --id cells-d1-*-small-box --id batch-tanh-d1"
    assert validate(flags, edited(SAMPLER)).status == 0
    buggy = edited(SAMPLER, (">= 0.5", ">= 0"))
    result = validate(flags, buggy)
    assert "threshold-at-zero: " in result.out
    assert "Skipped 1: section 4 counts every cell" in result.out
    replay = result.out.split("exactdepth2 validate ")[1].split(" -- ")[0]
    assert [validate(replay, source).status for source in (buggy, edited(SAMPLER))] == [1, 0]


def test_one_tolerance_for_every_case(validate):
    rounded = edited(
        EXAMPLE,
        (
            'learner.predict(vector(request["x"]))',
            'round(learner.predict(vector(request["x"])), 4)',
        ),
    )
    flags = "--json --id neuron-tanh-short --tolerance"
    assert validate(f"{flags} 0.00005", rounded).status == 0
    assert validate(f"{flags} 0.000005", rounded).json["failures"][0]["tolerance"] == "1/200000"


def test_a_huge_seed_is_a_string(validate):
    result = validate(f"--json --id cells-d1-origin --seed {2**53 + 1}", replying('{"skip": "no"}'))
    assert result.json["settings"]["seed"] == str(2**53 + 1)
    assert result.json["coverage"]["skipped"] == {"the client said 'no'": 1}


def test_ctrl_c_reports_the_cases_so_far(validate, request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    source = 'import os\ninput()\nprint(\'{"cells": {"0": 6, "1": 3}}\', flush=True)\n'
    source += "input()\nos.kill(os.getppid(), 2)\ninput()"
    result = validate("--json --junit r.xml --id cells-d1-origin --id *-silent", source)
    assert "the run was interrupted" in Path("r.xml").read_text()
    assert (result.status, counts(result), result.json["complete"]) == (130, [1, 0, 0, 0], False)


def test_an_interrupt_leaves_the_diagnosis_and_a_second_the_failures(
    validate, interrupt, monkeypatch
):
    interrupt("Validating", 2)
    flags, buggy = "--json --id neuron-*-short", edited(EXAMPLE, ("gain * ((", "(("))
    result = validate(flags, buggy)
    assert (result.status, result.json["findings"][0]["diagnosis"]) == (130, ["norm-left-out"])
    monkeypatch.setattr(
        "exactdepth2.conformance.validation.diagnose", Mock(side_effect=KeyboardInterrupt)
    )
    (finding,) = validate(flags, buggy).json["findings"]
    assert (finding["failed"], finding["explanation"]) == (2, "The diagnosis was interrupted.")


def test_fuzzing_plays_fresh_cases_of_its_seed(validate):
    def first_case(seed):
        result = validate(f"--json --hard --fuzz 1e-9 --seed {seed}", replying('{"skip": "no"}'))
        return [skip["case"] for skip in result.json["skips"]]

    assert first_case(1) == first_case(1) != first_case(2)


def test_a_flag_picks_the_cases_that_catch_its_fault(validate):
    flags = "--json --id hard-neuron-* --flag strict-threshold --hard"
    result = validate(flags, replying('{"skip": "no"}'))
    names = [skip["case"] for skip in result.json["skips"]]
    assert names == ["hard-neuron-tie", "hard-neuron-tie-printed", "hard-neuron-tie-normalised"]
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
        ("--tolerance 0", "tolerance must be at least"),
        ("--samples 0", "samples must be an integer of at least 1"),
        ("--precision half", "not one of"),
        ("--fuzz nan", "positive number of seconds"),
        ("--fixtures . --fuzz 1", "leave them out"),
        ("--fixtures .", "has no manifest.json"),
        ("--junit nowhere/report.xml", "a folder that exists"),
        ("--junit client.svg --plot client.svg", "is the same file"),
    ],
)
def test_bad_flags_are_refused(validate, flags, message):
    result = validate(flags, "")
    assert (result.status, message in result.err) == (2, True), result.err
