"""Real numbers as Arb's balls, or as rationals while they are known exactly.

Arithmetic on a `Real` needs no care: rational with rational is exact, and anything with a ball is
a ball that holds the true value. Comparison does, because overlapping balls answer False to every
question. So all decisions go through `sign`.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from exactdepth2 import limits
from exactdepth2.errors import LimitError

Real: TypeAlias = fmpq | arb
T = TypeVar("T")

ZERO = fmpq(0)
ONE = fmpq(1)

_precision_lock = threading.RLock()


class Undecided(Exception):
    """The balls are too wide to answer. Whoever chose the precision raises it and tries again."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`. Arb has one precision for the whole process, so threads take turns."""
    with _precision_lock:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def bits_for(digits: int) -> int:
    """A precision that usually suffices for `digits` decimal places."""
    return digits * 10 // 3 + 64


def precisions(start: int) -> Iterator[int]:
    """Double from `start`; the last is the cap."""
    while start < limits.PRECISION:
        yield start
        start *= 2
    yield limits.PRECISION


def out_of_precision() -> LimitError:
    return LimitError(
        f"a value is still undecided at the limit of {limits.PRECISION:,} bits of precision; "
        "try other digits, a smaller rate or smaller numbers"
    )


def decide(question: Callable[[], T], digits: int = 30) -> T:
    """Ask at rising precision until `question` no longer raises `Undecided`."""
    for bits in precisions(bits_for(digits)):
        try:
            with precision(bits):
                return question()
        except Undecided:
            continue
    raise out_of_precision()


def sign(value: Real) -> int:
    """-1, 0 or 1, with certainty; else `Undecided`."""
    if value > 0:
        return 1
    if value < 0:
        return -1
    if is_zero(value):
        return 0
    raise Undecided


def is_zero(value: Real) -> bool:
    """Whether `value` is known to be exactly 0. A ball around 0 is neither == 0 nor != 0."""
    return value == 0


def settled(value: Real) -> Real:
    """The rational that a ball of radius 0 is; any other value unchanged."""
    if isinstance(value, arb) and value.is_exact() and value.is_finite():
        _, exponent = value.man_exp()
        if abs(exponent) <= limits.PRECISION:  # a huge power of two would abort the process
            return value.fmpq()
    return value


def ln(value: Real) -> Real:
    return ZERO if value == 1 else arb(value).log()


def total(values: Iterable[Real]) -> Real:
    result: Real = ZERO
    for value in values:
        result = result + value
    return result


def least(first: Real, second: Real) -> Real:
    """The smaller of two. Python's `min` depends on their order when balls overlap."""
    if first <= second:
        return first
    if second <= first:
        return second
    return arb(first).min(arb(second))
