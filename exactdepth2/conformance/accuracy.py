"""How close to the exact answers a client claims to come."""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

TIGHTEST = fmpq(1, 10**9)
"""The usual tolerance: well below the rounding of single precision."""
LOOSEST = fmpq(1, 10**4)
"""Agreement within a tolerance above this would show too little about code in doubles."""
_LOOSEST_APPROXIMATE = fmpq(1, 20)


class Precision(NamedTuple):
    """What a floating-point format can be expected to do."""

    noise: fmpq
    """The relative error allowed to one trial: 128 roundings."""
    largest_exponent: int
    """W⁺/W⁻ is up to e to twice this. Doubles end at e^709, and singles at e^88."""
    largest_volume: int
    """The first weights are 1 over the boxes' volume, and need room to shrink."""
    largest_coordinate: int
    """Where every cell must be found, however thin."""
    thinnest_share: fmpq


PRECISIONS = {
    "double": Precision(fmpq(1, 2**46), 300, 10**200, 10**4, fmpq(1, 10**8)),
    "single": Precision(fmpq(1, 2**17), 40, 10**30, 10**2, fmpq(1, 10**8)),
}


@dataclass(frozen=True)
class Accuracy:
    """The flags --tolerance, --precision and --samples."""

    tolerance: fmpq | None = None
    precision: str = "double"
    samples: int | None = None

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
