"""What cases say about faults: which ones a case catches, and which a client's answers single out.

A *suspect* is a fault, or a pair of them. A *family* is the cases of one kind and transfer, which
a client runs through the same code. So a true suspect must fit the whole family, passes included.
Some faults have a number in them. It is guessed from one wrong answer, and tried on the others.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, islice, takewhile
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from exactdepth2.conformance.cases import DOUBLES, LOOSEST, TIGHTEST, Accuracy, Fixture
from exactdepth2.conformance.faults import FAULTS, FORMS, Blocks, Fault, Step, fitted
from exactdepth2.conformance.model import Model, TooLarge
from exactdepth2.conformance.problems import Answers, Place
from exactdepth2.conformance.protocol import Answer, Played, figures, or_empty
from exactdepth2.errors import LimitError
from exactdepth2.paper.reals import Real, sign
from exactdepth2.precision import ONE, ZERO, Attempt, decide
from exactdepth2.rationals import fraction, rational, significant

Suspect: TypeAlias = tuple[Fault, ...]

_ATTEMPTS = [Attempt(bits) for bits in (128, 512, 2048)]
"""A faulty run can blow up past any precision, so this stops well short of the usual cap."""
_STEPS_ON_A_LARGE_CASE = 6_000
_TRIALS_AFTER = 10
"""Trials compared after the first wrong one. A faulty run may soon be too unstable to reproduce."""
_ENOUGH_BITS = 10
"""Of evidence, for each fault of a suspect."""
_DECISIVE_BITS = 20
"""A wrong answer that is matched this closely was not matched by chance."""
_FAILURES_TRIED = 6
_SECANT_STEPS = 12


def catches(case: Fixture, *faulty: Fault) -> bool:
    """Whether an implementation with the faults is sure to fail the case."""
    present = _present(case, faulty)
    return bool(present) and _gives(case, present, case.expected) is False


def _evidence(played: Played) -> Sequence[Answer]:
    """The answers that a fault has to reproduce. No fault reproduces a NaN, or what follows one."""
    answers, problem = played.answers, played.case.problem
    if not problem.is_online:
        return answers
    if played.status == "failed" and not problem.is_winnow:
        answers = answers[: answers.index(played.difference) + 1 + _TRIALS_AFTER]
    return list(takewhile(lambda answer: answer.actual is not None, answers))


def _bits(played: Played) -> list[int]:
    """How unlikely each answer is to be matched by chance, as a count of coin tosses.

    A wrong number counts for more, the more tolerances it is from the right one. Winnow's rarer
    answer counts one each time, so a client that always says 0 gives no evidence. Many faults
    make the same few slips, so a failure counts at most two for each wrong answer.
    """
    answers = _evidence(played)
    wrong = [answer for answer in answers if not answer.agrees]
    if played.case.problem.is_winnow:
        ones = sum(answer.actual == 1 for answer in answers)
        rarer = min(ones, len(answers) - ones)
        return [1] * (min(rarer, 2 * len(wrong)) if wrong else rarer)
    ratios = ((answer.error or ONE) / max(answer.tolerance, TIGHTEST) for answer in wrong)
    return [max(1, ratio.floor().bit_length() - 1) for ratio in ratios]


def reproduces(failure: Played, *faulty: Fault) -> bool | None:
    """Whether the faults give the answers of a failed case. None if that cannot be told."""
    case, answers = failure.case, _evidence(failure)
    present = _present(case, faulty)
    if not present or all(answer.agrees for answer in answers):
        return False
    expected = {a.place: a.expected for a in answers if a.expected is not None}
    # A fault that changes nothing explains nothing.
    return _matches(failure, present) and _gives(case, present, expected) is False


def _contradicts(played: Played, *faulty: Fault) -> bool:
    """Of a case that the faults do not reproduce: whether they would have changed its answers.

    A hard case that failed may have done so by rounding, and says nothing.
    """
    if played.status == "failed":
        return not played.case.hazards and catches(played.case, *faulty)
    present = _present(played.case, faulty)
    return bool(present) and _matches(played, present) is False


def _present(case: Fixture, faulty: Sequence[Fault]) -> list[Step]:
    return [fault.faulty for fault in faulty if fault.applies(case.problem)]


def _matches(played: Played, present: list[Step]) -> bool | None:
    """It cannot be told once a faulty Winnow has met a tie, which rounding may take either way."""
    case, ties = played.case, list[Real]()
    margin = case.accuracy.loosest if case.accuracy.samples else case.accuracy.rounding

    def note_ties(m: Model, weighted_sum: Step, blocks: Blocks) -> Real:
        if abs((z := weighted_sum(blocks)) - 1) < margin:
            ties.append(z)
        return z

    if case.problem.is_winnow:
        present = [*present, note_ties]
    answers = {a.place: a.actual for a in _evidence(played) if a.actual is not None}
    first_wrong = played.difference.place if played.status == "failed" else None
    verdict = _gives(case, present, answers, first_wrong)
    return None if ties and not verdict else verdict


def _gives(
    case: Fixture, steps: Sequence[Step], answers: Answers, first_wrong: Place | None = None
) -> bool | None:
    """Whether the faulty model is within the case's tolerance of `answers`; None if out of reach.

    Answers that have a `first_wrong` may be of any size, so the tolerance is then relative. They
    also count as given if the model gets past that place before it reaches its limit.
    """
    problem = case.problem
    unit, is_relative = fmpq(problem.unit), first_wrong is not None
    if is_relative and problem.kind == "cells":
        unit = sum(map(abs, answers.values()), ZERO) or ONE
    most_steps = _STEPS_ON_A_LARGE_CASE if case.is_large and not is_relative else None
    seen: set[Place] = set()

    def agrees(place: Place, value: Any) -> bool:
        value, answer = or_empty(case, value, answers.get(place))
        if value is None or answer is None:
            return False
        room = case.tolerance_at(place) * (max(unit, abs(answer)) if is_relative else unit)
        return sign(room - (value - answer)) >= 0 and sign(room + (value - answer)) >= 0

    def all_agree(_: Attempt) -> bool:
        stream = Model(problem, most_steps, *steps).answers()
        for place, value in islice(stream, len(answers) if problem.is_online else None):
            if not agrees(place, value):
                return False
            seen.add(place)
        return all(agrees(place, None) for place in answers.keys() - seen)

    with suppress(LimitError, TooLarge):
        return decide(all_agree, _ATTEMPTS)
    return True if first_wrong in seen else None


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
    families, singles = _families(results), [*FAULTS.values(), *_worth_trying(failures)]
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
        against = len(list(islice((p for p in others if _contradicts(p, *suspect)), len(matches))))
        if against >= len(matches):
            continue
        support.reproduced.update(matches)
        support.against += against
        # Close matches outweigh a few cases that a second bug, or an unstable run, has spoilt.
        decisive = sum(max(_bits(match), default=0) >= _DECISIVE_BITS for match in matches)
        if decisive > against or (not against and 2 * len(matches) > len(verdicts)):
            support.upheld.update(matches)
            for played in matches + [p for p in family if p.status == "passed"]:
                (winnows if is_winnow else numbers).extend(_bits(played))
    # Winnow's 0s and 1s are so easily matched that they count only if none of them disagrees.
    # And on one case, a whole range of rates or of norms gives the very same ones.
    is_vague = len(support.upheld) == 1 and any(fault.parameter for fault in suspect)
    if winnows and (is_vague or any(_contradicts(played, *suspect) for played in doubted)):
        winnows = []
    # A fitted number matches one answer by construction.
    spent = max(numbers, default=0) * sum(fault.value is not None for fault in suspect)
    support.is_enough = sum(numbers + winnows) - spent >= _ENOUGH_BITS * len(suspect)
    return support


def _pairs(failures: Sequence[Played], pool: Sequence[Fault]) -> Iterator[Suspect]:
    """Those that reproduce three small failures of a kind, where neither fault does so alone."""
    groups = defaultdict[tuple[str, bool], list[Played]](list)
    for f in sorted(failures, key=lambda f: len(f.case.problem.xs) * f.case.problem.settings.N):
        if _bits(f) and not f.case.is_large:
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
        fits = [suspect for suspect in alike if suspect not in named]
        if len({tuple(fault.flag for fault in suspect) for suspect in fits}) < len(fits):
            kept += alike  # Two numbers fit one form, so the value is not known.
        else:
            kept += named if len(named) == 1 or not fits else fits[:1]
    return kept


def explain(diagnosis: Diagnosis, answers: Sequence[Answer], accuracy: Accuracy) -> list[str]:
    """`answers` are all those of the failures, or none if some were never given."""
    if diagnosis.faults:
        return [fault.sentence for fault in diagnosis.faults]
    if not diagnosis.candidates:
        lines = ["No fault in the catalogue explains these answers."]
    elif len(diagnosis.candidates) > 4:
        lines = ["Many faults would give these answers; more cases or more rows would tell which."]
    else:
        lines = ["The answers are too few to single out a fault. They would come from:"]
        lines += [f"- {' And '.join(f.sentence for f in each)}" for each in diagnosis.candidates]
    if not diagnosis.is_complete:
        lines.append("Some faults could not be followed this far; a smaller input would tell.")
    errors = [answer.error for answer in answers if answer.error is not None]
    if accuracy == DOUBLES and 0 < len(errors) == len(answers) and max(errors) <= LOOSEST:
        lines.append(f"Every error is small: the largest is {figures(max(errors), 2)}.")
        lines.append("For float32 or other inexact code, see --precision and --tolerance.")
    return lines


def _worth_trying(failures: Sequence[Played]) -> list[Fault]:
    values: dict[str, list[fmpq]] = {name: [] for name in FORMS}
    sloped = [failure for failure in failures if not failure.case.problem.is_winnow]
    # A long run may have gone unstable, and a small error says little about the number.
    sloped.sort(key=lambda f: (f.case.is_large, len(f.answers) > 20, -max(_bits(f), default=0)))
    for kind in ("neuron", "depth2", "batch"):
        if telling := [f for f in sloped if f.case.problem.kind == kind][:_FAILURES_TRIED]:
            for name in FORMS.keys() - {"exponent-factor"}:
                with suppress(LimitError, TooLarge):
                    values[name] += _best_value(name, telling)
    if len(sloped) < len(failures):
        values["exponent-factor"] += values["rate-factor"]
        for name, form in FORMS.items():
            values[name] += map(rational, form.for_winnow.split())
    return [fitted(name, value) for name in FORMS for value in dict.fromkeys(values[name])]


def _best_value(name: str, failures: Sequence[Played]) -> list[fmpq]:
    """The plainest number near the estimate that reproduces the most failures, if any does."""
    if (estimate := decide(lambda _: _estimate(name, failures[0]), _ATTEMPTS[:2])) is None:
        return []
    decimals = [significant(estimate, figures) for figures in range(1, 11)]
    quarter, hundredth = (fraction(estimate).limit_denominator(most) for most in (4, 100))
    counts: dict[fmpq, int] = {}
    for value in dict.fromkeys(map(rational, [quarter, *decimals[:2], hundredth, *decimals[2:]])):
        if reproduces(failures[0], fault := fitted(name, value)):
            counts[value] = sum(bool(reproduces(failure, fault)) for failure in failures)
            if counts[value] == len(failures):
                break
    return [max(counts, key=counts.__getitem__)] if counts else []


def _estimate(name: str, failure: Played) -> fmpq | None:
    """The number that gives the clearest of the first wrong answers, by the secant method."""
    problem, rule = failure.case.problem, failure.case.problem.settings.rule
    if not (wrong := [a for a in _evidence(failure) if a.error and not a.agrees][:4]):
        return None
    target = max(wrong, key=lambda answer: (answer.error or ZERO) / (answer.tolerance or ONE))

    def miss(value: fmpq) -> arb:
        answers = Model(problem, None, fitted(name, value).faulty).answers()
        return arb(next(islice(answers, int(target.place) - 1, None))[1] - target.actual)

    # It starts from the number that changes nothing.
    a = {"rate": rule.rate, "norm": rule.U, "normaliser-addend": ZERO}.get(name, ONE)
    b, miss_a = a + fmpq(1, 1000), miss(a)
    for _ in range(_SECANT_STEPS):
        miss_b = miss(b)
        step = miss_b * (b - a) / (miss_b - miss_a)
        if not abs(b - step) < 10**6:
            return None
        a, b, miss_a = b, ((b - step) * 10**30).mid().floor().mid().fmpq() / 10**30, miss_b
        if abs(b - a) < fmpq(1, 10**20):
            break
    return rational(b)
