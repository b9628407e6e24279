"""What an implementation is asked, and the exact learners' answers to it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from math import comb
from typing import Any, TypeAlias

from flint import fmpq

from exactdepth2.data.tables import as_table
from exactdepth2.errors import InputError
from exactdepth2.geometry.cells import arrange, sorted_cells
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.learn.engine.run import Run, make_experts
from exactdepth2.learn.examples import Example, admits, prepare, takes
from exactdepth2.learn.settings import Options, Settings, options_of, resolve
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.progress import track
from exactdepth2.rationals import Number, rational, text

KINDS = ("cells", "neuron", "depth2", "batch")
ONLINE = ("neuron", "depth2")
OWN_CODE = ("rule", "prior")
"""The settings that the protocol cannot send."""
DIGITS = 30
"""The decimal places of an expected prediction."""

Place: TypeAlias = int | str
"""A trial, counted from 1, or a cell's label. A batch's prediction at τ is that of trial τ+1."""
Answers: TypeAlias = dict[Place, fmpq]


@dataclass(frozen=True)
class Problem:
    """Cells have no `ys`, and of their settings only d, P and C. Only a batch has a `query`."""

    kind: str
    settings: Settings
    xs: tuple[Pattern, ...]
    ys: tuple[fmpq, ...] = ()
    query: Pattern = ()

    @classmethod
    def online(cls, settings: Settings, examples: Sequence[Example]) -> "Problem":
        if settings.is_own or settings.rule.transfer not in TRANSFERS.values():
            raise InputError("the protocol has only the built-in rules and transfers, and no prior")
        xs, ys = zip(*examples, strict=True)
        return cls("neuron" if settings.neuron else "depth2", settings, xs, ys)

    @property
    def examples(self) -> list[Example]:
        return list(map(Example, self.xs, self.ys))

    @property
    def is_online(self) -> bool:
        return self.kind in ONLINE

    @property
    def is_winnow(self) -> bool:
        return self.settings.rule.is_mistake_driven

    @property
    def boxes(self) -> int:
        """The projections, or a neuron's inputs."""
        return comb(self.settings.N, self.settings.d)

    @property
    def unit(self) -> int:
        """Of an error: the box for volumes, and 1 for predictions."""
        return self.settings.whole_volume if self.kind == "cells" else 1

    @property
    def options(self) -> Options:
        return options_of(self.settings_json())

    def settings_json(self) -> dict[str, object]:
        """The settings as the protocol sends them."""
        if self.kind == "batch":
            return self.settings.to_batch_json()
        whole = self.settings.to_json()
        return {name: whole[name] for name in "dPC"} if self.kind == "cells" else whole

    def inputs_json(self) -> dict[str, Any]:
        xs = [list(map(text, x)) for x in self.xs]
        if self.kind == "cells":
            return {"points": xs}
        inputs = {"xs": xs, "ys": list(map(text, self.ys))}
        return inputs | {"query": list(map(text, self.query))} if self.query else inputs

    def fingerprint(self) -> str:
        content = json.dumps([self.kind, self.settings_json(), self.inputs_json()])
        return sha256(content.encode()).hexdigest()[:10]


def read_problem(
    xs: Any, ys: Any, scale: Number | None, options: Options
) -> tuple[Problem, dict[str, object]]:
    """A user's table as an on-line problem, and its settings for a result's JSON."""
    table = as_table(xs, ys, scale=scale, labelled=True)
    problem = Problem.online(*prepare(table, options | Options(digits=DIGITS)))
    return problem, {**problem.settings_json(), **table.layout.stated()}


def pose(
    kind: str,
    inputs: int,
    options: Options,
    xs: Iterable[Iterable[object]],
    ys: Iterable[object] = (),
    query: Iterable[object] = (),
) -> Problem:
    """Check a problem whose patterns have `inputs` numbers."""
    if kind == "cells":
        options = options | Options(fan_in=inputs)
    elif kind != "depth2":
        options = options | Options(range=1, box=1)
    settings = resolve(inputs, options | Options(neuron=kind == "neuron", digits=DIGITS))
    patterns, labels = tuple(tuple(map(rational, x)) for x in xs), tuple(map(rational, ys))
    asked = tuple(map(rational, query)) if kind == "batch" else ()
    if not patterns or len(labels) != (0 if kind == "cells" else len(patterns)):
        raise InputError("a case needs at least one pattern, and one label for each")
    if any(len(x) != inputs for x in patterns) or (kind == "batch" and len(asked) != inputs):
        raise InputError(f"each pattern must have {inputs} inputs")
    if kind != "batch" and not all(takes(settings, v) for x in patterns for v in x):
        raise InputError("an input is not one that these settings allow")
    if not all(admits(settings, y) for y in set(labels)):
        raise InputError(f"the labels must be {settings.rule.transfer.labels}")
    return Problem(kind, settings, patterns, labels, asked)


def volumes(problem: Problem) -> Answers:
    points = [tuple(int(entry.p) for entry in x) for x in problem.xs]
    arrangement = arrange(points, problem.settings.C, problem.settings.max_blocks)
    return {label: cell.volume for label, cell in sorted_cells(arrangement)}


def predictor(problem: Problem) -> Callable[[Settings, Sequence[fmpq]], list[fmpq]]:
    """The problem's predictions to `DIGITS` places, under any rule and labels."""
    shared = make_experts(problem.settings) if problem.is_online else None

    def predictions(settings: Settings, ys: Sequence[fmpq]) -> list[fmpq]:
        examples = list(map(Example, problem.xs, ys))
        if shared is None:
            return [rational(str(p)) for p in Batch(settings, examples).query(problem.query).by_tau]
        # Winnow's splits follow its mistakes. Other rules can all use one geometry.
        experts = make_experts(settings) if problem.is_winnow else shared
        run = Run(settings, len(examples), make=lambda _: experts)
        return [rational(str(run.update(e).prediction)) for e in track(examples, "Learning")]

    return predictions
