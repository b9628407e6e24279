"""Inequality (1) for every comparator at once.

Both z* and the progress of a trial are linear in u. So it is enough to know them for the extreme
comparators, which put all of u on one weight, and the least slack lies between two of those. There
the slack is convex in z*, or for Winnow linear on two intervals.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from exactdepth2.learn.record import Entry, Weight
from exactdepth2.learn.ties import named, value
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.inequalities import Inequality, required_progress
from exactdepth2.paper.networks import Gate, Network, Node, Wire
from exactdepth2.paper.reals import (
    Rational,
    Real,
    Undecided,
    differ,
    enclosed,
    exact,
    exp,
    is_rational,
    ln,
    ratio,
    sign,
)
from exactdepth2.paper.theorems import Parameters
from exactdepth2.proof.potentials import distance
from exactdepth2.proof.verdicts import Tally, slack


class _Line(NamedTuple):
    """Comparators whose z* runs from `low` to `high`, with the progress start + pull·(z* − low)."""

    low: Rational
    high: Rational
    start: Real
    pull: Real


def observe_worst(
    tally: Tally, trial: int, entry: Entry, p: Parameters, c: Constants, is_uniform: bool = True
) -> None:
    """(1) at the worst z* of a trial. The first failure names a comparator that `check` can replay.

    Unless the update `is_uniform`, the worst comparator may need any two blocks, and is not named.
    """
    cases = [(line, z) for line in _lines(entry, p) for z in _worst_sums(line, entry, p, c)]
    worst = tally.observe(trial, *(_sides(line, z, entry, p, c) for line, z in cases))
    if tally.failure and tally.failure[0] == trial and is_uniform:
        line, z_star = cases[worst]
        for simple in [z_star] if is_rational(z_star) else _roundings(z_star):
            sides = _sides(line, simple, entry, p, c)
            if line.low <= simple <= line.high and sign(slack(sides)) < 0:
                break
        tally.failure, tally.counterexample = (trial, sides), _reaching(simple, entry, p)


def _lines(entry: Entry, p: Parameters) -> Iterator[_Line]:
    rule, change = p.rule, entry.change
    if not change:
        high = p.U * entry.largest_output
        yield _Line(0 * high if rule.is_monotone else -high, high, ratio(0), ratio(0))
        return

    def progress(*moved: tuple[Weight, Weight]) -> Real:
        u = ratio(1) if rule.is_normalised else p.U
        before = distance(rule, [(u, w, w.vol) for w, _ in moved], change.split)
        return before - distance(rule, [(u, w, w.vol) for _, w in moved], change.after)

    ends = [
        (p.U * h * (1 - 2 * s), progress((before, after))) for h, s, before, after in change.samples
    ]
    if not rule.is_normalised:
        ends.append((ratio(0), progress()))
    for (low, start), (high, end) in combinations(_lower_hull(ends), 2):
        if low == high:
            yield from (_Line(low, high, each, ratio(0)) for each in (start, end))
        else:
            yield _Line(low, high, start, (end - start) / (high - low))


def _lower_hull(ends: list[tuple[Rational, Real]]) -> list[tuple[Rational, Real]]:
    """In the order of z*, less those that certainly make more progress than a mixture of others."""
    hull: list[tuple[Rational, Real]] = []
    for z, progress in sorted(ends, key=lambda end: end[0]):
        while len(hull) > 1:
            (z0, first), (z1, middle) = hull[-2:]
            if not value((middle - first) * (z - z0) - (progress - first) * (z1 - z0)) > 0:
                break
            hull.pop()
        hull.append((z, progress))
    return hull


def _sides(line: _Line, z_star: Real, entry: Entry, p: Parameters, c: Constants) -> Inequality:
    loss = named(entry.loss)
    their_loss = loss if entry.z == z_star else named(p.rule.transfer.L(entry.y, z_star))
    pull = line.pull if is_rational(z_star) else value(line.pull)
    progress = line.start + pull * (z_star - line.low)
    return Inequality(progress, "≥", required_progress(*c, loss, their_loss))


def _worst_sums(line: _Line, entry: Entry, p: Parameters, constants: Constants) -> list[Real]:
    """Values of z*, or enclosures of them, of which one has the line's least slack."""
    (low, high, _, _), transfer, delta = line, p.rule.transfer, p.rule.delta
    if delta is not None:
        intervals = [(low, min(high, 1 - delta)), (max(low, 1 + delta), high)]
        return [end for ends in intervals if ends[0] <= ends[1] for end in ends]
    pull, stiffness = value(line.pull), constants.b * transfer.loss_multiple

    def slope(z: Real) -> Real:
        return pull + stiffness * (transfer.phi(z) - entry.y)

    if low == high or (at_low := slope(low)) >= 0:
        return [low]
    if (at_high := slope(high)) <= 0:
        return [high]
    z, at_z = _guess_root(slope, enclosed(low).mid(), at_low, enclosed(high).mid(), at_high)
    if at_z == 0:
        return [exact(z)]
    # Widen the guess until it certainly holds the root, or the end of the line that is nearest it.
    error = enclosed(at_z / stiffness).abs_upper()
    for k in range(3, 40):
        left, right = (z - error * 2 ** (k * k)).mid(), (z + error * 2 ** (k * k)).mid()
        if (left <= low or slope(left) < 0) and (right >= high or slope(right) > 0):
            return [left.union(right)]
    return [enclosed(low).union(enclosed(high))]


def _guess_root(
    increasing: Callable[[Real], Real], low: Real, at_low: Real, high: Real, at_high: Real
) -> tuple[Real, Real]:
    """The secant method, for as long as it converges faster than halving the range would."""
    last, at_last, z, at_z = low, at_low, high, at_high
    steps = [high - low] * 2
    while True:
        if low < 0 < high:
            guess = enclosed(ratio(0))
        elif (
            (high > 16 * low + 16) if low >= 0 else (low < 16 * high - 16)
        ):  # halve the range of exponents
            size = exp((ln(1 + low.abs_upper()) + ln(1 + high.abs_upper())) / 2)
            guess = (size if high > 0 else -size).mid()
        else:
            guess = (z - at_z * (z - last) / (at_z - at_last)).mid() if differ(at_z, at_last) else z
            if not (low < guess < high and 2 * (guess - z).abs_upper() < steps[-2]):
                guess = ((low + high) / 2).mid()
        if not low < guess < high:
            return z, at_z
        steps.append((guess - z).abs_upper())
        last, at_last, z, at_z = z, at_z, guess, increasing(guess)
        if not differ(at_z, 0):
            return z, at_z
        low, high = (low, z) if at_z > 0 else (z, high)


def _roundings(z_star: Real) -> Iterator[Rational]:
    """Decimals of 6 places or more, for as long as they come nearer to the enclosure."""
    middle = exact(z_star.mid())
    for places in range(6, int(middle.denominator).bit_length() + 7):
        yield ratio(int(round(middle * 10**places)), 10**places)  # noqa: RUF046
    raise Undecided


def _reaching(z_star: Rational, entry: Entry, p: Parameters) -> Network:
    """A comparator of one node whose sum on this trial is z*."""
    if z_star == 0:
        return []
    node: Node
    if p.neuron:
        node = Wire(entry.x.index(entry.largest_output))
    elif p.C > 0:
        node = Gate(tuple(range(p.d)), (1,) + (0,) * p.d)
    else:  # the box has no node that always fires, so take one that follows a non-zero input
        inputs = next(c for c in combinations(range(p.N), p.d) if any(entry.x[i] for i in c))
        node = Gate(inputs, (0, *(sign(entry.x[i]) for i in inputs)))
    return [(node, z_star / entry.largest_output)]
