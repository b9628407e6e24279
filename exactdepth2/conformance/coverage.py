"""How large the cases were that a client was judged on."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.problems import KINDS
from exactdepth2.geometry.cells import arrange
from exactdepth2.geometry.counting import count_cells
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.paper.lemmas import most_cells


class Coverage(NamedTuple):
    """The number of cases, and the largest of each size. None where no case has that size."""

    cases: int
    N: int | None
    d: int | None
    P: int | None
    trials: int | None
    """Or the points of a case of cells, or the examples of a batch."""
    blocks: int | None


def by_kind(cases: Sequence[Case]) -> dict[str, Coverage]:
    groups = {kind: [case for case in cases if case.problem.kind == kind] for kind in KINDS}
    return {kind: _coverage(kind, group) for kind, group in groups.items() if group}


def overall(parts: Sequence[Coverage]) -> Coverage:
    N, d, P, trials, blocks = (
        max(filter(None, (part[i] for part in parts)), default=None) for i in range(1, 6)
    )
    return Coverage(sum(part.cases for part in parts), N, d, P, trials, blocks)


def _coverage(kind: str, cases: Sequence[Case]) -> Coverage:
    N, d, P = (max(getattr(case.problem.settings, name) for case in cases) for name in "NdP")
    blocks = 0
    for case in sorted(cases, key=_most_blocks, reverse=True):
        if _most_blocks(case) > blocks:
            blocks = max(blocks, _blocks(case))
    trials = max(len(case.problem.xs) for case in cases)
    has_box = kind in ("cells", "depth2")
    return Coverage(
        len(cases), N, None if kind == "neuron" else d, P if has_box else None, trials, blocks
    )


def _most_blocks(case: Case) -> int:
    settings = case.problem.settings
    return len(settings.projections) * most_cells(settings.d, len(set(case.problem.xs)) + 1)


def _blocks(case: Case) -> int:
    """At the end of the case: its cells, its blocks, a neuron's inputs, or a batch's nodes."""
    problem, settings = case.problem, case.problem.settings
    if problem.kind == "batch":
        return Batch(settings, problem.examples).nodes(problem.query).whole
    if problem.kind != "depth2":
        return settings.N if problem.is_online else len(case.expected)
    trials = zip(problem.examples, case.expected.values(), strict=True)
    kept = [x for (x, y), y_hat in trials if y != y_hat or not problem.is_winnow]
    count = 0
    for inputs in settings.projections:
        points = [tuple(int(x[i].p) for i in inputs) for x in kept]
        if settings.C or not points:
            count += sum(found for found, _ in count_cells(points))
        else:
            count += len(arrange(points, 0))
    return count
