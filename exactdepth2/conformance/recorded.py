"""Judging a recorded column of predictions, as a client's answers are judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from flint import fmpq

from exactdepth2.conformance.accuracy import DOUBLES, Accuracy
from exactdepth2.conformance.cases import accuracy_on, solve
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose
from exactdepth2.conformance.play import Check, Outcome, check
from exactdepth2.conformance.problems import Problem
from exactdepth2.precision import ZERO

_ROUNDED_PLACES = range(2, 13)
"""Fewer places could excuse any column, and more are lost in the tolerance."""


@dataclass(frozen=True)
class Comparison:
    """`checks` has every trial's values, error and tolerance."""

    checks: Sequence[Check]
    judged: int
    """The trials before the run becomes too ill-conditioned to judge."""
    divergence: Check | None
    diagnosis: Diagnosis
    rounding: fmpq | None
    """A tolerance that allows for the column's rounding, if that alone explains the divergence."""
    hazards: dict[str, int]
    """What a sound client may trip over, and from which trial."""

    @property
    def agrees(self) -> bool | None:
        if self.divergence:
            return False
        return True if self.judged == len(self.checks) else None


def compare(
    problem: Problem,
    recorded: Sequence[fmpq | None],
    accuracy: Accuracy = DOUBLES,
    on_trial: Callable[[], None] = lambda: None,
) -> Comparison:
    """Unless `accuracy` has one, each trial's tolerance is that of the sequence up to it.

    A prediction that was not finite is None, and is wrong.
    """
    accuracy = accuracy_on(problem, accuracy)
    solution = solve(problem, accuracy, on_trial)
    allowed = {t: accuracy.tolerance or own for t, own in solution.tolerances.items()}
    case = solution.case("recorded", problem)
    # The column has no other cases to speak for it, so its hazards must not set it aside.
    case = replace(case, tolerance=ZERO, hazards=(), accuracy=accuracy, allowances=allowed)
    checks = [check(case, trial, actual) for trial, actual in enumerate(recorded, 1)]
    judged = [c for c in checks if accuracy.tolerance or c.tolerance <= accuracy.loosest]
    # No tolerance excuses a NaN, so one is wrong even on a trial that cannot be judged.
    not_finite = [c for c in checks if c.actual is None]
    divergence = next((c for c in judged + not_finite if not c.agrees), None)
    diagnosis, rounding = Diagnosis(), None
    if divergence:
        finite = [value or ZERO for value in recorded]
        slips = [ZERO] * len(recorded) if problem.is_winnow else _rounding_errors(finite)
        wider = {c.place: c.tolerance + slip for c, slip in zip(checks, slips, strict=True)}
        case = replace(case, allowances=wider)
        lenient = tuple(check(case, c.place, c.actual) for c in judged)
        if not all(c.agrees for c in lenient):
            diagnosis = diagnose([Outcome(case, "failed", lenient)])[case.id]
        elif not not_finite:
            rounding = 2 * max(*slips, judged[-1].tolerance)
    return Comparison(checks, len(judged), divergence, diagnosis, rounding, solution.hazards)


def _rounding_errors(values: Sequence[fmpq]) -> list[fmpq]:
    """Half a unit of each value's last place, had the column been printed as by %.6f or %.6g."""
    most_places = next((p for p in range(60) if all(10**p % v.q == 0 for v in values)), None)
    if most_places is None or most_places < _ROUNDED_PLACES.start:
        return [ZERO] * len(values)
    units = [Decimal(int((value * 10**most_places).p)) for value in values]
    significant = max(len("".join(map(str, u.as_tuple().digits)).rstrip("0")) for u in units)
    places = (most_places - max(0, unit.adjusted() + 1 - significant) for unit in units)
    return [fmpq(1, 2 * 10**p) if p in _ROUNDED_PLACES else ZERO for p in places]
