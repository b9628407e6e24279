"""A Python object with `predict` and `update`, made to answer the protocol's requests."""

from collections.abc import Callable
from typing import Any, TypeAlias

from exactdepth2.arithmetic.enclosure import Enclosure
from exactdepth2.arithmetic.numbers import fraction, rational
from exactdepth2.conformance.process import ClientError
from exactdepth2.errors import InputError

Make: TypeAlias = Callable[[dict[str, Any]], Any]


class ObjectClient:
    """An exception in the object passes through, since its traceback is the best report."""

    def __init__(self, make: Make) -> None:
        self._make = make

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["op"]:
            case "start":
                settings = {key: v for key, v in request.items() if key not in ("op", "protocol")}
                numbers = [key for key in ("P", "C", "U", "delta", "rate") if settings[key]]
                self._learner = self._make(settings | {k: _plain(settings[k]) for k in numbers})
                return {"skip": "make returned None"} if self._learner is None else {"ok": True}
            case "predict":
                self._x = request["x"]
                answer = self._learner.predict(list(map(_plain, self._x)))
                try:
                    value = answer.midpoint if isinstance(answer, Enclosure) else answer
                    return {"prediction": rational(value, "predict")}
                except InputError as error:
                    raise ClientError(str(error)) from None
            case "update":
                self._learner.update(list(map(_plain, self._x)), _plain(request["y"]))
                return {"ok": True}
        return {"skip": "an object is asked only for on-line predictions"}


def _plain(number: str) -> int | float:
    """What NumPy code can compute with. The tolerance allows for the rounding."""
    value = fraction(number)
    return value.numerator if value.denominator == 1 else float(value)
