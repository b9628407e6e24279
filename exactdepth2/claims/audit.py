"""One attempt at checking a run, at one precision: every claim gets its tally."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import accumulate
from typing import TypeAlias

from flint import fmpq

from exactdepth2.arithmetic.reals import ONE, Real, least
from exactdepth2.claims import inequalities, lemmas, loss_bounds
from exactdepth2.claims.comparator import expand, unmet_premise, unmet_separation
from exactdepth2.claims.distance import Distance
from exactdepth2.claims.loss_bounds import LossBound
from exactdepth2.claims.records import Record
from exactdepth2.claims.verdicts import Tally
from exactdepth2.claims.worst_case import for_all_comparators
from exactdepth2.learning.network import Network, activation
from exactdepth2.learning.rules import Constants
from exactdepth2.learning.settings import Settings

Tallies: TypeAlias = dict[str, Tally | str]
"""By claim: its tally, or why it is not applicable."""

NO_CONSTANTS = "no a and b are known for this rate and norm; --constants tests your own"


@dataclass
class Audit:
    settings: Settings
    constants: Constants | None
    records: Sequence[Record]
    comparator: Network
    witness: Network
    """The best network found, whose loss is an upper bound on L_opt."""
    lower: fmpq
    """A lower bound on L_opt."""
    censuses: Sequence[Sequence[lemmas.Census]]
    """For each projection; none for a single neuron, or for a run that was interrupted."""
    recount: Real | None
    """The sum of the last weights, taken block by block."""

    def tallies(self) -> Tallies:
        tallies = self._against_the_comparator() | {"weights": self._weights_sum_to_one()}
        tallies["1-all"] = (
            for_all_comparators(self.records, self.settings, self.constants)
            if self.constants
            else NO_CONSTANTS
        )
        name = "neuron-bound" if self.settings.neuron else "theorem-3.2"
        tallies[name] = self._loss_bound()
        if self.censuses:
            kept = [trial for trial, record in enumerate(self.records, 1) if record.change]
            by_trial: dict[int, Sequence[lemmas.Census]] = dict(
                zip(kept, zip(*self.censuses, strict=True), strict=True)
            )
            tallies["volumes"] = lemmas.volumes_fill_the_box(by_trial, self.settings)
            tallies["lemma-3.4"] = lemmas.lemma_3_4(by_trial, self.settings)
            tallies["lemma-3.5"] = lemmas.lemma_3_5(by_trial, self.settings)
        return tallies

    @cached_property
    def losses(self) -> list[Real]:
        """The learner's total loss after each trial."""
        return list(accumulate(record.loss for record in self.records))

    @cached_property
    def comparator_losses(self) -> list[Real]:
        return self._losses_at(self._activations)

    @cached_property
    def witness_losses(self) -> list[Real]:
        if self.witness is self.comparator:
            return self.comparator_losses
        return self._losses_at([activation(self.witness, record.x) for record in self.records])

    @property
    def upper(self) -> Real:
        """An upper bound on L_opt."""
        return reduce(least, (losses[-1] for losses in self._witnesses))

    @cached_property
    def bound(self) -> LossBound | None:
        """Theorem 3.2, or the bound for one neuron."""
        if not self.constants or loss_bounds.unmet_box(self.settings):
            return None
        if self.settings.neuron:
            return loss_bounds.neuron_bound(self.settings, self.constants)
        return loss_bounds.theorem_3_2(self.settings, self.constants)

    @cached_property
    def smallest_block_bound(self) -> LossBound | None:
        """What the proof gives with the run's own smallest block in place of a lemma."""
        if not self.constants or not self.censuses or self.settings.C == 0:
            return None
        box = fmpq(self.settings.box_volume)
        volume = min(census[-1].smallest if census else box for census in self.censuses)
        share = volume / self.settings.whole_volume
        return loss_bounds.from_smallest_share(self.settings, self.constants, share)

    @cached_property
    def _activations(self) -> list[fmpq]:
        return [activation(self.comparator, record.x) for record in self.records]

    def _losses_at(self, activations: Sequence[fmpq]) -> list[Real]:
        labels = (record.y for record in self.records)
        return list(accumulate(map(self.settings.rule.loss, labels, activations)))

    def _against_the_comparator(self) -> Tallies:
        settings, constants = self.settings, self.constants
        names = ["1", "2"] if settings.neuron else [*inequalities.WITH_CONSTANTS, "5"]
        if unmet := unmet_premise(self.comparator, settings):
            return dict.fromkeys(names, unmet)
        unmet = unmet_separation(self._activations, settings) if constants else NO_CONSTANTS
        active = {"5": (Tally("≥"), inequalities.inequality_5)}
        if constants and not unmet:
            for name, (relation, sides) in inequalities.WITH_CONSTANTS.items():
                active[name] = Tally(relation), partial(sides, constants=constants)
        active = {name: active[name] for name in names if name in active}
        distance = Distance(settings.rule, expand(self.comparator, settings))
        steps = inequalities.steps(self.records, self._activations, settings.rule, distance)
        for trial, step in enumerate(steps, 1):
            for tally, sides_of in active.values():
                tally.observe(trial, *sides_of(step))
        return {name: active[name][0] if name in active else unmet for name in names}

    def _weights_sum_to_one(self) -> Tally | str:
        if not self.settings.rule.normalised:
            return "this rule does not normalise its weights"
        tally = Tally("=")
        for trial, record in enumerate(self.records, 1):
            if record.change:
                tally.observe(trial, record.change.weight_sum, ONE)
        if self.recount is not None:
            tally.observe(len(self.records), self.recount, ONE)
        return tally

    def _loss_bound(self) -> Tally | str:
        if not self.bound:
            return loss_bounds.unmet_box(self.settings) or NO_CONSTANTS
        return loss_bounds.against_the_best(self.bound, self.losses, self.lower, self._witnesses)

    @cached_property
    def _witnesses(self) -> list[list[Real]]:
        """The total losses of those networks at hand that are in the class."""
        is_outside = unmet_premise(self.comparator, self.settings) or unmet_separation(
            self._activations, self.settings
        )
        return [self.witness_losses] + ([] if is_outside else [self.comparator_losses])
