"""Problems, differences and diagnoses in words."""

from collections.abc import Sequence

from flint import fmpq

from exactdepth2.conformance.accuracy import DOUBLES, LOOSEST, Accuracy
from exactdepth2.conformance.diagnosis import Diagnosis
from exactdepth2.conformance.faults import Fault
from exactdepth2.conformance.play import Check
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.stages import Stage
from exactdepth2.errors import shown
from exactdepth2.rationals import brief, significant

_MOST_CANDIDATES = 4


def explain(diagnosis: Diagnosis, checks: Sequence[Check], accuracy: Accuracy) -> list[str]:
    """`checks` are all the answers of the failures, or none if some were never given."""
    if diagnosis.faults:
        lines = list(map(_describe_fault, diagnosis.faults))
        return lines + ["That number is rough: others near it may fit too."] * diagnosis.is_rough
    if not diagnosis.candidates:
        lines = ["No fault in the catalogue explains these answers."]
    elif len(diagnosis.candidates) > _MOST_CANDIDATES:
        lines = ["Many faults would give these answers; more cases or more rows would tell which."]
    else:
        lines = ["The answers are too few to single out a fault. They would come from:"]
        lines += [f"- {' And '.join(map(_describe_fault, each))}" for each in diagnosis.candidates]
    if not diagnosis.complete:
        lines.append("Some faults could not be followed this far; a smaller input would tell.")
    errors = [check.error for check in checks if check.error is not None]
    if accuracy == DOUBLES and 0 < len(errors) == len(checks) and max(errors) <= LOOSEST:
        lines.append(f"Every error is small: the largest is {figures(max(errors), 2)}.")
        if all(_is_single(check.actual) for check in checks if check.actual and not check.agrees):
            lines.append("The wrong answers are numbers of single precision; see --precision.")
        else:
            lines.append("For code that is meant to be inexact, see --precision and --tolerance.")
    return lines


def _describe_fault(fault: Fault) -> str:
    is_fitted = fault.value is not None
    return fault.mistake if is_fitted else f"{fault.flag}: {fault.mistake} See {fault.where}."


def _is_single(value: fmpq) -> bool:
    """Whether it is a number of 24 bits, printed to 12 figures or more."""
    scaled = abs(value) * fmpq(2) ** (24 + value.q.bit_length() - value.p.bit_length())
    scaled /= 2 if scaled >= 2**24 else 1
    return abs(scaled - (scaled + fmpq(1, 2)).floor()) < fmpq(1, 10**4)


def describe_stage(stage: Stage) -> str:
    when = f"on trial {stage.trial}" if stage.trial else "before the first trial"
    expected, actual = (figures(value or fmpq(0)) for value in (stage.expected, stage.actual))
    if stage.block is None:
        what = f"your blocks give {expected}, but you predicted {actual}"
    elif stage.name == "projections":
        fate = "is missing" if stage.actual is None else "is not one of the C(N, d)"
        what = f"the projection {list(stage.block[0])} {fate}"
    else:
        inputs, label = stage.block
        block = f"block {list(inputs)}" + (f' "{label}"' if label else "")
        quantity = "its part of the box" if stage.quantity == "volume" else f'"{stage.quantity}"'
        if stage.expected is None:
            what = f"{block} should not exist"
        elif stage.actual is None:
            what = f"{block} is missing; {quantity} should be {expected}"
        else:
            what = f"in {block}, {quantity} should be {expected}, and is {actual}"
    return f"{stage.name}, {when}: {what}"


def describe_difference(problem: Problem, check: Check) -> str:
    if isinstance(check.place, str):
        place = f"cell {shown(check.place)}"
    else:
        place = f"trial {check.place}" if problem.is_online else f"tau = {check.place - 1}"
    lacking = "no finite number" if problem.is_online else "none"
    expected, actual = (
        lacking if v is None else figures(v) for v in (check.expected, check.actual)
    )
    return f"{place}: expected {expected}, got {actual}"


def describe_problem(problem: Problem) -> list[str]:
    """The settings and the inputs, to be read by a person."""
    settings = {name: v for name, v in problem.settings_json().items() if v not in (None, False)}
    settings.pop("model", None)
    lines = [f"{problem.kind}: " + ", ".join(f"{name} = {v}" for name, v in settings.items())]
    for t, x in enumerate(problem.xs):
        label = f", y = {brief(problem.ys[t])}" if problem.ys else ""
        lines.append(f"x = ({', '.join(map(brief, x))}){label}")
    if problem.query:
        lines.append(f"query = ({', '.join(map(brief, problem.query))})")
    return lines


def figures(value: fmpq, count: int = 12) -> str:
    """A number of any size, to `count` significant figures."""
    return f"{significant(value, count):g}"
