"""Run a learner over a sequence, and check every claim on every trial."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol, Unpack

from exactdepth2 import limits
from exactdepth2.data.frames import Form
from exactdepth2.learn.dask.spreading import Scheduler, spread
from exactdepth2.learn.engine.attempts import attempts, extra_digits
from exactdepth2.learn.engine.blocks import Blocks
from exactdepth2.learn.engine.recording import EngineRecorder, TooWide
from exactdepth2.learn.engine.run import make_experts
from exactdepth2.learn.examples import Example, forecast_blocks, read_examples, read_lookahead
from exactdepth2.learn.networks import network_from_json
from exactdepth2.learn.own_recorder import OwnRun
from exactdepth2.learn.record import Ledger
from exactdepth2.learn.settings import Options, Settings, read_constants
from exactdepth2.learn.transfers import require_premises
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Gate, Network, SignedNode
from exactdepth2.paper.reals import Rational
from exactdepth2.precision import Attempt, bits_for, decide, precision
from exactdepth2.progress import track
from exactdepth2.proof.judge import Evidence, Judged, judge_trials
from exactdepth2.proof.lookahead import Lookahead
from exactdepth2.proof.own_claims import OwnClaim, read_claims
from exactdepth2.proof.premises import expand
from exactdepth2.proof.report import Report, report_on
from exactdepth2.proof.stopping import Progress
from exactdepth2.proof.witnesses import search
from exactdepth2.rationals import Number


class Recording(Protocol):
    ledger: Ledger
    """The trials that have finished."""

    def play(self, examples: Iterable[Example]) -> Ledger: ...


class Source(Protocol):
    """A learner other than the engine."""

    def has_block(self) -> Callable[[Gate], bool]:
        """Tells whether a node's block is there at the end of the run."""

    def recorder(self, u: Mapping[SignedNode, Rational], is_exact: bool) -> Recording: ...


def check(
    xs: Iterable[Iterable[Number]],
    ys: Iterable[Number],
    *,
    against: Mapping[str, object] | None = None,
    constants: Iterable[Number] | None = None,
    claims: Mapping[str, OwnClaim] | None = None,
    lookahead: bool = False,
    scale: Number | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    **settings: Unpack[Options],
) -> Report:
    """Check the paper's claims on the run of a learner over patterns `xs` with labels `ys`.

    The comparator is the network `against`, or else the best that can be fitted. `constants` is a
    pair (a, b) to test in place of the profile's. `claims` adds your own, by name: each takes a row
    of the ledger, and gives (left, ">=", right) or (left, "<=", right). With `lookahead` the
    learner is section 4's Lookahead Prediction, whose inputs are any rationals. `scale`,
    `workers` and `scheduler` are as for `Learner`.

    >>> report = check([[1]], ["9/10"], neuron=True, norm=1, profile="printed", digits=4)
    >>> claim = report.claims["1"]
    >>> claim.verdict, claim.first_failure, str(claim.left), str(claim.right)
    ('fails', 1, '0.6532', '0.7515')
    """
    form, patterns = Form.of(xs, scale)
    read = read_lookahead if lookahead else partial(read_examples, scale=form.factor)
    resolved, examples = read(patterns, ys, settings)
    forecast_blocks(resolved, examples, all_cells=True)
    comparator = None if against is None else network_from_json(against, resolved)
    own = None if constants is None else read_constants(constants)
    more = read_claims({} if claims is None else claims)
    with spread(resolved, workers, scheduler) as make_blocks:
        report = check_examples(
            resolved, examples, comparator, own, resolved.digits, make_blocks, claims=more
        )
    return replace(report, settings={**report.settings, **form.stated()})


def check_examples(
    settings: Settings,
    examples: Sequence[Example],
    comparator: Network | None = None,
    constants: Constants | None = None,
    ledger_digits: int | None = None,
    make_blocks: Callable[[Settings], Blocks] = Blocks,
    *,
    claims: Mapping[str, OwnClaim] | None = None,
    source: Source | None = None,
    evidence: Evidence | None = None,
    settles_ties: bool = True,
    keep: Callable[[Evidence], None] = lambda _: None,
) -> Report:
    """The learner is the `source`, or else that of `settings`. `evidence` saves the search.

    Unless it `settles_ties`, a claim that is too close to call is left undecided at once. `keep`
    is given the evidence, for a certificate.
    """
    digits = max(settings.digits, ledger_digits or 0) + extra_digits(settings)
    planned = list(attempts(replace(settings, digits=digits), len(examples)))
    source = source or (OwnRun(settings, examples) if settings.is_own else None)
    blocks = None
    if evidence is None:
        require_premises(settings.rule.transfer, settings.U, (y for _, y in examples))
        if settings.lookahead:
            source = Lookahead(settings, examples)
            evidence = source.evidence(comparator)
        else:
            has_block = source.has_block() if source else None
            evidence, blocks = search(settings, examples, comparator, make_blocks, has_block)
    keep(evidence)
    constants = constants or settings.rule.constants
    report = partial(
        report_on, settings, constants=constants, ledger_digits=ledger_digits, claims=claims
    )
    # The bits that are set aside for the balls to lose are of no use to the claims.
    spent = max(0, planned[0].bits - bits_for(digits))

    def ask(attempt: Attempt) -> Report:
        nonlocal spent
        u, is_exact = expand(evidence.comparator, settings), attempt.is_exact
        recorder: Recording = (
            source.recorder(u, is_exact)
            if source
            else EngineRecorder(
                settings, blocks or make_experts(settings, make_blocks), is_exact, list(u)
            )
        )
        bits = attempt.bits if attempt.is_last else attempt.bits - spent
        is_last = attempt.is_last or not settles_ties
        steps = judging(recorder.ledger) if isinstance(recorder, EngineRecorder) else None
        given = progress.follow(track(examples, "Learning"), recorder.ledger, bits, steps, is_last)
        try:
            ledger = recorder.play(given)
        except TooWide:
            spent += min(attempt.bits, limits.PRECISION - attempt.bits)  # all that the next adds
            raise
        with precision(bits):
            return report(ledger, evidence._replace(judged=progress.judged), is_last=is_last)

    def judging(ledger: Ledger) -> Iterator[Judged]:
        patterns, keeps_all = (x for x, _ in examples), bool(claims) or ledger_digits is not None
        return judge_trials(settings, ledger, patterns, evidence.comparator, constants, keeps_all)

    progress = Progress()
    with progress.kept(report, evidence):
        return decide(ask, planned)
