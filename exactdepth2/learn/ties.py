"""Exact ties, which no enclosure can prove: two enclosures of ln 2 do not subtract to exactly 0.

A `Formula` is a number that remembers what it was made from, so that equal terms cancel.

Say that a split leaves all of the comparator's weight u in one part of a block, whose volume goes
from 4 to 1. Its weight w stays, so D rises by u·ln(4w) − u·ln(w) and f by u·ln 4, and the slack of
(5) is 0 whatever w is. Terms in w cancel by its name, and logarithms of rationals by factoring.
The enclosures are asked first, so a wrong name cannot hide a difference that they can see.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from math import gcd
from typing import Any, TypeAlias

from exactdepth2.paper.reals import (
    Rational,
    Real,
    differ,
    exact,
    exp,
    is_rational,
    ln,
    ratio,
    total,
)


@dataclass(unsafe_hash=True, slots=True)
class _Atom:
    """A number that is known by its name."""

    name: Hashable
    value: Real = field(compare=False)
    definition: "Callable[[], Real] | Formula | None" = field(default=None, compare=False)
    is_from_rationals: bool = field(default=False, compare=False)
    """Whether it is made only of rationals and their logarithms."""


_Product: TypeAlias = frozenset[tuple[_Atom, int]]
"""Atoms, each with its power."""
_ONE: _Product = frozenset()
_LOGARITHM = "ln of a rational"


class Formula:
    """A sum of products of atoms, with rational coefficients.

    >>> w = named(ln(3), "w")
    >>> value(ln(6 * w) - ln(2 * w) - ln(named(ratio(3))))
    Fraction(0, 1)
    """

    __slots__ = ("terms",)

    def __init__(self, terms: dict[_Product, Rational]) -> None:
        self.terms = terms

    def __add__(self, other: Real) -> "Formula":
        terms = dict(self.terms)
        for product, coefficient in named(other).terms.items():
            if coefficient := coefficient + terms.pop(product, 0):
                terms[product] = coefficient
        return Formula(terms)

    def __mul__(self, other: Real) -> "Formula":
        if is_rational(other):
            return Formula({p: c * other for p, c in self.terms.items()} if other else {})
        terms: dict[_Product, Rational] = {}
        for (p, c), (q, e) in itertools.product(self.terms.items(), named(other).terms.items()):
            both = _times(p, q)
            terms[both] = terms.get(both, 0) + c * e
        return Formula({product: c for product, c in terms.items() if c})

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Formula":
        return Formula({product: -c for product, c in self.terms.items()})

    def __sub__(self, other: Real) -> "Formula":
        return self + -named(other)

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __truediv__(self, other: Real) -> Real:
        return self * ((ratio(1) if is_rational(other) else 1) / other)

    def __rtruediv__(self, other: Real) -> Real:
        if len(self.terms) != 1:
            return self._opaque("1/", lambda x: 1 / x) * other
        ((product, c),) = self.terms.items()
        return Formula({frozenset((atom, -n) for atom, n in product): 1 / c}) * other

    def exp(self) -> "Formula":
        return self._opaque("exp", exp)

    def log(self) -> "Formula":
        """The logarithm of a product of positive factors is taken apart."""
        product, c = next(iter(self.terms.items()), (_ONE, 0))
        if len(self.terms) != 1 or not all(x > 0 for x in (c, *(a.value for a, _ in product))):
            return self._opaque("ln", ln)
        name = _LOGARITHM, int(c.numerator), int(c.denominator)
        logs = (n * named(ln(atom.value), ("ln", atom.name)) for atom, n in product)
        return sum(logs, named(ln(c), name, is_from_rationals=True))

    def _opaque(self, operation: str, function: Callable[[Real], Real]) -> "Formula":
        return named(function(value(self)), (operation, frozenset(self.terms.items())))


def named(
    x: Real,
    name: Hashable = None,
    definition: Callable[[], Real] | None = None,
    is_from_rationals: bool = False,
) -> Formula:
    """x as a formula. Numbers of one name must be equal; one with no name equals only itself.

    A `definition` gives x again as a formula, and is called only when it may settle a tie.
    """
    if isinstance(x, Formula):
        return x
    if is_rational(x := exact(x)):
        return Formula({_ONE: ratio(1) * x} if x else {})
    atom = _Atom(name or object(), x, definition, is_from_rationals)
    return Formula({frozenset([(atom, 1)]): ratio(1)})


def value(x: Real) -> Real:
    """A formula's number: a rational if its terms can be shown to cancel to one."""
    if not isinstance(x, Formula):
        return x
    rough = _evaluate(x.terms.items())
    may_be_rational = all(atom.is_from_rationals for product in x.terms for atom, _ in product)
    if is_rational(rough) or (differ(rough, 0) and not may_be_rational):
        return rough
    logs: list[Any] = []
    others = []
    for term in named(_evaluate(x.terms.items(), _defined)).terms.items():
        match list(term[0]):
            case [(_Atom(name=(kind, p, q)), 1)] if kind == _LOGARITHM:
                logs.append((term, [(p, term[1]), (q, -term[1])]))
            case _:
                others.append(term)
    logarithmic = _evaluate(term for term, _ in logs)
    if differ(logarithmic, 0) or not _logarithms_cancel([n for _, pair in logs for n in pair]):
        return logarithmic + _evaluate(others)
    return _evaluate(others)


def _defined(atom: _Atom) -> Real:
    if callable(atom.definition):
        atom.definition = named(atom.definition())
    return atom.definition or Formula({frozenset([(atom, 1)]): ratio(1)})


def _evaluate(
    terms: Iterable[tuple[_Product, Rational]], of: Callable[[_Atom], Real] | None = None
) -> Real:
    result = ratio(0)
    for product, term in terms:
        for atom, n in product:
            factor = of(atom) if of else atom.value
            for _ in range(abs(n)):
                term = term * factor if n > 0 else term / factor
        result = result + term
    return result


def _times(first: _Product, second: _Product) -> _Product:
    if not (first and second):
        return first or second
    powers = dict(first)
    for atom, n in second:
        powers[atom] = powers.get(atom, 0) + n
    return frozenset(pair for pair in powers.items() if pair[1])


def _logarithms_cancel(waiting: list[tuple[int, Rational]]) -> bool:
    """Whether Σ c·ln n is exactly 0, over pairs (n, c).

    Logarithms of pairwise coprime integers are linearly independent, so split off common factors
    until the integers are coprime, and see if any is left.
    """
    coprime: list[tuple[int, Rational]] = []
    while waiting:
        n, c = waiting.pop()
        if n == 1 or c == 0:
            continue
        for i, (m, e) in enumerate(coprime):
            if (common := gcd(n, m)) != 1:
                del coprime[i]
                (n, j), (m, k) = _divided_out(n, common), _divided_out(m, common)
                waiting += [(n, c), (m, e), (common, j * c + k * e)]
                break
        else:
            coprime.append((n, c))
    return not coprime


def _divided_out(n: int, factor: int) -> tuple[int, int]:
    """n without the factor, and how often it went in. Squaring keeps a high power quick."""
    if n % factor:
        return n, 0
    n, pairs = _divided_out(n // factor, factor * factor)
    return (n, 2 * pairs + 1) if n % factor else (n // factor, 2 * pairs + 2)


def past_errors(errors: Iterable[Real], outputs: Iterable[Rational]) -> Real:
    """Σ (y − ŷ)·h over a block's past. It stays rational unless an irrational error met h ≠ 0."""
    return total(error * h for error, h in zip(errors, outputs, strict=False) if h)


def sum_is_zero(firing: Iterable[tuple[Rational, Real]]) -> bool:
    """Whether the z of Figure 2 or 3 is exactly 0, from each block's vol·h and `past_errors` e.

    z is a multiple of Σ vol·h·sinh(η·e). For rational e that is 0 just when the terms of each |e|
    cancel (Lindemann–Weierstrass).
    """
    terms: defaultdict[Rational, Rational] = defaultdict(int)
    for size, e in firing:
        if not is_rational(e):
            return False
        if e:
            terms[abs(e)] += size if e > 0 else -size
    return not any(terms.values())
