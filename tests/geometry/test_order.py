"""Cells are put in order without their labels, and a table spells only the labels that it shows."""

import tracemalloc
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdepth2.cli.main import execute
from exactdepth2.geometry.cells import arrange, cells_in_order, label_of, sorted_cells
from tests.geometry.flat import point_lists

POINTS = st.integers(1, 3).flatmap(lambda d: point_lists(d, [14, 8, 6][d - 1]))


@given(POINTS, st.sampled_from([0, 1, 1000]))
def test_the_order_is_that_of_the_labels_as_text(points, C):
    points = [points[-1], *points, *points[::2]]
    arrangement = arrange(points, C)
    expected = sorted(
        ("".join(str(label >> arrangement.points[point] & 1) for point in points), cell)
        for label, cell in arrangement.labelled_cells()
    )
    assert sorted_cells(arrangement) == expected
    assert [(label_of(cell, points), cell) for cell in cells_in_order(arrangement)] == expected


@pytest.mark.parametrize("command", ["cells", "weights"])
def test_a_table_does_not_hold_every_label(command, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("exactdepth2.limits.FILE_BYTES", 10**6)  # reading sets that much aside
    random = Random(1)
    points = [tuple(random.sample(range(-999, 999), 2)) for _ in range(50)] * 150
    few, many, rows = tmp_path / "few.csv", tmp_path / "many.csv", len(points)
    few.write_text("1,2\n")
    many.write_text("".join(f"{a},{b}\n" for a, b in points))
    execute([command, str(few)])  # so that imports are not measured
    capsys.readouterr()
    tracemalloc.start()
    try:
        assert execute([command, str(many)]) == 0
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    cells = 50 * 49 + 2  # as no three of the points are in line
    assert capsys.readouterr().out.startswith(f"{cells:,} cells")
    assert peak < cells * rows / 2
