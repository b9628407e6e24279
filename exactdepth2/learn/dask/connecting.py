"""Starting a cluster of our own, or joining a user's, and leaving nothing behind."""

import logging
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from multiprocessing import resource_tracker
from typing import Any

import dask.config
from distributed import Client, LocalCluster

from exactdepth2.errors import InputError, shown

CONNECT_SECONDS = 5
"""How long a scheduler may take to answer at first, and to see us off."""

_LOCAL_CONFIGURATION = {
    # Sampling the workers' stacks only slows them.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask would set these in our own environment too.
    "distributed.nanny.pre-spawn-environ": {},
}


def local_client(workers: int, held: ExitStack) -> Client:
    """Of processes of our own, which listen on the loopback address only, until `held` closes."""
    if os.name != "posix":
        raise InputError("local workers need Linux or macOS; start a cluster, and give its address")
    # A new worker imports the script under another name, and only then makes it its main one.
    script = sys.modules.get("__mp_main__")
    if script and script.__name__ == "__mp_main__" and script is not sys.modules["__main__"]:
        raise InputError('a script must ask for workers under if __name__ == "__main__"')
    held.enter_context(_QUIET)
    with _interrupts_held(), dask.config.set(_LOCAL_CONFIGURATION):
        processes = held.enter_context(_start(workers))
        client = Client(processes, set_as_default=False, direct_to_workers=True)  # type: ignore[no-untyped-call]
        held.callback(client.close)
    return client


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
    except (OSError, RuntimeError) as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise InputError(
            f"the workers did not start: {cause}; if they printed why, it is above"
        ) from error


def client_of(scheduler: object, held: ExitStack) -> Client:
    """Of a user's cluster: their own, which stays open, or one of ours until `held` closes."""
    if not isinstance(scheduler, Client):
        held.enter_context(_QUIET)
        held.callback((client := _connect(scheduler)).close)
        return client
    # Tasks on one worker share a client, which the first of them may still be starting.
    deadline = time.monotonic() + CONNECT_SECONDS
    while scheduler.status in ("newly-created", "connecting") and time.monotonic() < deadline:
        time.sleep(0.01)
    if scheduler.asynchronous or scheduler.status != "running":
        raise InputError("the Dask client must be running, and not asynchronous")
    return scheduler


def _connect(address: object) -> Client:
    if not isinstance(address, str) or not re.fullmatch(r"(\w+://)?[^\s/]+:\d+", address):
        raise InputError(
            "the scheduler must be an address such as tcp://127.0.0.1:8786 (or in Python a Dask "
            f"Client), not {shown(address)}"
        )
    try:
        return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise InputError(
            f"no Dask scheduler answers at {shown(address)} ({type(error).__name__}); start one "
            f"with Dask {version('dask')}, or check the address"
        ) from error


class _Client(Client):
    """Dask's would wait for ever on a silent port, and print a traceback if it failed to close."""

    def start(self, **settings: Any) -> None:
        try:
            super().start(callback_timeout=CONNECT_SECONDS, **settings)  # type: ignore[no-untyped-call]
        except BaseException:
            self.close()
            raise

    def close(self, timeout: float | None = None) -> None:
        try:
            super().close(timeout or CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError:
            self.status = "closed"


class _Quiet:
    """Dask logs what we handle or report ourselves. Learners may close in any order."""

    def __init__(self) -> None:
        self._lock, self._learners, self._levels = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._learners += 1
            if self._learners == 1:
                for name in ("distributed", "distributed.client", "tornado.application"):
                    logger = logging.getLogger(name)
                    self._levels.callback(logger.setLevel, logger.level)
                    logger.setLevel(logging.CRITICAL + 1)

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._learners -= 1
            if not self._learners:
                self._levels.close()


_QUIET = _Quiet()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C and its like wait for the block to end.

    Processes started in it never get them, even if they are sent to the whole group: we stop those.
    """
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    try:
        resource_tracker.ensure_running()  # which undoes part of the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, stops)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
