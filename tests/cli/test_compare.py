from math import exp, tanh

import pytest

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
    offered = command("compare data column --neuron").out.split("--tolerance ")[1].rstrip(".\n")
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


def test_a_column_can_be_picked(command):
    table = "trial,p\n" + "".join(f"{t},{p}\n" for t, p in enumerate(recorded().split(), 1))
    assert "with --prediction-column" in command(LINE, data=DATA, column=table).err
    assert command(f"{LINE} --prediction-column p").status == 0
    assert "give --prediction-column a position" in command(f"{LINE} --prediction-column q").err


@pytest.mark.parametrize(
    ("flags", "column", "message"),
    [
        ("", "0.5\n", "has 1 predictions, but data has 6 rows"),
        ("", "0.5\nNA\n", "row 2"),
        ("", "0,5\n0,6\n", "sep=;"),
        ("--tolerance -1", recorded(), "--tolerance must be at least"),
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
