"""The rates and constants of docs/algorithm.md, at a U and a δ that no slip of algebra survives."""

from fractions import Fraction

import pytest

from exactdepth2.learn.settings import resolve
from exactdepth2.rationals import fraction

U, DELTA = Fraction(7), Fraction(3, 5)
PRINTED = {"profile": "printed"}
WINNOW = {"transfer": "threshold", "delta": DELTA}
MONOTONE = WINNOW | {"monotone": True}


def rule(options):
    return resolve(1, {"neuron": True, "norm": U} | options).rule


@pytest.mark.parametrize(
    ("options", "rate", "a", "b"),
    [
        ({}, 1 / U, 1 / U**2, 4 / (3 * U**2)),
        ({"transfer": "identity"}, 1 / (3 * U), 1 / (6 * U**2), 1 / (4 * U**2)),
        ({"transfer": "tanh"}, 1 / (4 * U), 1 / (4 * U**2), 1 / (3 * U**2)),
        ({"transfer": "arctan"}, 1 / (4 * U), 1 / (4 * U**2), 1 / (3 * U**2)),
        (PRINTED, 4 / U**2, 3 / U**2, 4 / U**2),
        (PRINTED | {"transfer": "identity"}, 4 / (3 * U), 2 / (3 * U**2), 1 / U**2),
        (PRINTED | {"rate": 3 / U}, 3 / U, 3 / U**2, 12 / U**2),
        (WINNOW, 1 + DELTA / U, DELTA**2 / (2 * U**2), 2 * DELTA / U),
        (WINNOW | PRINTED, 1 + DELTA / 2, DELTA**2 / 8, U * DELTA / 2),
        (MONOTONE, 1 + DELTA / 2, DELTA**2 / 4, U * DELTA / 2),
        (MONOTONE | PRINTED, 1 + DELTA / 2, DELTA**2 / 4, U * DELTA / 2),
    ],
)
def test_each_rule_has_its_rate_and_constants_whether_or_not_the_rate_is_given(options, rate, a, b):
    found = rule(options)
    assert [fraction(value) for value in (found.rate, *found.constants)] == [rate, a, b]
    assert rule(options | {"rate": rate}) == found


@pytest.mark.parametrize(
    ("options", "is_claimed"),
    [
        ({"rate": "0.571"}, True),
        ({"rate": 4 / U}, False),  # ηZU = 1
        (WINNOW | {"rate": 2}, False),
        (WINNOW | PRINTED | {"rate": 2}, False),
        (WINNOW | {"norm": 1 + DELTA}, True),
        (WINNOW | {"norm": "1.599"}, False),
        (WINNOW | PRINTED | {"norm": "1.599"}, True),
        (MONOTONE | PRINTED | {"norm": "1.599"}, False),
    ],
)
def test_constants_are_claimed_only_where_their_premises_hold(options, is_claimed):
    assert (rule(options).constants is not None) == is_claimed
