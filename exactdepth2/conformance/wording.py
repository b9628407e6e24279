"""Problems, differences and diagnoses in words."""

from collections.abc import Sequence

from flint import arb, fmpq

from exactdepth2.conformance.accuracy import DOUBLES, LOOSEST, Accuracy
from exactdepth2.conformance.diagnosis import Diagnosis
from exactdepth2.conformance.play import Answer
from exactdepth2.conformance.problems import Problem
from exactdepth2.errors import shown
from exactdepth2.rationals import brief, significant

_MOST_CANDIDATES = 4
_MOST_ROWS = 10


def explain(diagnosis: Diagnosis, answers: Sequence[Answer], accuracy: Accuracy) -> list[str]:
    """`answers` are all those of the failures, or none if some were never given."""
    if diagnosis.faults:
        return [fault.sentence for fault in diagnosis.faults]
    if not diagnosis.candidates:
        lines = ["No fault in the catalogue explains these answers."]
    elif len(diagnosis.candidates) > _MOST_CANDIDATES:
        lines = ["Many faults would give these answers; more cases or more rows would tell which."]
    else:
        lines = ["The answers are too few to single out a fault. They would come from:"]
        lines += [f"- {' And '.join(f.sentence for f in each)}" for each in diagnosis.candidates]
    if not diagnosis.is_complete:
        lines.append("Some faults could not be followed this far; a smaller input would tell.")
    errors = [answer.error for answer in answers if answer.error is not None]
    if accuracy == DOUBLES and 0 < len(errors) == len(answers) and max(errors) <= LOOSEST:
        lines.append(f"Every error is small: the largest is {figures(max(errors), 2)}.")
        lines.append("For float32 or other inexact code, see --precision and --tolerance.")
    return lines


def describe_difference(problem: Problem, answer: Answer) -> str:
    if isinstance(answer.place, str):
        place = f"cell {shown(answer.place)}"
    else:
        place = f"trial {answer.place}" if problem.is_online else f"tau = {answer.place - 1}"
    lacking = "no finite number" if problem.is_online else "none"
    expected, actual = (lacking if v is None else figures(v) for v in answer[1:3])
    return f"{place}: expected {expected}, got {actual}"


def describe_problem(problem: Problem) -> list[str]:
    """The settings and the first inputs, to be read by a person."""
    settings = {name: v for name, v in problem.settings_json().items() if v and name != "model"}
    lines = [f"{problem.kind}: " + ", ".join(f"{name} = {v}" for name, v in settings.items())]
    for t, x in enumerate(problem.xs[:_MOST_ROWS]):
        label = f", y = {brief(problem.ys[t])}" if problem.ys else ""
        lines.append(f"x = ({', '.join(map(brief, x))}){label}")
    if len(problem.xs) > _MOST_ROWS:
        lines.append("...")
    if problem.query:
        lines.append(f"query = ({', '.join(map(brief, problem.query))})")
    return lines


def figures(value: fmpq | arb, count: int = 12) -> str:
    """To `count` significant figures. A weight's ball can be too small for a rational to hold."""
    if isinstance(value, arb):
        value = value.mid().fmpq() if abs(value) > arb("1e-999") else fmpq(0)
    return f"{significant(value, count):g}"
