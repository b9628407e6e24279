import pytest
from flint import arb, fmpq

from exactdepth2.paper.inequalities import Inequality
from exactdepth2.paper.reals import Undecided
from exactdepth2.proof.verdicts import Tally, claim_of, tally_of

ZERO, UNCLEAR = fmpq(0), arb(0, 1)
pytestmark = pytest.mark.usefixtures("balls")


def against_zero(relation, *lefts):
    return tally_of({t: Inequality(left, relation, ZERO) for t, left in enumerate(lefts, 1)})


@pytest.mark.parametrize("left", [fmpq(1, 10**90), fmpq(-1, 10**90)], ids=["over", "under"])
def test_an_equation_fails_on_either_side(left):
    claim = claim_of(against_zero("=", ZERO, left), 6)
    assert (claim.verdict, claim.first_failure, claim.least_slack) == ("fails", 2, None)


def test_a_trial_with_many_cases_counts_once_and_keeps_the_worst():
    tally = Tally()
    tally.observe(1, *(Inequality(fmpq(left), "≥", ZERO) for left in (3, 1, 2)))
    assert (claim_of(tally, 6).least_slack, claim_of(tally, 6).checked) == (1, 1)
    assert tally.sides[1].left == 1


def test_an_open_trial_asks_for_more_bits_and_at_last_is_undecided_with_no_slack():
    tally = against_zero("≥", UNCLEAR, fmpq(5))
    with pytest.raises(Undecided):
        claim_of(tally, 6)
    claim = claim_of(tally, 6, is_last=True)
    assert (claim.verdict, claim.least_slack) == ("undecided", None)


def test_an_open_trial_matters_only_before_the_first_failure():
    assert claim_of(against_zero("≥", fmpq(-5), UNCLEAR), 6).first_failure == 1
    with pytest.raises(Undecided):
        claim_of(against_zero("≥", UNCLEAR, fmpq(-5)), 6)
