"""The corrected profile's claims hold on every trial of generated sequences."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import check
from tests.sequences import PRINTED_RULES, RULES, comparators, runs

NEURON = {"1", "1-all", "2", "neuron-bound", "weights"}
REDUCTION = {"5", "lemma-3.3", "lemma-3.4", "lemma-3.5", "volumes"}
DEPTH_TWO = REDUCTION | {"1", "1-all", "2", "3-4", "6", "7-8", "theorem-3.2", "weights"}


def holding(report, trials):
    held = {name for name, claim in report.claims.items() if claim.verdict == "holds"}
    assert all(report.claims[name].checked == trials for name in held)
    return held


def expected(options):
    claims = set(NEURON if options.get("neuron") else DEPTH_TWO)
    if options.get("monotone"):
        claims.remove("weights")
    if options.get("box") == 0:
        claims.remove("theorem-3.2")
    return claims


@pytest.mark.parametrize("neuron", [False, True], ids=["depth2", "neuron"])
@pytest.mark.parametrize("rule", RULES)
@given(data=st.data())
def test_every_claim_holds_against_any_comparator(rule, neuron, data):
    xs, ys, options = data.draw(runs(RULES[rule], neuron))
    report = check(xs, ys, against=data.draw(comparators(len(xs[0]), options)), **options)
    assert holding(report, len(xs)) == expected(options)


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_every_claim_holds_against_the_best_fit(rule, data):
    xs, ys, options = data.draw(runs(RULES[rule], data.draw(st.booleans())))
    assert holding(check(xs, ys, **options), len(xs)) == expected(options)


@pytest.mark.parametrize("rule", PRINTED_RULES)
@given(data=st.data())
def test_the_reduction_holds_for_the_printed_rules_and_one_for_all_covers_one(rule, data):
    xs, ys, options = data.draw(runs(PRINTED_RULES[rule]))
    report = check(xs, ys, against=data.draw(comparators(len(xs[0]), options)), **options)
    assert holding(report, len(xs)) >= REDUCTION
    one, for_all = report.claims["1"], report.claims["1-all"]
    assert for_all.least_slack.lower <= one.least_slack.upper
    if for_all.verdict == "fails":
        replayed = check(xs, ys, against=for_all.counterexample, **options).claims["1"]
        # Winnow's worst comparator is separated on its own trial, and perhaps not on the others.
        assert replayed.first_failure == for_all.first_failure or "within δ" in replayed.note
