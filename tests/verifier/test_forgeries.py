"""Each kind of statement, and each kind of witness, is forged and must be rejected."""

import re
from copy import deepcopy
from fractions import Fraction
from functools import reduce
from operator import getitem

import pytest
from exactdepth2.verifier.main import confirm
from exactdepth2.verifier.statements import Rejected
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.errors import InputError
from exactdepth2.paper.networks import Wire
from exactdepth2.proof.duality import Proof
from exactdepth2.proof.judge import IntegerWeights
from tests.verifier.made import certificate, stored

OTHER_WORD = {"holds": "fails", "fails": "holds", "not-applicable": "holds", "≥": "≤", "≤": "≥"}
SMALL = ["winnow", "printed-neuron", "own-settings", "errata-two"]


def places(node, path=()):
    """The path to everything inside `node`."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(node[key], (*path, key))


def least_change(value):
    if isinstance(value, int):
        return not value if isinstance(value, bool) else value + 1
    if isinstance(value, str) and re.fullmatch(r"[-\d./]+", value):
        return value[:-1] + ("8" if value[-1] == "9" else str(int(value[-1]) + 1))
    return OTHER_WORD.get(value, f"{value} ") if isinstance(value, str) else "0"


def with_one(honest, path, value):
    forged = deepcopy(honest)
    reduce(getitem, path[:-1], forged)[path[-1]] = value
    return forged


def is_statement(path):
    """Another node may be just as good, and b has no effect where the comparator has no loss."""
    return not {"nodes", "b"} & set(path)


@pytest.mark.parametrize("name", ["winnow", "printed-neuron", "errata-two"])
def test_the_least_change_to_any_statement_is_rejected(name):
    honest = stored(name)
    for path in filter(is_statement, places(honest["report"], ("report",))):
        if not isinstance(value := reduce(getitem, path, honest), dict | list):
            with pytest.raises((Rejected, InputError)) as caught:
                confirm(with_one(honest, path, least_change(value)))
            if path[1] not in ("format", "settings", "comparator") and "counterexample" not in path:
                assert caught.type is Rejected
                assert path[-1] == "id" or str(path[-1]) in str(caught.value)


@given(st.sampled_from(SMALL), st.data())
def test_nothing_can_be_left_out_or_added(name, data):
    forged = stored(name)
    paths = [path for path in places(forged) if isinstance(path[-1], str) and path[-1] != "scale"]
    *path, key = data.draw(st.sampled_from(paths))
    owner = reduce(getitem, path, forged)
    if data.draw(st.booleans()):
        del owner[key]
    else:
        owner["theorem-4.2"] = owner[key]
    with pytest.raises((Rejected, InputError)):
        confirm(forged)


@given(st.sampled_from(SMALL), st.data())
def test_a_value_of_another_type_is_refused_anywhere(name, data):
    honest = stored(name)
    path = data.draw(st.sampled_from(list(places(honest))))
    old = reduce(getitem, path, honest)
    other = st.sampled_from([None, True, 10**9, "x", [[]], {"x": 0}])
    with pytest.raises((Rejected, InputError)):
        confirm(with_one(honest, path, data.draw(other.filter(lambda v: type(v) is not type(old)))))


@pytest.mark.parametrize(
    ("name", "path", "value", "reason"),
    [
        ("winnow", ("ys", 0), "0", "is stated as"),
        ("printed-neuron", ("report", "settings", "b"), "5", "is stated as"),
        ("printed-neuron", ("ys", 0), "2", "a label is not from 0 to 1"),
        ("printed-neuron", ("xs", 0, 0), "2", "outside the range"),
        ("winnow", ("xs", 0, 0), "99", "outside the range"),
        ("winnow", ("report", "settings", "delta"), "2", "δ ≤ 1"),
        ("winnow", ("report", "settings", "rate"), "1", "α > 1"),
        ("winnow", ("report", "settings", "C"), "-1", "C ≥ 0"),
        ("winnow", ("report", "comparator", "nodes"), [], "is stated as"),
        ("winnow", ("report", "comparator", "nodes", 0, "inputs"), [-1], "must ascend"),
        ("winnow", ("witnesses", "network", "nodes", 0, "inputs"), [1], "must ascend"),
        ("printed-neuron", ("report", "settings", "U"), "0", "U must be positive"),
        ("printed-neuron", ("report", "settings", "transfer"), "tanh", "prints no such rule"),
        ("printed-neuron", ("report", "settings", "a"), None, "settings.a is stated as None"),
        ("errata-two", ("report", "errata"), [], "must list some"),
    ],
)
def test_a_table_or_a_setting_outside_the_premises_is_rejected(name, path, value, reason):
    with pytest.raises(Rejected, match=reason):
        confirm(with_one(stored(name), path, value))


@pytest.mark.parametrize(
    ("network", "reason"),
    [(["2"], "not a network of the class"), (["-1"], "does not break"), (None, "does not show")],
)
def test_a_counterexample_must_be_one(network, reason):
    honest = certificate([[1]], [1], transfer="identity", profile="printed", neuron=True, norm=1)
    path = ("report", "claims", "1-all", "counterexample")
    forged = network and reduce(getitem, path, honest) | {"weights": network}
    with pytest.raises(Rejected, match=reason):
        confirm(with_one(honest, path, forged))


# From here on the engine makes the report from the forged evidence. So every figure agrees with
# the lie, and only the test of the witness itself can expose it.

XS, YS = [[0], [1], [2], [3]], [1, 0, 1, 0]


def assert_rejected(reason, forge, xs=XS, ys=YS, **options):
    forged = certificate(xs, ys, forge, digits=3, **options)
    with pytest.raises(Rejected, match=reason):
        confirm(forged)


@pytest.mark.parametrize("transfer", ["logistic", "identity", "tanh", "arctan", "threshold"])
def test_a_lower_end_that_is_too_high(transfer):
    """The bracket is narrower than this step, so the forged end is above L_opt."""
    step = 1 if transfer == "threshold" else fmpq(1, 10**6)
    forge = lambda e: e._replace(lower=e.lower + step)  # noqa: E731
    assert_rejected("do not prove", forge, transfer=transfer, norm=2)


def test_a_negative_lower_end():
    assert_rejected("negative", lambda e: e._replace(lower=fmpq(-1)))


@given(st.lists(st.fractions(-3, 3, max_denominator=4), min_size=2, max_size=2))
def test_no_dual_point_proves_more_than_the_truth(dual):
    """The weight is at most 1, so z = (1, 1/2) at best, and L_opt is (2 − 1)² + (2 − 1/2)²."""
    forged = stored("square-loss")
    assert Fraction(forged["witnesses"]["lower"]) == Fraction(13, 4)
    forged["witnesses"] |= {"lower": "3250001/1000000", "dual": list(map(str, dual))}
    with pytest.raises(Rejected, match="do not prove"):
        confirm(forged)


@pytest.mark.parametrize("transfer", ["logistic", "identity"])
def test_another_dual_point(transfer):
    assert_rejected(
        "do not prove", lambda e: e._replace(proof=Proof([0] * 4)), transfer=transfer, norm=1
    )


@pytest.mark.parametrize(
    ("weights", "options", "reason"),
    [
        ([5], {}, "norm is over U"),
        ([-5], {}, "norm is over U"),
        ([-2], {"transfer": "threshold", "monotone": True}, "not monotone"),
        ([fmpq(3, 2)], {"transfer": "threshold"}, "within δ of 1"),
    ],
)
def test_a_witness_outside_the_class(weights, options, reason):
    witness = [(Wire(i), fmpq(u)) for i, u in enumerate(weights)]
    assert_rejected(
        reason, lambda e: e._replace(witness=witness), [[1]], [1], neuron=True, **options
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda own: own[1:], "more cells than vectors"),
        (lambda own: [own[1], *own[1:]], "one integer vector each"),
        (lambda own: [own[0], *own], "one integer vector each"),
        # The report then says that the lemma fails, which no list of vectors could show.
        (lambda own: [tuple(10**9 * c for c in vector) for vector in own], "too large"),
    ],
    ids=["dropped", "in-another-cell", "repeated", "inflated"],
)
def test_a_forged_list_of_cells(change, reason):
    def forge(evidence):
        own = change(evidence.integer_weights.vectors[0])
        return evidence._replace(integer_weights=IntegerWeights(len(own), [own]))

    assert_rejected(reason, forge)


@pytest.mark.parametrize(
    ("conflicts", "reason"),
    [
        ([], "do not prove"),
        ([[[0, 1]]], "proves nothing"),
        ([[[0, 0]]], "proves nothing"),
        ([[]], "proves nothing"),
        ([[[99, 1]]], "proves nothing"),
        ([[[-1, 1]]], "proves nothing"),
    ],
)
def test_forged_conflicts(conflicts, reason):
    with pytest.raises(Rejected, match=reason):
        confirm(with_one(stored("winnow-conflicts"), ("witnesses", "conflicts"), conflicts))
