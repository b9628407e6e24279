"""Long work stops before memory runs out, and keeps what it has finished."""

import json
import subprocess
import sys
from itertools import count
from random import Random
from types import SimpleNamespace

import psutil
import pytest

from exactdepth2 import Learner, LimitError, memory

UNDER_A_CAP = """
import resource, sys, psutil, numpy
from exactdepth2.cli.main import main
limit, field = sys.argv.pop(1).split()
most = getattr(psutil.Process().memory_info(), field) + 45_000_000
resource.setrlimit(getattr(resource, limit), (most, most))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize(("limit", "flag"), [("RLIMIT_AS vms", "-v"), ("RLIMIT_DATA data", "-d")])
def test_a_run_under_a_real_cap_prints_its_finished_trials(limit, flag):
    random = Random(1)
    rows = [[random.randint(-99, 99), random.randint(-99, 99), t % 2] for t in range(400)]
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, limit, "run", "-", "-P", "99", "--json"],
        input="".join("{},{},{}\n".format(*row) for row in rows),
        capture_output=True,
        text=True,
    )
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["complete"]) == (3, False)
    assert f"on trial {len(printed['trials']) + 1}, memory is running out" in done.stderr
    assert f"ulimit {flag} leaves" in done.stderr
    learner = Learner(2, range=99)
    for (*x, y), trial in zip(rows, printed["trials"][:5], strict=False):
        assert str(learner.update(x, y).prediction) == trial["prediction"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize("line", ["check -", "expected - -m 1", "adversary --save out"])
def test_a_cap_too_low_for_numpy_is_a_limit(line, tmp_path):
    script = UNDER_A_CAP.replace(", numpy", "")
    done = subprocess.run(
        [sys.executable, "-c", script, "RLIMIT_AS vms", *line.split()],
        input="1,1\n2,0\n",
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert (done.returncode, "MB of memory to start" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "unlimited", "stat"),
    [
        ("0::/job/step\n", "", "memory.max", "max", "anon 200\nfile 650\nshmem 100\n"),
        (
            "5:cpu:/other\n4:memory:/job/step\n0::/\n",
            "memory",
            "memory.limit_in_bytes",
            "9223372036854771712",
            "cache 650\nrss 0\ntotal_rss 200\ntotal_shmem 100\n",
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_cgroup_above_ours_counts_and_its_cache_does_not(
    tmp_path, monkeypatch, membership, folder, limit, unlimited, stat
):
    for group, most in (("job", "1000"), ("job/step", unlimited)):
        (tmp_path / folder / group).mkdir(parents=True)
        (tmp_path / folder / group / limit).write_text(f"{most}\n")
        (tmp_path / folder / group / "memory.stat").write_text(stat)
    (tmp_path / "membership").write_text(membership)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.room() == (700, "the cgroup's limit")


@pytest.mark.parametrize("growth", [0, 1])
def test_on_a_full_machine_only_a_process_that_grows_is_refused(monkeypatch, growth):
    sizes, right = count(10**8, growth), psutil.Process.memory_info
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**6))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda p: right(p)._replace(rss=next(sizes)))
    monkeypatch.setattr(memory, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(memory, "_next_look", 0)
    monkeypatch.setattr(memory, "_last_size", sys.maxsize)
    memory.require_memory()
    if growth:
        with pytest.raises(LimitError, match="100 MB are in use, and the machine leaves 1 MB"):
            memory.require_memory()
    else:
        memory.require_memory()
