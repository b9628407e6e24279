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
    p, evidence, trials, updates = case.p, case.evidence, len(case.examples), _updates(case)
    cells = evidence.integer_weights.cells if evidence.integer_weights else p.N
    digits, volume_digits = first_digits(case), _length(p.C * p.P**p.d) * (p.d + 1)
    logarithm = 60 + digits**3 // 60_000

    each_block = 90 + (digits**2 + volume_digits**2) // 2_000
    if p.neuron:
        learning = cells * trials * (each_block + (0 if p.rule.delta else 2 * logarithm))
    else:
        most = (comb(p.N, p.d) * most_cells(p.d, min(t, updates)) for t in range(trials))
        learning = sum(min(cells, blocks) for blocks in most) * each_block
    measuring = 40 * 5**p.d * (1 + volume_digits**2 // 100_000)
    pricing = 5 * trials + sum(map(len, evidence.proof.conflicts)) // 4
    terms = 40 + 4 * len(evidence.comparator + evidence.witness)
    judging = terms * (trials * 50 + updates * logarithm * (3 if p.rule.transfer is ARCTAN else 1))

    cost = (learning + cells * (measuring + pricing) + judging) // 10**6
    if cost > MOST_DAYS * 24 * HOUR:
        raise InputError(f"verifying it would take more than {MOST_DAYS} days")
    return int(cost)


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
