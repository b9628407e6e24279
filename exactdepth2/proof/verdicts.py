"""Verdicts as users get them, with their figures rounded."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, cast

from exactdepth2 import limits
from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.learn.ties import value
from exactdepth2.paper.reals import Real, Undecided
from exactdepth2.precision import decide
from exactdepth2.proof.errata import Erratum
from exactdepth2.proof.tally import Tally, Verdict, tally_of

_Relation = Literal["≥", "≤", "="]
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


def all_hold(claims: Mapping[str, Claim]) -> bool:
    return all(claim.verdict in ("holds", "not-applicable") for claim in claims.values())


def counted(claims: Mapping[str, Claim]) -> str:
    """How many claims have each verdict."""
    counts = Counter(claim.verdict for claim in claims.values())
    return ", ".join(f"{verdict} {count}" for verdict, count in counts.items())


def rounded(number: Real | None, digits: int, is_last: bool) -> Enclosure | None:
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


def erratum_claim(erratum: Erratum, digits: int, profile: str = "printed") -> Claim:
    return decide(lambda _: claim_of(tally_of({1: erratum.sides(profile)}), digits), digits)
