"""What the engine reports, the verifier confirms, on other arithmetic and other geometry."""

from itertools import product
from random import Random

import pytest

from tests.verifier.made import CONFIRMED, STORED, stored, with_one

RULES = {
    "--transfer logistic": ["0", "1", "1/2", "9/10"],
    "--transfer logistic --profile printed": ["0", "1", "9/10"],
    "--transfer identity": ["0", "2", "-1/2"],
    "--transfer identity --profile printed": ["0", "1", "-7"],
    "--transfer tanh": ["0", "1", "-1", "1/2"],
    "--transfer arctan": ["0", "1", "-3/2"],
    "--transfer threshold": ["0", "1"],
    "--transfer threshold --profile printed --delta 1/2": ["0", "1"],
    "--transfer threshold --monotone": ["0", "1"],
}


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_what_a_release_wrote_is_still_confirmed(path, verify):
    status, out, _ = verify(path.read_bytes())
    assert (status, "CONFIRMED: " in out) == (0, True), out


@pytest.mark.parametrize("model", ["--neuron", "-d 1", "-d 2", "-d 2 -C 0", "-d 3 -C 1"])
@pytest.mark.parametrize("rule", RULES)
def test_every_rule(rule, model, certify, verify):
    random = Random(rule + model)
    inputs = (0, 1) if model == "--neuron" else range(-3, 4)
    rows = [[*random.choices(inputs, k=3), random.choice(RULES[rule])] for _ in range(5)]
    own = random.choice(["", "", "--rate 3/2", "--constants 1/2,1/3"])
    flags = f"{rule} {model} {own} -U {random.choice(['1', '5/2', '9'])}"
    node = {"inputs": [1], "weights": [0, 1], "output": "2"}
    network = {"weights": ["2", "0", "-1/4"]} if model == "--neuron" else {"nodes": [node]}
    made = certify(
        rows, f"{flags} --digits {random.choice([0, 2, 30])}", random.choice([None, network])
    )
    assert CONFIRMED in verify(made).out


TIES = {
    "z is 0 by symmetry": ([[1, 0, 1], [0, 1, -1], [1, 1, 0]], "--transfer identity"),
    "Winnow's z is 1": ([[1, 0, 0, 0]], "--transfer threshold --monotone -U 3"),
    "both losses are ln 2": ([[0, 1]], "--constants 1,1"),
    "an update is undone": (
        [[1, 1], [1, 1], [1, 1], [1, 0], [1, 1], [1, 0]],
        "--transfer threshold -U 2 --constants 1/8,1/4 --digits 2",
    ),
    "no loss at all": ([[1, "1/2"], [0, "1/2"]], ""),
    "a slack that needs more digits": (
        [[1, 1]] + [[1, 0]] * 30,
        "--transfer identity -U 1 --rate 0.99",
    ),
}


@pytest.mark.parametrize("name", TIES)
def test_ties_and_near_ties(name, certify, verify):
    rows, flags = TIES[name]
    assert CONFIRMED in verify(certify(rows, f"--neuron {flags}")).out


def test_a_fan_in_of_five(certify, verify):
    rows = [[1, 0, 2, -1, 0, 1], [0, 1, 1, 2, 0, 0], [2, 2, 0, 1, 1, 1]]
    assert "There are 8 blocks." in verify(certify(rows, "-d 5")).out


@pytest.mark.parametrize("variant", ["", "--monotone"])
def test_a_lower_end_that_rests_on_conflicts(variant, certify, verify):
    rows = [[*x, sum(x) % 2] for x in product((0, 1), repeat=4)]
    made = certify(rows, f"--neuron --transfer threshold -U 6 {variant}")
    assert made["witnesses"]["conflicts"]
    assert CONFIRMED in verify(made).out


@pytest.mark.parametrize(
    ("weights", "reading"),
    [
        (["2", "-2", "0"], "strong"),
        (["2", "-1", "1"], "weak"),
        (["2", "1/2", "-2"], "none"),
    ],
)
def test_each_reading_of_separation(weights, reading, certify, verify):
    made = certify([[1, 1, 1, 1]], "--neuron --transfer threshold -U 9", {"weights": weights})
    assert made["report"]["separation"]["comparator"] == reading
    assert CONFIRMED in verify(made).out
    for other in {"strong", "weak", "none", "at least weak"} - {reading}:
        assert verify(with_one(made, "report/separation/comparator", other)).status == 1


def test_a_separation_with_too_many_sums_is_at_least_weak(certify, verify):
    weights = [str(2**i) for i in range(2, 22)]
    made = certify([[1] * 21], f"--neuron --transfer threshold -U {10**7}", {"weights": weights})
    assert made["report"]["separation"]["comparator"] == "at least weak"
    assert CONFIRMED in verify(made).out


def test_what_is_the_users_own_or_unconfirmed_is_named(verify):
    lines = verify(stored("own-settings")).out.splitlines()
    assert "The user's own choice, and not the profile's: C, rate, constants." in lines
    assert [line[:26] for line in lines[lines.index(CONFIRMED) + 1 :]] == [
        "Not confirmed: the English",
        "Not confirmed: the scale. ",
        "In version 1, a bound on t",
    ]
    out = verify(stored("prefixes")).out
    assert ("scale" in out, "version 1" in out) == (False, False)


def test_a_report_that_leaves_a_claim_open_is_not_confirmed(verify):
    left_open = with_one(stored("square-loss"), "report/claims/neuron-bound/verdict", "undecided")
    assert verify(left_open)[:2] == (3, "UNDECIDED: the report leaves neuron-bound open.\n")


def test_a_bound_that_fails_early_holds_only_in_version_1(verify):
    """It holds on the whole table, which is all that version 1 says."""
    old = stored("fails-early-version-1")
    assert old["report"]["claims"]["neuron-bound"]["verdict"] == "holds"
    new = with_one(old, "witnesses/prefixes", []) | {"version": 2, "own": []}
    assert "verdict is stated as 'holds', but it is 'undecided'" in verify(new).out
