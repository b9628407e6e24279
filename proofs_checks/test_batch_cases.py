"""The printed Theorem 4.2 for every N, d and m that the symbolic proofs leave, one at a time.

Logarithms are Arb's enclosures, whose comparisons are true only when they are certain. All else is
rational.
"""

from collections import Counter
from functools import cache
from math import comb, factorial

import pytest
from flint import arb, fmpq, fmpq_poly

from proofs_checks.square_loss import group_overheads, group_sizes, pair_overhead, t
from proofs_checks.symbolic.formulas import LARGE_FAN_IN, LARGE_NM


def cases(nm_below):
    """Every (d, N, m) with 1 < Nm < nm_below and d ≤ N, for d below LARGE_FAN_IN."""
    return [
        (d, N, m)
        for d in range(1, LARGE_FAN_IN)
        for N in range(d, nm_below)
        for m in range(1, (nm_below - 1) // N + 1)
        if N * m > 1
    ]


def nodes(d, N, m):
    return 2 * comb(N, d) * sum(comb(m, i) for i in range(d + 1))


def printed(d, N, m):
    """The overhead of 4.2(b), over U²."""
    return 3 * (d + 1) * arb(N * m).log() / (2 * m)


def is_positive(polynomial, depth=12):
    """Whether halving [0, 1] at most `depth` times proves it positive there.

    Put t = 1/(1+s) and clear the denominator. If every coefficient is then positive, so is the
    polynomial.
    """
    if not (polynomial(0) > 0 and polynomial(1) > 0):
        return False
    if all(c > 0 for c in fmpq_poly(polynomial.coeffs()[::-1])(1 + t).coeffs()):
        return True
    return depth > 0 and all(is_positive(polynomial((i + t) / 2), depth - 1) for i in (0, 1))


def are_below(overheads, bound):
    floor = fmpq(int((bound * 10**4).lower().floor().unique_fmpz()), 10**4)
    assert floor < bound
    return all(is_positive(floor - overhead) for overhead in overheads)


def centred_meets(d, N, m, bound):
    return (
        3 * (arb(nodes(d, N, m)).log().sqrt() + arb(fmpq(1, 2)).sqrt()) ** 2 / (2 * (m + 1)) < bound
    )


def groups_meet(d, N, m, bound):
    """With about four ranks to a group, and a shrink of some tenths."""
    return d == 1 and any(
        are_below(group_overheads(N, group_sizes(m, groups), fmpq(tenths, 10)), bound)
        for groups in (max(1, (m + 1) // 4), max(1, (m + 2) // 4))
        for tenths in (7, 8, 6, 5, 4)
        if tenths**2 < 50 * (min(group_sizes(m, groups)) - 1)
    )


def pair_meets(d, N, m, bound):
    return (d, N, m) == (1, 1, 2) and are_below([pair_overhead()], bound)


LEARNERS = {"centred": centred_meets, "groups": groups_meet, "pair": pair_meets}


def learner_for(case, scale=1):
    bound = scale * printed(*case)
    return next((name for name, meets in LEARNERS.items() if meets(*case, bound)), None)


@cache
def learners():
    return {case: learner_for(case) for case in cases(LARGE_NM)}


def test_some_learner_meets_the_printed_4_2_b_in_every_case():
    assert [case for case, learner in learners().items() if learner is None] == []


def test_the_cases_are_divided_as_the_docs_say():
    largest_m = {1: 68, 2: 27, 3: 13, 4: 1}
    small = {(1, N, m) for N, most in largest_m.items() for m in range(1, most + 1) if N * m > 1}
    assert {case for case, learner in learners().items() if learner != "centred"} == small
    assert Counter(learners().values()) == {"centred": 45_690, "groups": 107, "pair": 1}


@pytest.mark.parametrize("case", [(1, 1, 2), (1, 1, 5), (1, 2, 26)], ids=str)
def test_the_closest_cases_have_no_certificate_for_97_percent_of_the_bound(case):
    assert learner_for(case, scale=fmpq(97, 100)) is None


def test_r_is_at_most_s_but_for_one_case_where_it_is_at_most_2_s():
    """R ≤ S is (2K)^m ≤ (Nm)^((d+1)(m+1)). From Nm = 8 on it is proved in symbols."""

    def exceeding(multiple):
        return [
            (d, N, m)
            for d, N, m in [*cases(8), (7, 7, 1)]
            if (2 * nodes(d, N, m)) ** m > (N * m) ** (multiple * (d + 1) * (m + 1))
        ]

    assert exceeding(1) == [(1, 1, 2)]
    assert exceeding(2) == []


def test_the_count_that_the_symbolic_proofs_use():
    """K ≤ 4·(Nm)^d/d!, and the 4 cannot be lowered."""
    shares = (fmpq(nodes(d, N, m) * factorial(d), (N * m) ** d) for d, N, m in cases(100))
    assert max(shares) == 4


@pytest.mark.parametrize(
    ("polynomial", "positive"),
    [
        ((3 * t - 1) ** 2 + fmpq(1, 10**4), True),
        ((3 * t - 1) ** 2, False),
        ((3 * t - 1) ** 2 - fmpq(1, 10**30), False),
        (t, False),
        (1 - t, False),
        (2 - t, True),
    ],
    ids=str,
)
def test_only_a_positive_polynomial_has_a_certificate(polynomial, positive):
    assert is_positive(polynomial) == positive
