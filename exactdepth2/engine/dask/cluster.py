"""All that we ask of Dask: a cluster, an actor on each worker, and calls that cannot hang."""

import asyncio
import logging
import os
import re
import signal
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

import dask.config
from distributed import Client, LocalCluster, Security, rpc

from exactdepth2.errors import InputError, LimitError, shown

CONNECT_SECONDS = 5
"""How long a scheduler may take to answer."""

WORKER_SECONDS = 30
"""How long workers may take to appear, and then to accept an actor."""

_LOCAL_CONFIGURATION = {
    # Sampling the workers' stacks only slows them.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask would set these in our own environment too.
    "distributed.nanny.pre-spawn-environ": {},
}


class WorkerLost(Exception):
    """An actor has gone, with all that it held."""


class Actors:
    """Objects on workers, until `release` is called or this is collected."""

    def __init__(self, client: Any, futures: Sequence[Any]) -> None:
        self._client = client
        self._futures = futures
        self._handles: Sequence[Any] = ()
        # Dask's handles sit in reference cycles, so dropping them would not free the objects.
        self.release = weakref.finalize(self, client.loop.add_callback, _cancel, client, futures)

    def connect(self) -> None:
        """Call this once the objects exist."""
        with self._client.as_current():
            (self._handles,) = self._wait(
                lambda: [self._client.gather(self._futures, asynchronous=True)]
            )

    def call(self, method: str, *arguments: object) -> list[Any]:
        """Call a method of every actor at once."""
        return self._wait(lambda: [getattr(actor, method)(*arguments) for actor in self._handles])

    def _wait(self, start: Callable[[], list[Any]]) -> list[Any]:
        """A call to a dead worker may never return, but the scheduler reports the death."""

        async def watch() -> list[Any]:
            if self._is_lost():
                raise WorkerLost
            replies = asyncio.gather(*start())
            try:
                while not (await asyncio.wait([replies], timeout=0.2))[0]:
                    if self._is_lost():
                        raise WorkerLost
                return replies.result()
            finally:
                replies.cancel()
                replies.add_done_callback(lambda done: done.exception())  # or asyncio logs it

        if self._client.status == "running":
            with suppress(OSError):
                return list(self._client.sync(watch))
        raise WorkerLost

    def _is_lost(self) -> bool:
        return not self.release.alive or any(f.status != "finished" for f in self._futures)


async def _cancel(client: Any, futures: Sequence[Any]) -> None:
    if client.status == "running":
        await client.cancel(futures, asynchronous=True)


class Cluster:
    def __init__(self, client: Any, expected_workers: int = 1) -> None:
        self._client = client
        self._expected_workers = expected_workers
        self._placed: weakref.WeakSet[Actors] = weakref.WeakSet()
        self._is_closed = False

    def place(self, kind: type, arguments: Sequence[object], at_most: int) -> Actors:
        """Make ``kind(*arguments, index, count)`` on each of `count` workers."""
        addresses = self._await_workers()[:at_most]
        futures = [
            self._client.submit(
                kind, *arguments, index, len(addresses), actor=True, pure=False, workers=[address]
            )
            for index, address in enumerate(addresses)
        ]
        actors = Actors(self._client, futures)
        self._placed.add(actors)
        self._await_actors(futures, addresses)
        actors.connect()
        return actors

    def close(self) -> None:
        self._is_closed = True
        for actors in list(self._placed):
            actors.release()

    def _workers(self) -> list[str]:
        if self._is_closed:
            raise InputError("this learner is closed, and its blocks are gone; make a new one")
        if self._client.status == "running":
            with suppress(OSError):
                return sorted(self._client.nthreads())
        raise LimitError("the connection to the Dask scheduler was lost; see that it is running")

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


@contextmanager
def local_cluster(workers: int) -> Iterator[Cluster]:
    """Processes of our own, which listen on the loopback address only."""
    if os.name != "posix":
        raise InputError("local workers need Linux or macOS; start a cluster, and give its address")
    with ExitStack() as held:
        held.enter_context(_quiet())
        with _interrupts_held(), dask.config.set(_LOCAL_CONFIGURATION):
            processes = held.enter_context(_start(workers))
            client = Client(processes, set_as_default=False, direct_to_workers=True)  # type: ignore[no-untyped-call]
            held.callback(client.close)
        cluster = Cluster(client, workers)
        held.callback(cluster.close)
        yield cluster


def _start(workers: int) -> LocalCluster:
    try:
        return LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # else it takes port 8787
            memory_limit=0,  # max_blocks is the limit; pausing a worker would free nothing
            silence_logs=logging.CRITICAL + 1,
        )
    except RuntimeError as error:
        raise InputError(
            'the workers did not start; a script must ask for them under if __name__ == "__main__"'
        ) from error


@contextmanager
def existing_cluster(scheduler: object) -> Iterator[Cluster]:
    """A user's cluster, by its address or by a client, which stays open."""
    with ExitStack() as held:
        if isinstance(scheduler, Client):
            if scheduler.asynchronous or scheduler.status != "running":
                raise InputError("the Dask client must be running, and not asynchronous")
            client = scheduler
        else:
            held.enter_context(_quiet())
            client = _connect(scheduler)
            held.callback(client.close)
        cluster = Cluster(client)
        held.callback(cluster.close)
        yield cluster


def _connect(address: object) -> Client:
    if not isinstance(address, str) or not re.fullmatch(r"(\w+://)?[^\s/]+:\d+", address):
        raise InputError(
            "the scheduler must be an address such as tcp://127.0.0.1:8786 (or in Python a Dask "
            f"Client), not {shown(address)}"
        )
    # A client would wait for ever on a port that accepts and says nothing. The thread is for
    # notebooks, whose own thread has an event loop already.
    with suppress(Exception), ThreadPoolExecutor(1) as thread:
        if thread.submit(asyncio.run, _role_at(address)).result() == "Scheduler":
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    raise InputError(
        f"no Dask scheduler answers at {shown(address)}; start one, or check the address"
    )


async def _role_at(address: str) -> object:
    security = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
    async with asyncio.timeout(CONNECT_SECONDS), rpc(address, connection_args=security) as peer:  # type: ignore[no-untyped-call]
        return (await peer.identity())["type"]


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs what we handle or report ourselves."""
    with ExitStack() as held:
        for logger in map(
            logging.getLogger, ("distributed", "distributed.client", "tornado.application")
        ):
            held.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C waits for the block to end. Workers started in it never get it: we stop them."""
    resource_tracker.ensure_running()  # starting it later would undo the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
