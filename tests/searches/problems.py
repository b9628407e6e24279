"""Inputs for the fit, and what a network does on them, by its own definition."""

import csv
from pathlib import Path

from flint import arb

from exactdepth2.geometry.cells import arrange
from exactdepth2.learn.examples import read_examples
from exactdepth2.paper.networks import Gate, Wire, weighted_sum
from exactdepth2.paper.reals import total
from exactdepth2.precision import precision
from exactdepth2.proof.searches.functions import functions_of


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
    with (Path(__file__).parents[2] / "examples" / name).open() as file:
        _, *rows = csv.reader(file)
    return [row[:-1] for row in rows], [row[-1] for row in rows]


def units(settings, functions):
    if settings.neuron:
        return [Wire(i) for i in range(settings.N)]
    return [Gate(inputs, c) for inputs, _, weights, _ in functions for c in weights.values()]


def loss(settings, examples, network, masses=None):
    with precision(4000):
        return total(
            mass * settings.rule.transfer.L(y, weighted_sum(network, x))
            for (x, y), mass in zip(examples, masses or [1] * len(examples), strict=True)
        )


def width(settings, examples, found, masses=None):
    with precision(4000):
        return float(arb(loss(settings, examples, found.network, masses) - found.lower))
