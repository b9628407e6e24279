"""How large the cases were that a client was judged on."""

from collections.abc import Sequence

from exactdepth2.conformance.cases import Fixture
from exactdepth2.conformance.problems import KINDS
from exactdepth2.geometry.cells import arrange
from exactdepth2.geometry.counting import count_cells
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.rationals import text

SIZES = ("cases", "N", "d", "P", "trials", "blocks")


def by_kind(cases: Sequence[Fixture]) -> dict[str, dict[str, int | None]]:
    """The number of cases, and the largest of each other size; None if the kind has none."""
    groups = {kind: [case for case in cases if case.problem.kind == kind] for kind in KINDS}
    return {kind: _sizes(kind, group) for kind, group in groups.items() if group}


def to_json(kinds: dict[str, dict[str, int | None]]) -> dict[str, object]:
    def written(sizes: dict[str, int | None]) -> dict[str, object]:
        return sizes | {"P": sizes["P"] and text(sizes["P"])}

    overall = {s: max(filter(None, (k[s] for k in kinds.values())), default=None) for s in SIZES}
    overall["cases"] = sum(sizes["cases"] or 0 for sizes in kinds.values())
    return written(overall) | {"kinds": {kind: written(sizes) for kind, sizes in kinds.items()}}


def _sizes(kind: str, cases: Sequence[Fixture]) -> dict[str, int | None]:
    N, d, P = (max(getattr(case.problem.settings, name) for case in cases) for name in "NdP")
    blocks = 0
    for case in sorted(cases, key=_most_blocks, reverse=True):
        if _most_blocks(case) > blocks:
            blocks = max(blocks, _blocks(case))
    d, P = None if kind == "neuron" else d, P if kind in ("cells", "depth2") else None
    trials = max(len(case.problem.xs) for case in cases)
    return dict(zip(SIZES, (len(cases), N, d, P, trials, blocks), strict=True))


def _most_blocks(case: Fixture) -> int:
    return case.problem.boxes * most_cells(case.problem.settings.d, len(set(case.problem.xs)) + 1)


def _blocks(case: Fixture) -> int:
    """At the end of the case: its cells, its blocks, a neuron's inputs, or a batch's nodes."""
    problem, settings = case.problem, case.problem.settings
    if problem.kind == "batch":
        return Batch(settings, problem.examples).nodes(problem.query).whole
    if problem.kind != "depth2":
        return settings.N if problem.is_online else len(case.expected)
    trials = zip(problem.examples, case.expected.values(), strict=True)
    kept = [x for (x, y), y_hat in trials if y != y_hat or not problem.is_winnow]
    projected = ([tuple(int(x[i].p) for i in p) for x in kept] for p in settings.projections)
    if settings.C == 0 and kept:
        return sum(len(arrange(points, 0)) for points in projected)
    return sum(found for points in projected for found, _ in count_cells(points))
