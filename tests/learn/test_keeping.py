"""A learner that is saved, copied or pickled goes on as the unbroken one does."""

import copy
import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdepth2 import BatchLearner, InputError, Learner, LimitError, Transfer
from exactdepth2.rationals import fraction
from examples.decreasing_rate import DecreasingRate
from tests.sequences import PRINTED_RULES, RULES, runs

FROZEN = Path(__file__).parents[1] / "data" / "release2"
RESULTS = json.loads((FROZEN / "learners" / "results.json").read_text())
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


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("junk", [None, [], {}, "x", -1, [[]], [None], {"a": []}, 10**30])
def test_a_damaged_file_is_refused_by_name_or_is_the_same_learner(junk, version, tmp_path):
    path, learner = tmp_path / "a.json", Learner.load(FROZEN / "learner.json")
    learner.save(path)
    whole = json.loads((FROZEN / "learner.json" if version == 1 else path).read_text())
    damaged = {"all": junk} | {key: whole | {key: junk} for key in whole}
    for key in whole["settings"]:
        damaged[key] = whole | {"settings": whole["settings"] | {key: junk}}
    opened = set()
    for key, document in damaged.items():
        path.write_text(json.dumps(document))
        try:
            assert Learner.load(path).total_loss == learner.total_loss
            opened.add(key)
        except (InputError, LimitError) as error:
            assert "a.json: " in str(error)  # noqa: PT017
    # These are the only places where the junk is itself a value that a learner can have.
    allowed = {"None": {"names", "delta", "max_blocks", "scale"}, "[]": {"own"}, "{}": {"table"}}
    assert opened == allowed.get(repr(junk), set()) & damaged.keys()


def test_files_of_version_1_open_whole(tmp_path):
    paths = [FROZEN / f"{name}.json" for name in ("learner", "winnow", "batch")]
    paths += FROZEN.glob("learners/*.json")
    for path in (path for path in paths if path.name != "results.json"):
        old = json.loads(path.read_text())
        kind = BatchLearner if old["trials"] is None else Learner
        kind.load(path).save(tmp_path / "again.json")
        new, again = (
            json.loads((tmp_path / "again.json").read_text()),
            kind.load(tmp_path / "again.json"),
        )
        assert new["version"] == 2
        assert all(new[key] == old[key] for key in ("own", "trials", "xs", "ys"))
        assert new["settings"] | again.layout.stated() == old["settings"]
        assert again.layout == kind.load(path).layout
    assert len(paths) == 16
    assert state(Learner.load(FROZEN / "winnow.json")) == state(trained(transfer="threshold"))


@pytest.mark.parametrize("name", RESULTS["python"])
def test_a_learner_of_version_1_gives_what_it_gave(name):
    expected, query = RESULTS["python"][name], pd.Series(RESULTS["python_query"])
    if "by_tau" in expected:
        learner = BatchLearner.load(FROZEN / "learners" / f"{name}.json")
        found = {"by_tau": list(map(str, learner.query(query).by_tau))}
    else:
        learner = Learner.load(FROZEN / "learners" / f"{name}.json")
        found = {"trials": learner.trials, "total_loss": str(learner.total_loss)}
        found["prediction"] = str(learner.predict(query))
    assert found | {"settings": learner.settings} == expected


SIZES = [1, 7, "1e4000", "1e19999", "1e20000", 10**21000]
LONG = st.sampled_from(range(len(SIZES)))  # places in that list, as such numbers cannot be printed
LONG_SETTINGS = ("range", "box", "norm", "rate", "scale", "max_blocks")


@settings(max_examples=40)
@given(st.fixed_dictionaries({}, optional=dict.fromkeys(LONG_SETTINGS, LONG)), LONG, st.booleans())
def test_whatever_is_saved_can_be_loaded(tmp_path_factory, options, size, is_batch):
    path, tiny = tmp_path_factory.mktemp("long") / "a.json", 1 / fraction(SIZES[size])
    options = {name: SIZES[size] for name, size in options.items()}
    try:
        if is_batch:
            options = {k: v for k, v in options.items() if k not in ("range", "box")}
            learner = BatchLearner([[SIZES[size]]], [tiny], **options)
        else:
            learner = Learner(2, **{"range": 1} | options)
    except LimitError:
        return
    learner.save(path)
    assert type(learner).load(path).settings == learner.settings
    type(learner).load(path).save(path.with_name("b.json"))
    assert path.read_text() == path.with_name("b.json").read_text()


@pytest.mark.parametrize("name", ["rate", "norm", "U", "digits", "transfer"])
def test_a_setting_cannot_be_assigned(name):
    for learner in (Learner(1, range=1), BatchLearner([[1]], [1])):
        with pytest.raises(AttributeError, match=f"{name} is fixed"):
            setattr(learner, name, 100)


def test_history_has_the_last_trials_and_after_a_load_all_that_are_known(tmp_path):
    for transfer, known in (("logistic", 4), ("threshold", 0)):
        learner = Learner(2, range=4, scale=2, transfer=transfer)
        trials = learner.update_many(XS, YS)
        assert learner.history == tuple(
            ((2 * a, 2 * b), y, trial.prediction, trial.loss)
            for (a, b), y, trial in zip(XS, YS, trials, strict=True)
        )
        learner.save(tmp_path / "a.json")
        assert Learner.load(tmp_path / "a.json").history == learner.history[:known]
