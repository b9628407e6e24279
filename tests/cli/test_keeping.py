"""`run --save`, `--resume` and `--predict`."""

import json
import os
import signal
from pathlib import Path

import pytest

from exactdepth2 import Learner, LimitError

RELEASED = Path(__file__).parents[1] / "data" / "release2" / "learners"
RESULTS = json.loads((RELEASED / "results.json").read_text())["command"]
HEAD, FIRST, REST = "kind,a,note,b\n", "u,0.1,n,0\nv,0,n,0.2\n", "u,-0.1,n,0.1\nv,0.2,n,0.2\n"
PICKS = "--label kind --positive u --columns a,b --scale auto"


@pytest.mark.parametrize("rule", ["", "--transfer threshold", "--profile printed -U 2"])
def test_a_resumed_run_prints_what_an_unbroken_one_does(command, rule):
    files = {"all": HEAD + FIRST + REST, "first": HEAD + FIRST, "rest": HEAD + REST}
    whole = command(f"run all {PICKS} {rule} --json --predict all", **files).json
    assert command(f"run first {PICKS} {rule} --save kept").status == 0
    resumed = command("run rest --resume kept --save kept --json --predict all").json
    assert resumed == whole | {"trials": whole["trials"][2:]}
    assert command("run --resume kept --json --predict all").json == whole | {"trials": []}


def test_queries_are_predicted_after_the_last_trial_and_teach_nothing(command):
    found = command("run t --predict q --json", t="a,b,y\n1,0,1\n0,2,0\n", q="b,a\n0,1\n0,1\n").json
    learner = Learner(2, range=2)
    learner.update([1, 0], 1), learner.update([0, 2], 0)
    assert found["queries"] == [{"prediction": str(learner.predict([1, 0]))}] * 2
    assert command("run t --predict q").out.endswith(f" {learner.predict([1, 0]):.6f}\n")


def test_new_rows_are_matched_by_name(command):
    command("run t --save kept", t="a,b,y\n1,0,1\n0,2,0\n")
    files = {"same": "a,b,y\n2,1,1\n", "swapped": "b,a,y\n1,2,1\n", "other": "a,c,y\n2,1,1\n"}
    same = command("run same --resume kept", **files)
    assert (same.status, "over all 3 trials" in same.out) == (0, True)
    assert command("run swapped --resume kept").out == same.out
    assert "one column named 'b'" in command("run other --resume kept").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run t --resume kept -U 5", "saved with U = '4', not '5'"),
        ("run t --resume kept --scale 10", "saved with scale = '1', not '10'"),
        ("run far --resume kept", "keeps its --range and --scale"),
        ("run t --predict far", "raise the range with --range"),
        ("run t --resume t", "not JSON"),
        ("run t --save far", "is not a saved learner"),
        ("run t --save t", "is the same file as the input"),
        ("run --predict t", "Missing argument"),
    ],
)
def test_what_cannot_work_is_refused_before_any_trial(command, line, cause):
    command("run t --save kept", t="a,y\n1,1\n", far="a,y\n7,1\n")
    result = command(line)
    assert (result.status, result.out, cause in result.err) == (2, "", True), result.err


def test_a_run_that_is_stopped_replaces_the_learner_that_it_continues(command):
    """With C = 0 each point adds one block, and no count is made in advance."""
    table = "a,y\n1,1\n2,0\n3,1\n"
    files = {"t": table, "first": "a,y\n1,1\n", "more": "a,y\n2,0\n3,1\n", "rest": "a,y\n3,1\n"}
    command("run first -P 3 -C 0 --max-blocks 3 --save kept", **files)
    result = command("run more --resume kept --save kept")
    assert (result.status, "more from line 3 on" in result.err) == (3, True)
    whole = command("run t -C 0 --json").json["total_loss"]
    assert command("run rest --resume kept --max-blocks 9 --json").json["total_loss"] == whole


def test_the_line_to_resume_from_counts_the_rows_left_out(command, interrupt):
    interrupt("Learning", 2)
    result = command("run t --skip-missing --save kept", t="a,y\n1,1\nNA,0\n\n2,0\n?,1\n3,1\n")
    assert "with t from line 7 on" in result.err


@pytest.mark.parametrize(("stop", "status"), [(KeyboardInterrupt, 130), (LimitError, 3)])
@pytest.mark.parametrize("start", ["", "--resume other"])
def test_a_stopped_run_replaces_no_other_learner(command, interrupt, start, stop, status):
    command("run t --save kept", t="a,y\n1,1\n2,0\n3,1\n")
    command("run t --save other")
    finished, earlier = Path("kept").read_text(), 3 if start else 0
    interrupt("Learning", 1, stop)
    result = command(f"run t {start} --save kept")
    assert (result.status, Path("kept").read_text()) == (status, finished)
    assert "is in kept.partial" in result.err
    assert "with t from line 3 on" in result.err
    assert Learner.load("kept.partial").trials == earlier + 1
    command(f"run t {start} --save new")
    assert Learner.load("new").trials == earlier + 1


def test_a_replay_that_fails_or_is_stopped_saves_nothing(command, interrupt):
    command("run t --save kept", t="1,1\n2,0\n")
    finished = Path("kept").read_text()
    assert command("run --resume kept --save kept --max-blocks 1").status == 3
    interrupt("Replaying", 1)
    assert command("run --resume kept --save kept --digits 2 --nodes 1").status == 130
    assert Path("kept").read_text() == finished


@pytest.mark.parametrize("queries", [0, 1])
def test_a_stop_among_the_queries_keeps_the_trials_and_the_learner(command, interrupt, queries):
    command("run one --save kept", one="1,1\n", t="1,1\n2,0\n")
    interrupt("Predicting", queries)
    result = command("run t --predict t --save kept --json")
    assert (result.status, result.json["complete"]) == (130, False)
    assert (len(result.json["trials"]), len(result.json["queries"])) == (2, queries)
    assert Learner.load("kept").trials == 2


def test_a_signal_during_the_saving_waits_for_it(command, monkeypatch):
    def dumps(document, **style):
        if "xs" in document:
            os.kill(os.getpid(), signal.SIGINT)
        return real(document, **style)

    real = json.dumps
    monkeypatch.setattr(json, "dumps", dumps)
    assert command("run t --save kept", t="1,1\n2,0\n").status == 130
    assert Learner.load("kept").trials == 2


def test_a_long_range_is_saved_and_loaded_or_else_refused(command):
    whole = command("run t -P 1e4000 --save kept --json", t="1,2,1\n").json
    assert command("run --resume kept --json").json == whole | {"trials": []}
    refused = command("run t -P 1e19999")
    assert (refused.status, refused.out, "past the limit" in refused.err) == (3, "", True)


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def test_columns_are_picked_from_a_query_as_they_were(command):
    files = {"t": lines("1,2,0,1 / 2,1,1,0"), "q": "1,2\n"}
    assert command("run t --columns 2,1 --predict q --save kept", **files).out.endswith(
        "0.480063\n"
    )
    assert command("run --resume kept --predict q").out.endswith("0.480063\n")


@pytest.mark.parametrize("flags", ["", "--format libsvm"])
def test_a_narrower_libsvm_table_has_zeros(command, flags):
    first, rest = lines("1 1:2 3:1 / 0 2:1 / 1 1:1 3:2"), lines("0 2:2 / 1 1:2")
    command("run t --format libsvm --save kept", t=first, rest=rest, q="0 1:1 2:1\n")
    assert command(f"run --resume kept --predict q {flags}").out.endswith("0.531729\n")
    out = command(f"run rest --resume kept --predict q {flags}").out
    assert "Total loss 3.514184 " in out
    assert out.endswith("0.529022\n")  # as the release says of the five rows in one table


@pytest.mark.parametrize(
    ("first", "flags", "rest", "more_flags", "cause"),
    [
        (
            "1 0:2 2:1 / 0 1:1 / 1 0:1 2:2",
            "--format libsvm",
            "0 1:1 2:2 3:1",
            "--format libsvm",
            "3",
        ),
        ("a,y / 1,cat / 2,dog", "--positive cat", "a,y / 1,dog / 2,cat", "--positive dog", "cat"),
    ],
)
def test_a_table_that_contradicts_the_first_is_refused(
    command, first, flags, rest, more_flags, cause
):
    assert not command(f"run t {flags} --save kept", t=lines(first), rest=lines(rest)).status
    result = command(f"run rest --resume kept {more_flags}")
    assert (result.status, result.out, cause in result.err) == (2, "", True), result.err


@pytest.mark.parametrize(
    ("flags", "first", "rest", "whole"),
    [
        ("", "x,y / 1,1 / 2,0", "x,y,checked / 1,0,1", "x,y / 1,1 / 2,0 / 1,0"),
        ("", "x,y / 1,1 / 2,0", "y,x / 0,1", "x,y / 1,1 / 2,0 / 1,0"),
        ("--format libsvm", "1 0:2 2:1 / 0 1:1", "0 1:1 2:2", "1 0:2 2:1 / 0 1:1 / 0 1:1 2:2"),
        ("--categories c", "c,y / u,1 / v,0", "c,y / v,1", "c,y / u,1 / v,0 / v,1"),
        ("--columns 3,1", "1,9,2,1 / 2,9,0,0", "0,7,1,1", "1,9,2,1 / 2,9,0,0 / 0,7,1,1"),
    ],
)
def test_a_later_table_is_read_as_the_first_was(command, flags, first, rest, whole):
    """The queries still have their labels."""
    files = {"first": lines(first), "rest": lines(rest), "whole": lines(whole)}
    expected = command(f"run whole {flags} --predict whole --json", **files).json
    command(f"run first {flags} --save kept")
    resumed = command("run rest --resume kept --save kept --predict whole --json").json
    assert resumed == expected | {"trials": expected["trials"][2:]}
    assert command("run --resume kept --predict whole --json").json == expected | {"trials": []}


@pytest.mark.parametrize("name", RESULTS)
def test_a_learner_of_version_1_goes_on_as_it_did(command, name):
    case = RESULTS[name]
    flags = "--format libsvm" if "libsvm" in name else ""
    label = "--label 4" if name == "columns" else ""  # its file does not say how wide a table is
    files = {"kept": (RELEASED / f"{name}.json").read_text(), "rest": case["rest"]}
    line = f"run rest --resume kept {flags} {label} --predict q --json --save kept"
    assert command(line, q=case["queries"], **files).json == case["resumed"]
    again = command(f"run --resume kept {flags} --predict q --json").json
    assert again == case["resumed"] | {"trials": []}


@pytest.mark.parametrize(
    ("name", "line", "table"),
    [
        ("named", "run t --resume kept", "x,z,y,checked / 1,1,0,1"),
        ("columns", "run t --resume kept", "1,2,0,1,1"),
        ("libsvm-from-0", "run t --resume kept --format libsvm", "0 1:1 2:2 3:1"),
        ("positive", "run t --resume kept --positive dog", "kind,a,b / dog,0,0 / cat,0,0"),
    ],
)
def test_a_learner_of_version_1_does_not_guess(command, name, line, table):
    result = command(line, kept=(RELEASED / f"{name}.json").read_text(), t=lines(table))
    assert (result.status, result.out) == (2, "")


def test_the_printed_profile_says_when_it_learns_as_the_corrected_one(command):
    for flags in ("", "-U 2", "--transfer identity", "--transfer threshold -U 2"):
        line = f"run t {flags} --json --profile"
        printed, corrected = (
            command(f"{line} printed", t="1,1\n0,1\n"),
            command(f"{line} corrected"),
        )
        assert ("both profiles have the rate 1/4" in printed.err) == (not flags)
        assert "both profiles" not in corrected.err
        assert flags or printed.json["trials"] == corrected.json["trials"]


def test_a_resumed_learner_keeps_its_digits(command):
    command("run t --digits 3 --save kept", t="1,1\n")
    command("run --resume kept --save kept")
    assert command("run --resume kept --json").json["total_loss"] == "0.693"
    command("run --resume kept --digits 8 --save kept")
    assert "Total loss 0.693147 " in command("run --resume kept --save kept").out
    assert command("run --resume kept --json").json["total_loss"] == "0.69314718"


def test_an_accent_matches_however_it_is_encoded(command):
    files = {"t": "\u00e9,b,y\n1,2,1\n", "q": "b,e\u0301\n2,1\n", "plain": "1,2\n"}
    expected = command("run t --predict plain --save kept --json", **files).json["queries"]
    assert command("run t --predict q --json").json["queries"] == expected
    assert command("run --resume kept --predict q --json").json["queries"] == expected
