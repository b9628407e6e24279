"""Another implementation's run as a ledger, so that the claims are judged on its own weights."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from flint import arb, fmpq

from exactdepth2 import limits
from exactdepth2.conformance import play
from exactdepth2.conformance.blocks import ClientBlock, ask_blocks, start
from exactdepth2.conformance.problems import Problem
from exactdepth2.conformance.process import ClientError
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.learn import flat_recorder as flat
from exactdepth2.learn.examples import Example, admits, forecast_blocks
from exactdepth2.learn.record import Entry, Ledger, Moment
from exactdepth2.learn.settings import Settings
from exactdepth2.memory import require_memory
from exactdepth2.paper.algorithm import Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import Rational, Real, ln
from exactdepth2.paper.transfers import ARCTAN, LOGISTIC, TANH, TransferFunction
from exactdepth2.precision import ONE, ZERO
from exactdepth2.proof.check import check_examples
from exactdepth2.proof.judge import CLAIMS, Evidence
from exactdepth2.proof.verdicts import Claim
from exactdepth2.rationals import brief, rational

TOLERANCE = fmpq(1, 10**9)
_NEAR_THE_END = fmpq(1, 2**54)
"""A prediction at an end of φ's range is taken to be this far inside, as a double may hide."""
_JUDGING_BYTES = 5_000
"""For each block: what judging the trials takes, beyond holding their lists."""
_FROM_LOSSES_ALONE = ("theorem-3.2", "volume-bound", "neuron-bound", "lemma-3.3")


class _Step(NamedTuple):
    prediction: fmpq
    split: Sequence[ClientBlock] = ()
    after: Sequence[ClientBlock] = ()
    """Empty if the client kept nothing of the trial, or reports no blocks."""


def read_tolerance(given: object) -> fmpq:
    tolerance = TOLERANCE if given is None else rational(given, "the tolerance")
    if not 0 <= tolerance < 1:
        raise InputError(f"the tolerance must be at least 0 and under 1, not {brief(tolerance)}")
    return tolerance


@dataclass
class ClientRun:
    """A `check.Source`. It holds the trials that have finished, whenever `follow` is stopped."""

    settings: Settings
    tolerance: fmpq
    first: Sequence[ClientBlock] = ()
    steps: list[_Step] = field(default_factory=list)
    unmet: dict[str, str] = field(default_factory=dict)
    kept: list[Pattern] = field(default_factory=list)

    def follow(
        self, ask: play.Ask, problem: Problem, examples: Iterable[Example]
    ) -> Iterator[Example]:
        """Drive a client, and give each example as it ends. A broken protocol is bad input."""
        try:
            if start(ask, problem):
                self.first = self._with_labels_of(0, ask_blocks(ask, self.settings))
            before, listed = self.first, 0
            for x, y in examples:
                require_memory(limits.NUMPY_BYTES + _JUDGING_BYTES * len(before))
                step = self.step(play.predict(ask, x))
                split = ask_blocks(ask, self.settings) if self.first else []
                play.update(ask, y)
                if self.first:
                    step = self._with_blocks(step, x, before, split, ask_blocks(ask, self.settings))
                    before, listed = step.after or before, listed + 2 * len(step.after)
                if listed > limits.AUDITED_BLOCKS:
                    raise LimitError(
                        f"the client has listed over {limits.AUDITED_BLOCKS:,} blocks; "
                        "use fewer rows or columns"
                    )
                self.steps.append(step)
                yield Example(x, y)
        except play.Skip as skip:
            raise InputError(f"the client declined these settings: {skip}") from None
        except ClientError as error:
            raise InputError(f"on trial {len(self.steps) + 1:,}, {error}") from None

    def step(self, prediction: fmpq) -> _Step:
        """A trial of which only the prediction is known."""
        transfer = self.settings.rule.transfer
        if not admits(self.settings, prediction):
            raise ClientError(f"the prediction {brief(prediction)} is not {transfer.labels}")
        return _Step(prediction)

    def _with_labels_of(self, length: int, blocks: list[ClientBlock]) -> list[ClientBlock]:
        if not self.settings.neuron and len(blocks[0].label) != length:
            raise ClientError(
                f"the labels have {len(blocks[0].label)} characters, where {length} are due: one "
                "for each pattern whose splits were kept"
            )
        return blocks

    def _with_blocks(
        self,
        step: _Step,
        x: Pattern,
        before: Sequence[ClientBlock],
        split: list[ClientBlock],
        after: list[ClientBlock],
    ) -> _Step:
        length = len(self.kept)
        if not self.settings.neuron and len(after[0].label) == length:
            return step
        self._with_labels_of(length + 1, after)
        if not self.settings.neuron and len(split[0].label) == length:
            self.unmet["5"] = "after a prediction the client does not show its split blocks"
            split = _inherited(before, after)
        if [B[:2] for B in split] != [B[:2] for B in after]:
            raise ClientError("the update changed which blocks there are")
        self.kept.append(x)
        return _Step(step.prediction, split, after)

    def has_block(self) -> Callable[[Gate], bool]:
        last = next((step.after for step in reversed(self.steps) if step.after), self.first)
        present = {B[:2] for B in last}
        kept = self.kept[: sum(bool(step.after) for step in self.steps)]  # a stop may leave more
        return lambda node: (
            not present or (node.inputs, "".join(str(node(x)) for x in kept)) in present
        )

    def recorder(
        self, u: Mapping[SignedNode, Rational], is_exact: bool
    ) -> "_ClientRecorder | _Losses":
        return _ClientRecorder(self, list(u)) if self.first else _Losses(self)


def loss_bound(
    problem: Problem, predictions: Sequence[fmpq | None], digits: int
) -> tuple[str, Claim]:
    """The theorem's bound on the total loss, for recorded predictions. None is one not finite."""
    settings, examples = replace(problem.settings, digits=digits), problem.examples
    name = "neuron-bound" if settings.neuron else "theorem-3.2"
    run = ClientRun(settings, TOLERANCE)
    try:
        for prediction in predictions:
            if prediction is None:
                raise ClientError("a prediction is not a finite number")
            run.steps.append(run.step(prediction))
        judge = partial(check_examples, settings, examples, source=run)
        # The search for L_opt can cost far more than the run, and L_opt ≥ 0 often suffices.
        if (claim := judge(evidence=Evidence([], [], ZERO)).claims[name]).verdict == "holds":
            return name, replace(claim, note="even if L_opt is 0")
        forecast_blocks(settings, examples, all_cells=True)
        return name, judge().claims[name]
    except (ClientError, LimitError) as error:
        return name, Claim("not-applicable", note=str(error))


def _inherited(before: Sequence[ClientBlock], after: Sequence[ClientBlock]) -> list[ClientBlock]:
    """The blocks of `after`, each with its part of its parent's weights."""
    parents, split = {B[:2]: B for B in before}, []
    for B in after:
        if (parent := parents.get((B.inputs, B.label[:-1]))) is None:
            raise ClientError(f"the block {B.label} on {list(B.inputs)} is part of no earlier one")
        part = B.volume / parent.volume
        split.append(B._replace(plus=part * parent.plus, minus=part * parent.minus))
    return split


def _weighted_sum(transfer: TransferFunction, y_hat: fmpq) -> Real:
    """φ⁻¹(ŷ), because losses are written in z."""
    if transfer is ARCTAN:
        return arb(y_hat).tan() if y_hat else ZERO
    if transfer not in (LOGISTIC, TANH):
        return y_hat
    p = y_hat if transfer is LOGISTIC else (1 + y_hat) / 2
    p = {ZERO: _NEAR_THE_END, ONE: 1 - _NEAR_THE_END}.get(p, p)
    return ln(p / (1 - p)) / (1 if transfer is LOGISTIC else 2)


class _Replay:
    """A `flat.Learner` that does what the client did."""

    def __init__(self, run: ClientRun) -> None:
        self._settings, self._steps, self.last_change = run.settings, iter(run.steps), 0
        self.blocks = self._as_the_papers(run.first, ())

    def trial(self, x: Pattern, y: Rational) -> TrialSteps:
        y_hat, split, after = next(self._steps)
        z = _weighted_sum(self._settings.rule.transfer, y_hat)
        if not after:  # with C ≥ 1, some block fires on every pattern
            return TrialSteps(
                z,
                y_hat,
                [WeightedBlock((), None, ONE, (int(self._settings.C > 0 or any(x)),))],
                False,
            )
        self.blocks, self.last_change = self._as_the_papers(after, x), self.last_change + 1
        return TrialSteps(z, y_hat, self._as_the_papers(split, x), True)

    def _as_the_papers(self, blocks: Sequence[ClientBlock], x: Pattern) -> list[WeightedBlock]:
        return [
            WeightedBlock(
                p,
                None,
                vol,
                x[p[0] : p[0] + 1] if self._settings.neuron else tuple(map(int, label)),
                plus / vol,
                minus / vol,
            )
            for p, label, vol, plus, minus in blocks
        ]


class _ClientRecorder(flat.FlatRecorder):
    def __init__(self, run: ClientRun, tracked: Sequence[SignedNode]) -> None:
        s = run.settings
        has_volumes = all(abs(B.volume / s.box_volume - 1) <= run.tolerance for B in run.first)
        super().__init__(
            _Replay(run),
            s,
            tracked,
            lambda B, kept: has_volumes and has_integer_point(B, kept, s.C),
            is_uniform=False,
        )
        self.ledger = self.ledger._replace(tolerance=run.tolerance)
        self._unmet |= run.unmet
        if not has_volumes:
            self._unmet["lemma-3.4"] = "the client's boxes do not have the volume (2C+1)^(d+1)"


class _Losses:
    """The ledger of a learner that shows only its predictions."""

    def __init__(self, run: ClientRun) -> None:
        self._run, self._entries = run, list[Entry]()
        why = "it needs the learner's blocks, and only its predictions are known"
        unmet = {name: why for name in (*CLAIMS, "D") if name not in _FROM_LOSSES_ALONE}
        first = Moment((), ONE, 0)
        self.ledger = Ledger(0, first, self._entries, unmet=unmet, tolerance=run.tolerance)

    def play(self, examples: Iterable[Example]) -> Ledger:
        transfer = self._run.settings.rule.transfer
        for (x, y), step in zip(examples, self._run.steps, strict=False):
            z = _weighted_sum(transfer, step.prediction)
            self._entries.append(Entry(x, y, z, step.prediction, transfer.L(y, z), ONE, None))
        return self.ledger._replace(censuses=None if self._run.settings.neuron else {})
