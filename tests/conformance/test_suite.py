"""The suite's contents, its tolerances, and what it makes of sound and unsound arithmetic."""

from dataclasses import replace
from hashlib import sha256
from itertools import islice, product

import numpy as np
import pytest
from flint import fmpq

from benchmarks.clients import LITERAL, client
from exactdepth2.conformance import suite
from exactdepth2.conformance.accuracy import LOOSEST, TIGHTEST
from exactdepth2.conformance.cases import make_case, solve
from exactdepth2.conformance.coverage import by_kind
from exactdepth2.conformance.draws import RULES, TOP_LEVEL, draw_any
from exactdepth2.conformance.faults import FAULTS
from exactdepth2.conformance.play import play
from exactdepth2.conformance.problems import pose
from exactdepth2.conformance.symptoms import catches
from exactdepth2.conformance.validation import validate
from exactdepth2.dice import Dice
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
    ordinary = [each for each in islice(suite.fresh_cases(3), 50) if not each.hazards]
    assert len(ordinary) > 40
    assert [each.id for each in ordinary if play(each, ask).status != "passed"] == []


@pytest.mark.parametrize(
    ("words", "edit"),
    [
        ("neuron-logistic", ("return theta + self", "return theta.astype(np.float32) + self")),
        (
            "cells-d2",
            ("return hull_volume(rounded)", "return single(hull_volume(rounded))"),
        ),
    ],
)
def test_single_precision_is_caught_and_blamed_on_no_fault(words, edit):
    single = ("def number(", "def single(v): return float(np.float32(v))\ndef number(")
    chosen = cases(words)
    report = validate(chosen, example_client(single, edit))
    assert len(report.having("failed")) > len(chosen) / 2
    for finding in report.findings:
        assert finding.diagnosis.faults == ()
        assert "--precision" in finding.explanation()[-1]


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


def test_every_fault_is_caught_in_every_variant_where_it_applies():
    caught = {}
    for each, fault in product(cases(), FAULTS.values()):
        settings = each.problem.settings_json()
        key = fault.flag, each.problem.kind, *map(settings.get, ("transfer", "profile", "monotone"))
        if fault.applies(each.problem) and (not each.hazards or fault.flag == "strict-threshold"):
            caught[key] = caught.get(key) or catches(each, fault)
    assert len(caught) > 400
    assert [key for key in caught if not caught[key]] == []


PROJECTIONS = "list(combinations(range(N), d))"
ADJACENT = "list({tuple(sorted((i + j) % N for j in range(d))) for i in range(N)})"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("depth2-logistic-five-inputs", PROJECTIONS, ADJACENT),
        (
            "depth2-threshold-monotone-large-d3",
            PROJECTIONS,
            f"{PROJECTIONS}[: 1 if d > 2 else None]",
        ),
        ("cells-large-d4-corners", "def box(d, C):", "def box(d, C):\n    d = min(d, 3)"),
        ("depth2-tanh-large-range", "scale * coordinate)", "scale * coordinate + 128) % 256 - 128"),
        ("depth2-logistic-large-range", "int(scale * coordinate)", "min(int(coordinate), 65535)"),
        ("depth2-identity-large-box", "2 * C + 1\n", "2 * (C % 2**64) + 1\n"),
        ("cells-large-cuts", "label + output", "label[-64:] + output"),
        (
            "depth2-identity-thin-d2",
            "return parts\n",
            "return [p for p in parts if p.volume > 1e-9]\n",
        ),
        ("neuron-identity-far-apart", "error * h", "error * h * (abs(theta) < 99)"),
    ],
)
def test_a_bug_that_shows_only_with_size_is_caught(name, old, new):
    assert play(case(name), example_client()).status == "passed"
    assert play(case(name), example_client((old, new))).status != "passed"


def test_plain_weights_and_volumes_by_subtraction_suffice_on_thin_and_one_sided_cases():
    ask = client(LITERAL)
    assert {play(each, ask).status for each in cases("-thin", "-far-apart")} == {"passed"}


def test_the_example_crashes_on_no_hard_case_and_misses_only_ties():
    ask = example_client()
    for each in cases("hard-"):
        assert play(each, ask).status in ("passed", "failed" * (each.hazards == ("tie",)))


def test_fuzzing_grows():
    def sizes(level):
        drawn = [draw_any(Dice(str(i)), "depth2", RULES["tanh"], level) for i in range(60)]
        return [max(getattr(problem.settings, name) for problem in drawn) for name in "NdP"]

    assert sizes(0) == [3, 3, 12]
    assert sizes(TOP_LEVEL) == [11, 4, 70_000]
    assert max(each.problem.settings.N for each in islice(suite.fresh_cases(0), 50)) > 3


@pytest.mark.parametrize("name", ["tanh-d3", "threshold-d2-collinear", "tanh-d2-corners-zero-box"])
def test_coverage_counts_the_blocks_that_a_client_ends_with(name):
    each, ask = case(f"depth2-{name}"), example_client()
    play(each, ask)
    assert by_kind([each])["depth2"].blocks == len(ask({"op": "blocks"})["blocks"])
