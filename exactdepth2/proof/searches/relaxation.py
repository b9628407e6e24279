"""A lower bound on the discrete loss that stays useful when the sequence is long.

A pattern that prefers the side s falls short of it by δ − s·(z − 1). That is at most 0 if it gets
its side, and at most δ + s + U if not. So its regret is paid in at least the part
θ·(δ − s·(z − 1))/(δ + s + U), for any θ from 0 to 1. The sum of these parts is linear in z, and one
call of `scores` gives its least value over all networks. Floats choose the θ.
"""

from collections.abc import Sequence
from math import lcm

import numpy as np
from flint import fmpq

from exactdepth2.precision import ZERO
from exactdepth2.proof.searches.newton import ConvexProblem, guess
from exactdepth2.proof.searches.outputs import Exact, Floats, Outputs, integers

_GRID = 2**40
_SHARPNESS = 2
"""θ is this multiple of the shortfall, as far as 1."""


def least_regret(
    outputs: Outputs, U: fmpq, delta: fmpq, sides: Exact, regrets: Sequence[fmpq]
) -> tuple[fmpq, list[fmpq]]:
    """A total regret that no network of the class beats, and the prices that prove it.

    U is at least 1 + δ, and some regret is not 0.
    """
    caps = [regret / (delta + int(s) + U) for regret, s in zip(regrets, sides, strict=True)]
    unit = sum(caps, ZERO) / _GRID
    whole_caps = np.array([int((cap / unit).floor()) for cap in caps])

    def theta(z: Floats) -> Floats:
        return np.asarray(np.clip(_SHARPNESS * (float(delta) - sides * (z - 1)), 0, 1))

    problem = ConvexProblem(
        lambda z: -sides * theta(z),
        slope=_SHARPNESS,
        labels=np.zeros(len(sides)),
        masses=whole_caps / _GRID,
        norm=float(min(U, fmpq(10**6))),
        gap=1e-5,
    )
    z = np.zeros(len(sides))
    for candidate, weight in guess(problem, outputs).items():
        z += weight * outputs.of(candidate)
    sizes = np.clip((theta(z) * whole_caps).astype(np.int64), 0, whole_caps)
    units = (-sides * sizes).tolist()
    prices, largest = [unit * n for n in units], int(np.abs(outputs.scores(integers(units))).max())
    bound = unit * (int(sizes.sum()) * delta - sum(units) - U * largest)
    # A total regret is a multiple of 1/common.
    common = lcm(*(int(regret.q) for regret in regrets))
    return max(ZERO, fmpq((bound * common).ceil(), common)), prices
