from fractions import Fraction
from math import exp, tanh

import numpy as np
import pytest

from benchmarks.clients import SAMPLER, client

LABELS = [1, 0, 1, 1, 0, 1]
DATA = "".join(f"1,{y}\n" for y in LABELS)
LINE = "compare data column --neuron --json"


def recorded(
    form="%r", late=False, labels=LABELS, phi=lambda z: 1 / (1 + exp(-z)), U=4, rate=1 / 4
):
    """Figure 2 with one input that is always 1, where W⁺ − W⁻ is tanh θ."""
    theta, values = 0, [phi(0)]
    for y in labels:
        theta += rate * (y - values[-1])
        values.append(phi(U * tanh(theta)))
    return "".join(form % value + "\n" for value in (values[1:] if late else values[:-1]))


def verdict(result):
    return result.status, *(result.json[key] for key in ("agrees", "first_divergence", "diagnosis"))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (recorded(), (0, True, None, [])),
        ("prediction\n" + recorded("%.18e"), (0, True, None, [])),
        (recorded(late=True), (1, False, 1, ["prediction-after-update"])),
        (recorded(U=1), (1, False, 2, ["norm-left-out"])),
        (recorded("%.4f", U=1), (1, False, 2, ["norm-left-out"])),
        (recorded(U=3), (1, False, 2, [])),
    ],
)
def test_verdict_and_diagnosis(command, column, expected):
    result = command(LINE, data=DATA, column=column)
    assert verdict(result) == expected
    assert result.json["rounding_tolerance"] is None


@pytest.mark.parametrize(("form", "unit"), [("%.4f", "1/10000"), ("%g", "1/1000000")])
def test_rounding_is_recognised_and_the_tolerance_offered_is_enough(command, form, unit):
    result = command(LINE, data=DATA, column=recorded(form))
    assert (verdict(result), result.json["rounding_tolerance"]) == ((1, False, 2, []), unit)
    offered = command("compare data column --neuron").out.split("--tolerance ")[1].split(".\n")[0]
    assert command(f"{LINE} --tolerance {offered}").status == 0


def test_rounding_to_significant_figures_is_recognised(command):
    labels = ["0.001", 3, 3, 3]
    column = recorded("%.5g", labels=map(float, labels), phi=float, rate=1 / 12)
    data = "".join(f"1,{y}\n" for y in labels)
    result = command(f"{LINE} --transfer identity", data=data, column=column)
    assert result.json["rounding_tolerance"] == "1/10000"


def test_whole_numbers_are_not_excused_as_rounding(command):
    result = command(LINE, data=DATA, column=recorded("%.0f"))
    assert (result.status, result.json["rounding_tolerance"]) == (1, None)


def test_a_chaotic_run_is_undecided_not_passed_or_failed(command):
    labels = [0.7] * 150
    result = command(
        f"{LINE} --transfer identity -U 1 --rate 6",
        data="".join(f"1,{y}\n" for y in labels),
        column=recorded(labels=labels, phi=float, U=1, rate=6),
    )
    assert verdict(result) == (3, None, None, [])
    assert 1 < result.json["judged"] < 150
    tolerances = [Fraction(trial["tolerance"]) for trial in result.json["trials"]]
    assert tolerances == sorted(tolerances)
    assert float(result.json["largest_error"]) > tolerances[0]


def test_a_column_can_be_picked(command):
    table = "trial,p\n" + "".join(f"{t},{p}\n" for t, p in enumerate(recorded().split(), 1))
    assert "with --prediction-column" in command(LINE, data=DATA, column=table).err
    assert command(f"{LINE} --prediction-column p").status == 0
    assert "--prediction-column one of 'trial', 'p'" in command(f"{LINE} --prediction-column q").err


@pytest.mark.parametrize(
    ("flags", "column", "message"),
    [
        ("", "0.5\n", "has 1 predictions, but the table has 6 rows"),
        ("", "0.5\nNA\n", "row 2"),
        ("", "0,5\n0,6\n", "sep=;"),
        ("--tolerance -1", recorded(), "tolerance must be at least"),
    ],
)
def test_refusals(command, flags, column, message):
    result = command(f"{LINE} {flags}", data=DATA, column=column)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize("word", ["nan", "-inf", "Inf", "NaN"])
def test_a_prediction_that_is_not_finite_differs(command, word):
    column = "\n".join([*recorded().split()[:3], word, word, word])
    result = command(LINE, data=DATA, column=column)
    assert (verdict(result)[:3], result.json["trials"][3]["actual"]) == ((1, False, 4), None)
    assert "got no finite number" in command("compare data column --neuron --plot e.png").out


def test_the_header_of_an_unnamed_series_is_named_as_the_cause(command):
    result = command(LINE, data=DATA, column="0\n" + recorded())
    assert (result.status, "header=False" in result.err) == (2, True)


def test_a_number_is_fitted_and_a_tie_names_no_fault(command):
    assert command(LINE, data=DATA, column=recorded(U=3)).json["fitted"] == {"norm-factor": "3/4"}
    halved = command(LINE, data=DATA, column=recorded(rate=1 / 8)).json
    assert (halved["diagnosis"], halved["fitted"]) == ([], {})
    assert halved["candidates"] == [["negative-weights-frozen"], ["rate-factor=1/2"]]


@pytest.mark.parametrize("finite", [0, 1])
def test_nans_are_blamed_on_no_fault(command, finite):
    result = command(LINE, data=DATA, column="p\n" + "0.5\n" * finite + "nan\n" * (6 - finite))
    assert (verdict(result), result.json["candidates"]) == ((1, False, 1 + finite, []), [])
    printed = command("compare data column --neuron --plot e.svg")
    assert (printed.status, "small" in printed.out) == (1, False)


def test_single_precision_has_its_own_tolerance(command):
    def column(U):
        return "".join(f"{np.float32(value)}\n" for value in recorded(U=U).split())

    assert command(LINE, data=DATA, column=column(4)).status == 1
    assert command(f"{LINE} --precision single").status == 0
    result = command(f"{LINE} --precision single", column=column(1))
    assert verdict(result) == (1, False, 2, ["norm-left-out"])


def test_a_samplers_column_is_judged_as_far_as_its_nodes_allow(command):
    rows, line = [(2, 1), (-1, 0), (0, 1), (3, 0)], "compare data column --json -C 1"
    data = "".join(f"{x},{y}\n" for x, y in rows)
    start = {"op": "start", "model": "depth2", "transfer": "logistic", "profile": "corrected"}
    start |= {"monotone": False, "N": 1, "d": 1, "C": "1", "U": "4", "rate": "1/4"}

    def column(*edits):
        ask, lines = client(SAMPLER, *edits, arguments=(100_000, 0)), []
        ask(start)
        for x, y in rows:
            lines.append(f"{ask({'op': 'predict', 'x': [x]})['prediction']}\n")
            ask({"op": "update", "y": y})
        return "".join(lines)

    assert command(line, data=data, column=column()).status == 1
    assert command(f"{line} --samples 100000").status == 0
    assert command(f"{line} --samples 10").status == 3
    assert command(f"{line} --samples 100000", column=column((">= 0.5", ">= 0"))).status == 1


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("0.5\n" * 16, ("holds", None)),
        ("0.5\n" * 20, ("fails", 17)),
        ("0.5\nnan\n", ("not-applicable", None)),
        ("0.5\n1.5\n", ("not-applicable", None)),
    ],
)
def test_the_loss_bound_is_judged_on_the_recorded_predictions(command, column, expected):
    """t·ln 2 first passes 4/3·t·ln(1 + e⁻⁴) + 16·ln 2 at t = 17."""
    result = command(LINE, data="1,1\n" * column.count("\n"), column=column)
    claim = result.json["claims"]["neuron-bound"]
    assert (result.status, claim["verdict"], claim["first_failure"]) == (1, *expected)


@pytest.mark.parametrize(("pairs", "words"), [(1, "holds, even if"), (200, "does not apply")])
def test_the_loss_bound_cuts_cells_only_if_it_must_and_may(command, pairs, words):
    """Winnow rightly says 0 and cuts nothing. L_opt needs 4 cells, and 16·ln 32 is under 400."""
    line = "compare data column --transfer threshold -U 2 --max-blocks 3"
    result = command(line, data="1,0\n2,0\n" * pairs, column="1\n1\n" * pairs)
    assert (result.status, words in result.out) == (1, True)
