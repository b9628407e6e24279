import pytest
from flint import arb, fmpq

from exactdepth2.arithmetic.reals import Undecided
from exactdepth2.claims.verdicts import Tally

ZERO, UNCLEAR = fmpq(0), arb(0, 1)


def tally_of(relation, *lefts):
    tally = Tally(relation)
    for trial, left in enumerate(lefts, 1):
        tally.observe(trial, left, ZERO)
    return tally


@pytest.mark.parametrize("left", [fmpq(1, 10**90), fmpq(-1, 10**90)], ids=["over", "under"])
def test_an_equation_fails_on_either_side(left):
    claim = tally_of("=", ZERO, left).claim(2, 6)
    assert (claim.verdict, claim.first_failure, claim.least_slack) == ("fails", 2, None)


def test_a_trial_seen_many_times_keeps_its_least_slack():
    tally = Tally("≥")
    for left in (3, 1, 2):
        tally.observe(1, fmpq(left), ZERO)
    assert tally.claim(1, 6).least_slack == 1


def test_an_open_trial_asks_for_more_bits_and_at_last_is_undecided_with_no_slack():
    tally = tally_of("≥", UNCLEAR, fmpq(5))
    with pytest.raises(Undecided):
        tally.claim(2, 6)
    claim = tally.claim(2, 6, last_try=True)
    assert (claim.verdict, claim.least_slack) == ("undecided", None)


def test_an_open_trial_matters_only_before_the_first_failure():
    assert tally_of("≥", fmpq(-5), UNCLEAR).claim(2, 6).first_failure == 1
    with pytest.raises(Undecided):
        tally_of("≥", UNCLEAR, fmpq(-5)).claim(2, 6)
