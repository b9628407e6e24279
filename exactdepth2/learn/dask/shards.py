"""Blocks whose projections are dealt out to Dask actors, through calls that cannot hang."""

import gc
import io
import pickle
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from distributed import Actor
from flint import arb, ctx

from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.learn.engine.blocks import COLLECTOR_THRESHOLDS, Blocks
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.settings import Settings
from exactdepth2.precision import out_of_turn, precision

T = TypeVar("T")

REBUILDS = 2
"""How often the shards are rebuilt for one step, before giving up."""
WORKER_SECONDS = 30
"""How long workers may take to appear, and then to accept an actor."""
SCHEDULER_SECONDS = 30
"""How long a scheduler that has answered before may be silent."""
_POLL_SECONDS = 0.2


class WorkerLost(Exception):
    """An actor has gone, with all that it held."""


class Shard:
    """Every `count`-th projection from `index` on, living on a worker."""

    def __init__(
        self, projections: Sequence[tuple[int, ...]], C: int, release: str, index: int, count: int
    ) -> None:
        if (here := version("exactdepth2")) != release:
            raise InputError(f"a worker has version {here}, not {release}")
        self._projections = [Projection(inputs, C) for inputs in projections[index::count]]
        self._calls = 0

    def answer(self, message: bytes) -> bytes:
        """Put each request to each projection. Gives their answers to the last."""
        calls, requests = pickle.loads(message)  # Dask is slow to pack arguments one by one
        if calls != self._calls:
            raise WorkerLost  # Dask has made this shard afresh, on a worker that came back
        self._calls += 1
        if gc.get_threshold() != COLLECTOR_THRESHOLDS:  # until the shard goes
            weakref.finalize(self, gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(*COLLECTOR_THRESHOLDS)
        for request in requests:
            bits, step = pickle.loads(request)
            with precision(bits):
                answers = [step(projection) for projection in self._projections]
        return pack(answers)


class ShardedBlocks(Blocks):
    """One shard on each worker. Lost shards are rebuilt by taking the same steps again.

    Each projection's sums come back, and are added in the order of projections. Sums by shard
    would round differently, and a tie might then be proved with some numbers of workers only.
    """

    def __init__(self, cluster: "Cluster", settings: Settings) -> None:
        self._cluster = cluster
        self.whole, self.first_blocks = settings.whole_volume, len(settings.projections)
        self._settings = settings
        self._shards: Actors | None = None
        self._calls = 0
        self._steps: list[bytes] = []
        self._last_is_tentative = False

    def survey(self, question: Callable[[Projection], T]) -> Iterator[T]:
        return iter(self._gather(pack((ctx.prec, question))))

    def _advance(self, step: Callable[[Projection], T], tentative: bool = False) -> list[T]:
        request = pack((ctx.prec, step))
        answers = self._gather(request)
        if tentative and self._last_is_tentative:
            self._steps[-1] = request
        else:
            self._steps.append(request)
        self._last_is_tentative = tentative
        return answers

    def _gather(self, request: bytes) -> list[Any]:
        """The answers in the order of projections."""
        # A shard may be in this process, or in one whose own learner is waiting for a shard here.
        parts = list(map(pickle.loads, out_of_turn(lambda: self._ask(request))))
        return [parts[i % len(parts)][i // len(parts)] for i in range(self.first_blocks)]

    def _ask(self, request: bytes) -> list[bytes]:
        for _ in range(1 + REBUILDS):
            # Until they all answer, nothing is known of the shards' state.
            shards, self._shards = self._shards, None
            requests = [request] if shards else [*self._steps, request]
            try:
                if shards is None:
                    self._calls, shards = 0, Actors(self._cluster, self._settings)
                replies = shards.answer(pack((self._calls, requests)))
            except BaseException as error:
                if shards:
                    shards.release()
                if isinstance(error, WorkerLost):
                    continue
                raise
            self._calls += 1
            self._shards = shards
            return replies
        raise LimitError(
            f"a worker was lost {1 + REBUILDS} times in a row, perhaps for lack of memory",
            "use more workers or larger ones, or lower `max_blocks`",
        )


class Actors:
    """A shard on each worker, as far as there are projections, until `release` or collection."""

    def __init__(self, cluster: "Cluster", settings: Settings) -> None:
        client = self._client = cluster.client
        self._ask = cluster.ask
        addresses = cluster.workers()[: len(settings.projections)]
        shard = settings.projections, settings.C, version("exactdepth2")
        submit = partial(client.submit, Shard, *shard, actor=True, pure=False)
        futures = {at: submit(i, len(addresses), workers=[at]) for i, at in enumerate(addresses)}
        self.release = weakref.finalize(self, client.loop.add_callback, _cancel, client, futures)
        cluster.held.callback(self.release)
        self._futures = futures
        self._wait()
        with client.as_current():  # or the handles would take the default client
            self._handles = [Actor(Shard, at, future.key) for at, future in futures.items()]  # type: ignore[no-untyped-call]

    def _wait(self) -> None:
        """Until every worker has made its shard."""
        deadline, futures = time.monotonic() + WORKER_SECONDS, self._futures
        while any(future.status != "finished" for future in futures.values()):
            if not futures.keys() <= self._ask(self._client.nthreads).keys():
                raise WorkerLost
            for future in futures.values():
                if future.status == "error":
                    raise InputError(
                        f"the cluster cannot hold blocks: {shown(str(future.exception()))}; "
                        "install your versions of exactdepth2 and Dask on all its machines"
                    )
            if time.monotonic() > deadline:
                raise LimitError(
                    f"a worker has been busy or paused for {WORKER_SECONDS} s; free it or retire it"
                )
            time.sleep(0.01)

    def answer(self, message: bytes) -> list[bytes]:
        """Call the method `answer` of every actor at once."""
        if not self.release.alive or self._client.status != "running":
            raise WorkerLost
        try:
            replies = [handle.answer(message) for handle in self._handles]
        except RuntimeError as error:  # Dask knows of the loss already
            raise WorkerLost from error
        return list(map(self._result, replies))

    def _result(self, reply: Any) -> Any:
        """A worker that has died, or has lost its actor to `rebalance`, may never reply."""
        while True:
            try:
                return reply.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                held = self._ask(self._client.has_what)
                if any(f.key not in held.get(at, ()) for at, f in self._futures.items()):
                    raise WorkerLost from None
            except OSError as error:
                raise WorkerLost from error


async def _cancel(client: Any, futures: dict[str, Any]) -> None:
    if client.status == "running":
        await client.cancel(list(futures.values()), asynchronous=True)


@dataclass
class Cluster:
    """A client, which serves until `held` closes."""

    client: Any
    held: ExitStack
    expected_workers: int
    is_closed: bool = False

    def close(self) -> None:
        self.is_closed = True

    def ask(self, question: Callable[[], Any]) -> Any:
        """The scheduler's answer to a method of the client."""
        if self.is_closed:
            raise InputError("this learner is closed, and its blocks are gone; make a new one")
        if self.client.status == "running":
            with suppress(OSError):  # which includes a timeout
                return self.client.sync(question, callback_timeout=SCHEDULER_SECONDS)
        raise LimitError(
            f"the Dask scheduler was lost, or has not answered for {SCHEDULER_SECONDS} s; "
            "see that it is running"
        )

    def workers(self) -> list[str]:
        deadline = time.monotonic() + WORKER_SECONDS
        while len(found := self.ask(self.client.nthreads)) < self.expected_workers:
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
        if not found:
            raise LimitError(f"the cluster has had no worker for {WORKER_SECONDS} s; start some")
        return sorted(found)


def pack(value: object) -> bytes:
    """For `pickle.loads`. It carries balls exactly, and leaves other pickling alone.

    >>> third = arb(1) / 3
    >>> copy = pickle.loads(pack(third))
    >>> copy.mid() == third.mid(), copy.rad() == third.rad()
    (True, True)
    """
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {arb: _take_apart}
    pickler.dump(value)
    return buffer.getvalue()


def _take_apart(ball: arb) -> tuple[type[arb], tuple[object, object]]:
    if not ball.is_finite():
        return arb, ("nan", "inf")  # holds every number, and so decides nothing
    mantissa, exponent = map(int, ball.rad().man_exp())
    # Arb keeps 30 bits of a radius, and rounds up even one that fits. From just below it lands on
    # the radius itself, and no rounding up could land on less.
    radius = ((mantissa << 40) - 1, exponent - 40) if mantissa else (0, 0)
    return arb, (tuple(map(int, ball.mid().man_exp())), radius)
