"""The best network for a matching loss: guess in floats, round, and certify by the duality gap.

The guess is by column generation. An atom is a candidate with a sign, and atom 0 is silent and
holds the norm that is not in use. So the weights are at least 0 and have a fixed sum. Each round
adds the atoms along which the loss falls fastest, takes one Newton step, and drops unused atoms.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import floor, log10
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import Undecided, total
from exactdepth2.paper.transfers import ARCTAN, IDENTITY, LOGISTIC, TANH, TransferFunction
from exactdepth2.precision import ONE, ZERO, Real, decide, doubling, precision, settled
from exactdepth2.proof.searches.fit import Labels, Proof
from exactdepth2.proof.searches.outputs import Floats, Outputs, Weights, integers
from exactdepth2.rationals import fraction, rational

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


_IN_FLOATS: dict[TransferFunction, Callable[[Floats], Floats]] = {
    LOGISTIC: lambda z: 1 / (1 + np.exp(-z)),
    IDENTITY: lambda z: z,
    TANH: np.tanh,
    ARCTAN: np.arctan,
}
_LOWER_DIGITS = 13
_WEIGHT_DIGITS = 7


def fit_convex(
    transfer: TransferFunction, U: fmpq, outputs: Outputs, labels: Sequence[Labels]
) -> tuple[Weights, fmpq, Proof]:
    """A network of norm at most U, a lower bound on the loss of all such, and its proof."""
    masses = [sum(row.values(), ZERO) for row in labels]
    means = [
        sum((y * mass for y, mass in row.items()), ZERO) / (whole or 1)
        for row, whole in zip(labels, masses, strict=True)
    ]
    # The square loss looks the same in any unit, so it can have one that suits floats.
    unit = fmpq(10) ** _magnitude(max(map(abs, means))) if transfer is IDENTITY else ONE
    whole = sum(masses, ZERO) or ONE
    problem = ConvexProblem(
        _IN_FLOATS.get(transfer) or _through_balls(transfer),
        slope=_clipped(rational(transfer.slope), 1e-100, 1e100),
        labels=np.array([_clipped(mean / unit, -1e100, 1e100) for mean in means]),
        masses=np.array([float(mass / whole) for mass in masses]),
        norm=_clipped(U / unit, 1e-6, 1e6),
        gap=1e-12,
    )
    witness, anchor = _rounded(guess(problem, outputs), unit, U)
    sums = outputs.activations(anchor)
    return witness, _tangent_bound(transfer, U, outputs, labels, sums), Proof(sums)


def _clipped(value: fmpq, low: float, high: float) -> float:
    return float(min(max(fraction(value), Fraction(low)), Fraction(high)))


def _through_balls(transfer: TransferFunction) -> Callable[[Floats], Floats]:
    def phi(z: Floats) -> Floats:
        with precision(96):
            return np.array([float(arb(transfer.phi(arb(value)))) for value in z.tolist()])

    return phi


def _magnitude(value: fmpq) -> int:
    """About log₁₀|value|, and 0 for 0."""
    return floor(log10(abs(int(value.p))) - log10(int(value.q))) if value else 0


def _rounded(found: dict[int, float], unit: fmpq, U: fmpq) -> tuple[Weights, Weights]:
    """The witness, in simple fractions or short decimals; and where to take the tangent.

    The two may differ, because rounding costs the loss its square, but the gap all of it.
    """
    precise = {j: rational(Fraction(u)) * unit for j, u in found.items()}
    norm = sum(map(abs, precise.values()), ZERO)
    if not norm:
        return {}, {}
    if norm > U * fmpq(10**9 - 1, 10**9):
        precise, norm = {j: u * U / norm for j, u in precise.items()}, U
    for scale in (unit, U):
        simple = {
            j: rational(fraction(u / scale).limit_denominator(1000)) * scale
            for j, u in precise.items()
        }
        close = all(abs(simple[j] - u) * 10**8 <= norm for j, u in precise.items())
        if close and sum(map(abs, simple.values())) <= U:
            return simple, simple
    # Rounding the running sums of the sizes keeps their total, on which the loss depends most.
    # A node that is lighter than the grid gives its share to the last one that is not.
    grid = fmpq(10) ** (min(_magnitude(norm), _magnitude(unit)) - _WEIGHT_DIGITS)
    witness: Weights = {}
    running = given = ZERO
    for j, u in sorted(precise.items(), key=lambda item: -abs(item[1])):
        running += abs(u)
        if abs(u) >= grid or not witness:
            last = j
        size = (U if running == U else min(U, (running / grid + ONE / 2).floor() * grid)) - given
        witness[last] = witness.get(last, ZERO) + (size if precise[last] > 0 else -size)
        given += size
    return witness, precise


def _tangent_bound(
    transfer: TransferFunction,
    U: fmpq,
    outputs: Outputs,
    labels: Sequence[Labels],
    anchor: Sequence[fmpq],
) -> fmpq:
    """A short decimal that no network of norm at most U beats, from any z for each pattern.

    A matching loss is convex. With its derivative at `anchor` as g, each least term is there.
    """

    def ask(_: object) -> fmpq:
        terms, prices = [], []
        for row, z in zip(labels, anchor, strict=True):
            output = transfer.phi(z)
            g = transfer.loss_multiple * total(mass * (output - y) for y, mass in row.items())
            terms.append(total(mass * transfer.L(y, z) for y, mass in row.items()) - g * z)
            prices.append(g)
        return _decimal_below(_finite(total(terms) - U * _largest_score(outputs, prices)))

    with suppress(LimitError):
        return decide(ask, doubling(128))
    return ZERO


def _finite(value: Real) -> Real:
    if not arb(value).is_finite():
        raise Undecided
    return value


def _largest_score(outputs: Outputs, prices: Sequence[Real]) -> Real:
    """At least max |prices·hⱼ|: exact for prices on a grid, and the rest meets outputs ≤ 1."""
    balls = [arb(_finite(price)) for price in prices]
    grid = arb(2) ** (_top_bit(arb(total(map(abs, balls)))) - 60)
    whole = [int((ball.mid() / grid).floor().fmpq().p) for ball in balls]
    rest = total(abs(ball - k * grid) for ball, k in zip(balls, whole, strict=True))
    return settled(rational(np.abs(outputs.scores(integers(whole))).max()) * grid + rest)


def _top_bit(value: arb) -> int:
    """An n with |value| < 2ⁿ."""
    mantissa, exponent = value.abs_upper().man_exp()
    return int(exponent) + mantissa.bit_length()


def _decimal_below(value: Real) -> fmpq:
    """A short decimal from 0 to `value`, or else 0."""
    ball = arb(value)
    if not ball > fmpq(1, 10**1000):
        return ZERO
    scale = fmpq(10) ** (_LOWER_DIGITS - _top_bit(ball) * 30103 // 10**5)
    return arb(value * scale).lower().fmpq().floor() / scale
