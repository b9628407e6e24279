"""The best network for a matching loss: guess in floats, round, and certify by the duality gap."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import floor, log10

import numpy as np
from flint import arb, fmpq

from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import Undecided, total
from exactdepth2.paper.transfers import ARCTAN, IDENTITY, LOGISTIC, TANH, TransferFunction
from exactdepth2.precision import ONE, ZERO, Real, decide, doubling, precision, settled
from exactdepth2.proof.searches.fit import Labels, Proof
from exactdepth2.proof.searches.newton import ConvexProblem, guess
from exactdepth2.proof.searches.outputs import Floats, Outputs, Weights, integers
from exactdepth2.rationals import fraction, rational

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
