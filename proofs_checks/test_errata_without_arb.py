"""Each erratum again, from the paper's formulas, in `Fraction` and mpmath's interval arithmetic.

Nothing of FLINT or of the package computes here. The command is run only to compare its figures.
"""

import csv
import json
import subprocess
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from mpmath import iv
from sympy import isprime

DIGITS = 60
SEQUENCE = Path(__file__).parents[1] / "examples" / "winnow_185.csv"


@pytest.fixture(autouse=True)
def _precision(monkeypatch):
    monkeypatch.setattr(iv, "prec", 600)


@pytest.fixture(scope="module")
def reported():
    command = [sys.executable, "-m", "exactdepth2", "errata", "--json", "--digits", str(DIGITS)]
    document = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {erratum["id"]: erratum for erratum in document["errata"]}


def real(number):
    number = Fraction(number)
    return iv.mpf(number.numerator) / number.denominator


def logistic(z):
    return 1 / (1 + iv.exp(-z))


def entropic(y, prediction):
    return y * iv.log(y / prediction) + (1 - y) * iv.log((1 - y) / (1 - prediction))


def relative_entropy(us, ws):
    return sum(real(u) * iv.log(real(u) / w) for u, w in zip(us, ws, strict=True) if u)


def figure_3(volumes, outputs, labels):
    """The total loss and the last weights, w⁺ then w⁻, at U = 1. With one block it is Figure 2."""
    blocks = list(zip(volumes, outputs, strict=True))
    signed = [(real(vol), sign * h) for sign in (1, -1) for vol, h in blocks]
    weights, loss, rate = [1 / real(2 * sum(volumes))] * len(signed), 0, 4
    for y in labels:
        pairs = list(zip(weights, signed, strict=True))
        prediction = logistic(sum(w * vol * h for w, (vol, h) in pairs))
        loss += entropic(y, prediction)
        grown = [w * iv.exp(rate * (y - prediction) * h) for w, (_, h) in pairs]
        normaliser = sum(v * vol for v, (vol, _) in zip(grown, signed, strict=True))
        weights = [v / normaliser for v in grown]
    return loss, weights


def winnow(U, rows):
    """The mistakes and the last weights of our reading of section 3.5, at δ = 1, in rationals."""
    k, mistakes = len(rows[0]) - 1, 0
    plus = minus = [Fraction(U, 2 * k)] * k
    for *x, y in rows:
        error = y - (sum((p - m) * h for p, m, h in zip(plus, minus, x, strict=True)) >= 1)
        mistakes += abs(error)
        plus = [w * Fraction(3, 2) ** (error * h) for w, h in zip(plus, x, strict=True)]
        minus = [w / Fraction(3, 2) ** (error * h) for w, h in zip(minus, x, strict=True)]
    return mistakes, plus + minus


def e1():
    y, u = real("9/10"), (1, 0)
    loss, weights = figure_3([1], [1], [y])
    progress = relative_entropy(u, [real("1/2")] * 2) - relative_entropy(u, weights)
    return progress, "≥", 3 * loss - 4 * entropic(y, logistic(1))


def e2():
    y = real("9/10")
    return figure_3([1], [1], [y])[0], "≤", 4 * entropic(y, logistic(1)) / 3 + iv.log(2) / 3


def e3():
    """At x = 0 a node fires when c₀ > ½, which leaves C of the box's side 2C + 1."""
    C, labels = 8**3, [real("9/10"), real("1/10")] * 45
    loss, _ = figure_3([C * (2 * C + 1), (C + 1) * (2 * C + 1)], [1, 0], labels)
    best = sum(entropic(y, real("1/2")) for y in labels)
    return loss, "≤", 4 * best / 3 + 3 * iv.log(16)


def e4():
    """u = ½ has one expansion, and D(u, w₂) ≥ 0 for any normalised w₂, by Gibbs' inequality."""
    most_progress = relative_entropy([Fraction(3, 4), Fraction(1, 4)], [real("1/2")] * 2)
    return most_progress, "≥", real(Fraction(2, 3) * (1 - 0) ** 2 - (1 - Fraction(1, 2)) ** 2)


def e5():
    # Quadratics that agree at three points are equal, so the mean loss is 4 + ŷ² for every ŷ.
    assert all((guess - 2) ** 2 + (guess + 2) ** 2 == 2 * (4 + guess**2) for guess in range(3))
    return real(4), "≤", real("3/2") * (2 - 1) ** 2 + real("3/2") * iv.log(2)


def e6():
    def distance(weights):
        return real(sum(weights) - 2) + relative_entropy((2, 0), map(real, weights))

    assert all(abs(2 * x - 1) >= 1 for x in (0, 1))  # u = 2 is strongly separated
    mistakes, weights = winnow(9, [[1, 1]])
    return distance([Fraction(9, 2)] * 2) - distance(weights), "≥", real(mistakes) / 8


def e7():
    u, U = (2, 2, 2, -2, -2), 10
    _, *lines = csv.reader(SEQUENCE.read_text().splitlines())
    rows = [list(map(int, line)) for line in lines]
    sums = {x: sum(a * h for a, h in zip(u, x, strict=True)) for x in product((0, 1), repeat=5)}
    assert sum(map(abs, u)) <= U
    assert all(abs(z - 1) >= 1 for z in sums.values())
    best = sum(y != (sums[tuple(x)] >= 1) for *x, y in rows)
    return real(winnow(U, rows)[0]), "≤", 4 * U * best + 8 * U * iv.log(2 * 5)


def e8():
    """Any learner errs 45 times, and the empty network as often as the label is 1."""
    U, trials = Fraction(1, 8), 45
    most = max(4 * U * ones for ones in range(trials + 1))
    return real(trials), "≤", real(most) + real(64 * U) * iv.log(16)


def e9():
    """One hyperplane has at most two sides, and integer points lie on both."""
    outputs = {c0 + c1 * 0 >= Fraction(1, 2) for c0, c1 in product((-1, 0, 1), repeat=2)}
    return real(len(outputs)), "≤", real(1**2)


def e10():
    """With probability ¼ the learner saw x = 0 and is asked about x = 1."""
    U, N, m, d = 2, 1, 1, 1
    labels = [logistic(0), logistic(U)]
    mean = sum(labels) / 2
    entropic_part = sum(entropic(y, mean) for y in labels) / 2
    # No other prediction does much better: these intervals cover all of them.
    entropy = -sum(y * iv.log(y) + (1 - y) * iv.log(1 - y) for y in labels) / 2
    for i in range(512):
        guess = iv.mpf([i, i + 1]) / 512
        loss = -entropy - mean * iv.log(guess) - (1 - mean) * iv.log(1 - guess)
        assert loss > 0.9 * entropic_part
    assert all(guess**2 + (guess - U) ** 2 == 2 * (1 + (guess - 1) ** 2) for guess in range(3))
    discrete_part = min(Fraction((guess != 0) + (guess != 1), 2) for guess in (0, 1))
    assert entropic_part < real(discrete_part) < 1
    return entropic_part / 4, "≤", (d + 1) * U**2 * iv.log(N * m) / m


def hadamard(T, U):
    """T and U, once it is certain that Paley's T patterns can have any labels at the norm U."""
    assert isprime(T)
    assert T % 4 == 3
    assert 2 * iv.sqrt(T) <= U
    return T, U


def e11():
    k, U = hadamard(31_307, 354)
    return real(k), "≤", 8 * U * iv.log(2 * k)


def e12():
    N, U = hadamard(5_481_583, 4_683)
    return real(N), "≤", 64 * U * iv.log(16 * N)


def e13():
    m, U = hadamard(36_734_843, 12_122)
    N, d = m, 1
    return real(Fraction(m - 1, m)) ** m / 2, "≤", 8 * (d + 1) * U * iv.log(N * m) / m


def e14():
    """The pattern 0 makes two hidden nodes, of which one fires. They start with equal weights."""
    N, d, m, labels = 1, 1, 25, [real("9/10"), real("1/10")] * 13
    loss, _ = figure_3([1, 1], [1, 0], labels)
    silent = sum(entropic(y, real("1/2")) for y in labels)
    return loss, "≤", 4 * silent / 3 + iv.log(N * (m + 1) ** (d + 1)) / 3


ROUTES = {
    route.__name__.upper(): route
    for route in (e1, e2, e3, e4, e5, e6, e7, e8, e9, e10, e11, e12, e13, e14)
}


def rounds_to(value, decimal):
    return (abs(value - real(decimal)) < real(Fraction(1, 2 * 10**DIGITS))) is True


def test_every_erratum_has_a_second_route(reported):
    assert list(reported) == list(ROUTES)


@pytest.mark.parametrize("name", ROUTES)
def test_the_printed_claim_fails_and_the_figures_agree(name, reported):
    left, relation, right = ROUTES[name]()
    assert (left < right if relation == "≥" else left > right) is True
    erratum = reported[name]
    assert (erratum["verdict"], erratum["relation"]) == ("fails", relation)
    assert rounds_to(left, erratum["left"])
    assert rounds_to(right, erratum["right"])


def test_a_wrong_last_digit_is_noticed(reported):
    assert not rounds_to(e1()[0], Fraction(reported["E1"]["left"]) + Fraction(1, 10**DIGITS))
