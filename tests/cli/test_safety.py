"""Commands lose nothing of the user's, blame nobody wrongly, and refuse before they work."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

CLIENT = f"{sys.executable} {Path(__file__).parents[2] / 'examples/clients/depth_two.py'}"
TABLE = "3,1,1\n-1,2,0\n0,-2,0\n"


def test_a_junit_report_replaces_only_its_like(command):
    line = f"validate --id CELLS-d1-origin --junit {{}} -- {CLIENT}"
    assert command(line.format("data"), data=TABLE).status == 2
    assert Path("data").read_text() == TABLE
    assert [command(line.format("out")).status for _ in range(2)] == [0, 0]
    assert "exactdepth2" in Path("out").read_text()


def test_a_fixture_with_edited_inputs_is_not_blamed_on_the_client(command):
    command("fixtures suite --from data --id mine", data=TABLE)
    document = json.loads(Path("suite/mine.json").read_text())
    line = f"validate --fixtures copy -- {CLIENT}"
    assert command(line, copy=json.dumps(document)).status == 0
    document["xs"][0][0] = "-2"
    result = command(line, copy=json.dumps(document))
    assert (result.status, "the file was edited" in result.err) == (2, True)


@pytest.mark.parametrize("line", ["compare data column", "fixtures suite --from data"])
def test_too_many_blocks_are_refused_before_any_is_made(command, monkeypatch, line):
    monkeypatch.delattr("exactdepth2.geometry.arrangement.Arrangement.plan")
    data = "".join(f"{Random(t).randrange(999)},{t},1\n" for t in range(60))
    result = command(f"{line} --max-blocks 3000", data=data, column="0.5\n" * 60)
    assert (result.status, "more than 3,000 blocks" in result.err) == (3, True)


def test_too_many_cells_are_refused(command):
    result = command("run data", data="1," * 5_000_000 + "1\n")
    assert (result.status, "5,000,000 cells" in result.err) == (3, True)


@pytest.mark.parametrize("line", ["run data --transfer identity", "cells data"])
def test_pandas_header_of_numbers_is_not_taken_for_a_row_of_floats(command, line):
    result = command(line, data="0,1\n3.0,1.0\n2.0,2.0\n")
    assert (result.status, "header=False" in result.err) == (2, True)
    assert command(line, data="0.0,1\n3.0,1.0\n2.0,2.0\n").status == 0
    assert command(line, data="0,1\n3,1\n").status == 0


def run_into(stdout):
    words = [sys.executable, "-m", "exactdepth2", "run", "-"]
    done = subprocess.run(words, input=TABLE, text=True, stdout=stdout, stderr=subprocess.PIPE)
    return done.returncode, done.stderr.partition("\n")[2]  # after how the table was read


def test_a_closed_pipe_is_not_a_claim_that_fails():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert run_into(pipe) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        assert run_into(full) == (2, "Error: No space left on device\n")


def test_redirected_output_is_utf_8_under_any_code_page():
    command = [sys.executable, "-m", "exactdepth2", "errata"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "≥" in subprocess.run(command, capture_output=True, env=environment).stdout.decode()
