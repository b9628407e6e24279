"""The paper's figures write a ledger on which the claims come out as on the engine's."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import check
from exactdepth2.learn.examples import read_examples
from exactdepth2.learn.networks import network_from_json
from exactdepth2.precision import ZERO, decide
from exactdepth2.proof import by_the_paper
from exactdepth2.proof.judge import Evidence
from exactdepth2.proof.report import report_on
from tests.sequences import PRINTED_RULES, RULES, comparators, runs


def printed(claim):
    return list(map(str, vars(claim).values()))


def assert_same_claims(xs, ys, network, options):
    resolved, examples = read_examples(xs, ys, options)
    u = network_from_json(network, resolved)

    def ask(attempt):
        ledger = by_the_paper.ledger(resolved, examples, u)
        return report_on(resolved, ledger, Evidence(u, u, ZERO), resolved.rule.constants, 30, False)

    flat, engine = decide(ask), check(xs, ys, against=network, **options)
    assert flat.smallest_block == engine.smallest_block
    # These rest on searches, which the figures do not make.
    for name in flat.claims.keys() - {"theorem-3.2", "volume-bound", "neuron-bound", "lemma-3.4"}:
        # As text, because a rational of Winnow's may be known exactly to one side only.
        assert printed(flat.claims[name]) == printed(engine.claims[name])
        for ours, theirs in zip(flat.ledger, engine.ledger, strict=True):
            assert str(ours[f"{name}.left"]) == str(theirs[f"{name}.left"])


@pytest.mark.parametrize("rule", RULES | PRINTED_RULES)
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data())
def test_same_claims(rule, data):
    xs, ys, options = data.draw(runs((RULES | PRINTED_RULES)[rule], data.draw(st.booleans())))
    assert_same_claims(xs, ys, data.draw(comparators(len(xs[0]), options)), options)


@pytest.mark.parametrize(
    ("xs", "ys"),
    [([[1, 0], [0, 1], [1, 1]], [1, -1, 0]), ([[1, 0], [0, 0], [0, 1]], [Fraction(1, 3), 0, 0])],
    ids=["symmetry", "idle"],
)
def test_same_ties(xs, ys):
    assert_same_claims(xs, ys, {"weights": [0, 0]}, {"transfer": "identity", "neuron": True})
