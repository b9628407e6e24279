"""Section 3's distance D and function f, and inequalities (1) to (8), each as its two sides."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from .reals import Rational, Real, ln, total

Terms: TypeAlias = Sequence[tuple[Rational, Real, Rational]]
"""u±(B), w±(B) and vol(B), for each block and sign with u±(B) > 0. The others add 0·ln 0 = 0."""


def D(terms: Terms) -> Real:
    """Section 3.3's D(u, w × vol), for normalised weights."""
    return total(u * ln(u / (w * vol)) for u, w, vol in terms)


def D_unnormalised(terms: Terms, weight_sum: Real) -> Real:
    """Section 3.5's D. `weight_sum` is Σ [w⁺(B) + w⁻(B)]·vol(B), over all blocks."""
    return weight_sum - total(u for u, _, _ in terms) + D(terms)


def f(terms: Terms) -> Real:
    """f(u, vol), for both distances."""
    return -total(u * ln(vol) for u, _, vol in terms)


class Row(NamedTuple):
    """The quantities of the proof on trial t."""

    trial: int
    label: Rational
    prediction: Real
    loss: Real  # L(y_t, ŷ_t)
    comparator_loss: Real  # L(y_t, y*_t)
    total_loss: Real  # L_A, on the first t trials
    comparator_total_loss: Real  # L_u, likewise
    D_first: Real  # D(u, w_1 × vol_1)
    D_before: Real  # D(u, w_t × vol_t)
    D_split: Real  # D(u, w̃_t × vol_{t+1})
    D_after: Real  # D(u, w_{t+1} × vol_{t+1})
    f_first: Real  # f(u, vol_1)
    f_before: Real  # f(u, vol_t)
    f_after: Real  # f(u, vol_{t+1})
    # (1) and (2) are about one neuron. A depth-two run is one whose inputs are its final blocks.
    neuron_D_first: Real  # D(u, w_1)
    neuron_D_before: Real  # D(u, w_t)
    neuron_D_after: Real  # D(u, w_{t+1})


class Inequality(NamedTuple):
    left: Real
    relation: str
    right: Real


def required_progress(a: Rational, b: Rational, loss: Real, comparator_loss: Real) -> Real:
    return a * loss - b * comparator_loss


def inequality_1(t: Row, a: Rational, b: Rational) -> Inequality:
    progress = t.neuron_D_before - t.neuron_D_after
    return Inequality(progress, "≥", required_progress(a, b, t.loss, t.comparator_loss))


def inequality_2(t: Row, a: Rational, b: Rational) -> Inequality:
    progress = t.neuron_D_first - t.neuron_D_after
    return Inequality(progress, "≥", required_progress(a, b, t.total_loss, t.comparator_total_loss))


def inequality_3_4(t: Row, a: Rational, b: Rational) -> Inequality:
    return Inequality(
        t.D_split - t.D_after, "≥", required_progress(a, b, t.loss, t.comparator_loss)
    )


def inequality_5(t: Row) -> Inequality:
    return Inequality(t.D_before - t.D_split, "≥", t.f_before - t.f_after)


def inequality_6(t: Row, a: Rational, b: Rational) -> Inequality:
    losses = required_progress(a, b, t.total_loss, t.comparator_total_loss)
    return Inequality(t.D_first - t.D_after, "≥", t.f_first - t.f_after + losses)


def inequality_7_8(t: Row, a: Rational, b: Rational) -> Inequality:
    """The paper writes b/a as 4/3, and 1/a as U²/3."""
    line_7 = b / a * t.comparator_total_loss + (t.D_first - t.D_after) / a
    line_8 = (t.f_after - t.f_first) / a
    return Inequality(t.total_loss, "≤", line_7 + line_8)
