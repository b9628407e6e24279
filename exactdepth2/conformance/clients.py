"""A client is a command, or a function that makes a Python learner. Both answer the protocol."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import inf
from operator import index
from typing import Any, TypeAlias

from exactdepth2.conformance.process import ProcessClient
from exactdepth2.conformance.protocol import ClientError, ListedBlock
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError, shown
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
                self._x = request["x"]
                return {
                    "prediction": exact_value(self._learner.predict(list(map(_plain, self._x))))
                }
            case "update":
                self._learner.update(list(map(_plain, self._x)), _plain(request["y"]))
                return {"ok": True}
            case "blocks":
                return {"blocks": list(map(_entry, self._learner.blocks()))}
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
    return answer.midpoint if isinstance(answer, Enclosure) else answer


def _plain(number: str) -> int | float:
    """What NumPy code can compute with. The tolerance allows for the rounding."""
    value = fraction(number)
    return value.numerator if value.denominator == 1 else float(value)
