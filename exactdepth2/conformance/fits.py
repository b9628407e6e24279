"""Faults that have a number in them, such as a rate that is some multiple of the one sent.

The number is guessed from one wrong answer. The guess counts only if it reproduces the others.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from flint import arb, fmpq

from exactdepth2.conformance import faults
from exactdepth2.conformance.faults import Fault, Step
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.play import Outcome
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.symptoms import ATTEMPTS, bits, evidence, reproduces
from exactdepth2.errors import LimitError
from exactdepth2.paper.algorithm import WeightedBlock
from exactdepth2.paper.reals import Real, total
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.rationals import fraction, rational, significant, text

_FAILURES_TRIED = 6
_SECANT_STEPS = 12
_SETTLED = fmpq(1, 10**20)
_LARGEST = 10**6


def _rate(new: Callable[[Problem], Real]) -> Step:
    def faulty(m: Model, multiply: Step, blocks: list[WeightedBlock], error: Real) -> Any:
        m.rule.rate = new(m.problem)
        return multiply(blocks, error)

    return faulty


def _norm(new: Callable[[Problem], Real]) -> Step:
    def faulty(m: Model, weighted_sum: Step, blocks: list[WeightedBlock]) -> Real:
        return weighted_sum(blocks) * new(m.problem) / m.rule.U

    return faulty


def _normaliser(addend: fmpq) -> Step:
    def faulty(m: Model, normalise: Step, v: list[WeightedBlock]) -> list[WeightedBlock]:
        normaliser = total((B.w_plus + B.w_minus) * B.vol for B in v) + addend
        return [B.weighted(B.w_plus / normaliser, B.w_minus / normaliser) for B in v]

    return faulty


def _power(alpha: fmpq, c: fmpq) -> Real:
    return alpha ** int(c.p) if c.q == 1 else arb(alpha) ** c


class _Form(NamedTuple):
    sentence: str
    parameter: str
    step: Callable[[fmpq], Step]
    harmless: Callable[[Problem], fmpq] = lambda _: ONE
    """The number with which it changes nothing."""
    applies: Callable[[Problem], bool] = lambda _: True
    for_winnow: str = ""
    """Numbers to try. Winnow's 0s and 1s have no slope to follow."""


_FORMS = {
    "rate-factor": _Form(
        "Your rate is {} times the one sent.",
        "rate",
        lambda c: _rate(lambda p: c * p.settings.rule.rate),
        for_winnow="2 1/2",
    ),
    "exponent-factor": _Form(
        "The exponent in your Winnow's update is {} times what it should be.",
        "rate",
        lambda c: _rate(lambda p: _power(p.settings.rule.rate, c)),
        applies=lambda p: p.is_winnow,
        for_winnow="2 1/2 3 1/3 4 1/4 3/2 2/3",
    ),
    "rate": _Form(
        "Your rate is {}, whatever is sent.",
        "rate",
        lambda c: _rate(lambda _: c),
        lambda p: p.settings.rule.rate,
        for_winnow="2",
    ),
    "norm-factor": _Form(
        "Your U is {} times the one sent.",
        "U",
        lambda c: _norm(lambda p: c * p.settings.U),
        for_winnow="2 1/2 3 1/3 4 1/4 3/2 2/3",
    ),
    "norm": _Form(
        "Your U is {}, whatever is sent.", "U", lambda c: _norm(lambda _: c), lambda p: p.settings.U
    ),
    "normaliser-addend": _Form(
        "Your normaliser has {} added to it.",
        "normaliser",
        _normaliser,
        lambda _: ZERO,
        lambda p: p.settings.rule.is_normalised,
    ),
}


def fitted(name: str, value: fmpq) -> Fault:
    form = _FORMS[name]

    def applies(problem: Problem) -> bool:
        is_possible = value > 0 or not problem.is_winnow
        return problem.kind != "cells" and is_possible and form.applies(problem)

    decimal = significant(value, 12)
    written = f"{decimal:g}" if rational(decimal) == value else text(value)
    sentence = form.sentence.format(written)
    return Fault(name, sentence, "", applies, form.step(value), form.parameter, value)


def fit(failures: Sequence[Outcome]) -> list[Fault]:
    """The fitted faults that are worth trying on these failures."""
    values: dict[str, list[fmpq]] = {name: [] for name in _FORMS}
    for kind in ("neuron", "depth2", "batch"):
        telling = [
            f for f in failures if f.case.problem.kind == kind and not f.case.problem.is_winnow
        ]
        # A long run may have gone unstable, and a small error says little about the number.
        telling.sort(key=lambda f: (f.case.is_large, len(f.checks) > 20, -max(bits(f), default=0)))
        for name in _FORMS if telling else ():
            values[name] += _best_value(name, telling[:_FAILURES_TRIED])
    if any(failure.case.problem.is_winnow for failure in failures):
        values["exponent-factor"] += values["rate-factor"]
        for name, form in _FORMS.items():
            values[name] += map(rational, form.for_winnow.split())
    return [fitted(name, value) for name in _FORMS for value in dict.fromkeys(values[name])]


def _best_value(name: str, failures: Sequence[Outcome]) -> list[fmpq]:
    """The plainest number near the estimate that reproduces the most failures, if any does."""
    best, most = [], 0
    with suppress(LimitError, TooLarge):
        estimate = decide(lambda attempt: _estimate(name, failures[0]), ATTEMPTS[:2])
        for value in dict.fromkeys(() if estimate is None else _roundings(estimate)):
            fault = fitted(name, value)
            if reproduces(failures[0], fault):
                count = sum(bool(reproduces(failure, fault)) for failure in failures)
                if count == len(failures):
                    return [value]
                if count > most:
                    best, most = [value], count
    return best


def _estimate(name: str, failure: Outcome) -> fmpq | None:
    """The number that gives the clearest of the first wrong answers, by the secant method."""
    form, problem = _FORMS[name], failure.case.problem
    wrong = [check for check in evidence(failure) if check.error and not check.agrees][:4]
    if not (wrong and form.applies(problem)):
        return None
    target = max(wrong, key=lambda check: (check.error or ZERO) / (check.tolerance or ONE))
    assert isinstance(target.place, int)
    before = target.place - 1

    def miss(value: fmpq) -> arb:
        _, answer = next(islice(faults.answers(problem, fitted(name, value)), before, None))
        return arb(answer - target.actual)

    a = form.harmless(problem)
    b, miss_a = a + fmpq(1, 1000), miss(a)
    for _ in range(_SECANT_STEPS):
        miss_b = miss(b)
        step = miss_b * (b - a) / (miss_b - miss_a)
        if not abs(b - step) < _LARGEST:
            return None
        a, b, miss_a = b, ((b - step) * 10**30).mid().floor().mid().fmpq() / 10**30, miss_b
        if abs(b - a) < _SETTLED:
            break
    return b


def _roundings(estimate: fmpq) -> Iterator[fmpq]:
    """The plainest first."""
    yield rational(fraction(estimate).limit_denominator(4))
    for count in range(1, 11):
        yield rational(significant(estimate, count))
        if count == 2:
            yield rational(fraction(estimate).limit_denominator(100))
