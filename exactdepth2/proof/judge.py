"""Every claim about an on-line run, judged from its ledger at the current precision."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from exactdepth2.learn.record import Ledger
from exactdepth2.learn.ties import value
from exactdepth2.paper import inequalities, lemmas, theorems
from exactdepth2.paper.algorithm import Constants, Pattern
from exactdepth2.paper.inequalities import Inequality, Row
from exactdepth2.paper.networks import Network, weighted_sum
from exactdepth2.paper.reals import Rational, Real, ratio
from exactdepth2.paper.theorems import LossBound, Parameters
from exactdepth2.proof import loss_bounds, premises
from exactdepth2.proof.duality import Proof
from exactdepth2.proof.loss_bounds import Rival
from exactdepth2.proof.potentials import rows
from exactdepth2.proof.tally import Tally, tally_of
from exactdepth2.proof.worst_case import for_all_comparators

CLAIMS = {
    "1": "progress on a trial",
    "1-all": "(1) for every comparator",
    "2": "progress so far",
    "3-4": "progress of the update",
    "5": "cost of splitting",
    "6": "(3) and (5) so far",
    "7-8": "loss so far",
    "lemma-3.3": "integer weights",
    "lemma-3.4": "least volume",
    "lemma-3.5": "number of blocks",
    "theorem-3.2": "loss against L_opt",
    "volume-bound": "the same, from Lemma 3.4",
    "lookahead-bound": "loss against L_opt",
    "neuron-bound": "loss against L_opt",
    "volumes": "sum to the box's",
    "weights": "sum to 1",
    "theorem-4.2": "expected loss against L_opt",
    "conversion": "batch loss from on-line loss",
}
"""Each claim's id, and what it is about."""

_ON_VOLUMES = {"theorem-3.2", "lemma-3.4"}
_WITH_CONSTANTS = {
    "1": inequalities.inequality_1,
    "2": inequalities.inequality_2,
    "3-4": inequalities.inequality_3_4,
    "6": inequalities.inequality_6,
    "7-8": inequalities.inequality_7_8,
}


class IntegerWeights(NamedTuple):
    """What was found for Lemma 3.3, over the cells of all patterns and all projections."""

    cells: int
    vectors: Sequence[Sequence[tuple[int, ...]]]
    """By projection: for each cell that was given one, a vector with its output on each pattern."""

    @property
    def cells_with_weights(self) -> int:
        return sum(map(len, self.vectors))

    @property
    def largest(self) -> int:
        return max(map(abs, chain.from_iterable(chain.from_iterable(self.vectors))), default=0)


class Judged(NamedTuple):
    """What `judge_trials` has found on the first `trials`. Later steps only lengthen the lists."""

    trials: int
    tallies: dict[str, Tally]
    rows: Sequence[Row]
    losses: Sequence[Real]
    """The learner's total after each trial."""
    comparator_losses: Sequence[Real]
    z_stars: Sequence[Rational]


class Evidence(NamedTuple):
    """What took a search. L_opt is between `lower` and the loss of `witness`."""

    comparator: Network
    witness: Network
    lower: Rational
    integer_weights: IntegerWeights | None = None
    proof: Proof = Proof()
    """Of `lower`. The judge does not read it, but a certificate holds it."""
    judged: Judged | None = None
    """All the ledger's trials, if they were judged while the learner ran."""


class Findings(NamedTuple):
    """The figures of a report, before they are rounded."""

    tallies: dict[str, Tally]
    rows: Sequence[Row]
    upper: Real
    """An upper bound on L_opt."""
    bound: LossBound | None
    smallest_block_bound: LossBound | None
    separation: dict[str, str | None] | None
    """For Winnow, the reading that the comparator meets, and that the witness does."""


def judge_trials(
    p: Parameters,
    ledger: Ledger,
    patterns: Iterable[Pattern],
    comparator: Network,
    constants: Constants | None,
    keeps_all: bool = True,
) -> Iterator[Judged]:
    """The claims that are about single trials. Each step judges the ledger's next entry.

    So the ledger may grow meanwhile, up to one entry for each of the run's `patterns`.
    """
    z_stars = [weighted_sum(comparator, x) for x in patterns]
    outside = premises.unmet_by_comparator(comparator, p)
    undefined = outside or ledger.unmet.get("D", "")
    outside = outside or premises.unmet_separation(z_stars, p)
    no_constants = _unmet_constants(ledger, constants)
    tallies: dict[str, Tally] = {}

    def applies(name: str, unmet: str) -> bool:
        note = ledger.unmet.get(name, unmet)
        tallies[name] = Tally(tolerance=ledger.tolerance, keeps_all=keeps_all, note=note)
        return not note

    has_blocks = not (p.neuron or p.lookahead)
    active: dict[str, Callable[[Row], Inequality]] = {}
    for name in _WITH_CONSTANTS if has_blocks else ("1", "2"):
        if applies(name, undefined or no_constants or outside) and constants:
            active[name] = partial(_WITH_CONSTANTS[name], **constants._asdict())
    if has_blocks and applies("5", undefined):
        active["5"] = inequalities.inequality_5
    is_for_all = applies("1-all", no_constants)
    table, losses, comparator_losses = list[Row](), [], []
    for t in rows(ledger, p.rule, None if undefined else premises.expand(comparator, p), z_stars):
        for name, sides in active.items():
            tallies[name].observe(t.trial, sides(t))
        if is_for_all and constants:
            entry, own = ledger.entries[t.trial - 1], (comparator, tallies["1"].failure)
            for_all_comparators(
                [entry], p, constants, *own, tallies["1-all"], ledger.is_uniform, t.trial
            )
        table = table if keeps_all else []
        table.append(t)
        losses.append(value(t.total_loss))
        comparator_losses.append(value(t.comparator_total_loss))
        copies = {name: Tally(**vars(tally)) for name, tally in tallies.items()}
        yield Judged(t.trial, copies, table, losses, comparator_losses, z_stars)


def _unmet_constants(ledger: Ledger, constants: Constants | None) -> str:
    return "" if constants else ledger.unmet.get("constants", premises.NO_CONSTANTS)


def judge(
    p: Parameters,
    ledger: Ledger,
    evidence: Evidence,
    constants: Constants | None,
    keeps_all: bool = True,
) -> Findings:
    """The ledger must track the blocks of `premises.expand(evidence.comparator, p)`.

    Unless it `keeps_all`, the findings have only the last row, and may lack earlier sides.
    """
    comparator, entries, judged = evidence.comparator, ledger.entries, evidence.judged
    if judged is None:
        steps = judge_trials(p, ledger, (e.x for e in entries), comparator, constants, keeps_all)
        judged = deque(steps, maxlen=1).pop()
    tallies = dict(judged.tallies)
    table, losses, comparator_losses, z_stars = (each[: judged.trials] for each in judged[2:])

    witness = given = Rival(comparator_losses, premises.separation(comparator, z_stars, p))
    if evidence.witness != comparator:
        witness = Rival.of(evidence.witness, [(entry.x, entry.y) for entry in entries], p)
    outside = premises.unmet_by_comparator(comparator, p) or premises.unmet_separation(z_stars, p)
    rivals, bounds = [witness] + [given] * (not outside), {}
    for name in loss_bounds.names(p):
        unmet = premises.unmet_by_run(name, p, len(entries)) or _unmet_constants(ledger, constants)
        tallies[name] = Tally(note=ledger.unmet.get(name, unmet))
        if constants and not tallies[name].note:
            bounds[name] = loss_bounds.bound_named(
                name, p, constants, ledger.first_blocks, len(entries)
            )
            tallies[name] = loss_bounds.against_the_best(
                bounds[name], losses, evidence.lower, rivals, p.rule.is_printed, ledger.tolerance
            )
    smallest_block_bound = None
    if constants and ledger.smallest_block and p.C > 0 and not ledger.unmet.keys() & _ON_VOLUMES:
        share = ledger.smallest_block.volume / p.whole_volume
        smallest_block_bound = theorems.from_smallest_share(p.rule, constants, share)

    others = _geometry(p, ledger, evidence.integer_weights)
    for name, tally in (others | {"weights": _weights_sum_to_one(p, ledger)}).items():
        tallies[name] = Tally(note=ledger.unmet[name]) if name in ledger.unmet else tally
    return Findings(
        {name: tallies[name] for name in CLAIMS if name in tallies},
        table,
        loss_bounds.best_of(rivals)[-1],
        bounds.get(loss_bounds.names(p)[0]),
        smallest_block_bound,
        {"comparator": given.separation, "witness": witness.separation} if p.rule.delta else None,
    )


def figures(found: Findings, lower: Rational) -> dict[str, Real | None]:
    """The reals that a report gives beside its claims. `lower` is the lower end of L_opt."""

    def part(used: Real, whole: Real) -> Real | None:
        return None if whole == 0 else used / whole

    loss, bound, own = value(found.rows[-1].total_loss), found.bound, found.smallest_block_bound
    return {
        "total_loss": loss,
        "comparator_loss": value(found.rows[-1].comparator_total_loss),
        "bound": bound and bound.at(lower),
        "bound_used": bound and part(loss, bound.at(lower)),
        "overhead_used": bound and part(loss - bound.multiple * found.upper, bound.overhead),
        "smallest_block_bound": own and own.at(lower),
    }


def _geometry(p: Parameters, ledger: Ledger, weights: IntegerWeights | None) -> dict[str, Tally]:
    """The lemmas, and that each projection's volumes, measured one by one, sum to its box's."""
    tallies = {}
    if weights:
        sides = lemmas.lemma_3_3(weights.largest, p.d, p.P)
        note = ""
        if weights.cells_with_weights != weights.cells:
            sides = Inequality(ratio(weights.cells_with_weights), "=", ratio(weights.cells))
            note = "the sides count the cells that were given integer weights, and all cells"
        tallies["lemma-3.3"] = tally_of({len(ledger.entries): sides})
        tallies["lemma-3.3"].note = note
    if ledger.censuses is not None:
        volumes, smallest, counts = Tally("=", ledger.tolerance), {}, {}
        for t, (trial, censuses) in enumerate(ledger.censuses.items(), 1):
            wrong = (c for c in censuses if c.volume_sum != c.box)
            worst = max(wrong, key=lambda c: abs(c.volume_sum / c.box - 1), default=censuses[0])
            volumes.observe(trial, Inequality(worst.volume_sum, "=", worst.box))
            smallest[trial] = lemmas.lemma_3_4(min(c.smallest_covered for c in censuses), p.d, p.P)
            counts[trial] = lemmas.lemma_3_5(max(c.blocks for c in censuses), t, p.d + 1)
        tallies["lemma-3.4"], tallies["lemma-3.5"] = tally_of(smallest, "≥"), tally_of(counts, "≤")
        tallies["volumes"] = volumes
    return {name: tally.with_ratio() for name, tally in tallies.items()}


def _weights_sum_to_one(p: Parameters, ledger: Ledger) -> Tally:
    if not p.rule.is_normalised:
        return Tally(note="this rule does not normalise its weights")
    sums = {t: [e.change.after.weight_sum] for t, e in enumerate(ledger.entries, 1) if e.change}
    if ledger.recount is not None:
        sums.setdefault(len(ledger.entries), []).append(ledger.recount)
    tally = Tally("=", ledger.tolerance)
    for trial, own in sums.items():
        tally.observe(trial, *(Inequality(each, "=", ratio(1)) for each in own))
        # A wide enclosure would overlap 1 whatever the weights were.
        tally.is_open |= not (
            tally.failure or ledger.tolerance or all(-1 < (each - 1) * 10**12 < 1 for each in own)
        )
    return tally
