"""A Python object with `predict` and `update`, made to answer the protocol's requests."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import index
from typing import Any, TypeAlias

from exactdepth2.conformance.blocks import ClientBlock
from exactdepth2.conformance.process import ClientError
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError, shown
from exactdepth2.rationals import fraction, rational

Make: TypeAlias = Callable[[dict[str, Any]], Any]


class ObjectClient:
    """An exception in `predict` or `update` passes through: its traceback is the best report."""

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
                return {"ok": True, "blocks": _has_blocks(self._learner)}
            case "predict":
                self._x = request["x"]
                answer = self._learner.predict(list(map(_plain, self._x)))
                try:
                    return {"prediction": rational(_value(answer), "predict")}
                except InputError as error:
                    raise ClientError(str(error)) from None
            case "update":
                self._learner.update(list(map(_plain, self._x)), _plain(request["y"]))
                return {"ok": True}
            case "blocks":
                try:
                    return {"blocks": list(map(_entry, self._learner.blocks()))}
                except Exception as error:  # The method may be there for some other purpose.
                    raise ClientError(f"blocks() did not list blocks: {shown(error)}") from None
        return {"skip": "an object is asked only for on-line predictions"}


def _has_blocks(learner: Any) -> bool:
    with suppress(Exception):  # a property of that name, which is not ready yet
        return callable(learner.blocks)
    return False


def _entry(block: Any) -> dict[str, object]:
    """A dict, or an object with attributes, as the protocol would send it."""
    entry = {
        name: _value(block[name] if isinstance(block, Mapping) else getattr(block, name))
        for name in ClientBlock._fields
    }
    return entry | {"inputs": list(map(index, entry["inputs"]))}


def _value(answer: Any) -> Any:
    return answer.midpoint if isinstance(answer, Enclosure) else answer


def _plain(number: str) -> int | float:
    """What NumPy code can compute with. The tolerance allows for the rounding."""
    value = fraction(number)
    return value.numerator if value.denominator == 1 else float(value)
