"""A rough forecast of time and memory, for telling users. No result or refusal rests on it.

The constants were fitted to the tables of docs/performance.md.
"""

from math import log2
from typing import NamedTuple

from exactdepth2 import limits
from exactdepth2.learn.engine.attempts import extra_digits, spare_bits
from exactdepth2.learn.settings import Settings
from exactdepth2.precision import bits_for

_SECONDS_TO_CUT = (2e-4, 4e-5, 1e-4, 7e-4, 5e-3, 5e-2, 3e-1)
"""One block, by d."""


class Cost(NamedTuple):
    seconds: float
    bytes: float
    bits: int = 0
    """Of precision. It may be over the limit."""


def of_cells(d: int, blocks: int) -> Cost:
    blocks = min(blocks, 10**15)  # far past any machine, and well within a float
    return Cost(blocks * _SECONDS_TO_CUT[d - 1], blocks * 4e9 / limits.default_max_blocks(d))


def of_run(settings: Settings, trials: int, blocks: int, is_checked: bool) -> Cost:
    """For a run that ends with this many blocks."""
    d, projections, blocks = settings.d, len(settings.projections), min(blocks, settings.max_blocks)
    digits = settings.digits + extra_digits(settings) * is_checked
    wanted = bits_for(digits) + spare_bits(settings, trials)
    bits, each = min(wanted, limits.PRECISION), min(blocks, 10**15) / projections
    touched = projections * (each ** (1 - 1 / d) + 1.5 * log2(each))
    per_trial = 1.5e-4 + 1.3e-3 * is_checked + touched * 8e-6 * (1 + (bits / 1500) ** 1.5)
    memory = 5e7 + each * projections * bits * 0.7 + trials * (2e3 + (6e3 + bits) * is_checked)
    cutting = of_cells(d, blocks)
    return Cost(cutting.seconds + trials * per_trial, cutting.bytes + memory, wanted)
