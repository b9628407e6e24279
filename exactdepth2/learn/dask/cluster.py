"""All that we ask of a Dask cluster: an actor on each worker, and calls that cannot hang."""

import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from distributed import Actor

from exactdepth2.errors import InputError, LimitError, shown

WORKER_SECONDS = 30
"""How long workers may take to appear, and then to accept an actor."""
SCHEDULER_SECONDS = 30
"""How long a scheduler that has answered before may be silent."""
_POLL_SECONDS = 0.2


class WorkerLost(Exception):
    """An actor has gone, with all that it held."""


class Actors:
    """Objects on workers, by address, until `release` is called or this is collected."""

    def __init__(self, client: Any, futures: dict[str, Any], ask: Callable[[Any], Any]) -> None:
        self._client, self._futures, self._ask = client, futures, ask
        self._handles: list[Any] = []
        self.release = weakref.finalize(self, client.loop.add_callback, _cancel, client, futures)

    def wait_for(self, kind: type) -> None:
        """Until every worker has made its object of this kind."""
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
        with self._client.as_current():  # or the handles would take the default client
            self._handles = [Actor(kind, at, future.key) for at, future in futures.items()]  # type: ignore[no-untyped-call]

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


class Cluster:
    def __init__(self, client: Any, expected_workers: int = 1) -> None:
        self._client, self._expected_workers = client, expected_workers
        self._placed: weakref.WeakSet[Actors] = weakref.WeakSet()
        self._is_closed = False

    def place(self, kind: type, arguments: Sequence[object], at_most: int) -> Actors:
        """Make ``kind(*arguments, index, count)`` on each of `count` workers."""
        client, addresses = self._client, self._await_workers()[:at_most]
        futures = {
            address: client.submit(
                kind, *arguments, index, len(addresses), actor=True, pure=False, workers=[address]
            )
            for index, address in enumerate(addresses)
        }
        self._placed.add(actors := Actors(client, futures, self._ask))
        actors.wait_for(kind)
        return actors

    def close(self) -> None:
        self._is_closed = True
        for actors in list(self._placed):
            actors.release()

    def _ask(self, question: Callable[[], Any]) -> Any:
        """The scheduler's answer to a method of the client."""
        if self._is_closed:
            raise InputError("this learner is closed, and its blocks are gone; make a new one")
        if self._client.status == "running":
            with suppress(OSError):  # which includes a timeout
                return self._client.sync(question, callback_timeout=SCHEDULER_SECONDS)
        raise LimitError(
            f"the Dask scheduler was lost, or has not answered for {SCHEDULER_SECONDS} s; "
            "see that it is running"
        )

    def _await_workers(self) -> list[str]:
        deadline = time.monotonic() + WORKER_SECONDS
        while len(found := self._ask(self._client.nthreads)) < self._expected_workers:
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
        if not found:
            raise LimitError(f"the cluster has had no worker for {WORKER_SECONDS} s; start some")
        return sorted(found)
