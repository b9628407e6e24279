"""A client is a command, or a function that makes a Python learner. Both answer the protocol."""

import json
import os
import selectors
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import comb, inf
from operator import index
from subprocess import PIPE, Popen
from typing import Any, TypeAlias

from exactdepth2 import limits
from exactdepth2.conformance.model import step_cost
from exactdepth2.conformance.protocol import ClientError, ListedBlock
from exactdepth2.data.json_files import parse_json
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.rationals import fraction

Make: TypeAlias = Callable[[dict[str, Any]], Any]
Client: TypeAlias = Make | Sequence[str | os.PathLike[str]]


@contextmanager
def connected(client: Client, timeout: float) -> Iterator["ObjectClient | ProcessClient"]:
    """No process is left behind."""
    if callable(client):
        yield ObjectClient(client)
        return
    process = ProcessClient(command_of(client), seconds(timeout, "timeout"))
    try:
        yield process
        with suppress(ClientError):
            process.finish()
    finally:
        process.kill()


def command_of(client: object) -> list[str]:
    if not (client and isinstance(client, list | tuple)):
        raise InputError(
            "a client is a function that makes a learner from its settings, or a list of a "
            f"program and its arguments, not {shown(client)}"
        )
    return list(map(str, client))


def seconds(value: float, name: str) -> float:
    if not (isinstance(value, int | float) and 0 < value < inf):
        raise InputError(f"{shown(value)} is not a positive number of seconds", f"change `{name}`")
    return value


class ObjectClient:
    """An exception in the user's code passes through: its traceback is the best report."""

    def __init__(self, make: Make) -> None:
        self._make = make

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["op"]:
            case "start":
                settings = {key: v for key, v in request.items() if key not in ("op", "protocol")}
                numbers = [key for key in ("P", "C", "U", "delta", "rate") if settings[key]]
                self._learner = self._make(settings | {k: _plain(settings[k]) for k in numbers})
                if self._learner is None:
                    return {"skip": "make returned None"}
                return {"ok": True, "blocks": callable(getattr(self._learner, "blocks", None))}
            case "predict":
                self._x = list(map(_plain, request["x"]))
                return {"prediction": exact_value(self._learner.predict(self._x.copy()))}
            case "update":
                self._learner.update(self._x, _plain(request["y"]))
                return {"ok": True}
            case "blocks":
                blocks = self._learner.blocks()
                try:
                    return {"blocks": list(map(_entry, blocks))}
                except (TypeError, KeyError, AttributeError) as error:
                    raise ClientError(f"blocks() did not list blocks: {error!r}") from None
        return {"skip": "an object is asked only for on-line predictions"}

    def finish(self) -> None:
        """An object has no input to end."""


def _entry(block: Any) -> dict[str, object]:
    """A dict, or an object with attributes, as the protocol would send it."""
    entry = {
        name: exact_value(block[name] if isinstance(block, Mapping) else getattr(block, name))
        for name in ListedBlock.__struct_fields__
    }
    return entry | {"inputs": list(map(index, entry["inputs"]))}


def exact_value(answer: Any) -> Any:
    """In Python, though not in JSON, Winnow may answer with the truth of `z >= 1`."""
    if isinstance(answer, bool):
        return int(answer)
    return answer.midpoint if isinstance(answer, Enclosure) else answer


def _plain(number: str) -> int | float:
    """What NumPy code can compute with. The tolerance allows for the rounding."""
    value = fraction(number)
    return value.numerator if value.denominator == 1 else float(value)


_GRACE_SECONDS = 2.0
"""How long a client has to exit, once its input or its output has ended."""
_STEPS_PER_TIMEOUT = 500
_CHUNK, _TAIL_BYTES, _TAIL_LINES = 65_536, 800, 6
_SURPLUS = "the client wrote more lines than it was asked for; send logs to standard error"


class ProcessClient:
    """Runs `command` without a shell. After an error, a fresh process gets the next request.

    Its three pipes are served together, so that none can block us.
    """

    _child: Any
    _is_running: bool

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        if os.name != "posix":
            raise InputError("running a client needs Linux or macOS; on Windows use WSL")
        self._command, self._timeout = command, timeout
        self._boxes, self._d, self._patterns = 0, 1, set[tuple[str, ...]]()
        self._start()

    def ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        if not self._is_running:
            self._start()
        try:
            return _parsed(self._exchange(request))
        except ClientError as error:
            self.kill()
            raise ClientError(f"{error}{self._log_tail()}") from None

    def finish(self) -> None:
        """A surplus line that comes late passes for the next reply, so it may show only here."""
        if self._is_running:
            self._child.stdin.close()
            self._await_exit()
            self.kill()
            if self._output:
                raise ClientError(_SURPLUS + self._log_tail())

    def kill(self) -> None:
        if self._is_running:
            self._is_running = False
            # For a group that has already ended, macOS may raise PermissionError.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
            with self._child, self._selector:  # These close the pipes.
                self._child.wait()
                self._serve(0)

    def _start(self) -> None:
        try:
            # In a session of its own, the client and its children can be killed as one group.
            self._child = Popen(
                self._command, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot start {shown(self._command[0])}: {getattr(error, 'strerror', error)}; "
                "give a program and its arguments as separate words"
            ) from None
        os.set_blocking(self._child.stdin.fileno(), False)
        self._selector = selectors.PollSelector()
        self._selector.register(self._child.stdout, selectors.EVENT_READ)
        self._selector.register(self._child.stderr, selectors.EVENT_READ)
        self._is_running, self._output, self._log = True, bytearray(), b""

    def _exchange(self, request: Mapping[str, Any]) -> str:
        """Send one line, and return the one line that answers it."""
        op, seconds = request["op"], self._seconds_for(request)
        most = limits.BLOCKS_LINE_BYTES if op == "blocks" else limits.PROTOCOL_LINE_BYTES
        self._serve(0)
        if self._output:
            raise ClientError(_SURPLUS)
        self._unsent = json.dumps(request, separators=(",", ":")).encode() + b"\n"
        self._selector.register(self._child.stdin, selectors.EVENT_WRITE)
        deadline = time.monotonic() + seconds
        while self._unsent or b"\n" not in self._output[-_CHUNK:]:
            if time.monotonic() > deadline:
                raise ClientError(
                    f"the client did not answer {op} within {seconds:g} s; "
                    "it must read each request, end each reply with a newline, and flush it"
                )
            if self._child.stdout not in self._selector.get_map() or self._has_ended(0.05):
                raise ClientError(f"the client {self._fate()} before it answered")
            if len(self._output) > most:
                raise ClientError(f"the client wrote over {most:,} bytes for one request")
        line, _, self._output = self._output.partition(b"\n")
        if self._output:
            raise ClientError(_SURPLUS)
        return line.decode("utf-8-sig", errors="replace").strip()

    def _seconds_for(self, request: Mapping[str, Any]) -> float:
        """A timeout that suits the small cases must not fail a slow client on the large ones."""
        if is_new := "protocol" in request:
            self._d = request["d"] or 1
            self._boxes = comb(request.get("N", self._d), self._d) if request["d"] else 0
            self._patterns = set(map(tuple, request.get("points") or request.get("xs") or ()))
        self._patterns |= {tuple(request[key]) for key in ("x", "query") if key in request}
        last = len(self._patterns)
        blocks = sum(most_cells(self._d, t) for t in (range(1, last + 1) if is_new else [last]))
        steps = self._boxes * blocks * step_cost(self._d)
        return self._timeout * max(1, steps // _STEPS_PER_TIMEOUT)

    def _serve(self, seconds: float) -> bool:
        """Move a chunk through each pipe that is ready, and say whether any was."""
        ready = self._selector.select(seconds)
        for key, _ in ready:
            if key.fileobj is self._child.stdin:
                try:
                    self._unsent = self._unsent[os.write(key.fd, self._unsent) :]
                except BrokenPipeError:  # What became of the client shows on its output.
                    self._unsent = b""
                if not self._unsent:
                    self._selector.unregister(key.fileobj)
            elif not (chunk := os.read(key.fd, _CHUNK)):
                self._selector.unregister(key.fileobj)
            elif key.fileobj is self._child.stdout:
                self._output += chunk
            else:
                self._log = (self._log + chunk)[-_TAIL_BYTES:]
        return bool(ready)

    def _has_ended(self, seconds: float) -> bool:
        """Serve the pipes. A dead client's children can hold them open, so ask the process too."""
        has_exited = self._child.poll() is not None
        return not self._serve(seconds) and has_exited

    def _await_exit(self) -> None:
        """Give the client a moment to exit, and take in its last words."""
        deadline = time.monotonic() + _GRACE_SECONDS
        while time.monotonic() < deadline and len(self._output) < limits.PROTOCOL_LINE_BYTES:
            if self._has_ended(0.002):
                return

    def _fate(self) -> str:
        self._await_exit()
        if (status := self._child.poll()) is None:
            return "closed its standard output"
        if status < 0:
            return f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

    def _log_tail(self) -> str:
        """The last lines of standard error, with nothing that a terminal would act on."""
        text = self._log.decode(errors="replace").replace("\r\n", "\n").expandtabs(4).rstrip()
        escaped = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
        lines = escaped[-_TAIL_BYTES:].splitlines()[-_TAIL_LINES:]
        return "".join(f"\n  | {line}" for line in lines)


def _parsed(line: str) -> dict[str, Any]:
    try:
        reply = parse_json(line)
    except (InputError, LimitError) as error:
        raise ClientError(f"the client answered {shown(line)}: {error}") from None
    if not isinstance(reply, dict):
        raise ClientError(f"the client answered {shown(line)}, which is not a JSON object")
    return reply
