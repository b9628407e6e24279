"""A run of the paper's own figures, for cases that are small enough to need no engine."""

from collections.abc import Sequence
from typing import TypeAlias

from exactdepth2.learn.flat_recorder import FlatLearner, FlatRecorder
from exactdepth2.learn.record import Ledger
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.inequalities import Row
from exactdepth2.paper.networks import Network, weighted_sum
from exactdepth2.paper.reals import Rational
from exactdepth2.paper.theorems import Parameters
from exactdepth2.proof.potentials import rows as rows_of
from exactdepth2.proof.premises import expand

Examples: TypeAlias = Sequence[tuple[Pattern, Rational]]


def ledger(p: Parameters, examples: Examples, comparator: Network) -> Ledger:
    return FlatRecorder(FlatLearner.of(p), p, list(expand(comparator, p))).play(examples)


def rows(p: Parameters, examples: Examples, comparator: Network) -> list[Row]:
    z_stars = [weighted_sum(comparator, x) for x, _ in examples]
    return list(rows_of(ledger(p, examples, comparator), p.rule, expand(comparator, p), z_stars))
