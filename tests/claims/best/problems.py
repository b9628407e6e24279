"""Inputs for the fit, and what a network does on them, by its own definition."""

import csv
from pathlib import Path

from flint import arb

from exactdepth2.arithmetic.reals import precision, total
from exactdepth2.claims.functions import functions_of
from exactdepth2.geometry.cells import arrange
from exactdepth2.learning.examples import read_examples
from exactdepth2.learning.network import Gate, Wire, activation


def problem(xs, ys, **options):
    settings, examples = read_examples(xs, ys, options)
    functions = [
        functions_of(
            inputs, arrange([tuple(int(x[i]) for i in inputs) for x, _ in examples], settings.C)
        )
        for inputs in ([] if settings.neuron else settings.projections)
    ]
    return settings, examples, functions


def example_file(name):
    with (Path(__file__).parents[3] / "examples" / name).open() as file:
        _, *rows = csv.reader(file)
    return [row[:-1] for row in rows], [row[-1] for row in rows]


def units(settings, functions):
    if settings.neuron:
        return [Wire(i) for i in range(settings.N)]
    return [Gate(inputs, c) for inputs, _, weights in functions for c in weights.values()]


def loss(settings, examples, network, masses=None):
    with precision(4000):
        return total(
            mass * settings.rule.loss(y, activation(network, x))
            for (x, y), mass in zip(examples, masses or [1] * len(examples), strict=True)
        )


def width(settings, examples, found, masses=None):
    with precision(4000):
        return float(arb(loss(settings, examples, found.network, masses) - found.lower))
