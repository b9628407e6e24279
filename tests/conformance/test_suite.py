"""The suite's contents, its tolerances, and what it makes of sound and unsound arithmetic."""

from dataclasses import replace
from hashlib import sha256
from itertools import islice

import numpy as np
import pytest
from flint import fmpq

from exactdepth2.arithmetic.dice import Dice
from exactdepth2.conformance import suite
from exactdepth2.conformance.cases import LOOSEST, TIGHTEST, make_case, solve
from exactdepth2.conformance.play import play
from exactdepth2.conformance.problems import pose
from exactdepth2.conformance.validation import validate
from tests.conformance.clients import case, cases, example_client


def test_every_learner_has_every_rule_and_ids_tell_the_truth():
    assert len(cases()) >= 150
    for each in cases():
        assert suite.kind_of(each.id) == each.problem.kind
        assert suite.is_hard(each.id) == bool(each.hazards)
        assert each.tolerance == TIGHTEST
    for kind in ("neuron", "depth2", "batch"):
        settings = [each.problem.settings for each in cases(kind)]
        assert {(s.rule.transfer.name, s.profile) for s in settings} == {
            *((name, "corrected") for name in ("logistic", "identity", "tanh", "arctan")),
            *((name, "printed") for name in ("logistic", "identity", "threshold")),
            ("threshold", "corrected"),
        }
    hazards = {hazard for each in cases("hard-") for hazard in each.hazards}
    assert hazards == {"huge-coordinates", "thin-cells", "tie", "overflow"}


def test_a_seed_changes_the_inputs_and_not_the_ids():
    name = "neuron-logistic-short"
    assert list(suite.recipes(7)) == list(suite.recipes(0))
    assert suite.recipes(0)[name]() == case(name) != suite.recipes(7)[name]()


def test_dice_are_sha_256_and_nothing_else():
    dice = Dice("a")
    for i in range(3):
        assert dice.between(-5, 994) == int(sha256(b"a:%d" % i).hexdigest(), 16) % 1000 - 5


def test_doubles_raise_no_false_alarm_on_fresh_cases():
    ask = example_client()
    ordinary = [each for each in islice(suite.fresh_cases(3), 80) if not each.hazards]
    assert len(ordinary) > 70
    assert [each.id for each in ordinary if play(each, ask).status != "passed"] == []


@pytest.mark.parametrize(
    ("words", "edit"),
    [
        ("neuron-logistic", ("return theta + self", "return theta.astype(np.float32) + self")),
        (
            "cells-d2",
            ("return ConvexHull(rounded).volume", "return single(ConvexHull(rounded).volume)"),
        ),
    ],
)
def test_single_precision_is_caught_and_blamed_on_no_fault(words, edit):
    single = ("def number(", "def single(v): return float(np.float32(v))\ndef number(")
    chosen = cases(words)
    report = validate(chosen, example_client(single, edit))
    (finding,) = report.findings
    assert len(finding.failures) > len(chosen) / 2
    assert finding.diagnosis.faults == ()
    assert "single precision" in finding.explanation()[-1]


def test_the_tolerance_grows_with_a_chaotic_run_and_covers_doubles():
    # θ ← θ + 6·(0.7 − tanh θ) is unstable at its fixed point, and wanders.
    options = {"transfer": "identity", "norm": 1, "rate": 6}
    problem = pose("neuron", 1, options, [[1]] * 150, ["0.7"] * 150)
    solution = solve(problem)
    tolerances = list(solution.tolerances.values())
    assert tolerances == sorted(tolerances)
    assert tolerances[0] == TIGHTEST < LOOSEST < tolerances[-1]
    assert "ill-conditioned" in solution.hazards
    lenient = replace(solution.case("chaos", problem), tolerance=fmpq(10))
    checks = play(lenient, example_client()).checks
    judged = [c for c in checks if solution.tolerances[c.place] <= LOOSEST]
    assert all(c.error <= solution.tolerances[c.place] for c in judged)
    assert max(c.error for c in checks) > TIGHTEST


@pytest.mark.parametrize(
    ("norm", "hazards"), [(2, ("tie",)), (2 + fmpq(1, 10**12), ("tie",)), ("2.001", ())]
)
def test_a_near_tie_is_hard(norm, hazards):
    options = {"transfer": "threshold", "monotone": True, "norm": norm}
    assert make_case("a", pose("neuron", 2, options, [[1, 0]], [1])).hazards == hazards  # z = U/2


def test_the_overflow_case_defeats_figure_2_as_printed():
    overflow = case("hard-neuron-overflow")
    weights = np.array([0.5, 0.5])

    def ask(request):
        if request["op"] == "update":
            step = (int(request["y"]) - (weights[0] - weights[1])) / 3
            weights[:] *= np.exp([step, -step])
            weights[:] /= weights.sum()
        return {"ok": True, "prediction": weights[0] - weights[1]}

    assert play(overflow, ask).status == "failed"
    assert play(overflow, example_client()).status == "passed"
