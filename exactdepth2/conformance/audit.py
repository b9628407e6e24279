"""Another implementation's run as a record, so that the claims are judged on its own weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack

from flint import arb, fmpq

from exactdepth2 import limits
from exactdepth2.conformance import protocol
from exactdepth2.conformance.cases import TIGHTEST
from exactdepth2.conformance.clients import Client, connected
from exactdepth2.conformance.problems import OWN_CODE, Problem
from exactdepth2.conformance.protocol import ClientError, ClientTrial, Listing, cuts
from exactdepth2.data.tables import Table
from exactdepth2.errors import InputError, LimitError
from exactdepth2.geometry.lattice import has_integer_point
from exactdepth2.learn.dask.spreading import Scheduler
from exactdepth2.learn.engine.forecast import announce
from exactdepth2.learn.examples import Example, admits
from exactdepth2.learn.record import Entry, Ledger, Moment
from exactdepth2.learn.recorders import FlatRecorder, Recorder
from exactdepth2.learn.settings import Options, Settings, shows_settings
from exactdepth2.memory import require_memory
from exactdepth2.paper.algorithm import Pattern, TrialSteps, WeightedBlock
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import Rational, Real, ln, sign
from exactdepth2.paper.transfers import ARCTAN, LOGISTIC, TANH, TransferFunction
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.progress import track
from exactdepth2.proof.case import Against, Case, read_case
from exactdepth2.proof.check import check_case
from exactdepth2.proof.report import Report
from exactdepth2.proof.verdicts import CLAIMS, Claim
from exactdepth2.proof.witnesses import NO_EVIDENCE
from exactdepth2.rationals import Number, brief, rational
from exactdepth2.stops import keeping

_NEAR_THE_END = fmpq(1, 2**54)
"""A prediction at an end of φ's range is taken to be this far inside, as a double may hide."""
_JUDGING_BYTES = 5_000
"""For each block: what judging the trials takes, beyond holding their lists."""
_FROM_LOSSES_ALONE = ("theorem-3.2", "volume-bound", "neuron-bound", "lemma-3.3")


@shows_settings(without=OWN_CODE)
def audit(
    make: Client,
    xs: Table | Iterable[Iterable[Number]],
    ys: Iterable[Number] | None = None,
    *,
    against: Against | None = None,
    constants: Iterable[Number] | None = None,
    tolerance: Number | None = None,
    timeout: float = 60.0,
    scale: Number | None = None,
    ledger: bool | int = True,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    **settings: Unpack[Options],
) -> Report:
    """Check the paper's claims on a client's own run over patterns `xs` with labels `ys`.

    `make` is a client, as for `validate`. If it lists no blocks, only the bounds on its total loss
    are judged. A claim may miss by `tolerance`, 1e-9 by default. The other arguments are those of
    `check`. If the client breaks the protocol, the error's `partial` reports on the earlier trials.
    """
    allowed = TIGHTEST if tolerance is None else rational(tolerance, "the tolerance")
    if not 0 <= allowed < 1:
        raise InputError(f"the tolerance must be at least 0 and under 1, not {brief(allowed)}")
    case = read_case(
        xs, ys, against=against, constants=constants, scale=scale, ledger=ledger, **settings
    )
    problem, run = Problem.online(case.settings, case.examples), ClientRun(case.settings, allowed)

    def report() -> Report:
        played = replace(case, examples=case.examples[: len(run.trials)])
        return check_case(played, source=run, workers=workers, scheduler=scheduler)

    with (
        keeping("trial", run.trials.__len__, lambda: replace(report(), complete=False)),
        connected(make, timeout) as client,
    ):
        try:
            run.follow(client.ask, problem)
        except protocol.Declined as refusal:
            raise InputError(f"these settings were declined: {refusal}") from None
    return report()


def loss_bound(problem: Problem, values: Sequence[fmpq | None], digits: int) -> dict[str, Claim]:
    """The theorem's bound on the total loss, for recorded predictions. None is one not finite."""
    case = Case(replace(problem.settings, digits=digits), problem.examples)
    name = "neuron-bound" if case.settings.neuron else "theorem-3.2"
    run = ClientRun(case.settings, TIGHTEST)
    try:
        run.trials += (ClientTrial(v, {}, {}) for v in map(run.admitted, values, problem.ys))
        # The search for L_opt can cost far more than the run, and L_opt ≥ 0 often suffices.
        claim = check_case(case, source=run, evidence=NO_EVIDENCE).claims[name]
        if claim.verdict == "holds":
            return {name: replace(claim, note="even if L_opt is 0")}
        announce(case.settings, case.examples, True)
        return {name: check_case(case, source=run).claims[name]}
    except (ClientError, LimitError) as error:
        return {name: Claim("not-applicable", note=str(error))}


@dataclass
class ClientRun:
    """A `check.Source`. A trial of which the client kept nothing has no listings."""

    settings: Settings
    tolerance: fmpq
    first: Listing = field(default_factory=dict)
    trials: list[ClientTrial] = field(default_factory=list)
    kept: dict[int, Pattern] = field(default_factory=dict)
    """The patterns whose splits were kept, by the index of their trial."""
    unmet: dict[str, str] = field(default_factory=dict)

    def follow(self, ask: protocol.Ask, problem: Problem) -> None:
        if protocol.start(ask, problem):
            self.first = self._labelled(protocol.blocks(ask, self.settings), 0)
        before, listed = self.first, 0
        played = protocol.trials(ask, problem, bool(self.first))
        examples = track(problem.examples, "Running the client")
        for (x, y), (y_hat, split, after) in zip(examples, played, strict=True):
            require_memory(limits.NUMPY_BYTES + _JUDGING_BYTES * len(after))
            trial = ClientTrial(self.admitted(y_hat, y), {}, {})
            if after and (self.settings.neuron or cuts(after) != len(self.kept)):
                trial = ClientTrial(y_hat, self._split(before, split, after), after)
                self.kept[len(self.trials)], before, listed = x, after, listed + 2 * len(after)
            if listed > limits.AUDITED_BLOCKS:
                raise LimitError(
                    f"the client has listed over {limits.AUDITED_BLOCKS:,} blocks; "
                    "use fewer rows or columns"
                )
            self.trials.append(trial)

    def admitted(self, prediction: fmpq | None, y: fmpq) -> fmpq:
        if prediction is None:
            raise ClientError("a prediction is not a finite number")
        if not admits(self.settings, prediction):
            labels = self.settings.rule.transfer.labels
            raise ClientError(f"the prediction {brief(prediction)} is not {labels}")
        transfer, room = self.settings.rule.transfer, max(self.tolerance, _NEAR_THE_END)
        is_at_an_end = prediction != y and _place_in_range(transfer, prediction) in (0, 1)
        if is_at_an_end and decide(lambda _: sign(1 - transfer.phi(self.settings.U) - room) > 0):
            raise ClientError(
                f"the prediction {prediction} has an infinite loss on the label {brief(y)}, and no "
                "sum within U is rounded to it"
            )
        return prediction

    def _labelled(self, listing: Listing, length: int) -> Listing:
        if not self.settings.neuron and cuts(listing) != length:
            raise ClientError(
                f"the labels have {cuts(listing)} characters, where {length} are due: one for each "
                "pattern whose splits were kept"
            )
        return listing

    def _split(self, before: Listing, split: Listing, after: Listing) -> Listing:
        if cuts(self._labelled(after, len(self.kept) + 1)) == cuts(split) + 1:
            self.unmet["5"] = "after a prediction the client does not show its split blocks"
            split = protocol.inherited(before, after)
        if split.keys() != after.keys():
            raise ClientError("the update changed which blocks there are")
        return split

    def has_block(self) -> Callable[[Gate], bool] | None:
        kept = {t: x for t, x in self.kept.items() if t < len(self.trials)}  # a stop may leave more
        if not (last := self.trials[max(kept)].after if kept else self.first):
            return None
        return lambda node: (node.inputs, "".join(str(node(x)) for x in kept.values())) in last

    def recorder(self, u: Mapping[SignedNode, Rational], is_exact: bool) -> Recorder:
        if not self.first:
            return _Losses(self)
        settings, unmet = self.settings, dict(self.unmet)
        if any(
            abs(B.volume / settings.box_volume - 1) > self.tolerance for B in self.first.values()
        ):
            unmet["lemma-3.4"] = "the client's boxes do not have the volume (2C+1)^(d+1)"
        return FlatRecorder(
            _Playback(self),
            settings,
            u,
            lambda B, kept: "lemma-3.4" not in unmet and has_integer_point(B, kept, settings.C),
            is_uniform=False,
            unmet=unmet,
            tolerance=self.tolerance,
        )


def _place_in_range(transfer: TransferFunction, y_hat: fmpq) -> fmpq | None:
    """From 0 to 1, for the transfers whose loss can be infinite at the ends of their range."""
    if transfer is TANH:
        return (1 + y_hat) / 2
    return y_hat if transfer is LOGISTIC else None


def _weighted_sum(transfer: TransferFunction, y_hat: fmpq) -> Real:
    """φ⁻¹(ŷ), because losses are written in z."""
    if transfer is ARCTAN:
        return arb(y_hat).tan() if y_hat else ZERO
    if (p := _place_in_range(transfer, y_hat)) is None:
        return y_hat
    p = {ZERO: _NEAR_THE_END, ONE: 1 - _NEAR_THE_END}.get(p, p)
    return ln(p / (1 - p)) / (1 if transfer is LOGISTIC else 2)


class _Playback:
    """A `BlockLearner` that does what the client did."""

    def __init__(self, run: ClientRun) -> None:
        self._settings, self._trials, self.last_change = run.settings, iter(run.trials), 0
        self.blocks = self._as_the_papers(run.first, ())

    def trial(self, x: Pattern, y: Rational) -> TrialSteps:
        y_hat, split, after = next(self._trials)
        z = _weighted_sum(self._settings.rule.transfer, y_hat)
        if not after:
            fires = self._settings.C > 0 or any(x)  # whether some block does, on this pattern
            return TrialSteps(z, y_hat, [WeightedBlock((), None, ONE, (int(fires),))], False)
        self.blocks, self.last_change = self._as_the_papers(after, x), self.last_change + 1
        return TrialSteps(z, y_hat, self._as_the_papers(split, x), True)

    def _as_the_papers(self, listing: Listing, x: Pattern) -> list[WeightedBlock]:
        blocks = []
        for (p, label), B in listing.items():
            hs = x[p[0] : p[0] + 1] if self._settings.neuron else tuple(map(int, label))
            blocks.append(
                WeightedBlock(p, None, B.volume, hs, B.plus / B.volume, B.minus / B.volume)
            )
        return blocks


class _Losses:
    """The record of a learner that shows only its predictions."""

    def __init__(self, run: ClientRun) -> None:
        self._run, self._entries = run, list[Entry]()
        why = "it needs the learner's blocks, and only its predictions are known"
        unmet = {name: why for name in (*CLAIMS, "D") if name not in _FROM_LOSSES_ALONE}
        first = Moment((), ONE, 0)
        self.ledger = Ledger(0, first, self._entries, unmet=unmet, tolerance=run.tolerance)

    def play(self, examples: Iterable[Example]) -> Ledger:
        transfer = self._run.settings.rule.transfer
        for (x, y), (y_hat, _, _) in zip(examples, self._run.trials, strict=False):
            z = _weighted_sum(transfer, y_hat)
            self._entries.append(Entry(x, y, z, y_hat, transfer.L(y, z), ONE, None))
        return self.ledger._replace(censuses=None if self._run.settings.neuron else {})
