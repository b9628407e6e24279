"""What an implementation is asked, and the exact learners' answers to it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypeAlias

from flint import fmpq

from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError
from exactdepth2.geometry.cells import arrange, sorted_cells
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.learn.engine.run import Run, make_experts
from exactdepth2.learn.examples import Example, in_lists, read_label, read_numbers, read_pattern
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.rationals import rational, text

KINDS = ("cells", "neuron", "depth2", "batch")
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
        xs, ys = zip(*examples, strict=True)
        return cls("neuron" if settings.neuron else "depth2", settings, xs, ys)

    @property
    def examples(self) -> list[Example]:
        return list(map(Example, self.xs, self.ys))

    @property
    def is_online(self) -> bool:
        return self.kind in ("neuron", "depth2")

    @property
    def is_winnow(self) -> bool:
        return self.settings.rule.is_mistake_driven

    @property
    def scale(self) -> int:
        """The unit of an error: the box for volumes, and 1 for predictions."""
        return self.settings.whole_volume if self.kind == "cells" else 1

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

    def pattern(x: Iterable[object], name: str) -> Pattern:
        place = f"{name}[{{}}]".format
        return (
            read_numbers(x, place, inputs) if kind == "batch" else read_pattern(settings, x, place)
        )

    patterns = tuple(pattern(x, f"xs[{t}]") for t, x in enumerate(xs))
    labels = tuple(read_label(settings, y, in_lists(t, None)) for t, y in enumerate(ys))
    if not patterns or len(labels) != (0 if kind == "cells" else len(patterns)):
        raise InputError("a case needs at least one pattern, and one label for each")
    asked = pattern(query, "query") if kind == "batch" else ()
    return Problem(kind, settings, patterns, labels, asked)


def volumes(problem: Problem) -> Answers:
    points = [tuple(int(entry.p) for entry in x) for x in problem.xs]
    arrangement = arrange(points, problem.settings.C, problem.settings.max_blocks)
    return {label: cell.volume for label, cell in sorted_cells(arrangement)}


def predictor(
    problem: Problem, on_trial: Callable[[], None] = lambda: None
) -> Callable[[Settings, Sequence[fmpq]], list[fmpq]]:
    """The problem's predictions, under any rule and labels."""
    shared = make_experts(problem.settings) if problem.is_online else None

    def predictions(settings: Settings, ys: Sequence[fmpq]) -> list[fmpq]:
        examples = list(map(Example, problem.xs, ys))
        if shared is None:
            return list(map(_rounded, Batch(settings, examples).query(problem.query).by_tau))
        # Winnow's splits follow its mistakes. Other rules can all use one geometry.
        experts = make_experts(settings) if problem.is_winnow else shared
        run = Run(settings, len(examples), make=lambda _: experts)
        results = []
        for example in examples:
            results.append(_rounded(run.update(example).prediction))
            on_trial()
        return results

    return predictions


def _rounded(prediction: Enclosure) -> fmpq:
    return rational(str(prediction))
