"""A floating-point guess at the best network for a matching loss. Nothing here is trusted.

Column generation. An atom is a candidate with a sign, and atom 0 is silent and holds the norm that
is not in use. So the weights are at least 0 and have a fixed sum. Each round adds the atoms along
which the loss falls fastest, takes one Newton step on the atoms at hand, and drops the unused ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactdepth2.proof.searches.outputs import Floats, Outputs

_ROUNDS = 300
_EFFORT = 4 * 10**9
"""About how many multiplications to spend at most."""
_NEW_ATOMS = 32


class ConvexProblem(NamedTuple):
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
def guess(problem: ConvexProblem, outputs: Outputs) -> dict[int, float]:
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


class _Face:
    """The quadratic model on the free atoms, which trade weight with one of them, the base.

    With Q the Hessian of those trades, `root` is a matrix R with RᵀR = Q⁻¹. Atoms come and go by
    adding a row and by one reflection, which stays accurate when Q is nearly singular. LAPACK
    could solve afresh each time, but its threads then take ten times as long on a busy machine.
    """

    def __init__(self, hessian: Floats, base: int, free: NDArray[np.bool_]) -> None:
        self.base = base
        self._ridge = 1e-11 * (hessian.diagonal() + hessian[base, base]) + 1e-30
        self._trades = hessian - hessian[base] - hessian[base][:, None] + hessian[base, base]
        self._root = np.zeros((0, len(hessian)))
        for atom in np.flatnonzero(free).tolist():
            if atom != base:
                self.release(atom)

    def release(self, atom: int) -> None:
        known = _product(self._root, self._trades[atom])
        pivot = max(self._trades[atom, atom] - (known * known).sum(), 0) + self._ridge[atom]
        row = -_product(self._root.T, known)
        row[atom] = 1
        self._root = np.vstack([self._root, row / np.sqrt(pivot)])

    def fix(self, atom: int) -> None:
        normal = self._root[:, atom].copy()
        normal[-1] += np.copysign(np.sqrt((normal * normal).sum()), normal[-1])
        along = _product(self._root.T, 2 * normal / (normal * normal).sum())
        self._root = (self._root - np.outer(normal, along))[:-1]
        self._root[:, atom] = 0

    def newton_step(self, slopes: Floats) -> Floats:
        move = -_product(self._root.T, _product(self._root, slopes - slopes[self.base]))
        move[self.base] = -move.sum()
        return move


def _least_of_model(
    hessian: Floats, slopes: Floats, start: Floats, tolerance: float
) -> tuple[Floats, int]:
    """Weights that minimise the loss's quadratic model at `start`, and the work that took.

    An active-set method: minimise over the free atoms, stopping short if a weight reaches 0.
    """
    weights, free = start.copy(), start > 0
    face = _Face(hessian, int(weights.argmax()), free)
    pivots = len(start)
    for _ in range(2 * len(start)):
        pivots += 4
        move = face.newton_step(slopes)
        if not np.isfinite(move).all():
            break
        reach = np.where(move < 0, weights / -move, np.inf)
        blocked = int(reach.argmin())
        step = min(1.0, reach[blocked])
        weights = np.maximum(weights + step * move, 0)
        slopes = slopes + step * _product(hessian, move)
        if step < 1:
            weights[blocked], free[blocked] = 0, False
            if blocked == face.base:
                face = _Face(hessian, int(weights.argmax()), free)
                pivots += len(start)
            else:
                face.fix(blocked)
            continue
        entering = int(np.where(free, np.inf, slopes).argmin())
        if free[entering] or not slopes[entering] < slopes[free].min() - tolerance:
            break
        face.release(entering)
        free[entering] = True
    return weights, pivots * hessian.size


def _step(problem: ConvexProblem, z: Floats, move: Floats) -> float:
    """How much of `move` to make, judged by the loss's slope; 0 if it does not descend."""
    descent = -(problem.gradient(z) * move).sum()
    step = 1.0
    while descent > 0 and step > 1e-18:
        if (problem.gradient(z + step * move) * move).sum() <= descent / 2:
            return step
        step /= 2
    return 0
