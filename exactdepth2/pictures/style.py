"""What the pictures share: their look, users' text, and axes for numbers of any size."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import ceil, floor, inf, isfinite, log10
from typing import NamedTuple

import matplotlib.style
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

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


def plain(name: str) -> str:
    """A user's text, short and with control characters spelt out; XML forbids most of them."""
    spelt = name if name.isprintable() else repr(name)
    return spelt if len(spelt) <= 50 else f"{spelt[:20]}…{spelt[-29:]}"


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
