"""A case as a JSON document, and back. docs/fixtures.md and schema.json describe the format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flint import fmpq

from exactdepth2.conformance.accuracy import DOUBLES
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.problems import DIGITS, KINDS, Answers, Problem, pose
from exactdepth2.conformance.symptoms import flags
from exactdepth2.enclosure import enclose
from exactdepth2.errors import InputError, shown
from exactdepth2.learn.engine.run import Run
from exactdepth2.learn.settings import options_of
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.rationals import rational, text

FORMAT = "exactdepth2.fixture"
VERSION = 1

_ID = re.compile(r"(?!(manifest|schema)\Z)[a-z0-9][a-z0-9-]{0,79}")
_MOST_STEP_BLOCKS = 100
"""A case carries its steps if they list no more blocks than this in all."""
_TYPE_NAMES = {str: "a string", list: "a list", dict: "an object", int: "a whole number"}


def to_document(case: Case) -> dict[str, object]:
    problem = case.problem
    document: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
        "id": case.id,
        "kind": problem.kind,
        "flags": flags(replace(case, accuracy=DOUBLES, allowances={})),
        "hard": bool(case.hazards),
        "hazards": list(case.hazards),
        "settings": problem.settings_json(),
        **problem.inputs_json(),
        "tolerance": str(enclose(case.tolerance, DIGITS)).rstrip("0").rstrip("."),
    }
    if problem.kind == "cells":
        return document | {"expected": {label: text(v) for label, v in case.expected.items()}}
    document["expected"] = [written(problem, value) for value in case.expected.values()]
    rows, settings = len(problem.xs), problem.settings
    blocks = len(settings.projections) * (1 if settings.neuron else most_cells(settings.d, rows))
    if problem.is_online and rows * blocks <= _MOST_STEP_BLOCKS:
        document["steps"] = _steps(problem)
    return document


def written(problem: Problem, value: fmpq) -> str:
    """An answer in JSON: volumes and Winnow's predictions are rationals, the rest decimals."""
    is_exact = problem.kind == "cells" or problem.is_winnow
    return text(value) if is_exact else str(enclose(value, DIGITS))


def _steps(problem: Problem) -> list[object]:
    """The blocks after each trial."""
    run = Run(problem.settings, len(problem.xs))
    steps: list[object] = []
    for example in problem.examples:
        run.update(example)
        steps.append(
            [
                {"inputs": list(block.inputs), "label": block.label, "volume": text(block.volume)}
                | {"plus": str(block.plus), "minus": str(block.minus)}
                for block in run.blocks()
            ]
        )
    return steps


def from_document(document: object) -> Case:
    """The stored answers and tolerance are used as they are. Flags and steps are not needed."""
    fields = require_format(document, FORMAT)
    name, kind = require_id(field(fields, "id", str)), field(fields, "kind", str)
    if kind not in KINDS:
        raise InputError(f'"kind" must be one of {", ".join(KINDS)}, not {shown(kind)}')
    problem = _problem(kind, fields)
    tolerance = rational(field(fields, "tolerance", str), "tolerance")
    if tolerance < 0:
        raise InputError('"tolerance" must not be negative')
    hazards = tuple(_strings(fields.get("hazards"), "hazards"))
    if fields.get("hard") is not bool(hazards):
        raise InputError('"hard" must be true if there are "hazards", and false if there are none')
    return Case(name, problem, _expected(problem, fields), tolerance, hazards)


def require_format(document: object, name: str) -> Mapping[str, object]:
    if not isinstance(document, dict) or document.get("format") != name:
        raise InputError(f'this is not an object with "format": "{name}"')
    if field(document, "version", int) != VERSION:
        raise InputError(
            f"this release reads version {VERSION} of {name}, not {shown(document['version'])}; "
            "upgrade exactdepth2"
        )
    return document


def require_id(name: str) -> str:
    """An id is also a file's name, on any system."""
    if not _ID.fullmatch(name):
        raise InputError(
            f"{shown(name)} cannot be a case's id; use up to 80 lower-case letters, digits and "
            "hyphens, other than 'manifest' and 'schema'"
        )
    return name


def field(fields: Mapping[str, object], name: str, kind: type) -> Any:
    if type(fields.get(name)) is not kind:
        raise InputError(f'"{name}" must be {_TYPE_NAMES[kind]}, not {shown(fields.get(name))}')
    return fields[name]


def _strings(values: object, name: str) -> list[str]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise InputError(f'"{name}" must hold strings in a list, not {shown(values)}')
    return values


def _problem(kind: str, fields: Mapping[str, object]) -> Problem:
    settings = field(fields, "settings", dict)
    name = "points" if kind == "cells" else "xs"
    problem = pose(
        kind,
        field(settings, "d" if kind == "cells" else "N", int),
        options_of(settings),
        [_strings(x, name) for x in field(fields, name, list)],
        () if kind == "cells" else _strings(fields.get("ys"), "ys"),
        _strings(fields.get("query"), "query") if kind == "batch" else (),
    )
    # A setting left to its default would change its meaning if the default ever did.
    for setting, value in problem.settings_json().items():
        if setting not in settings or settings[setting] != value:
            raise InputError(f'the setting "{setting}" must be spelt out, as {shown(value)}')
    return problem


def _expected(problem: Problem, fields: Mapping[str, object]) -> Answers:
    if problem.kind == "cells":
        cells = field(fields, "expected", dict)
        if not cells or any(label.strip("01") or len(label) != len(problem.xs) for label in cells):
            raise InputError('each label in "expected" must have a 0 or 1 for each point')
        return {label: rational(field(cells, label, str), "expected") for label in cells}
    values = _strings(fields.get("expected"), "expected")
    count = len(problem.xs) + (problem.kind == "batch")
    if len(values) != count:
        raise InputError(f'"expected" must have {count} predictions, not {len(values)}')
    return {trial: rational(value, "expected") for trial, value in enumerate(values, 1)}
