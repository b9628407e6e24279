"""Playing a case against a client, and judging each answer."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.conformance import protocol
from exactdepth2.conformance.accuracy import DOUBLES
from exactdepth2.conformance.cases import Fixture
from exactdepth2.conformance.problems import Place
from exactdepth2.precision import ZERO

ErrorSeries: TypeAlias = tuple[str, list[fmpq | None], list[fmpq]]
"""For a picture: a name, and each answer's error and tolerance."""


class Answer(NamedTuple):
    """A value is None where only the other side has that cell, or that τ."""

    place: Place
    expected: fmpq | None
    actual: fmpq | None
    error: fmpq | None
    tolerance: fmpq

    @property
    def agrees(self) -> bool:
        return self.error is not None and self.error <= self.tolerance


@dataclass(frozen=True, eq=False)
class Played:
    """`status` is passed, failed, error, declined (by the client) or skipped (by us).

    The last three have a `reason`, and so has a failure that ended in an error.
    """

    case: Fixture
    status: str
    answers: tuple[Answer, ...] = ()
    reason: str = ""
    seconds: float = 0
    offers_blocks: bool = False

    @property
    def difference(self) -> Answer:
        """The first wrong answer of a case that failed."""
        return next(answer for answer in self.answers if not answer.agrees)


def error_series(name: str, answers: Sequence[Answer]) -> ErrorSeries:
    return name, [answer.error for answer in answers], [answer.tolerance for answer in answers]


def judged(case: Fixture, place: Place, actual: fmpq | None) -> Answer:
    expected = case.expected.get(place)
    ours, theirs = or_empty(case, expected, actual)
    error = None if ours is None or theirs is None else abs(theirs - ours) / case.problem.unit
    return Answer(place, expected, actual, error, case.tolerance_at(place))


def or_empty(case: Fixture, ours: Any, theirs: fmpq | None) -> tuple[Any, fmpq | None]:
    """Two answers, with a volume of 0 for a cell that one side may be forgiven for lacking.

    An inexact client may miss a thin cell. Single precision may also find one that is not there.
    """
    if case.problem.kind == "cells" and case.accuracy != DOUBLES:
        return ZERO if ours is None and case.accuracy.is_single else ours, theirs or ZERO
    return ours, theirs


def play(case: Fixture, ask: protocol.Ask) -> Played:
    answers: list[Answer] = []
    began, status, reason, offers_blocks = time.monotonic(), "passed", "", False
    try:
        if case.problem.is_online:
            offers_blocks = protocol.start(ask, case.problem)
            for trial, (x, y) in enumerate(case.problem.examples, 1):
                answers.append(judged(case, trial, protocol.predict(ask, x)))
                protocol.update(ask, y)
        else:
            given = protocol.answers_at_once(ask, case.problem)
            answers = [judged(case, at, given.get(at)) for at in sorted({*case.expected, *given})]
    except protocol.Declined as refusal:
        status, reason = "declined", str(refusal)
    except protocol.ClientError as error:
        status, reason = "error", str(error)
    # Weights that have gone wrong may overflow later. The wrong answer tells more.
    if not all(answer.agrees for answer in answers):
        status = "failed"
    return Played(case, status, tuple(answers), reason, time.monotonic() - began, offers_blocks)
