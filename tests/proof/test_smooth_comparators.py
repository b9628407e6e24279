"""`against` takes smooth hidden nodes. The loss is their own, and the rest a stand-in's."""

import json
from fractions import Fraction

import mpmath
import pytest

from exactdepth2 import InputError, check
from exactdepth2.testing import audit
from tests.reference import real

XS, YS = [[-2], [0], [1], [3]], [0, 0, 1, 1]


def network(activation):
    node = {"inputs": [0], "weights": ["-1/4", "1/2"], "activation": activation, "output": "3/2"}
    return {"nodes": [node]}


def losses(activation):
    with mpmath.workdps(90):
        sums = (3 * activation(mpmath.mpf(2 * x - 1) / 4) / 2 for (x,) in XS)
        return [mpmath.log(1 + mpmath.exp(z)) - y * z for z, y in zip(sums, YS, strict=True)]


def is_near(enclosure, *terms):
    with mpmath.workdps(90):
        return abs(real(enclosure.midpoint) - sum(terms)) * 10**enclosure.digits <= 0.5


@pytest.mark.parametrize("options", [{}, {"lookahead": True}])
def test_a_ramp_is_replaced_exactly(options):
    report = check(XS, YS, against=network("ramp"), **options)
    assert is_near(report.comparator_loss, *losses(lambda s: max(0, min(1, s))))
    assert report == check(XS, YS, against=report.comparator, **options)
    assert (report.holds, report.claims["1"].checked, report.comparator_nearness) == (True, 4, None)


def test_a_logistic_network_keeps_its_own_loss_past_the_places_of_its_stand_in():
    report = check(XS, YS, against=network("logistic"), ledger=70)
    expected = losses(mpmath.sigmoid)
    assert is_near(report.comparator_loss, *expected)
    assert all(map(is_near, (row["comparator_loss"] for row in report.ledger), expected))
    assert report.claims == check(XS, YS, against=report.comparator).claims


def test_the_command_says_how_near_the_stand_in_is(command):
    files = {"data": "-2,0\n0,0\n1,1\n3,1\n", "net": json.dumps(network("logistic"))}
    assert "within 1e-40 of the given network's" in command("check data --against net", **files).out
    stated = command("check data --against net --json").json
    assert Fraction(stated["comparator_nearness"]) == Fraction(1, 10**40)
    assert all("activation" not in node for node in stated["comparator"]["nodes"])


def test_its_certificate_is_that_of_the_stand_in(command):
    files = {"data": "-2,0\n0,0\n1,1\n3,1\n", "net": json.dumps(network("logistic"))}
    assert command("check data --against net --certificate out", **files).status == 0
    assert command("verify out").status == 0


def test_a_function_that_falls_is_refused_with_the_files_name(command):
    result = command(
        "check data --against net", data="1,1\n", net=json.dumps(network([[0, 1], [1, 0]]))
    )
    assert (result.status, "net" in result.err, "falls" in result.err) == (2, True, True)


def test_an_audit_takes_one_too():
    class Stubborn:
        def predict(self, x):
            return 0.5

        def update(self, x, y):
            pass

    report = audit(lambda _: Stubborn(), XS, YS, against=network("logistic"))
    assert is_near(report.comparator_loss, *losses(mpmath.sigmoid))


NODE = {"inputs": [0], "weights": [-3, 2], "output": 40}


def test_a_norm_over_u_is_given_as_a_decimal():
    """The stand-in's steps add up to 40·logistic(1)."""
    report = check([[1], [2]], [0, 1], against={"nodes": [NODE | {"activation": "logistic"}]})
    assert "norm, about 29.2423, is over U = 4" in report.claims["1"].note


@pytest.mark.parametrize("key", ["activation_function", "transfer"])
def test_another_name_for_the_activation_is_refused(key):
    with pytest.raises(InputError, match='spell its key "activation"'):
        check([[1], [2]], [0, 1], against={"nodes": [NODE | {key: "logistic"}]})


def test_a_scale_is_said_to_apply_to_the_network():
    with pytest.warns(UserWarning, match="the inputs times the scale, 10"):
        check([[0.1], [0.2]], [0, 1], scale=10, against={"nodes": [NODE]})
