"""A few of the bugs of `benchmarks.planted_bugs`, each on one case."""

import pytest

from benchmarks.planted_bugs import BUGS, CASES, Bug, planted, sound_reports, verdicts_on


@pytest.fixture(scope="module")
def sound():
    return sound_reports({"logistic": CASES["logistic"]})


@pytest.mark.parametrize(
    "name",
    ["2*b in (1)", "b too large", "a lower bound above the upper", "a pyramid over 3, not 6"],
)
def test_a_report_that_a_bug_changed_is_rejected(name, sound):
    (bug,) = (bug for bug in BUGS if bug.name == name)
    assert verdicts_on(bug, sound) == {"rejected": 1}


def test_every_bug_can_still_be_planted():
    assert len({str(planted(bug)) for bug in BUGS}) == len(BUGS) >= 30


def test_a_plant_that_does_not_apply_is_an_error():
    with pytest.raises(LookupError, match="0 times"):
        planted(Bug("bounds", "stale", ("paper/theorems.py", "no such text", "")))
