"""A command that is stopped keeps what it has finished, and its status says what stopped it."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from exactdepth2 import Learner
from exactdepth2.cli import signals

TABLE = "3,1,1\n-1,2,0\n0,-2,0\n2,2,1\n"
STOPS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
STARTS = [
    "import runpy; runpy.run_module('exactdepth2', run_name='__main__')",
    "from {} import {} as main; main()".format(*PROJECT["scripts"]["exactdepth2"].split(":")),
]


def python(script, *arguments, **settings):
    words = [sys.executable, "-c", script, *arguments]
    return subprocess.run(words, capture_output=True, text=True, timeout=60, **settings)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("module", ["exactdepth2.cli.signals", "flint"])
def test_ctrl_c_during_start_up_prints_nothing(start, module):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda e, a: e == "import" and a[0] == {module!r} and signal.raise_signal(2))
{start}"""
    done = python(script, "--help")
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


def test_sigterm_prints_and_saves_the_finished_trials(tmp_path):
    script = f"""
import signal
from exactdepth2.cli import output

def track(_, items, heading):
    for count, item in enumerate(items):
        if count == 2:
            signal.raise_signal(signal.SIGTERM)
        yield item

output.Terminal.track = track
{STARTS[1]}"""
    done = python(script, "run", "-", "--json", "--save", tmp_path / "saved", input=TABLE)
    result = json.loads(done.stdout)
    assert (done.returncode, len(result["trials"]), result["complete"]) == (143, 2, False)
    assert Learner.load(tmp_path / "saved").trials == 2


@pytest.fixture
def handlers():
    before = [signal.signal(number, signal.SIG_DFL) for number in STOPS]
    yield
    for number, handler in zip(STOPS, before, strict=True):
        signal.signal(number, handler)


def interrupts(numbers):
    """How many of these signals interrupt a command that outlives them, and its status."""
    caught = []

    def command():
        for number in numbers:
            try:
                os.kill(os.getpid(), number)
            except KeyboardInterrupt:
                caught.append(number)
        return 0

    status = signals.interruptibly(command)
    return len(caught), status


@pytest.mark.usefixtures("handlers")
class TestSignals:
    def test_each_gives_its_own_status(self):
        assert [interrupts([number]) for number in STOPS] == [(1, 130), (1, 143), (1, 129)]

    def test_only_a_later_one_interrupts_the_saving(self, monkeypatch):
        monkeypatch.setattr(signals, "REPEAT_SECONDS", 1000)
        assert interrupts([signal.SIGTERM, *STOPS]) == (1, 143)
        monkeypatch.setattr(signals, "REPEAT_SECONDS", 0)
        assert interrupts([signal.SIGTERM, signal.SIGINT]) == (2, 143)

    def test_under_nohup_a_hang_up_stops_nothing(self):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        assert interrupts([signal.SIGHUP]) == (0, 0)

    def test_an_error_is_hidden_only_if_a_signal_came_first(self):
        def interrupted_import():
            try:
                os.kill(os.getpid(), signal.SIGTERM)
            except KeyboardInterrupt as stop:
                raise ImportError from stop

        assert signals.interruptibly(interrupted_import) == 143
        with pytest.raises(ZeroDivisionError):
            signals.interruptibly(lambda: 1 // 0)


@pytest.mark.parametrize(
    ("line", "phase", "key", "noun"),
    [
        ("batch data --predict points --seed 1", "Queries", "queries", "query"),
        ("cells points", "Measuring", "cells", "cell"),
        ("weights points --minimal", "Minimising", "cells", "cell"),
    ],
)
def test_ctrl_c_keeps_the_finished_results(command, interrupt, line, phase, key, noun):
    whole = command(f"{line} --json", data=TABLE, points="1,1\n0,5\n-2,3\n").json
    interrupt(phase, 2)
    part = command(f"{line} --json")
    assert (part.status, part.said) == (130, f"Interrupted on {noun} 3.\n")
    assert (whole["complete"], part.json["complete"]) == (True, False)
    assert part.json[key] == whole[key][:2]
    table = command(f"{line} --all")
    rows = [row for row in table.out.splitlines()[2:] if row.strip()[:1].isdigit()]
    assert (table.status, len(rows)) == (130, 2)
    interrupt(phase, 0)
    none = command(f"{line} --json")
    assert (none.status, none.out, none.said) == (130, "", "")


def test_a_limit_on_a_later_query_keeps_the_earlier_ones(command):
    # On a line, two points have 4 cells and three have 6.
    line = "batch data --predict queries --seed 1 --json"
    whole = command(line, data="1,1\n2,0\n", queries="2\n1\n3\n1\n")
    part = command(f"{line} --max-blocks 5")
    assert (part.status, part.json["complete"]) == (3, False)
    assert part.json["queries"] == whole.json["queries"][:2]
    assert part.said.startswith("Error: on query 3, more than 5 blocks")


def test_the_progress_bar_is_gone_before_the_results_are_printed(command, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    line = "batch data --predict queries --max-blocks 5"
    drawn, message = command(line, data="1,1\n2,0\n", queries="2\n3\n").err.split("Error: ")
    assert ("Queries" in drawn, "Queries" in message) == (True, False)
