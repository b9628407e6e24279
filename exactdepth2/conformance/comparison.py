"""Judging a recorded column of predictions, as a client's answers are judged."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Unpack

from flint import fmpq

from exactdepth2.conformance.audit import loss_bound
from exactdepth2.conformance.cases import Accuracy, Fixture, accuracy_on, solve
from exactdepth2.conformance.clients import exact_value
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose, explain
from exactdepth2.conformance.fixtures import written
from exactdepth2.conformance.problems import OWN_CODE, read_problem
from exactdepth2.conformance.protocol import Answer, Played, describe_difference, figures, judged
from exactdepth2.data.tables import Table, read_predictions
from exactdepth2.data.text import FileName, source_name
from exactdepth2.errors import InputError, in_flags
from exactdepth2.learn.settings import DEFAULTS, Options, read_digits, shows_settings
from exactdepth2.precision import ZERO
from exactdepth2.proof.formatting import claims_to_json, describe, figure, plain
from exactdepth2.proof.verdicts import Claim
from exactdepth2.rationals import Number, rational, sequence, text
from exactdepth2.stops import keeping

_ROUNDED_PLACES = range(2, 13)
"""Fewer places could excuse any column, and more are lost in the tolerance."""


@dataclass(repr=False)
class Comparison:
    """The result of `compare`. It is true if the column `agrees`, and prints as the command."""

    settings: Mapping[str, object]
    case: Fixture
    answers: Sequence[Answer]
    judged: int
    """The trials before the run becomes too ill-conditioned to judge."""
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    rounding: fmpq | None = None
    """A tolerance that allows for the column's rounding, if that alone explains the divergence."""
    claims: Mapping[str, Claim] = field(default_factory=dict)
    """The bound on the column's total loss, unless that was interrupted."""

    @property
    def divergence(self) -> Answer | None:
        """No tolerance excuses a NaN, so one is wrong even on a trial that cannot be judged."""
        wrong = (a for t, a in enumerate(self.answers) if t < self.judged or a.actual is None)
        return next((answer for answer in wrong if not answer.agrees), None)

    @property
    def agrees(self) -> bool | None:
        """None if some trials could not be judged, and the others agree."""
        if self.divergence:
            return False
        return True if self.judged == len(self.answers) else None

    def __bool__(self) -> bool:
        return self.agrees is True

    def __repr__(self) -> str:
        return f"<Comparison: {next(self._verdict())}>"

    def __str__(self) -> str:
        return "\n".join([describe(self.settings), "", *self._verdict(), *self._bound()])

    def errors(self) -> tuple[list[Any], str]:
        """What `plot` draws."""
        return [Played(self.case, "", tuple(self.answers[: self.judged])).errors()], "trial"

    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints, less its `format` and `version`."""
        trials = [
            {
                "expected": written(self.case.problem, expected),
                "actual": written(self.case.problem, actual),
            }
            | {"tolerance": text(tolerance)}
            for _, expected, actual, _, tolerance in self.answers
        ]
        return {
            "settings": dict(self.settings),
            "agrees": self.agrees,
            "first_divergence": self.divergence.place if self.divergence else None,
            **self.diagnosis.to_json(),
            "rounding_tolerance": None if self.rounding is None else text(self.rounding),
            "judged": self.judged,
            "largest_error": self._largest_error(3),
            "hazards": dict(self.case.hazards),
            "trials": trials,
            "claims": plain(claims_to_json(self.claims)),
        }

    def _largest_error(self, count: int) -> str:
        errors = (answer.error or ZERO for answer in self.answers[: self.judged])
        return figures(max(errors, default=ZERO), count)

    def _verdict(self) -> Iterator[str]:
        first, count, largest = self.divergence, self.judged, self._largest_error(2)
        accuracy = self.case.accuracy
        if first is None:
            if count:
                allowed = figures(self.answers[count - 1].tolerance)
                yield f"Agrees on {count:,} {'trial' if count == 1 else 'trials'}."
                yield f"Tolerance {allowed}, largest error {largest}."
            if self.agrees is None:
                yield (
                    f"Undecided from trial {count + 1:,} on, where the errors of {accuracy} "
                    f"may grow past {figures(accuracy.loosest)}; --tolerance judges those too."
                )
            return
        error = "error" if all(a.actual is not None for a in self.answers) else "finite error"
        yield f"Differs at {describe_difference(self.case.problem, first)}."
        yield f"Tolerance {figures(first.tolerance)}, largest {error} {largest}."
        if self.rounding is not None:
            yield (
                "The predictions look rounded, and that explains every difference; record more "
                f"digits, or give --tolerance {figures(self.rounding)}."
            )
            return
        yield from explain(self.diagnosis, self.answers, accuracy)
        for hazard, trial in self.case.hazards.items():
            if trial <= int(first.place):
                yield f"Sound code with {accuracy} may differ from trial {trial:,}: {hazard}."

    def _bound(self) -> Iterator[str]:
        for name, claim in self.claims.items():
            verdict = {
                "holds": "holds,",
                "fails": f"fails on trial {claim.first_failure}: "
                f"{figure(claim.left)} ≤ {figure(claim.right)} is false;",
                "undecided": "is undecided:",
            }.get(claim.verdict, "does not apply:")
            ending = f"{verdict} {in_flags(claim.note)}" if claim.note else verdict[:-1]
            yield f"The bound on these predictions' total loss ({name}) {ending}."


@shows_settings(without=OWN_CODE)
def compare(
    predictions: FileName | Iterable[Number],
    xs: Table | Iterable[Iterable[Number]],
    ys: Iterable[Number] | None = None,
    *,
    prediction_column: str | None = None,
    tolerance: Number | None = None,
    precision: str = "double",
    samples: Number | None = None,
    scale: Number | None = None,
    **settings: Unpack[Options],
) -> Comparison:
    """Judge the `predictions` that another learner made on patterns `xs` with labels `ys`.

    They are numbers, or a file of them, each recorded before learning from its row. Unless it is
    given, each trial's `tolerance` is that of the sequence up to it. `precision` and `samples` are
    as for `validate`. The paper's bound on the total loss is judged too, to `digits` places.
    """
    claimed, digits = Accuracy.read(tolerance, precision, samples), (DEFAULTS | settings)["digits"]
    problem, stated = read_problem(xs, ys, scale, settings)
    if isinstance(predictions, str | os.PathLike):
        name, values = source_name(predictions), read_predictions(predictions, prediction_column)
    else:
        name, values = "the column", list(map(_finite, sequence(predictions, "predictions")))
    if len(values) != len(problem.xs):
        is_series = len(values) == len(problem.xs) + 1 and values[0] == 0
        hint = "; if the first 0 is the header that pandas writes, use header=False"
        raise InputError(
            f"{name} has {len(values):,} predictions, but the table has {len(problem.xs):,} rows; "
            f"record one for each row{hint if is_series else ''}"
        )
    case = solve(problem, accuracy := accuracy_on(problem, claimed))
    if accuracy.tolerance:
        case = replace(case, tolerance=accuracy.tolerance, allowances={})
    answers = [judged(case, trial, actual) for trial, actual in enumerate(values, 1)]
    count = sum(bool(accuracy.tolerance) or a.tolerance <= accuracy.loosest for a in answers)
    result = Comparison(stated | claimed.to_json(), replace(case, id=name), answers, count)
    if result.divergence:
        _find_the_cause(result)
    with keeping("verdict", lambda: 1, lambda: result):
        result.claims = loss_bound(problem, values, read_digits(digits))
    return result


def _find_the_cause(result: Comparison) -> None:
    """The column's rounding, or else a fault that gives its answers but for that rounding."""
    case, answers = result.case, result.answers
    slips = _rounding_errors(
        [ZERO if case.problem.is_winnow else a.actual or ZERO for a in answers]
    )
    wider = {a.place: a.tolerance + slip for a, slip in zip(answers, slips, strict=True)}
    # The column has no other cases to speak for it, so its hazards must not set it aside.
    case = replace(case, allowances=wider, hazards={})
    lenient = tuple(judged(case, a.place, a.actual) for a in answers[: result.judged])
    if not all(answer.agrees for answer in lenient):
        (result.diagnosis,) = diagnose([Played(case, "failed", lenient)]).values()
    elif all(answer.actual is not None for answer in answers):
        result.rounding = 2 * max(*slips, answers[result.judged - 1].tolerance)


def _finite(value: Number | None) -> fmpq | None:
    if value is None or str(value).lower().lstrip("+-") in ("nan", "inf", "infinity"):
        return None
    return rational(exact_value(value), "a prediction")


def _rounding_errors(values: Sequence[fmpq]) -> list[fmpq]:
    """Half a unit of each value's last place, had the column been printed as by %.6f or %.6g."""
    most_places = next((p for p in range(60) if all(10**p % v.q == 0 for v in values)), None)
    if most_places is None or most_places < _ROUNDED_PLACES.start:
        return [ZERO] * len(values)
    units = [Decimal(int((value * 10**most_places).p)) for value in values]
    significant = max(len("".join(map(str, u.as_tuple().digits)).rstrip("0")) for u in units)
    places = (most_places - max(0, unit.adjusted() + 1 - significant) for unit in units)
    return [fmpq(1, 2 * 10**p) if p in _ROUNDED_PLACES else ZERO for p in places]
