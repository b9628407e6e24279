"""The search that comes before a check: the best network, and integer weights for every cell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from exactdepth2.learn.engine.experts import Experts
from exactdepth2.learn.engine.nodes import Nodes, TrainingCells
from exactdepth2.learn.examples import Example
from exactdepth2.learn.networks import is_in_box
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Gate, Network
from exactdepth2.paper.reals import Rational
from exactdepth2.precision import ZERO
from exactdepth2.proof.case import Case
from exactdepth2.proof.searches.fit import (
    Fit,
    Functions,
    IntegerWeights,
    fit,
    functions_of,
    integer_weights_of,
)


class Evidence(NamedTuple):
    """What took a search. With it, a check needs none."""

    comparator: Network
    best: Fit
    """Brackets L_opt of the whole sequence."""
    prefixes: Mapping[int, Fit] = {}
    """The same for its first few trials, by their number, wherever a bound's verdict needed it."""
    integer_weights: IntegerWeights | None = None

    @classmethod
    def of(cls, comparator: Network) -> "Evidence":
        """What is known without a search: L_opt is at least 0, and at most this network's loss."""
        return cls(comparator, Fit(comparator, ZERO))


NO_EVIDENCE = Evidence.of([])


class Search(NamedTuple):
    evidence: Evidence
    make_experts: Callable[[Settings], Experts]
    """Gives the engine what the search has cut already."""
    fit_first: Callable[[int], Fit] | None = None
    """Fits the first so many trials."""


def search(
    case: Case, make: Callable[[Settings], Experts], has_block: Callable[[Gate], bool] | None
) -> Search:
    """Unless one is given, the comparator is the best network of those nodes that have a block."""
    settings, examples, comparator = case.settings, case.examples, case.comparator

    def cut(experts: Experts) -> list[Functions]:
        """Make every example's splits. Gives the functions that the blocks then compute."""
        found = experts.cut(
            [x for x, _ in examples], settings.max_blocks, partial(functions_of, ())
        )
        return [functions._replace(inputs=inputs) for inputs, functions in found]

    # L_opt is over all hidden nodes, and only a box with C ≥ 1 has a cell for each.
    experts = make(replace(settings, C=max(1, settings.C)))
    functions = cut(experts)
    best = fit(settings, examples, functions)
    if comparator is None:
        comparator, present = best.network, functions
        if not is_in_box(comparator, settings):
            present = cut(make(settings))
            comparator = fit(settings, examples, present).network
        if has_block and not all(has_block(n) for n, _ in comparator if isinstance(n, Gate)):
            present = [own for each in present if (own := _only(has_block, each)).weights]
            comparator = fit(settings, examples, present).network if present else []
    evidence = Evidence(comparator, best, integer_weights=integer_weights_of(functions))
    fit_first = cache(lambda t: fit(settings, examples[:t], functions))
    if settings.C == 0 or settings.rule.is_mistake_driven:  # the learner's blocks are not these
        return Search(evidence, make, fit_first)
    return Search(evidence, lambda _: experts, fit_first)


def search_ahead(case: Case, masses: Sequence[Rational] | None = None) -> Search:
    """For section 4, whose nodes are the cells of all the patterns."""
    settings, cells = case.settings, TrainingCells(case.settings, (x for x, _ in case.examples))
    scaled = [Example(cells.scaled(x), y) for x, y in case.examples]
    functions = list(map(functions_of, cells.projections, cells.arrangements))

    @cache
    def fit_first(trials: int) -> Fit:
        found = fit(settings, scaled[:trials], functions, masses)
        return found._replace(network=cells.unscaled(found.network))

    best = fit_first(len(scaled))
    comparator = best.network if case.comparator is None else case.comparator
    return Search(Evidence(comparator, best), lambda _: Nodes(cells), fit_first)


def _only(has_block: Callable[[Gate], bool], functions: Functions) -> Functions:
    weights = {
        label: c for label, c in functions.weights.items() if has_block(Gate(functions.inputs, c))
    }
    return functions._replace(weights=weights)
