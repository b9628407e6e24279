"""The verdict on one claim, gathered trial by trial."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Literal, TypeAlias

from exactdepth2.learn.ties import Formula, named, value
from exactdepth2.paper.inequalities import Inequality
from exactdepth2.paper.networks import Network
from exactdepth2.paper.reals import Rational, Real, Undecided, exact, least, ratio, sign

Verdict: TypeAlias = Literal["holds", "fails", "undecided", "not-applicable"]


def slack(sides: Inequality) -> Real:
    """How far an inequality is from failing: negative where it fails."""
    left, relation, right = sides
    larger, smaller = (right, left) if relation == "≤" else (left, right)
    if isinstance(larger, Formula) or isinstance(smaller, Formula):
        return value(named(larger) - smaller)
    return ratio(0) + exact(larger) - exact(smaller)  # nothing can cancel, and this is faster


@dataclass
class Tally:
    relation: str | None = None
    """None if the claim is not applicable, for the reason in `note`."""
    tolerance: Rational | None = None
    """Lets a claim miss by this part of its larger side; an inequality, by no less than this."""
    keeps_all: bool = True
    sides: dict[int, Inequality] = field(default_factory=dict)
    """By trial: for every trial that was checked if it `keeps_all`, and otherwise for the last."""
    checked: int = 0
    least_slack: Real | None = None
    failure: tuple[int, Inequality] | None = None
    """The first."""
    is_open: bool = False
    """Whether some trial was too close to call, and would have mattered."""
    is_beyond_precision: bool = False
    """Whether the claim is undecided for a reason that more precision would not remove."""
    note: str = ""
    counterexample: Network | None = None
    ratio: Real | None = None
    """The side that should be the larger, over the other."""

    def observe(self, trial: int, *cases: Inequality) -> int:
        """Judge each case of the claim on a trial, and keep the worst, whose place is returned.

        An equation between enclosures can be refuted but never proved: it passes if they overlap.
        """
        slacks, worst, fails = list(map(slack, cases)), 0, False
        for i, (case, own) in enumerate(zip(cases, slacks, strict=True)):
            if case.relation == "=":
                is_false = own < -self._allowance(case) or own > self._allowance(case)
            else:
                self.least_slack = own if self.least_slack is None else least(own, self.least_slack)
                try:
                    is_false = sign(own + self._allowance(case)) < 0
                except Undecided:
                    is_false, self.is_open = False, self.is_open or not self.failure
            if is_false > fails or (is_false == fails and own < slacks[worst]):
                worst, fails = i, is_false
        self.checked += trial not in self.sides
        self.sides = self.sides if self.keeps_all else {}
        self.relation, self.sides[trial] = cases[worst].relation, cases[worst]
        if fails and not self.failure:
            self.failure = trial, cases[worst]
        return worst

    def _allowance(self, case: Inequality) -> Real:
        if self.tolerance is None:
            return 0
        sides = [value(case.left), value(case.right), ratio(int(case.relation != "="))]
        return -self.tolerance * reduce(least, [*sides, *(-side for side in sides)])

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return "fails"
        if not self.relation:
            return "not-applicable"
        return "undecided" if self.is_open or self.is_beyond_precision else "holds"

    def with_ratio(self) -> "Tally":
        """For a bound, whose slack says little. It is taken at the failure, or else at the end."""
        if self.sides:
            left, relation, right = self.failure[1] if self.failure else self.sides[max(self.sides)]
            smaller, larger = (left, right) if relation == "≤" else (right, left)
            self.ratio = None if relation == "=" or smaller == 0 else larger / smaller
        return self


def tally_of(
    by_trial: Mapping[int, Inequality], relation: str | None = None, tolerance: Rational = None
) -> Tally:
    """`relation` is needed only if there may be no trial."""
    tally = Tally(relation, tolerance)
    for trial, sides in by_trial.items():
        tally.observe(trial, sides)
    return tally
