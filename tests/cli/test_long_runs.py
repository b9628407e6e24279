"""What a long command says beforehand, and what it watches as it goes."""

from random import Random

import pytest

from exactdepth2 import LimitError, check
from exactdepth2.cli import options
from exactdepth2.geometry import cells
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.learn.engine import recording
from exactdepth2.memory import NoRoom

ROWS = ["1,2,1\n", "-1,0,0\n", "2,2,1\n", "0,-2,0\n", "1,1,0\n"]


def stop_in(monkeypatch, owner, name, when, error=KeyboardInterrupt):
    """Raise once, after the first call for which `when` holds."""
    right = getattr(owner, name)

    def stopping(*given):
        result = right(*given)
        if when(*given):
            monkeypatch.setattr(owner, name, right)
            raise error
        return result

    monkeypatch.setattr(owner, name, stopping)


def test_a_resumed_run_is_forecast_with_its_stored_trials(command, monkeypatch):
    """Five points in general position make 22 blocks."""
    rows, said = [f"{t},{t * t},1\n" for t in range(5)], []
    command("run data -P 16 --save kept", data="".join(rows[:3]))
    monkeypatch.setattr(options, "announce", lambda blocks, _: said.append(blocks))
    assert (command("run data --resume kept", data="".join(rows[3:])).status, said) == (0, [22])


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
def test_a_long_run_is_forecast(command, monkeypatch, rows, flags, left, words):
    random = Random(1)
    side = 9 if flags else 999
    points = [(random.randrange(side), random.randrange(side)) for _ in range(rows)]
    monkeypatch.setattr("exactdepth2.cli.output.room", lambda: (left, "the cap"))
    stop_in(monkeypatch, options, "announce", lambda *_: True)
    said = command(f"run data {flags}", data="".join(f"{a},{b},1\n" for a, b in points)).err
    assert all(word in said for word in words)
    assert ("Expect" in said) == bool(words)


@pytest.mark.parametrize("flags", ["-U 1e400", "-U 1e400 --transfer threshold", "--rate 1e-400"])
def test_extreme_settings_need_at_most_two_whole_attempts(command, monkeypatch, flags):
    trials, right = [], recording.OutputNeuron.trial
    monkeypatch.setattr(recording.OutputNeuron, "trial", lambda *a: trials.append(1) or right(*a))
    assert command(f"check data {flags}", data="".join(ROWS)).status == 0
    assert len(trials) <= 2 * len(ROWS)
