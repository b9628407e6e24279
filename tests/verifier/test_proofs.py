"""The verifier's own arguments, against brute force."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest
from exactdepth2.verifier import best_loss
from exactdepth2.verifier.cells import TinyBlocks
from exactdepth2.verifier.statements import rounded
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.errors import LimitError
from exactdepth2.paper import figure3, section4
from exactdepth2.paper.intervals import Interval, Undecided
from exactdepth2.paper.lemmas import least_volume
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.theorems import Parameters
from exactdepth2.proof.duality import priced_bound


@pytest.mark.parametrize("seed", range(30))
def test_branching_finds_the_fewest_mistakes_that_avoid_every_conflict(seed):
    random = Random(seed)
    labels = [{0: random.randint(0, 3), 1: random.randint(0, 3)} for _ in range(6)]
    conflicts = [
        {t: random.randint(0, 1) for t in random.sample(range(6), random.randint(2, 3))}
        for _ in range(10)
    ]
    fewest = min(
        (
            sum(row[1 - output] for row, output in zip(labels, outputs, strict=True))
            for outputs in product((0, 1), repeat=6)
            if not any(all(outputs[t] == side for t, side in c.items()) for c in conflicts)
        ),
        default=None,
    )
    assert best_loss._forces(99 if fewest is None else fewest, labels, conflicts)
    assert fewest is None or not best_loss._forces(fewest + 1, labels, conflicts)


def test_branching_gives_up_at_its_limit(monkeypatch):
    monkeypatch.setattr(best_loss, "MOST_BRANCHES", 1)
    with pytest.raises(LimitError):
        best_loss._forces(2, [{1: 1}] * 3, [{0: 1, 1: 1}, {1: 1, 2: 1}, {0: 1, 2: 1}])


@given(st.lists(st.fractions(-1, 1, max_denominator=6), min_size=3, max_size=3), st.integers(1, 5))
def test_no_prices_prove_more_mistakes_than_a_neuron_makes(prices, U):
    patterns, labels = [(1, 0), (0, 1), (1, 1)], [{1: 2}, {1: 1, 0: 1}, {0: 3}]

    def sums(u):
        return [u[0] * x[0] + u[1] * x[1] for x in patterns]

    def largest_score(g):
        return max(abs(g[0] + g[2]), abs(g[1] + g[2]))

    fewest = min(
        sum(row.get(int(z < 1), 0) for row, z in zip(labels, sums(u), strict=True))
        for u in product(range(-U, U + 1), repeat=2)
        if sum(map(abs, u)) <= U and 1 not in sums(u)
    )
    assert priced_bound(U, 1, labels, prices, largest_score) <= fewest


@pytest.mark.parametrize("C", [0, 1, 2])
def test_only_a_block_without_an_integer_point_is_exempted_and_every_tiny_one_is(C):
    patterns, P = [(-9, -10), (9, 10), (10, 11), (1, 1), (0, 1)], 11
    nodes = [Gate((0, 1), c) for c in product(range(-C, C + 1), repeat=3)]
    with_a_point = {tuple(map(node, patterns)) for node in nodes}
    tiny, exempted = set(), set()
    prover = TinyBlocks(Parameters(None, "corrected", False, 2, 2, P, C))
    for B in section4.polyhedra(figure3.boxes(2, 2, C), patterns):
        tiny |= {B.outputs} if B.vol < least_volume(2, P) else set()
        try:
            exempted |= set() if prover.has_integer_point(B, patterns) else {B.outputs}
        except LimitError:
            assert B.vol >= least_volume(2, P)
    assert exempted
    assert not exempted & with_a_point
    assert tiny or C, "at C = 0 these nearly collinear points make a sliver"


@pytest.mark.parametrize(
    ("x", "places", "text"),
    [("1/8", 2, "0.12"), ("3/8", 2, "0.38"), ("-1/1000", 2, "0.00"), ("-5/2", 0, "-2")],
)
def test_rounding_is_to_nearest_and_then_to_even(x, places, text):
    assert rounded(Fraction(x), places) == text


def test_an_interval_is_rounded_only_if_all_of_it_rounds_alike():
    third = Interval(Fraction(1, 3))
    assert rounded(-2 * third, 3) == "-0.667"
    for x, places in [(third * 3 / 2, 0), (third, 60), ((third * 10**12).exp(), 0)]:
        with pytest.raises(Undecided):
            rounded(x, places)
