"""Bugs planted at each stage of a trial, in a client that reports its blocks."""

from types import SimpleNamespace

import pytest
from flint import fmpq

from benchmarks.clients import LITERAL, client
from benchmarks.diagnoses import BUGS
from exactdepth2.conformance.cases import make_case
from exactdepth2.conformance.objects import ObjectClient
from exactdepth2.conformance.problems import pose
from exactdepth2.conformance.stages import first_stage
from exactdepth2.conformance.validation import check_blocks, validate
from exactdepth2.testing import assert_conforms
from tests.conformance.clients import case, cases, example_client
from tests.conformance.test_testing import exact

SQUARE = make_case("square", pose("depth2", 1, {"range": 1, "box": 1}, [[0], [1]], [1, 0]))


def stage_of(each, ask):
    return first_stage(each, ask, len(each.expected), 10**5)


def test_sound_clients_differ_at_no_stage():
    for ask in (example_client(), client(LITERAL), ObjectClient(exact).ask):
        for each in cases("-binary", "d1-small-box", "logistic-steps"):
            assert stage_of(each, ask) is None, each.id


@pytest.mark.parametrize(
    ("edit", "name", "trial"),
    [
        (BUGS["adjacent inputs"], "projections", 0),
        (("vol().sum() / 2", "vol().sum() / 3"), "initialisation", 0),
        (BUGS["weights-halved"], "split", 1),
        (("return parts if", "return parts[:1] if"), "split", 1),
        (BUGS["box to C+1"], "volume", 1),
        (BUGS["a bias"], "prediction", 1),
        (BUGS["linear update"], "update", 1),
        (BUGS["negative-weights-frozen"], "update", 1),
        (BUGS["normaliser-addend=1/10000000"], "normalisation", 1),
        (BUGS["signs-normalised-apart"], "normalisation", 1),
    ],
)
def test_the_first_stage_that_differs_is_named(edit, name, trial):
    assert stage_of(case("depth2-tanh-d2-small-box"), client(LITERAL, edit))[:2] == (name, trial)


def test_the_block_comes_with_both_values():
    # x = 0 leaves 6/9 of the square silent, and the client says a half.
    stage = stage_of(SQUARE, example_client(("volume(corners)", "size / 2")))
    assert stage[:6] == ("volume", 1, ((0,), "0"), "volume", fmpq(2, 3), fmpq(1, 2))


def test_a_thin_block_is_missed_long_before_it_matters():
    pruning = example_client(("return parts\n", "return [p for p in parts if p.volume > 1e-9]\n"))
    (finding,) = validate([case("depth2-identity-thin-d2")], pruning).findings
    assert finding.stage.name == "split"
    assert finding.stage.actual is None
    assert finding.stage.trial < finding.smallest.difference.place


def test_a_client_that_does_not_opt_in_is_never_asked():
    silent, ops = example_client(('reply["blocks"] = True', "pass"), ("gain * ((", "((")), set()

    def ask(request):
        ops.add(request["op"])
        return silent(request)

    assert validate([SQUARE], ask).findings[0].stage is None
    assert ops == {"start", "predict", "update"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('"plus": plus', '"plus": 2 * plus'), "predictions are right, but the blocks differ"),
        (('"volume": size', '"volume": -size'), '"volume" is negative'),
    ],
)
def test_wrong_blocks_beside_right_predictions_are_an_error(edit, message):
    ask = example_client(edit)
    report = validate([SQUARE], ask)
    check_blocks(report, ask)
    assert report.having("passed")
    assert message in report.other_errors["blocks"]


def test_an_object_whose_predict_keeps_no_splits_gets_its_stage():
    with pytest.raises(AssertionError, match=r"(?s)0.5 times the one sent.*differs is update"):
        assert_conforms(lambda s: exact(s | {"rate": s["rate"] / 2}), case("depth2-tanh-steps"))


@pytest.mark.parametrize("blocks", [[1], lambda: [1], lambda x: x, lambda: 1 / 0])
def test_an_object_with_unrelated_blocks_passes_or_fails_as_before(blocks):
    def make(settings):
        learner = exact(settings)
        return SimpleNamespace(predict=learner.predict, update=learner.update, blocks=blocks)

    assert_conforms(make, SQUARE)
    with pytest.raises(AssertionError, match="trial 2: expected"):
        assert_conforms(lambda settings: make(settings | {"U": 1}), SQUARE)
