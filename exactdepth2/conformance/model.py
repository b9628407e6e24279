"""The paper's figures, put together to answer a problem. A fault replaces one of their steps.

Answers come one by one, because most faults are ruled out by an early one. Like all ball
arithmetic, this runs at the current precision and may raise `Undecided`.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any

from exactdepth2.conformance.problems import Place, Problem
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.paper import figure2, figure3, section4
from exactdepth2.paper.algorithm import Algorithm, Pattern, WeightedBlock
from exactdepth2.paper.reals import Rational, Real

MOST_STEPS = 30_000
"""Blocks times trials, for one fault on one case."""


class TooLarge(Exception):
    """The flat blocks would take too long to go on."""


def step_cost(d: int) -> int:
    """The work of splitting one block, which grows with d."""
    return int(4 ** max(0, d - 2))


class Model:
    """Its methods are steps, and so are those of its `rule`."""

    def __init__(
        self, problem: Problem, most_steps: int | None = None, *faults: Callable[..., Any]
    ) -> None:
        """A fault gets this model, the step that it replaces, and then that step's arguments."""
        self.problem, self.settings = problem, problem.settings
        self.rule = copy(problem.settings.rule)
        self._steps_left = most_steps or MOST_STEPS
        for fault in faults:
            step = fault.__code__.co_varnames[1]
            owner = self if hasattr(self, step) else self.rule
            setattr(owner, step, partial(fault, self, getattr(owner, step)))

    def answers(self) -> Iterator[tuple[Place, Real]]:
        if self.problem.kind == "cells":
            return iter(sorted(self.cells().items()))
        return enumerate(self.predictions(), 1)

    def boxes(self, C: int) -> list[WeightedBlock]:
        return figure3.boxes(self.settings.N, self.settings.d, C, FastPolyhedron)

    def split(self, blocks: Sequence[WeightedBlock], x: Pattern) -> list[WeightedBlock]:
        return figure3.split(self._counted(blocks), x)

    def polyhedra(self, patterns: Sequence[Pattern]) -> list[WeightedBlock]:
        blocks = self.boxes(self.settings.C)
        for x in patterns:
            blocks = self.split(blocks, x)
        return blocks

    def cells(self) -> dict[str, Rational]:
        return {"".join(map(str, B.outputs)): B.vol for B in self.polyhedra(self.problem.xs)}

    def learner(self) -> Algorithm:
        if self.settings.neuron:
            return self._neuron(self.settings.N)
        return Algorithm(self.rule, self.boxes(self.settings.C), self.split)

    def predictions(self) -> Iterator[Real]:
        if not self.problem.is_online:
            return self.by_tau()
        return (
            trial.y_hat for trial in map(self.learner().trial, self.problem.xs, self.problem.ys)
        )

    def by_tau(self, m: int | None = None) -> Iterator[Real]:
        """Section 4's predictions for each τ, if only the first m examples are stored."""
        patterns = [*self.problem.xs[:m], self.problem.query]
        *stored, query = section4.hidden_outputs(self.polyhedra(patterns))
        learner = self._neuron(len(query))
        yield learner.predict(query)
        for h, y in zip(stored, self.problem.ys, strict=False):
            learner.trial(h, y)
            yield learner.predict(query)

    def _neuron(self, k: int) -> Algorithm:
        return Algorithm(
            self.rule, figure2.inputs(k), lambda i, x: figure2.receive(self._counted(i), x)
        )

    def _counted(self, blocks: Sequence[WeightedBlock]) -> Sequence[WeightedBlock]:
        self._steps_left -= len(blocks) * step_cost(self.settings.d)
        if self._steps_left < 0:
            raise TooLarge
        return blocks
