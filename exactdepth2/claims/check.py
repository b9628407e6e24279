"""Run a learner over a sequence, and check every claim on every trial."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Unpack, cast

from flint import fmpq

from exactdepth2.arithmetic.numbers import Number, rational, sequence
from exactdepth2.arithmetic.reals import (
    ZERO,
    Undecided,
    bits_for,
    out_of_precision,
    precision,
    total,
)
from exactdepth2.claims import lemmas
from exactdepth2.claims.audit import Audit, Tallies
from exactdepth2.claims.best.fit import fit
from exactdepth2.claims.comparator import expand, is_in_box, unmet_premise
from exactdepth2.claims.functions import Functions, functions_of
from exactdepth2.claims.records import Record, record
from exactdepth2.claims.report import Report, report_on
from exactdepth2.errors import InputError
from exactdepth2.geometry.cells import require_room
from exactdepth2.learning.blocks import Blocks
from exactdepth2.learning.examples import Example, read_examples
from exactdepth2.learning.experts import Experts
from exactdepth2.learning.network import Network, network_from_json
from exactdepth2.learning.neuron import OutputNeuron
from exactdepth2.learning.projection import Projection
from exactdepth2.learning.rules import Constants, Winnow
from exactdepth2.learning.run import Effort, efforts, make_experts
from exactdepth2.learning.settings import Options, Settings
from exactdepth2.learning.spreading import Scheduler, spread
from exactdepth2.progress import Track, untracked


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
        return check_examples(resolved, examples, comparator, own, make_blocks=make_blocks)


def read_constants(pair: Iterable[Number]) -> Constants:
    values = [rational(value, "a constant") for value in sequence(pair, "constants")]
    if len(values) != 2 or min(values) <= 0:
        raise InputError("the constants must be two positive numbers, a and b, such as 1/16,1/12")
    return Constants(*values)


def check_examples(
    settings: Settings,
    examples: Sequence[Example],
    comparator: Network | None = None,
    constants: Constants | None = None,
    track: Track = untracked,
    make_blocks: Callable[[Settings], Blocks] = Blocks,
) -> Report:
    groundwork, blocks = _lay_groundwork(settings, examples, comparator, track, make_blocks)
    constants = constants or settings.constants
    attempts = list(efforts(settings, len(examples)))
    for effort in attempts:
        last_try = effort is attempts[-1]
        # The bits that were set aside for the balls to lose are of no use to the claims.
        spent = 0 if last_try else attempts[0].bits - bits_for(settings.digits)
        with suppress(Undecided):
            with precision(effort.bits):
                experts = blocks or make_experts(settings, make_blocks)
                audit = _learn(settings, examples, constants, groundwork, experts, effort, track)
            with precision(effort.bits - spent):
                return report_on(audit, audit.tallies() | groundwork.tallies, last_try)
    raise out_of_precision()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after some trials, on which the claims can still be judged."""

    def __init__(self, audit: Audit, bits: int) -> None:
        self.trials, self._audit, self._bits = len(audit.records), audit, bits

    def report(self) -> Report:
        """Without the claims about geometry, because the blocks may be gone."""
        with suppress(Undecided), precision(self._bits):
            return report_on(self._audit, self._audit.tallies(), last_try=True)
        raise self


class _Groundwork(NamedTuple):
    """What no precision affects, and so serves every attempt."""

    comparator: Network
    witness: Network
    lower: fmpq
    """L_opt is between this and the loss of `witness`."""
    tallies: Tallies


def _lay_groundwork(
    settings: Settings,
    examples: Sequence[Example],
    comparator: Network | None,
    track: Track,
    make_blocks: Callable[[Settings], Blocks],
) -> tuple[_Groundwork, Blocks | None]:
    """Cut the blocks and fit the best network. Gives the blocks too, if they are the learner's."""
    blocks, functions = None, []
    if not settings.neuron:
        # L_opt is over all hidden nodes, and only a box with C ≥ 1 has a cell for each.
        blocks = make_blocks(replace(settings, C=max(1, settings.C)))
        functions = _cut(blocks, track(examples, "Cutting blocks"), settings.max_blocks)
        if settings.C == 0 or isinstance(settings.rule, Winnow):
            blocks = None  # the learner's own blocks are not these
    witness, lower = fit(settings, examples, functions)
    if comparator is None:
        comparator = witness
        if not is_in_box(witness, settings):
            in_box = _cut(make_blocks(settings), examples, settings.max_blocks)
            comparator = fit(settings, examples, in_box).network
    tallies: Tallies = {}
    if functions:
        tallies["lemma-3.3"] = lemmas.lemma_3_3(functions, len(examples), settings)
    return _Groundwork(comparator, witness, lower, tallies), blocks


def _cut(blocks: Blocks, examples: Iterable[Example], max_blocks: int) -> list[Functions]:
    """Make every example's splits. Gives the functions that the blocks then compute."""
    for x, _ in examples:
        require_room(blocks.prepare(x), max_blocks)
    return list(blocks.survey(_functions))


def _functions(projection: Projection) -> Functions:
    return functions_of(projection.inputs, projection.arrangement)


def _learn(
    settings: Settings,
    examples: Sequence[Example],
    constants: Constants | None,
    groundwork: _Groundwork,
    experts: Experts,
    effort: Effort,
    track: Track,
) -> Audit:
    """Run the learner once, at the current precision, and gather all that the claims read."""
    comparator, witness, lower, _ = groundwork
    watches = [] if unmet_premise(comparator, settings) else list(expand(comparator, settings))
    neuron = OutputNeuron(settings.rule, experts, effort.exact, watches)
    records: list[Record] = []
    try:
        records.extend(record(neuron, track(examples, "Learning"), settings))
    except KeyboardInterrupt:
        if not records:
            raise
        # `lower` is for the whole sequence, and of a part we know only that its loss is at least 0.
        audit = Audit(settings, constants, records, comparator, witness, ZERO, (), None)
        raise Interrupted(audit, effort.bits) from None
    censuses, recount = [], None
    if not settings.neuron:
        survey = cast(Blocks, experts).survey
        censuses = list(survey(partial(lemmas.take_census, bound=lemmas.least_volume(settings))))
        recount = neuron.weight(total(survey(Projection.recount)))
    return Audit(settings, constants, records, comparator, witness, lower, censuses, recount)
