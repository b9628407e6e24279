"""Judging replies, shrinking failures, and giving up on a broken client."""

from dataclasses import replace
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from flint import fmpq

from exactdepth2.conformance.junit import to_junit
from exactdepth2.conformance.play import play
from exactdepth2.conformance.process import ClientError
from exactdepth2.conformance.validation import validate
from tests.conformance.clients import case, cases, example_client

ORIGIN = "cells-d1-origin"  # The square of side 3, cut at c₀ = 1/2, has parts of 6 and 3.


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ({"0": "6", "1": Decimal("3.0")}, "passed"),
        ({"0": 6, "1": "3.000000009"}, "passed"),
        ({"0": 6, "1": "3.000000009000000000000000000000000000000001"}, "failed"),
        ({"0": 6}, "failed"),
        ({"0": 6, "1": 3, "2": 0}, "failed"),
        ({}, "failed"),
        ({"0": 6, "1": None}, "error"),
        ({"0": 6, "1": "NaN"}, "error"),
        ({"0": 6, "1": True}, "error"),
        ({"0": 6, "1": Decimal("1e999999999")}, "error"),
        ([6, 3], "error"),
    ],
)
def test_volumes_are_judged_exactly_as_parts_of_the_box(cells, status):
    assert play(case(ORIGIN), lambda request: {"cells": cells}).status == status


def test_a_batch_must_answer_for_every_tau():
    batch = case("batch-logistic-query-seen")
    right = list(batch.expected.values())
    for by_tau, trial in ((right[:2], 3), ([*right, 0], 4)):
        outcome = play(batch, lambda request, by_tau=by_tau: {"by_tau": by_tau})
        assert outcome.difference.place == trial


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ([{"skip": "no"}], "skipped"),
        ([{"ok": False}], "error"),
        ([{"ok": True}, {"skip": "too late"}], "error"),
        ([{"ok": True}, {"prediction": "1/2"}, {}], "error"),
        ([{"ok": True}, {"prediction": "1/3"}, {}], "failed"),
    ],
)
def test_only_a_start_can_be_skipped_and_a_wrong_answer_outranks_an_error(replies, status):
    remaining = iter(replies)
    assert play(case("neuron-logistic-short"), lambda request: next(remaining)).status == status


def test_a_failure_shrinks_to_the_two_trials_that_it_needs():
    ask = example_client(("gain * ((", "(("))
    (finding,) = validate([case("depth2-logistic-d2-default-box")], ask).findings
    problem = finding.smallest.case.problem
    assert (problem.xs, problem.ys) == (((0,), (0,)), (0, 0))
    assert (problem.settings.d, problem.settings.P, problem.settings.C) == (1, 1, 1)


@pytest.mark.parametrize("name", ["batch-logistic-d1", "cells-d2-scattered-small-box"])
def test_a_bug_outside_the_catalogue_shrinks_too(name):
    ask = example_client(("(1, *point, 0)", "(1, *(abs(c) for c in point), 0)"))
    (finding,) = validate([case(name)], ask).findings
    problem = finding.smallest.case.problem
    entries = [entry for x in (*problem.xs, problem.query) for entry in x]
    assert len(entries) == 2
    assert min(entries) == fmpq(-1)


def crashing_on(ops, message="the client exited with status 1"):
    sound = example_client()

    def ask(request):
        if request["op"] in ops:
            raise ClientError(message)
        return sound(request)

    return ask


def test_a_client_that_breaks_on_one_kind_gets_three_tries_and_the_other_kinds():
    report = validate(cases("cells-d1-s", "cells-d1-c", "neuron-tanh-s"), crashing_on({"cells"}))
    statuses = [outcome.status for outcome in report.outcomes]
    assert statuses == ["error"] * 3 + ["skipped"] * 3 + ["passed"]


def test_only_time_lost_to_errors_uses_up_patience():
    chosen = [case(ORIGIN), case("neuron-tanh-short"), case("batch-tanh-d1")]
    report = validate(chosen, crashing_on({"start"}), patience=1e-12)
    assert [outcome.status for outcome in report.outcomes] == ["passed", "error", "skipped"]


def test_junit_counts_each_status_and_keeps_the_clients_text_as_text():
    hostile = "</x>&\x00\x1b[2J\ud800\uffff"
    replies = iter([{"cells": {hostile: 1}}, {"skip": hostile}, {hostile: 1}])

    def ask(request):
        return next(replies, {"skip": ""})

    report = validate([case(ORIGIN), case("batch-tanh-d1"), case("neuron-tanh-short")], ask)
    suite = ElementTree.fromstring(to_junit(replace(report, exit_error="a surplus line"))).find(
        "testsuite"
    )
    counts = [suite.get(name) for name in ("tests", "failures", "skipped", "errors")]
    assert counts == ["4", "1", "1", "2"]
    for tag in ("skipped", "error"):
        assert r"</x>&\x00\x1b[2J\ud800\uffff" in suite.find(f"testcase/{tag}").text
