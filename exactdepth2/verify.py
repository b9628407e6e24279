"""Confirm a certificate of exactdepth2: `python3 -I -S verify.py [FOLDER]`.

A certificate holds a report on the learners of Auer, Kwek, Maass and Warmuth, "Learning of Depth
Two Neural Networks with Constant Fan-in at the Hidden Nodes" (COLT 1996), with the evidence that
took a search to find. This program tests the evidence, works the report out again, and compares.
It shares no code with the program that wrote the report. The exit status is 0 for confirmed,
1 for rejected, 2 for a file that is damaged or past a limit, and 3 for undecided.
"""

from __future__ import annotations

import json
import re
import reprlib
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal, Overflow
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import accumulate, combinations, count, islice, pairwise, product
from math import ceil, comb, floor, gcd, isqrt, lcm
from operator import mul
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

Vector: TypeAlias = tuple[int, ...]
Corner: TypeAlias = tuple[Vector, int]  # a multiple of (1, c), and a bit for each plane it is on
Rational: TypeAlias = int | Fraction
Number: TypeAlias = "Fraction | Span"
Operand: TypeAlias = "int | Fraction | Span"
Sides: TypeAlias = "tuple[Number, Number]"
Block: TypeAlias = tuple[Vector, bytes]  # a projection, and the outputs on the points
Outputs: TypeAlias = Sequence[Sequence[Rational]]  # on each point, those of all the experts
Shares: TypeAlias = list[Fraction]  # each expert's part of the first weights
Trials: TypeAlias = list[tuple[int, Fraction]]  # the number of each trial's point, and its label
ZERO, ONE, HALF = Fraction(0), Fraction(1), Fraction(1, 2)


class Rejected(Exception):
    """A statement is false, or its evidence does not prove it."""


class Unreadable(Exception):
    """The file is damaged, or past a limit."""


class Unsettled(Exception):
    """This program cannot decide. With no message, more digits may help."""


def require(condition: object, complaint: str, kind: type[Exception] = Rejected) -> None:
    if not condition:
        raise kind(complaint)


# Numbers. A number is a Fraction, which is exact, or a Span, which is certain.

DOWN = Context(rounding=ROUND_FLOOR, Emin=MIN_EMIN, Emax=MAX_EMAX)
UP = Context(rounding=ROUND_CEILING, Emin=MIN_EMIN, Emax=MAX_EMAX)


class Span:
    """A real number from `lo` to `hi`.

    So that `vanishes` can prove a tie, it remembers if it is a sum of rational multiples of other
    numbers, its `parts`, or the logarithm of the rational `log_of`.
    """

    log_of: Rational | None = None

    def __init__(self, lo: Decimal, hi: Decimal, *parts: tuple[Rational, Operand]) -> None:
        self.lo, self.hi, self.parts = lo, hi, parts

    def __add__(self, other: Operand) -> Span:
        if other == 0:
            return self
        y = span(other)
        return Span(DOWN.add(self.lo, y.lo), UP.add(self.hi, y.hi), (1, self), (1, other))

    def __mul__(self, other: Operand) -> Number:
        if other == 0:
            return ZERO
        y = span(other)
        if self.lo >= 0 and y.lo >= 0:
            lo, hi = DOWN.multiply(self.lo, y.lo), UP.multiply(self.hi, y.hi)
        else:
            ends = list(product((self.lo, self.hi), (y.lo, y.hi)))
            lo = min(DOWN.multiply(*pair) for pair in ends)
            hi = max(UP.multiply(*pair) for pair in ends)
        return Span(lo, hi) if isinstance(other, Span) else Span(lo, hi, (other, self))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Span:
        return Span(self.hi.copy_negate(), self.lo.copy_negate(), (-1, self))

    def __sub__(self, other: Operand) -> Number:
        return ZERO if other is self else self + -other

    def __rsub__(self, other: Operand) -> Span:
        return -self + other

    def __truediv__(self, other: Operand) -> Number:
        return self * (ONE / other)

    def __rtruediv__(self, other: Operand) -> Number:
        if self.lo <= 0 <= self.hi:
            raise Unsettled
        return Span(DOWN.divide(1, self.hi), UP.divide(1, self.lo)) * other


def span(x: Operand) -> Span:
    if isinstance(x, Span):
        return x
    return Span(DOWN.divide(x.numerator, x.denominator), UP.divide(x.numerator, x.denominator))


def use_digits(digits: int) -> None:
    DOWN.prec = UP.prec = digits
    ln.cache_clear()
    loss.cache_clear()


def exp(x: Number) -> Number:
    """Decimal's exp and ln round to nearest, so the truth is within one step of what they give."""
    if x == 0:
        return ONE
    x = span(x)
    width = UP.subtract(x.hi, x.lo)
    if width >= 1:
        raise Unsettled
    near = DOWN.exp(x.lo)
    hi = UP.divide(UP.next_plus(near), DOWN.subtract(1, width))  # exp(w) ≤ 1/(1 − w)
    return Span(max(DOWN.next_minus(near), Decimal(0)), hi)


@lru_cache(4096)
def ln(x: Operand) -> Number:
    if x == 1:
        return ZERO
    lo, hi = DOWN.plus(span(x).lo), span(x).hi
    if lo <= 0:
        raise Unsettled
    near = DOWN.ln(lo)
    rise = UP.divide(UP.subtract(hi, lo), lo)  # ln(hi/lo) ≤ hi/lo − 1
    result = Span(DOWN.next_minus(near) if near else near, UP.add(UP.next_plus(near), rise))
    result.log_of = None if isinstance(x, Span) else x
    return result


def series(term: Number, x: Number, ratio: Callable[[int], Fraction]) -> Number:
    """Sum terms, each −x²·ratio(k) times the last. The first one omitted must bound the rest."""
    total: Number = ZERO
    for k in count(1):
        size = max(span(term).lo.copy_abs(), span(term).hi.copy_abs())
        if not size or size.adjusted() < -DOWN.prec:
            break
        total, term = total + term, term * x * x * -ratio(k)
    return total + Span(size.copy_negate(), size) if size else total


def cos(x: Number) -> Number:
    return series(ONE, x, lambda k: Fraction(1, (2 * k - 1) * 2 * k))


def arctan(x: Number) -> Number:
    for _ in range(4):  # each halves the angle
        x = x / (1 + exp(ln(1 + x * x) / 2))
    return 16 * series(x, x, lambda k: Fraction(2 * k - 1, 2 * k + 1))


def terms(x: Operand) -> dict[Span | None, Rational]:
    """x as rational multiples of Spans that have no parts, and of 1, which is keyed by None."""
    found: dict[Span | None, Rational] = defaultdict(int)
    waiting: list[tuple[Rational, Operand]] = [(1, x)]
    while waiting:
        factor, y = waiting.pop()
        if not isinstance(y, Span):
            found[None] += factor * y
        elif y.parts:
            waiting += [(factor * inner, part) for inner, part in y.parts]
        else:
            found[y] += factor
    return {y: factor for y, factor in found.items() if factor}


def vanishes(x: Number) -> bool:
    """Whether x is provably 0: all its terms cancel, once logarithms share no factor."""
    waiting: list[tuple[int, Rational]] = []
    for y, factor in terms(x).items():
        if y is None or y.log_of is None:
            return False
        waiting += [(y.log_of.numerator, factor), (y.log_of.denominator, -factor)]
    coprime: dict[int, Rational] = {}
    while waiting:
        n, factor = waiting.pop()
        if m := next((m for m in coprime if gcd(m, n) > 1), None):
            common, other = gcd(m, n), coprime.pop(m)
            waiting += [(n // common, factor), (m // common, other), (common, factor + other)]
        elif n > 1 and factor:
            coprime[n] = factor
    return not coprime


def at_least(x: Number, y: Operand) -> bool:
    gap = span(x - y)
    if gap.lo < 0 <= gap.hi and not vanishes(gap):
        raise Unsettled
    return gap.hi >= 0


def smaller(x: Number, y: Number) -> Number:
    gap = span(x - y)
    if gap.lo < 0 < gap.hi:
        return Span(min(span(x).lo, span(y).lo), min(span(x).hi, span(y).hi))
    return y if gap.lo >= 0 else x


def nearest(x: Number, places: int, over: Number = ONE) -> int:
    """x/over in units of 10^−places, rounded to nearest, with ties to even."""
    scaled: Number = x * 10**places / over
    if not isinstance(scaled, Span):
        return round(scaled)
    lo, hi = round(scaled.lo), round(scaled.hi)
    tie = Fraction(lo + hi, 2)
    if lo == hi or (hi == lo + 1 and vanishes(x * 10**places - tie * over)):
        return round(tie)
    raise Unsettled


def figure(x: Number, places: int, over: Number = ONE) -> str:
    return format(Decimal(f"{nearest(x, places, over)}e-{places}"), "f")


# Rules: the transfers, their losses, and the constants of inequality (1).

SLOPES = {"logistic": Fraction(1, 4), "identity": ONE, "tanh": ONE, "arctan": ONE}


def phi(transfer: str, z: Number) -> Number:
    if transfer == "threshold":
        return ONE if at_least(z, 1) else ZERO
    if transfer == "logistic":
        return 1 / (1 + exp(-z))
    if transfer == "tanh":
        return 2 * phi("logistic", 2 * z) - 1
    return arctan(z) if transfer == "arctan" else z


def phi_inverse(transfer: str, y: Number) -> Number:
    if transfer == "arctan":  # the sine over the cosine
        return series(y, y, lambda k: Fraction(1, 2 * k * (2 * k + 1))) / cos(y)
    if transfer == "tanh":
        return ln((1 + y) / (1 - y)) / 2
    return ln(y / (1 - y)) if transfer == "logistic" else y


def x_ln_x(x: Number) -> Number:
    return ZERO if x == 0 else x * ln(x)


@lru_cache(4096)
def loss(transfer: str, y: Fraction, z: Number) -> Number:
    """L(y, φ(z)). For tanh and arctan it is the integral of φ − y, from φ⁻¹(y) to z."""
    if transfer == "threshold" or (z == 0 and phi(transfer, z) == y):
        return ZERO if phi(transfer, z) == y else ONE
    if transfer == "identity":
        return (y - z) * (y - z)
    if transfer == "tanh":
        return loss("logistic", (1 + y) / 2, 2 * z)
    if transfer == "arctan":
        return z * (arctan(z) - y) - ln(1 + z * z) / 2 - ln(cos(y))
    if span(z).lo > 0:  # the same loss, with a small exponential
        y, z = 1 - y, -z
    return ln(1 + exp(z)) - y * z + x_ln_x(y) + x_ln_x(1 - y)


class Setup:
    """The settings in the paper's letters, and what follows from them. For one neuron d is 0."""

    def __init__(self, transfer: str, profile: str, U: Fraction, rate: Fraction, **more: Any):
        self.transfer, self.printed, self.U, self.rate = transfer, profile == "printed", U, rate
        self.N, self.d, self.P, self.C = (int(more.get(letter) or 0) for letter in "NdPC")
        self.monotone: bool = more.get("monotone", False)
        self.delta: Fraction = more.get("delta") or ONE
        self.winnow = transfer == "threshold"
        self.normalised = not (self.winnow and (self.printed or self.monotone))
        self.steepness = 2 if transfer == "identity" else 1  # the loss's slope in z, over ŷ − y
        self.constants = (more["a"], more["b"]) if more.get("a") else self.known_constants()
        self.papers_C: int = (8 * self.P * self.d) ** (3 * self.d)
        self.box: int = (2 * self.C + 1) ** (self.d + 1)

    def usual_rate(self) -> Fraction:
        if self.winnow:
            return 1 + self.delta / (self.U if self.normalised else 2)
        if self.transfer == "identity":
            return (4 if self.printed else 1) / (3 * self.U)
        return 4 / self.U**2 if self.printed else 1 / (4 * SLOPES[self.transfer] * self.U)

    def known_constants(self) -> tuple[Fraction, Fraction] | None:
        """The a and b that are printed or proved for this rule at this rate, if any are."""
        U, delta, usual = self.U, self.delta, self.rate == self.usual_rate()
        if self.printed and usual and not self.monotone:
            table = {"logistic": (3 / U**2, 4 / U**2), "identity": (2 / (3 * U**2), 1 / U**2)}
            return table.get(self.transfer, (delta**2 / 8, U * delta / 2))
        if not self.winnow:
            a, gain = self.rate / U / self.steepness, self.rate * SLOPES[self.transfer] * U
            return (a, a / (1 - gain)) if gain < 1 else None
        if not usual or 1 + delta > U:
            return None
        if self.monotone:
            return delta**2 / 4, U * delta / 2
        return delta**2 / (2 * U**2), 2 * delta / U

    def separated(self, sums: Iterable[Fraction]) -> bool:
        return not self.winnow or all(abs(z - 1) >= self.delta for z in sums)

    def separated_ends(self, reach: Fraction) -> list[Fraction]:
        """The ends of the ranges of Winnow's separated sums, if none passes `reach` in size."""
        ends = [ZERO if self.monotone else -reach, min(reach, 1 - self.delta)]
        return [*ends, 1 + self.delta, reach] if reach >= 1 + self.delta else ends

    def allows(self, network: list[Unit]) -> bool:
        signed = all(unit.output >= 0 or not self.monotone for unit in network)
        return signed and sum(abs(unit.output) for unit in network) <= self.U

    def has_blocks_for(self, network: list[Unit]) -> bool:
        biased = any(unit.weights[0] > 0 for unit in network if unit.weights)
        return self.allows(network) and not (biased and self.C == 0)

    def budget(self, share: Fraction) -> Number:
        """The most progress that a run can make, if no expert's share is less than this."""
        log = ln((1 if self.monotone else 2) / share)
        return log if self.normalised else self.U * (log if at_least(log, 1) else ONE)

    def loss_bounds(self) -> dict[str, tuple[Fraction, Number]]:
        """The multiple of L_opt and the overhead, for each bound whose premises are met."""
        U, N, d, P, C = self.U, self.N, self.d, self.P, self.C
        if not self.constants or (d and (C == 0 or (self.printed and self.papers_C != C))):
            return {}
        a, b = self.constants
        per_log = (1 if self.normalised else U) / a
        if not d:
            overhead = self.budget(ONE / N) / a if self.monotone else per_log * ln(2 * N)
            return {"neuron-bound": (b / a, overhead)}
        multiple, factor = b / a, 2 * per_log
        if self.rate == self.usual_rate() and self.constants == self.known_constants():
            if not self.normalised:
                multiple, factor = 4 * U / self.delta, 64 * U / self.delta**2
            elif self.printed:
                factor = (3 if self.transfer == "logistic" else 12) * U**2
        bounds = {"theorem-3.2": (multiple, factor * d**2 * ln(16 * d * N * P))}
        if self.papers_C <= C:
            bounds["volume-bound"] = b / a, per_log * (d + 1) * ln((d + 1) * N * P * (2 * C + 1))
        return bounds


class Unit(NamedTuple):
    """A hidden node with its output weight. With no `weights`, it is one input of a neuron."""

    inputs: Sequence[int]
    weights: Sequence[int]
    output: Fraction

    def h(self, x: Sequence[Rational]) -> Rational:
        if not self.weights:
            return x[self.inputs[0]]
        total = sum(map(mul, self.weights, [1, *(x[i] for i in self.inputs)]))
        return 1 if total >= HALF else 0


# Reading. Nothing is taken on trust, and nothing here takes long.

MOST_BYTES, MOST_DIGITS, MOST_BRANCHES = 20_000_000, 20_000, 1_000_000
BRIEFLY = reprlib.Repr()  # shows the file's own text: short, and harmless to a terminal
BRIEFLY.maxstring, BRIEFLY.maxlevel = 100, 1
quoted = BRIEFLY.repr


def peek(value: Any, *path: str) -> Any:
    """What is stated there, or None."""
    return reduce(lambda v, key: v.get(key) if isinstance(v, dict) else None, path, value)


def require_keys(value: Any, keys: Iterable[str], where: str) -> None:
    require(isinstance(value, dict), f"{where} must be an object", Unreadable)
    for key in sorted(value.keys() ^ keys):
        raise Unreadable(f"{where} {'cannot' if key in value else 'must'} have {quoted(key)}")


def shaped(value: Any, shape: Any, where: str) -> Any:
    """Read a value. Its shape is a dict or list of shapes, a tuple of choices, or a type."""
    if isinstance(shape, dict):
        require_keys(value, shape, where)
        return SimpleNamespace(**{k: shaped(value[k], shape[k], f"{where}.{k}") for k in shape})
    if isinstance(shape, list):
        require(isinstance(value, list), f"{where} must be a list", Unreadable)
        return [shaped(item, shape[0], f"{where}.{i}") for i, item in enumerate(value)]
    if isinstance(shape, tuple):
        choices = [quoted(choice) for choice in shape]
        require(quoted(value) in choices, f"{where} must be {' or '.join(choices)}", Unreadable)
    elif shape is not object and not (shape is int and type(value) is int):
        form = "-?[0-9]+" if shape is int else "-?[0-9]+(/[1-9][0-9]*)?"
        fits = isinstance(value, str) and len(value) <= MOST_DIGITS and re.fullmatch(form, value)
        kind = "an integer" if shape is int else 'a rational such as "-5/4",'
        require(fits, f"{where} must be {kind} of up to {MOST_DIGITS:,} characters", Unreadable)
        return shape(*(int(Decimal(n)) for n in value.split("/")))  # int(n) has a limit of its own
    return value


def read_setup(given: Any) -> Setup:
    shape: dict[str, Any] = {"model": ("depth2", "neuron"), "transfer": (*SLOPES, "threshold")}
    shape |= {"profile": ("corrected", "printed"), "monotone": (False,), "N": int, "digits": int}
    shape |= dict.fromkeys(["U", "rate", "scale"] if "scale" in given else ["U", "rate"], Fraction)
    shape |= dict.fromkeys("dPC", int if given.get("model") == "depth2" else (None,))
    shape |= dict.fromkeys("ab", (None,) if given.get("a") is None else Fraction)
    winnow = given.get("transfer") == "threshold"
    shape |= {"delta": Fraction, "monotone": (False, True)} if winnow else {"delta": (None,)}
    s = shaped(given, shape, "settings")
    require(s.N > 0 and s.U > 0 and s.rate > 0, "N, U and the rate must be positive")
    require(s.a is None or (s.a > 0 and s.b > 0), "a and b must be positive")
    require(not winnow or 0 < s.delta <= 1 < s.rate, "Winnow needs 0 < δ ≤ 1 and α > 1")
    require(s.profile != "printed" or s.transfer not in ("tanh", "arctan"), "that is not printed")
    if s.model == "depth2":
        require(s.d <= 7, "d is over the limit of 7", Unreadable)
        require(1 <= s.d <= s.N and s.P >= 1 and s.C >= 0, "1 ≤ d ≤ N, P ≥ 1 or C ≥ 0 is false")
    setup = Setup(**vars(s))
    require(s.a or not setup.constants, "settings.a is stated as null, but it is known")
    return setup


class Dossier:
    """What the certificate of a check gives. `brackets` has the prefixes', then the table's."""

    def __init__(self, top: Any) -> None:
        self.setup = setup = read_setup(top["report"]["settings"])
        bracket = {"network": object, "lower": Fraction, "dual": [Fraction], "conflicts": [[[int]]]}
        more = {"prefixes": [bracket | {"trials": int}]} if top["version"] > 1 else {}
        self.read_table(shaped(top["xs"], [[Fraction]], "xs"), shaped(top["ys"], [Fraction], "ys"))
        whole = shaped(top["witnesses"], bracket | more | {"cells": [[[int]]]}, "witnesses")
        whole.trials = len(self.table)
        self.brackets = [*getattr(whole, "prefixes", []), whole]
        lengths = [0, *(given.trials for given in self.brackets)]
        require(all(s < t for s, t in pairwise(lengths)), "the prefixes' trials must rise below T")
        for given in self.brackets:
            given.network = self.read_network(given.network, "a witness")
            points = range(1 + max(point for point, _ in self.table[: given.trials]))
            require(len(given.dual) == len(points), "a dual must have one entry for each point")
            named = all(len(p) == 2 and p[0] in points for c in given.conflicts for p in c)
            require(named and (setup.winnow or not given.conflicts), "a conflict proves nothing")
        self.comparator = self.read_network(top["report"].get("comparator"), "the comparator")
        self.vectors: list[list[list[int]]] = whole.cells
        projections = comb(setup.N, setup.d) if setup.d else 0
        require(len(self.vectors) == projections, "cells must have one list for each projection")
        sizes = [len(c) for own in self.vectors for c in own]
        require(set(sizes) <= {setup.d + 1}, "a cell's vector must have d + 1 entries")
        require(len(sizes) * len(self.table) <= 10**11, "it needs days of work", Unreadable)
        # A trial widens the weights' intervals by up to this factor. So a run loses `drift` digits.
        widening = 1 + 2 * setup.rate * SLOPES.get(setup.transfer, 0) * setup.U
        self.drift = len(self.table) * int(Context().log10(span(widening).hi) * 100) // 100
        require(self.drift <= MOST_DIGITS, f"it needs over {MOST_DIGITS:,} digits", Unreadable)

    def read_table(self, xs: list[list[Fraction]], ys: list[Fraction]) -> None:
        setup, inputs = self.setup, {v for x in xs for v in x}
        fits = 0 < len(xs) == len(ys) and all(len(x) == setup.N for x in xs)
        require(fits, "the table must have rows of N inputs, and a label for each", Unreadable)
        least, most = (-setup.P, setup.P) if setup.d else (0, 1)
        for v in inputs:
            whole = v.denominator == 1 or not (setup.d or setup.winnow)
            require(whole and least <= v <= most, "an input is outside the range of the settings")
        for y in set(ys):
            allowed = {"logistic": 0 <= y <= 1, "tanh": abs(y) <= 1, "threshold": y in (0, 1)}
            require(allowed.get(setup.transfer, True), "a label is outside the transfer's range")
        patterns = [tuple(v.numerator if v.denominator == 1 else v for v in x) for x in xs]
        numbers = {x: i for i, x in enumerate(dict.fromkeys(patterns))}
        self.points = list(numbers)
        self.table: Trials = [(numbers[x], y) for x, y in zip(patterns, ys, strict=True)]

    def read_network(self, value: Any, name: str) -> list[Unit]:
        N, d = self.setup.N, self.setup.d
        head = {"format": ("exactdepth2.network",), "version": (1,)}
        if d:
            shape = {**head, "nodes": [{"inputs": [int], "weights": [int], "output": Fraction}]}
            network = [Unit(**vars(node)) for node in shaped(value, shape, name).nodes]
        else:
            outputs = shaped(value, {**head, "weights": [Fraction]}, name).weights
            require(len(outputs) == N, f"{name} must have N weights")
            network = [Unit([i], [], output) for i, output in enumerate(outputs)]
        for inputs, weights, _ in network if d else []:
            ascend = all(i < j for i, j in pairwise([-1, *inputs, N]))
            require(ascend and len(weights) - 1 == len(inputs) <= d, f"{name} has an unfit node")
        return network

    def sums(self, network: list[Unit]) -> tuple[Fraction, ...]:
        """The network's z on each trial."""
        by_point = [sum((unit.output * unit.h(x) for unit in network), ZERO) for x in self.points]
        return tuple(by_point[point] for point, _ in self.table)


def read(content: bytes) -> tuple[Any, Dossier | None]:
    """The certificate as JSON, and what it gives if it is of a check and not of the errata."""

    def once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "a key appears twice in one object", Unreadable)
        return dict(pairs)

    whole = partial(shaped, shape=int, where="each number")
    require(len(content) <= MOST_BYTES, f"it is over {MOST_BYTES:,} bytes", Unreadable)
    try:
        top = json.loads(content, object_pairs_hook=once, parse_int=whole)
    except (ValueError, RecursionError):
        raise Unreadable("it is not JSON, or is nested too deeply") from None
    for common in accumulate({whole(n.decode()) for n in re.findall(rb'/(\d+)"', content)}, lcm):
        require(common.bit_length() < MOST_DIGITS * 3.4, "a denominator is too long", Unreadable)
    shaped(peek(top, "format"), ("exactdepth2.certificate",), "format")
    shaped(peek(top, "version"), (1, 2), "version")
    kinds = ("exactdepth2.check", "exactdepth2.errata")
    is_check = shaped(peek(top, "report", "format"), kinds, "report.format") == kinds[0]
    places = peek(top, "report", "settings", "digits")
    require(type(places) is int and 0 <= places <= 1000, "digits must be 0 to 1,000", Unreadable)
    more = ["xs", "ys", "witnesses", "own"] if top["version"] > 1 else ["xs", "ys", "witnesses"]
    require_keys(top, ["format", "version", "report", *(more if is_check else [])], "the file")
    return top, Dossier(top) if is_check else None


# Cells. No box is split: each cell is known by its integer vector, and is measured by itself.


def combined(a: int, v: Vector, b: int, w: Vector) -> Vector:
    """a·v − b·w, in lowest terms."""
    entries = [a * p - b * q for p, q in zip(v, w, strict=True)]
    divisor = gcd(*entries) or 1
    return tuple([entry // divisor for entry in entries])


def regions(normals: Iterable[Vector]) -> Iterator[None]:
    """Yield once for each region that these planes through the origin make.

    By Zaslavsky's recursion, a plane adds as many regions as the earlier ones make inside it.
    """
    planes = list({max(v, tuple([-c for c in v])) for v in normals if any(v)})
    yield None
    for i, plane in enumerate(planes):
        j = next(j for j, c in enumerate(plane) if c)
        yield from regions(combined(plane[j], p, p[j], plane) for p in planes[:i])


def clip(corners: list[Corner], plane: Vector, bit: int) -> list[Corner]:
    """The corners of a polytope's part where plane·(1, c) ≥ 0; none, if that has no volume."""
    sides = [(v, on, sum(map(mul, plane, v))) for v, on in corners]
    inside = [side for side in sides if side[2] > 0]
    if not inside:
        return []
    kept = [(v, on if height else on | bit) for v, on, height in sides if height >= 0]
    for w, also_on, depth in (side for side in sides if side[2] < 0):
        for v, on, height in inside:
            shared = on & also_on
            enough = shared.bit_count() >= len(plane) - 2
            # Two corners are the ends of an edge if no third is on all the planes that they share.
            if enough and [shared & other for _, other in corners].count(shared) == 2:
                kept.append((combined(height, w, depth, v), shared | bit))
    return kept


def volume(corners: list[Corner], planes: list[Vector]) -> Fraction:
    """Lasserre's recursion: a face is the pyramids from one corner over its other facets.

    A face is a set of corners, as bits. It is measured in the coordinates that remain when each
    of its planes has eliminated the first one that it can, so no square root is needed.
    """
    corners = sorted(corners, key=lambda corner: -corner[1].bit_count())  # for fewer pyramids
    known = {(1 << i, 0): ONE for i in range(len(corners))}

    def measure(face: int, dimension: int, walls: Iterable[tuple[int, Vector]]) -> Fraction:
        if (face, dimension) not in known:
            facets = dict(walls)
            top = face & -face
            apex, total = corners[top.bit_length() - 1][0], ZERO
            for facet, p in (wall for wall in facets.items() if not wall[0] & top):
                j = next(j for j in range(1, len(p)) if p[j])
                inner = (
                    (facet & other, combined(p[j], q, q[j], p))
                    for other, q in facets.items()
                    if facet & other != facet and (facet & other).bit_count() >= dimension - 1
                )
                height = Fraction(abs(sum(map(mul, p, apex))), abs(p[j]) * apex[0] * dimension)
                total += height * measure(facet, dimension - 1, inner)
            known[face, dimension] = total
        return known[face, dimension]

    faces = [sum((c[1] >> k & 1) << i for i, c in enumerate(corners)) for k in range(len(planes))]
    dimension = len(planes[0]) - 1
    walls = [(f, p) for f, p in zip(faces, planes, strict=True) if f.bit_count() >= dimension]
    return measure(2 ** len(corners) - 1, dimension, walls) if corners else ZERO


def cells_of(vectors: list[list[int]], points: list[Vector], C: int) -> dict[bytes, Fraction]:
    """Each cell's outputs on the points (1, x), and its volume, which can be 0 only if C is."""
    n, distinct = len(points[0]), {x: i for i, x in enumerate(dict.fromkeys(points))}
    labels = {sum(1 << i for x, i in distinct.items() if sum(map(mul, c, x)) > 0) for c in vectors}
    require(len(labels) == len(vectors), "two vectors are in one cell")
    counted = islice(regions(distinct), len(labels) + 1)
    require(len(list(counted)) == len(labels), "there are more cells than vectors")

    width, signs = 2 * C + 1, (1, -1)
    walls = [(width, *(-2 * s if j == i else 0 for j in range(n))) for i in range(n) for s in signs]
    ends = [(2, *c) for c in product((width, -width), repeat=n)]
    box = [(v, sum((sum(map(mul, p, v)) == 0) << k for k, p in enumerate(walls))) for v in ends]
    cells, places = {}, [distinct[x] for x in points]
    for label in labels:
        planes, corners = list(walls), box
        for x, i in distinct.items():
            # No cell is missing, so a cell has a facet just where it has a neighbour.
            if label ^ (1 << i) in labels:
                side = 1 if label >> i & 1 else -1
                planes.append((-side, *(2 * side * v for v in x)))
                corners = clip(corners, planes[-1], 1 << (len(planes) - 1))
        cells[bytes([label >> i & 1 for i in places])] = volume(corners, planes)
    return cells


# The run. The parts of a split block inherit its weight per unit of volume, so Figure 3 predicts
# just as Figure 2 does on the final cells, with their shares as first weights.


class Round(NamedTuple):
    """One trial. The update multiplies W± by exp(±error·h·η), or for Winnow by α^(±error·h)."""

    y: Fraction
    z: Number
    error: Number  # y − ŷ
    before: Number  # the sum of the weights, which start at a sum of 1 and are never rescaled
    after: Number
    reach: Fraction  # the largest sum that a network of norm U can have on this trial


def weight_of(weights: list[Number]) -> Number:
    """Their sum, without the cost of remembering its parts."""
    if spans := [w for w in weights if isinstance(w, Span)]:  # then any other weight is 0
        return Span(reduce(DOWN.add, [w.lo for w in spans]), reduce(UP.add, [w.hi for w in spans]))
    return sum(weights, ZERO)


def learn(setup: Setup, hs: Outputs, shares: Shares, table: Trials, exactly: bool) -> list[Round]:
    """Figure 2. Winnow's weights are rational, and stay so if `exactly`, which is slower."""

    def balanced(point: int) -> bool:
        """Whether z is 0 by symmetry: as much fires with each exponent as with its negative."""
        excess: dict[object, Fraction] = defaultdict(Fraction)
        for j, h in enumerate(hs[point]):
            if h and (exponent := terms(sum(hs[i][j] * error for i, error in updates))):
                excess[frozenset(exponent.items())] += h * shares[j]
                excess[frozenset((y, -c) for y, c in exponent.items())] -= h * shares[j]
        return not any(excess.values())

    signs = (1,) if setup.monotone else (1, -1)
    unit = ONE if exactly and setup.winnow else span(ONE)
    weights = {sign: [unit * share / len(signs) for share in shares] for sign in signs}
    after: Number = ONE
    rounds: list[Round] = []
    updates: list[tuple[int, Number]] = []
    for point, y in table:
        firing: dict[Rational, list[int]] = defaultdict(list)
        for j, h in enumerate(hs[point]):
            if h and shares[j]:
                firing[h].append(j)
        before = after
        z: Number = ZERO
        for (sign, own), (h, experts) in product(weights.items(), firing.items()):
            z += sign * setup.U * h * weight_of([own[j] for j in experts])
        if setup.normalised:
            z /= before
        if not setup.winnow and span(z).lo <= 0 <= span(z).hi and balanced(point):
            z = ZERO
        error = y - phi(setup.transfer, z)
        if firing and error != 0:
            for (sign, own), (h, experts) in product(weights.items(), firing.items()):
                if setup.winnow:
                    factor = unit * setup.rate ** (sign if y else -sign)
                else:
                    factor = exp(sign * h * setup.rate * error)
                for j in experts:
                    own[j] *= factor
            after = weight_of([w for own in weights.values() for w in own])
            updates.append((point, error))
        rounds.append(Round(y, z, error, before, after, setup.U * max(firing, default=0)))
    return rounds


def inequality_1(setup: Setup, trial: Round, z_star: Number) -> Sides:
    """Both sides of (1), for any comparator whose sum on this trial is z*.

    Each ln W± grows by ±θh, where θ is the error times η or ln α. So Σ u·ln(u/W) falls by
    θ·Σ(u⁺ − u⁻)h. That sum is z*/U for a normalised u, and rescaling the weights then costs
    ln(after/before). Otherwise it is z*, and section 3.5's D has the weights' sum as a term.
    """
    assert setup.constants
    (a, b), theta = setup.constants, trial.error * (ln(setup.rate) if setup.winnow else setup.rate)
    if setup.normalised:
        progress = theta * z_star / setup.U - (ln(trial.after) - ln(trial.before))
    else:
        progress = theta * z_star - setup.U * (trial.after - trial.before)
    own, other = (loss(setup.transfer, trial.y, z) for z in (trial.z, z_star))
    return progress, a * own - b * other


def worst_case_of_1(setup: Setup, trial: Round) -> Sides:
    """Both sides of (1), for the z* with the least slack."""
    if setup.winnow:  # on each side of the threshold the slack is linear in z*
        ends = (inequality_1(setup, trial, z) for z in setup.separated_ends(trial.reach))
        return reduce(lambda p, q: p if at_least(q[0] - q[1], p[0] - p[1]) else q, ends)
    # The slack is convex in z*, and its derivative is 0 where φ(z*) is the target.
    assert setup.constants
    target = trial.y - trial.error * (setup.rate / (setup.U * setup.constants[1] * setup.steepness))
    if at_least(target, phi(setup.transfer, trial.reach)):
        return inequality_1(setup, trial, trial.reach)
    if at_least(phi(setup.transfer, -trial.reach), target):
        return inequality_1(setup, trial, -trial.reach)
    return inequality_1(setup, trial, phi_inverse(setup.transfer, target))


def losses(setup: Setup, table: Trials, sums: Iterable[Number]) -> list[Number]:
    """The loss so far, after each trial that has a sum."""
    return list(accumulate(loss(setup.transfer, table[t][1], z) for t, z in enumerate(sums)))


# The best loss, L_opt.


def separation(dossier: Dossier, network: list[Unit], stated: object) -> str:
    """Which reading of separation is met. The strong one is about every subset of the nodes."""
    delta = dossier.setup.delta
    if not dossier.setup.separated(dossier.sums(network)):
        return "none"
    if stated == "at least weak" and sum(abs(unit.output) for unit in network) > 100_000 * delta:
        return "at least weak"
    # Sums under 2δ apart are kept as one run: it meets the gap around 1 only if one of them does.
    runs = [(ZERO, ZERO)]
    for unit in network:
        both, runs = sorted(runs + [(lo + unit.output, hi + unit.output) for lo, hi in runs]), []
        for lo, hi in both:
            start, end = runs.pop() if runs and lo - runs[-1][1] < 2 * delta else (lo, hi)
            runs.append((start, max(end, hi)))
        if any(lo < 1 + delta and hi > 1 - delta for lo, hi in runs):
            return "weak"
        require(len(runs) <= MOST_BRANCHES, "the separation needs too many sums", Unsettled)
    return "strong"


def forced(lower: Fraction, costs: list[Vector], conflicts: list[dict[int, Fraction]]) -> bool:
    """Whether all outputs that match no conflict make at least `lower` mistakes.

    costs[i][v] counts the mistakes of output v at point i. Start from the cheapest outputs. While
    they match a conflict, branch on which of its points is the first to change.
    """
    extra = [abs(zero - one) for zero, one in costs]
    wanted = [({i for i in c if c[i] > 0}, {i for i in c if c[i] < 0}) for c in conflicts]
    cheapest = {i for i, (zero, one) in enumerate(costs) if one < zero}
    waiting = [(cheapest, set[int](), sum(map(min, costs)))]
    for _ in range(MOST_BRANCHES):
        if not waiting:
            return True
        ones, fixed, mistakes = waiting.pop()
        matched = [(on | off) - fixed for on, off in wanted if on <= ones and ones.isdisjoint(off)]
        at_best, used = mistakes, set[int]()
        for free in sorted(matched, key=len):  # those that share no point each cost a change
            if used.isdisjoint(free):
                used |= free
                at_best += min((extra[i] for i in free), default=ceil(lower))
        if at_best < lower and not matched:
            return False
        for i in min(matched, key=len) if at_best < lower else ():
            fixed = fixed | {i}
            waiting.append((ones ^ {i}, fixed, mistakes + extra[i]))
    raise Unsettled(f"the search of Winnow's outputs passed {MOST_BRANCHES:,} branches")


class Basis:
    """The experts, which are all the cells or a neuron's inputs. Any network combines them."""

    def __init__(self, dossier: Dossier) -> None:
        self.setup = setup = dossier.setup
        self.outputs: Outputs = dossier.points
        self.cells: dict[Block, Fraction] = {}
        for p, own in zip(combinations(range(setup.N), setup.d), dossier.vectors, strict=False):
            seen = [(1, *(int(x[i]) for i in p)) for x in dossier.points]
            self.cells |= {(p, h): size for h, size in cells_of(own, seen, setup.C).items()}
        self.shares = [ONE / setup.N] * setup.N
        if whole := len(dossier.vectors) * setup.box:
            self.shares = [size / whole for size in self.cells.values()]
            self.outputs = [bytes(hs) for hs in zip(*(h for _, h in self.cells), strict=True)]

    def largest_score(self, prices: dict[int, Fraction]) -> Fraction:
        """The most that Σ price·z can be, over the sums z of the networks of norm U."""
        common = lcm(*(price.denominator for price in prices.values()))
        whole = [int(price * common) for price in prices.values()]
        columns = set(zip(*(self.outputs[point] for point in prices), strict=True))
        scores = [0, *(sum(map(mul, whole, hs)) for hs in columns)]
        most: Rational = max(scores) if self.setup.monotone else max(map(abs, scores))
        return self.setup.U * most / common

    def tangent_bound(self, table: Trials, dual: list[Fraction]) -> Number:
        """A convex loss is above its tangent at `dual`. No network takes the tangent below this."""
        bound: Number = ZERO
        prices, unit = defaultdict[int, Fraction](Fraction), 10**DOWN.prec
        for (i, y), times in Counter(table).items():
            slope = times * self.setup.steepness * (phi(self.setup.transfer, dual[i]) - y)
            bound += times * loss(self.setup.transfer, y, dual[i]) - slope * dual[i]
            if isinstance(slope, Span):  # a rational will do, at a cost of U times its distance
                lo, hi = floor(DOWN.multiply(slope.lo, unit)), ceil(UP.multiply(slope.hi, unit))
                bound -= self.setup.U * Span(Decimal(0), UP.divide(hi - lo, unit))
                slope = Fraction(lo, unit)
            prices[i] += slope
        return bound - self.largest_score(prices)

    def proves_lower(self, table: Trials, given: Any) -> bool:
        if not self.setup.winnow:
            return given.lower == 0 or at_least(self.tangent_bound(table, given.dual), given.lower)
        conflicts = [{i: Fraction(g) for i, g in pairs} for pairs in given.conflicts]
        for prices in conflicts:
            needed = sum(g + self.setup.delta * abs(g) for g in prices.values())
            require(needed > self.largest_score(prices), "a conflict proves nothing")
        counts = Counter(table)
        costs: list[Vector] = [(counts[i, ONE], counts[i, ZERO]) for i in range(len(given.dual))]
        # The mistakes are Σgᵢzᵢ + Σ(mistakesᵢ − gᵢzᵢ), and each last term is least at an end.
        bound = -self.largest_score({i: -g for i, g in enumerate(given.dual)})
        for cost, g in zip(costs, given.dual, strict=True):
            bound += min(cost[z >= 1] - g * z for z in self.setup.separated_ends(self.setup.U))
        return ceil(bound) >= given.lower or forced(given.lower, costs, conflicts)

    def best_losses(self, dossier: Dossier) -> tuple[list[Fraction], list[Number]]:
        """Test the evidence, and give the two ends of L_opt after each trial."""
        setup, table, sums = self.setup, dossier.table, dossier.sums(dossier.comparator)
        rivals = [sums] if setup.allows(dossier.comparator) and setup.separated(sums) else []
        for given in dossier.brackets:
            rivals.append(dossier.sums(given.network)[: given.trials])
            require(setup.allows(given.network), "a witness has output weights outside the class")
            require(setup.separated(rivals[-1]), "a witness has a sum within δ of 1")
        runs = [losses(setup, table, sums) for sums in dict.fromkeys(rivals)]
        upper = [reduce(smaller, (r[t] for r in runs if t < len(r))) for t in range(len(table))]
        lower = [ZERO] * len(table)
        for given in dossier.brackets:
            t, name = given.trials, f"the lower end of L_opt at trial {given.trials}"
            ordered = given.lower == 0 or (given.lower > 0 and at_least(upper[t - 1], given.lower))
            require(ordered, f"{name} is negative, or is above the upper end")
            require(self.proves_lower(table[:t], given), f"the witnesses do not prove {name}")
            lower[t - 1] = given.lower
        return list(accumulate(lower, max)), upper


# The claims.

SKIPPED = object()  # what is not compared, such as the English
BLANK: dict[str, Any] = {"verdict": "not-applicable", "checked": 0, "note": SKIPPED, "see": SKIPPED}
BLANK |= dict.fromkeys(["first_failure", "least_slack", "relation", "left", "right", "ratio"])
BLANK["counterexample"] = None
DEPTH_TWO = "3-4 5 6 7-8 lemma-3.3 lemma-3.4 lemma-3.5 theorem-3.2 volume-bound volumes"


class Review:
    """Works out `report`: what the report of a check should be."""

    def __init__(self, top: Any, dossier: Dossier, basis: Basis, digits: int, exactly: bool):
        setup, table = dossier.setup, dossier.table
        self.dossier, self.setup = dossier, setup
        self.stated, self.version = top["report"], top["version"]
        self.places: int = self.stated["settings"]["digits"]
        names = f"1 1-all 2 {DEPTH_TWO if setup.d else 'neuron-bound'} weights".split()
        self.claims = {name: dict(BLANK) for name in names}
        self.report = {key: self.stated[key] for key in ("format", "settings", "comparator")}
        self.report |= {"version": 1, "claims": self.claims, "blocks": setup.N, "complete": True}
        self.report |= dict.fromkeys(["bound", "bound_used", "overhead_used", "separation"])
        self.report |= dict.fromkeys(["smallest_block", "smallest_block_bound"])
        if setup.transfer == "arctan":
            inside = at_least(2 * arctan(ONE), max(abs(y) for _, y in table))
            require(inside, "a label is outside the transfer's range")
        lower, upper = basis.best_losses(dossier)
        use_digits(digits + dossier.drift)
        self.rounds = learn(setup, basis.outputs, basis.shares, table, exactly)
        use_digits(digits)
        self.own = losses(setup, table, (trial.z for trial in self.rounds))
        self.sums = dossier.sums(dossier.comparator)
        self.other = losses(setup, table, self.sums)
        # Winnow splits and updates only on a mistake.
        self.active = [t for t, r in enumerate(self.rounds) if r.error != 0 or not setup.winnow]
        self.judge_progress(self.judge_blocks(basis.cells) if setup.d else [])
        self.judge_every_comparator()
        self.judge_bounds(lower, upper)
        self.state_losses(upper[-1])
        if setup.normalised:  # they are divided by their sum, after each update and at the end
            self.holds("weights", "=", len({*self.active, len(table) - 1}))

    def holds(self, name: str, relation: str, checked: int) -> None:
        if checked or self.version == 1:
            self.claims[name] |= {"verdict": "holds", "checked": checked, "relation": relation}

    def judge(self, name: str, relation: str, sides: Sequence[Sides], ratio: bool = False) -> None:
        self.holds(name, relation, len(sides))
        if not sides:
            return
        claim, places = self.claims[name], self.places
        ordered = sides if relation == "≥" else [(right, left) for left, right in sides]
        slacks = [large - small for large, small in ordered]
        claim["least_slack"] = figure(min(slacks, key=partial(nearest, places=places)), places)
        t = next((t for t, slack in enumerate(slacks) if not at_least(slack, 0)), -1)
        if t >= 0:
            left, right = (figure(side, places) for side in sides[t])
            claim |= {"verdict": "fails", "first_failure": t + 1, "left": left, "right": right}
        large, small = ordered[t]
        if ratio and not at_least(ZERO, small):
            claim["ratio"] = figure(large, places, over=small)

    def masses(self, cuts: list[int]) -> list[tuple[Vector, bytes, Fraction]]:
        """The comparator's u⁺ and −u⁻, each with its projection and its outputs on the `cuts`."""
        setup, masses = self.setup, []
        for unit in self.dossier.comparator:
            p = next(p for p in combinations(range(setup.N), setup.d) if {*unit.inputs} <= {*p})
            label = bytes([int(unit.h(self.dossier.points[point])) for point in cuts])
            masses.append((p, label, unit.output / (setup.U if setup.normalised else 1)))
        if setup.normalised:  # what is missing from a sum of 1 goes to a block that never fires
            spare = (ONE - sum(abs(u) for *_, u in masses)) / 2
            masses += [(tuple(range(setup.d)), bytes(len(cuts)), u) for u in (spare, -spare)]
        return masses if setup.has_blocks_for(self.dossier.comparator) else []

    def judge_blocks(self, cells: dict[Block, Fraction]) -> list[Sides]:
        """The lemmas. It returns f and Σ u·ln u, before the run and after each trial."""
        setup, d = self.setup, self.setup.d
        cutting = {t: self.dossier.table[t][0] for t in self.active}
        order = {point: i for i, point in enumerate(dict.fromkeys(cutting.values()))}
        masses, small = self.masses(list(order)), Fraction(1, (d + 1) * setup.P) ** (d + 1)
        parts = [((p, bytes(h[i] for i in order)), size) for (p, h), size in cells.items() if size]
        stages: list[tuple[Fraction, int, Sides]] = []
        for length in range(len(order), -1, -1):  # a block is the cells that agree so far
            blocks: dict[Block, Fraction] = {}
            for (p, h), size in parts:
                key = p, h[:length]
                blocks[key] = blocks[key] + size if key in blocks else size
            parts = list(blocks.items())
            if not stages:
                self.state_blocks(blocks, [order[point] for point in cutting.values()])
            held = defaultdict[tuple[Block, bool], Fraction](Fraction)
            for p, h, u in masses:
                held[(p, h[:length]), u > 0] += abs(u)
            f = -sum((u * ln(blocks[key]) for (key, _), u in held.items()), ZERO)
            # The cube of side 1/(1 + dP) around an integer point crosses no hyperplane, and is not
            # small. So a small block has no integer point, and Lemma 3.4 is not about it.
            least = min(size for size in blocks.values() if size >= small)
            number = max(Counter(p for p, _ in blocks).values())
            stages.append((least, number, (f, sum(map(x_ln_x, held.values()), ZERO))))
        require(set(blocks.values()) == {setup.box}, "the volumes do not sum to the box's")
        lengths = (order[cutting[t]] + 1 if t in cutting else 0 for t in range(len(self.rounds)))
        after = [stages[-1 - length] for length in accumulate(lengths, max)]
        largest = max(abs(c) for own in self.dossier.vectors for v in own for c in v)
        require(largest <= setup.papers_C, "a cell's vector is too large to show Lemma 3.3")
        self.judge("lemma-3.3", "≤", [(ONE * largest, ONE * setup.papers_C)], ratio=True)
        so_far = accumulate((after[t][0] for t in cutting), min)
        self.judge("lemma-3.4", "≥", [(size, small) for size in so_far], ratio=True)
        most = {t: sum(comb(m, i) for i in range(d + 2)) for m, t in enumerate(cutting, 1)}
        self.judge("lemma-3.5", "≤", [(ONE * after[t][1], ONE * most[t]) for t in most], ratio=True)
        self.holds("volumes", "=", len(cutting))
        return [stage[2] for stage in (stages[-1], *after)]

    def state_blocks(self, blocks: dict[Block, Fraction], bits: list[int]) -> None:
        setup, (least, (p, h)) = self.setup, min((size, key) for key, size in blocks.items())
        smallest = {"volume": str(least), "inputs": [*p], "label": "".join(str(h[i]) for i in bits)}
        self.report |= {"smallest_block": smallest, "blocks": len(blocks)}
        if setup.constants and setup.C:
            (a, b), share = setup.constants, least / (len(self.dossier.vectors) * setup.box)
            bound = (b * self.dossier.brackets[-1].lower + setup.budget(share)) / a
            self.report["smallest_block_bound"] = figure(bound, self.places)

    def judge_progress(self, potentials: list[Sides]) -> None:
        """Inequalities (1) to (8), for the report's comparator.

        D on blocks is Σ u·ln u − Σ u·ln w + f, where w is a weight per unit of volume. A split
        leaves each w as it was. So it changes D − f by just the change in Σ u·ln u.
        """
        setup = self.setup
        usable = setup.has_blocks_for(self.dossier.comparator)
        if usable and setup.d:
            falls = [(f - g, before - after) for (f, before), (g, after) in pairwise(potentials)]
            self.judge("5", "≥", [(f_fall + fall, f_fall) for f_fall, fall in falls])
        if not (usable and setup.constants and setup.separated(self.sums)):
            return
        each = [inequality_1(setup, *pair) for pair in zip(self.rounds, self.sums, strict=True)]
        so_far = list(accumulate(each, lambda p, q: (p[0] + q[0], p[1] + q[1])))
        self.judge("1", "≥", each)
        self.judge("2", "≥", so_far)
        if setup.d:
            (a, b), six, seven = setup.constants, [], []
            for t, (progress, asked) in enumerate(so_far):
                f_fall, fall = (potentials[0][i] - potentials[t + 1][i] for i in (0, 1))
                six.append((progress + fall + f_fall, f_fall + asked))
                seven.append((self.own[t], (b * self.other[t] + progress + fall) / a))
            self.judge("3-4", "≥", each)
            self.judge("6", "≥", six)
            self.judge("7-8", "≤", seven)

    def judge_every_comparator(self) -> None:
        setup, claim = self.setup, self.claims["1-all"]
        if setup.constants:
            self.judge("1-all", "≥", [worst_case_of_1(setup, trial) for trial in self.rounds])
        if t := claim["first_failure"]:  # the sides are then those of the network that is given
            claim["counterexample"] = peek(self.stated, "claims", "1-all", "counterexample")
            require(claim["counterexample"], "1-all fails, but the report has no counterexample")
            network = self.dossier.read_network(claim["counterexample"], "the counterexample")
            z = self.dossier.sums(network)[t - 1]
            fits = setup.has_blocks_for(network) and setup.separated([z])
            require(fits, "the counterexample is not a network of the class")
            left, right = inequality_1(setup, self.rounds[t - 1], z)
            require(not at_least(left, right), "the counterexample does not break (1)")
            claim |= {"left": figure(left, self.places), "right": figure(right, self.places)}

    def judge_bounds(self, lower: list[Fraction], upper: list[Number]) -> None:
        """The bounds on the loss. In version 1, one that holds is about the whole table only."""
        own, places = self.own, self.places
        for name, (multiple, overhead) in self.setup.loss_bounds().items():
            lows, highs = ([multiple * x + overhead for x in ends] for ends in (lower, upper))
            bound = multiple * self.dossier.brackets[-1].lower + overhead
            if all(map(at_least, highs, own)):
                self.judge(name, "≤", [(own[-1], bound)], ratio=True)
                self.claims[name]["checked"] = len(own)
                if not all(map(at_least, lows if self.version > 1 else [bound] * len(own), own)):
                    self.claims[name]["verdict"] = "undecided"
            else:
                self.judge(name, "≤", list(zip(own, highs, strict=True)), ratio=True)
            if name != "volume-bound":
                excess = own[-1] - multiple * upper[-1]
                self.report["bound"] = figure(bound, places)
                self.report["bound_used"] = figure(own[-1], places, over=bound)
                self.report["overhead_used"] = figure(excess, places, over=overhead)

    def state_losses(self, best: Number) -> None:
        whole, places = self.dossier.brackets[-1], 0 if self.setup.winnow else self.places
        unit = Fraction(1, 10**places)
        above = nearest(best, places) + 1 if isinstance(best, Span) else ceil(best / unit)
        ends = {"lower": floor(whole.lower / unit), "upper": above}
        self.report["best_loss"] = {key: figure(ends[key] * unit, places) for key in ends}
        self.report["total_loss"] = figure(self.own[-1], places)
        self.report["comparator_loss"] = figure(self.other[-1], places)
        if self.setup.winnow:
            self.report["separation"] = met = {}
            for key, network in ("comparator", self.dossier.comparator), ("witness", whole.network):
                met[key] = separation(self.dossier, network, peek(self.stated, "separation", key))


# The errata. Each has a fixed case, which docs/errata.md describes.

WINNOW_185 = (  # E7's patterns, each as five bits in base 32
    "v96v5hav6ivinva5vnava5v5havi9va5hv9iva5hvi9va65v5hv6ahvnviav5a9vi9v95iv5iv9nvrvinvnv59vi6ava5"
    "v5fvfvaiv59hvhiv6fvfvaivi5hva9v9rvrvi6v9h5vi5vinvnv59vi6ava9v9fvfv5hva6ivihvhnvnv59vi69vrv5f"
)


def errata_sides() -> dict[str, Sides]:
    """Both sides of each printed claim, with the paper's figures written out."""
    y, third = Fraction(9, 10), Fraction(1, 3)
    logistic = Setup("logistic", "printed", ONE, Fraction(4))
    (first,) = learn(logistic, [[1]], [ONE], [(0, y)], True)

    def alternating(silent: Fraction, trials: int, overhead: Number) -> Sides:
        """On x = 0 there are two experts, and the comparator is the empty network."""
        table = [(0, y), (0, 1 - y)] * (trials // 2)
        run = learn(logistic, [[0, 1]], [silent, 1 - silent], table, True)
        own = losses(logistic, table, (trial.z for trial in run))
        return own[-1], 4 * third * losses(logistic, table, [ZERO] * trials)[-1] + overhead

    def entropy(p: Number) -> Number:
        return -x_ln_x(p) - x_ln_x(1 - p)

    e6, e7 = (Setup("threshold", "printed", ONE * U, 3 * HALF) for U in (9, 10))
    xs = [[int(bit) for bit in f"{int(digit, 32):05b}"] for digit in WINNOW_185]
    table = [(i, ONE if sum(x[:3]) > sum(x[3:]) else ZERO) for i, x in enumerate(xs)]
    run = learn(e7, xs, [ONE / 5] * 5, table, True)
    # With chance ¼, E10's learner must guess between two targets. Their mean is the best guess.
    high = phi("logistic", Fraction(2))
    guess = entropy((high + HALF) / 2) - (entropy(high) + entropy(HALF)) / 2
    k, N, m = 31_307, 5_481_583, 36_734_843
    for T, U in (k, 354), (N, 4_683), (m, 12_122):
        prime = all(T % divisor for divisor in range(2, isqrt(T) + 1))
        require(prime and T % 4 == 3 and U**2 >= 4 * T, "a Hadamard case breaks its premises")
    return {
        "E1": inequality_1(logistic, first, ONE),
        "E2": (loss("logistic", y, first.z), 4 * third * loss("logistic", y, ONE) + third * ln(2)),
        "E3": alternating(Fraction(8**3 + 1, 2 * 8**3 + 1), 90, 3 * ln(16)),
        "E4": (ln(2) - entropy(Fraction(3, 4)), 2 * third - HALF**2),
        "E5": (loss("identity", Fraction(2), ZERO), 3 * HALF + 3 * HALF * ln(2)),
        "E6": inequality_1(e6, learn(e6, [[1]], [ONE], [(0, ONE)], True)[0], Fraction(2)),
        "E7": (Fraction(sum(trial.error != 0 for trial in run)), 8 * 10 * ln(2 * 5)),
        "E8": (Fraction(45), Fraction(4, 8) * 45 + Fraction(64, 8) * ln(16)),
        "E9": (Fraction(len(list(regions([(1, 0)])))), ONE),
        "E10": (reduce(smaller, [guess, ONE, HALF]) / 4, ln(1)),
        "E11": (Fraction(k), 8 * 354 * ln(2 * k)),
        "E12": (Fraction(N), 64 * 4_683 * ln(16 * N)),
        "E13": (exp(m * ln(1 - ONE / m)) / 2, 16 * 12_122 * ln(m * m) / m),
        "E14": alternating(HALF, 26, third * ln(26**2)),
    }


# Comparing.


def compare(stated: Any, true: Any, where: str) -> None:
    if isinstance(true, dict) and isinstance(stated, dict):
        require_keys(stated, true, where)
        for key in true:
            compare(stated[key], true[key], f"{where}.{key}")
    elif true is not SKIPPED and (stated != true or repr(stated) != repr(true)):  # as True == 1
        raise Rejected(f"{where} is stated as {quoted(stated)}, but it is {quoted(true)}")


def confirm_errata(stated: Any) -> Iterator[str]:
    places, sides = stated["settings"]["digits"], errata_sides()
    head = {"format": "exactdepth2.errata", "version": 1, "settings": {"digits": places}}
    compare(stated, head | {"errata": SKIPPED}, "report")
    require(stated["errata"], "the report must list some errata")
    for i, entry in enumerate(shaped(stated["errata"], [object], "report.errata")):
        name = shaped(peek(entry, "id"), tuple(sides), "an erratum's id")
        (left, right), sign = sides[name], "≥" if name in ("E1", "E4", "E6") else "≤"
        require(not at_least(left - right if sign == "≥" else right - left, 0), f"{name} holds")
        found = {"id": name, "verdict": "fails", "printed": name not in ("E12", "E13")}
        found |= {"left": figure(left, places), "relation": sign, "right": figure(right, places)}
        english = dict.fromkeys({"claim", "scope", "case"} | (entry.keys() & {"why"}), SKIPPED)
        compare(entry, found | english, f"report.errata.{i}")
        yield "{id}: {left} {relation} {right} is false".format(**found)
    yield "\nCONFIRMED: both sides of each erratum, to the last digit, and that its claim fails."
    yield "Not confirmed: the English, and the arguments that a case covers a class of learners."


def confirm_check(top: Any, review: Review) -> Iterator[str]:
    setup, stated, report, claims = review.setup, review.stated, review.report, review.claims
    left_open = [name for name in claims if peek(stated, "claims", name, "verdict") == "undecided"]
    compare(stated, report | {"claims": claims | dict.fromkeys(left_open, SKIPPED)}, "report")
    require(not left_open, f"the report leaves {', '.join(left_open)} open", Unsettled)
    given = [f"{key} = {value}" for key, value in report["settings"].items() if value is not None]
    yield ", ".join([f"trials = {len(review.rounds)}", *given])
    usual = {"C": not setup.d or setup.papers_C == setup.C}
    usual["rate"] = setup.rate == setup.usual_rate()
    usual["constants"] = setup.constants == setup.known_constants()
    own = [name for name in usual if not usual[name]]
    compare(top.get("own", own), own, "own")  # or a wrong default would pass as the user's choice
    if own:
        yield f"The user's own choice, and not the profile's: {', '.join(own)}."
    for name, claim in claims.items():
        yield f"{name:14}{claim['verdict']}"
        if claim["first_failure"]:
            yield "  trial {first_failure}: {left} {relation} {right} is false".format(**claim)
    yield f"\nThe total loss is {report['total_loss']}."
    yield "L_opt is from {lower} to {upper}.".format(**report["best_loss"])
    yield f"There are {report['blocks']:,} blocks."
    yield "\nCONFIRMED: every verdict and figure of the report, to the last digit."
    yield "Not confirmed: the English of the claims' notes, and the pages that they name."
    if "scale" in report["settings"]:
        yield "Not confirmed: the scale. The table in the certificate is already scaled."
    if review.version == 1:
        yield "In version 1, a bound on the loss holds for the whole table, not for each prefix."


def confirm(top: Any, dossier: Dossier | None) -> list[str]:
    """The lines to print. The digits are doubled until every question is answered."""
    first = digits = top["report"]["settings"]["digits"] + 30
    basis, most = (Basis(dossier), 2000 + 2 * dossier.drift) if dossier else (None, 2000)
    while True:
        use_digits(digits)
        try:
            if dossier and basis:
                return [*confirm_check(top, Review(top, dossier, basis, digits, digits > first))]
            return list(confirm_errata(top["report"]))
        except Unsettled as cause:
            require(not cause.args, str(cause), Unsettled)
        require(digits < most, f"something is too close to call at {digits} digits", Unsettled)
        digits *= 2


def main(folder: str) -> int:
    """Verify the certificate in the folder, print the outcome, and return the exit status."""
    sys.set_int_max_str_digits(0)
    path = Path(folder, "certificate.json")
    try:
        require(path.is_file(), f"{folder!r} is not a folder with that file", Unreadable)
        with path.open("rb") as file:
            status, text = 0, "\n".join(confirm(*read(file.read(MOST_BYTES + 1))))
    except Rejected as cause:
        status, text = 1, f"REJECTED: {cause}."
    except (Unreadable, OSError) as cause:
        status, text = 2, f"Cannot verify certificate.json: {cause}."
    except Overflow:
        status, text = 2, "Cannot verify certificate.json: an exponential is too large."
    except (Unsettled, MemoryError) as cause:
        status, text = 3, f"UNDECIDED: {str(cause) or 'the memory ran out'}."
    print(text, file=sys.stderr if status == 2 else sys.stdout)
    return status


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(main(sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).parent)))
