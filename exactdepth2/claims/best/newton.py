"""A floating-point guess at the best network for a matching loss. Nothing here is trusted.

Column generation. An atom is a candidate with a sign, and atom 0 is silent and holds the norm that
is not in use. So the weights are at least 0 and have a fixed sum. Each round adds the atoms along
which the loss falls fastest, takes one Newton step on the atoms at hand, and drops the unused ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exactdepth2.claims.best.outputs import Floats, Outputs

_ROUNDS = 300
_EFFORT = 4 * 10**9
"""About how many multiplications to spend at most."""
_NEW_ATOMS = 32


class Problem(NamedTuple):
    """The loss has the derivative mass·(φ(z) − label) in each pattern's z."""

    transfer: Callable[[Floats], Floats]
    slope: float
    labels: Floats
    masses: Floats
    norm: float
    gap: float
    """The duality gap at which to stop. The masses sum to about 1."""

    def gradient(self, z: Floats) -> Floats:
        return self.masses * (self.transfer(z) - self.labels)

    def curvature(self, z: Floats) -> Floats:
        step = 1e-4 * (1 + np.abs(z))
        slopes = (self.transfer(z + step) - self.transfer(z - step)) / (2 * step)
        return np.asarray(self.masses * np.clip(slopes, 1e-12 * self.slope, self.slope))


@np.errstate(all="ignore")
def guess(problem: Problem, outputs: Outputs) -> dict[int, float]:
    """The output weights of the candidates in use."""
    atoms = [(-1, 0)]
    columns = np.zeros((1, outputs.patterns))
    weights = np.array([problem.norm])
    effort = 0
    for _ in range(_ROUNDS):
        z = _product(columns.T, weights)
        gradient = problem.gradient(z)
        scores = outputs.estimates(gradient)
        gap = (gradient * z).sum() + problem.norm * np.abs(scores).max()
        if not gap > problem.gap or effort > _EFFORT:
            break
        level = max(0.0, -_product(columns, gradient)[weights > 0].max())
        new = [atom for atom in _steepest(scores, level) if atom not in atoms]
        atoms += new
        columns = np.vstack([columns, *(sign * outputs.of(j).astype(float) for j, sign in new)])
        weights = np.append(weights, np.zeros(len(new)))

        hessian = np.einsum("it,jt->ij", columns * problem.curvature(z), columns)
        slopes = _product(columns, gradient)
        target, work = _least_of_model(hessian, slopes, weights, 1e-3 * gap / problem.norm)
        step = _step(problem, z, _product(columns.T, target - weights))
        if step == 0:
            break
        weights = (1 - step) * weights + step * target
        effort += 4 * outputs.cost + hessian.size * outputs.patterns + work
        kept = [i for i, weight in enumerate(weights) if i == 0 or weight > 0]
        atoms, columns, weights = [atoms[i] for i in kept], columns[kept], weights[kept]
    found: dict[int, float] = {}
    for (candidate, sign), weight in zip(atoms[1:], weights[1:], strict=True):
        found[candidate] = found.get(candidate, 0) + sign * float(weight)
    return {candidate: u for candidate, u in found.items() if u and np.isfinite(u)}


def _product(matrix: Floats, vector: Floats) -> Floats:
    """Not by BLAS, whose threads cost more than they save here, and whose sums vary."""
    return np.asarray(np.einsum("ij,j->i", matrix, vector))


def _steepest(scores: Floats, level: float) -> list[tuple[int, int]]:
    """Atoms steeper than `level`. Neighbours are alike, so take at most one from each stretch."""
    sizes = np.abs(scores)
    stretch = 1 + len(sizes) // (4 * _NEW_ATOMS)
    padded = np.pad(sizes, (0, -len(sizes) % stretch)).reshape(-1, stretch)
    best = padded.argmax(axis=1) + stretch * np.arange(len(padded))
    best = best[np.argsort(-sizes[best], kind="stable")[:_NEW_ATOMS]]
    return [(int(j), -1 if scores[j] > 0 else 1) for j in best if sizes[j] > level]


def _least_of_model(
    hessian: Floats, slopes: Floats, start: Floats, tolerance: float
) -> tuple[Floats, int]:
    """Weights that minimise the loss's quadratic model at `start`, and the work that took.

    An active-set method: minimise over the free atoms, stopping short if a weight reaches 0.
    """
    size = len(start)
    scale = max(float(hessian.max()), 1e-200)
    # The last row keeps the sum. The ridge makes it solvable when the atoms are dependent.
    system = np.ones((size + 1, size + 1))
    system[:-1, :-1] = hessian / scale + np.diag(1e-11 * hessian.diagonal() / scale + 1e-30)
    system[-1, -1] = 0
    slopes, tolerance = np.append(slopes / scale, 0), tolerance / scale
    weights, free = start.copy(), np.append(start > 0, True)
    work = 0
    for _ in range(2 * size):
        active = np.flatnonzero(free)
        work += len(active) ** 3 // 8
        rows = system[active]
        try:
            solution = np.asarray(np.linalg.solve(rows[:, active], -slopes[active]), dtype=float)
        except np.linalg.LinAlgError:
            break
        active, move = active[:-1], solution[:-1]
        reach = np.where(move < 0, weights[active] / -move, np.inf)
        blocked = int(reach.argmin())
        step = min(1.0, reach[blocked])
        weights[active] = np.maximum(weights[active] + step * move, 0)
        slopes[:-1] += step * _product(rows[:, :-1].T, solution)
        if step < 1:
            weights[active[blocked]], free[active[blocked]] = 0, False
            continue
        entering = int(np.where(free, np.inf, slopes).argmin())
        if free[entering] or not slopes[entering] < -tolerance:
            break
        free[entering] = True
    return weights, work


def _step(problem: Problem, z: Floats, move: Floats) -> float:
    """How much of `move` to make, judged by the loss's slope; 0 if it does not descend."""
    descent = -(problem.gradient(z) * move).sum()
    step = 1.0
    while descent > 0 and step > 1e-18:
        if (problem.gradient(z + step * move) * move).sum() <= descent / 2:
            return step
        step /= 2
    return 0
