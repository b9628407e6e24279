"""Before long work: refuse too many blocks, and tell users roughly what the rest will cost.

No result or refusal rests on the estimates, which were fitted to the tables of docs/limits.md.
"""

from collections.abc import Sequence
from math import comb, log2
from typing import TYPE_CHECKING

from exactdepth2 import limits
from exactdepth2.geometry.cells import most_blocks
from exactdepth2.geometry.vectors import Vector
from exactdepth2.learn.engine.attempts import extra_digits, spare_bits
from exactdepth2.learn.engine.wide import shared_cells, values_of
from exactdepth2.learn.settings import Settings
from exactdepth2.memory import room
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.precision import bits_for
from exactdepth2.progress import note

if TYPE_CHECKING:
    from exactdepth2.learn.examples import Example

_MANY_BLOCKS = 200_000
_SECONDS_TO_CUT = (2e-4, 4e-5, 1e-4, 7e-4, 5e-3, 5e-2, 3e-1)
"""One block, by d."""


def announce_cells(points: Sequence[Vector]) -> None:
    if (blocks := most_blocks([points], len(points[0]), None)) >= _MANY_BLOCKS:
        note(f"This may reach {blocks:,} blocks.")


def announce(settings: Settings, examples: Sequence["Example"], all_cells: bool) -> None:
    """`all_cells` is for a check, which makes every cell even if the learner would make fewer."""
    d, trials, is_winnow = settings.d, len(examples), settings.rule.has_rational_weights
    most, is_shared = _count(settings, examples, all_cells)
    digits = settings.digits + (extra_digits(settings) if all_cells else 0)
    wanted = bits_for(digits) + spare_bits(settings, trials)
    bits, blocks = min(wanted, limits.PRECISION), min(most, settings.max_blocks, 10**15)
    ball = 1 + (bits / 1500) ** 1.5
    if is_shared:
        seconds = trials * blocks * (4e-9 if is_winnow else 2e-7 * ball)
        size = blocks * (40 if is_winnow else 130 + bits / 8)
    else:
        projections = comb(settings.N, d)
        each = max(1, blocks / projections)
        touched = projections * (each ** (1 - 1 / d) + 1.5 * log2(each))
        seconds = blocks * _SECONDS_TO_CUT[d - 1] + trials * touched * 8e-6 * ball
        size = blocks * (4e9 / limits.default_max_blocks(d) + bits * 0.7)
    seconds += trials * (1.5e-3 if all_cells else 1.5e-4)
    size += 5e7 + trials * (8e3 + bits if all_cells else 2e3)

    notes = [f"This may reach {most:,} blocks."] if most >= _MANY_BLOCKS else []
    if notes or seconds >= 30 or size >= 1e9:
        minutes, (left, limit) = max(1, round(seconds / 60)), room()
        notes.append(
            f"Expect very roughly {minutes:,} min and {size / 1e9:,.1f} GB, "
            f"at {bits:,} bits of precision."
        )
        if size > left:
            notes.append(f"It may stop early, as {limit} leaves {left / 1e9:,.1f} GB.")
        if wanted > limits.PRECISION:
            notes.append("It may stop early, at the limit on precision.")
        note(" ".join(notes))


def _count(settings: Settings, examples: Sequence["Example"], all_cells: bool) -> tuple[int, bool]:
    """The most blocks that a run can reach, and whether they will share their cells."""
    if settings.neuron or settings.lookahead:  # section 4's cells are counted as they are made
        return settings.N, False
    d, projections = settings.d, comb(settings.N, settings.d)
    cells = None if settings.is_own else shared_cells(settings, values_of(x for x, _ in examples))
    if cells:
        most = projections * min(cells, most_cells(d, len(examples)))
        # Counting a very wide table's blocks takes longer than learning until there are too many.
        if most <= settings.max_blocks or projections > limits.UNSHARED_PROJECTIONS:
            return most, True
    rows = list(dict.fromkeys(tuple(map(int, x)) for x, _ in examples))
    points = ([tuple([x[i] for i in p]) for x in rows] for p in settings.projections)
    keeps_all = all_cells or (settings.C > 0 and not settings.rule.is_mistake_driven)
    return most_blocks(points, d, settings.max_blocks if keeps_all else None), bool(cells)
