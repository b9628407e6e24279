"""All that we ask of a Dask cluster: an actor on each worker, and calls that cannot hang."""

import asyncio
import math
import time
import weakref
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NoReturn

from distributed.actor import ProxyRPC
from distributed.protocol.serialize import to_serialize

from exactdepth2.errors import InputError, LimitError, shown

WORKER_SECONDS = 30
"""How long workers may take to appear, and then to accept an actor."""

SCHEDULER_SECONDS = 30
"""How long a scheduler that has answered before may be silent."""

_POLL_SECONDS = 0.2


class WorkerLost(Exception):
    """An actor has gone, with all that it held."""


class Actors:
    """Objects on workers, until `release` is called or this is collected."""

    def __init__(self, client: Any, futures: Sequence[Any], addresses: Sequence[str]) -> None:
        self._client = client
        self._futures = futures
        self._addresses = addresses
        self.release = weakref.finalize(self, client.loop.add_callback, _cancel, client, futures)

    def call(self, method: str, argument: object) -> list[Any]:
        """Call a method of every actor at once."""

        async def call_all() -> list[Any]:
            places = zip(self._addresses, self._futures, strict=True)
            replies = asyncio.gather(*(self._call(*place, method, argument) for place in places))
            watch: asyncio.Future[Any] = asyncio.ensure_future(self._watch())
            try:
                await asyncio.wait([replies, watch], return_when=asyncio.FIRST_COMPLETED)
                return replies.result() if replies.done() else watch.result()
            finally:
                _drop(replies)
                _drop(watch)

        if self._is_lost():
            raise WorkerLost
        return list(self._client.sync(call_all))

    async def _call(self, address: str, future: Any, method: str, argument: object) -> Any:
        """As Dask's own handles do. But they never answer if `rebalance` has taken the actor."""
        client = self._client
        try:
            direct = client.direct_to_workers
            worker = client.rpc(address) if direct else ProxyRPC(client.scheduler, address)  # type: ignore[no-untyped-call]
            packed = to_serialize(argument)  # type: ignore[no-untyped-call]
            reply = await worker.actor_execute(actor=future.key, function=method, args=[packed])
        except Exception as error:  # The method's own errors come back as replies.
            raise WorkerLost from error
        if reply["status"] != "OK":
            raise reply["exception"]
        return reply["result"]

    async def _watch(self) -> NoReturn:
        """A call to a dead worker may never return, but a live scheduler reports the death."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if self._is_lost():
                raise WorkerLost
            with suppress(OSError):  # the client's status will soon show it
                await _in_time(self._client.scheduler.ncores)

    def _is_lost(self) -> bool:
        is_held = self.release.alive and self._client.status == "running"
        return not is_held or any(future.status != "finished" for future in self._futures)


async def _cancel(client: Any, futures: Sequence[Any]) -> None:
    if client.status == "running":
        await client.cancel(futures, asynchronous=True)


async def _in_time(ask: Callable[[], Awaitable[Any]]) -> Any:
    """The scheduler's answer. Polls are counted, so that a pause of our own is not blamed on it."""
    answer = asyncio.ensure_future(ask())
    try:
        for _ in range(math.ceil(SCHEDULER_SECONDS / _POLL_SECONDS)):
            if (await asyncio.wait([answer], timeout=_POLL_SECONDS))[0]:
                return answer.result()
    finally:
        _drop(answer)
    raise LimitError(
        f"the Dask scheduler has not answered for {SCHEDULER_SECONDS} s; see that it is running"
    )


def _drop(task: asyncio.Future[Any]) -> None:
    task.cancel()
    task.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio logs it


def blame_versions(versions: Any) -> None:
    """After a failure, given the scheduler's `versions`. Two that differ may well work together."""
    if (theirs := versions["packages"]["distributed"]) != (ours := version("distributed")):
        raise InputError(
            f"the scheduler has Dask {shown(theirs)}, which does not work with Dask '{ours}' here; "
            "install the same version of dask and distributed on both"
        ) from None


class Cluster:
    def __init__(self, client: Any, expected_workers: int = 1) -> None:
        self._client = client
        self._expected_workers = expected_workers
        self._placed: weakref.WeakSet[Actors] = weakref.WeakSet()
        self._is_closed = False

    def place(self, kind: type, arguments: Sequence[object], at_most: int) -> Actors:
        """Make ``kind(*arguments, index, count)`` on each of `count` workers."""
        addresses = self._await_workers()[:at_most]
        versions = self._ask("versions")
        futures = [
            self._client.submit(
                kind, *arguments, index, len(addresses), actor=True, pure=False, workers=[address]
            )
            for index, address in enumerate(addresses)
        ]
        actors = Actors(self._client, futures, addresses)
        self._placed.add(actors)
        try:
            self._await_actors(futures, addresses)
        except (InputError, LimitError):
            blame_versions(versions)
            raise
        return actors

    def close(self) -> None:
        self._is_closed = True
        for actors in list(self._placed):
            actors.release()

    def _ask(self, question: str) -> Any:
        """The scheduler's answer."""
        if self._is_closed:
            raise InputError("this learner is closed, and its blocks are gone; make a new one")
        if self._client.status == "running":
            with suppress(OSError):
                return self._client.sync(_in_time, getattr(self._client.scheduler, question))
        raise LimitError("the connection to the Dask scheduler was lost; see that it is running")

    def _workers(self) -> list[str]:
        return sorted(self._ask("ncores"))

    def _await_workers(self) -> list[str]:
        deadline = time.monotonic() + WORKER_SECONDS
        while (
            len(found := self._workers()) < self._expected_workers and time.monotonic() < deadline
        ):
            time.sleep(0.05)
        if not found:
            raise LimitError(f"the cluster has had no worker for {WORKER_SECONDS} s; start some")
        return found

    def _await_actors(self, futures: Sequence[Any], addresses: Sequence[str]) -> None:
        deadline = time.monotonic() + WORKER_SECONDS
        while any(future.status != "finished" for future in futures):
            if not set(addresses) <= set(self._workers()):
                raise WorkerLost
            for future in futures:
                if future.status == "error":
                    raise InputError(
                        f"the cluster cannot hold blocks: {shown(str(future.exception()))}; "
                        "install this version of exactdepth2 on its scheduler and workers"
                    )
            if time.monotonic() > deadline:
                raise LimitError(
                    f"a worker has been busy or paused for {WORKER_SECONDS} s; free it or retire it"
                )
            time.sleep(0.01)
