"""What the pictures share: their look, users' text, and axes for numbers of any size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import accumulate
from math import ceil, floor, inf, isfinite, log10
from typing import NamedTuple

import matplotlib.style
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from exactdepth2.rationals import rational, significant

BEYOND_FLOATS = "10³⁰⁸+"
BLUE, ORANGE, RED, GREY = "#0072b2", "#e69f00", "#cc1111", "#777777"

_SETTINGS = {
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@contextmanager
def styled() -> Iterator[None]:
    """Set a user's matplotlibrc aside: with `text.usetex`, it would hand names to TeX."""
    with matplotlib.style.context(["default", _SETTINGS]):
        yield


def plain(name: str, most: int = 50) -> str:
    """A user's text, short and with control characters spelt out; XML forbids most of them."""
    spelt = name if name.isprintable() else repr(name)
    return spelt if len(spelt) <= most else f"{spelt[:20]}…{spelt[21 - most :]}"


def exponent(value: fmpq) -> float:
    """log₁₀ of a rational ≥ 0, which may be far outside the range of floats."""
    return log10(int(value.p)) - log10(int(value.q)) if value else -inf


def power(exponent: float) -> str:
    """Ten to this power, to three figures.

    >>> power(0), power(0.5), power(-400), power(400.5), power(8.99999)
    ('1', '3.16', '10⁻⁴⁰⁰', '3.16×10⁴⁰⁰', '10⁹')
    """
    figures, carry = f"{10 ** (exponent % 1):.2e}".split("e")
    whole = floor(exponent) + int(carry)
    if -2 <= whole <= 3:
        return f"{float(figures) * 10**whole:g}"
    factor = "" if figures == "1.00" else f"{float(figures):g}×"
    return f"{factor}10{str(whole).translate(_SUPERSCRIPTS)}"


def whole_ticks(low: float, high: float, most: int) -> list[float]:
    ticks = MaxNLocator(most, integer=True, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [tick for tick in ticks if low <= tick <= high]


def count_trials(axes: Axes, trials: int) -> None:
    margin = max(0.5, trials / 25)
    axes.set_xlim(1 - margin, trials + margin)
    axes.set_xticks(whole_ticks(1, trials, 5) if trials > 1 else [1])


def floats(values: Iterable[Fraction]) -> list[float]:
    return [float(significant(value, 17)) for value in values]  # a huge one becomes infinite


def totals(losses: Iterable[Fraction]) -> list[float]:
    return floats(accumulate(losses))


def unit_for(values: Iterable[Fraction | fmpq]) -> tuple[Fraction, str]:
    """A power of ten that keeps an axis's numbers short and within floats, and words for it."""
    largest = max((abs(rational(value)) for value in values), default=fmpq(0))
    size = floor(exponent(largest)) if largest else 0
    if -2 <= size <= 3:
        return Fraction(1), ""
    return Fraction(10) ** size, f", in units of {power(size)}"


def draw_by_trial(axes: Axes, curves: Mapping[str, Sequence[float]]) -> None:
    """The learner's curve comes first, then its rival's, and then any bound."""
    looks = [(BLUE, "-"), (ORANGE, "--"), ("black", ":")]
    for (name, values), (colour, dashes) in zip(curves.items(), looks, strict=False):
        trials, marker = range(1, len(values) + 1), "o" if len(values) <= 20 else ""
        axes.plot(trials, values, dashes, color=colour, marker=marker, ms=4, label=name)
    count_trials(axes, max(map(len, curves.values())))
    axes.set_xlabel("trial")


def draw_losses(axes: Axes, curves: Mapping[str, Sequence[float]]) -> None:
    """Totals by trial, with the last of each in the legend."""
    values = [value for curve in curves.values() for value in curve]
    unit, words = unit_for(map(Fraction, filter(isfinite, values)))
    scaled = {last_of(name, c): [value / float(unit) for value in c] for name, c in curves.items()}
    draw_by_trial(axes, scaled)
    top = axes.get_ylim()[1]
    axes.set_ylim(-top / 30, top * 1.15)  # with room for the legend
    axes.legend(loc="upper left")
    if inf in values:
        words += f" ({BEYOND_FLOATS} is left out)"
    axes.set(title=f"Total loss so far{words}", gid="losses")


def last_of(name: str, curve: Sequence[float]) -> str:
    return f"{name}: {curve[-1]:.4g}".replace("inf", BEYOND_FLOATS)


class LogAxis(NamedTuple):
    """Heights for sizes from 10^low to 10^high, with a place below for 0 and one above for ∞.

    Sizes come as exponents. Matplotlib's own logarithmic scales take floats, which are too small.
    """

    low: int
    high: int

    @classmethod
    def over(cls, exponents: Iterable[float]) -> "LogAxis":
        finite = list(filter(isfinite, exponents)) or [0]
        low = floor(min(finite))
        return cls(low, max(low + 1, ceil(max(finite))))

    def height(self, exponent: float) -> float:
        gap = 0.3
        if isfinite(exponent):
            return gap + (exponent - self.low) / (self.high - self.low)
        return 0 if exponent < 0 else 1 + 2 * gap

    def label(self, axes: Axes, heights: Iterable[float], beyond: str, most: int = 4) -> None:
        """Mark the axis for these `heights`. Negative ones mirror it; `beyond` names ∞."""
        heights, top = set(heights), self.height(inf)
        signs = [sign for sign in (1, -1) if any(sign * height > 0 for height in heights)]
        powers = whole_ticks(self.low, self.high, max(2, most // max(1, len(signs))))
        ticks = {0.0: "0"}
        for sign in signs:
            minus = "−" if sign < 0 else ""
            ticks |= {sign * self.height(tick): minus + power(tick) for tick in powers}
            if sign * top in heights:
                ticks[sign * top] = minus + beyond
        axes.set_yticks(list(ticks), list(ticks.values()))
        ends = [*heights, *ticks] if signs else [-1, 1]
        margin = (max(ends) - min(ends)) / 14
        axes.set_ylim(min(ends) - margin, max(ends) + margin)
        axes.grid(axis="y", color="#eeeeee")
        axes.axhline(0, color=GREY, linewidth=0.6, zorder=1.6)
        axes.set_axisbelow(True)
