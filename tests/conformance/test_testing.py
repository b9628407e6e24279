"""`exactdepth2.testing`, as its users call it."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings

from exactdepth2 import InputError, Learner, testing
from exactdepth2.testing import assert_conforms, cases, sequences
from tests.conformance.clients import case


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


def exact(given):
    options = {"fan_in": given["d"] or 1, "range": given["P"], "box": given["C"]}
    options |= {name: given[name] for name in ("transfer", "profile", "monotone", "rate")}
    return Learner(given["N"], neuron=given["model"] == "neuron", norm=given["U"], **options)


@pytest.fixture
def small_suite(monkeypatch):
    names = ["neuron-logistic-short", "neuron-tanh-short", "cells-d1-origin", "hard-neuron-tie"]
    monkeypatch.setattr(testing.suite, "recipes", lambda: {n: lambda n=n: case(n) for n in names})


@pytest.mark.usefixtures("small_suite")
def test_the_helper_passes_figure_2_and_names_a_bug_in_it():
    assert_conforms(logistic_neurons(Figure2))
    with pytest.raises(AssertionError, match=r"(?s)no-normalisation: .*trial 2: expected"):
        assert_conforms(logistic_neurons(Unnormalised))


@pytest.mark.usefixtures("small_suite")
@pytest.mark.parametrize(("hard", "count"), [(False, 2), (True, 3)])
def test_declining_every_case_is_no_success(hard, count):
    offers = []
    with pytest.raises(AssertionError, match="nothing was checked"):
        assert_conforms(offers.append, hard=hard)
    assert len(offers) == count


def test_not_a_number_fails():
    class Broken(Figure2):
        def predict(self, x):
            return np.nan

    with pytest.raises(AssertionError, match="'nan' is not a number"):
        assert_conforms(Broken, case("neuron-logistic-short"))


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
from exactdepth2.conformance.suite import recipes
testing.assert_conforms(lambda settings: None, recipes()["neuron-tanh-short"]())
for call in (testing.cases, lambda: testing.sequences(1), lambda: testing.conformance_case):
    try:
        call()
    except InputError as error:
        print(error)
"""
    result = python("-c", script)
    assert result.stdout.count('pip install ".[testing]"') == 3, result.stderr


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
