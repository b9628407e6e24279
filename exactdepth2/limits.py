"""Every stated limit. docs/limits.md lists them for users."""

NUMBER_DIGITS = 20_000
"""Characters in one number that we read, and the size of its exponent."""

BOX_DIGITS = 25_000
"""Digits in C. Exact volumes take time that grows as their square."""

DIGITS = 1_000
"""Decimal places that can be asked for."""

PRECISION = 65_536
"""Bits of working precision. What is still open there is reported as undecided."""

FAN_IN = 7
"""The largest d. The cost of one cell grows about fourfold with each step in d."""

PROJECTIONS = 2_000_000
"""The largest C(N, d)."""

UNSHARED_PROJECTIONS = 20_000
"""The largest C(N, d) if each projection has cells of its own."""

SHARED_POINTS = 27
"""Projections share their cells if the inputs' values make a grid of at most so many points."""

SHARED_CELLS = 30_000_000
"""The projections times the cells that they share. As balls, so many fill about 4 GB."""


def default_max_blocks(d: int, projections: int = 1) -> int:
    """About as many blocks as fit in 4 GB.

    A block takes from 1.1 to 1.7 kB at d = 2, the more the fewer points a projection has. From
    d = 3 to 7 it takes about 2, 4, 10, 22 and 72 kB. At d = 1 it takes 3 kB, and more in long runs.
    """
    if projections > UNSHARED_PROJECTIONS:
        return SHARED_CELLS
    return (2_000_000, 3_000_000, 2_000_000, 1_000_000, 400_000, 180_000, 55_000)[max(d, 1) - 1]


def memory_reserve(in_use: int) -> int:
    """The bytes that long work leaves free, to end its step and to print what it has finished."""
    return min(max(in_use // 3, 30_000_000), 500_000_000)


NUMPY_BYTES = 130_000_000
"""The memory that loading NumPy and its first product set aside, with one thread."""

FILE_BYTES = 20_000_000
"""The size of a file that we read."""

LEARNER_BYTES = 200_000_000
"""The size of a saved learner, which may have learnt from many tables."""

TABLE_LINES = 500_000
"""Lines in a table."""

TABLE_CELLS = 5_000_000
"""Cells of a table, also once its categories and the zeros of a sparse file are filled in."""

TABLE_DIGITS = 100_000_000
"""Digits in all the numbers of a table, written out: 1e20000 is short to type and long to hold."""

JSON_DEPTH = 32
"""Nesting of lists and objects in JSON that we read."""

PROTOCOL_LINE_BYTES = 4_000_000
"""The size of one reply from a client."""

BLOCKS_LINE_BYTES = 50_000_000
"""The size of a reply to `blocks`, which lists every block."""

AUDITED_BLOCKS = 5_000_000
"""The blocks that a client lists in all its replies to one audit, which keeps them."""

ENUMERATION = 2_000_000
"""Steps in an expected loss: sequences of m+1 rows, times m+1, times the most nodes plus m+1."""

SEARCH_DIGITS = 40
"""Digits in the numerator or denominator of a number given to `refute`."""

WORKERS_PER_CORE = 4
"""Local workers that we start. Each takes memory, and past one for each core none adds speed."""

ADVERSARY_FAN_IN = 4
ADVERSARY_RANGE = 10**12
ADVERSARY_NORM = 100
"""The largest U. The smallest is its reciprocal."""
ADVERSARY_PROJECTIONS = 30
ADVERSARY_TRIALS = 5_000
"""A sequence ends here, even if the learner still has something to learn."""
