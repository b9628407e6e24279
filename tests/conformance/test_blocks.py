"""The `blocks` request: what is refused, and what the example clients report."""

import shutil
import sys
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq

from exactdepth2 import Learner
from exactdepth2.conformance.blocks import ask_blocks, start
from exactdepth2.conformance.model import Model
from exactdepth2.conformance.objects import ObjectClient
from exactdepth2.conformance.play import predict, update
from exactdepth2.conformance.problems import pose
from exactdepth2.conformance.process import Client, ClientError
from exactdepth2.precision import precision
from tests.conformance.clients import CLIENTS, case, cases, example_client

PROBLEM = pose("depth2", 3, {"range": 1, "box": 1}, [[0, 0, 0]], [1])
BLOCK = {"inputs": [0, 2], "label": "01", "volume": "9/8", "plus": Decimal("0.1"), "minus": 0}


def read(blocks, problem=PROBLEM):
    return ask_blocks(lambda request: {"blocks": blocks}, problem.settings)


def test_blocks_are_read_exactly_and_sorted():
    first, second = read([BLOCK, BLOCK | {"inputs": [1, 0], "note": "ignored"}])
    assert first.inputs == (0, 1)
    assert second == ((0, 2), "01", fmpq(9, 8), fmpq(1, 10), 0)


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        (True, 'without a list "blocks"'),
        ([], "is empty"),
        ([BLOCK, 3], r"blocks\[1\], 3 is not an object"),
        ([{"inputs": [0, 1]}], '"label" is missing'),
        *(
            ([BLOCK | {"inputs": inputs}], "must list 2 of the numbers from 0 to 2")
            for inputs in ([0, 3], [-1, 0], [0], [0, True], ["0", "1"], "01", [0, [1]])
        ),
        *(([BLOCK | {"label": label}], "0s and 1s") for label in ("021", 1, ["0"], None)),
        ([BLOCK, BLOCK | {"label": "1"}], "not as long"),
        ([BLOCK, BLOCK | {"inputs": [2, 0]}], "an earlier block"),
        ([BLOCK | {"volume": 0}], "leave empty blocks out"),
        *(([BLOCK | {key: "-1e-99"}], f'"{key}" is negative') for key in ("volume", "minus")),
        *(([BLOCK | {"plus": v}], '"plus"') for v in ("NaN", "inf", None, True, "1e999999")),
    ],
)
def test_a_bad_reply_is_refused_with_its_cause(blocks, message):
    with pytest.raises(ClientError, match=message):
        read(blocks)


def test_a_neuron_has_no_labels():
    with pytest.raises(ClientError, match="for a neuron"):
        read([BLOCK | {"inputs": [0]}], case("neuron-tanh-short").problem)


@pytest.mark.parametrize(("offer", "opted"), [(True, True), (False, False), (1, False)])
def test_only_true_opts_in(offer, opted):
    assert start(lambda request: {"ok": True, "blocks": offer}, PROBLEM) is opted
    assert not start(lambda request: {"ok": True}, PROBLEM)


def test_a_reply_to_blocks_has_its_own_limit(monkeypatch):
    source = "import json\nwhile input(): print(json.dumps({'a': 'x' * 5_000_000}), flush=True)"
    with Client([sys.executable, "-IS", "-c", source], 60) as client:
        assert len(client.ask({"op": "blocks"})["a"]) == 5_000_000
        with pytest.raises(ClientError, match="over 4,000,000 bytes"):
            client.ask({"op": "predict"})
        monkeypatch.setattr("exactdepth2.limits.BLOCKS_LINE_BYTES", 4_500_000)
        with pytest.raises(ClientError, match="over 4,500,000 bytes"):
            client.ask({"op": "blocks"})


def assert_reports_the_papers_blocks(ask, problem):
    def compare(blocks):
        reported = ask_blocks(ask, problem.settings)
        whole, their_whole = sum(B.vol for B in blocks), sum(B.volume for B in reported)
        for B, theirs in zip(blocks, reported, strict=True):
            label = "" if problem.settings.neuron else "".join(map(str, B.outputs))
            assert theirs[:2] == (B.projection, label)
            ours = B.vol / whole, B.w_plus * B.vol, B.w_minus * B.vol
            for a, b in zip(ours, (theirs.volume / their_whole, *theirs[3:]), strict=True):
                assert abs(a - b) < fmpq(1, 10**12)

    with precision(256):
        learner = Model(problem).learner()
        assert start(ask, problem)
        compare(learner.blocks)
        for x, y in problem.examples:
            predict(ask, x)
            compare(learner.trial(x, y).split)
            update(ask, y)
            compare(learner.blocks)


def test_the_python_client_reports_its_blocks_at_all_three_moments():
    for each in cases("-binary", "d1-small-box", "logistic-d2-small-box"):
        assert_reports_the_papers_blocks(example_client(), each.problem)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_javascript_client_does_too():
    with Client(["node", str(CLIENTS / "neuron.js")], 60) as client:
        for each in cases("-binary"):
            assert_reports_the_papers_blocks(client.ask, each.problem)


def test_an_object_offers_blocks_by_having_the_method():
    # Each of the three cubes of side 3 has a sixth of the weight on either sign.
    ask = ObjectClient(lambda settings: Learner(3, range=1, box=1)).ask
    assert start(ask, PROBLEM)
    blocks = ask_blocks(ask, PROBLEM.settings)
    assert [block[:3] for block in blocks] == [(p, "", 27) for p in ((0, 1), (0, 2), (1, 2))]
    assert all(abs(block.plus - fmpq(1, 6)) < fmpq(1, 10**29) for block in blocks)
    listed = [BLOCK | {"inputs": np.array([0, 2]), "plus": np.float32(0.5)}]
    ask = ObjectClient(lambda settings: SimpleNamespace(blocks=lambda: listed)).ask
    assert start(ask, PROBLEM)
    assert ask_blocks(ask, PROBLEM.settings) == [((0, 2), "01", fmpq(9, 8), fmpq(1, 2), 0)]


def test_an_unrelated_attribute_is_no_offer_and_an_unrelated_method_no_crash():
    assert not start(ObjectClient(lambda settings: SimpleNamespace(blocks=[1])).ask, PROBLEM)
    ask = ObjectClient(lambda settings: SimpleNamespace(blocks=lambda x: x)).ask
    start(ask, PROBLEM)
    with pytest.raises(ClientError, match="did not list blocks"):
        ask_blocks(ask, PROBLEM.settings)
