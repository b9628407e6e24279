"""Blocks on real Dask clusters, all on the loopback address, against blocks in one process."""

import asyncio
import copyreg
import gc
import json
import logging
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from random import Random

import dask
import psutil
import pytest
from distributed import Client, LocalCluster, get_worker, worker_client
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2 import InputError, Learner, LimitError, Transfer, check
from exactdepth2.cli.main import execute
from exactdepth2.data.tables import as_table
from exactdepth2.learn.dask import connecting, shards
from exactdepth2.learn.dask.shards import pack
from exactdepth2.learn.dask.spreading import spread
from exactdepth2.learn.engine.blocks import Blocks
from exactdepth2.learn.examples import prepare
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.precision import precision


def sequence(trials, inputs=4, size=5):
    random = Random(trials)
    xs = [[random.randint(-size, size) for _ in range(inputs)] for _ in range(trials)]
    return xs, [int(x[0] + x[1] > x[-1]) for x in xs]


def table(path, xs, ys):
    rows = (",".join(map(str, [*x, y])) for x, y in zip(xs, ys, strict=True))
    (path / "data.csv").write_text("\n".join(rows))
    return str(path / "data.csv")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def users_client(workers, processes):
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=processes,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with users_client(2, processes=True) as client:
        yield client


@pytest.fixture
def data(tmp_path):
    return table(tmp_path, *sequence(10))


def actors_on(client):
    return sum(client.run(lambda dask_worker: len(dask_worker.state.actors)).values())


def bits_of(ball):
    return ball.mid().man_exp(), ball.rad().man_exp()


@given(st.integers(), st.integers(1), st.integers(-(10**30), 10**30), st.integers(2, 500))
def test_a_ball_travels_bit_for_bit_whatever_the_precision(p, q, exponent, bits):
    with precision(bits):
        ball = arb(fmpq(p, q)) * arb((1, exponent))
    with precision(10):
        assert bits_of(pickle.loads(pack(ball))) == bits_of(ball)
    assert arb not in copyreg.dispatch_table


@pytest.mark.parametrize("ball", [arb("nan"), arb("inf"), arb("-inf"), arb(1, "inf")])
def test_a_ball_that_is_not_finite_loses_no_number(ball):
    assert pickle.loads(pack(ball)).contains(ball)


@pytest.mark.parametrize(
    "arguments",
    [
        "run --json",
        "run --transfer threshold --json",
        "run --transfer identity -d 1 --all",
        "check --json",
        "check --transfer threshold --json",
        "check --profile printed -C 0",
    ],
)
def test_a_command_prints_the_same_on_a_cluster(arguments, client, data, capfd):
    command = [*arguments.split(), data]
    alone = execute(command), capfd.readouterr()
    assert alone[1].out
    spread_out = execute([*command, "--scheduler", client.scheduler.address]), capfd.readouterr()
    assert spread_out == alone
    eventually(lambda: actors_on(client) == 0)


def worker_and_blocks(projection):
    return get_worker().name, len(projection.arrangement)


def blocks_by_worker(sharded):
    counts = Counter()
    for worker, blocks in sharded.survey(worker_and_blocks):
        counts[worker] += blocks
    return list(counts.values())


def test_shards_share_the_blocks_and_give_the_very_same_balls(client):
    settings, examples = prepare(as_table(*sequence(8)), {})
    tracked = [SignedNode(Gate(inputs, (0, 1, -1)), 0) for inputs in settings.projections]

    def trace(blocks):
        blocks.restart(2, False, tracked)
        for x, _ in examples:
            firing, count = blocks.weigh(x)
            total, *stages, _ = blocks.learn([arb(2).log(), 1 / arb(2).log()])
            readings = [(r.block, r.vol, bits_of(r.w), r.name) for s in stages for r in s]
            yield count, [bits_of(ball) for ball in (*firing, total)], readings

    with spread(settings, None, client) as make, precision(90):
        sharded = make(settings)
        expected = list(trace(Blocks(settings)))
        assert list(trace(sharded)) == expected
        counts = blocks_by_worker(sharded)
        assert sum(counts) == expected[-1][0]
        assert all(0.4 < count / sum(counts) < 0.6 for count in counts)

        sharded.weigh(examples[0].x)
        earlier = sharded.learn([arb(3).log(), 1 / arb(3).log()]).after
        sharded.weigh(examples[1].x)
        _, *stages, _ = sharded.learn([])
        assert len(earlier) == len(tracked)
        for stage in stages:
            assert [r.name for r in stage] == [r.name for r in earlier]

        del sharded
        gc.collect()
        eventually(lambda: actors_on(client) == 0)


@pytest.mark.parametrize("transfer", ["logistic", "threshold"])
def test_raising_the_precision_changes_nothing(transfer, client, monkeypatch):
    xs, ys = sequence(8)
    alone = Learner(4, range=5, transfer=transfer)
    expected = list(map(alone.update, xs, ys)), alone.blocks(), alone.total_loss
    monkeypatch.setattr("exactdepth2.learn.engine.attempts.bits_for", lambda digits: 8)
    with Learner(4, range=5, transfer=transfer, scheduler=client) as learner:
        assert (list(map(learner.update, xs, ys)), learner.blocks(), learner.total_loss) == expected
        assert learner._run()._attempts[0].bits > 8


def test_a_transfer_stays_at_home_and_closing_frees_only_what_is_ours(client):
    lock = threading.Lock()  # which nothing can pickle
    own = Transfer("own", lambda z: lock and 2 * z, lambda y, z: (2 * z - y) * (2 * z - y) / 4, 2)
    xs, ys = sequence(3, inputs=2)
    eventually(lambda: actors_on(client) == 0)
    with Learner(2, range=5, transfer=own, scheduler=client) as learner:
        trials = list(map(learner.update, xs, ys))
        assert actors_on(client) == 1  # there is only one projection
        assert shards.COLLECTOR_THRESHOLDS in client.run(gc.get_threshold).values()
    assert trials == list(map(Learner(2, range=5, transfer=own).update, xs, ys))
    eventually(lambda: actors_on(client) == 0)
    eventually(lambda: set(client.run(gc.get_threshold).values()) == {gc.get_threshold()})
    assert learner.trials == 3
    with pytest.raises(InputError, match="closed"):
        learner.predict([0, 0])


def test_a_shard_that_rebalance_takes_away_is_rebuilt(client, monkeypatch):
    scheduler = client.cluster.scheduler
    for setting, value in {"MEASURE": "managed", "SENDER_MIN": 0, "HALF_GAP": 0}.items():
        monkeypatch.setattr(scheduler, f"MEMORY_REBALANCE_{setting}", value)
    xs, ys = sequence(3, inputs=2)
    eventually(lambda: not client.who_has())
    with Learner(2, range=5, scheduler=client) as learner:
        trials = [learner.update(xs[0], ys[0])]
        ((key, (home,)),) = client.who_has().items()
        ballast = client.scatter(bytes(10**6), workers=[home])
        eventually(lambda: scheduler.workers[home].memory.managed > 10**6)
        client.sync(scheduler.rebalance, keys=[key])
        eventually(lambda: actors_on(client) == 0)
        trials += map(learner.update, xs[1:], ys[1:])
    ballast.release()
    assert trials == list(map(Learner(2, range=5).update, xs, ys))


def test_a_client_that_is_still_connecting_is_waited_for(client):
    xs, ys = sequence(2, inputs=2)
    client.status = "connecting"
    threading.Timer(0.2, setattr, (client, "status", "running")).start()
    assert check(xs, ys, scheduler=client) == check(xs, ys)


def test_tasks_that_use_the_cluster_do_not_wait_for_each_other(client, tmp_path):
    xs, ys = sequence(4, inputs=3)

    def task(digits):
        (tmp_path / str(digits)).touch()
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        with worker_client() as own:
            return check(xs, ys, digits=digits, scheduler=own)

    places = zip((5, 90), client.nthreads(), strict=True)
    futures = [client.submit(task, digits, workers=[worker]) for digits, worker in places]
    reports = [future.result(timeout=60) for future in futures]
    assert reports == [check(xs, ys, digits=digits) for digits in (5, 90)]


def test_a_frozen_scheduler_is_a_limit_and_the_learner_outlives_it(client, monkeypatch):
    thaw, scheduler = threading.Event(), client.cluster.scheduler

    async def frozen(**message):
        while not thaw.is_set():
            await asyncio.sleep(0.01)

    alone = Learner(1, range=1)
    with Learner(1, range=1, scheduler=client) as learner:
        assert learner.update([1], 1) == alone.update([1], 1)
        with monkeypatch.context() as patch:
            patch.setattr(shards, "SCHEDULER_SECONDS", 0.2)
            for name in ("proxy", "ncores", "has_what"):
                patch.setitem(scheduler.handlers, name, frozen)
            for _ in ("in a call", "in placing the shards again"):
                with pytest.raises(LimitError, match="has not answered"):
                    learner.update([0], 0)
        thaw.set()
        assert learner.update([0], 0) == alone.update([0], 0)


def test_a_cluster_of_another_version_gets_a_message(client, data, monkeypatch, capfd):
    scheduler = client.cluster.scheduler
    command = ["run", data, "--scheduler", scheduler.address]

    def error():
        assert execute(command) == 2
        return capfd.readouterr().err

    with monkeypatch.context() as older:
        # An older scheduler does not know an argument that a client sends as it joins.
        older.setitem(scheduler.handlers, "identity", lambda: {"type": "Scheduler"})
        assert f"start one with Dask {dask.__version__}" in error()
    assert execute(command) == 0
    monkeypatch.setattr(shards, "version", lambda package: "0.0")  # which the workers refuse
    assert "not 0.0" in error()


def test_a_failure_to_start_names_its_own_cause(monkeypatch):
    def refuse(**settings):
        raise RuntimeError("Nanny failed to start.") from OSError(24, "Too many open files")

    monkeypatch.setattr(connecting, "LocalCluster", refuse)
    with pytest.raises(InputError, match=r"did not start: .*Too many open files;"):
        Learner(2, range=1, workers=1)


def test_a_script_without_the_guard_is_told_of_it(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text("from exactdepth2 import Learner\nLearner(2, range=1, workers=1)\n")
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=90)
    assert 'must ask for workers under if __name__ == "__main__"' in result.stderr


@pytest.mark.parametrize("first", [0, 1])
def test_dask_is_quiet_until_the_last_learner_closes(first, client):
    logger = logging.getLogger("distributed")
    assert logger.isEnabledFor(logging.ERROR)
    before = logger.level
    learners = [Learner(1, range=1, scheduler=client.scheduler.address) for _ in range(2)]
    learners.pop(first).close()
    is_quiet = not logger.isEnabledFor(logging.CRITICAL)
    learners.pop().close()
    assert (is_quiet, logger.level) == (True, before)


def test_threads_as_workers_do_not_wait_for_the_precision(monkeypatch):
    xs, ys = sequence(6)
    with users_client(3, processes=False) as threads:
        assert check(xs, ys, scheduler=threads) == check(xs, ys)

        def die(*arguments):
            deaths.append(arguments)
            raise shards.WorkerLost

        deaths = []
        with monkeypatch.context() as patch, Learner(1, range=1, scheduler=threads) as learner:
            patch.setattr(shards.Shard, "answer", die)
            with pytest.raises(LimitError, match="lost 3 times"):
                learner.update([1], 1)
            assert (len(deaths), learner.trials) == (3, 0)
            patch.undo()
            assert learner.update([1], 1) == Learner(1, range=1).update([1], 1)


def test_a_cluster_without_workers_or_that_goes_away_is_a_limit(monkeypatch):
    monkeypatch.setattr(shards, "WORKER_SECONDS", 0)
    with users_client(0, processes=False) as empty:
        learner = Learner(2, range=1, scheduler=empty)
        with pytest.raises(LimitError, match="no worker"):
            learner.predict([0, 0])
    with pytest.raises(LimitError, match="scheduler was lost"):
        learner.predict([0, 0])
    with pytest.raises(InputError, match="must be running"):
        Learner(2, range=1, scheduler=empty)


def test_a_shard_that_missed_a_call_never_answers():
    settings, _ = prepare(as_table(*sequence(2)), {})
    shard = shards.Shard(
        settings.projections,
        settings.C,
        shards.version("exactdepth2"),
        0,
        1,
    )
    with pytest.raises(shards.WorkerLost):
        shard.answer(pack((1, [pack((53, repr))])))
    with pytest.raises(InputError, match="version"):
        shards.Shard(settings.projections, settings.C, "0.0", 0, 1)


def die_once(marker, projection):
    if projection.inputs == (0, 1) and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return projection.inputs


def test_killed_workers_are_replaced_and_no_number_changes(tmp_path, capfd):
    xs, ys = sequence(9)
    alone = Learner(4, range=5)
    expected = list(map(alone.update, xs, ys))
    with Learner(4, range=5, workers=2) as learner:
        trials = list(map(learner.update, xs[:3], ys[:3]))
        blocks = learner._run()._experts
        pids = partial(blocks._cluster.client.run, os.getpid)
        for process in map(psutil.Process, [os.getpid(), *pids().values()]):
            listening = [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
            assert {c.laddr.ip for c in listening} == {"127.0.0.1"}

        os.kill(min(pids().values()), signal.SIGKILL)  # between two calls
        trials += map(learner.update, xs[3:6], ys[3:6])
        learner.predict([1, 2, 3, 4])
        answers = blocks.survey(partial(die_once, tmp_path / "died"))  # in the middle of one
        assert list(answers) == learner._run().settings.projections
        trials += map(learner.update, xs[6:], ys[6:])
        assert (trials, learner.blocks()) == (expected, alone.blocks())
        assert len(blocks_by_worker(blocks)) == 2
        last = list(pids().values())
    assert (tmp_path / "died").exists()
    assert not any(map(psutil.pid_exists, last))
    assert capfd.readouterr().err == ""


ANNOUNCING = """
import sys
from exactdepth2.cli import main, output

def track(self, examples, heading):
    yield from examples[:5]
    if heading == "Learning":
        print("under way", file=sys.stderr, flush=True)
    yield from examples[5:]

output.Terminal.track = track
main.main()
"""


@pytest.mark.parametrize(
    ("send", "stops"),
    [(os.kill, [signal.SIGINT]), (os.killpg, [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])],
)
def test_signals_stop_every_process_and_keep_the_finished_trials(send, stops, tmp_path, capsys):
    xs, ys = sequence(150, size=1000)
    flags = ["run", "--json", "-P", "1000"]
    command = [sys.executable, "-c", ANNOUNCING, *flags, table(tmp_path, xs, ys), "--workers", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            assert process.stderr.readline().startswith("Read ")
            assert process.stderr.readline() == "under way\n"
            children = psutil.Process(process.pid).children(recursive=True)
            for stop in stops:
                send(process.pid, stop)
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
    result = json.loads(out)
    count = len(result["trials"])
    assert 5 <= count < 150
    assert (process.returncode - 128 in stops, err) == (
        True,
        f"Interrupted on trial {count + 1}.\n",
    )
    assert len(children) >= 2
    eventually(lambda: not any(map(is_alive, children)))
    assert execute([*flags, table(tmp_path, xs[:count], ys[:count])]) == 0
    assert result == json.loads(capsys.readouterr().out) | {"complete": False}


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--workers", "0"], 2, "at least 1"),
        (["--workers", "1.5"], 2, "an integer"),
        (["--workers", "1e30"], 3, "for each core"),
        (["--workers", "2", "--scheduler", ""], 2, "not both"),
        (["--workers", "2", "--neuron"], 2, "no blocks"),
        (["--scheduler", ""], 2, "an address such as"),
    ],
)
def test_bad_flags_get_one_line(command, flags, status, words, tmp_path, capfd):
    assert execute([command, table(tmp_path, [[0, 1]], [1]), *flags]) == status
    out, err = capfd.readouterr()
    assert (out, err.count("\n") - err.startswith("Read "), words in err) == ("", 1, True)


@pytest.mark.parametrize("listens", [False, True])
def test_a_port_with_no_scheduler_gets_one_line(listens, data, monkeypatch, capfd):
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listens:
            reserved.listen()
        assert execute(["run", data, "--scheduler", f"127.0.0.1:{reserved.getsockname()[1]}"]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n") - err.startswith("Read "), "no Dask scheduler answers" in err) == (
        "",
        1,
        True,
    )


def test_only_workers_need_dask(data):
    script = (
        "import sys; sys.modules['dask'] = sys.modules['distributed'] = None;"
        "from exactdepth2.cli.main import execute;"
        f"print([+execute([*a.split(), {data!r}]) for a in ('run', 'check', 'run --workers 2')])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.endswith("[0, 0, 2]\n")
    assert result.stderr.endswith('pip install ".[dask]"\n')
