"""The suite's contents, its tolerances, and what it makes of sound and unsound arithmetic."""

import json
from collections import defaultdict
from itertools import product
from pathlib import Path

import jsonschema
import pytest

from benchmarks.clients import EXAMPLE, LITERAL
from exactdepth2.testing import add_fixture, fixtures, validate
from tests.conformance.clients import DECLINING, document, program
from tests.conformance.test_diagnosis import PLANTED

DATA = Path(__file__).parents[1] / "data"
RULES = {(name, "corrected", False) for name in ("logistic", "identity", "tanh", "arctan")}
RULES |= {(name, "printed", False) for name in ("logistic", "identity", "threshold")}
RULES |= {("threshold", "corrected", monotone) for monotone in (False, True)}


def rule_of(case):
    return tuple(map(case["settings"].get, ("transfer", "profile", "monotone")))


def test_the_suite_as_written(tmp_path):
    """One test, because writing it takes a while."""

    def read(name):
        # Only counts are JSON numbers, so none is beyond a double.
        text = (tmp_path / f"{name}.json").read_text()
        return json.loads(text, parse_float=pytest.fail, parse_int=lambda n: range(301)[int(n)])

    cases = list(map(read, fixtures(tmp_path).to_dict()["cases"]))
    for stored in ("release1", "release2", "fixtures"):
        assert (
            read("manifest")["files"].items()
            >= document(DATA / stored / "manifest.json")["files"].items()
        )
    checker = jsonschema.Draft202012Validator(read("schema"))
    for each in (read("manifest"), *cases):
        checker.validate(each)

    flags, hazards = defaultdict(set), defaultdict(set)
    for case in cases:
        assert case["id"].startswith(("hard-" if case["hard"] else "") + case["kind"])
        assert case["hard"] or (case["tolerance"] == "0.000000001" and case["flags"])
        hazards[case["kind"], rule_of(case), case["settings"]["d"]].update(case["hazards"])
        flags[case["kind"], rule_of(case)].update([] if case["hard"] else case["flags"])
    assert set().union(*flags.values()) == set(PLANTED)
    anywhere = {"norm-left-out", "update-reversed", "output-left-out", "prediction-after-update"}
    for kind, rule in product(("neuron", "depth2", "batch"), RULES):
        assert flags[kind, rule] >= anywhere
        assert kind != "depth2" or flags[kind, rule] >= {"threshold-at-zero", "equal-parts"}
    for kind, rule, d in product(("depth2", "batch"), RULES, (2, 3)):
        assert "huge-coordinates" in hazards[kind, rule, d]
        assert "tie" in hazards[kind, rule, d] or (kind, rule[0]) != ("depth2", "threshold")
    assert sum("steps" in case and case["settings"]["d"] == 2 for case in cases) >= 6


def test_doubles_raise_no_false_alarm_on_fresh_cases(monkeypatch):
    clock = iter(range(10**6))  # so that the number of cases does not depend on the machine
    monkeypatch.setattr("exactdepth2.conformance.selection.monotonic", clock.__next__)
    report = validate(program(EXAMPLE), fuzz=150, seed=3)
    assert (report.conforms, report.counts["passed"] > 40) == (True, True)
    assert report.to_dict()["coverage"]["N"] > 3  # They grow.


@pytest.mark.parametrize(
    ("norm", "is_hard"), [(2, True), ("2.000000000001", True), ("2.001", False)]
)
def test_a_near_tie_is_hard(norm, is_hard, tmp_path):
    winnow = {"neuron": True, "transfer": "threshold", "monotone": True, "norm": norm}
    assert ("(tie)" in str(add_fixture(tmp_path, [[1, 0]], [1], **winnow))) is is_hard  # z = U/2


def test_plain_weights_suffice_on_thin_and_one_sided_cases_but_overflow_on_a_hard_one():
    ids = ["depth2*-thin*", "*-far-apart", "*-sliver-*", "*-unit", "*arctan-large-range"]
    assert validate(program(LITERAL), id=ids)
    assert validate(program(LITERAL), id="hard-neuron-overflow", hard=True).counts["failed"] == 1


def test_the_example_crashes_on_no_hard_case_and_misses_only_ties():
    ids = ["hard-[cn]*", "hard-*-tie*", "hard-*-past-*", "hard-*-overflow", "hard-*-d2"]
    report = validate(program(EXAMPLE), id=ids, hard=True).to_dict()
    assert (report["errors"], report["passed"] > 50) == (0, True)
    assert all("can also cause this: " in f["explanation"] for f in report["findings"])
    assert all(f["expected"] in ("0", "1") for f in report["failures"])


def test_each_rule_needs_its_thinnest_blocks_at_both_fan_ins(monkeypatch):
    monkeypatch.setattr("exactdepth2.conformance.validation._investigate", lambda *_: None)
    pruning = ("return parts\n", "return [p for p in parts if p.volume > 1e-15]\n")
    counts = validate(program(EXAMPLE, pruning), id="hard-*-thin-d[23]", hard=True).counts
    assert (counts["passed"], counts["failed"]) == (0, 2 * len(RULES))


PROJECTIONS = "list(combinations(range(N), d))"
ADJACENT = "list({tuple(sorted((i + j) % N for j in range(d))) for i in range(N)})"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("depth2-logistic-five-inputs", PROJECTIONS, ADJACENT),
        ("*-monotone-large-d3", PROJECTIONS, f"{PROJECTIONS}[: 1 if d > 2 else None]"),
        ("cells-large-d4-corners", "def box(d, C):", "def box(d, C):\n    d = min(d, 3)"),
        ("depth2-tanh-large-range", "scale * coordinate)", "scale * coordinate + 128) % 256 - 128"),
        ("depth2-logistic-large-range", "int(scale * coordinate)", "min(int(coordinate), 65535)"),
        ("depth2-identity-large-box", "2 * C + 1\n", "2 * (C % 2**64) + 1\n"),
        ("cells-large-cuts", "label + output", "label[-64:] + output"),
        ("neuron-identity-far-apart", "error * h", "error * h * (abs(theta) < 99)"),
        ("depth2-tanh-sliver-d1", "size *= length", "size /= length"),
    ],
)
def test_a_bug_that_shows_only_with_size_is_caught(name, old, new, monkeypatch):
    monkeypatch.setattr("exactdepth2.conformance.validation._investigate", lambda *_: None)
    assert validate(program(EXAMPLE, (old, new)), id=name).conforms is False


@pytest.mark.parametrize("name", ["tanh-d3", "threshold-d2-collinear", "tanh-d2-corners-zero-box"])
def test_coverage_counts_the_blocks_that_a_client_ends_with(name, tmp_path):
    note = f"print(len(learner.blocks), file=open({str(tmp_path / 'log')!r}, 'a'))"
    client = program(
        LITERAL, ('update(Fraction(request["y"]))', f'update(Fraction(request["y"])); {note}')
    )
    blocks = validate(client, id=f"depth2-{name}").to_dict()["coverage"]["blocks"]
    assert blocks == max(map(int, (tmp_path / "log").read_text().split()))


def test_a_seed_changes_no_id():
    def skips(seed):
        return validate(DECLINING, id="neuron-*-short", seed=seed).to_dict()["skips"]

    assert skips(7) == skips(0)
    assert len(skips(7)) == len(RULES)
