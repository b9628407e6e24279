"""A bound on the loss is claimed for every sequence, and so for every prefix of a table."""

from fractions import Fraction
from itertools import accumulate
from math import log
from random import Random

import pytest
from flint import fmpq

from exactdepth2 import check, check_batch
from exactdepth2.proof import witnesses
from exactdepth2.proof.searches.fit import fit
from exactdepth2.testing import audit


class Scripted:
    def __init__(self, predictions):
        self.coming = list(predictions)

    def predict(self, x):
        return self.coming[0]

    def update(self, x, y):
        del self.coming[0]


def claims_on(predictions, ys, **options):
    """Every pattern is (1), so a network is just one sum z in [−U, U]."""
    return audit(lambda _: Scripted(predictions), [[1]] * len(ys), ys, **options).claims


@pytest.fixture
def fitted(monkeypatch):
    """The lengths of the sequences that are fitted."""
    lengths = []

    def counting(settings, examples, *others):
        lengths.append(len(examples))
        return fit(settings, examples, *others)

    monkeypatch.setattr(witnesses, "fit", counting)
    return lengths


def change_lower_bounds(monkeypatch, lower):
    def changed(settings, examples, *others):
        found = fit(settings, examples, *others)
        return found._replace(lower=lower(len(examples), found.lower))

    monkeypatch.setattr(witnesses, "fit", changed)


@pytest.mark.parametrize("later", [0, 300])
def test_later_rows_do_not_excuse_a_client_that_always_says_a_half(later, fitted):
    """t·ln 2 ≤ 4/3·t·ln(1 + e⁻⁴) + 16·ln 2 first fails at t = 17."""
    ys = [1] * 300 + [0] * later
    claim = claims_on([0.5] * len(ys), ys, neuron=True)["neuron-bound"]
    assert (claim.verdict, claim.first_failure, claim.checked) == ("fails", 17, len(ys))
    assert float(claim.right) == pytest.approx(4 / 3 * 17 * log(1 + 2.718281828**-4) + 16 * log(2))
    assert len(fitted) <= 3


def test_the_same_holds_for_both_bounds_of_depth_two():
    """With N = d = P = 1 the overheads are 32·ln 16 and 32·ln(2·1025), for trials 133 and 365."""
    claims = claims_on([0.5] * 800, [1] * 400 + [0] * 400)
    gain = log(2) - 4 / 3 * log(1 + 2.718281828**-4)
    for name, overhead in [("theorem-3.2", 32 * log(16)), ("volume-bound", 32 * log(2050))]:
        assert claims[name].first_failure == int(overhead / gain) + 1


@pytest.mark.parametrize("seed", range(30))
def test_the_verdict_is_that_of_solving_every_prefix(seed):
    """With the square loss the best sum is the labels' mean, and the bound 3/2·L_opt + 6·ln 2."""
    random = Random(seed)
    ys = [Fraction(random.randint(-4, 4), 4) for _ in range(40)]
    predictions = [Fraction(random.randint(-3, 3), 4) for _ in ys]
    losses = accumulate((y - y_hat) ** 2 for y, y_hat in zip(ys, predictions, strict=True))
    best = (sum(y * y for y in ys[:t]) - sum(ys[:t]) ** 2 / t for t in range(1, 41))
    excess = [loss - least * 3 / 2 for loss, least in zip(losses, best, strict=True)]
    first = next((t for t, each in enumerate(excess, 1) if each > 6 * log(2)), None)
    claim = claims_on(predictions, ys, neuron=True, norm=1, transfer="identity")["neuron-bound"]
    assert (claim.verdict, claim.first_failure) == ("fails" if first else "holds", first)


def test_a_sound_learner_needs_few_fits(fitted):
    """Its loss is near L_opt, so each fit serves for a third more trials."""
    claim = claims_on([0.5] * 1000, [0, 1] * 500, neuron=True)["neuron-bound"]
    assert (claim.verdict, claim.checked) == ("holds", 1000)
    assert 2 < len(fitted) <= 1 + log(1000 / 16) / log(4 / 3)


def test_a_loss_under_the_overhead_needs_no_prefix(fitted):
    assert check([[1]] * 50, [0, 1] * 25).holds
    assert fitted == [50]


def test_a_prefix_that_is_not_settled_leaves_the_bound_undecided(monkeypatch, fitted):
    """Only the whole table has a lower bound. The loss passes 16·ln 2 on trial 17."""
    counting = witnesses.fit

    def weak(settings, examples, *others):
        found = counting(settings, examples, *others)
        return found if len(examples) == 200 else found._replace(lower=fmpq(0))

    monkeypatch.setattr(witnesses, "fit", weak)
    report = audit(lambda _: Scripted([0.5] * 200), [[1]] * 200, [0, 1] * 100, neuron=True)
    claim = report.claims["neuron-bound"]
    assert (claim.verdict, claim.checked, bool(report)) == ("undecided", 16, False)
    assert "on trial 17" in claim.note
    assert len(fitted) < 12


@pytest.mark.parametrize(
    ("profile", "verdict", "checked"), [("corrected", "holds", 9), ("printed", "holds", 1)]
)
def test_the_printed_bound_of_section_4_is_only_about_the_whole_table(profile, verdict, checked):
    report = check([[t] for t in range(9)], [1] * 9, lookahead=True, profile=profile)
    claim = report.claims["lookahead-bound"]
    assert (claim.verdict, claim.checked) == (verdict, checked)


def test_lookahead_prediction_is_held_to_its_prefixes():
    """With a = b = 10 the overhead is ln(4)/10, and the first trial alone is ln 2 − ln(1 + e⁻⁴)."""
    report = check([["1/2"]] * 8, [1, 0] * 4, lookahead=True, constants=(10, 20))
    assert report.claims["lookahead-bound"].first_failure == 1
    assert report.total_loss < report.bound


@pytest.mark.parametrize(
    ("call", "wrong_on"),
    [
        (lambda: check([[1]] * 2, [0, 1]), 2),
        (lambda: claims_on([0.5] * 40, [0, 1] * 20, neuron=True), 17),
        (lambda: check_batch([[1]] * 2, [0, 1], 1), 2),
    ],
    ids=["table", "prefix", "batch"],
)
def test_a_lower_end_above_the_upper_is_never_a_result(monkeypatch, call, wrong_on):
    change_lower_bounds(monkeypatch, lambda t, lower: lower + fmpq(int(t == wrong_on), 10**8))
    with pytest.raises(AssertionError, match="internal error"):
        call()
