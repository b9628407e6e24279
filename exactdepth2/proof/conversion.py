"""Section 4's conversion: the batch learner's expected loss is Lookahead Prediction's over m+1.

Each side is enumerated by itself, as a rational combination of losses: the first by the engine, and
the second by `paper/`. Balls cannot prove two sums equal, but equal coefficients on the same
losses do.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from flint import fmpq

from exactdepth2.enclosure import enclose
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.learn.engine.neuron import OutputNeuron
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.paper import figure3, section4
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.reals import differ, total
from exactdepth2.precision import ONE, Real
from exactdepth2.proof.verdicts import Claim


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
            neuron, seen = OutputNeuron(settings.rule, batch.nodes(x)), frozenset((*sample, query))
            for tau in range(m + 1):
                if tau:
                    neuron.trial(*batch.examples[tau - 1], settings.max_blocks)
                loss = settings.rule.transfer.L(y, neuron.weigh(x).z)
                situation = Situation(sample[:tau], query, seen)
                yield Term(situation, chance * masses[query] / (m + 1), loss)


def lookahead_terms(
    settings: Settings, examples: Sequence[Example], masses: Sequence[fmpq], m: int
) -> Iterator[Term]:
    """E L_A(S)/(m+1): a term for each trial of Figure 2, run on the outputs of the nodes of S."""

    @cache
    def hidden_outputs(seen: frozenset[int]) -> dict[int, Pattern]:
        boxes = figure3.boxes(settings.N, settings.d, 1, FastPolyhedron)
        polyhedra = section4.polyhedra(boxes, [examples[row].x for row in seen])
        return dict(zip(seen, section4.hidden_outputs(polyhedra), strict=True))

    for rows in product(range(len(examples)), repeat=m + 1):
        seen, labels = frozenset(rows), [examples[row].y for row in rows]
        trials = section4.lookahead(settings.rule, [hidden_outputs(seen)[r] for r in rows], labels)
        chance = prod((masses[row] for row in rows), start=ONE)
        for t, (row, y, trial) in enumerate(zip(rows, labels, trials, strict=True)):
            loss = settings.rule.transfer.L(y, trial.z)
            yield Term(Situation(rows[:t], row, seen), chance / (m + 1), loss)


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
            if differ(loss, losses.setdefault(situation, loss)):
                note = "the same examples and nodes gave two different losses"
    if any(balance.values()):
        note = "the two sides give a loss different coefficients"
    left, right = (enclose(expectation(terms), digits) for terms in (batch, lookahead))
    return Claim(
        "fails" if note else "holds", len(batch), relation="=", left=left, right=right, note=note
    )
