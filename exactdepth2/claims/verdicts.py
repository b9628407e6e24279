"""Verdicts on claims, gathered trial by trial."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Literal, TypeAlias

from exactdepth2 import limits
from exactdepth2.arithmetic.enclosure import Enclosure, enclose
from exactdepth2.arithmetic.log_sum import LogSum
from exactdepth2.arithmetic.reals import Real, Undecided, least, sign

Verdict: TypeAlias = Literal["holds", "fails", "undecided", "not-applicable"]
Relation: TypeAlias = Literal["≥", "≤", "="]

_TOO_CLOSE = (
    f"some trial is too close to call at the limit of {limits.PRECISION:,} bits, "
    "as happens when labels or the rate are far out of proportion to U"
)


@dataclass(frozen=True)
class Claim:
    """What became of the claim ``left relation right``.

    `checked` counts trials, and `first_failure` is a trial, counted from 1; `left` and `right` are
    the two sides there. Slack is negative where a claim fails, and an equation has none. `note`
    says why a claim is not applicable, or adds what the figures do not show. `counterexample` is a
    comparator, for a claim that fails and is about all of them.
    """

    verdict: Verdict
    checked: int = 0
    first_failure: int | None = None
    least_slack: Enclosure | None = None
    relation: Relation | None = None
    left: Enclosure | None = None
    right: Enclosure | None = None
    note: str = ""
    counterexample: Mapping[str, object] | None = None


@dataclass(frozen=True)
class Bracket:
    """Bounds on a least loss: `lower` is certified, and `upper` is the loss of a witness."""

    lower: Enclosure
    upper: Enclosure


def all_hold(claims: Mapping[str, Claim]) -> bool:
    return all(claim.verdict in ("holds", "not-applicable") for claim in claims.values())


def not_applicable(why: str) -> Claim:
    return Claim("not-applicable", note=why)


@dataclass
class Tally:
    """Collects the two sides of one claim, in the order of trials."""

    relation: Relation
    slacks: dict[int, Real] = field(default_factory=dict)
    is_open: bool = False
    """Whether some trial was too close to call, and would have mattered."""
    is_beyond_precision: bool = False
    """Whether the claim is undecided for a reason that more bits would not remove."""
    failure: tuple[int, Real, Real] | None = None
    note: str = ""
    counterexample: Mapping[str, object] | None = None

    def observe(self, trial: int, left: Real | LogSum, right: Real | LogSum) -> None:
        """An equation between balls can be refuted but never proved: it passes if they overlap."""
        first, second = (s if isinstance(s, LogSum) else LogSum.plain(s) for s in (left, right))
        slack = (second - first if self.relation == "≤" else first - second).value()
        if self.relation == "=":
            fails = slack < 0 or slack > 0
        else:
            self.slacks[trial] = least(slack, self.slacks.get(trial, slack))
            try:
                fails = sign(slack) < 0
            except Undecided:
                self.is_open |= self.failure is None
                return
        if fails and self.failure is None:
            self.failure = trial, first.value(), second.value()

    def claim(self, checked: int, digits: int, last_try: bool = False) -> Claim:
        """The verdict. Unless this is the `last_try`, anything left open raises `Undecided`."""
        if self.is_open and not last_try:
            raise Undecided

        def rounded(value: Real | None) -> Enclosure | None:
            try:
                return None if value is None else enclose(value, digits)
            except Undecided:
                if last_try:
                    return None
                raise

        smallest = reduce(least, self.slacks.values()) if self.slacks else None
        trial, left, right = self.failure or (None, None, None)
        is_undecided = self.is_open or self.is_beyond_precision
        return Claim(
            "fails" if self.failure else "undecided" if is_undecided else "holds",
            checked,
            trial,
            rounded(smallest),
            self.relation,
            rounded(left),
            rounded(right),
            self.note or (_TOO_CLOSE if self.is_open else ""),
            self.counterexample,
        )
