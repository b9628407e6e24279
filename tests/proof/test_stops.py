"""A check that is stopped keeps a report on the trials that it has finished."""

from itertools import count
from pathlib import Path

import pytest

from exactdepth2 import InputError, LimitError, check
from exactdepth2.learn.engine import recording
from exactdepth2.proof import judge
from exactdepth2.proof.verdicts import Tally

ROWS = ["1,2,1\n", "-1,0,0\n", "2,2,1\n", "0,-2,0\n", "1,1,0\n"]
NETWORK = '{"nodes": [{"inputs": [0], "weights": [0, 1], "output": "2"}]}'
CHECK = "check data -P 2 --against net --json"


def stop_in(monkeypatch, owner, name, when):
    """Interrupt once, after the first call for which `when` holds."""
    right = getattr(owner, name)

    def stopping(*given):
        result = right(*given)
        if when(*given):
            monkeypatch.setattr(owner, name, right)
            raise KeyboardInterrupt
        return result

    monkeypatch.setattr(owner, name, stopping)


def assert_reports_on(trials, command, monkeypatch, flags=""):
    stopped = command(f"{CHECK} {flags}", data="".join(ROWS), net=NETWORK)
    folder = Path.cwd()
    monkeypatch.undo()
    monkeypatch.chdir(folder)
    expected = command(CHECK, data="".join(ROWS[:trials])).json
    assert stopped.json["complete"] is False
    for name in ("total_loss", "comparator_loss", "blocks"):
        assert stopped.json[name] == expected[name]
    for name in ("1", "1-all", "2", "3-4", "5", "6", "7-8", "weights"):
        assert stopped.json["claims"][name] == expected["claims"][name]
    return stopped


def test_an_interrupt_between_two_claims_keeps_whole_trials(command, monkeypatch):
    stop_in(monkeypatch, Tally, "observe", lambda tally, trial, *_: trial == 4)
    stopped = assert_reports_on(3, command, monkeypatch)
    assert (stopped.status, stopped.said) == (130, "Interrupted on trial 4.\n")


def test_an_interrupt_after_the_last_trial_keeps_them_all(command, monkeypatch):
    stop_in(monkeypatch, judge, "_geometry", lambda *_: True)
    assert_reports_on(5, command, monkeypatch)


def test_an_interrupt_in_a_second_attempt_keeps_the_longer_first(command, monkeypatch):
    calls, step = count(1), judge.Judge.step

    def failing(self):
        if error := {4: recording.TooWide, 6: KeyboardInterrupt}.get(next(calls)):
            raise error
        step(self)

    monkeypatch.setattr(judge.Judge, "step", failing)
    assert_reports_on(3, command, monkeypatch)


def test_a_limit_keeps_the_trials_and_writes_no_certificate(command, monkeypatch, interrupt):
    interrupt("Learning", 3, LimitError("no room", "buy it"))
    stopped = assert_reports_on(3, command, monkeypatch, "--certificate out")
    assert (stopped.status, "Error: on trial 4, no room; buy it" in stopped.said) == (3, True)
    assert ("No certificate" in stopped.err, Path("out").exists()) == (True, False)


def test_a_stopped_check_replaces_no_finished_ledger(command, interrupt):
    command("check data --ledger out.csv", data="".join(ROWS))
    finished = Path("out.csv").read_text()
    interrupt("Learning", 3)
    assert command("check data --ledger out.csv").status == 130
    assert Path("out.csv").read_text() == finished
    assert len(Path("out.csv.partial").read_text().splitlines()) == 1 + 3


def test_python_keeps_them_on_the_exception(monkeypatch, tmp_path):
    stop_in(monkeypatch, Tally, "observe", lambda tally, trial, *_: trial == 3)
    with pytest.raises(KeyboardInterrupt) as stop:
        check(
            [[0], [1], [2], [3]],
            [0, 1, 1, 0],
            claims={"own": lambda row: (row["volumes.left"], ">=", 0)},
        )
    report = stop.value.partial
    assert (len(report.ledger), report.claims["1"].checked, report.best_loss.lower) == (2, 2, 0)
    with pytest.raises(InputError, match="stopped run"):
        report.write_certificate(tmp_path / "out")
