"""Pickling that carries balls exactly, and leaves the rest of the process's pickling alone."""

import io
import pickle

from flint import arb, fmpz

Dyadic = tuple[int, int]
"""A mantissa and an exponent."""


def pack(value: object) -> bytes:
    """For `pickle.loads`.

    >>> third = arb(1) / 3
    >>> copy = pickle.loads(pack(third))
    >>> copy.mid() == third.mid(), copy.rad() == third.rad()
    (True, True)
    """
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {arb: _take_apart}
    pickler.dump(value)
    return buffer.getvalue()


def _take_apart(ball: arb) -> tuple[type[arb], tuple[Dyadic | str, Dyadic | str]]:
    if not ball.is_finite():
        return arb, ("nan", "inf")  # holds every number, and so decides nothing
    mantissa, exponent = _plain(ball.rad().man_exp())
    # Arb keeps 30 bits of a radius, and rounds up even one that fits. From just below it lands on
    # the radius itself, and no rounding up could land on less.
    radius = ((mantissa << 40) - 1, exponent - 40) if mantissa else (0, 0)
    return arb, (_plain(ball.mid().man_exp()), radius)


def _plain(pair: tuple[fmpz, fmpz]) -> Dyadic:
    return int(pair[0]), int(pair[1])
