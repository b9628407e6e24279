"""Section 4: Lookahead Prediction, and its conversion to a batch learner."""

from collections.abc import Sequence
from functools import reduce

from . import figure2, figure3
from .algorithm import Algorithm, LearningRule, Pattern, TrialSteps, WeightedBlock
from .reals import Rational, Real


def polyhedra(
    boxes: Sequence[WeightedBlock], patterns: Sequence[Pattern]
) -> Sequence[WeightedBlock]:
    """All m+1 patterns are known in advance, and dissect the weight space."""
    return reduce(figure3.split, patterns, boxes)


def hidden_outputs(polyhedra: Sequence[WeightedBlock]) -> list[Pattern]:
    """There is one hidden node for each polyhedron. Gives their outputs on each pattern."""
    return list(zip(*(B.outputs for B in polyhedra), strict=True))


def neuron(rule: LearningRule, k: int) -> Algorithm:
    return Algorithm(rule, figure2.inputs(k), figure2.receive)


def lookahead(
    rule: LearningRule, outputs: Sequence[Pattern], labels: Sequence[Rational]
) -> list[TrialSteps]:
    """One neuron learns on the hidden nodes' outputs."""
    return list(map(neuron(rule, len(outputs[0])).trial, outputs, labels))


def batch(
    rule: LearningRule, outputs: Sequence[Pattern], labels: Sequence[Rational], tau: int
) -> Real:
    """The prediction on the last pattern, after the first τ examples. τ is drawn from 0, …, m."""
    learner = neuron(rule, len(outputs[0]))
    for h, y in zip(outputs, labels[:tau], strict=False):
        learner.trial(h, y)
    return learner.predict(outputs[-1])
