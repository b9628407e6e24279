"""Protocol 1: its requests, and how the replies are read and judged. See docs/fixtures.md."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

from flint import arb, fmpq
from msgspec import Struct

from exactdepth2.conformance.cases import DOUBLES, Fixture
from exactdepth2.conformance.problems import Answers, Place, Problem
from exactdepth2.data.json_files import convert
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ZERO
from exactdepth2.rationals import significant, text

PROTOCOL = 1

T = TypeVar("T")
Ask: TypeAlias = Callable[[dict[str, Any]], Mapping[str, Any]]
Key: TypeAlias = tuple[tuple[int, ...], str]
"""A block's inputs and label."""


class ClientError(InputError):
    """The client broke the protocol, which is counted apart from a wrong answer."""


class Declined(InputError):
    """The client answered that it does not handle a case."""


class ListedBlock(Struct):
    """As in a fixture's `steps`, except that `volume` may be in any unit."""

    inputs: tuple[int, ...]
    label: str
    volume: fmpq
    plus: fmpq
    minus: fmpq


Listing: TypeAlias = dict[Key, ListedBlock]
"""Sorted by projection, and then by label."""


class ClientTrial(NamedTuple):
    """The listings after `predict` and after `update` are empty if the client has none."""

    prediction: fmpq
    split: Listing
    after: Listing


def start(ask: Ask, problem: Problem) -> bool:
    """Start an on-line problem, and say whether the client offers its blocks."""
    reply = _opened(ask, "start", problem.settings_json())
    _require_ok(reply)
    return reply.get("blocks") is True


def predict(ask: Ask, x: Pattern) -> fmpq:
    return _read(ask({"op": "predict", "x": list(map(text, x))}), "prediction", fmpq)


def update(ask: Ask, y: fmpq) -> None:
    _require_ok(ask({"op": "update", "y": text(y)}))


def _answers_at_once(ask: Ask, problem: Problem) -> Answers:
    reply = _opened(ask, problem.kind, problem.settings_json() | problem.inputs_json())
    if problem.kind == "cells":
        return dict(_read(reply, "cells", dict[str, fmpq]).items())
    return dict(enumerate(_read(reply, "by_tau", list[fmpq]), 1))


def blocks(ask: Ask, settings: Settings) -> Listing:
    listed, listing = _read(ask({"op": "blocks"}), "blocks", list[ListedBlock]), Listing()
    if not listed:
        raise ClientError("the client's list of blocks is empty")
    for position, B in enumerate(listed):
        B.inputs = tuple(sorted(B.inputs))
        if len(B.inputs) != settings.d or not 0 <= B.inputs[0] <= B.inputs[-1] < settings.N:
            fault = f'"inputs" must list {settings.d} of the numbers from 0 to {settings.N - 1}'
        elif B.label.strip("01") or (B.label and settings.neuron):
            fault = '"label" must be a string of 0s and 1s, and "" for a neuron'
        elif len(B.label) != len(listed[0].label):
            fault = "its label is not as long as that of blocks[0]"
        elif (B.inputs, B.label) in listing:
            fault = "an earlier block has the same inputs and label"
        elif B.volume <= 0:
            fault = '"volume" must be positive; leave empty blocks out'
        elif min(B.plus, B.minus) < 0:
            fault = "a weight is negative"
        else:
            listing[B.inputs, B.label] = B
            continue
        raise ClientError(f"in the client's blocks[{position}], {fault}")
    return dict(sorted(listing.items()))


def trials(ask: Ask, problem: Problem, with_blocks: bool) -> Iterator[ClientTrial]:
    """Play a problem that has been started."""
    for x, y in problem.examples:
        prediction = predict(ask, x)
        split = blocks(ask, problem.settings) if with_blocks else {}
        update(ask, y)
        yield ClientTrial(prediction, split, blocks(ask, problem.settings) if with_blocks else {})


def cuts(listing: Listing) -> int:
    """How many patterns have split these blocks."""
    return len(next(iter(listing))[1])


def inherited(parents: Listing, parts: Listing) -> Listing:
    """The parts that have a parent, each with its weights in proportion to its volume."""
    heirs = Listing()
    for (inputs, label), B in parts.items():
        if label and (parent := parents.get((inputs, label[:-1]))):
            share = B.volume / parent.volume
            heirs[inputs, label] = ListedBlock(
                inputs, label, B.volume, share * parent.plus, share * parent.minus
            )
    return heirs


def _opened(ask: Ask, op: str, fields: dict[str, object]) -> Mapping[str, Any]:
    reply = ask({"op": op, "protocol": PROTOCOL} | fields)
    if reply.get("skip") is not None:
        raise Declined(f"the client said {shown(reply['skip'])}")
    return reply


def _require_ok(reply: Mapping[str, Any]) -> None:
    if reply.get("ok") is not True:
        raise ClientError(f'the client answered {shown(reply)}, where "ok" must be true')


def _read(reply: Mapping[str, Any], key: str, shape: type[T]) -> T:
    if key not in reply:
        raise ClientError(f'the client answered {shown(reply)}, which has no "{key}"')
    try:
        return convert(reply[key], shape)
    except (ValueError, LimitError) as error:
        raise ClientError(f'the client answered {shown(reply)}; in "{key}": {error}') from None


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

    def errors(self) -> tuple[str, list[fmpq | None], list[fmpq]]:
        """For a picture: a name, and each answer's error and tolerance."""
        return self.case.id, [a.error for a in self.answers], [a.tolerance for a in self.answers]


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


def play(case: Fixture, ask: Ask) -> Played:
    answers: list[Answer] = []
    began, status, reason, offers_blocks = time.monotonic(), "passed", "", False
    try:
        if case.problem.is_online:
            offers_blocks = start(ask, case.problem)
            for trial, (x, y) in enumerate(case.problem.examples, 1):
                answers.append(judged(case, trial, predict(ask, x)))
                update(ask, y)
        else:
            given = _answers_at_once(ask, case.problem)
            answers = [judged(case, at, given.get(at)) for at in sorted({*case.expected, *given})]
    except Declined as refusal:
        status, reason = "declined", str(refusal)
    except ClientError as error:
        status, reason = "error", str(error)
    # Weights that have gone wrong may overflow later. The wrong answer tells more.
    if not all(answer.agrees for answer in answers):
        status = "failed"
    return Played(case, status, tuple(answers), reason, time.monotonic() - began, offers_blocks)


def describe_difference(problem: Problem, answer: Answer) -> str:
    if isinstance(answer.place, str):
        place = f"cell {shown(answer.place)}"
    else:
        place = f"trial {answer.place}" if problem.is_online else f"tau = {answer.place - 1}"
    lacking = "no finite number" if problem.is_online else "none"
    expected, actual = (lacking if v is None else figures(v) for v in answer[1:3])
    return f"{place}: expected {expected}, got {actual}"


def figures(value: fmpq | arb, count: int = 12) -> str:
    """To `count` significant figures. A weight's ball can be too small for a rational to hold."""
    if isinstance(value, arb):
        value = value.mid().fmpq() if abs(value) > arb("1e-999") else fmpq(0)
    return f"{significant(value, count):g}"
