"""Standard output and error that never raise, so that a command still writes its files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper


class Stream(TextIOWrapper):
    """UTF-8 text on a file descriptor. After a failed write it drops the rest, and keeps `error`.

    A descriptor that the user closed drops everything, and that is no error.
    """

    error: OSError | None = None

    def __init__(self, descriptor: int) -> None:
        try:
            os.fstat(descriptor)
        except OSError:
            _send_nowhere(descriptor)  # or the next file opened would get its number
        buffer = open(descriptor, "wb", closefd=False)  # noqa: SIM115
        super().__init__(buffer, encoding="utf-8", errors="backslashreplace")

    def write(self, text: str) -> int:
        with self._noting_errors():
            super().write(text)
            super().flush()
        return len(text)

    def flush(self) -> None:
        with self._noting_errors():  # an interrupted write leaves a rest for Python to flush
            super().flush()

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = error
            _send_nowhere(self.fileno())


def _send_nowhere(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    if nowhere != descriptor:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
    os.set_inheritable(descriptor, True)
