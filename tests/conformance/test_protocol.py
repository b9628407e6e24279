"""How replies are read and judged."""

import json
from xml.etree import ElementTree

import pytest

from exactdepth2.testing import add_fixture, validate
from tests.conformance.clients import answering

ORIGIN = "cells-d1-origin"  # The square of side 3, cut at c₀ = 1/2, has parts of 6 and 3.
BLOCK = {"inputs": [0, 2], "label": "", "volume": "9/8", "plus": 0.1, "minus": 0}


def status(client, name):
    (found,) = (key for key, count in validate(client, id=name).counts.items() if count)
    return found


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ('{"0": "6", "1": 3.0}', "passed"),
        ('{"0": 6, "1": 3.000000009}', "passed"),
        ('{"0": 6, "1": 3.000000009000000000000000000000000000000001}', "failed"),
        ('{"0": 6}', "failed"),
        ('{"0": 6, "1": 3, "2": 0}', "failed"),
        ("{}", "failed"),
        *((f'{{"0": 6, "1": {bad}}}', "errors") for bad in ("null", '"NaN"', "true", "1e99999999")),
        ("[6, 3]", "errors"),
    ],
)
def test_volumes_are_judged_exactly_as_parts_of_the_box(cells, expected):
    assert status(answering(f'{{"cells": {cells}, "note": "ignored"}}'), ORIGIN) == expected


def test_a_batch_must_answer_for_every_tau():
    report = validate(answering({"by_tau": [0.5]}), id="batch-logistic-query-seen")
    (failure,) = report.to_dict()["failures"]
    assert (failure["trial"], failure["actual"]) == (2, None)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([{"skip": "no"}], "skipped"),
        ([{"ok": False}], "errors"),
        ([{"ok": 1}], "errors"),
        ([{"ok": True}, {"skip": "too late"}], "errors"),
        ([{"ok": True, "skip": None}, {"prediction": "1/2"}, {}], "errors"),
        ([{"ok": True}, {"prediction": "1/3"}, {}], "failed"),
    ],
)
def test_only_a_start_can_be_skipped_and_a_wrong_answer_outranks_an_error(replies, expected):
    assert status(answering(*replies), "neuron-logistic-short") == expected


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        (True, 'Expected "array"'),
        ([], "is empty"),
        ([BLOCK, 3], "$[1]"),
        ([{"inputs": [0, 1]}], 'missing required field "label"'),
        *(([BLOCK | {"inputs": v}], "must list 2 of the numbers") for v in ([0, 3], [-1, 0], [0])),
        *(([BLOCK | {"inputs": v}], "$[0].inputs") for v in ([0, True], ["0", "1"], "01")),
        ([BLOCK | {"label": "021"}], "0s and 1s"),
        ([BLOCK | {"label": 1}], "$[0].label"),
        ([BLOCK, BLOCK | {"label": "1"}], "not as long"),
        ([BLOCK, BLOCK | {"inputs": [2, 0]}], "an earlier block"),
        ([BLOCK | {"volume": 0}], "leave empty blocks out"),
        ([BLOCK | {"minus": "-1e-99"}], "a weight is negative"),
        *(([BLOCK | {"plus": v}], "$[0].plus") for v in ("NaN", None, True)),
        ([BLOCK | {"plus": "1e999999"}], "past the limit"),
    ],
)
def test_a_bad_list_of_blocks_is_refused_with_its_cause(blocks, message, tmp_path):
    add_fixture(tmp_path, [[0, 0, 0]], [1], box=1)
    replies = [{"ok": True, "blocks": True}, {"prediction": 0.5}, {"ok": True}]
    report = validate(answering(*replies, replies[0], {"blocks": blocks}), fixtures=tmp_path)
    assert message in report.to_dict()["client_errors"][0]["message"]


def test_a_neuron_has_no_labels(tmp_path):
    add_fixture(tmp_path, [[0]], [1], neuron=True)
    replies = [{"ok": True, "blocks": True}, {"prediction": 0.5}, {"ok": True}]
    listed = {"blocks": [BLOCK | {"inputs": [0], "label": "0"}]}
    assert "for a neuron" in str(
        validate(answering(*replies, replies[0], listed), fixtures=tmp_path)
    )


def test_a_client_that_breaks_on_one_kind_gets_three_tries_and_the_other_kinds():
    client = answering({"ok": True, "prediction": 0.5})
    counts = validate(client, id=["cells-d1-[sc]*-box", "neuron-logistic-silent"]).counts
    assert counts == {"passed": 0, "failed": 1, "skipped": 3, "errors": 3}


def test_the_largest_error_is_sought_to_the_end_of_a_case(tmp_path):
    add_fixture(tmp_path, [[0]] * 3, [1] * 3, neuron=True)  # Every prediction is 1/2.
    replies = [{"ok": True}, {"prediction": 0.5000001}, {"ok": True, "prediction": 9}]
    report = validate(answering(*replies), fixtures=tmp_path)
    assert (report.to_dict()["largest_error"], "Every error is small" in str(report)) == (
        "8.5",
        False,
    )


def test_junit_counts_each_status_and_keeps_the_clients_text_as_text(tmp_path):
    text = "</x>&\x00\x1b[2J\ud800\uffff"
    replies = map(json.dumps, [{"cells": {text: 1}}, {"skip": text}, {text: 1}])
    ids = ["cells-d1-zero-box", "neuron-tanh-short", "batch-tanh-d1"]
    validate(answering(*replies), id=ids).write_junit(tmp_path / "report.xml")
    suite = ElementTree.parse(tmp_path / "report.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped", "errors")] == [*"3111"]
    assert all(float(test.get("time")) >= 0 for test in [suite, *suite])
    for tag in ("skipped", "error"):
        assert r"</x>&\x00\x1b[2J\ud800\uffff" in suite.find(f"testcase/{tag}").text
