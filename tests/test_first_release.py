"""What the first release printed and wrote, every later one does. Keys may be added."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from exactdepth2.cli.main import execute

FOLDER = Path(__file__).parent / "data" / "release1"
OUTPUTS = list(map(json.loads, (FOLDER / "outputs.jsonl").read_text("utf-8").splitlines()))
CORRECTED = {"checked", "scope"}
"""The first release gave the table's length as checked, and overstated three errata's scope."""
ADDED_CLAIMS = {"volume-bound"}


def keys_of(old, new):
    """`new`, with only the keys that `old` has."""
    if isinstance(old, dict):
        return {key: old[key] if key in CORRECTED else keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("old", OUTPUTS, ids=lambda old: old["command"])
def test_a_command_prints_the_same(old, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert execute([*old["command"].split(), "--json"]) == old["status"]
    assert keys_of(old["output"], json.loads(capsys.readouterr().out)) == old["output"]


def test_a_program_prints_the_same():
    command = [sys.executable, "-X", "utf8", FOLDER / "program.py"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    lines = [line for line in printed.splitlines(True) if line.split()[0] not in ADDED_CLAIMS]
    assert "".join(lines) == (FOLDER / "program.txt").read_text("utf-8")
