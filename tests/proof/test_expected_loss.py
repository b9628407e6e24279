from fractions import Fraction
from itertools import product
from math import prod

import mpmath
import pytest
from flint import fmpq

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.engine.batch import Batch
from exactdepth2.learn.engine.nodes import Nodes, TrainingCells
from exactdepth2.learn.learners import BatchLearner
from exactdepth2.proof import expected_loss, witnesses
from exactdepth2.proof.expected_loss import Situation, Term, batch_terms, check_batch, conversion
from exactdepth2.proof.searches.fit import Fit

XS, YS = [["1/2", 0], [1, "1/3"], [-1, 2]], [0, 1, 1]


def verdicts(report):
    return report.claims["theorem-4.2"].verdict, report.claims["conversion"].verdict


# With N = d = m = 2 and U = 4 there are at most 8 nodes, and (b/a, overhead) is as documented.
@pytest.mark.parametrize(
    ("options", "multiple", "coefficient", "argument"),
    [
        ({"transfer": "logistic"}, "4/3", "16/3", 16),
        ({"transfer": "identity"}, "3/2", "32", 16),
        ({"transfer": "threshold"}, "16", "32/3", 16),
        ({"transfer": "tanh"}, "4/3", "64/3", 16),
        ({"transfer": "logistic", "rate": "1/2"}, "2", "8/3", 16),
        ({"transfer": "threshold", "monotone": True}, "8", "16/3", 8),
        ({"transfer": "logistic", "profile": "printed"}, "4/3", "24", 4),
        ({"transfer": "identity", "profile": "printed"}, "3/2", "36", 4),
        ({"transfer": "threshold", "profile": "printed"}, "16", "48", 4),
        ({"transfer": "threshold", "profile": "printed", "delta": "1/3"}, "48", "432", 4),
        ({"transfer": "logistic", "profile": "printed", "rate": "1/2"}, "2", "8/3", 16),
        ({"transfer": "logistic", "fan_in": 1}, "4/3", "16/3", 24),  # 6 nodes on each input
    ],
)
def test_the_bound_is_the_stated_one_and_holds(options, multiple, coefficient, argument):
    report = check_batch([*XS, XS[0]], [*YS, 1], 2, masses=[1, 2, "1/2", 1], **options)
    assert verdicts(report) == ("holds", "holds")
    assert 0 < report.best_loss.lower.lower <= report.best_loss.upper.upper
    with mpmath.workdps(60):
        logarithm = Fraction(str(mpmath.log(argument)))
    best = report.best_loss.lower.lower
    assert Fraction(multiple) * best + Fraction(coefficient) * logarithm in report.bound


def test_the_expected_loss_averages_the_public_learner():
    chances, expected = [Fraction(1, 6), Fraction(2, 6), Fraction(3, 6)], 0
    for *sample, query in product(range(3), repeat=3):
        rows = [XS[i] for i in sample], [YS[i] for i in sample]
        found = BatchLearner(*rows, transfer="identity", digits=50).query(XS[query])
        mean = sum((p.midpoint - YS[query]) ** 2 for p in found.by_tau) / 3
        expected += prod(chances[i] for i in (*sample, query)) * mean
    assert expected in check_batch(XS, YS, 2, masses=[1, 2, 3], transfer="identity").expected_loss


@pytest.mark.parametrize("transfer", ["identity", "threshold"])
def test_the_printed_bound_fails_with_one_input_and_one_example(transfer):
    ys = [0, 4 if transfer == "identity" else 1]
    printed = check_batch([[0], [1]], ys, 1, transfer=transfer, profile="printed")
    assert verdicts(printed) == ("fails", "holds")
    assert printed.expected_loss.lower > printed.bound.upper
    assert verdicts(check_batch([[0], [1]], ys, 1, transfer=transfer)) == ("holds", "holds")


def test_the_printed_logistic_bound_fails_there_too():
    report = check_batch([[0], [1]], ["1/2", "3/4"], 1, profile="printed")
    assert verdicts(report) == ("fails", "holds")


NOTHING_FOUND = Fit([], fmpq(0))


def test_a_wide_bracket_leaves_the_theorem_undecided(monkeypatch):
    monkeypatch.setattr(witnesses, "fit", lambda *_: NOTHING_FOUND)
    report = check_batch([[0], [1]], [0, 1], 1, transfer="threshold", profile="printed")
    assert verdicts(report) == ("undecided", "holds")


@pytest.mark.parametrize("options", [{"rate": 5}, {"transfer": "threshold", "norm": 1}])
def test_no_bound_is_claimed_without_constants(options):
    report = check_batch(XS, YS, 1, **options)
    assert (verdicts(report), report.bound) == (("not-applicable", "holds"), None)


def test_the_conversion_fails_if_tau_is_never_zero(monkeypatch):
    def from_one(*arguments):
        terms = (term for term in batch_terms(*arguments) if term.situation.learnt)
        return [term._replace(coefficient=term.coefficient * 3 / 2) for term in terms]

    monkeypatch.setattr(expected_loss, "batch_terms", from_one)
    claim = check_batch(XS, YS, 2).claims["conversion"]
    assert (claim.verdict, "coefficients" in claim.note) == ("fails", True)


def test_the_conversion_fails_if_the_nodes_come_from_other_patterns(monkeypatch):
    def nodes(batch, query):
        patterns = [*(x for x, _ in batch.examples), tuple(value + 7 for value in query)]
        return Nodes(TrainingCells(batch.settings, patterns), query)

    monkeypatch.setattr(Batch, "nodes", nodes)
    claim = check_batch(XS, YS, 2).claims["conversion"]
    assert (claim.verdict, "different losses" in claim.note) == ("fails", True)


@pytest.mark.parametrize(("rows", "m"), [(3, 12), (3, 10**30), (1, 10**6)])
def test_a_large_enumeration_is_refused(rows, m):
    with pytest.raises(LimitError, match="smaller m"):
        check_batch(XS[:rows], YS[:rows], m)


@pytest.mark.parametrize(
    ("m", "masses", "message"),
    [(0, None, "at least 1"), (1, [1, 1], "2 for 3"), (1, [1, 0, 1], r"masses\[1\].*positive")],
)
def test_bad_input_is_named(m, masses, message):
    with pytest.raises(InputError, match=message):
        check_batch(XS, YS, m, masses=masses)


def test_the_least_loss_weighs_each_row_by_its_mass():
    report = check_batch([[0], [0]], [0, 1], 1, masses=[1, 3], transfer="identity")
    assert report.best_loss.upper == Fraction(1, 4) * Fraction(3, 4)  # the label's variance


def test_a_failure_shows_the_bound_at_the_witness(monkeypatch):
    """The bound is 16·L_opt, and the empty network errs on 1/100 of the mass."""
    monkeypatch.setattr(witnesses, "fit", lambda *_: NOTHING_FOUND)
    monkeypatch.setattr(expected_loss, "expectation", lambda terms: fmpq(1))
    options = {"transfer": "threshold", "profile": "printed"}
    report = check_batch([[0], [1]], [0, 1], 1, masses=[99, 1], **options)
    assert (verdicts(report)[0], report.bound) == ("fails", Fraction(16, 100))


@pytest.mark.parametrize(
    ("coefficient", "loss", "verdict"),
    [(2, 2, "holds"), (1, 2, "fails"), (3, 2, "fails"), (2, 1, "fails"), (2, 3, "fails")],
)
def test_one_term_that_differs_either_way_fails_the_conversion(coefficient, loss, verdict, balls):
    def terms(*pairs):
        return [
            Term(Situation((), row, frozenset()), fmpq(c, 9), fmpq(L, 9))
            for row, (c, L) in enumerate(pairs)
        ]

    claim = conversion(terms((1, 1), (2, 2)), terms((1, 1), (coefficient, loss)), 6)
    assert (claim.verdict, claim.relation) == (verdict, "=")


@pytest.mark.parametrize(("rows", "m", "nodes"), [(3, 1, 4), (2, 2, 4), (1, 3, 2)])
def test_the_limit_on_an_enumeration_counts_the_documented_steps(monkeypatch, rows, m, nodes):
    steps = rows ** (m + 1) * (m + 1) * (nodes + m + 1)
    monkeypatch.setattr(limits, "ENUMERATION", steps)
    assert verdicts(check_batch(XS[:rows], YS[:rows], m)) == ("holds", "holds")
    monkeypatch.setattr(limits, "ENUMERATION", steps - 1)
    with pytest.raises(LimitError, match="smaller m"):
        check_batch(XS[:rows], YS[:rows], m)
