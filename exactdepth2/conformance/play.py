"""Playing a case against anything that answers the protocol's requests, and judging the answers."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.conformance.accuracy import DOUBLES
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.cases import Skip as Skip
from exactdepth2.conformance.problems import Place, Problem
from exactdepth2.conformance.process import ClientError
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ZERO
from exactdepth2.rationals import rational, text

PROTOCOL = 1

Ask: TypeAlias = Callable[[dict[str, Any]], Mapping[str, Any]]


class Check(NamedTuple):
    """One answer. A value is None where only the other side has that cell, or that τ."""

    place: Place
    expected: fmpq | None
    actual: fmpq | None
    error: fmpq | None
    tolerance: fmpq

    @property
    def agrees(self) -> bool:
        return self.error is not None and self.error <= self.tolerance


@dataclass(frozen=True)
class Outcome:
    """`status` is passed, failed, skipped or error.

    The last two have a `reason`, and so has a failure that ended in an error.
    """

    case: Case
    status: str
    checks: tuple[Check, ...] = ()
    reason: str = ""
    seconds: float = 0
    offers_blocks: bool = False

    @property
    def difference(self) -> Check:
        """The first wrong answer of a case that failed."""
        return next(check for check in self.checks if not check.agrees)


def check(case: Case, place: Place, actual: fmpq | None) -> Check:
    expected = case.expected.get(place)
    ours, theirs = or_empty(case, expected, actual)
    error = None if ours is None or theirs is None else abs(theirs - ours) / case.problem.scale
    return Check(place, expected, actual, error, case.tolerance_at(place))


def or_empty(case: Case, ours: Any, theirs: fmpq | None) -> tuple[Any, fmpq | None]:
    """Two answers, with a volume of 0 for a cell that one side may be forgiven for lacking.

    An inexact client may miss a thin cell. Single precision may also find one that is not there.
    """
    if case.problem.kind == "cells" and case.accuracy != DOUBLES:
        return ZERO if ours is None and case.accuracy.is_single else ours, theirs or ZERO
    return ours, theirs


def play(case: Case, ask: Ask) -> Outcome:
    checks: list[Check] = []
    began, status, reason = time.monotonic(), "passed", ""
    offers_blocks = False
    try:
        offers_blocks = case.problem.is_online and start(ask, case.problem)
        for place, actual in _answers(case, ask):
            checks.append(check(case, place, actual))
    except Skip as skip:
        status, reason = "skipped", f"the client said {skip}"
    except ClientError as error:
        status, reason = "error", str(error)
    # Weights that have gone wrong may overflow later. The wrong answer tells more.
    if not all(each.agrees for each in checks):
        status = "failed"
    return Outcome(case, status, tuple(checks), reason, time.monotonic() - began, offers_blocks)


def _answers(case: Case, ask: Ask) -> Iterator[tuple[Place, fmpq | None]]:
    problem = case.problem
    if problem.is_online:
        for trial, (x, y) in enumerate(problem.examples, 1):
            yield trial, predict(ask, x)
            update(ask, y)
        return
    request = _opening(problem.kind, problem) | problem.inputs_json()
    given: dict[Place, object]
    if problem.kind == "cells":
        given = field(ask(request), "cells", dict, may_skip=True)
    else:
        given = dict(enumerate(field(ask(request), "by_tau", list, may_skip=True), 1))
    actual = {place: number(value) for place, value in given.items()}
    for place in sorted(case.expected.keys() | actual.keys()):
        yield place, actual.get(place)


def start(ask: Ask, problem: Problem) -> bool:
    """Start an on-line problem, and say whether the client offers its blocks. May raise `Skip`."""
    reply = ask(_opening("start", problem))
    _acknowledged(reply, may_skip=True)
    return reply.get("blocks") is True


def predict(ask: Ask, x: Pattern) -> fmpq:
    reply = ask({"op": "predict", "x": list(map(text, x))})
    return number(field(reply, "prediction", object))


def update(ask: Ask, y: fmpq) -> None:
    """Send the label of the last pattern."""
    _acknowledged(ask({"op": "update", "y": text(y)}))


def _opening(op: str, problem: Problem) -> dict[str, Any]:
    return {"op": op, "protocol": PROTOCOL} | problem.settings_json()


def field(reply: Mapping[str, Any], name: str, kind: type, may_skip: bool = False) -> Any:
    if may_skip and reply.get("skip") is not None:
        raise Skip(shown(reply["skip"]))
    if name not in reply or not isinstance(reply[name], kind):
        wanted = {"dict": "an object ", "list": "a list "}.get(kind.__name__, "")
        raise ClientError(f'the client answered {shown(reply)}, without {wanted}"{name}"')
    return reply[name]


def _acknowledged(reply: Mapping[str, Any], may_skip: bool = False) -> None:
    if field(reply, "ok", object, may_skip) is not True:
        raise ClientError(f'the client answered {shown(reply)}, where "ok" must be true')


def number(value: object, name: str = "the client's answer") -> fmpq:
    if isinstance(value, bool):
        raise ClientError(f"{name} is true or false, where a number is wanted")
    try:
        return rational(value, name)
    except (InputError, LimitError) as error:
        raise ClientError(str(error)) from None
