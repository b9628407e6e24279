"""If only the patterns that occur must be separated, the printed bounds for thresholds are false.

Let T be a prime that is 3 modulo 4. Pattern i has T inputs: x_ij is 0 if i + j is a non-zero square
modulo T, and 1 otherwise. Write s_ij = 2x_ij − 1. By Paley's construction of Hadamard matrices,
each row of s sums to 1, and any two rows have the product −1.

Given any labels yᵢ in {0, 1}, put u_j = 4/(T+1)·Σᵢ yᵢs_ij. Then u·xᵢ = 2yᵢ, so u is right on every
pattern, with weak separation δ = 1. Its L₁ norm is at most 2√T
(`test_norm_of_the_hadamard_comparator` in symbolic/). So L_opt = 0 whenever U² ≥ 4T, whatever the
labels are. For depth two, take d = P = 1 and N = T, with one node that copies each input.

- On-line, show each pattern once and contradict each prediction. Any deterministic learner makes T
  mistakes.
- In the batch model, draw m = T examples uniformly from the patterns, with labels fixed by coin
  tosses. The query is new with chance (1 − 1/T)^T, and then any learner errs half of the time. So
  some labelling costs at least that much.

The three counterexamples are far too large to play, so each rests on four finite facts: T is prime,
T is 3 modulo 4, U² ≥ 4T, and the forced loss passes the bound. Small members of the same family are
played in full.
"""

import random
from fractions import Fraction
from itertools import product
from math import isqrt

import pytest
from flint import arb, ctx, fmpq

from exactdepth2 import Learner, check, check_batch

WINNOWS = {"corrected": {}, "printed": {"profile": "printed"}, "monotone": {"monotone": True}}
each_winnow = pytest.mark.parametrize("variant", WINNOWS.values(), ids=list(WINNOWS))


def patterns(T):
    squares = {i * i % T for i in range(1, T)}
    return [[int((i + j) % T not in squares) for j in range(T)] for i in range(T)]


def comparator(xs, ys):
    signed = (
        sum(y * (2 * x - 1) for x, y in zip(c, ys, strict=True)) for c in zip(*xs, strict=True)
    )
    return [Fraction(4 * total, len(xs) + 1) for total in signed]


def sums(xs, u):
    return [sum(weight for weight, bit in zip(u, x, strict=True) if bit) for x in xs]


def least_norm(T):
    """The least integer U with U² ≥ 4T."""
    return isqrt(4 * T - 1) + 1


def unseen(T):
    """The chance that T draws miss the query, halved."""
    return (1 - arb(1) / T) ** T / 2


CLAIMS = {
    "3.5": (31_307, 354, arb, lambda T, U: 8 * U * arb(2 * T).log()),
    "3.2(c)": (5_481_583, 4_683, arb, lambda T, U: 64 * U * arb(16 * T).log()),
    "4.2(c)": (36_734_843, 12_122, unseen, lambda T, U: 16 * U * arb(T * T).log() / T),
}
"""T, U, the loss that is forced, and the printed bound at d = P = δ = 1 and k = N = m = T."""
FIGURES = {
    "3.5": ("31307.00", "31278.72"),
    "3.2(c)": ("5481583.00", "5481580.59"),
    "4.2(c)": ("0.18393972", "0.18393958"),
}


def has_the_family(T):
    return T % 4 == 3 and all(T % divisor for divisor in range(2, isqrt(T) + 1))


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_forced_loss_passes_the_printed_bound(claim):
    T, U, forced, bound = CLAIMS[claim]
    assert has_the_family(T)
    assert 4 * T <= U * U
    with ctx.workprec(200):
        assert forced(T) > bound(T, U)
        for value, figure in zip((forced(T), bound(T, U)), FIGURES[claim], strict=True):
            whole, places = figure.split(".")
            assert abs(value * 10 ** len(places) - int(whole + places)) < fmpq(1, 2)


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_member_before_is_no_counterexample(claim):
    T, _, forced, bound = CLAIMS[claim]
    before = next(filter(has_the_family, range(T - 1, 0, -1)))
    with ctx.workprec(200):
        assert forced(before) < bound(before, least_norm(before))


@pytest.mark.parametrize("T", [3, 7, 11, 19, 43])
def test_a_neuron_of_small_norm_has_any_labels(T):
    """All labellings up to T = 7, and a sample above."""
    xs, draw = patterns(T), random.Random(T)
    sample = (draw.choices((0, 1), k=T) for _ in range(20))
    for ys in product((0, 1), repeat=T) if T <= 7 else sample:
        u = comparator(xs, ys)
        assert sums(xs, u) == [2 * y for y in ys]
        assert sum(map(abs, u)) ** 2 <= 4 * T


@pytest.mark.parametrize("T", [5, 13, 15, 27])
def test_the_construction_needs_its_prime(T):
    xs, ys = patterns(T), [1] + [0] * (T - 1)
    assert not has_the_family(T)
    assert sums(xs, comparator(xs, ys)) != [2 * y for y in ys]


@pytest.mark.parametrize("neuron", [True, False], ids=["neuron", "depth2"])
@pytest.mark.parametrize("T", [7, 11, 19])
@each_winnow
def test_winnow_errs_on_every_trial_and_the_comparator_on_none(variant, T, neuron):
    xs, ys = patterns(T), []
    model = {"neuron": True} if neuron else {"fan_in": 1, "range": 1}
    options = {"transfer": "threshold", "norm": least_norm(T), **model}
    learner = Learner(T, **options, **variant)
    for x in xs:
        ys.append(0 if learner.predict(x) else 1)
        learner.update(x, ys[-1])
    assert learner.total_loss == T

    u = comparator(xs, ys)
    nodes = [{"inputs": [j], "weights": [0, 1], "output": weight} for j, weight in enumerate(u)]
    # The comparator may have negative weights, so `check` runs the corrected Winnow to judge it.
    report = check(xs, ys, against={"weights": u} if neuron else {"nodes": nodes}, **options)
    assert report.comparator_loss == 0
    assert report.claims["1"].verdict == "holds"  # so the premises on norm and separation are met


def test_the_comparator_is_not_strongly_separated():
    xs = patterns(7)
    u = comparator(xs, [1, 0, 0, 0, 0, 0, 0])
    assert 1 in sums(product((0, 1), repeat=7), u)


@each_winnow
def test_the_batch_learner_errs_on_half_of_the_unseen_queries(variant):
    T, losses = 3, []
    for ys in product((0, 1), repeat=T):
        options = {"transfer": "threshold", "fan_in": 1, "norm": least_norm(T), **variant}
        losses.append(check_batch(patterns(T), ys, T, **options).expected_loss.lower)
    assert sum(losses) / len(losses) >= (1 - Fraction(1, T)) ** T / 2
