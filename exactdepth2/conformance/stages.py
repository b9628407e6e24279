"""The first stage of a trial at which a client's blocks go wrong.

Labels and volumes are compared with the exact ones. Every other stage is worked from the client's
own blocks and prediction, so that no error is blamed on a stage that only passed it on.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from exactdepth2.conformance.accuracy import DOUBLES
from exactdepth2.conformance.blocks import ClientBlock, ask_blocks, start
from exactdepth2.conformance.cases import Case
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.noise import share_deviation
from exactdepth2.conformance.play import Ask, predict, update
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.reals import Real, total
from exactdepth2.precision import ONE, ZERO, precision
from exactdepth2.rationals import rational

Key: TypeAlias = tuple[tuple[int, ...], str]
"""A block's inputs and label."""
Weights: TypeAlias = dict[Key, tuple[Real, Real]]

_BITS = 256
_SLIGHT_SHARE, _SLIGHT_FLOOR = fmpq(1, 10**6), fmpq(1, 10**25)
"""A tiny weight is slightly wrong if it is off by this part of itself, and by more than that."""


class Stage(NamedTuple):
    """`quantity` of `block` is `actual`, and should be `expected`. None is for an absent block."""

    name: str
    trial: int
    """0 before the first."""
    block: Key | None
    quantity: str
    expected: fmpq | None
    actual: fmpq | None
    is_slight: bool = False
    """Within the tolerance, though it may come to matter."""


def first_stage(case: Case, ask: Ask, trials: int, most_steps: int) -> Stage | None:
    """Replay so many trials. A slight difference is given only if there is no other.

    Raises `ClientError` or `Skip` as the client's replies do.
    """
    slight = None
    with suppress(TooLarge):
        for stage in _StageReplay(case, ask, most_steps).differences(trials):
            if not stage.is_slight:
                return stage
            slight = slight or stage
    return slight if case.accuracy == DOUBLES else None


class _StageReplay:
    def __init__(self, case: Case, ask: Ask, most_steps: int) -> None:
        self.case, self.ask, self.settings = case, ask, case.problem.settings
        self.rule, self.model = self.settings.rule, Model(case.problem, most_steps)
        self.tolerance = max(case.tolerance, case.accuracy.rounding)
        self.trial = 0

    def differences(self, trials: int) -> Iterator[Stage]:
        """The client's code runs between our calculations, and so at no precision of ours."""
        if not start(self.ask, self.case.problem):
            return
        self.own = self._ask()
        with precision(_BITS):
            self.learner = self.model.learner()
            self.exact = self.learner.blocks
            found = next(self._first_blocks(), None)
        yield from [found] if found else []
        for self.trial, (x, y) in enumerate(self.case.problem.examples[:trials], 1):  # noqa: B020
            y_hat, predicted = predict(self.ask, x), self._ask()
            update(self.ask, y)
            updated = self._ask()
            with precision(_BITS):
                stages = list(self._trial(x, y, y_hat, predicted, updated))
            yield from stages

    def _ask(self) -> dict[Key, ClientBlock]:
        """With each volume as a part of one box."""
        blocks = ask_blocks(self.ask, self.settings)
        box = sum((B.volume for B in blocks), ZERO) / len({B.inputs for B in blocks})
        return {(B.inputs, B.label): B._replace(volume=B.volume / box) for B in blocks}

    def _key(self, B: WeightedBlock) -> Key:
        return B.projection, "" if self.settings.neuron else "".join(map(str, B.outputs))

    def _first_blocks(self) -> Iterator[Stage]:
        ours, theirs = {B.projection for B in self.exact}, {inputs for inputs, _ in self.own}
        for inputs in sorted(ours ^ theirs):
            sides = (ONE if inputs in side else None for side in (ours, theirs))
            yield Stage("projections", 0, (inputs, ""), "volume", *sides)  # type: ignore[arg-type]
        yield from self._geometry(self.exact, self.own)
        first = {self._key(B): (B.w_plus * B.vol, B.w_minus * B.vol) for B in self.exact}
        yield from self._weights("initialisation", first, self.own)

    def _trial(
        self,
        x: Pattern,
        y: fmpq,
        y_hat: fmpq,
        predicted: dict[Key, ClientBlock],
        updated: dict[Key, ClientBlock],
    ) -> Iterator[Stage]:
        cut = self.learner.receive(self.exact, x)

        def is_split(blocks: Mapping[Key, ClientBlock]) -> bool:
            return len(next(iter(blocks))[1]) == len(self._key(cut[0])[1])

        before, is_kept = _weights_of(self.own), y != y_hat or not self.rule.is_mistake_driven
        if self.settings.neuron:
            parts = before
        elif is_split(predicted) or is_split(updated) or is_kept:
            # A `predict` that changes nothing shows its splits only after the update.
            shown = updated if is_split(updated) and not is_split(predicted) else predicted
            yield from self._geometry(cut, shown)
            parts = self._inherited(shown)
            if shown is predicted:
                yield from self._weights("split", parts, predicted)
                parts = _weights_of(predicted)
        else:
            return
        # With a volume of 1, a block's w is its total weight.
        blocks = [
            WeightedBlock(
                inputs, None, ONE, (rational(label[-1]) if label else x[inputs[0]],), *weights
            )
            for (inputs, label), weights in parts.items()
        ]
        if wrong := self._prediction(blocks, y_hat):
            yield wrong
            return
        if is_kept:
            new = zip(parts, self.rule.update(blocks, y, y_hat) or (), strict=True)
            yield from self._update({key: (B.w_plus, B.w_minus) for key, B in new}, updated)
        else:
            yield from self._weights("update", parts if is_split(updated) else before, updated)
        self.own, self.exact = updated, cut if is_split(updated) else self.exact

    def _geometry(
        self, exact: Sequence[WeightedBlock], theirs: Mapping[Key, ClientBlock]
    ) -> Iterator[Stage]:
        box, samples = (
            (1 if self.settings.neuron else self.settings.box_volume),
            self.case.accuracy.samples,
        )
        ours = {self._key(B): B.vol / box for B in exact}

        def is_close(share: fmpq, other: fmpq) -> bool:
            room = self.tolerance + (share_deviation(share, samples) if samples else 0)
            return abs(share - other) <= room

        for key in sorted(ours.keys() ^ theirs.keys()):
            share, other = ours.get(key), theirs[key].volume if key in theirs else None
            is_slight = is_close(share or ZERO, other or ZERO)
            yield Stage("split", self.trial, key, "volume", share, other, is_slight)
        for key, share in ours.items():
            if key in theirs and not is_close(share, theirs[key].volume):
                yield Stage("volume", self.trial, key, "volume", share, theirs[key].volume)

    def _inherited(self, parts: Mapping[Key, ClientBlock]) -> Weights:
        """Each part gets its parent's total weights in proportion to its volume."""
        weights: Weights = {}
        for (inputs, label), part in parts.items():
            if label and (parent := self.own.get((inputs, label[:-1]))):
                share = part.volume / parent.volume
                weights[inputs, label] = share * parent.plus, share * parent.minus
        return weights

    def _prediction(self, blocks: Sequence[WeightedBlock], y_hat: fmpq) -> Stage | None:
        z, phi = self.rule.weighted_sum(blocks), self.rule.transfer.phi
        room = self.tolerance * max(ONE, self.rule.U)
        if self.rule.is_mistake_driven:
            is_wrong = y_hat not in (phi(z - room), phi(z + room))
        else:
            is_wrong = abs(phi(z) - y_hat) > room
        wrong = Stage("prediction", self.trial, None, "prediction", _middle(phi(z)), y_hat)
        return wrong if is_wrong else None

    def _update(self, ours: Weights, updated: Mapping[Key, ClientBlock]) -> Iterator[Stage]:
        for stage in self._weights("update", ours, updated):
            is_scale = not stage.is_slight and self._is_only_scaled(ours, updated)
            yield stage._replace(name="normalisation") if is_scale else stage

    def _is_only_scaled(self, ours: Weights, theirs: Mapping[Key, ClientBlock]) -> bool:
        """Whether each sign's weights are right but for a factor, which makes their sum wrong."""
        sums = [total(pair[s] for pair in _weights_of(theirs).values()) for s in (0, 1)]
        if self.rule.is_normalised == (abs(sums[0] + sums[1] - 1) <= self.tolerance):
            return False
        own = [total(pair[s] for pair in ours.values()) for s in (0, 1)]
        a, b = (theirs / ours if ours > 0 else ZERO for theirs, ours in zip(sums, own, strict=True))
        scaled = {key: (a * plus, b * minus) for key, (plus, minus) in ours.items()}
        return all(stage.is_slight for stage in self._weights("", scaled, theirs))

    def _weights(
        self, name: str, ours: Weights, theirs: Mapping[Key, ClientBlock]
    ) -> Iterator[Stage]:
        """The first weight that is wrong, or else the first that is slightly so."""
        slight: list[Stage] = []
        listed = _weights_of(theirs)
        for key in sorted(ours.keys() | listed.keys()):
            pairs = ours.get(key, (ZERO, ZERO)), listed.get(key, (ZERO, ZERO))
            for quantity, expected, actual in zip(("plus", "minus"), *pairs, strict=True):
                error = abs(actual - expected)
                is_large = error > self.tolerance and error > self.tolerance * expected
                if is_large or (not slight and error > _SLIGHT_SHARE * expected + _SLIGHT_FLOOR):
                    values = _middle(expected), _middle(actual) if key in listed else None
                    slight = [Stage(name, self.trial, key, quantity, *values, not is_large)]
                    if is_large:
                        return iter(slight)
        return iter(slight)


def _weights_of(blocks: Mapping[Key, ClientBlock]) -> Weights:
    return {key: (B.plus, B.minus) for key, B in blocks.items()}


def _middle(value: Real) -> fmpq:
    """To be shown to 12 figures. A weight can be too small for a rational to hold."""
    if isinstance(value, fmpq):
        return value
    return rational(value.mid().fmpq()) if abs(value) > arb("1e-999") else ZERO
