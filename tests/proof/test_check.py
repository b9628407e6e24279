from collections import Counter
from fractions import Fraction
from math import log

import pytest

from exactdepth2 import InputError, Learner, check, limits

XS = [[1, 0], [0, 2], [-1, 1], [2, 2], [1, -2], [0, 0]]
YS = [1, 0, 1, 0, 1, 0]
E1 = {"neuron": True, "norm": 1, "profile": "printed", "digits": 12}


def node(weights, output, inputs=(0, 1)):
    return {"inputs": list(inputs), "weights": weights, "output": output}


def test_e1_and_e2_fail_with_both_sides():
    claims = check([[1]], ["9/10"], against={"weights": [1]}, **E1).claims
    sides = {name: (str(claim.left), str(claim.right)) for name, claim in claims.items()}
    assert sides["1"] == sides["2"] == ("0.653193847398", "0.751477764998")
    assert sides["neuron-bound"] == ("0.368064207168", "0.348620679022")
    assert claims["1"].least_slack.upper < 0


def test_e3_fails_on_the_last_trial_only():
    ys = ["9/10", "1/10"] * 45
    claim = check([[0]] * 90, ys, norm=1, profile="printed", digits=10).claims["theorem-3.2"]
    assert (claim.verdict, claim.first_failure) == ("fails", 90)
    assert (str(claim.left), str(claim.right)) == ("52.5492244469", "52.4854710269")


def test_e6_fails_with_both_sides():
    options = E1 | {"transfer": "threshold", "norm": 9, "digits": 13}
    claim = check([[1]], [1], against={"weights": [2]}, **options).claims["1"]
    assert (str(claim.left), claim.right) == ("0.0609302162163", Fraction(1, 8))


def test_the_slack_of_3_4_is_what_the_public_blocks_give_by_hand():
    """Three nodes, two of them in one block for a while; the norm is U, so there is no padding."""
    nodes = [node([1, 1, -1], 2), node([1, 2, -1], 1), node([0, -1, 1], -1)]
    learner, slacks = Learner(2, range=2, box=3), []

    def label(weights, t):
        return "".join(
            str(int(weights[0] + weights[1] * a + weights[2] * b > 0)) for a, b in XS[:t]
        )

    def distance(t, weight):
        u = Counter()
        for n in nodes:
            u[label(n["weights"], t), "plus" if n["output"] > 0 else "minus"] += (
                abs(n["output"]) / 4
            )
        return sum(mass * log(mass / weight(*key)) for key, mass in u.items())

    for t, (x, y) in enumerate(zip(XS, YS, strict=True), 1):
        old = {block.label: block for block in learner.blocks()}
        loss = float(learner.update(x, y).loss)
        new = {block.label: block for block in learner.blocks()}

        def inherited(name, sign, old=old, new=new):
            return float(getattr(old[name[:-1]], sign)) * new[name].volume / old[name[:-1]].volume

        after = distance(t, lambda name, sign, new=new: float(getattr(new[name], sign)))
        z = sum(n["output"] for n in nodes if label(n["weights"], t)[-1] == "1")
        their_loss = log(1 + 2.718281828459045**z) - y * z
        slacks.append(distance(t, inherited) - after - loss / 16 + their_loss / 12)
    claims = check(XS, YS, against={"nodes": nodes}, box=3).claims
    assert float(claims["3-4"].least_slack) == pytest.approx(min(slacks), abs=1e-12)


def test_the_slack_of_5_is_the_entropy_of_the_split():
    nodes = [node([1, 0], 1, [0]), node([0, 0], 3, [0])]
    claim = check([[0]], [1], against={"nodes": nodes}).claims["5"]
    assert float(claim.least_slack) == pytest.approx(-log(1 / 4) / 4 - 3 * log(3 / 4) / 4)


def test_one_for_all_is_the_least_over_a_grid_of_comparators():
    def slack(u, name):
        report = check([[1]], ["9/10"], neuron=True, against={"weights": [u]})
        return float(report.claims[name].least_slack)

    grid = min(slack(Fraction(i, 20), "1") for i in range(-80, 81))
    assert grid - 1e-5 < slack(0, "1-all") <= grid


@pytest.mark.parametrize(
    ("xs", "ys", "options"),
    [
        (XS, ["1/2"] * 6, {"against": {"nodes": []}}),
        (XS, [0] * 6, {"transfer": "threshold"}),
        ([[0]], [0], {"transfer": "identity", "neuron": True}),
        ([[1, 0], [0, 1], [1, 1]], [1, -1, 0], {"transfer": "identity", "neuron": True}),
        ([[0]], [1], {"neuron": True, "constants": (1, 1)}),
    ],
)
def test_exact_ties_hold(xs, ys, options):
    claims = check(xs, ys, **options).claims
    assert [(claims[n].verdict, claims[n].least_slack) for n in ("1", "1-all")] == [
        ("holds", 0)
    ] * 2


def test_a_rational_tie_in_a_winnow_update_holds_and_a_hair_more_fails():
    # The one weight falls from 2 to 4/3, and D against the empty comparator is the weight.
    def verdict(a):
        options = {"transfer": "threshold", "monotone": True, "neuron": True, "norm": 2}
        report = check([[1]], [0], against={"weights": [0]}, constants=(a, 1), **options)
        return report.claims["1"].verdict

    assert verdict("2/3") == "holds"
    assert verdict(Fraction(2, 3) + Fraction(1, 10**200)) == "fails"


def test_a_claim_too_close_for_the_precision_cap_is_undecided(monkeypatch):
    def verdict():
        ys = [Fraction(1, 2) + Fraction(1, 10**60)]
        return check([[1]], ys, neuron=True, against={"weights": [0]}).claims["1"].verdict

    assert verdict() == "holds"
    monkeypatch.setattr(limits, "PRECISION", 256)
    assert verdict() == "undecided"


@pytest.mark.parametrize(
    ("options", "nodes", "cause", "of_5"),
    [
        ({}, [node([1, 0, 0], 5)], "over U", "not-applicable"),
        ({"box": 0}, [node([1, 0, 0], 1)], "C = 0", "not-applicable"),
        ({"rate": 1}, [], "no a and b", "holds"),
        ({"transfer": "threshold"}, [node([1, 0, 0], 1)], "within δ", "holds"),
        ({"transfer": "threshold", "norm": 1}, [], "no a and b", "holds"),
        (
            {"transfer": "threshold", "monotone": True},
            [node([1, 0, 0], -2)],
            "negative",
            "not-applicable",
        ),
    ],
)
def test_an_unmet_premise_is_not_a_failure(options, nodes, cause, of_5):
    report = check(XS, YS, against={"nodes": nodes}, **options)
    assert report.holds
    assert (report.claims["1"].verdict, report.claims["5"].verdict) == ("not-applicable", of_5)
    assert cause in report.claims["1"].note


@pytest.mark.parametrize(
    ("options", "multiple", "overhead"),
    [
        ({}, 4 / 3, 2 * 4 * 16),
        ({"transfer": "identity"}, 3 / 2, 12 * 4 * 16),
        ({"transfer": "threshold"}, 16, 4 * 4 * 16),
        ({"profile": "printed"}, 4 / 3, 3 * 4 * 16),
        ({"profile": "printed", "transfer": "identity"}, 3 / 2, 12 * 4 * 16),
        ({"profile": "printed", "transfer": "threshold", "delta": "1/2"}, 32, 64 * 4 * 4 * 4),
        ({"transfer": "threshold", "monotone": True}, 16, 64 * 4 * 4),
    ],
)
def test_the_bound_is_theorem_3_2(options, multiple, overhead):
    report = check([*XS, XS[0]], [*YS, 0], **options)
    bound = multiple * float(report.best_loss.lower) + overhead * log(16 * 2 * 2 * 2)
    assert float(report.best_loss.lower) > 0
    assert float(report.bound) == pytest.approx(bound)
    assert float(report.bound_used) == pytest.approx(float(report.total_loss) / bound)


def test_the_bound_from_the_smallest_block():
    report = check([[0]], [1], box=1)  # blocks of volume 6 and 3
    expected = 4 / 3 * float(report.best_loss.lower) + 16 * log(2 * 3)
    assert float(report.smallest_block_bound) == pytest.approx(expected)


def test_the_fitted_comparator_can_be_given_back():
    report = check(XS, YS)
    assert check(XS, YS, against=report.comparator) == report


def test_a_node_of_smaller_fan_in_joins_the_first_projection_with_its_inputs():
    xs = [[*x, x[0] - x[1]] for x in XS]
    given = check(xs, YS, against={"nodes": [node([0, 1], 1, [2]), node([1, 2, 3], 1, [2, 1])]})
    assert given.comparator["nodes"] == [node([0, 0, 1], "1", [0, 2]), node([1, 3, 2], "1", [1, 2])]


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ({"weights": [1, 1]}, '"nodes"'),
        ({"nodes": [node([1, 1], 1)]}, "needs 3 weights"),
        ({"nodes": [node([1, 1, 1], 1, [0, 2])]}, "input 2"),
        ({"nodes": [node([1, 1, 1], 1, [0, 0])]}, "all different"),
        ({"nodes": [node(["1/2", 1, 1], 1)]}, "integer"),
        ({"nodes": [], "version": 2}, "version 1"),
    ],
)
def test_bad_networks_are_refused(network, cause):
    with pytest.raises(InputError, match=cause):
        check(XS, YS, against=network)


@pytest.mark.parametrize("constants", [(1,), (1, 1, 1), (0, 1), (1, -1)])
def test_constants_are_two_positive_numbers(constants):
    with pytest.raises(InputError, match="two positive numbers"):
        check(XS, YS, constants=constants)


def test_one_failure_fails_the_report_which_names_the_constants_tested():
    report = check(XS, YS, constants=(5, "1/3"))
    assert (report.claims["5"].verdict, report.claims["1"].verdict) == ("holds", "fails")
    assert (report.holds, report.settings["a"], report.settings["b"]) == (False, "5", "1/3")


def test_the_box_with_c_0_holds_a_node_whose_bias_is_0():
    report = check(XS, YS, against={"nodes": [node([0, 1, -1], 1)]}, box=0)
    assert report.claims["1"].verdict == "holds"


@pytest.mark.parametrize(
    ("u", "verdict"),
    [("0.5", "holds"), ("0.501", "not-applicable"), ("1.499", "not-applicable"), ("1.5", "holds")],
)
def test_a_sum_exactly_delta_from_1_is_separated(u, verdict):
    options = {"transfer": "threshold", "neuron": True, "delta": "1/2"}
    assert check([[1]], [1], against={"weights": [u]}, **options).claims["1"].verdict == verdict


def test_the_reported_losses_are_those_of_the_whole_sequence():
    report = check([[0], [0]], [2, -3], transfer="identity", neuron=True, against={"weights": [1]})
    assert report.total_loss == report.comparator_loss == 2**2 + 3**2
