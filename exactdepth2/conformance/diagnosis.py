"""Which fault, if any, a client's answers single out. docs/validating.md gives the three tests.

A *suspect* is a fault, or a pair of them. A *family* is the cases of one kind and transfer, which
a client runs through the same code. So a true suspect must fit the whole family, passes included.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import NamedTuple, TypeAlias

from exactdepth2.conformance import fits
from exactdepth2.conformance.faults import FAULTS, Fault
from exactdepth2.conformance.play import Played
from exactdepth2.conformance.symptoms import bits, contradicts, reproduces

Suspect: TypeAlias = tuple[Fault, ...]

_ENOUGH_BITS = 10
"""Of evidence, for each fault of a suspect."""
_DECISIVE_BITS = 20
"""A wrong answer that is matched this closely was not matched by chance."""


class Diagnosis(NamedTuple):
    faults: Suspect = ()
    """Those that the evidence singles out. If there are two, the client has both."""
    candidates: tuple[Suspect, ...] = ()
    """If none is singled out, the suspects that would give the answers."""
    is_complete: bool = True
    """False if some fault could not be followed to the end."""

    def to_json(self) -> dict[str, object]:
        return {
            "diagnosis": [fault.flag for fault in self.faults if fault.value is None],
            "fitted": {f.flag: str(f.value) for f in self.faults if f.value is not None},
            "candidates": [[fault.name for fault in suspect] for suspect in self.candidates],
        }


@dataclass
class _Support:
    """What the cases say about one suspect."""

    reproduced: set[Played] = field(default_factory=set)
    upheld: set[Played] = field(default_factory=set)
    """The failures reproduced in a family that the suspect fits."""
    unsure: set[Played] = field(default_factory=set)
    against: int = 0
    is_enough: bool = False


def diagnose(results: Sequence[Played]) -> dict[Played, Diagnosis]:
    """For each failure."""
    failures = [played for played in results if played.status == "failed"]
    families, singles = _families(results), [*FAULTS.values(), *fits.worth_trying(failures)]
    supports: dict[Suspect, _Support] = {(f,): _weigh((f,), families) for f in singles}
    unmatched = [f for f in failures if not any(f in s.reproduced for s in supports.values())]
    pool = [fault for fault in singles if fault.value is None or supports[fault,].is_enough]
    supports |= {pair: _weigh(pair, families) for pair in dict.fromkeys(_pairs(unmatched, pool))}
    return {failure: _diagnosis(failure, supports) for failure in failures}


def _families(results: Sequence[Played]) -> list[list[Played]]:
    """A variant of Winnow that never failed is left out, since it may have code of its own."""
    variants = defaultdict[tuple[str, str, bool, bool], list[Played]](list)
    for played in results:
        kind, rule = played.case.problem.kind, played.case.problem.settings.rule
        if played.status in ("passed", "failed"):
            variants[kind, rule.transfer.name, rule.is_normalised, rule.is_monotone].append(played)
    families = defaultdict[tuple[str, str], list[Played]](list)
    for key, members in variants.items():
        if any(member.status == "failed" for member in members):
            families[key[:2]] += members
    return list(families.values())


def _weigh(suspect: Suspect, families: Sequence[Sequence[Played]]) -> _Support:
    support, numbers, winnows, doubted = _Support(), list[int](), list[int](), list[Played]()
    for family in families:
        verdicts = {p: reproduces(p, *suspect) for p in family if p.status == "failed"}
        support.unsure |= {failure for failure in verdicts if verdicts[failure] is None}
        matches = [failure for failure in verdicts if verdicts[failure]]
        others = [played for played in family if verdicts.get(played, False) is False]
        if is_winnow := family[0].case.problem.is_winnow:
            doubted += others
        against = len(list(islice((p for p in others if contradicts(p, *suspect)), len(matches))))
        if against >= len(matches):
            continue
        support.reproduced.update(matches)
        support.against += against
        # Close matches outweigh a few cases that a second bug, or an unstable run, has spoilt.
        decisive = sum(max(bits(match), default=0) >= _DECISIVE_BITS for match in matches)
        if decisive > against or (not against and 2 * len(matches) > len(verdicts)):
            support.upheld.update(matches)
            for played in matches + [p for p in family if p.status == "passed"]:
                (winnows if is_winnow else numbers).extend(bits(played))
    # Winnow's 0s and 1s are so easily matched that they count only if none of them disagrees.
    # And on one case, a whole range of rates or of norms gives the very same ones.
    is_vague = len(support.upheld) == 1 and any(fault.parameter for fault in suspect)
    if winnows and (is_vague or any(contradicts(played, *suspect) for played in doubted)):
        winnows = []
    # A fitted number matches one answer by construction.
    spent = max(numbers, default=0) * sum(fault.value is not None for fault in suspect)
    support.is_enough = sum(numbers + winnows) - spent >= _ENOUGH_BITS * len(suspect)
    return support


def _pairs(failures: Sequence[Played], pool: Sequence[Fault]) -> Iterator[Suspect]:
    """Those that reproduce three small failures of a kind, where neither fault does so alone."""
    groups = defaultdict[tuple[str, bool], list[Played]](list)
    for f in sorted(failures, key=lambda f: len(f.case.problem.xs) * f.case.problem.settings.N):
        if bits(f) and not f.case.is_large:
            groups[f.case.problem.kind, f.case.problem.is_winnow].append(f)
    for seeds in (group[:3] for group in groups.values()):
        present = [fault for fault in pool if any(fault.applies(s.case.problem) for s in seeds)]
        partial = [fault for fault in present if not all(reproduces(s, fault) for s in seeds)]
        yield from (p for p in combinations(partial, 2) if all(reproduces(s, *p) for s in seeds))


def _diagnosis(failure: Played, supports: dict[Suspect, _Support]) -> Diagnosis:
    """The suspect that reproduces this failure and the most others, if there is just one."""
    ranks = {
        suspect: (support.is_enough, len(support.reproduced), -support.against)
        for suspect, support in supports.items()
        if failure in (support.reproduced if support.is_enough else support.upheld)
    }
    top = max(ranks.values(), default=(False, 0, 0))
    tied = _distinct([_needed(failure, suspect) for suspect in ranks if ranks[suspect] == top])
    if len(tied) == 1 and top[0]:
        return Diagnosis(tied[0])
    return Diagnosis((), tuple(tied), not any(failure in s.unsure for s in supports.values()))


def _needed(failure: Played, suspect: Suspect) -> Suspect:
    """Of a pair, one fault may be all that shows on this case."""
    alone = [fault for fault in suspect if len(suspect) > 1 and reproduces(failure, fault)]
    return (alone[0],) if len(alone) == 1 else suspect


def _distinct(tied: Sequence[Suspect]) -> list[Suspect]:
    """Leave out mere rewordings: a rate that is 2 times the one sent is `rate-doubled`.

    If several catalogued faults would give a parameter the same value, the fit says what is known.
    """
    by_parameter = defaultdict[object, list[Suspect]](list)
    for suspect in dict.fromkeys(tied):
        by_parameter[frozenset(f.parameter or f.flag for f in suspect)].append(suspect)
    kept: list[Suspect] = []
    for alike in by_parameter.values():
        named = [suspect for suspect in alike if all(fault.value is None for fault in suspect)]
        fitted = [suspect for suspect in alike if suspect not in named]
        if len({tuple(fault.flag for fault in suspect) for suspect in fitted}) < len(fitted):
            kept += alike  # Two numbers fit one form, so the value is not known.
        else:
            kept += named if len(named) == 1 or not fitted else fitted[:1]
    return kept
