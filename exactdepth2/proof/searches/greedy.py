"""A sequence that costs the learner much, chosen greedily against a copy of it in floats.

A trial's *excess* is L(y, ŷ) − (b/a)·L(y, y*), and Theorem 3.2 bounds the sum of these. The
learner can make only so much progress towards the target, so each trial takes the example with the
most excess for its progress. Nothing here is trusted: `check` judges the sequence afresh.
"""

from collections import Counter
from collections.abc import Sequence
from math import floor, log, log10
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from exactdepth2 import limits
from exactdepth2.geometry.cells import arrange, sorted_cells
from exactdepth2.geometry.vectors import Vector
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import weighted_sum
from exactdepth2.paper.transfers import THRESHOLD, TransferFunction
from exactdepth2.precision import ONE, ZERO, precision
from exactdepth2.progress import track
from exactdepth2.proof.searches.outputs import Floats
from exactdepth2.proof.searches.targets import Target, targets

_TOLL = 1e-3
"""Added to each trial's progress, or the best trials would be tiny and endless."""


class Game(NamedTuple):
    target: Target
    examples: list[Example]
    excess: float


def costliest(settings: Settings) -> Game:
    tried = track(list(targets(settings)), "Searching")
    games = (play(settings, target, limits.ADVERSARY_TRIALS) for target in tried)
    return max(games, key=lambda game: game.excess)


@precision(64)
def play(settings: Settings, target: Target, most_trials: int) -> Game:
    """Until the best example is a tenth as good as the first was, or for `most_trials`."""
    rule, U, transfer = settings.rule, float(settings.U), settings.rule.transfer
    assert rule.constants
    multiple = float(rule.constants.b / rule.constants.a)
    eta = log(float(rule.rate)) if rule.is_mistake_driven else float(rule.rate)
    toll = _TOLL * (float(target.step) / U) ** 2
    patterns = [tuple(map(fmpq, point)) for point in target.points]
    labels = [ZERO, ONE] if rule.is_mistake_driven else _labels(transfer, target.step)
    sums = [weighted_sum(target.network, x) for x in patterns]

    # Below, a row is a point and a column is a label.
    y, z_star = np.array(list(map(float, labels))), np.array([[float(z)] for z in sums])
    target_loss = np.array([[float(transfer.L(label, z)) for label in labels] for z in sums])
    _, target_at_0, target_at_1 = _responses(transfer, z_star)
    outputs, log_volumes = _blocks(settings, target.points)
    log_weights = np.array([log_volumes, log_volumes])

    examples: list[Example] = []
    total = worthwhile = 0.0
    while len(examples) < most_trials:
        weights = np.exp(log_weights - log_weights.max())
        # Not BLAS, whose sums may depend on its threads.
        plus, minus = np.einsum("sb,pb->sp", weights, outputs)[..., None] / weights.sum()
        y_hat, at_0, at_1 = _responses(transfer, U * (plus - minus))
        # The difference of two losses is linear in the label.
        regret = (1 - y) * (at_0 - target_at_0) + y * (at_1 - target_at_1)
        excess = regret - (multiple - 1) * target_loss
        exponent = eta * (y - y_hat)
        normaliser = 1 + plus * np.expm1(exponent) + minus * np.expm1(-exponent)
        progress = exponent * z_star / U - np.log(normaliser)
        worth = excess / (np.maximum(progress, 0) + toll)
        point, label = divmod(int(worth.argmax()), len(labels))
        if worth[point, label] <= worthwhile:
            break
        worthwhile = worthwhile or worth[point, label] / 10
        examples.append(Example(patterns[point], labels[label]))
        total += excess[point, label]
        log_weights += exponent[point, label] * np.outer((1, -1), outputs[point])
    return Game(target, examples, total)


def _labels(transfer: TransferFunction, step: fmpq) -> list[fmpq]:
    """Short decimals, near φ of weighted sums up to three steps either side of 0."""
    unit = fmpq(10) ** (min(0, floor(log10(float(step)))) - 4)
    outputs = (float(transfer.phi(step * i / 40) / unit) for i in range(-120, 121))
    return [units * unit for units in sorted(set(map(round, outputs)))]


def _responses(transfer: TransferFunction, sums: Floats) -> Floats:
    """φ(z), and its losses for the labels 0 and 1. Each is a column, as `sums` is."""
    if transfer is THRESHOLD:  # floats can do this themselves, and much faster
        return np.array([sums >= 1, sums >= 1, sums < 1], dtype=float)
    rows = [(transfer.phi(z), transfer.L(ZERO, z), transfer.L(ONE, z)) for z in map(arb, sums.flat)]
    return np.array([list(map(float, row)) for row in rows]).T[..., None]


def _blocks(settings: Settings, points: Sequence[Vector]) -> tuple[Floats, list[float]]:
    """Each point's outputs on the blocks of all the points, and the logarithms of their volumes."""
    volumes: dict[str, fmpq] = {}
    views = Counter(tuple(tuple(x[i] for i in p) for x in points) for p in settings.projections)
    for view, projections in views.items():
        for label, cell in sorted_cells(arrange(view, settings.C)):
            volumes[label] = volumes.get(label, ZERO) + projections * cell.volume
    outputs = np.array([list(map(float, column)) for column in zip(*volumes, strict=True)])
    return outputs, [float(arb(volume).log()) for volume in volumes.values()]
