"""The first stage of a trial at which a client's blocks go wrong.

Labels and volumes are compared with the exact ones. Every other stage is worked from the client's
own blocks and prediction, so that no error is blamed on a stage that only passed it on.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypeAlias

from flint import fmpq
from msgspec.structs import replace

from exactdepth2.conformance import protocol
from exactdepth2.conformance.cases import DOUBLES, Fixture, share_deviation
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.protocol import Ask, ClientTrial, Key, Listing, cuts, figures
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.reals import Real, total
from exactdepth2.precision import ONE, ZERO, precision

Weights: TypeAlias = dict[Key, tuple[Real, Real]]

_BITS = 256
_STEPS = {"projections": "first weights", "initialisation": "first weights"}
_STEPS |= {"volume": "split", "normalisation": "update"}


class Stage(NamedTuple):
    name: str
    trial: int
    """0 before the first."""
    block: Key | None
    detail: str
    is_slight: bool = False
    """A block that only one side has, but so thin that it may never matter."""

    @property
    def step(self) -> str:
        """Which of the algorithm's four: first weights, split, prediction or update."""
        return _STEPS.get(self.name, self.name)

    def __str__(self) -> str:
        when = f"on trial {self.trial}" if self.trial else "before the first trial"
        return f"{self.name}, {when}: {self.detail}"

    def to_json(self) -> dict[str, object]:
        block = self.block and {"inputs": list(self.block[0]), "label": self.block[1]}
        return {"name": self.name, "trial": self.trial, "block": block, "message": str(self)}


def first_stage(case: Fixture, ask: Ask, trials: int, most_steps: int) -> Stage | None:
    """Replay so many trials. A slight difference is given only if there is no other."""
    slight = None
    with suppress(TooLarge):
        for stage in _Follower(case, most_steps).differences(ask, trials):
            if not stage.is_slight:
                return stage
            slight = slight or stage
    return slight if case.accuracy == DOUBLES else None


class _Follower:
    def __init__(self, case: Fixture, most_steps: int) -> None:
        self.case, self.settings = case, case.problem.settings
        self.tolerance = max(case.tolerance, case.accuracy.rounding)
        self.rule, self.trial = self.settings.rule, 0
        with precision(_BITS):
            self.learner = Model(case.problem, most_steps).learner()
        self.exact = self.learner.blocks

    def differences(self, ask: Ask, trials: int) -> Iterator[Stage]:
        """The client's code runs between our calculations, and so at no precision of ours."""
        problem = self.case.problem
        if not protocol.start(ask, problem):
            return
        self.own = _in_boxes(protocol.blocks(ask, self.settings))
        with precision(_BITS):
            stages = list(self._first_blocks())
        yield from stages
        played = zip(problem.examples, protocol.trials(ask, problem, True), strict=True)
        for (x, y), (y_hat, split, after) in islice(played, trials):
            self.trial += 1
            theirs = ClientTrial(y_hat, _in_boxes(split), _in_boxes(after))
            with precision(_BITS):
                stages = list(self._trial(x, y, theirs))
            yield from stages

    def _key(self, B: WeightedBlock) -> Key:
        return B.projection, "" if self.settings.neuron else "".join(map(str, B.outputs))

    def _first_blocks(self) -> Iterator[Stage]:
        ours, theirs = {B.projection for B in self.exact}, {inputs for inputs, _ in self.own}
        for inputs in sorted(ours ^ theirs):
            fate = "is missing" if inputs in ours else "is not one of the C(N, d)"
            yield Stage("projections", 0, (inputs, ""), f"the projection {list(inputs)} {fate}")
        yield from self._geometry(self.exact, self.own)
        first = {self._key(B): (B.w_plus * B.vol, B.w_minus * B.vol) for B in self.exact}
        yield from self._weights("initialisation", first, self.own)

    def _trial(self, x: Pattern, y: fmpq, theirs: ClientTrial) -> Iterator[Stage]:
        (y_hat, split, after), cut = theirs, self.learner.receive(self.exact, x)
        length = len(self._key(cut[0])[1])
        is_kept = y != y_hat or not self.rule.is_mistake_driven
        if self.settings.neuron:
            parts = self.own
        elif cuts(split) == length or cuts(after) == length or is_kept:
            # A `predict` that changes nothing shows its splits only after the update.
            shown = after if cuts(split) != length == cuts(after) else split
            yield from self._geometry(cut, shown)
            parts = protocol.inherited(self.own, shown)
            if shown is split:
                yield from self._weights("split", _weights_of(parts), split)
                parts = split
        else:
            return
        # With a volume of 1, a block's w is its total weight.
        blocks = [
            WeightedBlock(p, None, ONE, (int(label[-1]) if label else x[p[0]],), B.plus, B.minus)
            for (p, label), B in parts.items()
        ]
        if wrong := self._prediction(blocks, y_hat):
            yield wrong
        elif is_kept:
            new = zip(parts, self.rule.update(blocks, y, y_hat) or (), strict=True)
            yield from self._update({key: (B.w_plus, B.w_minus) for key, B in new}, after)
        else:
            kept = parts if cuts(after) == length else self.own
            yield from self._weights("update", _weights_of(kept), after)
        self.own, self.exact = after, cut if cuts(after) == length else self.exact

    def _geometry(self, exact: Sequence[WeightedBlock], listing: Listing) -> Iterator[Stage]:
        """Blocks that only one side has come first, since they make other volumes wrong."""
        box = 1 if self.settings.neuron else self.settings.box_volume
        ours, samples = {self._key(B): B.vol / box for B in exact}, self.case.accuracy.samples
        for key in [*sorted(ours.keys() ^ listing.keys()), *sorted(ours.keys() & listing.keys())]:
            share, other = ours.get(key), listing[key].volume if key in listing else None
            room = self.tolerance + (share_deviation(share or ZERO, samples) if samples else 0)
            is_close = abs((share or ZERO) - (other or ZERO)) <= room
            name = "split" if share is None or other is None else "volume"
            if name == "split" or not is_close:
                stage = self._stage(name, key, "its part of the box", share, other)
                yield stage._replace(is_slight=is_close)

    def _prediction(self, blocks: Sequence[WeightedBlock], y_hat: fmpq) -> Stage | None:
        z, phi = self.rule.weighted_sum(blocks), self.rule.transfer.phi
        room = self.tolerance * max(ONE, self.rule.U)
        if self.rule.is_mistake_driven:
            is_wrong = y_hat not in (phi(z - room), phi(z + room))
        else:
            is_wrong = abs(phi(z) - y_hat) > room
        if not is_wrong:
            return None
        detail = f"your blocks give {figures(phi(z))}, but you predicted {figures(y_hat)}"
        return Stage("prediction", self.trial, None, detail)

    def _update(self, ours: Weights, after: Listing) -> Iterator[Stage]:
        for stage in self._weights("update", ours, after):
            is_scale = self._is_only_scaled(ours, after)
            yield stage._replace(name="normalisation") if is_scale else stage

    def _is_only_scaled(self, ours: Weights, listing: Listing) -> bool:
        """Whether each sign's weights are right but for a factor, which makes their sum wrong."""
        sums = [total(pair[s] for pair in _weights_of(listing).values()) for s in (0, 1)]
        if self.rule.is_normalised == (abs(sums[0] + sums[1] - 1) <= self.tolerance):
            return False
        own = [total(pair[s] for pair in ours.values()) for s in (0, 1)]
        a, b = (theirs / ours if ours > 0 else ZERO for theirs, ours in zip(sums, own, strict=True))
        scaled = {key: (a * plus, b * minus) for key, (plus, minus) in ours.items()}
        return not self._weights("", scaled, listing)

    def _weights(self, name: str, ours: Weights, listing: Listing) -> list[Stage]:
        """The first weight that is wrong, if any is."""
        theirs = _weights_of(listing)
        for key in sorted(ours.keys() | theirs.keys()):
            pairs = ours.get(key, (ZERO, ZERO)), theirs.get(key, (ZERO, ZERO))
            for quantity, expected, actual in zip(('"plus"', '"minus"'), *pairs, strict=True):
                error, listed = abs(actual - expected), actual if key in theirs else None
                if error > self.tolerance and error > self.tolerance * expected:
                    return [self._stage(name, key, quantity, expected, listed)]
        return []

    def _stage(self, name: str, key: Key, quantity: str, expected: Real, actual: Real) -> Stage:
        """A value is None on the side that lacks the block."""
        block = f"block {list(key[0])}" + (f' "{key[1]}"' if key[1] else "")
        if expected is None:
            detail = f"{block} should not exist"
        elif actual is None:
            detail = f"{block} is missing; {quantity} should be {figures(expected)}"
        else:
            ours, theirs = figures(expected), figures(actual)
            detail = f"in {block}, {quantity} should be {ours}, and is {theirs}"
        return Stage(name, self.trial, key, detail)


def _in_boxes(listing: Listing) -> Listing:
    """With each volume as a part of one box."""
    box = sum((B.volume for B in listing.values()), ZERO) / len({p for p, _ in listing})
    return {key: replace(B, volume=B.volume / box) for key, B in listing.items()}


def _weights_of(listing: Listing) -> Weights:
    return {key: (B.plus, B.minus) for key, B in listing.items()}
