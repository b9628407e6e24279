"""Run a learner over a sequence, and check every claim on every trial."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Protocol, Unpack

from exactdepth2 import limits, stops
from exactdepth2.data.tables import Table
from exactdepth2.learn.dask.spreading import Scheduler, spread
from exactdepth2.learn.engine.attempts import attempts, extra_digits
from exactdepth2.learn.engine.recording import TooWide
from exactdepth2.learn.engine.run import make_experts
from exactdepth2.learn.examples import Example
from exactdepth2.learn.flat_learner import has_block
from exactdepth2.learn.recorders import Recorder, recorder_for
from exactdepth2.learn.settings import Options, shows_settings
from exactdepth2.learn.transfers import require_premises
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import Rational, Undecided
from exactdepth2.precision import Attempt, bits_for, decide
from exactdepth2.progress import track
from exactdepth2.proof.case import Against, Case, OwnClaim, read_case
from exactdepth2.proof.judge import Judge
from exactdepth2.proof.premises import expand
from exactdepth2.proof.report import Report
from exactdepth2.proof.witnesses import Evidence, Search, search, search_ahead
from exactdepth2.rationals import Number


class Source(Protocol):
    """A learner that is not ours, such as a client whose run has been recorded."""

    def has_block(self) -> Callable[[Gate], bool] | None:
        """Tells whether a node's block is there at the end of the run."""

    def recorder(self, u: Mapping[SignedNode, Rational], is_exact: bool) -> Recorder: ...


@shows_settings()
def check(
    xs: Table | Iterable[Iterable[Number]],
    ys: Iterable[Number] | None = None,
    *,
    against: Against | None = None,
    constants: Iterable[Number] | None = None,
    claims: Mapping[str, OwnClaim] | None = None,
    lookahead: bool = False,
    scale: Number | None = None,
    ledger: bool | int = True,
    certifiable: bool = False,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    **settings: Unpack[Options],
) -> Report:
    """Check the paper's claims on the run of a learner over patterns `xs` with labels `ys`.

    The comparator is `against`, a network or the path of one, or else the best that can be fitted.
    `constants` is a pair (a, b) to test in place of the profile's. `claims` adds your own, by name:
    each takes a row of the ledger, and gives (left, ">=", right) or (left, "<=", right). With
    `lookahead` the learner is section 4's Lookahead Prediction, whose inputs are any rationals.
    `ledger=False` leaves the report's ledger empty, which is faster, and a number gives it that
    many places. `certifiable` refuses at once a run that `Report.write_certificate` would refuse.
    `scale`, `workers` and `scheduler` are as for `Learner`.

    If Ctrl-C or a limit stops the check, the exception's `partial` reports on the paper's claims
    for the trials finished.

    >>> report = check([[1]], ["9/10"], neuron=True, norm=1, profile="printed", digits=4)
    >>> claim = report.claims["1"]
    >>> claim.verdict, claim.first_failure, str(claim.left), str(claim.right)
    ('fails', 1, '0.6532', '0.7515')
    """
    case = read_case(
        xs,
        ys,
        against=against,
        constants=constants,
        claims=claims,
        lookahead=lookahead,
        scale=scale,
        ledger=ledger,
        **settings,
    )
    if certifiable:
        from exactdepth2.proof.certificates import require_certifiable  # it imports this module

        require_certifiable(case)
    return check_case(case, workers=workers, scheduler=scheduler)


def check_case(
    case: Case,
    *,
    source: Source | None = None,
    evidence: Evidence | None = None,
    settles_ties: bool = True,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
) -> Report:
    """The learner is the `source`, or else the case's own. Given `evidence`, nothing is searched.

    Unless it `settles_ties`, a claim that is too close to call is left undecided at once.
    """
    settings = case.settings
    with spread(settings, workers, scheduler) as make_blocks:
        make = partial(make_experts, make_blocks=make_blocks)
        if evidence and not settings.lookahead:
            found = Search(evidence, make)
        else:
            require_premises(settings.rule.transfer, settings.U, (y for _, y in case.examples))
            present = source.has_block() if source else has_block(settings, case.examples)
            found = search_ahead(case) if settings.lookahead else search(case, make, present)
        report = _learn_and_judge(case, found, source, settles_ties)
    return replace(report, evidence=None) if source else report


def _learn_and_judge(
    case: Case, found: Search, source: Source | None, settles_ties: bool
) -> Report:
    """Try again with more precision until nothing is left open."""
    settings, examples, (evidence, make, fit_first) = case.settings, case.examples, found
    digits = max(settings.digits, case.ledger_digits or 0) + extra_digits(settings)
    planned = list(attempts(replace(settings, digits=digits), len(examples)))
    # The bits that are set aside for the balls to lose are of no use to the claims.
    spent = max(0, planned[0].bits - bits_for(digits))
    furthest: Judge | None = None

    def judged_by(judge: Judge, heading: str) -> Iterator[Example]:
        nonlocal furthest
        for example in track(examples, heading):
            yield example
            judge.step()
            if not furthest or judge.trials >= furthest.trials:
                furthest = judge

    def ask(attempt: Attempt) -> Report:
        nonlocal spent
        bits = attempt.bits if attempt.is_last else attempt.bits - spent
        judge_of = partial(Judge, case, evidence, bits, attempt.is_last or not settles_ties)
        u, is_exact = expand(evidence.comparator, settings), attempt.is_exact
        recorder = (
            source.recorder(u, is_exact) if source else recorder_for(settings, u, is_exact, make)
        )
        if source or settings.is_own:  # which claims apply is known only at the end
            judge = judge_of(recorder.play(track(examples, "Learning")))
            list(judged_by(judge, "Judging"))
            return judge.report(fit_first)
        judge = judge_of(recorder.ledger)
        try:  # each trial is judged as it ends, so that a stop has a report ready
            judge.record = recorder.play(judged_by(judge, "Learning"))
        except TooWide:
            spent += min(attempt.bits, limits.PRECISION - attempt.bits)  # all that the next adds
            raise
        return judge.report(fit_first)

    try:
        with stops.keeping(
            "trial",
            lambda: furthest.trials if furthest else 0,
            lambda: furthest and furthest.partial_report(),
        ):
            return decide(ask, planned)
    except Undecided as too_wide:  # for the trials finished to be rounded, so nothing is kept
        raise too_wide.__context__ or too_wide from None
