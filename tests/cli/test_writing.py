"""No output takes the place of an input, of another output, or of finished work."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from exactdepth2 import InputError, Learner

TABLE = "3,1,1\n-1,2,0\n0,-2,0\n"
WRITERS = ["run data --save {}", "check data --ledger {}", "check data --save-network {}"]


@pytest.fixture
def run(command):
    Path("data").write_text(TABLE)
    return command


@pytest.mark.parametrize("line", WRITERS)
def test_only_an_empty_file_or_an_earlier_output_is_replaced(run, line):
    Path("notes").write_text("mine\n")
    os.mkfifo("pipe")
    os.symlink("loop", "loop")
    for name in ("data", "notes", "pipe", "loop", ".", "-", "no/folder", "new/"):
        result = run(line.format(name))
        assert (result.status, result.out) == (2, ""), name
    assert (Path("data").read_text(), Path("notes").read_text()) == (TABLE, "mine\n")
    assert run(line.format("out"), out="").status == 0
    assert run(line.format("out")).status == 0
    assert sorted(os.listdir()) == ["data", "loop", "notes", "out", "pipe"]


@pytest.mark.parametrize("alias", [os.symlink, os.link])
@pytest.mark.parametrize(
    "line",
    [
        "check data --against net --save-network alias",
        "check data --save-network alias --ledger net",
    ],
)
def test_a_file_is_known_by_its_identity(run, alias, line):
    run("check data --save-network net")
    alias("net", "alias")
    before, result = Path("net").read_text(), run(line)
    assert "the same file as" in result.err
    assert (result.status, result.out, Path("net").read_text()) == (2, "", before)


@pytest.mark.parametrize(
    "flags",
    [
        "--ledger out --save-network ./out",
        "--ledger out --save-network link",
        "--ledger out --certificate out",
        "--ledger folder/verify.py --certificate folder",
    ],
)
def test_two_outputs_cannot_share_a_file(run, flags):
    os.symlink("out", "link")
    os.mkdir("folder")
    result = run(f"check data {flags}")
    assert (result.status, result.out, "the same file as" in result.err) == (2, "", True)
    assert (os.path.exists("out"), os.listdir("folder")) == (False, [])


def test_a_ledger_that_is_read_as_a_table_is_not_replaced(run):
    run("check data --ledger out")
    assert "same file as the input" in run("check out --columns 1 --label 2 --ledger ./out").err


@pytest.mark.parametrize("line", WRITERS)
def test_a_file_keeps_its_mode_and_its_link(run, line):
    run(line.format("real"))
    os.chmod("real", 0o640)
    os.symlink("real", "link")
    before = Path("real").read_text()
    assert run(line.format("link") + " -U 1").status == 0
    assert (os.readlink("link"), os.stat("real").st_mode & 0o777) == ("real", 0o640)
    assert Path("real").read_text() != before


@pytest.mark.parametrize(("line", "phase"), [(WRITERS[0], "Learning"), (WRITERS[1], "Learning")])
def test_stopped_work_does_not_replace_finished_work(run, interrupt, line, phase):
    run(line.format("out"))
    finished = Path("out").read_text()
    interrupt(phase, 2)
    result = run(line.format("out"))
    assert (result.status, "out.partial" in result.err) == (130, True)
    assert Path("out").read_text() == finished
    assert run(line.format("new")).status == 130
    assert Path("new").read_text() == Path("out.partial").read_text() != finished


def test_stopped_work_does_not_replace_other_stopped_work(run, interrupt):
    run("run data --save out")
    for trials in (2, 1):
        interrupt("Learning", trials)
        run("run data --save out")
    assert [Learner.load(f"out{'.partial' * n}").trials for n in range(3)] == [3, 2, 1]
    run("run data --resume out.partial --save out")
    assert [Learner.load(f"out{'.partial' * n}").trials for n in range(3)] == [3, 2 + 1, 1]


def test_a_stopped_run_replaces_the_learner_that_it_continues(run, interrupt):
    run("run data --save out")
    interrupt("Learning", 2)
    assert run("run data --resume out --save ./out").status == 130
    assert (Learner.load("out").trials, os.path.exists("out.partial")) == (3 + 2, False)


def test_a_signal_waits_until_the_file_is_written(tmp_path, monkeypatch):
    def signalled(draft, target, move=os.replace):
        signal.raise_signal(signal.SIGINT)
        move(draft, target)

    learner = Learner(1, range=1)
    learner.update([1], 1)
    monkeypatch.setattr(Path, "replace", signalled)
    with pytest.raises(KeyboardInterrupt):
        learner.save(tmp_path / "out")
    assert (os.listdir(tmp_path), Learner.load(tmp_path / "out").trials) == (["out"], 1)


def test_every_write_is_tried_and_every_failure_named(run, monkeypatch):
    def full(draft, target, move=os.replace):
        if target.name in ("first", "second"):
            raise OSError(28, "No space left on device")
        move(draft, target)

    monkeypatch.setattr(Path, "replace", full)
    result = run("check data --ledger first --save-network second --certificate third")
    assert (result.status, "holds" in result.out) == (2, True)
    assert all(f"to {name}: No space" in result.err for name in ("first", "second"))
    assert sorted(os.listdir()) == ["data", "third"]


def test_a_folder_keeps_the_files_of_its_user(run):
    run("check data --certificate out")
    os.mkdir("out/exactdepth2")
    mine = [Path("out/notes.txt"), Path("out/exactdepth2/mine.py")]
    for path in mine:
        path.write_text("mine\n")
    assert run("check data --certificate out -U 1").status == 0
    mine.append(Path("out/verify.py"))
    mine[-1].write_text("mine\n")
    assert run("check data --certificate out").status == 2
    assert [path.read_text() for path in mine] == ["mine\n"] * 3


def test_python_is_as_careful_as_the_commands(tmp_path):
    (tmp_path / "data").write_text(TABLE)
    with pytest.raises(InputError, match="is not a saved learner"):
        Learner(1, range=1).save(tmp_path / "data")
    assert (tmp_path / "data").read_text() == TABLE


def test_standard_input_and_output_count_as_files_of_the_command(run):
    run("check data --ledger out")
    line = [sys.executable, "-m", "exactdepth2", "check", "-", "--ledger", "out"]
    for stream, mode in (("stdin", "r"), ("stdout", "a")):
        with open("out", mode) as file:
            streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, stream: file}
            assert b"the same file as standard" in subprocess.run(line, **streams).stderr
