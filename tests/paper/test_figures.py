"""`paper/` by itself, against the independent references in tests/data."""

import json
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from exactdepth2 import paper
from exactdepth2.paper import figure3, section4
from exactdepth2.paper.reals import enclosed
from tests.by_the_paper import examples_of, learner_of, rule_of
from tests.traces import traces

RUNS, BATCHES = traces("run"), traces("batch")
CELLS = sorted((Path(__file__).parents[1] / "data" / "cells").glob("*.json"))


def is_near(real, expected):
    return -1 < (enclosed(real) - Fraction(expected)) * 10**32 < 1


@pytest.mark.parametrize("path", CELLS, ids=lambda path: path.stem)
def test_polyhedra_have_the_reference_volumes(path):
    case = json.loads(path.read_text())
    points = [tuple(map(int, point)) for point in case["points"]]
    blocks = section4.polyhedra(figure3.boxes(case["d"], case["d"], int(case["C"])), points)
    assert {"".join(map(str, B.outputs)): str(B.vol) for B in blocks} == case["cells"]


@pytest.mark.parametrize("name", RUNS)
def test_the_figures_give_the_reference_predictions(name):
    trace = RUNS[name]
    learner = learner_of(len(trace["xs"][0]), trace["options"])
    for (x, y), expected in zip(
        examples_of(trace["xs"], trace["ys"]), trace["predictions"], strict=True
    ):
        assert is_near(learner.trial(x, y).y_hat, expected)


@pytest.mark.parametrize("name", BATCHES)
def test_section_4_gives_the_reference_predictions(name):
    trace = BATCHES[name]
    xs, ys = zip(*examples_of(trace["xs"], trace["ys"]), strict=True)
    boxes = figure3.boxes(len(xs[0]), int(trace["options"]["fan_in"]), 1)
    query = tuple(map(Fraction, trace["query"].split(",")))
    outputs = section4.hidden_outputs(section4.polyhedra(boxes, [*xs, query]))
    assert len(outputs[0]) == trace["nodes"]
    for tau in (0, 1, len(ys)):
        rule = rule_of(trace["options"] | {"neuron": True})
        assert is_near(section4.batch(rule, outputs, ys, tau), trace["by_tau"][tau])


def test_a_copy_of_the_folder_runs_on_the_standard_library_alone(tmp_path):
    folder = shutil.copytree(Path(paper.__file__).parent, tmp_path / "paper")
    modules = ", ".join(f"paper.{path.stem}" for path in folder.glob("[!_]*.py"))
    program = f"import {modules}; print(paper.reals.ln(2).lower)"
    command = [sys.executable, "-S", "-c", program]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert printed.stdout.startswith("0.69314718055994530941723212145817656807550013436")
