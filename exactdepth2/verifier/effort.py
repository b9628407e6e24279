"""How long verifying takes, and how far it has got. Nothing here can confirm a false statement."""

import sys
from collections.abc import Collection, Iterator
from math import comb
from time import monotonic
from typing import TypeVar

from exactdepth2.errors import InputError
from exactdepth2.paper.lemmas import most_cells
from exactdepth2.paper.reals import Rational
from exactdepth2.paper.transfers import ARCTAN
from exactdepth2.verifier.case import Case

T = TypeVar("T")
HOUR, MOST_DAYS = 3600, 7


def _length(x: Rational) -> int:
    """About how many digits it has."""
    return int(x.numerator.bit_length() + x.denominator.bit_length()) * 3 // 10


def _updates(case: Case) -> int:
    """For Winnow, the mistakes that the report states. A wrong guess costs only time."""
    stated, trials = str(case.report.get("total_loss")), len(case.examples)
    is_count = case.p.rule.is_mistake_driven and stated.isdecimal() and len(stated) < 10
    return min(trials, int(stated)) if is_count else trials


def first_digits(case: Case) -> int:
    """A precision that usually suffices. Normalising costs the intervals a bit on each update."""
    p, rule = case.p, case.p.rule
    digits = case.places + 30 + 2 * max(map(_length, [p.U, *(y for _, y in case.examples)]))
    if rule.transfer.slope is None:
        return digits + 2 * _length(p.C) + _updates(case) * rule.is_normalised // 3
    growth = 2 + 2 * min(rule.rate * rule.transfer.slope * p.U, 100)
    return digits + _updates(case) * _length(int(growth * 8) ** 20 // 8**20) // 20


def seconds(case: Case) -> int:
    """A rough forecast, from measured costs in microseconds. Refuses what would take too long."""
    p, (comparator, witness, _, weights, proof), trials = case.p, case.evidence, len(case.examples)
    digits, updates, nodes = first_digits(case), _updates(case), len(comparator) + len(witness)
    cells, logarithm = weights.cells if weights else p.N, 60 + digits**3 // 60_000
    volume = _length(p.C * p.P**p.d) * (p.d + 1)
    # Adding rationals makes their denominators multiply.
    added = [*proof.dual, *(u for _, u in comparator + witness), *(y for _, y in case.examples)]
    common = sum(map(_length, {x.denominator for x in added})) if p.rule.delta else 0
    each_block = (
        100 + (digits**2 + volume**2) // 2_000 + 2 * logarithm * (p.neuron and not p.rule.delta)
    )
    each_cell = 25 * 5**p.d * (1 + volume**2 // 100_000) + sum(map(len, proof.conflicts)) // 4
    blocks = (min(cells, comb(p.N, p.d) * most_cells(p.d, min(t, updates))) for t in range(trials))
    cost = (cells * trials if p.neuron else sum(blocks)) * each_block
    cost += cells * (each_cell + 15 * trials) + (cells + trials * nodes) * (1 + common**2 // 10**5)
    cost += updates * (40 + 4 * nodes) * (200 + logarithm * (3 if p.rule.transfer is ARCTAN else 1))
    if cost > MOST_DAYS * 24 * HOUR * 10**6:
        raise InputError(f"verifying it would take more than {MOST_DAYS} days")
    return cost // 10**6


def in_words(seconds: int) -> str:
    """
    >>> in_words(200), in_words(4000), in_words(30_000)
    ('3 minutes', '66 minutes', '8 hours')
    """
    units = ("days", 24 * HOUR), ("hours", HOUR), ("minutes", 60)
    return next((f"{seconds // n} {unit}" for unit, n in units if seconds >= 2 * n), "a minute")


def tracked(items: Collection[T], name: str) -> Iterator[T]:
    """Go through `items`, with a line on standard error every few seconds."""
    last = monotonic()
    for done, item in enumerate(items):
        if monotonic() > last + 5:
            print(f"  {done:,} of {len(items):,} {name}", file=sys.stderr, flush=True)
            last = monotonic()
        yield item
