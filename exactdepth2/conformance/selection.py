"""Which cases a client gets: those of the variants that it implements, stored or random."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from fractions import Fraction
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, Unpack

from exactdepth2.conformance import suite
from exactdepth2.conformance.cases import Fixture, make_case
from exactdepth2.conformance.diagnosis import catches
from exactdepth2.conformance.draws import RULES, TOP_FAN_IN, TOP_LEVEL, draw_any, draw_example
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.problems import KINDS, ONLINE, Problem
from exactdepth2.dice import Dice
from exactdepth2.errors import InputError, needing_extra, shown
from exactdepth2.learn.settings import Options, resolve, shows_settings
from exactdepth2.paper.transfers import TRANSFERS
from exactdepth2.progress import track
from exactdepth2.rationals import fraction, json_integer

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

Several: TypeAlias = str | int | Iterable[str | int] | None
"""What a flag that may be repeated is in Python: one value, or a list of them."""

VARIANTS = ("corrected", "printed", "monotone")
_FAN_INS = tuple(map(str, range(1, 10)))
_CASES_PER_LEVEL = 10


class Traits(NamedTuple):
    """What a client must implement for a case. Cells have no rule, and a neuron has no fan-in."""

    model: str
    transfer: str | None
    variant: str | None
    d: str | None

    @classmethod
    def of(cls, problem: Problem) -> "Traits":
        return cls.of_rule(problem.kind, problem.options, problem.settings.d)

    @classmethod
    def of_rule(cls, kind: str, rule: Options, d: int) -> "Traits":
        if kind == "cells":
            return cls(kind, None, None, str(d))
        variant = "monotone" if rule.get("monotone") else rule.get("profile", "corrected")
        return cls(kind, str(rule["transfer"]), variant, None if kind == "neuron" else str(d))


class Choice(NamedTuple):
    """The values allowed for each of the traits. With none, any is."""

    model: tuple[str, ...] = ()
    transfer: tuple[str, ...] = ()
    variant: tuple[str, ...] = ()
    d: tuple[str, ...] = ()

    @classmethod
    def read(cls, model: Several, transfer: Several, variant: Several, d: Several) -> "Choice":
        choice = cls(
            words(model, "model", KINDS),
            words(transfer, "transfer", list(TRANSFERS)),
            words(variant, "variant", VARIANTS),
            words(d, "fan-in", _FAN_INS),
        )
        # Otherwise a model that was asked for would go untested, beside others that pass.
        if "neuron" in choice.model and choice.d:
            raise InputError("no case of a neuron has a fan-in; choose that model by itself")
        if "cells" in choice.model and (choice.transfer or choice.variant):
            raise InputError("no case of cells has a rule; choose that model by itself")
        return choice

    def allows(self, traits: Traits) -> bool:
        return all(v in values or not values for v, values in zip(traits, self, strict=True))

    def require_met(self, cases: Iterable[Fixture]) -> None:
        """A value that chose no case would seem to have been tested."""
        traits = [Traits.of(case.problem) for case in cases]
        unmet = ([v for v in own if all(t[i] != v for t in traits)] for i, own in enumerate(self))
        if flags := Choice(*map(tuple, unmet)).flags():
            raise InputError(f"no case is of the kind chosen: {' '.join(flags)}")

    def to_json(self) -> dict[str, object]:
        return {name: list(values) for name, values in self._asdict().items() if values}

    def flags(self) -> list[str]:
        named = zip(("--model", "--transfer", "--variant", "-d"), self, strict=True)
        return [word for flag, values in named for value in values for word in (flag, value)]


def words(given: Several, noun: str, known: Sequence[str] = ()) -> tuple[str, ...]:
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found = tuple(dict.fromkeys(str(value).lower() for value in values if value is not None))
    for word in found:
        if known and word not in known:
            raise InputError(f"there is no {noun} {shown(word)}; choose from {', '.join(known)}")
    return found


def pins(passed: set[Traits], declined: set[Traits]) -> list[list[str]]:
    """Sets of flags that between them choose all of `passed`, and none of `declined`."""
    chosen = {c: set(filter(c.allows, passed)) for c in _choices(passed, declined, 0)}
    return [c.flags() for c in chosen if not any(chosen[c] < more for more in chosen.values())]


def _choices(passed: set[Traits], declined: set[Traits], level: int) -> list[Choice]:
    if not passed:
        return []
    columns = ({traits[i] for traits in passed} for i in range(len(Traits._fields)))
    choice = Choice(*(() if None in c else tuple(sorted(map(str, c))) for c in columns))
    if not any(map(choice.allows, declined)):
        for name in ("variant", "d", "transfer"):  # A flag that rules nothing out is left out.
            wider = choice._replace(**{name: ()})
            choice = choice if any(map(wider.allows, declined)) else wider
        return [choice]
    values = sorted({traits[level] for traits in passed}, key=str)
    parts = ({traits for traits in passed if traits[level] == value} for value in values)
    return [choice for part in parts for choice in _choices(part, declined, level + 1)]


def draw_chosen(dice: Dice, choice: Choice, level: int = 0) -> tuple[str, Problem]:
    """A random problem, and the start of an id for it."""
    allowed: dict[str, dict[str, list[int]]] = {}
    for kind in KINDS:
        for name, rule in RULES.items():
            fan_ins = range(1, TOP_FAN_IN + 1)
            if ds := [d for d in fan_ins if choice.allows(Traits.of_rule(kind, rule, d))]:
                allowed.setdefault(kind, {})[name] = ds
    if not allowed:
        raise InputError(f"no case is of the kind chosen: {' '.join(choice.flags())}")
    kind = dice.choice(list(allowed))
    name = dice.choice(list(allowed[kind]))
    d = dice.choice(allowed[kind][name]) if choice.d else None
    problem = draw_any(dice, kind, RULES[name], level, d)
    return kind if kind == "cells" else f"{kind}-{name}", problem


def fresh_cases(seed: int, choice: Choice) -> Iterator[Fixture]:
    """Endless random cases, of which some are hard. Every other one is larger as time goes on."""
    for number in count(1):
        level = 0 if number % 2 else min(number // _CASES_PER_LEVEL, TOP_LEVEL)
        name, problem = draw_chosen(Dice(f"{seed}:random:{number}"), choice, level)
        yield make_case(f"{name}-random-{number}", problem)


@dataclass(frozen=True)
class Selection:
    """The keywords of `validate` that say which cases to play."""

    choice: Choice
    hard: bool = False
    seed: int = 0
    stored: Sequence[Fixture] | None = None
    fuzz: float | None = None
    ids: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        seed = json_integer(self.seed) if self.stored is None else None
        filters = {"hard": self.hard, "ids": list(self.ids), "flags": list(self.flags)}
        return {"fuzz": self.fuzz, "seed": seed, **filters, **self.choice.to_json()}

    def cases(self, heading: str) -> Iterator[Fixture]:
        if self.fuzz:
            found = self._fuzzed(self.fuzz)
        elif self.stored is not None:
            found = iter(track(self.stored, heading))
        else:
            names = [name for name in suite.ids() if self._wants(name, suite.is_hard(name))]
            names = [n for n in names if self.choice.allows(Traits.of(next(suite.drafts(n, 0))))]
            found = (suite.case(name, self.seed) for name in track(names, heading))
        return (
            case
            for case in found
            if self._wants(case.id, bool(case.hazards))
            and self.choice.allows(Traits.of(case.problem))
            and (not self.flags or any(catches(case, FAULTS[flag]) for flag in self.flags))
        )

    def _wants(self, name: str, is_hard: bool) -> bool:
        is_named = any(fnmatchcase(name, pattern) for pattern in self.ids or ["*"])
        return is_named and (self.hard or not is_hard)

    def _fuzzed(self, seconds: float) -> Iterator[Fixture]:
        began, fresh = monotonic(), fresh_cases(self.seed, self.choice)
        yield next(fresh)
        for percent in track(range(1, 101), "Fuzzing"):
            while monotonic() < began + seconds * percent / 100:
                yield next(fresh)


def cases(*, model: str | None = None, transfer: str | None = None) -> "SearchStrategy[Fixture]":
    """Small on-line cases for `assert_conforms`, none of them hard; any model or transfer."""
    with needing_extra("testing", "exactdepth2.testing.cases"):
        from hypothesis import strategies
    choice = Choice.read(words(model, "model", ONLINE) or ONLINE, transfer, None, None)

    @strategies.composite
    def case(draw: "DrawFn") -> Fixture:
        _, problem = draw_chosen(_Drawing(draw), choice)
        return make_case(f"drawn-{problem.fingerprint()}", problem)

    return case().filter(lambda case: not case.hazards)


@shows_settings()
def sequences(
    inputs: int, *, max_trials: int = 10, **settings: Unpack[Options]
) -> "SearchStrategy[list[tuple[list[Fraction], Fraction]]]":
    """Lists of examples (x, y) that ``Learner(inputs, **settings)`` accepts."""
    with needing_extra("testing", "exactdepth2.testing.sequences"):
        from hypothesis import strategies
    resolved = resolve(inputs, settings)
    if resolved.rule.transfer.name not in TRANSFERS:
        raise InputError(f"labels can be drawn only for {', '.join(TRANSFERS)}")

    @strategies.composite
    def example(draw: "DrawFn") -> tuple[list[Fraction], Fraction]:
        x, y = draw_example(_Drawing(draw), resolved)
        return list(map(fraction, x)), fraction(y)

    return strategies.lists(example(), min_size=1, max_size=max_trials)


class _Drawing(Dice):
    """Hypothesis throws these, so that it can make a failure smaller."""

    def __init__(self, draw: "DrawFn") -> None:
        self._draw = draw

    def between(self, least: int, most: int) -> int:
        from hypothesis.strategies import integers

        return self._draw(integers(least, most))
