"""The package computes the formulas that are proved here, at rational points."""

from fractions import Fraction

import pytest
import sympy as sp
from flint import arb, fmpq

from exactdepth2.learn.settings import resolve
from exactdepth2.paper import transfers
from exactdepth2.precision import precision
from proofs_checks.symbolic.certificates import ball
from proofs_checks.symbolic.formulas import (
    CORRECTED,
    MONOTONE,
    PRINTED,
    TRANSFERS,
    U,
    delta,
    row_at,
)

ROWS = [
    *(({"transfer": name}, row) for name, row in CORRECTED.items()),
    *(({"transfer": name, "profile": "printed"}, row) for name, row in PRINTED.items()),
    ({"transfer": "threshold", "monotone": True}, MONOTONE),
    ({"transfer": "threshold", "monotone": True, "profile": "printed"}, MONOTONE),
    *(
        ({"transfer": name, "rate": "2/41"}, row_at(sp.Rational(2, 41), phi.slope, phi.multiple))
        for name, phi in TRANSFERS.items()
    ),
]


def settings_for(**options):
    return resolve(1, {"neuron": True, **options})


@pytest.mark.parametrize(("options", "row"), ROWS, ids=[str(options) for options, _ in ROWS])
@pytest.mark.parametrize(("norm", "separation"), [("2", "1"), ("4/3", "1/3"), ("97/5", "5/7")])
def test_rates_and_constants(options, row, norm, separation):
    settings = settings_for(norm=norm, delta=separation, **options)
    point = {U: sp.Rational(norm), delta: sp.Rational(separation)}
    actual = [sp.Rational(str(value)) for value in (settings.rule.rate, *settings.rule.constants)]
    assert actual == [entry.subs(point) for entry in row]


@pytest.mark.parametrize(
    "options",
    [
        {"transfer": "logistic", "norm": 2, "rate": 2},
        {"transfer": "identity", "norm": 2, "rate": "1/2"},
        {"transfer": "threshold", "norm": "199/100"},
        {"transfer": "threshold", "norm": "199/100", "monotone": True},
        {"transfer": "threshold", "norm": 4, "rate": 2},
    ],
    ids=str,
)
def test_no_constants_are_claimed_outside_the_proofs(options):
    assert settings_for(**options).rule.constants is None


@pytest.mark.parametrize("name", TRANSFERS)
@pytest.mark.parametrize(("y", "z"), [("1/3", "-7/5"), ("9/10", "1/2"), ("1/100", "6")])
def test_transfers_and_losses(name, y, z):
    proved, rule = TRANSFERS[name], settings_for(transfer=name).rule
    assert Fraction(transfers.TRANSFERS[name].slope) == Fraction(str(proved.slope))
    prediction = proved.function(sp.Rational(z))
    with precision(300):
        for actual, expected in (
            (rule.transfer.phi(fmpq(z)), prediction),
            (rule.transfer.L(fmpq(y), fmpq(z)), proved.loss(sp.Rational(y), prediction)),
        ):
            difference = arb(actual) - ball(expected)
            assert difference.contains(0)
            assert difference.rad() < fmpq(1, 2**200)
