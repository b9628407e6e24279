"""Output that cannot be written costs no file, and never looks like a claim that fails."""

import os
import re
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")

FULL = "Error: No space left on device\n"
CHECK = "check data --scale auto --save-network network --ledger ledger"
"""It writes a note to standard error before it starts, and every claim holds."""


@pytest.fixture
def shell(tmp_path):
    """Gives the status, standard error and the files made. Standard output is a closed pipe."""

    def run(line, before=""):
        (tmp_path / "data").write_text("3,1,1\n-1,2,0\n0,-2,0\n")
        words = ["bash", "-c", f"{before} exec {shlex.quote(sys.executable)} -m exactdepth2 {line}"]
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "w") as pipe:
            done = subprocess.run(words, cwd=tmp_path, stdout=pipe, stderr=subprocess.PIPE)
        made = {path.name for path in tmp_path.iterdir() if path.stat().st_size} - {"data"}
        return done.returncode, re.sub("Read .*\n", "", done.stderr.decode()), made

    return run


@pytest.mark.parametrize(
    ("streams", "status"),
    [(">/dev/full 2>&1", 2), (">/dev/null 2>/dev/full", 0), ("<&- >&- 2>&-", 0), ("2>&1", 141)],
)
def test_check_writes_its_files(shell, streams, status):
    assert shell(f"{CHECK} {streams}") == (status, "", {"network", "ledger"})


def test_a_picture_that_follows_the_table_is_drawn(shell):
    assert shell("cells data --columns 1 --plot cells.svg >/dev/full") == (2, FULL, {"cells.svg"})


def test_an_error_keeps_its_status_when_it_cannot_be_shown(shell):
    assert shell("run data --max-blocks 1 >/dev/null 2>/dev/full") == (3, "", set())
    assert shell("--no-such-flag >out 2>&-") == (2, "", set())


def test_a_file_that_fills_half_way_is_noticed_even_unbuffered(shell):
    before = "ulimit -f 1; export PYTHONUNBUFFERED=1;"
    result = shell("run data --json --digits 1000 >out", before)
    assert result == (2, "Error: File too large\n", {"out"})
