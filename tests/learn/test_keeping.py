"""A learner that is saved, copied or pickled goes on as the unbroken one does."""

import copy
import json
import pickle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import BatchLearner, InputError, Learner, LimitError, Transfer
from examples.decreasing_rate import DecreasingRate
from tests.sequences import PRINTED_RULES, RULES, runs

FROZEN = Path(__file__).parents[1] / "data" / "release2"
XS, YS = [[1, 0], [0, 2], [-1, 1], [2, 2]], [1, 0, 1, 0]


def trained(xs=XS, ys=YS, **options):
    learner = Learner(len(xs[0]), **{"range": 2} | options)
    list(map(learner.update, xs, ys))
    return learner


def state(learner):
    figures = [learner.trials, learner.block_count, learner.settings, learner.max_blocks]
    weights = [(B.label, B.volume, str(B.plus), str(B.minus)) for B in learner.blocks()]
    return [*figures, str(learner.total_loss), weights]


@pytest.mark.parametrize("rule", RULES | PRINTED_RULES)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_a_resumed_run_is_the_unbroken_one(rule, data, tmp_path_factory):
    xs, ys, options = data.draw(runs((RULES | PRINTED_RULES)[rule], data.draw(st.booleans())))
    path, cut = tmp_path_factory.mktemp("saved") / "learner.json", data.draw(st.integers(1, 3))
    trained(xs[:cut], ys[:cut], **options).save(path)
    resumed = Learner.load(path)
    list(map(resumed.update, xs[cut:], ys[cut:]))
    assert state(resumed) == state(trained(xs, ys, **options))


@pytest.mark.parametrize("options", [{}, {"transfer": "threshold"}, {"rule": DecreasingRate}])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda learner: pickle.loads(pickle.dumps(learner))]
)
def test_a_copy_is_whole_and_shares_nothing(duplicate, options):
    first = trained(digits=8, scale=1, **options)
    first.note, first.max_blocks = "mine", 77
    second, before = duplicate(first), state(first)
    assert (state(second), second.note) == (before, "mine")
    second.update([1, 1], 1)
    assert state(first) == before
    first.update([1, 1], 1)
    assert state(first) == state(second)


def test_a_batch_learner_can_be_kept_and_asked_many_rows(tmp_path):
    first = BatchLearner(XS, YS, norm=2, scale="1/2")
    first.save(tmp_path / "b.json")
    for second in (BatchLearner.load(tmp_path / "b.json"), copy.deepcopy(first)):
        assert (second.query([1, 1]), second.settings) == (first.query([1, 1]), first.settings)
    many = first.predict_many(XS, seed=5)
    assert many[0] == first.predict(XS[0], seed=5)
    assert all(p in first.query(x).by_tau for p, x in zip(many, XS, strict=True))
    with pytest.raises(InputError, match=r"BatchLearner\.load"):
        Learner.load(tmp_path / "b.json")


def test_many_rows_are_predicted_as_each_one_is():
    learner = trained()
    assert learner.predict_many(XS) == list(map(learner.predict, XS))
    with pytest.raises(InputError, match=r"xs\[1\]\[0\]: 9 is outside"):
        learner.predict_many([[0, 0], [9, 0]])


def test_code_must_be_given_again(tmp_path):
    own = Transfer("logistic", lambda z: 2 * z, lambda y, z: (2 * z - y) * (2 * z - y) / 4, 2)
    for options in ({"rule": DecreasingRate}, {"transfer": own}):
        trained(**options).save(tmp_path / "a.json")
        assert state(Learner.load(tmp_path / "a.json", **options)) == state(trained(**options))
        with pytest.raises(InputError, match="give just those settings again"):
            Learner.load(tmp_path / "a.json")


def test_only_digits_and_the_limit_can_change(tmp_path):
    trained(max_blocks=14).save(path := tmp_path / "a.json")
    with pytest.raises(LimitError):
        Learner.load(path).update([1, -2], 1)
    assert Learner.load(path, digits=3, max_blocks=99, norm=4).update([1, -2], 1).loss.digits == 3
    with pytest.raises(InputError, match="saved with U = '4', not '5'"):
        Learner.load(path, norm=5)


def test_saving_replaces_only_a_saved_learner(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n")
    with pytest.raises(InputError, match="is not a saved learner"):
        trained().save(tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == "x,y\n"


@pytest.mark.parametrize("junk", [None, [], {}, "x", -1, [[]], [None], {"a": []}, 10**30])
def test_a_damaged_file_gets_a_message(junk, tmp_path):
    whole = json.loads((FROZEN / "learner.json").read_text())
    damaged = [whole | {key: junk} for key in whole]
    damaged += [whole | {"settings": whole["settings"] | {key: junk}} for key in whole["settings"]]
    refused = 0
    for document in [junk, *damaged]:
        (tmp_path / "a.json").write_text(json.dumps(document))
        try:
            Learner.load(tmp_path / "a.json")
        except (InputError, LimitError) as error:
            refused += "a.json: " in str(error)
    assert refused > len(damaged) / 2


def test_files_of_version_1_open_whole(tmp_path):
    for name, kind in [("learner", Learner), ("winnow", Learner), ("batch", BatchLearner)]:
        kind.load(FROZEN / f"{name}.json").save(tmp_path / "again.json")
        assert (tmp_path / "again.json").read_text() == (FROZEN / f"{name}.json").read_text()
    assert state(Learner.load(FROZEN / "winnow.json")) == state(trained(transfer="threshold"))


@pytest.mark.parametrize("name", ["rate", "norm", "U", "digits", "transfer"])
def test_a_setting_cannot_be_assigned(name):
    for learner in (Learner(1, range=1), BatchLearner([[1]], [1])):
        with pytest.raises(AttributeError, match=f"{name} is fixed"):
            setattr(learner, name, 100)
