"""From a failure to the smallest input that still fails for the same reason."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from exactdepth2.conformance.accuracy import TIGHTEST
from exactdepth2.conformance.cases import TooHard, adapt, make_case
from exactdepth2.conformance.play import Played, play
from exactdepth2.conformance.problems import Problem, pose
from exactdepth2.conformance.protocol import Ask
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.arrangement import input_range
from exactdepth2.learn.settings import Options
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.rationals import fraction

_MOST_SECONDS = 15
"""A suite's case takes a second or less. A user's whole table, or a client that hangs, may not."""


def shrink(failure: Played, is_alike: Callable[[Played], bool], ask: Ask) -> Played:
    """Take any simplification that still fails in a like way, until none does.

    It keeps the failed case's tolerance. No new hazard is let in, nor a need for a looser one.
    """
    deadline = time.monotonic() + _MOST_SECONDS
    first, tried = failure.case, set[str]()
    candidates = _simpler(failure)
    while time.monotonic() < deadline and (problem := next(candidates, None)):
        name = f"shrunk-{problem.kind}-{problem.fingerprint()}"
        if name in tried:
            continue
        tried.add(name)
        with suppress(LimitError, TooHard):
            case = make_case(name, problem)
            is_fair = case.tolerance <= max(first.tolerance, TIGHTEST)
            if is_fair and set(case.hazards) <= set(first.hazards):
                played = play(adapt(replace(case, tolerance=first.tolerance), first.accuracy), ask)
                if _fails_clearly(played) and is_alike(played):
                    failure, candidates = played, _simpler(played)
    return failure


def _fails_clearly(played: Played) -> bool:
    """A sampler that only just fails might pass when the case is replayed."""
    margin = 2 if played.case.accuracy.samples else 1
    return any(c.error is None or c.error > margin * c.tolerance for c in played.answers)


def _simpler(failure: Played) -> Iterator[Problem]:
    """P follows the inputs down, and the paper's C stays the paper's."""
    settings = failure.case.problem.settings
    box = None if paper_box(settings.d, settings.P) == settings.C else settings.C
    for draft, changes in _drafts(failure):
        with suppress(InputError):  # such as a label that the transfer does not admit
            options = draft.options | Options(range=input_range(draft.xs), box=box) | changes
            yield pose(draft.kind, len(draft.xs[0]), options, draft.xs, draft.ys, draft.query)


def _drafts(failure: Played) -> Iterator[tuple[Problem, Options]]:
    """The boldest changes first: rows, then columns and settings, then single numbers."""
    problem, place = failure.case.problem, failure.difference.place
    xs, ys, query, settings = problem.xs, problem.ys, problem.query, problem.settings
    if problem.is_online and isinstance(place, int) and place < len(xs):
        yield replace(problem, xs=xs[:place], ys=ys[:place]), {}
    length = len(xs) // 2
    while length:
        for start in range(0, len(xs), length):
            end = start + length
            yield replace(problem, xs=xs[:start] + xs[end:], ys=ys[:start] + ys[end:]), {}
        length //= 2
    for i in range(settings.N):
        narrower = tuple(x[:i] + x[i + 1 :] for x in xs)
        yield replace(problem, xs=narrower, query=query[:i] + query[i + 1 :]), {}
    if problem.kind != "cells" and settings.d > 1:
        yield problem, Options(fan_in=settings.d - 1)
    if problem.kind in ("cells", "depth2") and settings.C > 1:
        yield problem, Options(box=1)
    for t, x in enumerate(xs):
        for plainer in _plainer_patterns(x):
            yield replace(problem, xs=(*xs[:t], plainer, *xs[t + 1 :])), {}
    for plainer in _plainer_patterns(ys):
        yield replace(problem, ys=plainer), {}
    for plainer in _plainer_patterns(query):
        yield replace(problem, query=plainer), {}


def _plainer_patterns(values: Pattern) -> Iterator[Pattern]:
    for i, value in enumerate(values):
        whole, half = int(fraction(value)), int(fraction(value) / 2)
        for plainer in (*map(fmpq, (0, 1, -1, half, whole)), fmpq(1, 2)):
            if _intricacy(plainer) < _intricacy(value):
                yield (*values[:i], plainer, *values[i + 1 :])


def _intricacy(value: fmpq) -> tuple[int, int, bool]:
    return int(value.q), abs(int(value.p)), value < 0
