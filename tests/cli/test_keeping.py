"""`run --save`, `--resume` and `--predict`."""

import pytest

from exactdepth2 import Learner
from exactdepth2.learn.engine.run import Run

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
    assert command("run swapped --resume kept") == same
    assert "one column named 'b'" in command("run other --resume kept").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run t --resume kept -U 5", "saved with U = '4', not '5'"),
        ("run t --resume kept --scale 10", "saved with scale = '1', not '10'"),
        ("run far --resume kept", "keeps its --range and --scale"),
        ("run t --predict far", "raise the range with --range"),
        ("run t --resume t", "not JSON"),
        ("run t --save t", "is not a saved learner"),
        ("run --predict t", "Missing argument"),
    ],
)
def test_what_cannot_work_is_refused_before_any_trial(command, line, cause):
    command("run t --save kept", t="a,y\n1,1\n", far="a,y\n7,1\n")
    result = command(line)
    assert (result.status, result.out, cause in result.err) == (2, "", True), result.err


def test_a_run_that_is_stopped_is_saved(command, monkeypatch):
    """With C = 0 each point adds one block, and no count is made in advance."""
    table, right = "a,y\n1,1\n2,0\n3,1\n", Run.update
    files = {"t": table, "first": "a,y\n1,1\n", "more": "a,y\n2,0\n3,1\n", "rest": "a,y\n3,1\n"}
    command("run first -P 3 -C 0 --max-blocks 3 --save kept", **files)
    result = command("run more --resume kept --save kept")
    assert (result.status, "from number 2 on" in result.err) == (3, True)
    whole = command("run t -C 0 --json").json["total_loss"]
    assert command("run rest --resume kept --max-blocks 9 --json").json["total_loss"] == whole

    def update(run, example):
        if run.trials == 1:
            raise KeyboardInterrupt
        return right(run, example)

    monkeypatch.setattr(Run, "update", update)
    assert command("run t --save kept").status == 130
    assert Learner.load("kept").trials == 1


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
