"""Weighted Majority over the strongly separated neurons, on tiny cases and in exact arithmetic.

A function is the tuple of its outputs on the binary patterns, in the order of `product`.
"""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, comb, floor

import pytest
from flint import arb, fmpq

from exactdepth2 import cells

BETA = Fraction(1, 128)
HALF = Fraction(1, 2)


def vectors(length, norm):
    """Every integer vector with an L₁ norm of at most `norm`."""
    if length == 0:
        return [()]
    firsts = range(-norm, norm + 1)
    return [(first, *rest) for first in firsts for rest in vectors(length - 1, norm - abs(first))]


def sums(u):
    found = [0]
    for weight in u:
        found = [z + step for z in found for step in (0, weight)]
    return found


def function(u):
    return tuple(int(z >= 1) for z in sums(u))


@cache
def separated(K, U, delta):
    """Every vector on a grid that meets Definition 3.1.

    For K ≤ 3 no function of the class is missed. Its least norm is reached at a vertex, which
    solves equations in 0s and 1s with right sides 0 or 1 ± δ. Their determinant is ±1 or ±2.
    """
    p, q = delta.as_integer_ratio()
    step = Fraction(2 if p * q % 2 else 1, 2 * q)  # half the greatest common divisor of 1 ± δ
    grid = ([step * entry for entry in vector] for vector in vectors(K, floor(U / step)))
    return [u for u in grid if all(abs(z - 1) >= delta for z in sums(u))]


def rounded(u, delta, to_integer=lambda x: ceil(x - HALF)):
    kept = [weight if abs(weight) >= 2 * delta else 0 for weight in u]
    step = 2 * delta / max(1, sum(map(bool, kept)))
    return tuple(step * to_integer(weight / step) for weight in kept)


@cache
def listed(K, U, delta):
    """The vectors that the proof counts, and that the learner votes over."""
    nu, found = U / (2 * delta), [(0,) * K]
    for n in range(1, min(K, floor(nu)) + 1):
        sizes = (v for v in vectors(K, floor(n * (nu + HALF))) if sum(map(bool, v)) == n)
        found += [tuple(2 * delta / n * entry for entry in vector) for vector in sizes]
    return found


def real(number):
    return arb(fmpq(*Fraction(number).as_integer_ratio()))


CLASSES = [
    (K, Fraction(U), Fraction(delta))
    for K, U, delta in [
        (1, 2, 1),
        (2, 2, "1/4"),
        (3, 4, 1),
        (3, 8, 1),
        (3, 3, "1/2"),
        (3, 2, "1/3"),
    ]
]
each_class = pytest.mark.parametrize(("K", "U", "delta"), CLASSES, ids=str)


@each_class
def test_rounding_keeps_each_function_and_lands_in_the_list(K, U, delta):
    assert all(function(rounded(u, delta)) == function(u) for u in separated(K, U, delta))
    assert {rounded(u, delta) for u in separated(K, U, delta)} <= set(listed(K, U, delta))


def test_rounding_needs_its_ties_to_go_down():
    u, delta = [Fraction(3, 4)], Fraction(1, 4)
    assert u in separated(1, Fraction(2), delta)
    assert function(rounded(u, delta, lambda x: floor(x + HALF))) != function(u)


def test_rounding_needs_strong_separation():
    """These weights are separated on the patterns 00 and 11, but not on 01."""
    assert function([1, 1])[-1] == 1
    assert function(rounded([1, 1], Fraction(1)))[-1] == 0


def test_a_small_separation_gives_every_threshold_function_that_is_0_at_0():
    """The cells of the cube's corners count those by another method."""
    corners = list(product((0, 1), repeat=3))
    expected = {tuple(map(int, label)) for label in cells(corners) if label[0] == "0"}
    assert set(map(function, separated(3, Fraction(4), Fraction(1, 5)))) == expected


@each_class
def test_the_class_is_within_its_count(K, U, delta):
    nu, in_class = U / (2 * delta), set(map(function, separated(K, U, delta)))
    count = sum(comb(K, n) * 2**n * comb(floor(n * (nu + HALF)), n) for n in range(floor(nu) + 1))
    assert 1 < len(in_class) <= len(listed(K, U, delta)) == count
    assert arb(count).log() < real(nu) * arb(2 * K).log() + real(2 * nu + HALF)


def play(voters, comparators, trials):
    """After each trial, Weighted Majority's mistakes and the fewest of any comparator.

    A trial is the index of a pattern, and a label, or None for the opposite of the prediction.
    """
    weights, losses = dict.fromkeys(voters, Fraction(1)), dict.fromkeys(comparators, 0)
    mistakes = 0
    for x, label in trials:
        prediction = int(2 * sum(w for f, w in weights.items() if f[x]) >= sum(weights.values()))
        y = 1 - prediction if label is None else label
        mistakes += y != prediction
        weights = {f: w if f[x] == y else w * BETA for f, w in weights.items()}
        losses = {f: loss + (f[x] != y) for f, loss in losses.items()}
        yield mistakes, min(losses.values())


def assert_bounds(K, U, delta, voters, comparators):
    """On labels of each comparator with none, some or all of them chosen to force a mistake."""
    draw = random.Random(0)
    for target, forced in product(sorted(comparators)[:: 1 + len(comparators) // 6], (0, 1, 4)):
        patterns = draw.choices(range(len(target)), k=30)
        trials = [(x, None if draw.randrange(4) < forced else target[x]) for x in patterns]
        for mistakes, best in play(voters, comparators, trials):
            assert BETA**best <= len(voters) * ((1 + BETA) / 2) ** mistakes
            assert mistakes < real(4 * U / delta) * (best + arb(2 * K).log())


@each_class
def test_the_learner_meets_its_bound_on_one_neuron(K, U, delta):
    voters, in_class = (set(map(function, us(K, U, delta))) for us in (listed, separated))
    assert_bounds(K, U, delta, voters, in_class)


def test_the_learner_meets_its_bound_at_depth_two():
    """N = d = P = δ = 1 and U = 4. The comparators have up to two nodes, of weight ±2 or ±4."""
    nodes, U, delta = list(cells([[-1], [0], [1]])), Fraction(4), Fraction(1)

    def network(u):
        zs = (sum(w for w, node in zip(u, nodes, strict=True) if node[x] == "1") for x in range(3))
        return tuple(int(z >= 1) for z in zs)

    comparators = {network([2 * entry for entry in v]) for v in vectors(len(nodes), 2)}
    voters = set(map(network, listed(len(nodes), U, delta)))
    assert len(comparators) == 8
    assert_bounds(len(nodes), U, delta, voters, comparators)
