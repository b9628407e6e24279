"""Sums of logarithms that remember their terms, so that an exact tie can be proved."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, fmpq, fmpz

from exactdepth2.arithmetic.reals import ONE, ZERO, Real, ln, settled, total


class Term(NamedTuple):
    """coefficient·ln(atom), or coefficient·atom."""

    coefficient: fmpq
    atom: Real
    is_log: bool

    def evaluate(self) -> Real:
        return self.coefficient * (ln(self.atom) if self.is_log else self.atom)


@dataclass(frozen=True, slots=True)
class LogSum:
    """A real number as a sum of terms. Two balls are one atom only if they are one object.

    >>> (LogSum.logs([(fmpq(2), fmpq(6))]) - LogSum.logs([(ONE, fmpq(4)), (ONE, fmpq(9))])).value()
    0
    """

    ball: Real = ZERO
    parts: tuple[tuple[fmpq, tuple[Term, ...]], ...] = ()
    """Groups of terms, each with a common multiplier, so that arithmetic need not visit terms."""
    is_rational: bool = True
    """Whether every atom is."""

    @classmethod
    def logs(cls, pairs: Iterable[tuple[fmpq, Real]]) -> "LogSum":
        """Σ coefficient·ln(atom)."""
        return cls._of(tuple([Term(coefficient, atom, True) for coefficient, atom in pairs]))

    @classmethod
    def plain(cls, atom: Real, coefficient: fmpq = ONE) -> "LogSum":
        return cls._of((Term(coefficient, atom, False),))

    @classmethod
    def _of(cls, terms: tuple[Term, ...]) -> "LogSum":
        is_rational = all(isinstance(settled(term.atom), fmpq) for term in terms)
        return cls(total([term.evaluate() for term in terms]), ((ONE, terms),), is_rational)

    def __add__(self, other: "LogSum") -> "LogSum":
        is_rational = self.is_rational and other.is_rational
        return LogSum(self.ball + other.ball, self.parts + other.parts, is_rational)

    def __sub__(self, other: "LogSum") -> "LogSum":
        return LogSum() if other is self else self + other / -ONE

    def __truediv__(self, divisor: fmpq) -> "LogSum":
        parts = tuple([(multiplier / divisor, terms) for multiplier, terms in self.parts])
        return LogSum(self.ball / divisor, parts, self.is_rational)

    def value(self) -> Real:
        """The sum, as a rational if its terms can be shown to cancel to one."""
        if isinstance(self.ball, fmpq) or not (self.is_rational or self.ball.contains(0)):
            return self.ball
        terms = self._collected()
        logs = [term for term in terms if term.is_log]
        logarithmic = total(term.evaluate() for term in logs)
        if arb(logarithmic).contains(0) and _cancel(logs):
            logarithmic = ZERO
        return logarithmic + total(term.evaluate() for term in terms if not term.is_log)

    def _collected(self) -> list[Term]:
        groups: dict[int, tuple[fmpq, tuple[Term, ...]]] = {}
        for multiplier, terms in self.parts:
            groups[id(terms)] = (multiplier + groups.get(id(terms), (ZERO,))[0], terms)
        collected: dict[Hashable, Term] = {}
        for multiplier, terms in groups.values():
            for coefficient, given, is_log in terms if multiplier else ():
                atom = settled(given)
                key = (is_log, id(atom) if isinstance(atom, arb) else (int(atom.p), int(atom.q)))
                before = collected[key].coefficient if key in collected else ZERO
                collected[key] = Term(before + multiplier * coefficient, atom, is_log)
        return [term for term in collected.values() if term.coefficient]


def _cancel(logs: Sequence[Term]) -> bool:
    """Whether Σ c·ln q is exactly 0, for rational q.

    Logarithms of pairwise coprime integers are linearly independent, so split off common factors
    until the integers are coprime, and see if any is left.
    """
    waiting: list[tuple[fmpz, fmpq]] = []
    for coefficient, atom, _ in logs:
        if isinstance(atom, arb):
            return False
        waiting += [(atom.p, coefficient), (atom.q, -coefficient)]
    coprime: list[tuple[fmpz, fmpq]] = []
    while waiting:
        n, c = waiting.pop()
        if n == 1 or c == 0:
            continue
        for i, (m, e) in enumerate(coprime):
            if (common := n.gcd(m)) != 1:
                del coprime[i]
                waiting += [(n // common, c), (m // common, e), (common, c + e)]
                break
        else:
            coprime.append((n, c))
    return not coprime
