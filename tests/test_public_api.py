"""Released names are a promise: these lists may grow, and never shrink."""

import subprocess
import sys

import exactdepth2
import exactdepth2.testing
from exactdepth2 import _public


def test_the_public_names():
    assert {name for name in exactdepth2.__all__ if hasattr(exactdepth2, name)} == {
        *("Learner", "Trial", "Block", "BatchLearner", "BatchPrediction", "Transfer"),
        *("check", "Report", "Claim", "Bracket", "check_batch", "BatchReport"),
        *("cells", "weights", "Enclosure", "InputError", "LimitError"),
        *("Rule", "exp", "ln", "refute", "plot"),
        *("Counterexample", "errata", "Errata", "Erratum", "adversary", "CostlyRun"),
        *("Cells", "read_table", "Table", "Layout", "HiddenNode", "PastTrial"),
    }
    released = {"assert_conforms", "audit", "cases", "conformance_case", "sequences"}
    assert released <= set(exactdepth2.testing.__all__)


def test_names_that_load_on_first_use_behave_as_any_others():
    script = """
import sys, exactdepth2
assert "flint" not in sys.modules and not hasattr(exactdepth2, "no_such_name")
assert set(exactdepth2.__all__) <= set(dir(exactdepth2))
from exactdepth2 import *
assert cells([[0]], box=1) == {"0": 6, "1": 3} and Learner is exactdepth2.Learner
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert {name for name in vars(_public) if name[0] != "_"} == set(exactdepth2.__all__)
