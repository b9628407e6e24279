"""Arb's balls as the enclosures of `paper.reals`, and the one loop that raises their precision.

Rational with rational is exact, and anything with a ball is a ball that holds the true value.
Overlapping balls answer False to every comparison, so all decisions go through `sign`.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import NamedTuple, TypeAlias, TypeVar

from flint import arb, ctx, fmpq

from exactdepth2 import limits
from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import ARITHMETIC, Arithmetic, Undecided

Real: TypeAlias = fmpq | arb
T = TypeVar("T")

ZERO = fmpq(0)
ONE = fmpq(1)

_lock = threading.RLock()


class _Turn(threading.local):
    """Arb has one precision for the whole process, so threads take turns with it."""

    callers_bits = 0
    """The precision as it was before this thread's turn, or 0 if it is not this thread's turn."""


_turn = _Turn()


def _forget_other_threads() -> None:
    """A forked child has only the thread that forked, so no other will ever give up its turn."""
    global _lock
    if not _turn.callers_bits:
        _lock = threading.RLock()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_forget_other_threads)


def settled(value: Real) -> Real:
    """The rational that a ball of radius 0 is; any other value unchanged."""
    if isinstance(value, arb) and value.is_exact() and value.is_finite():
        _, exponent = value.man_exp()
        if abs(exponent) <= limits.PRECISION:  # a huge power of two would abort the process
            return value.fmpq()
    return value


_BALLS = Arithmetic(fmpq, arb, settled)


@contextmanager
def on_balls() -> Iterator[None]:
    """Have this thread evaluate the paper's formulas with Arb."""
    before = ARITHMETIC.set(_BALLS)
    try:
        yield
    finally:
        ARITHMETIC.reset(before)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work on balls of `bits`. Only a thread's outermost call takes the lock."""
    outer = _turn.callers_bits
    with nullcontext() if outer else _lock, on_balls():
        before = ctx.prec
        try:
            _turn.callers_bits, ctx.prec = outer or before, bits
            yield
        finally:
            _turn.callers_bits, ctx.prec = outer, before


def out_of_turn(wait: Callable[[], T]) -> T:
    """Let other threads have the precision during `wait`, which may be waiting for one of them."""
    if not (callers_bits := _turn.callers_bits):
        return wait()
    bits, ctx.prec, _turn.callers_bits = ctx.prec, callers_bits, 0
    _lock.release()
    try:
        return wait()
    finally:
        _lock.acquire()
        ctx.prec, _turn.callers_bits = bits, callers_bits


class Attempt(NamedTuple):
    bits: int
    is_exact: bool = True
    """Unless so, the run takes its rule's shortcut, which leaves some questions open.

    Weights that could be rationals are then balls, and an exponentiated update rounds its ŷ.
    """

    @property
    def is_last(self) -> bool:
        return self.is_exact and self.bits >= limits.PRECISION


def bits_for(digits: int) -> int:
    """A precision that usually suffices for `digits` decimal places."""
    return digits * 10 // 3 + 64


def doubling(bits: int, is_exact: bool = True) -> Iterator[Attempt]:
    """From `bits` up to the limit."""
    while bits < limits.PRECISION:
        yield Attempt(bits, is_exact)
        bits *= 2
    yield Attempt(limits.PRECISION, is_exact)


def decide(question: Callable[[Attempt], T], attempts: int | Iterable[Attempt] = 30) -> T:
    """Ask until `question` no longer raises `Undecided`. An int is the decimal places wanted."""
    for attempt in doubling(bits_for(attempts)) if isinstance(attempts, int) else attempts:
        with suppress(Undecided), precision(attempt.bits):
            return question(attempt)
    raise LimitError(
        f"a value is still undecided at the limit of {limits.PRECISION:,} bits of precision; "
        "try other digits, a smaller rate or smaller numbers"
    )
