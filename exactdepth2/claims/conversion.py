"""Section 4's conversion: the batch learner's expected loss is Lookahead Prediction's over m+1.

Each side is enumerated by itself, as a rational combination of losses. Balls cannot prove two sums
equal, but equal coefficients on the same losses do.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from flint import fmpq

from exactdepth2.arithmetic.enclosure import enclose
from exactdepth2.arithmetic.reals import ONE, Real, total
from exactdepth2.claims.verdicts import Claim
from exactdepth2.learning.batch import Batch
from exactdepth2.learning.examples import Example
from exactdepth2.learning.experts import Experts, Inputs
from exactdepth2.learning.neuron import OutputNeuron
from exactdepth2.learning.nodes import TrainingCells
from exactdepth2.learning.rules import Winnow
from exactdepth2.learning.settings import Pattern, Settings


class Situation(NamedTuple):
    """All that determines a loss. Examples are given by their rows."""

    learnt: tuple[int, ...]
    predicted: int
    seen: frozenset[int]
    """All m+1 examples, whose patterns make the nodes."""


class Term(NamedTuple):
    situation: Situation
    coefficient: fmpq
    loss: Real


def batch_terms(
    settings: Settings, examples: Sequence[Example], masses: Sequence[fmpq], m: int
) -> Iterator[Term]:
    """L_A(D, m): a term for each sample of m, each query and each τ."""
    for sample in product(range(len(examples)), repeat=m):
        batch = Batch(settings, [examples[row] for row in sample])
        chance = prod((masses[row] for row in sample), start=ONE)
        for query, (x, y) in enumerate(examples):
            neuron, seen = _neuron(settings, batch.nodes(x)), frozenset((*sample, query))
            for tau in range(m + 1):
                if tau:
                    _trial(settings, neuron, batch.examples[tau - 1])
                loss = settings.rule.loss(y, neuron.predict(x).z)
                situation = Situation(sample[:tau], query, seen)
                yield Term(situation, chance * masses[query] / (m + 1), loss)


def lookahead_terms(
    settings: Settings, examples: Sequence[Example], masses: Sequence[fmpq], m: int
) -> Iterator[Term]:
    """E L_A(S)/(m+1): a term for each trial of Figure 2, run on the outputs of the nodes of S."""

    @cache
    def node_outputs(seen: frozenset[int]) -> dict[int, Pattern]:
        cells = TrainingCells(settings, (examples[row].x for row in seen))
        labels = [[label for label, _ in a.labelled_cells()] for a in cells.arrangements]
        return {
            row: tuple(
                fmpq(label >> arrangement.points[cut.point] & 1)
                for arrangement, cut, own in zip(
                    cells.arrangements, cells.cuts[examples[row].x], labels, strict=True
                )
                for label in own
            )
            for row in seen
        }

    for rows in product(range(len(examples)), repeat=m + 1):
        seen = frozenset(rows)
        outputs = node_outputs(seen)
        neuron = _neuron(settings, Inputs(len(outputs[rows[0]])))
        chance = prod((masses[row] for row in rows), start=ONE)
        for t, row in enumerate(rows):
            loss = _trial(settings, neuron, Example(outputs[row], examples[row].y))
            yield Term(Situation(rows[:t], row, seen), chance / (m + 1), loss)


def _neuron(settings: Settings, experts: Experts) -> OutputNeuron:
    return OutputNeuron(settings.rule, experts, exact=isinstance(settings.rule, Winnow))


def _trial(settings: Settings, neuron: OutputNeuron, example: Example) -> Real:
    prediction = neuron.predict(example.x)
    neuron.update(prediction, example.y, settings.max_blocks)
    return settings.rule.loss(example.y, prediction.z)


def expectation(terms: Iterable[Term]) -> Real:
    return total(term.coefficient * term.loss for term in terms)


def conversion(batch: Sequence[Term], lookahead: Sequence[Term], digits: int) -> Claim:
    """It holds if each situation has one loss, and the same coefficient on both sides."""
    balance: defaultdict[Situation, fmpq] = defaultdict(fmpq)
    losses: dict[Situation, Real] = {}
    note = ""
    for side, terms in ((1, batch), (-1, lookahead)):
        for situation, coefficient, loss in terms:
            balance[situation] += side * coefficient
            difference = loss - losses.setdefault(situation, loss)
            if difference < 0 or difference > 0:
                note = "the same examples and nodes gave two different losses"
    if any(balance.values()):
        note = "the two sides give a loss different coefficients"
    left, right = (enclose(expectation(terms), digits) for terms in (batch, lookahead))
    return Claim(
        "fails" if note else "holds", len(batch), relation="=", left=left, right=right, note=note
    )
