"""Every claim about an on-line run, judged from its ledger at the current precision."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple

from exactdepth2.claims import premises
from exactdepth2.claims.tally import Tally, tally_of
from exactdepth2.claims.worst_case import for_all_comparators
from exactdepth2.ledger.entries import Ledger
from exactdepth2.ledger.rows import rows
from exactdepth2.ledger.ties import value
from exactdepth2.paper import inequalities, lemmas, theorems
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.inequalities import Inequality, Row
from exactdepth2.paper.networks import Network, weighted_sum
from exactdepth2.paper.reals import Rational, Real, least, ratio
from exactdepth2.paper.theorems import LossBound, Parameters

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
    "neuron-bound": "loss against L_opt",
    "volumes": "sum to the box's",
    "weights": "sum to 1",
    "theorem-4.2": "expected loss against L_opt",
    "conversion": "batch loss from on-line loss",
}
"""Each claim's id, and what it is about."""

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
    cells_with_weights: int
    """Those that were given an integer vector with the cell's output on every pattern."""
    largest: int


class Evidence(NamedTuple):
    """What took a search. L_opt is between `lower` and the loss of `witness`."""

    comparator: Network
    witness: Network
    lower: Rational
    integer_weights: IntegerWeights | None = None


class Findings(NamedTuple):
    """The figures of a report, before they are rounded."""

    tallies: dict[str, Tally]
    rows: Sequence[Row]
    upper: Real
    """An upper bound on L_opt."""
    bound: LossBound | None
    smallest_block_bound: LossBound | None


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
    comparator, entries = evidence.comparator, ledger.entries
    z_stars = [weighted_sum(comparator, entry.x) for entry in entries]
    undefined = premises.unmet_by_comparator(comparator, p)
    outside = undefined or premises.unmet_separation(z_stars, p)
    unmet = outside if constants or undefined else premises.NO_CONSTANTS

    names = ["1", "2"] if p.neuron else list(_WITH_CONSTANTS)
    tallies = {name: Tally(keeps_all=keeps_all, note=unmet) for name in names}
    active: dict[str, Callable[[Row], Inequality]] = {}
    if constants and not unmet:
        active = {name: partial(_WITH_CONSTANTS[name], **constants._asdict()) for name in names}
    if not p.neuron:
        tallies["5"] = Tally(keeps_all=keeps_all, note=undefined)
        active |= {} if undefined else {"5": inequalities.inequality_5}
    table = deque[Row](maxlen=None if keeps_all else 1)
    losses, comparator_losses = [], []
    for t in rows(ledger, p.rule, None if undefined else premises.expand(comparator, p), z_stars):
        for name, sides in active.items():
            tallies[name].observe(t.trial, sides(t))
        table.append(t)
        losses.append(value(t.total_loss))
        comparator_losses.append(value(t.comparator_total_loss))
    tallies["1-all"] = (
        for_all_comparators(entries, p, constants, comparator, tallies["1"].failure, keeps_all)
        if constants
        else Tally(note=premises.NO_CONSTANTS)
    )
    tallies |= _geometry(p, ledger, evidence.integer_weights)

    witnesses = [] if outside else [comparator_losses]
    if outside or evidence.witness != comparator:
        own = (p.rule.transfer.L(e.y, weighted_sum(evidence.witness, e.x)) for e in entries)
        witnesses.append(list(accumulate(own)))
    best = [reduce(least, each) for each in zip(*witnesses, strict=True)]
    bound = smallest_block_bound = None
    tally = Tally(note=premises.unmet_box(p) or premises.NO_CONSTANTS)
    if constants and not premises.unmet_box(p):
        bound = (
            theorems.neuron_bound(p.rule, constants, p.N)
            if p.neuron
            else theorems.theorem_3_2(p, constants)
        )
        tally = against_the_best(bound, losses, evidence.lower, best)
    tallies["neuron-bound" if p.neuron else "theorem-3.2"] = tally
    if constants and ledger.smallest_block and p.C > 0:
        share = ledger.smallest_block.volume / p.whole_volume
        smallest_block_bound = theorems.from_smallest_share(p.rule, constants, share)
    tallies["weights"] = _weights_sum_to_one(p, ledger)
    in_order = {name: tallies[name] for name in CLAIMS if name in tallies}
    return Findings(in_order, table, best[-1], bound, smallest_block_bound)


def against_the_best(
    bound: LossBound, losses: Sequence[Real], lower: Rational, best: Sequence[Real]
) -> Tally:
    """The bound fails if some trials break it for a network. It holds if it holds at `lower`.

    `losses` and `best` are the learner's and the best known network's total loss after each trial.
    L_opt is bracketed for the whole sequence only, so a bound that holds has that one's slack.
    """
    tally = tally_of(dict(enumerate(map(bound.on, losses, best), 1)))
    if not tally.failure:
        tally.least_slack = None
        tally.observe(len(losses), bound.on(losses[-1], lower))
        if tally.failure:
            tally.failure, tally.is_beyond_precision = None, True
            tally.note = "it fails at the lower bound on L_opt, but for no network that was found"
    return tally.with_ratio()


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
        box, volumes, smallest, counts = ratio(p.box_volume), {}, {}, {}
        for t, (trial, censuses) in enumerate(ledger.censuses.items(), 1):
            volume = next((c.volume_sum for c in censuses if c.volume_sum != box), box)
            volumes[trial] = Inequality(volume, "=", box)
            smallest[trial] = lemmas.lemma_3_4(min(c.smallest_covered for c in censuses), p.d, p.P)
            counts[trial] = lemmas.lemma_3_5(max(c.blocks for c in censuses), t, p.d + 1)
        tallies["lemma-3.4"], tallies["lemma-3.5"] = tally_of(smallest, "≥"), tally_of(counts, "≤")
        tallies["volumes"] = tally_of(volumes, "=")
    return {name: tally.with_ratio() for name, tally in tallies.items()}


def _weights_sum_to_one(p: Parameters, ledger: Ledger) -> Tally:
    if not p.rule.is_normalised:
        return Tally(note="this rule does not normalise its weights")
    sums = {t: [e.change.after.weight_sum] for t, e in enumerate(ledger.entries, 1) if e.change}
    if ledger.recount is not None:
        sums.setdefault(len(ledger.entries), []).append(ledger.recount)
    tally = Tally("=")
    for trial, own in sums.items():
        tally.observe(trial, *(Inequality(each, "=", ratio(1)) for each in own))
        # A wide enclosure would overlap 1 whatever the weights were.
        tally.is_open |= not (tally.failure or all(-1 < (each - 1) * 10**12 < 1 for each in own))
    return tally
