"""Run a learner over a sequence, and check every claim on every trial."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Unpack

from exactdepth2.arguments.examples import Example, read_examples
from exactdepth2.arguments.networks import network_from_json
from exactdepth2.arguments.settings import Options, Settings, read_constants
from exactdepth2.arguments.transfers import require_premises
from exactdepth2.arithmetic.numbers import Number
from exactdepth2.arithmetic.reals import ZERO, Attempt, bits_for, decide, precision
from exactdepth2.checks.report import Report, report_on
from exactdepth2.claims.judge import Evidence
from exactdepth2.claims.premises import expand, is_in_box
from exactdepth2.engine.blocks import Blocks
from exactdepth2.engine.dask.spreading import Scheduler, spread
from exactdepth2.engine.projection import Projection
from exactdepth2.engine.recording import Recorder
from exactdepth2.engine.run import attempts, make_experts
from exactdepth2.geometry.cells import require_room
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Network
from exactdepth2.paper.reals import Undecided
from exactdepth2.progress import Track, untracked
from exactdepth2.searches.fit import fit
from exactdepth2.searches.functions import Functions, functions_of, integer_weights_of


def check(
    xs: Iterable[Iterable[Number]],
    ys: Iterable[Number],
    *,
    against: Mapping[str, object] | None = None,
    constants: Iterable[Number] | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    **settings: Unpack[Options],
) -> Report:
    """Check the paper's claims on the run of a learner over patterns `xs` with labels `ys`.

    The comparator is the network `against`, or else the best that can be fitted. `constants` is a
    pair (a, b) to test in place of the profile's. `workers` and `scheduler` are as for `Learner`.

    >>> report = check([[1]], ["9/10"], neuron=True, norm=1, profile="printed", digits=4)
    >>> claim = report.claims["1"]
    >>> claim.verdict, claim.first_failure, str(claim.left), str(claim.right)
    ('fails', 1, '0.6532', '0.7515')
    """
    resolved, examples = read_examples(xs, ys, settings)
    comparator = None if against is None else network_from_json(against, resolved)
    own = None if constants is None else read_constants(constants)
    with spread(resolved, workers, scheduler) as make_blocks:
        return check_examples(resolved, examples, comparator, own, resolved.digits, make_blocks)


def check_examples(
    settings: Settings,
    examples: Sequence[Example],
    comparator: Network | None = None,
    constants: Constants | None = None,
    ledger_digits: int | None = None,
    make_blocks: Callable[[Settings], Blocks] = Blocks,
    track: Track = untracked,
) -> Report:
    require_premises(settings.rule.transfer, settings.U, (y for _, y in examples))
    evidence, blocks = _search(settings, examples, comparator, make_blocks, track)
    report = partial(
        report_on,
        settings,
        constants=constants or settings.rule.constants,
        ledger_digits=ledger_digits,
    )
    digits = max(settings.digits, ledger_digits or 0)
    planned = list(attempts(replace(settings, digits=digits), len(examples)))

    def ask(attempt: Attempt) -> Report:
        experts = blocks or make_experts(settings, make_blocks)
        tracked = list(expand(evidence.comparator, settings))
        recorder = Recorder(settings, experts, attempt.is_exact, tracked)
        try:
            ledger = recorder.play(track(examples, "Learning"))
        except KeyboardInterrupt:
            if not recorder.ledger.entries:
                raise
            # The evidence is for the whole sequence. Of a part we know only that its loss is ≥ 0.
            part = evidence._replace(lower=ZERO, integer_weights=None)
            so_far = precision(attempt.bits)(partial(report, recorder.ledger, part, is_last=True))
            raise Interrupted(len(recorder.ledger.entries), so_far) from None
        # The bits that were set aside for the balls to lose are of no use to the claims.
        spent = 0 if attempt.is_last else planned[0].bits - bits_for(digits)
        with precision(attempt.bits - spent):
            return report(ledger, evidence, is_last=attempt.is_last)

    return decide(ask, planned)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after some trials, on which the claims can still be judged."""

    def __init__(self, trials: int, report: Callable[[], Report]) -> None:
        self.trials, self._report = trials, report

    def report(self) -> Report:
        """Without the claims about geometry, because the blocks may be gone."""
        with suppress(Undecided):
            return self._report()
        raise self


def _search(
    settings: Settings,
    examples: Sequence[Example],
    comparator: Network | None,
    make_blocks: Callable[[Settings], Blocks],
    track: Track,
) -> tuple[Evidence, Blocks | None]:
    """Cut the blocks and fit the best network. Gives the blocks too, if they are the learner's."""
    blocks, functions = None, []
    if not settings.neuron:
        # L_opt is over all hidden nodes, and only a box with C ≥ 1 has a cell for each.
        blocks = make_blocks(replace(settings, C=max(1, settings.C)))
        functions = _cut(blocks, track(examples, "Cutting blocks"), settings.max_blocks)
        if settings.C == 0 or settings.rule.is_mistake_driven:
            blocks = None  # the learner's own blocks are not these
    witness, lower = fit(settings, examples, functions)
    if comparator is None:
        comparator = witness
        if not is_in_box(witness, settings):
            in_box = _cut(make_blocks(settings), examples, settings.max_blocks)
            comparator = fit(settings, examples, in_box).network
    return Evidence(comparator, witness, lower, integer_weights_of(functions)), blocks


def _cut(blocks: Blocks, examples: Iterable[Example], max_blocks: int) -> list[Functions]:
    """Make every example's splits. Gives the functions that the blocks then compute."""
    for x, _ in examples:
        require_room(blocks.prepare(x), max_blocks)
    return list(blocks.survey(_functions))


def _functions(projection: Projection) -> Functions:
    return functions_of(projection.inputs, projection.arrangement)
