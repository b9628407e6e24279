"""Lookahead Prediction is one neuron on the outputs of a hidden node for each cell."""

import json
from fractions import Fraction
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import InputError, check
from exactdepth2.cli.main import execute
from exactdepth2.learn.engine.sum_tree import SumTree
from exactdepth2.paper import figure3, section4

XS, YS = [["1/2", 0], ["1/3", 2], [-1, "1/10"], [0, 0]], [1, 0, 1, 0]
FRACTIONS = st.sampled_from([Fraction(n, 4) for n in (-4, -1, 0, 1, 2, 6)])


def hidden_outputs(xs, d):
    """By the paper's own polyhedra. Multiplying the inputs by 4 changes no cell's label."""
    scaled = [tuple(int(4 * value) for value in x) for x in xs]
    return section4.hidden_outputs(section4.polyhedra(figure3.boxes(2, d, 1), scaled))


@pytest.mark.parametrize("transfer", ["logistic", "identity", "threshold"])
@settings(max_examples=settings().max_examples // 4)
@given(
    rows=st.lists(st.tuples(FRACTIONS, FRACTIONS, st.integers(0, 1)), min_size=3, max_size=5),
    c=st.tuples(*[st.integers(-2, 2)] * 2),
    d=st.integers(1, 2),
)
def test_its_ledger_is_that_of_a_neuron_on_the_hidden_outputs(transfer, rows, c, d):
    xs, ys = [row[:2] for row in rows], [row[2] for row in rows]
    node = {"inputs": [1], "weights": c, "output": 2}
    options = {"transfer": transfer, "digits": 12}
    report = check(xs, ys, against={"nodes": [node]}, lookahead=True, fan_in=d, **options)
    outputs = hidden_outputs(xs, d)
    columns = list(zip(*outputs, strict=True))
    own = tuple(int(c[0] + c[1] * x[1] >= Fraction(1, 2)) for x in xs)
    weights = [2 * (j == columns.index(own)) for j in range(len(columns))]
    neuron = check(outputs, ys, against={"weights": weights}, neuron=True, **options)
    assert (report.holds, report.block_count) == (True, len(columns))
    for ours, theirs in zip(report.ledger, neuron.ledger, strict=True):
        # The rest of the norm lies on a node that never fires in one, and on input 0 in the other.
        for name in ("prediction", "loss", "comparator_loss", "1.right", "1-all.left"):
            assert str(ours[name]) == str(theirs[name]), name


def test_the_distance_and_the_bound_by_hand():
    """One point gives two nodes, so four weights of ¼. The comparator has all its norm on one."""
    node = {"inputs": [0], "weights": [0, 1], "output": 4}
    report = check([["1/2"]], [1], against={"nodes": [node]}, lookahead=True)
    a, b = (float(Fraction(report.settings[name])) for name in "ab")
    assert float(report.ledger[0]["D_before"]) == pytest.approx(log(4))
    assert float(report.bound) == pytest.approx((b * log(1 + 2.718281828459**-4) + log(4)) / a)
    assert list(report.claims) == ["1", "1-all", "2", "lookahead-bound", "weights"]


def test_the_printed_bound_is_m_times_theorem_4_2():
    report = check(XS, YS, lookahead=True, profile="printed", norm=3)
    overhead = 9 * 3 * log(2 * 3)  # U²(d+1)·ln(Nm)
    assert float(report.bound) == pytest.approx(4 / 3 * float(report.best_loss.lower) + overhead)


def test_the_best_network_is_given_for_the_inputs_as_they_are():
    report = check(XS, YS, lookahead=True, transfer="threshold")
    for x, y in zip(XS, YS, strict=True):
        z = 0
        for node in report.comparator["nodes"]:
            bias, *c = node["weights"]
            height = bias + sum(w * Fraction(x[i]) for w, i in zip(c, node["inputs"], strict=True))
            z += Fraction(node["output"]) * (height >= Fraction(1, 2))
        assert (z >= 1) == y


def test_a_learner_that_never_updates_is_caught(monkeypatch):
    monkeypatch.setattr(SumTree, "scale", lambda *_: None)
    report = check(XS[:1] * 80, [1] * 80, lookahead=True, transfer="identity", norm=1)
    failing = {name for name, claim in report.claims.items() if claim.verdict == "fails"}
    assert failing == {"1", "1-all", "2", "lookahead-bound"}


@pytest.mark.parametrize("option", [{"neuron": True}, {"box": 3}, {"workers": 2}])
def test_settings_of_other_learners_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        check(XS, YS, lookahead=True, **option)


def test_the_command_takes_decimals(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("x,y\n0.5,1\n1.25,0\n")
    assert execute(["check", str(tmp_path / "t.csv"), "--lookahead", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["settings"]["model"], found["blocks"]) == ("lookahead", 4)
