"""The learners once more, flat and literal, with a switch for each fault of the catalogue.

This is the only code that makes mistakes on purpose. With no fault, tests hold it to the product.
Answers come one by one, because most faults are ruled out by an early one. Like all ball
arithmetic, it runs at the current precision and may raise `Undecided`.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, product
from math import lcm
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from exactdepth2.arithmetic.numbers import fraction
from exactdepth2.arithmetic.reals import ONE, ZERO, Real, sign, total
from exactdepth2.conformance.faults import Fault
from exactdepth2.conformance.problems import Place, Problem
from exactdepth2.geometry.arrangement import paper_box
from exactdepth2.geometry.cones import Cone, Vector, side
from exactdepth2.learning.rules import Winnow, exponentiated_gradient, winnow
from exactdepth2.learning.settings import Pattern

_MOST_STEPS = 30_000
"""Blocks times trials, for one fault on one case."""


class TooLarge(Exception):
    """The flat model would take too long to go on."""


class _Block(NamedTuple):
    """An expert. A neuron's input has no cone, and a batch's node is never crossed."""

    inputs: tuple[int, ...]
    region: Cone | dict[Pattern, int] | None
    """Its cone; or a node's output on each pattern; or None for a neuron's input."""
    volume: fmpq
    weights: Sequence[Real]
    """w⁺ and w⁻, before they are divided by their normalisers."""


_Weighed: TypeAlias = list[tuple[_Block, fmpq | int]]
"""Blocks with their outputs on one pattern."""


def answers(problem: Problem, fault: Fault | None) -> Iterator[tuple[Place, Real]]:
    """What an implementation with this one fault would answer."""
    model = _Model(problem, fault)
    if problem.kind == "cells":
        return iter(sorted(model.volumes().items()))
    return enumerate(model.online() if problem.is_online else model.batch(), 1)


class _Model:
    def __init__(self, problem: Problem, fault: Fault | None) -> None:
        self.problem, self.fault = problem, fault
        self.settings, self.rule = problem.settings, problem.settings.rule
        self.steps = 0

    def volumes(self) -> dict[Place, fmpq]:
        box = self._box()
        unit = box.volume() if self.fault is Fault.SHARES_FOR_VOLUMES else ONE
        order = -1 if self.fault is Fault.LABELS_REVERSED else 1
        cells = self._cells(box, tuple(range(self.settings.d)), self.problem.xs)
        return {
            "".join(map(str, outputs[::order])): _volume(cone) / unit if cone else ZERO
            for outputs, cone in cells.items()
        }

    def online(self) -> Iterator[Real]:
        if self.settings.neuron:
            self._start([_Block((i,), None, ONE, ()) for i in range(self.settings.N)])
        else:
            box = self._box()
            volume = ONE if self.fault is Fault.VOLUMES_IGNORED else _volume(box)
            self._start([_Block(inputs, box, volume, ()) for inputs in self._projections()])
        for x, y in self.problem.examples:
            if self.fault is Fault.PREDICTION_AFTER_UPDATE:
                self._update(x, y)
                yield self._predict(x)
            else:
                yield self._predict(x)
                self._update(x, y)

    def batch(self) -> Iterator[Real]:
        examples, query = self.problem.examples, self.problem.query
        if self.fault is Fault.LATER_PATTERNS_LEFT_OUT:
            for tau in range(len(examples) + 1):
                self._start(self._nodes([*self.problem.xs[:tau], query]))
                for x, y in examples[:tau]:
                    self._update(x, y)
                yield self._predict(query)
            return
        self._start(self._nodes([*self.problem.xs, query]))
        if self.fault is not Fault.PREDICTION_AFTER_UPDATE:
            yield self._predict(query)
        for x, y in examples:
            self._update(x, y)
            yield self._predict(query)

    # The geometry

    def _box(self) -> Cone:
        """As in `cones`, the apex is the origin and lengths are doubled."""
        d, P, C = self.settings.d, self.settings.P, self.settings.C
        C = paper_box(d, P) if self.fault is Fault.BOX_IGNORED else C
        reach = 2 * C if self.fault is Fault.BOX_WITHOUT_HALF else 2 * C + 1
        return _box(d, reach, apex=0 if self.fault is Fault.THRESHOLD_AT_ZERO else 1)

    def _projections(self) -> list[tuple[int, ...]]:
        repeats = self.fault is Fault.PROJECTIONS_REPEAT_INPUTS
        pick = combinations_with_replacement if repeats else combinations
        projections = list(pick(range(self.settings.N), self.settings.d))
        return projections[:-1] if self.fault is Fault.PROJECTION_MISSED else projections

    def _normal(self, inputs: tuple[int, ...], x: Pattern) -> Vector:
        multiple = lcm(*(int(x[i].q) for i in inputs))
        multiple *= -1 if self.fault is Fault.SIDES_SWAPPED else 1
        return (multiple, *(int((x[i] * multiple).p) for i in inputs))

    def _cells(
        self, box: Cone, inputs: tuple[int, ...], xs: Sequence[Pattern]
    ) -> dict[tuple[int, ...], Cone | None]:
        cones: dict[tuple[int, ...], Cone] = {(): box}
        for x in xs:
            self._spend(len(cones))
            normal = self._normal(inputs, x)
            cones = {
                (*outputs, h): part
                for outputs, cone in cones.items()
                for h, part in _parts(cone, normal)
            }
        if self.fault is Fault.EMPTY_CELLS_KEPT:
            return {outputs: cones.get(outputs) for outputs in product((0, 1), repeat=len(xs))}
        return dict(cones)

    def _nodes(self, xs: Sequence[Pattern]) -> list[_Block]:
        box = _box(self.settings.d, 1, apex=0)
        if self.fault is Fault.EMPTY_CELLS_KEPT:
            xs = list(dict.fromkeys(xs))
        labels = [label for inputs in self._projections() for label in self._cells(box, inputs, xs)]
        if self.fault is Fault.EQUAL_NODES_MERGED:
            labels = list(dict.fromkeys(labels))
        return [_Block((), dict(zip(xs, label, strict=True)), ONE, ()) for label in labels]

    def _split(self, x: Pattern) -> _Weighed:
        """B × x."""
        self._spend(len(self.blocks))
        normals = {
            inputs: self._normal(inputs, x) for inputs in {block.inputs for block in self.blocks}
        }
        weighed: _Weighed = []
        for block in self.blocks:
            inputs, region, volume, weights = block
            if not isinstance(region, Cone):
                weighed.append((block, x[inputs[0]] if region is None else region[x]))
                continue
            parts = _parts(region, normals[inputs])
            if len(parts) == 1:
                weighed.append((block, parts[0][0]))
                continue
            if self.fault is Fault.WEIGHTS_HALVED:
                weights = [weight / 2 for weight in weights]
            for h, cone in parts:
                if self.fault is Fault.EQUAL_PARTS:
                    part = volume / 2
                else:
                    part = ONE if self.fault is Fault.VOLUMES_IGNORED else _volume(cone)
                weighed.append((_Block(inputs, cone, part, weights), h))
        return weighed

    def _spend(self, steps: int) -> None:
        # A step costs more as d grows.
        self.steps += steps * 4 ** max(0, self.settings.d - 2)
        if self.steps > _MOST_STEPS:
            raise TooLarge

    # The rule

    def _start(self, blocks: list[_Block]) -> None:
        first = self.rule.start / total(block.volume for block in blocks)
        self.blocks = [block._replace(weights=[first] * self.rule.signs) for block in blocks]
        self.normalisers: list[Real] = [ONE] * self.rule.signs
        self._last: tuple[Pattern, _Weighed, Real] | None = None

    def _weigh(self, x: Pattern) -> tuple[_Weighed, Real]:
        """The split blocks, and z."""
        if self._last is None or self._last[0] is not x:
            weighed = self._split(x)
            plus, *minus = (
                total(block.weights[s] * (block.volume * h) for block, h in weighed if h) / divisor
                for s, divisor in enumerate(self.normalisers)
            )
            z = self.rule.gain * (plus - sum(minus))
            self._last = x, weighed, z / self.settings.U if self.fault is Fault.NORM_LEFT_OUT else z
        return self._last[1:]

    def _predict(self, x: Pattern) -> Real:
        _, z = self._weigh(x)
        if self.fault is Fault.STRICT_THRESHOLD:
            return ONE if sign(z - 1) > 0 else ZERO
        return self.rule.predict(2 * z if self.fault is Fault.WINNOW_THRESHOLD_AT_HALF else z)

    def _update(self, x: Pattern, y: fmpq) -> None:
        (weighed, z), prediction = self._weigh(x), self._predict(x)
        if self.fault is Fault.LABELS_TRUNCATED:
            y = fmpq(int(fraction(y)))
        error = y - (z if self.fault is Fault.ERROR_BEFORE_TRANSFER else prediction)
        if self.fault is Fault.UPDATE_REVERSED:
            error = -error
        if self.fault is Fault.UPDATE_WITHOUT_MISTAKE:
            error = 2 * y - 1
        if self.fault is Fault.NO_DEMOTION and y == 0:
            error = ZERO
        if not self.rule.keeps_splits(error):
            return
        if self.fault is Fault.OUTPUT_LEFT_OUT:
            weighed = [(block, 1) for block, _ in weighed]
        factors = {h: self._factors(error * h, prediction) for h in {h for _, h in weighed} if h}
        self._last, self.blocks = None, []
        for block, h in weighed:
            if h:
                grown = [w * factor for w, factor in zip(block.weights, factors[h], strict=False)]
                block = _Block(block.inputs, block.region, block.volume, grown)
            self.blocks.append(block)
        if self.rule.normalised and self.fault is not Fault.NO_NORMALISATION:
            self._normalise()

    def _factors(self, step: Real, prediction: Real) -> tuple[Real, Real]:
        """What w⁺ and w⁻ are multiplied by, where `step` is (y − ŷ)·h."""
        rate = self._rate(prediction)
        factor = rate ** sign(step) if self.problem.is_winnow else arb(rate * step).exp()
        return factor, ONE if self.fault is Fault.NEGATIVE_WEIGHTS_FROZEN else 1 / factor

    def _rate(self, prediction: Real) -> Real:
        rule, U = self.rule, self.settings.U
        if self.fault in (Fault.PRINTED_RATE, Fault.CORRECTED_RATE):
            printed = self.fault is Fault.PRINTED_RATE
            if isinstance(rule, Winnow):
                return winnow(printed, self.settings.monotone, U, self.settings.delta, None).rate
            return exponentiated_gradient(rule.transfer, printed, U, None).rate
        if self.fault is Fault.SLOPE_IN_UPDATE:
            return rule.rate * _slope(self.settings.transfer, prediction)
        if self.fault is Fault.RATE_TIMES_NORM:
            return rule.rate * U
        return 2 * rule.rate if self.fault is Fault.RATE_DOUBLED else rule.rate

    def _normalise(self) -> None:
        bare = self.fault is Fault.NORMALISER_WITHOUT_VOLUMES
        plus, minus = (
            total(block.weights[s] * (ONE if bare else block.volume) for block in self.blocks)
            for s in (0, 1)
        )
        apart = self.fault is Fault.SIGNS_NORMALISED_APART
        self.normalisers = [plus, minus] if apart else [plus + minus] * 2


def _slope(transfer: str, output: Real) -> Real:
    """φ′, from φ."""
    if transfer == "arctan":
        return arb(output).cos() * arb(output).cos()
    return output * (1 - output) if transfer == "logistic" else 1 - output * output


# Most faults leave the geometry alone, so it is kept from one to the next.


@lru_cache(maxsize=256)
def _box(d: int, reach: int, apex: int) -> Cone:
    return Cone.between([(-reach - apex, reach - apex)] + [(-reach, reach)] * d)


@lru_cache(maxsize=2 * _MOST_STEPS)
def _parts(cone: Cone, normal: Vector) -> tuple[tuple[int, Cone], ...]:
    output = side(cone.rays, normal)
    return tuple(enumerate(cone.split(normal))) if output is None else ((output, cone),)


@lru_cache(maxsize=2 * _MOST_STEPS)
def _volume(cone: Cone) -> fmpq:
    return cone.volume()
