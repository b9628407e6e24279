"""The judge: from the record of an on-line run to its report, at the current precision."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exactdepth2.enclosure import enclose
from exactdepth2.learn.networks import network_to_json
from exactdepth2.learn.record import Ledger
from exactdepth2.learn.ties import value
from exactdepth2.paper import inequalities, lemmas, theorems
from exactdepth2.paper.inequalities import Inequality, Row
from exactdepth2.paper.networks import weighted_sum
from exactdepth2.paper.reals import Real, Undecided, ratio
from exactdepth2.paper.theorems import LossBound, Parameters
from exactdepth2.precision import ZERO, precision
from exactdepth2.proof import ledger, loss_bounds, premises
from exactdepth2.proof.case import Case
from exactdepth2.proof.loss_bounds import BestLoss, Rival
from exactdepth2.proof.potentials import rows
from exactdepth2.proof.report import Report
from exactdepth2.proof.searches.fit import Fit, IntegerWeights
from exactdepth2.proof.verdicts import CLAIMS, Bracket, Tally, claim_of, rounded
from exactdepth2.proof.witnesses import Evidence
from exactdepth2.proof.worst_case import observe_worst
from exactdepth2.rationals import fraction

_ON_VOLUMES = {"theorem-3.2", "lemma-3.4"}
_WITH_CONSTANTS = {
    "1": inequalities.inequality_1,
    "2": inequalities.inequality_2,
    "3-4": inequalities.inequality_3_4,
    "6": inequalities.inequality_6,
    "7-8": inequalities.inequality_7_8,
}


class Judge:
    """Each `step` judges the record's next trial, so the learner may still be writing it.

    The record must track the blocks of `premises.expand(evidence.comparator, case.settings)`. The
    judge works at `bits`. Unless that `is_last`, what more bits may settle raises `Undecided`.
    """

    def __init__(
        self, case: Case, evidence: Evidence, bits: int, is_last: bool, record: Ledger
    ) -> None:
        self.case, self.evidence, self.record = case, evidence, record
        self._bits, self._is_last = bits, is_last
        p, comparator = case.settings, evidence.comparator
        self._z_stars = z_stars = [weighted_sum(comparator, x) for x, _ in case.examples]
        outside = premises.unmet_by_comparator(comparator, p)
        self._outside = outside or premises.unmet_separation(z_stars, p)
        no_D = outside or record.unmet.get("D", "")
        self._no_constants = ""
        if not case.tested_constants:
            self._no_constants = record.unmet.get("constants", premises.NO_CONSTANTS)

        unmet = dict.fromkeys(_WITH_CONSTANTS, no_D or self._no_constants or self._outside)
        unmet |= {"5": no_D, "1-all": self._no_constants}
        tallies = {
            name: Tally(record.unmet.get(name, unmet[name]), record.tolerance, case.needs_rows)
            for name in (("1", "2", "1-all") if p.neuron or p.lookahead else unmet)
        }
        self._judged = 0, tallies
        u = None if no_D else premises.expand(comparator, p)
        self._coming = rows(record, p.rule, u, z_stars)
        self._rows: list[Row] = []
        self._ours: list[Real] = []
        self._theirs: list[Real] = []
        """The learner's loss and the comparator's, up to each trial."""

    @property
    def trials(self) -> int:
        return self._judged[0]

    def step(self) -> None:
        with precision(self._bits):
            self._step()
        if not self._is_last and any(tally.is_open for tally in self._judged[1].values()):
            raise Undecided  # as the report would, after all the other trials

    def _step(self) -> None:
        """Judge the claims about one trial. It is done on copies, which an interrupt discards."""
        row, constants = next(self._coming), self.case.tested_constants
        tallies = {name: Tally(**vars(tally)) for name, tally in self._judged[1].items()}
        for name, tally in tallies.items():
            if name == "5" and not tally.note:
                tally.observe(row.trial, inequalities.inequality_5(row))
            elif name in _WITH_CONSTANTS and constants and not tally.note:
                tally.observe(row.trial, _WITH_CONSTANTS[name](row, *constants))
        if constants and not (for_all := tallies["1-all"]).note:
            entry, p = self.record.entries[row.trial - 1], self.case.settings
            observe_worst(for_all, row.trial, entry, p, constants, self.record.is_uniform)
            # The record only samples the weights, so the comparator's own may show more.
            if not for_all.failure and (failure := tallies["1"].failure):
                for_all.observe(*failure)
                for_all.counterexample = self.evidence.comparator
        if self.case.needs_rows:
            self._rows.append(row)
        self._ours.append(value(row.total_loss))
        self._theirs.append(value(row.comparator_total_loss))
        self._judged = row.trial, tallies

    def partial_report(self) -> Report:
        """On the trials judged. The blocks may be gone, and L_opt is known only to be 0 or more.

        A user's own claims are left out, since they may read what is gone, or be what stopped us.
        """
        entries = self.record.entries[: self.trials]
        self.record = self.record._replace(
            entries=entries, censuses=None, smallest_block=None, recount=None
        )
        self.evidence = Evidence(self.evidence.comparator, self.evidence.best._replace(lower=ZERO))
        self.case, self._is_last = replace(self.case, claims={}), True
        return replace(self.report(None), complete=False, evidence=None)

    def report(self, fit_first: Callable[[int], Fit] | None) -> Report:
        """Add the claims about the whole run, and round all. The record must be finished."""
        with precision(self._bits):
            return self._report(fit_first, self._is_last)

    def _report(self, fit_first: Callable[[int], Fit] | None, is_last: bool) -> Report:
        case, p, record, evidence = self.case, self.case.settings, self.record, self.evidence
        given, witness = self._rivals()
        best = BestLoss(self.trials)
        best.add(witness, evidence.best.lower)
        if not self._outside:
            best.add(given)
        found, bound, prefixes = self._judge_bounds(best, fit_first)
        found |= _geometry(p, record, evidence.integer_weights) | self._judged[1]
        found["weights"] = _weights_sum_to_one(p, record)
        found |= {name: Tally(why) for name, why in record.unmet.items() if name in found}
        tallies = {name: found[name] for name in CLAIMS if name in found}
        for name, claim in case.claims.items():
            cells = ledger.cells(p, record, self._rows, tallies)
            tallies[name] = ledger.judge_own(name, claim, cells)

        verdicts = {}
        for name, tally in tallies.items():
            verdicts[name] = claim_of(tally, p.digits, is_last)
            if tally.counterexample is not None:
                network = network_to_json(tally.counterexample, p)
                verdicts[name] = replace(verdicts[name], counterexample=network)
        lower, upper, smallest = evidence.best.lower, best.upper[self.trials], record.smallest_block
        readings = {"comparator": given.separation, "witness": witness.separation}
        return Report(
            claims=verdicts,
            settings={**p.to_json_with(case.tested_constants), **case.stated},
            best_loss=Bracket(enclose(lower, p.digits), enclose(upper, p.digits)),
            **self._figures(bound, lower, upper),
            block_count=record.last_blocks,
            comparator=network_to_json(evidence.comparator, p),
            comparator_nearness=case.smooth and fraction(case.smooth.nearness),
            smallest_block=smallest and smallest._asdict() | {"volume": fraction(smallest.volume)},
            separation=readings if p.rule.delta else None,
            tolerance=None if record.tolerance is None else fraction(record.tolerance),
            ledger=ledger.rounded_rows(case, ledger.cells(p, record, self._rows, tallies), is_last),
            case=case,
            evidence=evidence._replace(prefixes=dict(sorted(prefixes.items()))),
        )

    def _rivals(self) -> tuple[Rival, Rival]:
        """The comparator, and the best network found."""
        p, trials, (comparator, best, *_) = self.case.settings, self.trials, self.evidence
        separation = premises.separation(comparator, self._z_stars[:trials], p)
        given = Rival(self._theirs[:trials], separation)
        if best.network == comparator:
            return given, given
        return given, Rival.of(best.network, self.case.examples[:trials], p)

    def _judge_bounds(
        self, best: BestLoss, fit_first: Callable[[int], Fit] | None
    ) -> tuple[dict[str, Tally], LossBound | None, dict[int, Fit]]:
        """Also gives the bound that the figures are about, and the prefixes that were fitted."""
        p, record, trials = self.case.settings, self.record, self.trials
        constants, names, tallies, bounds = self.case.tested_constants, loss_bounds.names(p), {}, {}
        for name in names:
            unmet = premises.unmet_by_run(name, p, trials) or self._no_constants
            tallies[name] = Tally(record.unmet.get(name, unmet))
            if constants and not tallies[name].note:
                bounds[name] = loss_bounds.bound_named(
                    name, p, constants, record.first_blocks, trials
                )
        first = 1 if premises.covers_prefixes(p, constants) else trials
        losses = {t: self._ours[t - 1] for t in range(first, trials + 1)}
        prefixes: dict[int, Fit] = {}

        def add(t: int, found: Fit) -> None:
            prefixes[t] = found
            best.add(Rival.of(found.network, self.case.examples[:t], p), found.lower)

        for t, found in self.evidence.prefixes.items():
            add(t, found)
        for bound in bounds.values():
            for t in loss_bounds.unsettled(bound, losses, best, record.tolerance):
                if fit_first and t < trials and t not in prefixes:
                    add(t, fit_first(t))
        for name, bound in bounds.items():
            tallies[name] = loss_bounds.against_the_best(
                bound, losses, best, self.evidence.best.lower, p.rule.is_printed, record.tolerance
            )
        return tallies, bounds.get(names[0]), prefixes

    def _figures(self, bound: LossBound | None, lower: Real, upper: Real) -> dict[str, Any]:
        """The report's losses and bounds, for L_opt between `lower` and `upper`."""

        def part(used: Real, whole: Real) -> Real | None:
            return None if whole == 0 else used / whole

        p, constants, smooth = self.case.settings, self.case.tested_constants, self.case.smooth
        loss, smallest = self._ours[self.trials - 1], self.record.smallest_block
        own = None
        if constants and smallest and p.C > 0 and not self.record.unmet.keys() & _ON_VOLUMES:
            own = theorems.from_smallest_share(p.rule, constants, smallest.volume / p.whole_volume)
        reals = {
            "total_loss": loss,
            "bound": bound and bound.at(lower),
            "bound_used": bound and part(loss, bound.at(lower)),
            "overhead_used": bound and part(loss - bound.multiple * upper, bound.overhead),
            "smallest_block_bound": own and own.at(lower),
            "comparator_loss": None if smooth else self._theirs[self.trials - 1],
        }
        figures = {name: rounded(x, p.digits) for name, x in reals.items()}
        if smooth:
            figures["comparator_loss"] = smooth.loss(0, self.trials, p.digits)
        return figures


def _geometry(p: Parameters, record: Ledger, weights: IntegerWeights | None) -> dict[str, Tally]:
    """The lemmas, and that each projection's volumes, measured one by one, sum to its box's."""
    tallies = {}
    if weights:
        tallies["lemma-3.3"] = tally = Tally()
        sides = lemmas.lemma_3_3(weights.largest, p.d, p.P)
        if weights.cells_with_weights != weights.cells:
            sides = Inequality(ratio(weights.cells_with_weights), "=", ratio(weights.cells))
            tally.note = "the sides count the cells that were given integer weights, and all cells"
        tally.observe(len(record.entries), sides)
    if record.censuses is not None:
        note = "" if record.censuses else "the learner kept no split, so there is nothing to judge"
        smallest, counts, volumes = Tally(note), Tally(note), Tally(note, record.tolerance)
        for t, (trial, censuses) in enumerate(record.censuses.items(), 1):
            wrong = (c for c in censuses if c.volume_sum != c.box)
            worst = max(wrong, key=lambda c: abs(c.volume_sum / c.box - 1), default=censuses[0])
            volumes.observe(trial, Inequality(worst.volume_sum, "=", worst.box))
            volume = min(c.smallest_covered for c in censuses)
            smallest.observe(trial, lemmas.lemma_3_4(volume, p.d, p.P))
            counts.observe(trial, lemmas.lemma_3_5(max(c.blocks for c in censuses), t, p.d + 1))
        tallies |= {"lemma-3.4": smallest, "lemma-3.5": counts, "volumes": volumes}
    return {name: tally.with_ratio() for name, tally in tallies.items()}


def _weights_sum_to_one(p: Parameters, record: Ledger) -> Tally:
    if not p.rule.is_normalised:
        return Tally("this rule does not normalise its weights")
    sums = {t: [e.change.after.weight_sum] for t, e in enumerate(record.entries, 1) if e.change}
    if record.recount is not None:
        sums.setdefault(len(record.entries), []).append(record.recount)
    tally = Tally("" if sums else "no trial changed the weights", record.tolerance)
    for trial, own in sums.items():
        tally.observe(trial, *(Inequality(each, "=", ratio(1)) for each in own))
        # A wide enclosure would overlap 1 whatever the weights were.
        tally.is_open |= not (
            tally.failure or record.tolerance or all(-1 < (each - 1) * 10**12 < 1 for each in own)
        )
    return tally
