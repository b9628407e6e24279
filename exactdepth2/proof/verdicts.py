"""The claims, and the verdict on each: gathered trial by trial, and then rounded for users."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Literal, TypeAlias, cast

from exactdepth2 import limits
from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.learn.ties import Formula, named, value
from exactdepth2.paper.inequalities import Inequality
from exactdepth2.paper.networks import Network
from exactdepth2.paper.reals import Rational, Real, Undecided, exact, least, ratio, sign

Verdict: TypeAlias = Literal["holds", "fails", "undecided", "not-applicable"]
_Relation: TypeAlias = Literal["≥", "≤", "="]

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

_TOO_CLOSE = (
    f"some trial is too close to call at the limit of {limits.PRECISION:,} bits, "
    "as happens when labels or the rate are far out of proportion to U"
)


@dataclass(frozen=True)
class Claim:
    """What became of the claim ``left relation right``.

    `checked` counts the trials on which it was evaluated. `first_failure` is a trial, counted from
    1, and `left` and `right` are the two sides there. Slack is negative where a claim fails, and an
    equation has none. `note` says why a claim is not applicable, or adds what the figures do not
    show. `counterexample` is a comparator, for a claim that fails and is about all of them.

    A lemma or a theorem also has a `ratio`: the side that should be the larger, over the other. It
    is taken at the first failure, or else at the end of the run.
    """

    verdict: Verdict
    checked: int = 0
    first_failure: int | None = None
    least_slack: Enclosure | None = None
    relation: _Relation | None = None
    left: Enclosure | None = None
    right: Enclosure | None = None
    note: str = ""
    counterexample: Mapping[str, object] | None = None
    ratio: Enclosure | None = None


@dataclass(frozen=True)
class Bracket:
    """Bounds on a least loss: `lower` is certified, and `upper` is the loss of a witness."""

    lower: Enclosure
    upper: Enclosure


def slack(sides: Inequality) -> Real:
    """How far an inequality is from failing: negative where it fails."""
    left, relation, right = sides
    larger, smaller = (right, left) if relation == "≤" else (left, right)
    if isinstance(larger, Formula) or isinstance(smaller, Formula):
        return value(named(larger) - smaller)
    return ratio(0) + exact(larger) - exact(smaller)  # nothing can cancel, and this is faster


def allowance(sides: Inequality, tolerance: Rational | None) -> Real:
    """What a claim may miss by: this part of its larger side, or for an inequality, of 1."""
    if tolerance is None:
        return 0
    sizes = [value(sides.left), value(sides.right), ratio(int(sides.relation != "="))]
    return -tolerance * reduce(least, [*sizes, *(-size for size in sizes)])


@dataclass
class Tally:
    """One claim, on the trials observed so far. With none it is not applicable; `note` says why."""

    note: str = ""
    tolerance: Rational | None = None
    keeps_all: bool = True
    sides: dict[int, Inequality] = field(default_factory=dict)
    """By trial: for every trial that was checked if it `keeps_all`, and otherwise for the last."""
    checked: int = 0
    relation: str | None = None
    least_slack: Real | None = None
    failure: tuple[int, Inequality] | None = None
    """The first."""
    is_open: bool = False
    """Whether some trial was too close to call, and would have mattered."""
    is_beyond_precision: bool = False
    """Whether the claim is undecided for a reason that more precision would not remove."""
    counterexample: Network | None = None
    ratio: Real | None = None

    def observe(self, trial: int, *cases: Inequality) -> int:
        """Judge each case of the claim on a trial, and keep the worst, whose place is returned.

        An equation between enclosures can be refuted but never proved: it passes if they overlap.
        """
        slacks, worst, fails = list(map(slack, cases)), 0, False
        for i, (case, own) in enumerate(zip(cases, slacks, strict=True)):
            allowed = allowance(case, self.tolerance)
            if case.relation == "=":
                is_false = own < -allowed or own > allowed
            else:
                self.least_slack = own if self.least_slack is None else least(own, self.least_slack)
                try:
                    is_false = sign(own + allowed) < 0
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

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return "fails"
        if self.is_open or self.is_beyond_precision:
            return "undecided"
        return "holds" if self.checked else "not-applicable"

    def with_ratio(self) -> "Tally":
        """For a bound, whose slack says little. It is taken at the failure, or else at the end."""
        if self.sides:
            left, relation, right = self.failure[1] if self.failure else self.sides[max(self.sides)]
            smaller, larger = (left, right) if relation == "≤" else (right, left)
            self.ratio = None if relation == "=" or smaller == 0 else larger / smaller
        return self


def tally_of(by_trial: Mapping[int, Inequality], tolerance: Rational | None = None) -> Tally:
    tally = Tally(tolerance=tolerance)
    for trial, sides in by_trial.items():
        tally.observe(trial, sides)
    return tally


def rounded(number: Real | None, digits: int, is_last: bool = False) -> Enclosure | None:
    """On the last attempt, a figure that cannot be rounded is left out."""
    try:
        return None if number is None else enclose(value(number), digits)
    except Undecided:
        if is_last:
            return None
        raise


def claim_of(tally: Tally, digits: int, is_last: bool = False) -> Claim:
    """Unless this is the last attempt, anything left open raises `Undecided`."""
    if tally.is_open and not is_last:
        raise Undecided
    trial, (left, _, right) = tally.failure or (None, (None, None, None))
    return Claim(
        tally.verdict,
        tally.checked,
        trial,
        rounded(tally.least_slack, digits, is_last),
        cast(_Relation | None, tally.relation),
        rounded(left, digits, is_last),
        rounded(right, digits, is_last),
        tally.note or (_TOO_CLOSE if tally.is_open else ""),
        ratio=rounded(tally.ratio, digits, is_last),
    )
