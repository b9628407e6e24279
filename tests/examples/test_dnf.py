"""The DNF example learns its formula, within the printed bound."""

import runpy
from itertools import product
from math import log
from pathlib import Path

import exactdepth2

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "dnf.py"))


def test_the_formula_is_learnt_within_the_bound(capsys):
    learner = exactdepth2.Learner(6, **EXAMPLE["SETTINGS"])
    mistakes = len(EXAMPLE["teach"](learner))
    for x in product((0, 1), repeat=6):
        assert learner.predict(x) == (x[0] & x[1] | x[2] & x[3] | x[1] & x[4])
    bound = 64 * 2**2 * 6 * log(16 * 2 * 6)
    assert learner.total_loss == mistakes
    assert 0 < mistakes <= bound

    assert EXAMPLE["main"]() == 0
    printed = capsys.readouterr().out
    assert f"after {mistakes} mistakes" in printed
    assert f"allows {bound:.1f}: holds" in printed


def test_the_network_computes_the_formula_with_separation():
    xs = list(product((0, 1), repeat=6))
    labels = [EXAMPLE["dnf"](x) for x in xs]
    report = exactdepth2.check(xs, labels, against=EXAMPLE["network"](), **EXAMPLE["SETTINGS"])
    assert report.comparator_loss == 0
    assert report.claims["7-8"].verdict == "holds"
