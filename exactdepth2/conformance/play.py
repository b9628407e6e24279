"""Playing a case against anything that answers the protocol's requests, and judging the answers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.arithmetic.numbers import rational, text
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.problems import Answers, Place, Problem
from exactdepth2.conformance.process import ClientError
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.paper.algorithm import Pattern

PROTOCOL = 1
EVIDENCE = 10
"""Trials played after the first wrong one. A faulty run may soon be too unstable to reproduce."""

Ask: TypeAlias = Callable[[dict[str, Any]], Mapping[str, Any]]


class Skip(Exception):
    """The client declined the case."""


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
    """`status` is passed, failed, skipped or error. The last two have a `reason`."""

    case: Case
    status: str
    checks: tuple[Check, ...] = ()
    reason: str = ""

    @property
    def difference(self) -> Check:
        """The first wrong answer of a case that failed."""
        return next(check for check in self.checks if not check.agrees)

    @property
    def answers(self) -> Answers:
        return {check.place: check.actual for check in self.checks if check.actual is not None}


def check(case: Case, place: Place, actual: fmpq | None, tolerance: fmpq) -> Check:
    expected = case.expected.get(place)
    if expected is None or actual is None:
        return Check(place, expected, actual, None, tolerance)
    return Check(place, expected, actual, abs(actual - expected) / case.problem.scale, tolerance)


def play(case: Case, ask: Ask) -> Outcome:
    checks: list[Check] = []
    first_wrong = None
    try:
        for place, actual in _answers(case, ask):
            checks.append(check(case, place, actual, case.tolerance))
            if first_wrong is None and not checks[-1].agrees:
                first_wrong = len(checks)
            if case.problem.is_online and first_wrong and len(checks) >= first_wrong + EVIDENCE:
                break
    except Skip as skip:
        return Outcome(case, "skipped", reason=f"the client said {skip}")
    except ClientError as error:
        # Weights that have gone wrong may overflow later. The wrong answer tells more.
        return Outcome(case, "failed" if first_wrong else "error", tuple(checks), str(error))
    return Outcome(case, "failed" if first_wrong else "passed", tuple(checks))


def _answers(case: Case, ask: Ask) -> Iterator[tuple[Place, fmpq | None]]:
    problem = case.problem
    if problem.is_online:
        start(ask, problem)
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


def start(ask: Ask, problem: Problem) -> Mapping[str, Any]:
    """Send an on-line problem's settings, and give the reply. Raises `Skip` if it declines."""
    reply = ask(_opening("start", problem))
    _acknowledged(reply, may_skip=True)
    return reply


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
