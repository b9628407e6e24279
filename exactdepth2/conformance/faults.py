"""The catalogue: mistakes that a reader of the paper might make.

This is the only code that is wrong on purpose. Each fault replaces the step of `model.Model` or of
its rule that its second argument is named after, and may call that step. Users see its docstring.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement, islice, product
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from exactdepth2.conformance.model import Model
from exactdepth2.conformance.problems import Problem
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.paper import constants
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.reals import Rational, Real, enclosed, ratio, sign, total
from exactdepth2.paper.transfers import ARCTAN, LOGISTIC, TANH, TransferFunction
from exactdepth2.rationals import rational, significant

Step: TypeAlias = Callable[..., Any]
Test: TypeAlias = Callable[[Problem], bool]
Blocks: TypeAlias = list[WeightedBlock]

_CELLS, _DEPTH2, _BATCH = {"cells"}, {"depth2"}, {"batch"}
_BOXES, _LEARNERS = _CELLS | _DEPTH2, _DEPTH2 | _BATCH | {"neuron"}
_SLOPES: dict[TransferFunction, Callable[[Real], Real]] = {
    LOGISTIC: lambda output: output * (1 - output),
    TANH: lambda output: 1 - output * output,
    ARCTAN: lambda output: enclosed(output).cos() * enclosed(output).cos(),
}
"""φ′, from φ."""


class Fault(NamedTuple):
    flag: str
    """The name that users see."""
    sentence: str
    applies: Test
    faulty: Step
    parameter: str = ""
    """The setting, "rate" or "U", if the fault just gives it another value."""
    value: Rational = None
    """The number in a fault that was fitted, and so is not of the catalogue."""

    @property
    def name(self) -> str:
        return self.flag if self.value is None else f"{self.flag}={self.value}"


FAULTS: dict[str, Fault] = {}


def _fault(where: str, kinds: set[str], can: Test = lambda _: True, parameter: str = "") -> Step:
    """`kinds` are the kinds of case that allow the mistake, and `can` tests the rest of a case."""

    def add(faulty: Step) -> Step:
        flag, mistake = faulty.__name__.replace("_", "-"), " ".join(str(faulty.__doc__).split())
        text = f"{flag}: {mistake} See {where}."
        FAULTS[flag] = Fault(flag, text, lambda p: p.kind in kinds and can(p), faulty, parameter)
        return faulty

    return add


def _is_normalised(problem: Problem) -> bool:
    return problem.settings.rule.is_normalised


def _is_curved(problem: Problem) -> bool:
    return problem.settings.rule.transfer in _SLOPES


def _has_projections(problem: Problem) -> bool:
    return problem.settings.d < problem.settings.N


def _in_box(blocks: Blocks, ends: Sequence[tuple[Rational, Rational]]) -> Blocks:
    box = FastPolyhedron.box(ends)
    return [WeightedBlock(B.projection, box, box.volume) for B in blocks]


def _rate_of(problem: Problem, printed: bool) -> Rational:
    rule = problem.settings.rule
    if problem.is_winnow:
        return constants.winnow(printed, rule.is_monotone, rule.U, rule.delta).rate
    return constants.exponentiated_gradient(rule.transfer, False, printed, rule.U).rate


def _has_other_rate(problem: Problem, printed: bool) -> bool:
    rule = problem.settings.rule
    has_profile = not (printed and rule.transfer in (TANH, ARCTAN))
    return has_profile and _rate_of(problem, printed) != rule.rate


class _Unmeasured(NamedTuple):
    polyhedron: FastPolyhedron
    volume: int = 1

    def parts(self, y: Pattern) -> list[tuple[int, "_Unmeasured"]]:
        return [(h, _Unmeasured(part)) for h, part in self.polyhedron.parts(y)]


@_fault("Lemmas 3.3 and 3.4", _BOXES)
def threshold_at_zero(m: Model, boxes: Step, C: int) -> Blocks:
    """A hidden node's threshold is 0, as in section 2, where it must be 1/2."""
    # Moving the box by ½ along c₀ does what moving every hyperplane the other way would.
    half = ratio(1, 2)
    return _in_box(boxes(C), [(-C, C + 1)] + [(-C - half, C + half)] * m.settings.d)


@_fault("Figure 3, Initialization", _BOXES, lambda p: p.settings.C > 0)
def box_without_half(m: Model, boxes: Step, C: int) -> Blocks:
    """The box reaches to C, where it must reach to C + 1/2."""
    return _in_box(boxes(C), [(-C, C)] * (m.settings.d + 1))


@_fault("Lemma 3.3", _BOXES, lambda p: paper_box(p.settings.d, p.settings.P) != p.settings.C)
def box_ignored(m: Model, boxes: Step, C: int) -> Any:
    """C is always (8Pd)^(3d), although the case gives another."""
    return boxes(paper_box(m.settings.d, m.settings.P))


@_fault("Lemma 3.3", _BOXES)
def sides_swapped(m: Model, split: Step, blocks: Blocks, x: Pattern) -> Blocks:
    """A block outputs 1 below its hyperplane, where it must do so above."""
    return [B._replace(outputs=(*B.outputs[:-1], 1 - B.h)) for B in split(blocks, x)]


@_fault("the protocol's cells", _CELLS)
def labels_reversed(m: Model, cells: Step) -> Any:
    """A cell's label lists the points from last to first."""
    return {label[::-1]: volume for label, volume in cells().items()}


@_fault("the protocol's cells", _CELLS)
def shares_for_volumes(m: Model, cells: Step) -> Any:
    """Volumes are divided by the volume of the box."""
    return {label: volume / m.settings.box_volume for label, volume in cells().items()}


@_fault("Lemma 3.5", _CELLS | _BATCH, lambda p: len(p.xs) <= 10)
def empty_cells_kept(m: Model, polyhedra: Step, patterns: list[Pattern]) -> Blocks:
    """Every labelling counts as a cell, even one that holds only points on the hyperplanes."""
    real = {(B.projection, B.outputs): B for B in polyhedra(patterns)}
    # A cell has a character for each point, but a batch's node is a function of the pattern.
    keys = [x if m.problem.kind == "batch" else t for t, x in enumerate(patterns)]
    distinct = list(dict.fromkeys(keys))
    labels = [
        tuple(hs[distinct.index(k)] for k in keys) for hs in product((0, 1), repeat=len(distinct))
    ]
    projections = dict.fromkeys(p for p, _ in real)
    return [
        real.get((p, hs), WeightedBlock(p, None, ratio(0), hs))
        for p in projections
        for hs in labels
    ]


@_fault("Figure 3, Prediction", _DEPTH2)
def volumes_ignored(m: Model, boxes: Step, C: int) -> Blocks:
    """Every block counts alike: its weight is not multiplied by its volume."""
    return [B._replace(polyhedron=_Unmeasured(B.polyhedron), vol=ratio(1)) for B in boxes(C)]


@_fault("Figure 3, Notations", _DEPTH2)
def weights_halved(m: Model, split: Step, blocks: Blocks, x: Pattern) -> Blocks:
    """A split halves the weights w, which both parts must inherit unchanged."""
    families = (split([B], x) for B in blocks)
    return [B.weighted(B.w_plus / len(f), B.w_minus / len(f)) for f in families for B in f]


@_fault("Figure 3, Notations", _DEPTH2)
def equal_parts(m: Model, split: Step, blocks: Blocks, x: Pattern) -> Blocks:
    """A split gives each part half of the block's total weight, whatever their volumes."""
    families = ((B, split([B], x)) for B in blocks)
    return [part._replace(vol=B.vol / len(parts)) for B, parts in families for part in parts]


@_fault("Figure 3, Update", _DEPTH2, _is_normalised)
def normaliser_without_volumes(m: Model, normalise: Step, v: Blocks) -> Blocks:
    """The normaliser sums the weights without multiplying them by the volumes."""
    normaliser = total(B.w_plus + B.w_minus for B in v)
    return [B.weighted(B.w_plus / normaliser, B.w_minus / normaliser) for B in v]


@_fault("Figure 3, Initialization", _DEPTH2 | _BATCH, _has_projections)
def projection_missed(m: Model, boxes: Step, C: int) -> Any:
    """The last of the C(N, d) projections is left out."""
    return boxes(C)[:-1]


@_fault("Figure 3, Initialization", _DEPTH2 | _BATCH, lambda p: p.settings.d > 1)
def projections_repeat_inputs(m: Model, boxes: Step, C: int) -> Blocks:
    """Projections that take one input twice are included."""
    projections, box = combinations_with_replacement(range(m.settings.N), m.settings.d), boxes(C)[0]
    return [box._replace(projection=p) for p in projections]


@_fault("Figures 2 and 3, Prediction", _LEARNERS, parameter="U")
def norm_left_out(m: Model, weighted_sum: Step, blocks: Blocks) -> Real:
    """The factor U is missing from the weighted sum, or from Winnow's first weights."""
    return weighted_sum(blocks) / m.rule.U


@_fault("Figures 2 and 3, Update", _LEARNERS, _is_normalised)
def no_normalisation(m: Model, normalise: Step, v: Blocks) -> Blocks:
    """The weights are not normalised after an update."""
    return v


@_fault("Figures 2 and 3, Update", _LEARNERS, _is_normalised)
def signs_normalised_apart(m: Model, normalise: Step, v: Blocks) -> Blocks:
    """The positive and the negative weights are each normalised by their own sum."""
    plus, minus = total(B.w_plus * B.vol for B in v), total(B.w_minus * B.vol for B in v)
    return [B.weighted(B.w_plus / plus, B.w_minus / minus) for B in v]


@_fault("Figure 3, Initialization", _LEARNERS, partial(_has_other_rate, printed=True), "rate")
def printed_rate(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
    """The rate is the printed profile's, although the case gives another."""
    m.rule.rate = _rate_of(m.problem, printed=True)
    return multiply(blocks, error)


@_fault("the protocol's start", _LEARNERS, partial(_has_other_rate, printed=False), "rate")
def corrected_rate(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
    """The rate is the corrected profile's, although the case gives another."""
    m.rule.rate = _rate_of(m.problem, printed=False)
    return multiply(blocks, error)


@_fault("Figures 2 and 3, Update", _LEARNERS, lambda p: not p.is_winnow, "rate")
def rate_times_norm(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
    """The update's exponent has an extra factor U."""
    return multiply(blocks, m.rule.U * error)


@_fault("section 3.4", _LEARNERS, lambda p: not p.is_winnow, "rate")
def rate_doubled(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
    """The update's exponent has an extra factor 2, as the square loss's derivative has."""
    return multiply(blocks, 2 * error)


@_fault("Figures 2 and 3, Update", _LEARNERS, _is_curved)
def slope_in_update(m: Model, update: Step, blocks: Blocks, y: Real, y_hat: Real) -> Any:
    """The update's exponent has the transfer's slope as a factor, which the loss cancels."""
    return update(blocks, _SLOPES[m.rule.transfer](y_hat) * (y - y_hat), 0)


@_fault("Figures 2 and 3, Update", _LEARNERS, _is_curved)
def error_before_transfer(m: Model, update: Step, blocks: Blocks, y: Real, y_hat: Real) -> Any:
    """The update's error is taken from the weighted sum, not from the prediction."""
    return update(blocks, y, m.rule.weighted_sum(blocks))


@_fault("Figures 2 and 3, Update", _LEARNERS, parameter="rate")
def update_reversed(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
    """The update's error is the prediction less the label, not the label less the prediction."""
    return multiply(blocks, -error)


@_fault("Figures 2 and 3, Update", _LEARNERS, lambda p: not p.settings.rule.is_monotone)
def negative_weights_frozen(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Blocks:
    """Only the positive weights are multiplied by the update's factor."""
    pairs = zip(blocks, multiply(blocks, error), strict=True)
    return [B.weighted(v.w_plus, B.w_minus) for B, v in pairs]


@_fault("Figures 2 and 3, Update", _LEARNERS)
def output_left_out(m: Model, multiply: Step, blocks: Blocks, error: Real) -> Any:
    """The update leaves out h, the input or the block's output, so all weights move alike."""
    return multiply([B._replace(outputs=(1,)) for B in blocks], error)


@_fault("Figures 2 and 3, Prediction", _LEARNERS)
def prediction_after_update(m: Model, predictions: Step) -> Iterator[Real]:
    """A prediction is recorded after the update of its trial, not before."""
    if not m.problem.is_online:
        return islice(predictions(), 1, None)
    learner = m.learner()
    return (learner.predict(x) for x, y in m.problem.examples if learner.trial(x, y))


@_fault("Theorem 3.2", _LEARNERS, lambda p: any(y.q != 1 for y in p.ys))
def labels_truncated(m: Model, update: Step, blocks: Blocks, y: Real, y_hat: Real) -> Any:
    """Fractional labels are cut to integers."""
    return update(blocks, ratio(int(y)), y_hat)


@_fault("section 3.5", _LEARNERS, lambda p: p.is_winnow)
def strict_threshold(m: Model, weighted_sum: Step, blocks: Blocks) -> Real:
    """Winnow predicts 1 when z > 1, where it must when z >= 1."""
    return z if sign((z := weighted_sum(blocks)) - 1) else ratio(0)


@_fault("section 3.5", _LEARNERS, lambda p: p.is_winnow, "U")
def winnow_threshold_at_half(m: Model, weighted_sum: Step, blocks: Blocks) -> Real:
    """Winnow's threshold is the hidden nodes' 1/2, where it must be 1."""
    return 2 * weighted_sum(blocks)


@_fault("section 3.5", _LEARNERS, lambda p: p.is_winnow)
def update_without_mistake(m: Model, update: Step, blocks: Blocks, y: Real, y_hat: Real) -> Any:
    """Winnow also updates when its prediction was right."""
    return update(blocks, y, 1 - y)


@_fault("section 3.5", _LEARNERS, lambda p: p.is_winnow)
def no_demotion(m: Model, update: Step, blocks: Blocks, y: Real, y_hat: Real) -> Any:
    """Winnow does not update when it wrongly predicts 1."""
    return update(blocks, y, y_hat) if y else None


@_fault("section 4", _BATCH)
def later_patterns_left_out(m: Model, by_tau: Step) -> Any:
    """The hidden nodes come from the first tau patterns and the query, not from all m+1."""
    return (list(by_tau(tau))[-1] for tau in range(len(m.problem.xs) + 1))


@_fault("section 4", _BATCH, _has_projections)
def equal_nodes_merged(m: Model, polyhedra: Step, patterns: list[Pattern]) -> Blocks:
    """Nodes of different projections count once if their outputs are the same."""
    return list({B.outputs: B for B in polyhedra(patterns)}.values())


_SIMPLE = "2 1/2 3 1/3 4 1/4 3/2 2/3"


class _Form(NamedTuple):
    sentence: str
    parameter: str
    changed: Callable[[Real, fmpq], Real]
    """The parameter's value, from the one sent and the number."""
    for_winnow: str = ""
    """Numbers to try. Winnow's 0s and 1s have no slope to follow."""


FORMS = {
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
    """The fault of one of the `FORMS`, with that number in it."""
    form = FORMS[name]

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
