"""Which fault, if any, a client's answers single out. docs/validating.md has examples.

A *suspect* is a fault, or a pair of them. A *family* is the cases of one kind and transfer, which
a client runs through the same code. So a true suspect must fit the whole family, passes included.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple, TypeAlias

from exactdepth2.conformance import fits
from exactdepth2.conformance.faults import FAULTS, Fault
from exactdepth2.conformance.play import Outcome
from exactdepth2.conformance.symptoms import (
    Match,
    bits,
    contradicts,
    reproduces,
    reproduces_closely,
)

Suspect: TypeAlias = tuple[Fault, ...]

_ENOUGH_BITS = 10
"""Of evidence, for each fault of a suspect."""
_DECISIVE_BITS = 20
"""A wrong answer that is matched this closely was not matched by chance."""
_SEEDS = 3


class Diagnosis(NamedTuple):
    faults: Suspect = ()
    """Those that the evidence singles out. If there are two, the client has both."""
    complete: bool = True
    """False if some fault could not be followed to the end."""
    candidates: tuple[Suspect, ...] = ()
    """If none is singled out, the suspects that would give the answers."""
    is_rough: bool = False
    """Whether a fitted number rests on coarse answers alone, which others near it may give too."""

    @property
    def flags(self) -> list[str]:
        return [fault.flag for fault in self.faults if fault.value is None]


@dataclass
class _Support:
    """What the cases say about one suspect. The sets hold the ids of failures."""

    reproduced: set[str] = field(default_factory=set)
    upheld: set[str] = field(default_factory=set)
    """Those reproduced in a family that the suspect fits."""
    unsure: set[str] = field(default_factory=set)
    against: int = 0
    is_enough: bool = False
    is_decisive: bool = False


def diagnose(outcomes: Sequence[Outcome]) -> dict[str, Diagnosis]:
    """For each failed case, by id."""
    failures = [outcome for outcome in outcomes if outcome.status == "failed"]
    families = _families(outcomes)
    singles = [*FAULTS.values(), *fits.fit(failures)]
    supports: dict[Suspect, _Support] = {(f,): _weigh((f,), families) for f in singles}
    unmatched = [
        f for f in failures if not any(f.case.id in s.reproduced for s in supports.values())
    ]
    pool = [fault for fault in singles if fault.value is None or supports[fault,].is_enough]
    supports |= {pair: _weigh(pair, families) for pair in dict.fromkeys(_pairs(unmatched, pool))}

    @cache
    def close_matches(suspect: Suspect) -> int:
        return sum(reproduces_closely(failure, *suspect) for failure in failures)

    return {failure.case.id: _diagnosis(failure, supports, close_matches) for failure in failures}


def _families(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """A variant of Winnow that never failed is left out, since it may have code of its own."""
    variants: defaultdict[tuple[str, str, bool, bool], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        kind, rule = outcome.case.problem.kind, outcome.case.problem.settings.rule
        if outcome.status in ("passed", "failed"):
            variants[kind, rule.transfer.name, rule.is_normalised, rule.is_monotone].append(outcome)
    families: defaultdict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for key, members in variants.items():
        if any(member.status == "failed" for member in members):
            families[key[:2]] += members
    return list(families.values())


def _weigh(suspect: Suspect, families: Sequence[Sequence[Outcome]]) -> _Support:
    support, numbers, winnows = _Support(), list[int](), list[int]()
    doubted: list[Outcome] = []
    for family in families:
        verdicts = {o.case.id: reproduces(o, *suspect) for o in family if o.status == "failed"}
        support.unsure |= {name for name in verdicts if verdicts[name] is Match.OUT_OF_REACH}
        matches = [outcome for outcome in family if verdicts.get(outcome.case.id)]
        others = [o for o in family if verdicts.get(o.case.id, Match.NO) is Match.NO]
        is_winnow = family[0].case.problem.is_winnow
        doubted += others * is_winnow
        against = len(list(islice((o for o in others if contradicts(o, *suspect)), len(matches))))
        if against >= len(matches):
            continue
        names = {match.case.id for match in matches}
        support.reproduced |= names
        support.against += against
        # Close matches outweigh a few cases that a second bug, or an unstable run, has spoilt.
        decisive = sum(max(bits(match), default=0) >= _DECISIVE_BITS for match in matches)
        support.is_decisive |= decisive > against
        if decisive > against or (not against and 2 * len(matches) > len(verdicts)):
            support.upheld |= names
            for outcome in matches + [o for o in family if o.status == "passed"]:
                (winnows if is_winnow else numbers).extend(bits(outcome))
    # Winnow's 0s and 1s are so easily matched that they count only if none of them disagrees.
    # And on one case, a whole range of rates or of norms gives the very same ones.
    is_vague = len(support.upheld) == 1 and any(fault.parameter for fault in suspect)
    if winnows and (is_vague or any(contradicts(outcome, *suspect) for outcome in doubted)):
        winnows = []
    # A fitted number matches one answer by construction.
    spent = max(numbers, default=0) * sum(fault.value is not None for fault in suspect)
    support.is_enough = sum(numbers + winnows) - spent >= _ENOUGH_BITS * len(suspect)
    return support


def _pairs(failures: Sequence[Outcome], pool: Sequence[Fault]) -> Iterator[Suspect]:
    """Those that reproduce a few small failures of a kind, where neither fault does so alone."""
    groups: defaultdict[tuple[str, bool], list[Outcome]] = defaultdict(list)
    for failure in sorted(
        failures, key=lambda f: len(f.case.problem.xs) * f.case.problem.settings.N
    ):
        if bits(failure) and not failure.case.is_large:
            groups[failure.case.problem.kind, failure.case.problem.is_winnow].append(failure)
    for group in groups.values():
        seeds = group[:_SEEDS]
        present = [fault for fault in pool if any(fault.applies(s.case.problem) for s in seeds)]
        partial = [fault for fault in present if not all(reproduces(s, fault) for s in seeds)]
        for pair in combinations(partial, 2):
            if all(reproduces(seed, *pair) for seed in seeds):
                yield pair


def _diagnosis(
    failure: Outcome, supports: dict[Suspect, _Support], close_matches: Callable[[Suspect], int]
) -> Diagnosis:
    """The suspect that reproduces this failure and the most others, if there is just one."""
    name = failure.case.id
    ranks = {
        suspect: (support.is_enough, len(support.reproduced), -support.against)
        for suspect, support in supports.items()
        if name in (support.reproduced if support.is_enough else support.upheld)
    }
    top = max(ranks.values(), default=(False, 0, 0))
    tied = _distinct([_needed(failure, suspect) for suspect in ranks if ranks[suspect] == top])
    if len(tied) > 1:
        tied = [s for s in tied if close_matches(s) == max(map(close_matches, tied))]
    if len(tied) == 1 and top[0]:
        is_fitted = any(fault.value is not None for fault in tied[0])
        is_sure = any(supports[suspect].is_decisive for suspect in ranks if ranks[suspect] == top)
        return Diagnosis(tied[0], is_rough=is_fitted and not (is_sure or close_matches(tied[0])))
    complete = not any(name in support.unsure for support in supports.values())
    return Diagnosis((), complete, tuple(tied))


def _needed(failure: Outcome, suspect: Suspect) -> Suspect:
    """Of a pair, one fault may be all that shows on this case."""
    alone = [fault for fault in suspect if len(suspect) > 1 and reproduces(failure, fault)]
    return (alone[0],) if len(alone) == 1 else suspect


def _distinct(tied: Sequence[Suspect]) -> list[Suspect]:
    """Leave out mere rewordings: a rate that is 2 times the one sent is `rate-doubled`.

    If several catalogued faults would give a parameter the same value, the fit says what is known.
    """
    by_parameter: defaultdict[object, list[Suspect]] = defaultdict(list)
    for suspect in dict.fromkeys(tied):
        by_parameter[frozenset(f.parameter or f.flag for f in suspect)].append(suspect)
    kept: list[Suspect] = []
    for alike in by_parameter.values():
        named = [suspect for suspect in alike if all(fault.value is None for fault in suspect)]
        fitted = [suspect for suspect in alike if suspect not in named]
        forms = {tuple(fault.flag for fault in suspect) for suspect in fitted}
        if len(forms) < len(fitted):  # Two numbers fit one form, so the value is not known.
            kept += alike
        else:
            kept += named if len(named) == 1 or not fitted else fitted[:1]
    return kept
