"""Tables for the fit, and what networks do on them, by their own definition."""

import csv
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np

from exactdepth2 import cells
from exactdepth2.geometry.cells import arrange
from exactdepth2.proof.case import read_case
from exactdepth2.proof.searches.fit import functions_of


def example_file(name):
    with (Path(__file__).parents[2] / "examples" / name).open() as file:
        _, *rows = csv.reader(file)
    return [list(map(int, row[:-1])) for row in rows], [int(row[-1]) for row in rows]


def output_table(xs, neuron, fan_in, **_):
    """A row for each pattern, and a column for each thing that can feed the output node."""
    if neuron:
        return np.array(xs, dtype=float)
    projections = combinations(range(len(xs[0])), fan_in)
    labels = {label for p in projections for label in cells([[x[i] for i in p] for x in xs])}
    return np.array([list(map(float, label)) for label in sorted(labels)]).T


def output_weights(network):
    weights = network.get("weights") or [node["output"] for node in network["nodes"]]
    return list(map(Fraction, weights))


def weighted_sums(network, xs):
    def outputs(x):
        for node in network["nodes"]:
            bias, *slopes = map(int, node["weights"])
            yield bias + sum(c * x[i] for c, i in zip(slopes, node["inputs"], strict=True)) >= 1

    hs = xs if "weights" in network else map(outputs, xs)
    return [sum(u * h for u, h in zip(output_weights(network), row, strict=True)) for row in hs]


def problem(xs, ys, **options):
    """The arguments of `fit`, for numbers past any that a learner could be checked on."""
    case = read_case(xs, ys, **options)
    settings, examples = case.settings, case.examples
    functions = [
        functions_of(p, arrange([tuple(int(x[i]) for i in p) for x, _ in examples], settings.C))
        for p in ([] if settings.neuron else combinations(range(settings.N), settings.d))
    ]
    return settings, examples, functions
