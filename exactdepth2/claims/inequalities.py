"""Inequalities (1) to (8), each as its two sides on one trial."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactdepth2.arithmetic.log_sum import LogSum
from exactdepth2.arithmetic.reals import ZERO, Real
from exactdepth2.claims.distance import Distance
from exactdepth2.claims.records import Record, Weights
from exactdepth2.claims.verdicts import Relation
from exactdepth2.learning.rules import Constants, Rule

Sides: TypeAlias = tuple[Real | LogSum, Real | LogSum]


class Potential(NamedTuple):
    """The proof's quantities at one moment."""

    D: LogSum
    f: LogSum
    neuron_D: LogSum
    """D for the one neuron whose inputs are the run's final blocks."""


class Step(NamedTuple):
    """Trial t, with the potential at the start of the run and at three moments of the trial."""

    first: Potential
    before: Potential
    split: Potential
    after: Potential
    loss: Real
    comparator_loss: Real
    total_loss: Real
    comparator_total_loss: Real


def steps(
    records: Sequence[Record], activations: Sequence[fmpq], rule: Rule, distance: Distance
) -> Iterator[Step]:
    changes = [record.change for record in records if record.change]
    final = changes[-1].after.readings if changes else ()

    def potential(weights: Weights) -> Potential:
        return Potential(distance(weights), distance.f(weights), distance(weights, final))

    # If nothing ever changes, all differences are 0 whatever the potential is.
    after = first = potential(changes[0].before) if changes else Potential(*[LogSum()] * 3)
    total: Real = ZERO
    comparator_total: Real = ZERO
    for (_, y, z, loss, _, change), z_star in zip(records, activations, strict=True):
        before = split = after
        if change:
            before, split, after = map(potential, (change.before, change.split, change.after))
        comparator_loss = loss if z == z_star else rule.loss(y, z_star)
        # Equal totals stay one object, so that with a = b they cancel.
        are_equal = comparator_total is total and comparator_loss is loss
        total += loss
        comparator_total = total if are_equal else comparator_total + comparator_loss
        yield Step(first, before, split, after, loss, comparator_loss, total, comparator_total)


def owed(constants: Constants, loss: Real, comparator_loss: Real) -> LogSum:
    """a·L(y, ŷ) − b·L(y, y*)."""
    return LogSum.plain(loss, constants.a) - LogSum.plain(comparator_loss, constants.b)


def inequality_1(t: Step, constants: Constants) -> Sides:
    """(1): D(u, w_t) − D(u, w_{t+1}) ≥ a·L(y_t, ŷ_t) − b·L(y_t, y*_t)."""
    return t.before.neuron_D - t.after.neuron_D, owed(constants, t.loss, t.comparator_loss)


def inequality_2(t: Step, constants: Constants) -> Sides:
    """(2): D(u, w_1) − D(u, w_{t+1}) ≥ a·L_A − b·L_u, on the first t trials."""
    progress = t.first.neuron_D - t.after.neuron_D
    return progress, owed(constants, t.total_loss, t.comparator_total_loss)


def inequality_3_4(t: Step, constants: Constants) -> Sides:
    """(3)–(4): D(u, w̃_t × vol_{t+1}) − D(u, w_{t+1} × vol_{t+1}) ≥ a·L(y, ŷ) − b·L(y, y*)."""
    return t.split.D - t.after.D, owed(constants, t.loss, t.comparator_loss)


def inequality_5(t: Step) -> Sides:
    """(5): D(u, w_t × vol_t) − D(u, w̃_t × vol_{t+1}) ≥ f(u, vol_t) − f(u, vol_{t+1})."""
    return t.before.D - t.split.D, t.before.f - t.split.f


def inequality_6(t: Step, constants: Constants) -> Sides:
    """(6): D_1 − D_{t+1} ≥ f(u, vol_1) − f(u, vol_{t+1}) + a·L_A − b·L_u, on the first t trials."""
    losses = owed(constants, t.total_loss, t.comparator_total_loss)
    return t.first.D - t.after.D, t.first.f - t.after.f + losses


def inequality_7_8(t: Step, constants: Constants) -> Sides:
    """(7)–(8): L_A ≤ (b/a)·L_u + [D_1 − D_{t+1}]/a + [f(u, vol_{t+1}) − f(u, vol_1)]/a."""
    a, b = constants
    potential = (t.first.D - t.after.D) + (t.after.f - t.first.f)
    return t.total_loss, LogSum.plain(t.comparator_total_loss, b / a) + potential / a


WITH_CONSTANTS: dict[str, tuple[Relation, Callable[..., Sides]]] = {
    "1": ("≥", inequality_1),
    "2": ("≥", inequality_2),
    "3-4": ("≥", inequality_3_4),
    "6": ("≥", inequality_6),
    "7-8": ("≤", inequality_7_8),
}
