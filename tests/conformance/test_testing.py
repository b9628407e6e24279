"""`exactdepth2.testing`, as its users call it."""

import inspect
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings

from exactdepth2 import InputError, Learner, read_table, testing
from exactdepth2.testing import assert_conforms, cases, sequences
from tests.conformance.clients import exact


class Figure2:
    def __init__(self, settings):
        self.U, self.rate = settings["U"], settings["rate"]
        self.weights = np.full((2, settings["N"]), 1 / (2 * settings["N"]))

    def predict(self, x):
        return 1 / (1 + np.exp(-self.U * (self.weights[0] - self.weights[1]) @ x))

    def update(self, x, y):
        self.weights *= np.exp(self.rate * (y - self.predict(x)) * np.outer([1, -1], x))
        self.normalise()

    def normalise(self):
        self.weights /= self.weights.sum()


class Unnormalised(Figure2):
    def normalise(self):
        pass


def logistic_neurons(kind):
    wanted = {"model": "neuron", "transfer": "logistic"}.items()
    return lambda settings: kind(settings) if wanted <= settings.items() else None


def test_the_helper_passes_figure_2_and_names_a_bug_in_it():
    assert_conforms(logistic_neurons(Figure2))
    with pytest.raises(
        AssertionError, match=r"(?s)^prediction, trial 2: expected.*no-normalisation: "
    ):
        assert_conforms(logistic_neurons(Unnormalised))


def test_declining_every_case_is_no_success():
    ordinary, with_hard = [], []
    for offers in (ordinary, with_hard):
        with pytest.raises(AssertionError, match="nothing was checked"):
            assert_conforms(offers.append, hard=offers is with_hard)
    assert len(with_hard) > len(ordinary) > 100


def test_not_a_number_fails():
    class Broken(Figure2):
        def predict(self, x):
            return np.nan

    with pytest.raises(AssertionError, match="'nan' is not a number"):
        assert_conforms(Broken)


@settings(max_examples=15)
@given(cases())
def test_the_exact_learner_conforms_on_drawn_cases(drawn):
    assert_conforms(exact, drawn)


def test_drawn_cases_find_a_bug():
    @given(cases(model="neuron", transfer="logistic"))
    @settings(phases=["generate"])
    def search(drawn):
        assert_conforms(Unnormalised, drawn)

    with pytest.raises(AssertionError, match="no-normalisation"):
        search()


@settings(max_examples=10)
@given(sequences(2, max_trials=4, range=3, transfer="arctan"))
def test_a_learner_accepts_drawn_sequences(examples):
    learner = Learner(2, range=3, transfer="arctan")
    for x, y in examples:
        learner.update(x, y)
    assert 1 <= learner.trials <= 4


@pytest.mark.parametrize(
    "call", [lambda: cases(model="batch"), lambda: sequences(2), lambda: assert_conforms(object())]
)
def test_bad_arguments_are_input_errors(call):
    with pytest.raises(InputError):
        call()


def python(*arguments, folder=None):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    "line",
    ["from exactdepth2.testing import conformance_case", "pytest_plugins = 'exactdepth2.testing'"],
)
def test_the_fixture_comes_by_import_or_as_a_plugin(tmp_path, line):
    test = "def test(conformance_case):\n    assert conformance_case.id.endswith('-short')\n"
    (tmp_path / "test_mine.py").write_text(f"{line}\n{test}")
    result = python("-m", "pytest", "-q", "-k", "neuron-tanh", folder=tmp_path)
    assert "4 failed, 1 passed" in result.stdout


def test_without_the_extra_the_helper_works_and_the_rest_say_what_to_install():
    script = """
import sys
sys.modules["pytest"] = sys.modules["hypothesis"] = None
from exactdepth2 import InputError, testing
testing.validate(lambda settings: None, id="neuron-tanh-short")
for call in (testing.cases, lambda: testing.sequences(1)):
    try:
        call()
    except InputError as error:
        print(error)
"""
    result = python("-c", script)
    assert result.stdout.count('pip install ".[testing]"') == 2, result.stderr


def test_an_audit_judges_an_objects_own_blocks():
    xs, ys = [[1, 0], [0, 2], [-1, 1], [2, 2]], [1, 0, 1, 0]

    def audited(rate):
        report = testing.audit(lambda _: Learner(2, range=2, rate=rate), xs, ys)
        return report.claims["3-4"].verdict, report.claims["3-4"].checked

    assert (audited("1/4"), audited(40)) == (("holds", 4), ("fails", 4))


@pytest.mark.parametrize(
    ("make", "settings"),
    [(None, {}), (Figure2, {"tolerance": 2}), (Figure2, {"prior": lambda block: 1})],
)
def test_an_audit_refuses_what_it_cannot_judge(make, settings):
    with pytest.raises(InputError):
        testing.audit(make, [[1]], [1], **settings)


def test_an_audit_takes_a_scale_a_table_and_a_smooth_network(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n0.1,1\n-0.2,0\n0.3,1\n")
    network = {"nodes": [{"inputs": [0], "weights": [0, 1], "activation": "ramp", "output": 2}]}
    table = read_table(tmp_path / "data.csv", scale=10)
    rows = [[0.1], [-0.2], [0.3]]
    with pytest.warns(UserWarning, match="the inputs times the scale, 10"):
        report = testing.audit(exact, table, against=network)
    with pytest.warns(UserWarning, match="the inputs times the scale, 10"):
        scaled = testing.audit(exact, rows, [1, 0, 1], scale=10, against=network)
    assert report
    assert report.to_dict() == scaled.to_dict()
    assert (report.settings["scale"], report.settings["P"]) == ("10", "3")
    # The ramp gives 1, 0 and 1, so the sums are 2, 0 and 2.
    assert float(report.comparator_loss) == pytest.approx(2 * np.log1p(np.exp(-2)) + np.log(2))


class Stubborn:
    def predict(self, x):
        return 0.5

    def update(self, x, y):
        pass


@pytest.mark.parametrize(
    ("neuron", "name", "trial"), [(True, "neuron-bound", 17), (False, "theorem-3.2", 133)]
)
def test_a_bound_that_fails_on_a_prefix_fails_whatever_follows(neuron, name, trial):
    """t·ln 2 first passes 4/3·t·ln(1 + e⁻⁴) plus the overhead, 16·ln 2 or 32·ln 16, there."""
    xs, ys = [[1]] * 600, [1] * 300 + [0] * 300
    audited = testing.audit(lambda _: Stubborn(), xs, ys, neuron=neuron)
    compared = testing.compare([0.5] * 600, xs, ys, neuron=neuron)
    for claims in (audited.claims, compared.claims):
        assert (claims[name].verdict, claims[name].first_failure) == ("fails", trial)
    assert not audited


def test_an_audit_that_judges_nothing_about_the_client_is_not_true():
    report = testing.audit(lambda _: Stubborn(), [[1]] * 3, [1] * 3, rate=1)
    assert (bool(report), report.holds, report.verdict) == (False, False, "not-applicable")


def test_compare_takes_arrays_and_a_learners_own_predictions():
    xs, ys, learner = [[1], [-2], [1]], [1, 0, 1], Learner(1, range=2)
    predictions = [learner.update(x, y).prediction for x, y in zip(xs, ys, strict=True)]
    assert repr(testing.compare(predictions, xs, ys)) == "<Comparison: Agrees on 3 trials.>"
    result = testing.compare(np.array([0.5, float(predictions[1]), np.nan]), xs, ys)
    assert (bool(result), result.to_dict()["first_divergence"]) == (False, 3)


@pytest.mark.parametrize("call", [testing.audit, testing.compare, testing.add_fixture, sequences])
def test_a_signature_shows_the_settings(call):
    assert inspect.signature(call).parameters["norm"].default == 4


def test_a_python_winnow_may_predict_true_or_false():
    def make(settings):
        learner = exact(settings)
        return SimpleNamespace(predict=lambda x: learner.predict(x) == 1, update=learner.update)

    assert testing.validate(make, id="neuron-threshold-short")


@pytest.mark.parametrize("blocks", [None, [{"inputs": [0]}], [([0], "", 1, 0.5, 0.5)]])
def test_blocks_of_another_shape_get_a_message(blocks):
    with pytest.raises(InputError, match=r"blocks\(\) did not list blocks"):
        testing.audit(lambda _: SimpleNamespace(blocks=lambda: blocks), [[1]], [1])
