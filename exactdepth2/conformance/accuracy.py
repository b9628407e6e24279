"""How close to the exact answers a client claims to come."""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from exactdepth2.conformance.problems import DIGITS
from exactdepth2.errors import InputError, shown
from exactdepth2.rationals import Number, brief, integer, json_integer, rational, text

TIGHTEST = fmpq(1, 10**9)
"""The usual tolerance: well below the rounding of single precision."""
LOOSEST = fmpq(1, 10**4)
"""Agreement within a tolerance above this would show too little about code in doubles."""
_LOOSEST_APPROXIMATE = fmpq(1, 20)


class FloatFormat(NamedTuple):
    """What a floating-point format can be expected to do."""

    noise: fmpq
    """The relative error allowed to one trial: 128 roundings."""
    largest_exponent: int
    """W⁺/W⁻ is up to e to twice this. Doubles end at e^709, and singles at e^88."""
    largest_volume: int
    """The first weights are 1 over the boxes' volume, and need room to shrink."""
    largest_coordinate: int
    """Where every cell must be found, however thin."""


PRECISIONS = {
    "double": FloatFormat(fmpq(1, 2**46), 300, 10**200, 10**4),
    "single": FloatFormat(fmpq(1, 2**17), 40, 10**30, 10**2),
}


@dataclass(frozen=True)
class Accuracy:
    """The keywords `tolerance`, `precision` and `samples`."""

    tolerance: fmpq | None = None
    precision: str = "double"
    samples: int | None = None

    @classmethod
    def read(cls, tolerance: Number | None, precision: str, samples: Number | None) -> "Accuracy":
        most = None if tolerance is None else rational(tolerance, "the tolerance")
        if most is not None and most < fmpq(1, 10**DIGITS):
            raise InputError(f"the tolerance must be at least 1e-{DIGITS}, the last place compared")
        if precision not in PRECISIONS:
            raise InputError(f"the precision must be double or single, not {shown(precision)}")
        return cls(most, precision, None if samples is None else integer(samples, "samples", 1))

    def to_json(self) -> dict[str, object]:
        return {
            "tolerance": self.tolerance and text(self.tolerance),
            "precision": self.precision,
            "samples": self.samples and json_integer(self.samples),
        }

    def flags(self) -> list[str]:
        """For a command that is to be copied."""
        given = {name: v for name, v in self.to_json().items() if v not in (None, "double")}
        return [word for name, value in given.items() for word in (f"--{name}", str(value))]

    def __str__(self) -> str:
        if self.samples is None:
            return f"{self.precision} precision"
        return f"{brief(self.samples)} samples{' in single precision' if self.is_single else ''}"

    @property
    def is_single(self) -> bool:
        return self.precision == "single"

    @property
    def is_approximate(self) -> bool:
        """Whether tolerances must be derived again, because a fixture's own is for doubles."""
        return self.is_single or self.samples is not None

    @property
    def loosest(self) -> fmpq:
        return _LOOSEST_APPROXIMATE if self.is_approximate else LOOSEST

    @property
    def rounding(self) -> fmpq:
        """The error allowed to one step of arithmetic on numbers of size 1."""
        return max(self.tolerance or TIGHTEST, PRECISIONS[self.precision].noise)


DOUBLES = Accuracy()
