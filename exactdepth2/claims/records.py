"""What a learner did on each trial, written down for the claims to read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flint import fmpq

from exactdepth2.arithmetic.reals import ONE, ZERO, Real
from exactdepth2.learning.examples import Example
from exactdepth2.learning.experts import Readings
from exactdepth2.learning.neuron import OutputNeuron
from exactdepth2.learning.settings import Pattern, Settings


class Weights(NamedTuple):
    """All that D needs: the weights of the experts that hold the comparator, and two sums."""

    readings: Readings
    mass: Real
    normaliser: Real


class Change(NamedTuple):
    """A trial whose splits were kept."""

    before: Weights
    """w_t × vol_t."""
    split: Weights
    """w̃_t × vol_{t+1}."""
    after: Weights
    """w_{t+1} × vol_{t+1}."""
    factor: Real
    weight_sum: Real
    """The sum of all weights after the update."""
    blocks: int


class Record(NamedTuple):
    x: Pattern
    y: fmpq
    z: Real
    loss: Real
    largest_output: fmpq
    change: Change | None


def record(
    neuron: OutputNeuron, examples: Iterable[Example], settings: Settings
) -> Iterator[Record]:
    for x, y in examples:
        sums = neuron.mass, neuron.normaliser
        prediction = neuron.predict(x)
        change = None
        if lesson := neuron.update(prediction, y, settings.max_blocks):
            change = Change(
                Weights(lesson.before, *sums),
                Weights(lesson.split, *sums),
                Weights(lesson.after, neuron.mass, neuron.normaliser),
                neuron.last_factor,
                neuron.weight(lesson.total),
                prediction.blocks,
            )
        largest = max(x) if settings.neuron else ONE if prediction.any_fires else ZERO
        yield Record(x, y, prediction.z, neuron.rule.loss(y, prediction.z), largest, change)
