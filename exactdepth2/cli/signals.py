"""Ctrl-C, SIGTERM and SIGHUP all ask a command to stop. Its status is 128 + the signal's number."""

import os
import signal
import time
from collections.abc import Callable

REPEAT_SECONDS = 1
"""Signals this close together are one request: `timeout` and a closing terminal each send two."""


def exit_on_signals() -> None:
    """For before and after a command, when there is nothing to keep or to clear away."""
    _handle(lambda number, _: os._exit(128 + number))


def interruptibly(command: Callable[[], int]) -> int:
    """Run a command, in which each signal raises `KeyboardInterrupt`. Gives the exit status."""
    stopped, deaf_until = 0, time.monotonic()

    def interrupt(number: int, _: object) -> None:
        nonlocal stopped, deaf_until
        if (now := time.monotonic()) >= deaf_until:
            stopped, deaf_until = stopped or 128 + number, now + REPEAT_SECONDS
            raise KeyboardInterrupt

    try:
        _handle(interrupt)
        status = command()
        exit_on_signals()
    except BaseException:  # An interrupted import may raise some other error in its place.
        exit_on_signals()
        if not stopped:
            raise
    return stopped or status


def _handle(handler: Callable[[int, object], None]) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves it
            signal.signal(number, handler)
