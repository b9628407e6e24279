"""The precisions at which a run is attempted. docs/limits.md gives the reasons.

The guesses here decide how long a run takes, and never what it gives.
"""

from collections.abc import Iterator
from math import comb

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.learn.engine import drift
from exactdepth2.learn.settings import Settings
from exactdepth2.precision import Attempt, bits_for, doubling

_CHEAP_BITS = 2_000
"""Up to about here most of a trial's cost is Python's, and spare bits cost less than a replay."""


def attempts(settings: Settings, trials: int = 0) -> Iterator[Attempt]:
    """The ways to attempt a run of about `trials` trials, cheapest first."""
    rule, bits, spare = settings.rule, bits_for(settings.digits), spare_bits(settings, trials)
    if settings.is_own or rule.has_rational_weights:
        bits += spare
        yield Attempt(min(bits, limits.PRECISION), is_exact=False)
    else:
        bits += min(spare, _CHEAP_BITS)  # the labels decide, so a long run finds out by trying
        if drift.is_bounded(rule):
            yield from doubling(bits, is_exact=False)
            bits = limits.PRECISION  # on some tables plain balls lose less than the bound does
    yield from doubling(bits)


def spare_bits(settings: Settings, trials: int) -> int:
    """What a run on labels with some noise needs, beyond the bits for its digits."""
    rule = settings.rule
    if settings.is_own:
        # Normalising on every trial, as the paper does, costs the balls about a bit each time.
        return 2 * trials
    if rule.has_rational_weights:
        # Shares differ from simple fractions by about 1/C, so near ties need that many bits.
        return 2 * settings.C.bit_length()
    g = drift.gain(rule)
    if drift.is_bounded(rule):
        # Among many projections errors stay near ½ for long, and then a trial costs 0.36η bits.
        loss = fmpq(3, 8) if comb(settings.N, settings.d) >= 100 else fmpq(1, 5)
        return int(min(rule.rate * loss, g) * trials)
    # A trial widens plain balls by a factor of about 1 + 2g.
    return int(min(2 * g, fmpq(int((2 * g).ceil()).bit_length())) * trials)


def extra_digits(settings: Settings) -> int:
    """The places that claims need if U, the rate or δ is extreme: slacks go as their squares."""
    rule = settings.rule
    sizes = (x.p.bit_length() - x.q.bit_length() for x in (rule.U, rule.rate, rule.delta or rule.U))
    return 2 * (int(max(map(abs, sizes))) * 3 // 10)
