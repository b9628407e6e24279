"""Judging a recorded column of predictions, as a client's answers are judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from flint import fmpq

from exactdepth2.arithmetic.reals import ZERO
from exactdepth2.conformance.cases import LOOSEST, solve
from exactdepth2.conformance.diagnosis import Diagnosis, diagnose
from exactdepth2.conformance.play import EVIDENCE, Check, Outcome, check
from exactdepth2.conformance.problems import Problem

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
    """What sound doubles may trip over, and from which trial."""

    @property
    def agrees(self) -> bool | None:
        if self.divergence:
            return False
        return True if self.judged == len(self.checks) else None


def compare(
    problem: Problem,
    recorded: Sequence[fmpq | None],
    tolerance: fmpq | None = None,
    on_trial: Callable[[], None] = lambda: None,
) -> Comparison:
    """Unless one is given, each trial's tolerance is that of the sequence up to it.

    A prediction that was not finite is None, and is wrong.
    """
    solution = solve(problem, on_trial)
    case = solution.case("recorded", problem)
    checks = [
        check(case, trial, actual, solution.tolerances[trial] if tolerance is None else tolerance)
        for trial, actual in enumerate(recorded, 1)
    ]
    judged = [c for c in checks if tolerance is not None or c.tolerance <= LOOSEST]
    divergence = next((c for c in judged if not c.agrees), None)
    diagnosis, rounding = Diagnosis(()), None
    if divergence:
        finite = [value or ZERO for value in recorded]
        slips = [ZERO] * len(recorded) if problem.is_winnow else _rounding_errors(finite)
        lenient = [
            c._replace(tolerance=c.tolerance + slip) for c, slip in zip(judged, slips, strict=False)
        ]
        wrong = next((t for t, c in enumerate(lenient, 1) if not c.agrees), None)
        if wrong is None:
            rounding = 2 * max(*slips, judged[-1].tolerance)
        else:
            failure = Outcome(case, "failed", tuple(lenient[: wrong + EVIDENCE]))
            diagnosis = diagnose([failure])[case.id]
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
