"""How far inexact volumes can move one prediction. docs/fixtures.md has the derivation."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.problems import Problem
from exactdepth2.learn.engine.attempts import attempts
from exactdepth2.paper.algorithm import TrialSteps, WeightedBlock
from exactdepth2.paper.reals import Undecided
from exactdepth2.precision import ONE, ZERO, Attempt, Real, decide
from exactdepth2.progress import track

MOST_STEPS = 2_000_000
"""Blocks times trials. Later trials get no estimate."""
_CONFIDENCE = 15
"""A mean strays past `deviation` with a probability of at most 2e^−15, or 6 in ten million."""
_GRID = 2**40


class Noise(NamedTuple):
    growth: fmpq
    """The most that any block's weight has grown, and so an error in its volume."""
    sampling: fmpq
    """How far a sampler's prediction may be from the exact one, for the same past errors."""


def deviation(variance: Real, reach: Real, samples: int) -> arb:
    """Bernstein's bound for the mean of samples that are each within `reach` of their mean."""
    spread = (2 * _CONFIDENCE * arb(variance).abs_upper() / samples).sqrt()
    return spread + 2 * _CONFIDENCE * reach / (3 * samples)


def share_deviation(share: fmpq, samples: int) -> fmpq:
    """How far the part of the nodes that fall in a cell may be from the cell's share of its box."""
    return decide(lambda _: _above(deviation(share * (1 - share), ONE, samples)))


def measure(problem: Problem, samples: int | None) -> list[Noise]:
    """For each trial of a depth-two problem, as far as `MOST_STEPS` allows."""

    def follow(_: Attempt) -> list[Noise]:
        noises = []
        learner = Model(problem, MOST_STEPS).learner()
        first = learner.blocks[0].w_plus + learner.blocks[0].w_minus
        with suppress(TooLarge):
            for x, y in track(problem.examples, "Measuring"):
                trial = learner.trial(x, y)
                growth = max(_above(arb(B.w_plus + B.w_minus) / first) for B in trial.split)
                moved = _sampling(problem, trial, growth, samples) if samples else ZERO
                noises.append(Noise(growth, moved))
        return noises

    return decide(follow, attempts(problem.settings, len(problem.xs)))


def _sampling(problem: Problem, trial: TrialSteps, growth: fmpq, samples: int) -> fmpq:
    rule, z = problem.settings.rule, arb(trial.z)

    def term(B: WeightedBlock) -> Real:
        """What the error in z is the mean of, at a node in B."""
        vote = (B.w_plus - B.w_minus) * B.h
        value = rule.U * vote - z * (B.w_plus + B.w_minus) if rule.is_normalised else vote
        return value * problem.settings.box_volume  # type: ignore[no-any-return]

    # Projections may share their nodes, so their standard deviations add, not their variances.
    spread = reach = arb(0)
    for _, group in groupby(trial.split, lambda B: B.projection):
        blocks = list(group)
        shares = [arb(B.vol) / problem.settings.box_volume for B in blocks]
        own_spread, own_reach = _moments(shares, list(map(term, blocks)))
        spread, reach = spread + own_spread, reach + own_reach
    error = _above(deviation(spread * spread, reach, samples))
    if rule.is_normalised:
        # The sampler divides by its own sum of weights, which may fall short of 1 by this much.
        shortfall = _above(deviation(growth, growth, samples))
        if shortfall >= 1:
            return ONE
        error /= 1 - shortfall
    ends = (rule.transfer.phi(trial.z + shift) for shift in (-error, error))
    return max(_above(abs(arb(end - trial.y_hat))) for end in ends)


def _moments(shares: Sequence[arb], values: Sequence[Real]) -> tuple[arb, arb]:
    """Bounds on the standard deviation, and on the furthest that a value is from the mean."""
    mean = sum(share * value for share, value in zip(shares, values, strict=True))
    gaps = [arb(value - mean).abs_upper() for value in values]
    variance = sum((share * gap * gap for share, gap in zip(shares, gaps, strict=True)), arb(0))
    return variance.abs_upper().sqrt(), max(gaps)


def _above(value: arb) -> fmpq:
    """A rational just above a ball, which must be narrow for the bound to be of use."""
    if not value.rad() * _GRID < 1 + abs(value.mid()):
        raise Undecided
    units = (min(value.upper(), arb(_GRID)) * _GRID).upper().ceil()
    return units.fmpq() / _GRID
