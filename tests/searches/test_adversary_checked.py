"""The adversary brings `check` near to failing, so a bound that is cut a little must fail."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import log

import pytest

from exactdepth2 import check
from exactdepth2.paper import theorems
from exactdepth2.proof.adversary import adversary

CASES = {
    ("identity", 1, 1): "0.61",
    ("logistic", 1, 1): "0.60",
    ("identity", 1, 2): "0.38",
    ("threshold", 2, 1): "0.45",
    ("threshold", 2, 2): "0.29",
    ("threshold", 4, 1): "0.34",
}
"""For a transfer, U and d at P = 1000, a part of the overhead that the adversary must pass."""
each_case = pytest.mark.parametrize("case", CASES, ids=str)


@cache
def found(case):
    transfer, U, d = case
    return adversary(transfer=transfer, norm=U, fan_in=d, digits=6)


def used(case):
    return found(case).report.overhead_used


def replayed(case, **more):
    (transfer, U, d), run = case, found(case)
    more |= {"against": run.report.comparator, "range": 1000, "digits": 6, "ledger": False}
    return check(run.xs, run.ys, transfer=transfer, norm=U, fan_in=d, **more).claims


@each_case
def test_much_of_the_overhead_is_used_and_every_claim_holds(case):
    assert {claim.verdict for claim in found(case).report.claims.values()} == {"holds"}
    assert used(case).lower > Fraction(CASES[case])


@each_case
@pytest.mark.parametrize(("percent", "verdict"), [(99, "fails"), (101, "holds")])
def test_the_theorem_fails_once_its_overhead_is_cut_below_what_is_used(case, percent, verdict):
    part = used(case).midpoint * percent / 100
    cut = [Fraction(found(case).report.settings[name]) / part for name in "ab"]
    assert replayed(case, constants=cut)["theorem-3.2"].verdict == verdict


def test_a_theorem_with_half_its_logarithm_would_be_noticed(monkeypatch):
    case, ln = ("identity", 1, 1), theorems.ln
    found(case)
    monkeypatch.setattr(theorems, "ln", lambda x: ln(x) / 2)
    claims = replayed(case)
    assert [name for name, claim in claims.items() if claim.verdict != "holds"] == ["theorem-3.2"]


def test_the_identity_comes_near_three_quarters_of_what_its_smallest_block_allows():
    """docs/proofs.md's ceiling, at U = 1. Quadratics that agree on a 3×3 grid are equal."""
    for e, g in product(map(Fraction, range(3)), repeat=2):
        excess, progress = e**2 - 3 * (e - g) ** 2 / 2, e * g / 3 - e**2 / 36
        assert Fraction(3, 4) * 6 * progress - excess == 3 * (e - 2 * g) ** 2 / 8
    ceiling = 3 / 4 * log(16 * 1000 * 999) / (2 * log(16_000))
    assert 0.96 * ceiling < float(used(("identity", 1, 1))) < ceiling


def test_the_part_used_by_hand():
    """The first prediction is 0, and the best network predicts U = 1."""
    one_trial = check([[0]], [3], transfer="identity", norm=1)
    assert float(one_trial.overhead_used) == pytest.approx((9 - 6) / (12 * log(16)))
