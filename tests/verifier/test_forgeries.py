"""Each kind of statement, and each kind of evidence, is forged and must be rejected."""

import re
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from tests.verifier.made import at, stored, with_one

OTHER_WORD = {"holds": "fails", "fails": "holds", "not-applicable": "holds", "≥": "≤", "≤": "≥"}
ENGLISH = {"note", "see", "claim", "scope", "case", "why"}
SMALL = ["winnow", "printed-neuron", "own-settings", "errata-two", "prefixes"]


def places(node, path=()):
    """The path to everything inside `node`, but for its English."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        if key not in ENGLISH:
            yield (*path, key)
            yield from places(node[key], (*path, key))


def least_change(value):
    if isinstance(value, int):
        return not value if isinstance(value, bool) else value + 1
    if isinstance(value, str) and re.fullmatch(r"[-\d./]+", value):
        return value[:-1] + ("8" if value[-1] == "9" else str(int(value[-1]) + 1))
    return OTHER_WORD.get(value, f"{value} ") if isinstance(value, str) else "0"


@pytest.mark.parametrize("name", ["winnow", "printed-neuron", "errata-two", "prefixes"])
def test_the_least_change_to_any_result_is_rejected(name, verify):
    honest, given = stored(name), {"format", "id", "settings", "comparator", "counterexample"}
    for path in places(honest["report"], ("report",)):
        if not given & set(path) and not isinstance(value := at(honest, path), dict | list):
            status, out, _ = verify(with_one(honest, path, least_change(value)))
            key = next(key for key in reversed(path) if isinstance(key, str))
            assert (status, f"{key} is stated as" in out) == (1, True), path


@pytest.mark.parametrize("name", SMALL)
def test_nothing_can_be_left_out_or_added(name, verify):
    paths = [path for path in places(stored(name)) if isinstance(path[-1], str)]
    for *path, key in Random(1).sample([path for path in paths if "scale" not in path], 15):
        shorter, longer = stored(name), stored(name)
        at(longer, path)["theorem-4.2"] = at(shorter, path).pop(key)
        assert {verify(shorter).status, verify(longer).status} <= {1, 2}, (path, key)


@pytest.mark.parametrize("name", SMALL)
def test_a_value_of_another_type_is_refused_anywhere(name, verify):
    honest, random = stored(name), Random(1)
    for path in random.choices(list(places(honest)), k=40):
        others = [None, True, 1.0, "x", [[]], {"x": 0}]
        other = random.choice([v for v in others if type(v) is not type(at(honest, path))])
        assert verify(with_one(honest, path, other)).status in (1, 2), (path, other)


CELLS, WORST = "witnesses/cells/0", "report/claims/1-all/counterexample"
FORGERIES = [
    # The table and the settings.
    ("winnow", "ys/0", "0", "is stated as"),
    ("printed-neuron", "ys/0", "2", "label is outside"),
    ("tiny-block", "ys/0", "-2", "label is outside"),
    ("winnow", "ys/0", "1/2", "label is outside"),
    ("no-constants", "ys/0", "11/7", "label is outside"),
    ("printed-neuron", "xs/0/0", "2", "input is outside"),
    ("monotone", "xs/0/0", "1/2", "input is outside"),
    ("winnow", "xs/0/0", "99", "input is outside"),
    ("printed-neuron", "report/settings/b", "5", "is stated as"),
    ("printed-neuron", "report/settings/b", "0", "a and b must be positive"),
    ("printed-neuron", "report/settings/U", "0", "must be positive"),
    ("printed-neuron", "report/settings/transfer", "tanh", "not printed"),
    ("no-constants", "report/settings/rate", "1/16", "settings.a is stated as null"),
    ("winnow", "report/settings/delta", "2", "δ ≤ 1"),
    ("winnow", "report/settings/rate", "1", "α > 1"),
    ("winnow", "report/settings/C", "-1", "C ≥ 0"),
    ("errata-two", "report/errata", [], "must list some"),
    # Networks.
    ("winnow", "report/comparator/nodes", [], "is stated as"),
    ("winnow", "report/comparator/nodes/0/inputs", [-1], "unfit node"),
    ("winnow", "witnesses/network/nodes/0/inputs", [1], "unfit node"),
    ("winnow", "witnesses/network/nodes/0/weights", [1], "unfit node"),
    ("square-loss", "witnesses/network/weights", ["1", "0"], "must have N weights"),
    ("square-loss", "witnesses/network/weights", ["2"], "outside the class"),
    ("square-loss", "witnesses/network/weights", ["-2"], "outside the class"),
    ("monotone", "witnesses/network/weights", ["-2"], "outside the class"),
    ("monotone", "witnesses/network/weights", ["3/2"], "within δ of 1"),
    ("printed-neuron", f"{WORST}/weights", ["2"], "not a network of the class"),
    ("own-settings", f"{WORST}/nodes/0/output", "-4", "does not break"),
    ("printed-neuron", WORST, None, "no counterexample"),
    # Cells. The true ones are (-1, 0), (0, -1), (0, 1) and (1, 0).
    ("own-settings", "witnesses/cells", [], "one list for each projection"),
    ("own-settings", CELLS, [[-1, 0], [0, -1], [0, 1]], "more cells than vectors"),
    ("own-settings", CELLS, [[-1, 0]], "more cells than vectors"),
    ("own-settings", f"{CELLS}/0", [2, 0], "two vectors are in one cell"),
    ("own-settings", f"{CELLS}/0", [-1, 0, 0], "d + 1 entries"),
    ("own-settings", f"{CELLS}/0", [-513, 0], "too large to show Lemma 3.3"),
    # The lower end of L_opt, which for the square loss is (2 − 1)² + (2 − 1/2)² = 13/4.
    ("square-loss", "witnesses/lower", "-1", "negative, or is above the upper end"),
    ("square-loss", "witnesses/lower", "3250001/1000000", "negative, or is above the upper end"),
    ("square-loss", "witnesses/dual", ["0", "0"], "do not prove"),
    ("square-loss", "witnesses/dual", ["1"], "one entry for each point"),
    ("square-loss", "witnesses/conflicts", [[[0, 1]]], "proves nothing"),
    ("printed-neuron", "witnesses/dual", ["0"], "do not prove"),
    ("winnow-conflicts", "witnesses/conflicts", [], "do not prove"),
    ("winnow-conflicts", "witnesses/conflicts/0", [[0, 1]], "proves nothing"),
    ("winnow-conflicts", "witnesses/conflicts/0", [[0, 0]], "proves nothing"),
    ("winnow-conflicts", "witnesses/conflicts/0", [], "proves nothing"),
    ("winnow-conflicts", "witnesses/conflicts/0/0", [99, 1], "proves nothing"),
    ("winnow-conflicts", "witnesses/conflicts/0/0", [-1, 1], "proves nothing"),
    ("prefixes", "own", ["rate"], "own is stated as"),
    # Prefixes.
    ("prefixes", "witnesses/prefixes", [], "is stated as"),
    ("prefixes", "witnesses/prefixes/0/trials", 0, "trials must rise"),
    ("prefixes", "witnesses/prefixes/0/trials", 10**6, "trials must rise"),
    ("prefixes", "witnesses/prefixes/0/lower", "1000", "above the upper end"),
    ("prefixes", "witnesses/prefixes/0/network/weights", ["1000"], "outside the class"),
]


@pytest.mark.parametrize(("name", "path", "value", "reason"), FORGERIES)
def test_a_forgery_is_rejected_for_its_reason(name, path, value, reason, verify):
    status, out, _ = verify(with_one(stored(name), path, value))
    assert (status, out.startswith("REJECTED: "), reason in out) == (1, True, True), out


def proves(verify, honest, lower, **evidence):
    """Whether this lower end is accepted, once the best network is hidden so that it cannot tell.

    The report no longer fits, so an accepted proof is followed by a rejected figure.
    """
    network = honest["witnesses"]["network"]
    empty = network | (
        {"nodes": []} if "nodes" in network else {"weights": ["0"] * len(honest["xs"][0])}
    )
    witnesses = honest["witnesses"] | {"network": empty, "lower": str(lower), **evidence}
    out = verify(with_one(honest, "report/comparator", empty) | {"witnesses": witnesses}).out
    assert "do not prove" in out or "is stated as" in out, out
    return "is stated as" in out


@pytest.mark.parametrize("transfer", ["logistic", "identity", "tanh", "arctan", "threshold"])
def test_a_lower_end_that_is_too_high(transfer, certify, verify):
    """The bracket is narrower than this step, so the forged end is above L_opt."""
    rows = [[0, 1], [0, 1], [1, 0], [2, 1], [2, 1], [3, 0]]
    honest = certify(rows, f"--transfer {transfer} -U 2 --digits 6")
    lower, step = Fraction(honest["witnesses"]["lower"]), Fraction(1, 10**6)
    assert proves(verify, honest, lower)
    assert not proves(verify, honest, lower + (1 if transfer == "threshold" else step))


def test_no_dual_proves_more_than_the_truth(verify):
    """With the square loss L_opt is 13/4, as above. Winnow's is 2, by the stored bracket."""
    random = Random(1)
    for name, too_high in ("square-loss", "3250001/1000000"), ("winnow-conflicts", "3"):
        honest = stored(name)
        for _ in range(25):
            dual = [str(Fraction(random.randint(-8, 8), 8)) for _ in honest["witnesses"]["dual"]]
            assert not proves(verify, honest, too_high, dual=dual)


@pytest.mark.parametrize("seed", range(4))
def test_conflicts_prove_just_what_trying_all_outputs_does(seed, certify, verify):
    """If the points have a + b = c + e, no neuron says 1 on a and b, and 0 on c and e."""
    random, points = Random(seed), list(product((0, 1), repeat=3))
    rows = [[*x, sum(x) % 2] for x in points + random.choices(points, k=6)]
    honest = certify(rows, "--neuron --transfer threshold --digits 2")
    ties = [
        [[a, 1], [b, 1], [c, -1], [e, -1]]
        for a, b, c, e in product(range(8), repeat=4)
        if a < b and c < e and a != c and (a | b, a & b) == (c | e, c & e)
    ]
    conflicts = random.sample(ties, 20)
    fewest = min(
        sum(says[points.index(tuple(x))] != y for *x, y in rows)
        for says in product((0, 1), repeat=8)
        if not any(all(says[i] == (g > 0) for i, g in conflict) for conflict in conflicts)
    )
    assert fewest > 1
    assert proves(verify, honest, fewest, dual=["0"] * 8, conflicts=conflicts)
    assert not proves(verify, honest, fewest + 1, dual=["0"] * 8, conflicts=conflicts)
