"""A learner's settings: what users may give, and the checked result with its defaults filled in."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any, TypedDict, TypeVar

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.geometry.cells import require_room
from exactdepth2.learn import rules
from exactdepth2.learn.transfers import Transfer, in_the_papers_form
from exactdepth2.paper import constants
from exactdepth2.paper.algorithm import Constants, LearningRule
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.theorems import Parameters
from exactdepth2.paper.transfers import IDENTITY, LOGISTIC, THRESHOLD, TRANSFERS
from exactdepth2.rationals import Number, brief, integer, rational, sequence, text

PROFILES = ("corrected", "printed")
NOT_FOR_BATCH = ("range", "box", "neuron", "rule", "prior")
_LETTERS = {"d": "fan_in", "P": "range", "C": "box", "U": "norm"}
"""The paper's letters, which the protocol and the JSON output use too."""
_SYMBOLS = _LETTERS | dict.fromkeys(("eta", "η", "alpha", "α"), "rate") | {"δ": "delta"}
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Options(TypedDict, total=False):
    """The keyword arguments of every learner; docs/commands.md describes them."""

    transfer: str | Transfer
    profile: str
    fan_in: Number
    norm: Number
    range: Number | None
    box: Number | None
    delta: Number
    rate: Number | None
    monotone: bool
    neuron: bool
    max_blocks: int | None
    digits: int
    rule: rules.Rule | type[rules.Rule] | None
    prior: Callable[[Any], Any] | None


DEFAULTS = Options(
    transfer="logistic",
    profile="corrected",
    fan_in=2,
    norm=4,
    delta=1,
    monotone=False,
    neuron=False,
    digits=30,
)
"""The others are None, and follow from these or from the table."""


def shows_settings(without: Collection[str] = ()) -> Callable[[_Function], _Function]:
    """Have `help` and `inspect.signature` list the keywords that a last `**settings` stands for."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        settings = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=DEFAULTS.get(name))
            for name in Options.__annotations__
            if name not in without and name not in signature.parameters
        ]
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *settings])
        return function

    return decorate


@dataclass(frozen=True)
class Settings(Parameters):
    """Build one with `resolve`."""

    max_blocks: int
    digits: int
    prior: Callable[[Any], Any] | None = None

    @property
    def is_own(self) -> bool:
        """Whether the learner has a rule or a prior of the user's, and so runs on flat blocks."""
        return isinstance(self.rule, rules.OwnRule) or self.prior is not None

    @property
    def projections(self) -> list[tuple[int, ...]]:
        return list(combinations(range(self.N), self.d))

    def to_json(self) -> dict[str, object]:
        """The settings under the names of the protocol's `start`."""
        own = {"rule": self.rule.name} if isinstance(self.rule, rules.OwnRule) else {}
        own |= {"prior": getattr(self.prior, "__name__", "own")} if self.prior else {}
        return {
            "model": "neuron" if self.neuron else "lookahead" if self.lookahead else "depth2",
            "transfer": self.rule.transfer.name,
            "profile": self.profile,
            "monotone": self.rule.is_monotone,
            "N": self.N,
            "d": None if self.neuron else self.d,
            "P": None if self.neuron or self.lookahead else text(self.P),
            "C": None if self.neuron or self.lookahead else text(self.C),
            "U": text(self.U),
            "delta": None if self.rule.delta is None else text(self.rule.delta),
            "rate": text(self.rule.rate),
            **own,
        }

    def summary(self, with_range: bool = False) -> str:
        """The main settings, for a `repr`."""
        words = [self.rule.transfer.name, self.profile, f"N = {self.N}"]
        words += ["one neuron" if self.neuron else f"d = {self.d}", f"U = {brief(self.U)}"]
        if with_range and not self.neuron:
            words.append(f"P = {brief(self.P)}")
        if isinstance(self.rule, rules.OwnRule):
            words.append(f"rule = {self.rule.name}")
        return ", ".join(words)

    def to_json_with(self, constants: Constants | None) -> dict[str, object]:
        a, b = map(text, constants) if constants else (None, None)
        return self.to_json() | {"a": a, "b": b}

    def to_batch_json(self) -> dict[str, object]:
        """The batch model has no P and no C."""
        return self.to_json() | {"P": None, "C": None}


def resolve(inputs: Number, options: Options, default_range: int | None = None) -> Settings:
    """Check `options` for patterns of `inputs` numbers, and fill in the defaults."""
    if name := next((name for name in options if name not in Options.__annotations__), None):
        known = f"the settings are {', '.join(Options.__annotations__)}"
        hint = f"the paper's {name} is {_SYMBOLS[name]}=" if name in _SYMBOLS else known
        raise InputError(f"there is no setting {shown(name)}; {hint}")
    options = DEFAULTS | options
    N = integer(inputs, "the number of inputs", least=1)
    neuron = _switch(options.get("neuron"), "neuron")
    d = min(N, integer(options["fan_in"], "the fan-in d", least=1))
    given_range = options.get("range")
    if given_range is None and default_range is None and not neuron:
        raise InputError("give range=P, the largest size that an input may have")
    P = integer((default_range or 1) if given_range is None else given_range, "the range P", 1)
    if neuron:
        d, C = 1, 0
    else:
        require_fan_in(d)
        _require_projections(N, d, any(options.get(own) is not None for own in ("rule", "prior")))
        C = read_box(options.get("box"), d, P)
    max_blocks = block_limit(options.get("max_blocks"), N, d)
    require_room(comb(N, d), max_blocks)
    U = _positive(options["norm"], "the norm U")
    delta = _positive(options["delta"], "the separation delta")
    if delta > 1:
        raise InputError(f"the separation delta must be at most 1, not {brief(delta)}")
    profile = _choice(options["profile"], "profile", PROFILES)
    rule = _rule(options, neuron, profile == "printed", U, delta)
    if options.get("rule") is not None:
        rule = rules.OwnRule(options["rule"], rule, delta)
    if (prior := options.get("prior")) is not None and (neuron or not callable(prior)):
        raise InputError("a prior is a function of a block, and a single neuron has no blocks")
    digits = read_digits(options["digits"])
    return Settings(rule, profile, neuron, N, d, P, C, max_blocks, digits, prior)


def resolve_batch(inputs: int, options: Options) -> Settings:
    for name in NOT_FOR_BATCH:
        if options.get(name) is not None and options.get(name) is not False:
            raise InputError(
                f"{name} does not apply to the batch model or to Lookahead Prediction, which take "
                "any rational inputs, give each cell one hidden node, and use the built-in rules; "
                "leave it out"
            )
    return resolve(inputs, options | Options(range=1, box=1))


def options_of(settings: Mapping[str, Any]) -> Options:
    """The keyword arguments that the protocol's settings stand for."""
    names = _LETTERS | {name: name for name in ("transfer", "profile", "monotone", "delta", "rate")}
    given: Any = {names[key]: settings[key] for key in names if settings.get(key) is not None}
    return Options(**given)  # type: ignore[typeddict-item]


def read_digits(value: object) -> int:
    digits = integer(value, "digits", least=0)
    if digits > limits.DIGITS:
        raise LimitError(
            f"{brief(digits)} digits is past the limit; ask for {limits.DIGITS:,} or fewer"
        )
    return digits


def require_fan_in(d: int) -> None:
    if d > limits.FAN_IN:
        raise LimitError(
            f"d = {brief(d)} is past the limit of {limits.FAN_IN}; use a smaller d or fewer columns"
        )


def read_box(given: Number | None, d: int, P: int) -> int:
    C = paper_box(d, P) if given is None else integer(given, "the box C", least=0)
    if C.bit_length() > 3 * limits.BOX_DIGITS and 10**limits.BOX_DIGITS <= C:
        raise LimitError(
            f"the box C is past the limit of {limits.BOX_DIGITS:,} digits",
            "give a smaller `range`, or a `box`",
        )
    return C


def block_limit(given: object, N: int, d: int) -> int:
    if given is None:
        return limits.default_max_blocks(d, comb(N, d))
    return integer(given, "max blocks", least=1)


def _require_projections(N: int, d: int, is_own: bool) -> None:
    most = limits.UNSHARED_PROJECTIONS if is_own else limits.PROJECTIONS
    if comb(N, d) > most:
        raise LimitError(
            f"{brief(N)} inputs at d = {d} make {brief(comb(N, d))} projections, past the limit "
            f"of {most:,}; use a smaller d or fewer columns"
        )


def _rule(options: Options, neuron: bool, printed: bool, U: fmpq, delta: fmpq) -> LearningRule:
    given_rate, given = options.get("rate"), options["transfer"]
    rate = None if given_rate is None else _positive(given_rate, "the rate")
    monotone = _switch(options.get("monotone"), "monotone")
    transfer = (
        in_the_papers_form(given)
        if isinstance(given, Transfer)
        else TRANSFERS[_choice(given, "transfer", tuple(TRANSFERS))]
    )
    if transfer is THRESHOLD:
        if rate is not None and rate <= 1:
            raise InputError("Winnow's rate is its factor α, which must be greater than 1")
        return constants.winnow(printed, monotone, U, delta, rate)
    if monotone:
        raise InputError("monotone is a variant of Winnow; use it with the threshold transfer")
    if printed and transfer not in (LOGISTIC, IDENTITY):
        raise InputError(f"the paper prints no rate for {transfer.name}; use the corrected profile")
    return constants.exponentiated_gradient(transfer, neuron, printed, U, rate)


def read_constants(pair: Iterable[Number]) -> Constants:
    values = [rational(value, "a constant") for value in sequence(pair, "constants")]
    if len(values) != 2 or min(values) <= 0:
        raise InputError("the constants must be two positive numbers, a and b, such as 1/16,1/12")
    return Constants(*values)


def _choice(value: object, name: str, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value.lower() not in choices:
        raise InputError(f"the {name} must be one of {', '.join(choices)}, not {shown(value)}")
    return value.lower()


def _switch(value: object, name: str) -> bool:
    if value not in (None, False, True):
        raise InputError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def _positive(value: object, name: str) -> fmpq:
    number = rational(value, name)
    if number <= 0:
        raise InputError(f"{name} must be positive, not {brief(number)}")
    return number
