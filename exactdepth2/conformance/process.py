"""Another implementation, run as a process: one JSON object a line in, and one back for each."""

import json
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from exactdepth2 import limits
from exactdepth2.data.json_files import parse_json
from exactdepth2.errors import InputError, LimitError, shown

_GRACE_SECONDS = 2.0
"""How long a client has to exit, once its input or its output has ended."""
_POLL_SECONDS = 0.05
_CHUNK_BYTES = 65_536
_TAIL_BYTES = 800
_TAIL_LINES = 6
_SURPLUS = "the client wrote more lines than it was asked for; send logs to standard error"


class ClientError(Exception):
    """The client broke the protocol, which is counted apart from a wrong answer.

    The message is one line, followed by the end of the client's standard error, indented.
    """


class Client:
    """A context manager that runs `command`, without a shell, and leaves no process behind.

    Each reply may take `timeout` seconds; the first one's time includes the client's start-up.
    """

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        if not command:
            raise InputError("give the command that runs the client")
        if not timeout > 0:
            raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")
        self._command = list(command)
        self._timeout = timeout
        self._process: _Process | None = None

    def __enter__(self) -> Self:
        self._running()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                with suppress(ClientError):
                    self.finish()
        finally:
            self._kill()

    def ask(self, request: Mapping[str, object], timeouts: int = 1) -> dict[str, Any]:
        """The reply, with its numbers exact. After a `ClientError` a fresh process takes over."""
        line = json.dumps(request, separators=(",", ":")).encode() + b"\n"
        process = self._running()
        try:
            return _read_reply(
                process.exchange(line, timeouts * self._timeout, request.get("op", "a request"))
            )
        except ClientError as error:
            self._kill()
            raise ClientError(f"{error}{process.log_tail()}") from None
        except BaseException:  # An interrupted exchange leaves the two sides out of step.
            self._kill()
            raise

    def finish(self) -> None:
        """Send end of input and stop the client; the next `ask` starts another.

        A surplus line that comes late passes for the next reply, so only here is it certain to
        raise `ClientError`. Leaving the `with` block does the same, but does not raise.
        """
        if process := self._process:
            try:
                process.end_input()
                process.await_exit()
            finally:
                self._kill()
            if process.output:
                raise ClientError(_SURPLUS + process.log_tail())

    def _running(self) -> "_Process":
        self._process = self._process or _Process(self._command)
        return self._process

    def _kill(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()


def _read_reply(line: bytes) -> dict[str, Any]:
    text = line.decode(errors="replace").strip()
    try:
        reply = parse_json(text)
    except (InputError, LimitError) as error:
        raise ClientError(f"the client answered {shown(text)}: {error}") from None
    if not isinstance(reply, dict):
        raise ClientError(f"the client answered {shown(text)}, which is not a JSON object")
    return reply


class _Process:
    """One life of a client. Its three pipes are served together, so that none can block us."""

    def __init__(self, command: list[str]) -> None:
        if os.name != "posix":
            raise InputError("running a client needs Linux or macOS; on Windows use WSL")
        pipe = subprocess.PIPE
        try:
            # In a session of its own, the client and its children can be killed as one group.
            self._child = subprocess.Popen(
                command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise InputError(
                f"cannot start {shown(command[0])}: {reason}; "
                "give a program and its arguments as separate words"
            ) from None
        stdin, stdout, stderr = self._child.stdin, self._child.stdout, self._child.stderr
        assert stdin and stdout and stderr  # noqa: PT018
        self._stdin, self._stdout, self._stderr = stdin, stdout, stderr
        os.set_blocking(stdin.fileno(), False)
        self._selector = selectors.PollSelector()
        self._selector.register(stdout, selectors.EVENT_READ)
        self._selector.register(stderr, selectors.EVENT_READ)
        self.output = bytearray()
        self._output_limit = limits.PROTOCOL_LINE_BYTES
        self._has_line = self._output_ended = False
        self._unsent = memoryview(b"")
        self._log = b""
        self._logged = 0

    def exchange(self, request: bytes, timeout: float, op: object) -> bytes:
        """Send one line and return the one line that answers it."""
        deadline = time.monotonic() + timeout
        self._logged, self._has_line = 0, False
        self._output_limit = (
            limits.BLOCKS_LINE_BYTES if op == "blocks" else limits.PROTOCOL_LINE_BYTES
        )
        self._serve(0)
        if self.output:
            raise ClientError(_SURPLUS)
        self._unsent = memoryview(request)
        self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while self._unsent or not self._has_line:
            if self._output_ended:
                raise ClientError(f"the client {self._fate()} before it answered")
            if time.monotonic() > deadline:
                raise ClientError(
                    f"the client did not read its request within {timeout:g} s"
                    if self._unsent
                    else f"the client did not answer {op} within {timeout:g} s; "
                    "it must end each reply with a newline and flush it"
                )
            # A dead client's children can hold its output open, so look at the process too.
            exited = self._child.poll() is not None
            if not self._serve(_POLL_SECONDS) and exited:
                self._output_ended = True
            if flood := self._flood():
                raise ClientError(flood)
        line, _, surplus = bytes(self.output).partition(b"\n")
        if surplus:
            raise ClientError(_SURPLUS)
        self.output.clear()
        return line

    def end_input(self) -> None:
        self._stdin.close()

    def await_exit(self) -> None:
        """Give the client a moment to exit, and take in its last words."""
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline and not self._flood():
            exited = self._child.poll() is not None
            if not self._serve(0 if exited else 0.002) and exited:
                return

    def kill(self) -> None:
        # For a group that has already ended, macOS may raise PermissionError.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._serve(0)
        for resource in (self._selector, self._stdin, self._stdout, self._stderr):
            resource.close()

    def log_tail(self) -> str:
        """The last lines of standard error, with nothing that a terminal would act on."""
        text = self._log.decode(errors="replace").replace("\r\n", "\n").expandtabs(4).rstrip()
        escaped = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
        lines = escaped[-_TAIL_BYTES:].splitlines()[-_TAIL_LINES:]
        return "".join(f"\n  | {line}" for line in lines)

    def _serve(self, seconds: float) -> bool:
        """Move a chunk through each pipe that is ready, and say whether any was."""
        ready = self._selector.select(seconds)
        for key, _ in ready:
            if key.fileobj is self._stdin:
                try:
                    self._unsent = self._unsent[os.write(key.fd, self._unsent) :]
                except BrokenPipeError:  # What became of the client shows on its output.
                    self._unsent = memoryview(b"")
                if not self._unsent:
                    self._selector.unregister(key.fileobj)
            elif not (chunk := os.read(key.fd, _CHUNK_BYTES)):
                self._selector.unregister(key.fileobj)
                self._output_ended |= key.fileobj is self._stdout
            elif key.fileobj is self._stdout:
                self.output += chunk
                self._has_line |= b"\n" in chunk
            else:
                self._log = (self._log + chunk)[-_TAIL_BYTES:]
                self._logged += len(chunk)
        return bool(ready)

    def _flood(self) -> str | None:
        for stream, size, limit in (
            ("output", len(self.output), self._output_limit),
            ("error", self._logged, limits.CLIENT_LOG_BYTES),
        ):
            if size > limit:
                return f"the client wrote over {limit:,} bytes to standard {stream} for one request"
        return None

    def _fate(self) -> str:
        self.await_exit()
        status = self._child.poll()
        if status is None:
            return "closed its standard output"
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"
