"""What we are measured against. `python -m benchmarks.peers NAME ...` prints seconds and results.

Each peer times only its own work, without imports or output.
"""

import gc
import json
import sys
import time
from fractions import Fraction
from math import factorial
from typing import Any

from benchmarks.measure import points
from exactdepth2.data.tables import read_table
from exactdepth2.enclosure import enclose
from exactdepth2.geometry.cells import arrange, sorted_cells
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.engine.blocks import COLLECTOR_THRESHOLDS
from exactdepth2.learn.examples import prepare
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.precision import precision


def normaliz(d: int, P: int, count: int) -> tuple[float, object]:
    """The Parma Polyhedra Library cuts, and Normaliz measures with its descent algorithm."""
    import ppl
    import PyNormaliz

    PyNormaliz.NmzSetNumberOfNormalizThreads(1)
    start, side = time.process_time(), 2 * paper_box(d, P) + 1
    whole = ppl.C_Polyhedron(d + 1)
    for c in map(ppl.Variable, range(d + 1)):
        whole.add_constraint(2 * c <= side)
        whole.add_constraint(2 * c >= -side)
    inside, partly = (
        ppl.Poly_Con_Relation.is_included(),
        ppl.Poly_Con_Relation.strictly_intersects(),
    )
    cells: list[tuple[str, Any]] = [("", whole)]
    for x in points(d, P, count):
        height = ppl.Linear_Expression([2 * entry for entry in (1, *x)], -1)
        fires, closure, silent = height > 0, height >= 0, height <= 0
        refined = []
        for label, cell in cells:
            relation = cell.relation_with(fires)
            if relation.implies(partly) and not cell.relation_with(closure).implies(inside):
                other = ppl.C_Polyhedron(cell)
                cell.add_constraint(silent)
                other.add_constraint(closure)
                refined += [(label + "0", cell), (label + "1", other)]
            else:
                refined.append(
                    (label + "01"[relation.implies(partly) or relation.implies(inside)], cell)
                )
        cells = refined
    volumes = {}
    for label, cell in cells:
        corners = [
            [*map(int, (v.divisor(), *v.coefficients()))] for v in cell.minimized_generators()
        ]
        polytope = PyNormaliz.NmzCone(cone=corners, grading=[[1] + [0] * (d + 1)])
        PyNormaliz.NmzCompute(polytope, ["BigInt", "Descent", "Volume"])
        volumes[label] = Fraction(*PyNormaliz.NmzResult(polytope, "Volume")) / factorial(d + 1)
    return time.process_time() - start, {label: str(v) for label, v in volumes.items()}


def qhull(d: int, P: int, count: int) -> tuple[float, object]:
    """Qhull finds each cell's corners and volume in doubles, in a box of side 2.

    It is given the labels and a point inside each cell for nothing.
    """
    import numpy as np
    from scipy.spatial import ConvexHull, HalfspaceIntersection

    vectors = [tuple(x) for x in points(d, P, count)]
    given = []
    for label, cell in sorted_cells(arrange(vectors, 1)):
        inside = np.mean([np.divide(ray, max(map(abs, ray))) for ray in cell.rays], axis=0) / 2
        given.append((np.array([[1.0 - 2 * int(output)] for output in label]), inside))
    planes = np.array([(1, *x, 0) for x in vectors], dtype=float)
    walls = np.hstack([np.vstack([np.eye(d + 1), -np.eye(d + 1)]), -np.ones((2 * d + 2, 1))])
    start, volume = time.process_time(), 0.0
    for signs, inside in given:
        corners = HalfspaceIntersection(np.vstack([signs * planes, walls]), inside).intersections
        volume += ConvexHull(corners).volume
    return time.process_time() - start, volume / 2 ** (d + 1)


def literal(path: str) -> tuple[float, object]:
    """Figure 3 as `paper/` has it, but on Arb and the fast cones."""
    settings, examples = prepare(read_table(path), {})
    start = time.process_time()
    with precision(1500):  # what the literal normalising needs for 30 places on 944 trials
        learner = FlatLearner(settings, polyhedra=FastPolyhedron)
        predictions = [str(enclose(learner.trial(x, y).y_hat, 30)) for x, y in examples]
    return time.process_time() - start, predictions


if __name__ == "__main__":
    gc.set_threshold(*COLLECTOR_THRESHOLDS)
    name, *arguments = sys.argv[1:]
    peer = {"normaliz": normaliz, "qhull": qhull, "literal": literal}[name]
    seconds, result = peer(*(arguments if peer is literal else map(int, arguments)))
    print(json.dumps({"seconds": seconds, "result": result}))
