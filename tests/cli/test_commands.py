import json
import re
import subprocess
import sys
from decimal import Context
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from exactdepth2.cli import main
from exactdepth2.rationals import rational
from tests.traces import traces

ROOT = Path(__file__).parents[2]
TABLE = "a,b,y\n1,0,1\n0,2,0\n-1,1,1\n2,2,0\n"
RUNS, BATCHES = traces("run"), traces("batch")


def rounded(expected):
    return [round(Fraction(value), 30) for value in expected]


@pytest.mark.parametrize("name", RUNS)
def test_run_matches_the_reference(command, name):
    trace = RUNS[name]
    result = command(" ".join(trace["args"]) + " data --json", data="\n".join(trace["rows"])).json
    assert [Fraction(t["prediction"]) for t in result["trials"]] == rounded(trace["predictions"])
    assert result["blocks"] == trace.get("blocks", len(trace["xs"][0]))


@pytest.mark.parametrize("name", BATCHES)
def test_batch_matches_the_reference(command, name):
    trace = BATCHES[name]
    line = " ".join(trace["args"]) + " data --predict query --json"
    (query,) = command(line, data="\n".join(trace["rows"]), query=trace["query"]).json["queries"]
    assert list(map(Fraction, query["by_tau"])) == rounded(trace["by_tau"])
    assert (query["nodes"], query["prediction"]) == (trace["nodes"], query["by_tau"][query["tau"]])


def test_queries_are_matched_by_name(command):
    line = "batch data --predict q --seed 1 --json"
    expected = command(line, data=TABLE, q="1,2\n").json
    assert command(line, q="B,note,a\n2,some text,1\n").json == expected
    assert "column named 'b'" in command(line, q="a,c\n1,2\n").err


@pytest.mark.parametrize("flags", ["", "--transfer threshold", "--profile printed -U 1"])
def test_an_interrupted_check_reports_on_the_trials_that_it_finished(command, interrupt, flags):
    rows = ["1,2,1\n", "-1,0,0\n", "2,2,1\n", "0,-2,0\n", "1,1,0\n"]
    line = f"check data -P 2 --against net --json {flags}"
    network = '{"nodes": [{"inputs": [0], "weights": [0, 1], "output": "2"}]}'
    expected = command(line, data="".join(rows[:3]), net=network).json

    interrupt("Learning", 3)
    stopped = command(line, data="".join(rows))
    assert (stopped.status, stopped.said) == (130, "Interrupted on trial 4.\n")
    assert (expected["complete"], stopped.json["complete"]) == (True, False)
    for name in ("total_loss", "comparator_loss", "blocks"):
        assert stopped.json[name] == expected[name]
    for name in ("1", "1-all", "2", "3-4", "5", "6", "7-8", "weights"):
        assert stopped.json["claims"][name] == expected["claims"][name]
    assert Fraction(stopped.json["best_loss"]["lower"]) == 0


@pytest.mark.parametrize("digits", [1, 2, 6, 30])
def test_the_printed_bracket_holds_the_best_loss(command, digits):
    """One pattern has both labels, so ŷ = ½ is best, and loses 2·ln 2."""
    line = f"check data --neuron --digits {digits}"
    lower, upper = command(f"{line} --json", data="1,1\n1,0\n").json["best_loss"].values()
    assert Fraction(lower) < Fraction(Context(prec=50).ln(4)) < Fraction(upper)
    assert f" {lower} to {upper}\n" in command(line).out


def test_a_failure_too_small_for_the_table_says_how_to_see_it(command):
    result = command("check data --neuron -U 2000 --profile printed", data="1,0.9\n")
    assert "0.000000 ≥ 0.000000 is false. More places" in result.out


def test_the_report_on_iris_keeps_every_digit(command):
    result = command("check data", data=(ROOT / "examples/iris_mm.csv").read_text())
    released = (ROOT / "tests/data/release2/iris_check.txt").read_text("utf-8")
    assert (result.status, result.out) == (0, released)


def test_a_failure_gives_the_trial_both_sides_and_a_pointer(command):
    result = command("check data --neuron -U 1 --profile printed", data="1,0.9\n")
    assert result.status == 1
    assert "1 first fails on trial 1: 0.653194 ≥ 0.751478 is false" in result.out
    assert "docs/errata.md" in result.out


def test_a_saved_comparator_gives_the_same_report_and_saving_spares_other_files(command):
    first = command("check data --json --save-network net", data=TABLE)
    assert command("check data --json --against net") == first
    assert command("check data --save-network data").status == 2
    assert Path("data").read_text() == TABLE


def test_a_network_of_format_version_1_opens(command):
    saved = (ROOT / "tests/data/network_v1.json").read_text()
    report = command("check data --json --against net", data=TABLE, net=saved).json
    assert report["comparator"] == json.loads(saved)


def test_numbers_in_a_network_are_read_exactly(command):
    network = '{"nodes": [{"inputs": [0], "weights": [9007199254740993, 1], "output": 0.1}]}'
    report = command("check data -d 1 --json --against net", data=TABLE, net=network).json
    (node,) = report["comparator"]["nodes"]
    assert (node["weights"], node["output"]) == (["9007199254740993", 1], "1/10")


def test_cells_survive_long_integers(command):
    C = 10**2500
    result = command("cells points -C 1e2500 --json", points="9007199254740993\n").json
    assert result["settings"]["P"] == "9007199254740993"
    assert sum(rational(cell["volume"]) for cell in result["cells"]) == (2 * C + 1) ** 2


def test_weights_gives_the_smallest_beside_the_bounds(command):
    result = command("weights points --minimal --json", points="2\n3\n").json
    assert {"label": "10", "weights": [3, -1]} in result["cells"]
    assert [result[key] for key in ("largest", "cramer_bound", "bound")] == [3, "6", str(24**3)]


def test_winnow_prints_rationals_and_a_long_table_only_its_ends(command):
    data = "1,1\n" * 30
    trial = command("run data --transfer threshold --json", data=data).json["trials"][0]
    assert trial == {"prediction": "0", "loss": "1"}
    assert "10 rows left out" in command("run data").out
    assert "left out" not in command("run data --all").out


def test_a_limit_in_mid_run_keeps_the_finished_trials(command):
    result = command("run data -C 0 --max-blocks 3 --json", data=TABLE)
    assert (result.status, result.json["complete"]) == (3, False)
    assert result.json["trials"] == command("run data -C 0 --json").json["trials"][:1]


@pytest.mark.parametrize(
    ("line", "data", "status", "message"),
    [
        (
            "run data",
            "a,b,y\n1,2,1\n1,2.5,0\n",
            2,
            """data, row 3, column "b": '2.5' is not an integer""",
        ),
        ("cells data", "1.25\n", 2, "--scale 100"),
        ("run data", "a,y\n1,1\n2,-1\n", 2, "--positive"),
        ("run data -P 1", TABLE, 2, 'row 3, column "b"'),
        ("run data --neuron", TABLE, 2, "from 0 to 1"),
        ("run missing", "", 2, "cannot read missing"),
        ("run data -U x", TABLE, 2, "the norm U"),
        ("run data --scale 0", TABLE, 2, "erase"),
        ("check data --constants 1", TABLE, 2, "two positive numbers"),
        ("check data --against data", TABLE, 2, "data: not JSON at line 1"),
        ("run data", "1e999999999,1\n", 3, "limit"),
        ("run data --digits 1000000000", TABLE, 3, "limit"),
        ("run data -d 30", "0," * 60 + "1\n", 3, "d = 30"),
        ("check data -d 40", "0," * 40 + "1\n", 3, "d = 40"),
        ("run data --max-blocks 5", TABLE, 3, "--max-blocks"),
        ("cells data --max-blocks 5", TABLE, 3, "--max-blocks"),
    ],
)
def test_bad_input_gets_one_line(command, line, data, status, message):
    result = command(line, data=data)
    assert (result.status, result.out, result.said.count("\n")) == (status, "", 1)
    assert message in result.said


@pytest.mark.parametrize(
    ("network", "status", "message"),
    [
        ("[" * 100_000, 3, "nested"),
        ("[" * 33 + "]" * 33, 3, "nested"),
        ('{"weights": [NaN, 0]}', 2, "NaN"),
        ('{"weights": [1e999999999, 0]}', 3, "limit"),
        ('{"weights": [1e' + "9" * 30 + ", 0]}", 3, "limit"),
        ('{"weights": [1, 0], "weights": [0, 1]}', 2, "twice"),
    ],
    ids=range(6),
)
def test_bad_json_gets_one_line(command, network, status, message):
    result = command("check data --neuron --against net", data="1,0,1\n", net=network)
    assert (result.status, result.said.count("\n")) == (status, 1)
    assert message in result.said


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)
NODE = st.fixed_dictionaries(
    {
        "inputs": st.just([0, 1]) | ANYTHING,
        "weights": st.just([0, 1, 1]) | ANYTHING,
        "output": ANYTHING,
    }
)
NETWORK = st.fixed_dictionaries(
    {"nodes": st.lists(NODE | ANYTHING, max_size=2) | ANYTHING},
    optional={"format": ANYTHING, "version": ANYTHING},
)


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given((NETWORK | ANYTHING).map(json.dumps) | st.text())
def test_no_network_file_gives_a_traceback(command, text):
    result = command("check data --against net", data="1,0,1\n", net=text)
    assert result.status == 0 or (result.status in (2, 3) and result.said.count("\n") == 1)


def test_help_loads_no_heavy_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "exactdepth2", "--help"]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"sympy", "numpy", "scipy", "dask", "matplotlib", "hypothesis", "pytest"}


def test_expected_takes_masses_from_a_column_and_finds_e10(command):
    weighted = command("expected data -m 2 --mass P --json", data="x,p,y\n0,2,0\n1,1,1\n")
    repeated = command("expected data -m 2 --json", data="0,0\n0,0\n1,1\n")
    assert (weighted.status, weighted.json["claims"]["conversion"]["verdict"]) == (0, "holds")
    assert weighted.json["expected_loss"] == repeated.json["expected_loss"]
    assert "has no column 'q'" in command("expected data -m 2 --mass q").err
    for flags in ("--mass 2", "--mass p --columns x", "--mass p --scale auto"):
        other = command(f"expected data -m 2 --json {flags}", data="x,p,y\n0,2/3,0\n0.5,1/3,1\n")
        assert other.json["expected_loss"] == repeated.json["expected_loss"]
    zero = command("expected data -m 2 --mass p", data="p,x,y\n1,0,0\n0,1,1\n")
    assert 'row 3, column "p": a mass must be positive' in zero.err
    e10 = command("expected data -m 1 --profile printed --transfer threshold", data="0,0\n1,1\n")
    assert (e10.status, "theorem-4.2 fails: 0.500000 ≤ 0 is false" in e10.out) == (1, True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("check data --plot out.svg", "cost of splitting"),
        ("compare data recorded --plot out.svg", "recorded"),
        (
            "validate --id neuron-logistic-* --plot out.svg -- "
            f"{sys.executable} {ROOT / 'examples/clients/depth_two.py'}",
            "tolerance",
        ),
    ],
    ids=["check", "compare", "validate"],
)
def test_commands_draw_their_pictures(command, line, words):
    command(line, data=TABLE, recorded="0.5\n" * 4)
    assert words in Path("out.svg").read_text("utf-8")


def test_help_groups_the_commands_and_their_flags(command):
    listed = re.findall(r"^  (\w+)  ", command("--help").out, re.M)
    assert sorted(listed) == sorted(main.exactdepth2.commands)
    groups = dict(re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", command("check --help").out, re.M))
    assert ("--norm" in groups["Learner"], "--label" in groups["Table"]) == (True, True)
    assert "--norm" not in groups["Options"]
