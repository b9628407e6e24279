"""Inequality (1) for every comparator at once.

The progress of a trial is (z*/gain)·ln(factor) less the growth of the weights' sum, so it depends
on the comparator only through z*. The slack is convex in z*, and for Winnow linear on two
intervals, so one certified minimum covers every network.
"""

from collections.abc import Callable, Iterator, Sequence

from flint import arb, fmpq

from exactdepth2.arithmetic.enclosure import enclose
from exactdepth2.arithmetic.log_sum import LogSum
from exactdepth2.arithmetic.numbers import rational
from exactdepth2.arithmetic.reals import ONE, ZERO, Real, Undecided, is_zero, ln, settled, sign
from exactdepth2.claims.inequalities import owed
from exactdepth2.claims.records import Record
from exactdepth2.claims.verdicts import Tally
from exactdepth2.learning.network import Gate, Network, Unit, Wire, network_to_json
from exactdepth2.learning.rules import Constants, ExponentiatedGradient
from exactdepth2.learning.settings import Settings

_SECANT_STEPS = 400


def for_all_comparators(
    records: Sequence[Record], settings: Settings, constants: Constants
) -> Tally:
    """(1) at the worst z* of each trial. A failure names a comparator that `check` can replay."""
    tally = Tally("≥")
    for trial, record in enumerate(records, 1):
        for z_star, gap in _candidates(record, settings, constants):
            progress, debt = _sides(record, z_star, settings, constants)
            tally.observe(trial, progress - LogSum.plain(gap), debt)
        if tally.failure and not tally.counterexample:
            z_star = _simplest_failure(record, settings, constants)
            progress, debt = _sides(record, z_star, settings, constants)
            tally.failure = trial, progress.value(), debt.value()
            tally.counterexample = network_to_json(_reaching(z_star, record, settings), settings)
    return tally


def _sides(
    record: Record, z_star: fmpq, settings: Settings, constants: Constants
) -> tuple[LogSum, LogSum]:
    rule, progress = settings.rule, LogSum()
    if change := record.change:
        before, after = change.split.mass, change.after.mass
        progress = LogSum.logs([(z_star / rule.gain, change.factor)])
        if after is not before and rule.normalised:
            progress += LogSum.logs([(ONE, before), (-ONE, after)])
        elif after is not before:
            progress += LogSum.plain(before) - LogSum.plain(after)
    comparator_loss = record.loss if record.z == z_star else rule.loss(record.y, z_star)
    return progress, owed(constants, record.loss, comparator_loss)


def _candidates(
    record: Record, settings: Settings, constants: Constants
) -> list[tuple[fmpq, Real]]:
    """Values of z*, each with a gap, such that the least slack is the least of slack − gap."""
    rule, high = settings.rule, settings.U * record.largest_output
    low = ZERO if settings.monotone else -high
    if not isinstance(rule, ExponentiatedGradient):
        intervals = [(low, min(high, 1 - settings.delta)), (1 + settings.delta, high)]
        return [(end, ZERO) for ends in intervals if ends[0] <= ends[1] for end in ends]
    pull = ln(record.change.factor) / rule.gain if record.change else ZERO
    stiffness = constants.b * rule.transfer._loss_multiple

    def slope(z: Real) -> Real:
        return pull + stiffness * (rule.predict(z) - record.y)

    if is_zero(high) or is_zero(slope(ZERO)):
        return [(ZERO, ZERO)]
    if slope(low) >= 0 or slope(high) <= 0:
        return [(low if slope(low) >= 0 else high, ZERO)]
    z_star = min(high, max(low, _root(slope, arb(low), arb(high))))
    # A convex function lies above its tangent.
    return [(z_star, arb(0).union(abs(arb(slope(z_star))) * (high - low)))]


def _root(increasing: Callable[[arb], Real], low: arb, high: arb) -> fmpq:
    """A guess at the zero, by the secant method kept within its bracket."""
    (last, at_last), (z, at_z) = ((end.mid(), increasing(end.mid())) for end in (low, high))
    for _ in range(_SECANT_STEPS):
        guess = (z - at_z * (z - last) / arb(at_z - at_last).mid()).mid()
        last, at_last, z = z, at_z, guess if low < guess < high else ((low + high) / 2).mid()
        at_z = increasing(z)
        if at_z > 0:
            high = z
        elif at_z < 0:
            low = z
        else:
            break
    near = settled(z)
    return near if isinstance(near, fmpq) else ZERO


def _simplest_failure(record: Record, settings: Settings, constants: Constants) -> fmpq:
    """The worst z*, rounded for as long as (1) still fails there."""

    def slack(z_star: fmpq) -> Real:
        progress, debt = _sides(record, z_star, settings, constants)
        return (progress - debt).value()

    candidates = _candidates(record, settings, constants)
    worst, gap = min(candidates, key=lambda pair: arb(slack(pair[0])).mid())
    limit = settings.U * record.largest_output
    for z_star in [worst] if is_zero(gap) else _roundings(worst):
        if abs(z_star) <= limit and sign(slack(z_star)) < 0:
            return z_star
    raise Undecided


def _roundings(value: fmpq) -> Iterator[fmpq]:
    for places in range(6, value.q.bit_length() + 7):
        yield rational(str(enclose(value, places)))


def _reaching(z_star: fmpq, record: Record, settings: Settings) -> Network:
    """A comparator of one unit whose sum on this trial is z*."""
    if z_star == 0:
        return []
    unit: Unit
    if settings.neuron:
        unit = Wire(record.x.index(record.largest_output))
    elif settings.C > 0:
        unit = Gate(settings.projections[0], (1,) + (0,) * settings.d)
    else:  # the box has no node that always fires, so take one that follows a non-zero input
        inputs = next(p for p in settings.projections if any(record.x[i] for i in p))
        unit = Gate(inputs, (0, *(sign(record.x[i]) for i in inputs)))
    return [(unit, z_star / record.largest_output)]
