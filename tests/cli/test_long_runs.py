"""What a long command says beforehand, and what it watches as it goes."""

from random import Random

import pytest

from exactdepth2 import LimitError, check, limits
from exactdepth2.geometry import cells
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.learn.engine import recording
from exactdepth2.memory import NoRoom

ROWS = ["1,2,1\n", "-1,0,0\n", "2,2,1\n", "0,-2,0\n", "1,1,0\n"]


def test_a_resumed_run_is_forecast_with_its_stored_trials(command, monkeypatch):
    """Five points in general position make 22 blocks."""
    rows = [f"{t},{t * t},1\n" for t in range(5)]
    command("run data -P 16 --save kept", data="".join(rows[:3]))
    monkeypatch.setattr("exactdepth2.learn.engine.forecast._MANY_BLOCKS", 1)
    assert "may reach 22 blocks" in command("run data --resume kept", data="".join(rows[3:])).err


@pytest.mark.parametrize(
    "line", ["cells data", "weights data", "batch data --predict q", "expected data -m 1"]
)
def test_every_long_command_watches_memory_as_it_cuts(command, monkeypatch, line):
    def require_memory():
        if added:
            raise NoRoom("no room")

    added, right = [], Arrangement.add
    monkeypatch.setattr(Arrangement, "add", lambda *given: added.append(right(*given)))
    monkeypatch.setattr(cells, "require_memory", require_memory)
    result = command(line, data="".join(ROWS), q="1,1\n")
    assert (result.status, len(added), "no room" in result.err) == (3, 1, True)


def test_pythons_check_counts_the_blocks_before_it_cuts_any(monkeypatch):
    """Points in general position: 5 of them make 22 blocks."""
    monkeypatch.delattr(Arrangement, "plan")
    with pytest.raises(LimitError, match="more than 21 blocks"):
        check([[t, t * t] for t in range(5)], [0] * 5, max_blocks=21)


@pytest.mark.parametrize(
    ("rows", "flags", "left", "words"),
    [
        (20, "", 1, []),
        (420, "--max-blocks 9999 --rate 1e400", 10**12, ["65,536 bits", "limit on precision"]),
        (460, "", 10**8, ["blocks", "min and", "the cap leaves 0.1 GB"]),
    ],
)
def test_a_long_run_is_forecast(command, monkeypatch, interrupt, rows, flags, left, words):
    random = Random(1)
    side = 9 if flags else 999
    points = [(random.randrange(side), random.randrange(side)) for _ in range(rows)]
    monkeypatch.setattr("exactdepth2.learn.engine.forecast.room", lambda: (left, "the cap"))
    interrupt("Learning", 0)
    said = command(f"run data {flags}", data="".join(f"{a},{b},1\n" for a, b in points)).err
    assert all(word in said for word in words)
    assert ("Expect" in said) == bool(words)


@pytest.mark.parametrize("flags", ["-U 1e400", "-U 1e400 --transfer threshold", "--rate 1e-400"])
def test_extreme_settings_need_at_most_two_whole_attempts(command, monkeypatch, flags):
    trials, right = [], recording.OutputNeuron.trial
    monkeypatch.setattr(recording.OutputNeuron, "trial", lambda *a: trials.append(1) or right(*a))
    assert command(f"check data {flags}", data="".join(ROWS)).status == 0
    assert len(trials) <= 2 * len(ROWS)


def wide_table(N, values, rows):
    random = Random(1)
    table = ([*random.choices(values, k=N), t % 2] for t in range(rows))
    return "".join(",".join(map(str, row)) + "\n" for row in table)


def test_a_wide_table_may_have_more_blocks_than_trees_could_hold(command):
    result = command("run data --transfer threshold --json", data=wide_table(700, [0, 1], 24))
    assert result.status == 0
    assert result.json["blocks"] > limits.default_max_blocks(2)
    assert "may reach 3,425,100 blocks" in result.err  # 14 for each of C(700, 2)


@pytest.mark.parametrize(
    ("line", "N", "values", "cause"),
    [
        ("run data", 1000, range(9), "9 different values"),
        ("check data", 1000, range(4), "4 different values"),
        ("run data --box 0", 201, [0, 1], "C ≥ 1"),
        ("run data", 2001, [0, 1], "limit of 2,000,000"),
        ("check data --lookahead", 201, [0, 1], "20,100 projections"),
    ],
)
def test_a_table_that_is_too_wide_is_refused_before_any_cut(
    command, monkeypatch, line, N, values, cause
):
    monkeypatch.delattr(Arrangement, "plan")
    result = command(line, data=wide_table(N, values, 3))
    assert (result.status, result.out, cause in result.err) == (3, "", True)
