"""The claims on every trial of generated runs, both by `paper/` and as `check` has them."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import check
from exactdepth2.paper import inequalities, lemmas
from exactdepth2.paper.intervals import DIGITS
from tests.by_the_paper import agrees, rows_of, rule_of
from tests.sequences import PRINTED_RULES, RULES, comparators, runs

NEURON = {"1", "1-all", "2", "neuron-bound", "weights"}
REDUCTION = {"5", "lemma-3.3", "lemma-3.4", "lemma-3.5", "volumes"}
DEPTH_TWO = REDUCTION | {"1", "1-all", "2", "3-4", "6", "7-8", "theorem-3.2", "weights"}
FIGURES = ["prediction", "loss", "comparator_loss"]
FIGURES += ["D_before", "D_split", "D_after", "f_before", "f_after"]
FEWER = settings(max_examples=settings().max_examples // 3)


@pytest.fixture(autouse=True, scope="module")
def _room_for_large_volumes():
    before = DIGITS.set(70)
    yield
    DIGITS.reset(before)


def holding(report):
    """The claims that hold. Each must count just the trials for which the ledger has its sides."""
    for name, claim in report.claims.items():
        assert claim.checked == sum(row[f"{name}.left"] is not None for row in report.ledger)
    return {name for name, claim in report.claims.items() if claim.verdict == "holds"}


def expected(options, report):
    claims = set(NEURON if options.get("neuron") else DEPTH_TWO)
    if options.get("monotone"):
        claims.remove("weights")
    if options.get("box") == 0:
        claims.remove("theorem-3.2")
    if not options.get("neuron"):
        paper = lemmas.paper_box(options["fan_in"], options["range"])
        claims |= {"volume-bound"} if options["box"] in (None, paper) else set()
    if options["transfer"] == "threshold" and report.total_loss == 0:  # Winnow has cut nothing
        claims -= {"lemma-3.4", "lemma-3.5", "volumes"}
    return claims


def has_integer_point(B, xs, C):
    """By brute force, so it is only for the small boxes that can have so small a block."""
    return any(
        tuple(int(c + sum(w * x[i] for w, i in zip(ws, B.projection, strict=True)) > 0) for x in xs)
        == B.outputs
        for c, *ws in product(range(-C, C + 1), repeat=len(B.projection) + 1)
    )


@pytest.mark.parametrize("neuron", [False, True], ids=["depth2", "neuron"])
@pytest.mark.parametrize("rule", RULES | PRINTED_RULES)
@FEWER
@given(data=st.data())
def test_each_trial_meets_the_inequalities_and_is_the_engines_row(rule, neuron, data):
    xs, ys, options = data.draw(runs((RULES | PRINTED_RULES)[rule], neuron))
    comparator = data.draw(comparators(len(xs[0]), options))
    outputs = comparator["weights"] if neuron else [node["output"] for node in comparator["nodes"]]
    assert (len(xs) >= 4, len(set(xs)) >= 2, any(outputs)) == (True, True, True)
    report, ab = check(xs, ys, against=comparator, **options), rule_of(options).constants
    kept = []
    for x, (t, blocks), row in zip(
        xs, rows_of(xs, ys, comparator, options), report.ledger, strict=True
    ):
        claims = {"1": inequalities.inequality_1(t, *ab), "2": inequalities.inequality_2(t, *ab)}
        if not neuron:
            claims["3-4"] = inequalities.inequality_3_4(t, *ab)
            claims["5"] = inequalities.inequality_5(t)
            claims["6"] = inequalities.inequality_6(t, *ab)
            claims["7-8"] = inequalities.inequality_7_8(t, *ab)
            kept += [x] * (len(blocks[0].outputs) - len(kept))
            for B in blocks:
                volume, _, least = lemmas.lemma_3_4(B.vol, options["fan_in"], options["range"])
                assert volume >= least or not has_integer_point(B, kept, options["box"])
        for name, (left, relation, right) in claims.items():
            assert agrees(row[f"{name}.left"], left), name
            assert agrees(row[f"{name}.right"], right), name
            # `agrees` has shown the intervals to be narrow. Only a tie leaves them overlapping.
            is_false = left < right if relation == "≥" else left > right
            assert not is_false or (
                rule in PRINTED_RULES and report.claims[name].verdict == "fails"
            )
        assert [name for name in FIGURES if not agrees(row[name], getattr(t, name))] == []
        assert (row["blocks"], row["smallest_volume"]) == (len(blocks), min(B.vol for B in blocks))
    if rule in RULES:
        assert holding(report) == expected(options, report)


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_every_claim_holds_against_the_best_fit(rule, data):
    xs, ys, options = data.draw(runs(RULES[rule], data.draw(st.booleans())))
    report = check(xs, ys, **options)
    assert holding(report) == expected(options, report)


@pytest.mark.parametrize("rule", PRINTED_RULES)
@given(data=st.data())
def test_the_reduction_holds_for_the_printed_rules_and_one_for_all_covers_one(rule, data):
    xs, ys, options = data.draw(runs(PRINTED_RULES[rule]))
    report = check(xs, ys, against=data.draw(comparators(len(xs[0]), options)), **options)
    assert holding(report) >= REDUCTION & expected(options, report)
    one, for_all = report.claims["1"], report.claims["1-all"]
    assert for_all.least_slack.lower <= one.least_slack.upper
    if for_all.verdict == "fails":
        replayed = check(xs, ys, against=for_all.counterexample, **options).claims["1"]
        # Winnow's worst comparator is separated on its own trial, and perhaps not on the others.
        assert replayed.first_failure == for_all.first_failure or "within δ" in replayed.note
