"""A learner's settings: what users may give, and the checked result with its defaults filled in."""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import TypeAlias, TypedDict

from flint import fmpq

from exactdepth2 import limits
from exactdepth2.arithmetic.numbers import Number, brief, integer, rational, text
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.geometry.cells import read_box, read_max_blocks, require_room
from exactdepth2.learning.rules import Constants, Rule, Winnow, exponentiated_gradient, winnow
from exactdepth2.learning.transfers import TRANSFERS, Transfer

PROFILES = ("corrected", "printed")
TRANSFER_NAMES = (*TRANSFERS, "threshold")

Pattern: TypeAlias = tuple[fmpq, ...]


class Options(TypedDict, total=False):
    """The keyword arguments of every learner; docs/settings.md describes them."""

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


@dataclass(frozen=True)
class Settings:
    """Build one with `resolve`."""

    rule: Rule
    profile: str
    neuron: bool
    N: int
    d: int
    P: int
    C: int
    U: fmpq
    delta: fmpq
    max_blocks: int
    digits: int

    @property
    def rate(self) -> fmpq:
        return self.rule.rate

    @property
    def constants(self) -> Constants | None:
        return self.rule.constants

    @property
    def transfer(self) -> str:
        return "threshold" if isinstance(self.rule, Winnow) else self.rule.transfer.name

    @property
    def monotone(self) -> bool:
        return self.rule.signs == 1

    @property
    def projections(self) -> list[tuple[int, ...]]:
        return list(combinations(range(self.N), self.d))

    @property
    def box_volume(self) -> int:
        return int((2 * self.C + 1) ** (self.d + 1))

    @property
    def whole_volume(self) -> int:
        """The volume of all boxes together."""
        return comb(self.N, self.d) * self.box_volume

    def to_json(self) -> dict[str, object]:
        """The settings under the names of the protocol's `start`."""
        return {
            "model": "neuron" if self.neuron else "depth2",
            "transfer": self.transfer,
            "profile": self.profile,
            "monotone": self.monotone,
            "N": self.N,
            "d": None if self.neuron else self.d,
            "P": None if self.neuron else text(self.P),
            "C": None if self.neuron else text(self.C),
            "U": text(self.U),
            "delta": text(self.delta) if isinstance(self.rule, Winnow) else None,
            "rate": text(self.rate),
        }


def resolve(inputs: Number, options: Options, default_range: int | None = None) -> Settings:
    """Check `options` for patterns of `inputs` numbers, and fill in the defaults."""
    for name in options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise InputError(f"there is no setting {shown(name)}; the settings are {known}")
    N = integer(inputs, "the number of inputs", least=1)
    neuron = _switch(options.get("neuron"), "neuron")
    d = min(N, integer(options.get("fan_in", 2), "the fan-in d", least=1))
    given_range = options.get("range")
    if given_range is None and default_range is None and not neuron:
        raise InputError("give range=P, the largest size that an input may have")
    P = integer((default_range or 1) if given_range is None else given_range, "the range P", 1)
    max_blocks = read_max_blocks(options.get("max_blocks"), 1 if neuron else d)
    if neuron:
        d, C = 1, 0
    else:
        _require_projections(N, d)
        C = read_box(options.get("box"), d, P)
    require_room(comb(N, d), max_blocks)
    U = _positive(options.get("norm", 4), "the norm U")
    delta = _positive(options.get("delta", 1), "the separation delta")
    if delta > 1:
        raise InputError(f"the separation delta must be at most 1, not {brief(delta)}")
    profile = _choice(options.get("profile", "corrected"), "profile", PROFILES)
    rule = _rule(options, profile == "printed", U, delta)
    digits = read_digits(options.get("digits", 30))
    return Settings(rule, profile, neuron, N, d, P, C, U, delta, max_blocks, digits)


def read_digits(value: object) -> int:
    digits = integer(value, "digits", least=0)
    if digits > limits.DIGITS:
        raise LimitError(
            f"{brief(digits)} digits is past the limit; ask for {limits.DIGITS:,} or fewer"
        )
    return digits


def _require_projections(N: int, d: int) -> None:
    if comb(N, d) > limits.PROJECTIONS:
        raise LimitError(
            f"{brief(N)} inputs at d = {d} make {brief(comb(N, d))} projections, past the limit "
            f"of {limits.PROJECTIONS:,}; use a smaller d or fewer columns"
        )


def _rule(options: Options, printed: bool, U: fmpq, delta: fmpq) -> Rule:
    given_rate = options.get("rate")
    rate = None if given_rate is None else _positive(given_rate, "the rate")
    monotone = _switch(options.get("monotone"), "monotone")
    transfer = options.get("transfer", "logistic")
    if not isinstance(transfer, Transfer):
        name = _choice(transfer, "transfer", TRANSFER_NAMES)
        if name == "threshold":
            return winnow(printed, monotone, U, delta, rate)
        transfer = TRANSFERS[name]
    if monotone:
        raise InputError("monotone is a variant of Winnow; use it with the threshold transfer")
    return exponentiated_gradient(transfer, printed, U, rate)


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
