"""Section 4's Lookahead Prediction on one whole sequence, as a learner to be checked."""

from collections.abc import Callable, Mapping, Sequence

from exactdepth2.learn.engine.nodes import Nodes, TrainingCells
from exactdepth2.learn.engine.recording import EngineRecorder
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Gate, Network, SignedNode
from exactdepth2.paper.reals import Rational
from exactdepth2.proof.judge import Evidence
from exactdepth2.proof.searches.fit import Fit, fit
from exactdepth2.proof.searches.functions import functions_of


class Lookahead:
    """A `check.Source`."""

    def __init__(self, settings: Settings, examples: Sequence[Example]) -> None:
        self._settings, self._examples = settings, examples
        self._cells = TrainingCells(settings, (x for x, _ in examples))

    def best(self, masses: Sequence[Rational] | None = None) -> Fit:
        cells = self._cells
        scaled = [Example(cells.scaled(x), y) for x, y in self._examples]
        functions = list(map(functions_of, cells.projections, cells.arrangements))
        found = fit(self._settings, scaled, functions, masses)
        return found._replace(network=cells.unscaled(found.network))

    def evidence(self, comparator: Network | None) -> Evidence:
        best = self.best()
        return Evidence(
            best.network if comparator is None else comparator, best.network, best.lower
        )

    def has_block(self) -> Callable[[Gate], bool]:
        return lambda node: True

    def recorder(self, u: Mapping[SignedNode, Rational], is_exact: bool) -> EngineRecorder:
        return EngineRecorder(self._settings, Nodes(self._cells), is_exact, list(u))
