"""The paper's figures write a ledger on which the claims come out as on the engine's."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import check
from exactdepth2.learn.flat_learner import FlatLearner
from exactdepth2.learn.recorders import FlatRecorder
from exactdepth2.proof.case import read_case
from exactdepth2.proof.check import check_case
from tests.sequences import PRINTED_RULES, RULES, comparators, runs


def printed(claim):
    return list(map(str, vars(claim).values()))


class Figures:
    """The paper's own figures, with its own polyhedra, as the source of a check."""

    def __init__(self, settings):
        self.settings = settings

    def has_block(self):
        return None

    def recorder(self, u, is_exact):
        return FlatRecorder(FlatLearner(self.settings), self.settings, u)


def assert_same_claims(xs, ys, network, options):
    case = read_case(xs, ys, against=network, **options)
    flat = check_case(case, source=Figures(case.settings))
    engine = check(xs, ys, against=network, **options)
    assert flat.smallest_block == engine.smallest_block
    for name in flat.claims.keys() - {"lemma-3.4"}:  # the figures look for no integer points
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
