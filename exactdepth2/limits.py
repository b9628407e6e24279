"""Every stated limit. docs/limits.md lists them for users."""

NUMBER_DIGITS = 20_000
"""Characters in one number that we read, and the size of its exponent."""

DIGITS = 1_000
"""Decimal places that can be asked for."""

PRECISION = 65_536
"""Bits of working precision. What is still open there is reported as undecided."""

FAN_IN = 7
"""The largest d. The uncut box alone has 2·(d+1)! simplices."""

PROJECTIONS = 20_000
"""The largest C(N, d)."""


def default_max_blocks(d: int) -> int:
    """About as many blocks as fit in 4 GB; a block's geometry grows with d."""
    return 2_000_000 // int(4 ** max(0, d - 2))
