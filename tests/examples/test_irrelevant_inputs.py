"""The example of irrelevant inputs states the package's own bound, and draws its picture."""

import runpy
from pathlib import Path

import pytest

import exactdepth2

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "irrelevant_inputs.py"))


def test_its_bound_is_the_one_that_a_check_reports():
    report = exactdepth2.check([[1] * 8], [1], transfer="threshold", monotone=True, norm=6)
    assert EXAMPLE["bound"](8) == pytest.approx(float(report.bound))


def test_eight_times_the_inputs_cost_far_less_than_eight_times_the_mistakes(tmp_path, capsys):
    EXAMPLE["main"](tmp_path / "picture.png", 8, 64)
    few, more = (int(line.split()[-2]) for line in capsys.readouterr().out.splitlines())
    assert 0 < few < more < 3 * few
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
