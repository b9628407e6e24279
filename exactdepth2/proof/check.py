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
from exactdepth2.learn.recorders import Recorder, has_block, recorder_for
from exactdepth2.learn.settings import Options, shows_settings
from exactdepth2.learn.transfers import require_premises
from exactdepth2.paper.networks import Gate, SignedNode
from exactdepth2.paper.reals import Rational, Undecided
from exactdepth2.precision import Attempt, bits_for, decide, precision
from exactdepth2.progress import track
from exactdepth2.proof.case import Against, Case, read_case
from exactdepth2.proof.judge import Judge
from exactdepth2.proof.own_claims import OwnClaim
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
    many places. `scale`, `workers` and `scheduler` are as for `Learner`.

    If Ctrl-C or a limit stops the check, the exception's `partial` reports on the trials finished.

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
        if evidence is None:
            require_premises(settings.rule.transfer, settings.U, (y for _, y in case.examples))
        if settings.lookahead:
            found = search_ahead(case)
        elif evidence is None:
            present = source.has_block() if source else has_block(settings, case.examples)
            found = search(case, make, present)
        else:
            found = Search(evidence, make)
        report = _Attempts(case, found, source, settles_ties).report()
    return replace(report, evidence=None) if source else report


class _Attempts:
    """Learn and judge, with more and more precision until nothing is left open."""

    def __init__(
        self, case: Case, found: Search, source: Source | None, settles_ties: bool
    ) -> None:
        self._case, self._found, self._source = case, found, source
        self._settles_ties = settles_ties
        digits = max(case.settings.digits, case.ledger_digits or 0) + extra_digits(case.settings)
        self._planned = list(attempts(replace(case.settings, digits=digits), len(case.examples)))
        self._spent = max(0, self._planned[0].bits - bits_for(digits))
        """The bits that are set aside for the balls to lose are of no use to the claims."""
        self._judges: list[tuple[Judge, int]] = []
        """With its bits: this attempt's, and that of the earlier one that got furthest."""

    def report(self) -> Report:
        try:
            with stops.keeping("trial", self._finished, self._partial_report):
                return decide(self._attempt, self._planned)
        except Undecided as too_wide:  # for the trials finished to be rounded, so nothing is kept
            raise too_wide.__context__ or too_wide from None

    def _attempt(self, attempt: Attempt) -> Report:
        case, (evidence, make, fit_first) = self._case, self._found
        bits = attempt.bits if attempt.is_last else attempt.bits - self._spent
        is_last = attempt.is_last or not self._settles_ties
        u = expand(evidence.comparator, case.settings)

        def judged_by(judge: Judge, heading: str) -> Iterator[Example]:
            self._judges = [*self._furthest(), (judge, bits)]
            for example in track(case.examples, heading):
                yield example
                with precision(bits):
                    judge.step()
                if judge.is_open and not is_last:
                    raise Undecided  # as the report would, after all the other trials

        if self._source:
            recorder = self._source.recorder(u, attempt.is_exact)
        else:
            recorder = recorder_for(case.settings, u, attempt.is_exact, make)
        if self._source or case.settings.is_own:  # which claims apply is known only at the end
            judge = Judge(case, evidence, recorder.play(track(case.examples, "Learning")))
            list(judged_by(judge, "Judging"))
        else:
            # Each trial is judged as it ends, so that a stop has a report ready.
            judge = Judge(case, evidence, recorder.ledger)
            try:
                judge.record = recorder.play(judged_by(judge, "Learning"))
            except TooWide:
                self._spent += min(
                    attempt.bits, limits.PRECISION - attempt.bits
                )  # all that is added
                raise
        with precision(bits):
            return judge.report(fit_first, is_last)

    def _furthest(self) -> list[tuple[Judge, int]]:
        return sorted(self._judges, key=lambda pair: pair[0].trials)[-1:]

    def _finished(self) -> int:
        return max((judge.trials for judge, _ in self._judges), default=0)

    def _partial_report(self) -> Report:
        ((judge, bits),) = self._furthest()
        with precision(bits):
            return judge.partial_report()


def check_examples(
    settings,
    examples,
    comparator=None,
    constants=None,
    ledger_digits=None,
    *,
    claims=None,
    source=None,
    evidence=None,
    settles_ties=True,
    keep=lambda _: None,
):  # type: ignore[no-untyped-def]
    """Goes when its callers use `check_case`."""
    if evidence and isinstance(evidence.best, list):
        evidence = Evidence.of(evidence.comparator)
    case = Case(settings, examples, comparator, constants, claims or {}, ledger_digits)
    report = check_case(case, source=source, evidence=evidence, settles_ties=settles_ties)
    keep(report.evidence)
    return report
