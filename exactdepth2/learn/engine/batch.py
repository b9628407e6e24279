"""Section 4: the batch learner, which is Lookahead Prediction stopped at a random trial τ."""

from collections.abc import Sequence
from dataclasses import dataclass
from secrets import randbits

from exactdepth2.dice import Dice
from exactdepth2.enclosure import Enclosure
from exactdepth2.geometry.cells import require_room
from exactdepth2.learn.engine.nodes import Nodes, TrainingCells
from exactdepth2.learn.engine.run import Run
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.rationals import integer, text


@dataclass(frozen=True)
class BatchPrediction:
    """`by_tau[τ]` is the prediction after learning from the first τ examples, for τ = 0, …, m.

    `nodes` is the number of hidden nodes: the cells of the m patterns and the query.
    """

    by_tau: tuple[Enclosure, ...]
    nodes: int


class Batch:
    """The batch learner on checked examples, of which there may be none."""

    def __init__(self, settings: Settings, examples: Sequence[Example]) -> None:
        self.settings = settings
        self.examples = examples
        self._cells = TrainingCells(settings, (x for x, _ in examples))

    def nodes(self, query: Pattern) -> Nodes:
        nodes = Nodes(self._cells, query)
        require_room(nodes.whole, self.settings.max_blocks)
        return nodes

    def query(self, x: Pattern) -> BatchPrediction:
        nodes = self.nodes(x)
        run = Run(self.settings, len(self.examples), make=lambda _: nodes)
        by_tau = [run.predict(x)]
        for example in self.examples:
            run.update(example)
            by_tau.append(run.predict(x))
        return BatchPrediction(tuple(by_tau), nodes.whole)

    def predict(self, x: Pattern, tau: int) -> Enclosure:
        nodes = self.nodes(x)
        run = Run(self.settings, tau, make=lambda _: nodes)
        for example in self.examples[:tau]:
            run.update(example)
        return run.predict(x)


def draw_taus(m: int, queries: int, seed: int | None) -> list[int]:
    """A τ in 0, …, m for each query: for query i, throw i modulo m+1."""
    dice = Dice(text(randbits(128) if seed is None else integer(seed, "the seed")))
    return [dice.between(0, m) for _ in range(queries)]
