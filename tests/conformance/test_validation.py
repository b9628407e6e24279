"""Judging replies, shrinking failures, and giving up on a broken client."""

from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from flint import fmpq

from exactdepth2.conformance import validation
from exactdepth2.conformance.junit import to_junit
from exactdepth2.conformance.pace import Paced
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
    suite = ElementTree.fromstring(
        to_junit(replace(report, other_errors={"end-of-input": "a surplus line"}))
    ).find("testsuite")
    counts = [suite.get(name) for name in ("tests", "failures", "skipped", "errors")]
    assert counts == ["4", "1", "1", "2"]
    assert all(float(test.get("time")) >= 0 for test in [suite, *suite])
    for tag in ("skipped", "error"):
        assert r"</x>&\x00\x1b[2J\ud800\uffff" in suite.find(f"testcase/{tag}").text


def test_the_largest_error_is_sought_to_the_end_of_a_case():
    long = case("neuron-logistic-long")
    replies = iter([*(v + fmpq(1, 10**7) for v in list(long.expected.values())[:-1]), 9])

    def ask(request):
        return {"ok": True, "prediction": next(replies, 9) if request["op"] == "predict" else None}

    report = validate([long], ask)
    assert report.largest_error == 9 - long.expected[120]
    assert "small" not in " ".join(report.findings[0].explanation())


def test_single_precision_is_suggested_only_for_its_own_numbers():
    def explanation(answer):
        ask = example_client(('{"prediction": learner.predict(vector(request["x"]))}', answer))
        return validate([case("neuron-logistic-short")], ask).findings[0].explanation()[-1]

    exact = 'learner.predict(vector(request["x"]))'
    assert "single precision" in explanation(f'{{"prediction": float(np.float32({exact}))}}')
    assert "single precision" not in explanation(f'{{"prediction": {exact} + 1e-7}}')


def test_shrinking_keeps_a_fixtures_own_tolerance():
    loose = replace(case("neuron-logistic-short"), tolerance=fmpq(1, 1000))
    (finding,) = validate([loose], example_client(("gain * ((", "(("))).findings
    assert finding.smallest.case.id.startswith("shrunk")
    assert finding.smallest.difference.error > finding.smallest.case.tolerance == loose.tolerance


def interrupted_after(chosen):
    yield from chosen
    raise KeyboardInterrupt


def test_an_interrupt_keeps_the_finished_cases_and_a_second_their_failures(monkeypatch):
    chosen, ask = [case(ORIGIN), case("neuron-tanh-short")], example_client(("gain * ((", "(("))
    report = validate(interrupted_after(chosen), ask)
    assert [outcome.status for outcome in report.outcomes] == ["passed", "failed"]
    assert (report.interrupted, report.findings[0].flags) == (True, ["norm-left-out"])
    assert b"the run was interrupted" in to_junit(report)
    monkeypatch.setattr(validation, "diagnose", lambda _: next(interrupted_after([])))
    (finding,) = validate(chosen, ask).findings
    assert finding.explanation() == ["The diagnosis was interrupted."]


def test_only_a_large_request_gets_more_time():
    def timeouts(each):
        given, ask = [], example_client()
        client = SimpleNamespace(ask=lambda request, times: given.append(times) or ask(request))
        assert play(each, Paced(client).ask).status == "passed"
        return max(given)

    assert {timeouts(each) for each in cases("tanh-d2", "tanh-short", "cells-d2-s")} == {1}
    assert timeouts(case("cells-large-cuts")) == sum(2 * t for t in range(1, 71)) // 500
