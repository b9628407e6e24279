"""Faults that have a number in them, such as a rate that is some multiple of the one sent.

The number is guessed from one wrong answer. The guess counts only if it reproduces the others.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from flint import arb, fmpq

from exactdepth2.conformance.faults import Blocks, Fault, Step
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.play import Played
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.symptoms import ATTEMPTS, bits, evidence, reproduces
from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import Real, total
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.rationals import fraction, rational, significant

_FAILURES_TRIED = 6
_SECANT_STEPS = 12
_SIMPLE = "2 1/2 3 1/3 4 1/4 3/2 2/3"


class _Form(NamedTuple):
    sentence: str
    parameter: str
    changed: Callable[[Real, fmpq], Real]
    """The parameter's value, from the one sent and the number."""
    for_winnow: str = ""
    """Numbers to try. Winnow's 0s and 1s have no slope to follow."""


_FORMS = {
    "rate-factor": _Form(
        "Your rate is {} times the one sent.", "rate", lambda v, c: c * v, "2 1/2"
    ),
    "exponent-factor": _Form(
        "The exponent in your Winnow's update is {} times what it should be.",
        "rate",
        lambda alpha, c: alpha ** int(c.p) if c.q == 1 else arb(alpha) ** c,
        _SIMPLE,
    ),
    "rate": _Form("Your rate is {}, whatever is sent.", "rate", lambda _, c: c, "2"),
    "norm-factor": _Form("Your U is {} times the one sent.", "U", lambda v, c: c * v, _SIMPLE),
    "norm": _Form("Your U is {}, whatever is sent.", "U", lambda _, c: c),
    "normaliser-addend": _Form("Your normaliser has {} added to it.", "sum", lambda v, c: v + c),
}


def fitted(name: str, value: fmpq) -> Fault:
    form = _FORMS[name]

    def applies(problem: Problem) -> bool:
        if problem.is_winnow:
            return value > 0 and (form.parameter != "sum" or problem.settings.rule.is_normalised)
        return problem.kind != "cells" and name != "exponent-factor"

    def rate(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
        m.rule.rate = form.changed(m.settings.rule.rate, value)
        return multiply(blocks, error)

    def norm(m: Model, weighted_sum: Step, blocks: Blocks) -> Real:
        return weighted_sum(blocks) * form.changed(m.rule.U, value) / m.rule.U

    def normaliser(m: Model, normalise: Step, v: Blocks) -> Blocks:
        divisor = form.changed(total((B.w_plus + B.w_minus) * B.vol for B in v), value)
        return [B.weighted(B.w_plus / divisor, B.w_minus / divisor) for B in v]

    steps: dict[str, Step] = {"rate": rate, "U": norm, "sum": normaliser}
    decimal = significant(value, 12)
    sentence = form.sentence.format(f"{decimal:g}" if rational(decimal) == value else value)
    return Fault(name, sentence, applies, steps[form.parameter], form.parameter, value)


def worth_trying(failures: Sequence[Played]) -> list[Fault]:
    values: dict[str, list[fmpq]] = {name: [] for name in _FORMS}
    sloped = [failure for failure in failures if not failure.case.problem.is_winnow]
    # A long run may have gone unstable, and a small error says little about the number.
    sloped.sort(key=lambda f: (f.case.is_large, len(f.answers) > 20, -max(bits(f), default=0)))
    for kind in ("neuron", "depth2", "batch"):
        if telling := [f for f in sloped if f.case.problem.kind == kind][:_FAILURES_TRIED]:
            for name in _FORMS.keys() - {"exponent-factor"}:
                with suppress(LimitError, TooLarge):
                    values[name] += _best_value(name, telling)
    if len(sloped) < len(failures):
        values["exponent-factor"] += values["rate-factor"]
        for name, form in _FORMS.items():
            values[name] += map(rational, form.for_winnow.split())
    return [fitted(name, value) for name in _FORMS for value in dict.fromkeys(values[name])]


def _best_value(name: str, failures: Sequence[Played]) -> list[fmpq]:
    """The plainest number near the estimate that reproduces the most failures, if any does."""
    if (estimate := decide(lambda _: _estimate(name, failures[0]), ATTEMPTS[:2])) is None:
        return []
    decimals = [significant(estimate, figures) for figures in range(1, 11)]
    quarter, hundredth = (fraction(estimate).limit_denominator(most) for most in (4, 100))
    counts: dict[fmpq, int] = {}
    for value in dict.fromkeys(map(rational, [quarter, *decimals[:2], hundredth, *decimals[2:]])):
        if reproduces(failures[0], fault := fitted(name, value)):
            counts[value] = sum(bool(reproduces(failure, fault)) for failure in failures)
            if counts[value] == len(failures):
                break
    return [max(counts, key=counts.__getitem__)] if counts else []


def _estimate(name: str, failure: Played) -> fmpq | None:
    """The number that gives the clearest of the first wrong answers, by the secant method."""
    problem, rule = failure.case.problem, failure.case.problem.settings.rule
    if not (wrong := [a for a in evidence(failure) if a.error and not a.agrees][:4]):
        return None
    target = max(wrong, key=lambda answer: (answer.error or ZERO) / (answer.tolerance or ONE))

    def miss(value: fmpq) -> arb:
        answers = Model(problem, None, fitted(name, value).faulty).answers()
        return arb(next(islice(answers, int(target.place) - 1, None))[1] - target.actual)

    # It starts from the number that changes nothing.
    a = {"rate": rule.rate, "norm": rule.U, "normaliser-addend": ZERO}.get(name, ONE)
    b, miss_a = a + fmpq(1, 1000), miss(a)
    for _ in range(_SECANT_STEPS):
        miss_b = miss(b)
        step = miss_b * (b - a) / (miss_b - miss_a)
        if not abs(b - step) < 10**6:
            return None
        a, b, miss_a = b, ((b - step) * 10**30).mid().floor().mid().fmpq() / 10**30, miss_b
        if abs(b - a) < fmpq(1, 10**20):
            break
    return rational(b)
