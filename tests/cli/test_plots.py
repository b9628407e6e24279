"""What the pictures show, read back from their artists and ticks."""

import sys
from math import inf, log, log10
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from flint import fmpq

from exactdepth2 import Cells, InputError, Learner, check, plot
from exactdepth2.pictures import cells, claims, errors, learning
from exactdepth2.pictures.plot import save

AWKWARD = "_$x^$<b>&\x1b\udc80漢"
SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def draw_cells(points, C):
    found = Cells(points, box=C)
    return cells.draw(found, "points"), found.volumes()


def draw_check(report, source="data"):
    figure = claims.draw(report, source)
    return figure, {axes.get_gid(): axes for axes in figure.axes}


def areas(collection):
    outlines = (path.vertices.T for path in collection.get_paths())
    return [(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 for x, y in outlines]


def tick_heights(axes):
    return {tick.get_text(): tick.get_position()[1] for tick in axes.get_yticklabels()}


def read_off(axes, heights):
    """Values as a reader finds them, from two ticks at powers of ten on the same side of 0."""
    ticks = {
        height: int(text.translate(SUPERSCRIPTS).lstrip("−")[2:])
        if text != text.translate(SUPERSCRIPTS)
        else log10(float(text.lstrip("−")))
        for text, height in tick_heights(axes).items()
        if height
    }

    def value(height):
        (a, low), (b, high), *_ = (tick for tick in ticks.items() if tick[0] * height > 0)
        return np.sign(height) * 10 ** (low + (height - a) * (high - low) / (b - a))

    return [value(height) if height else 0 for height in heights]


def svg_text(figure, folder):
    save(figure, str(folder / "picture.svg"))
    return list(ElementTree.parse(folder / "picture.svg").getroot().itertext())


def test_one_cut_leaves_two_labelled_rectangles():
    axes = draw_cells([(0,)], 1)[0].axes[0]
    silent, firing = axes.collections[0].get_paths()
    assert silent.get_extents().extents.tolist() == [-1.5, -1.5, 0.5, 1.5]
    assert firing.get_extents().extents.tolist() == [0.5, -1.5, 1.5, 1.5]
    assert axes.collections[0].get_array().tolist() == pytest.approx([log10(6), log10(3)])
    assert {t.get_text(): t.get_position()[0] > 0.5 for t in axes.texts} == {"0": False, "1": True}


@pytest.mark.parametrize(("C", "unit"), [(0, 1), (1, 1), (24**3, 10**4), (3 * 10**400, 10**400)])
@pytest.mark.parametrize("xs", [[0], [-2, 0, 1, 3, 1]])
def test_areas_are_volumes_for_d_1(xs, C, unit):
    figure, volumes = draw_cells([(x,) for x in xs], C)
    drawn = areas(figure.axes[0].collections[0])
    assert drawn == pytest.approx([float(volume / unit**2) for volume in volumes])
    assert sum(drawn) == pytest.approx(((2 * C + 1) / unit) ** 2)


def test_large_inputs_get_a_stretched_strip():
    P = 10**30
    strip = draw_cells([(P,), (2 * P,)], 10**93)[0].axes[1]
    assert (strip.get_xlabel(), strip.get_ylabel()) == (
        "c₀, in units of 10⁹³",
        "c₁, in units of 10⁶³",
    )
    assert (*strip.get_xlim(), *strip.get_ylim()) == pytest.approx((-1, 1, -4, 4))
    # In these units the lines are c₁ = −c₀ and c₁ = −c₀/2.
    assert areas(strip.collections[0]) == pytest.approx([7.75, 0.25, 0.25, 7.75])


@pytest.mark.parametrize("C", [0, 1, 48**6])
def test_the_pyramids_on_a_cells_patches_make_its_volume_for_d_2(C):
    figure, volumes = draw_cells([(0, 0), (0, 1), (1, 0), (1, 1), (-2, 3)], C)
    found = {}
    for wall in figure.axes[0].collections:
        assert sum(areas(wall)) == pytest.approx(4)
        corners = np.concatenate([path.vertices for path in wall.get_paths()])
        centre = tuple((corners.min(axis=0) + corners.max(axis=0)).round() / 2)
        height = {(0, 0): C + 1, (4, 0): C}.get(centre, C + 0.5)
        for shade, area in zip(wall.get_array(), areas(wall), strict=True):
            found[shade] = found.get(shade, 0) + area * (C + 0.5) ** 2 * height / 3
    assert sum(found.values()) == pytest.approx((2 * C + 1) ** 3)
    # Cells of one volume share a shade.
    shades = [log10(volume.numerator) - log10(volume.denominator) for volume in volumes]
    assert found == pytest.approx({shade: shades.count(shade) * 10**shade for shade in shades})


def test_the_walls_are_unfolded_as_their_captions_say():
    axes = draw_cells([(0, 0), (2, 0), (0, 2)], 1000)[0].axes[0]
    # A place on each wall of the picture, and its weights in units of C+½.
    for x, y, c in [
        (0.8, -0.2, (-1, 0.8, -0.2)),
        (4.8, 0.2, (1, -0.8, 0.2)),
        (-2.5, -0.8, (0.5, -1, -0.8)),
        (2.5, -0.8, (0.5, 1, -0.8)),
        (-0.8, -2.5, (0.5, -0.8, -1)),
        (-0.8, 2.5, (0.5, -0.8, 1)),
    ]:
        paths = (path for wall in axes.collections for path in wall.get_paths())
        (patch,) = (path for path in paths if path.contains_point((x, y)))
        (label,) = (t.get_text() for t in axes.texts if patch.contains_point(t.get_position()))
        assert label == "".join(str(int(c[0] + 2 * step > 0)) for step in (0, c[1], c[2]))


def test_volumes_beyond_floats_are_shaded_and_magnified(tmp_path):
    P = 10**30
    figure, _ = draw_cells([(P, 0), (0, P), (-P, -P)], 10**190)
    middle = figure.axes[1].collections[0]
    # The cell 000 meets the wall in the triangle (1, 1), (1, −2), (−2, 1), in units of 10¹⁶⁰.
    assert areas(middle)[0] == pytest.approx(4.5)
    assert middle.get_array()[0] == pytest.approx(2 * 160 + 190 + log10(4.5 / 3))
    assert "10⁵²⁰" in svg_text(figure, tmp_path)


def test_losses_bound_and_failures_of_the_first_erratum():
    _, panels = draw_check(check([[1]], ["9/10"], neuron=True, norm=1, profile="printed"))
    loss, bound = 0.9 * log(1.8) + 0.1 * log(0.2), 0.348620679022
    assert panels["losses"].lines[0].get_xydata().tolist() == [[1, pytest.approx(loss)]]
    learner, _, limit, cross = (line.get_ydata()[0] for line in panels["bound"].lines[:4])
    assert read_off(panels["bound"], [learner, limit, cross]) == pytest.approx([loss, bound, loss])
    (trial,), heights = panels["1"].lines[1].get_data()
    assert trial == 1
    assert read_off(panels["1"], heights) == pytest.approx([0.653193847398 - 0.751477764998])
    assert "first fails on trial 1" in panels["1"].get_title()


def test_no_title_runs_off_the_picture():
    figure, panels = draw_check(check([[0], [1], [2]], [0, 1, 1]))
    figure.draw_without_rendering()
    assert len(panels) > 12
    for axes in panels.values():
        title = axes.title.get_window_extent()
        assert 0 <= title.x0 <= title.x1 <= figure.bbox.x1, axes.get_title()


def test_winnows_mistakes_and_slacks_of_zero():
    report = check([[0], [1], [1]], [0, 1, 1], transfer="threshold")
    figure, panels = draw_check(report)
    assert list(panels["losses"].lines[0].get_ydata()) == [0, 1, 2]
    for name, slacks in claims.curves_of(report).slacks.items():
        if slacks:
            dots, crosses, _ = panels[name].lines
            assert list(dots.get_xdata()) == list(slacks)
            assert read_off(panels[name], dots.get_ydata()) == pytest.approx(list(slacks.values()))
            assert not len(crosses.get_xdata())
    assert panels["1"].lines[0].get_ydata()[0] == tick_heights(panels["1"])["0"]
    assert "volumes, weights (holds)" in figure.subfigs[1].get_supxlabel()


def test_figures_at_the_ends_of_floats_are_drawn(tmp_path, monkeypatch):
    report = check([[1]] * 3, [1] * 3, neuron=True)
    slacks, failures = {"1": {1: 5e-324, 2: -0.0, 3: -inf}}, {"1": [2, 3]}
    curves = claims.curves_of(report)._replace(
        loss=[0, 1.7e308, inf], slacks=slacks, failures=failures
    )
    monkeypatch.setattr(claims, "curves_of", lambda _: curves)
    figure, panels = draw_check(report, AWKWARD)
    assert list(panels["losses"].lines[0].get_ydata()) == pytest.approx([0, 1.7, inf])
    assert list(panels["1"].lines[1].get_ydata()) == [0, tick_heights(panels["1"])["−10³⁰⁸+"]]
    assert repr(AWKWARD) in svg_text(figure, tmp_path)


def test_one_series_is_judged_exactly():
    tolerance = fmpq(1, 10**9)
    given = [fmpq(0), tolerance, tolerance + tolerance**9, fmpq(1, 100)]
    figure = errors.draw([("mine", given, [tolerance] * 4)])
    (axes,) = figure.axes
    line, crosses, _ = axes.lines
    assert read_off(axes, line.get_ydata()) == pytest.approx([0, 1e-9, 1e-9, 0.01], abs=0)
    assert read_off(axes, axes.patches[0].get_data().values) == pytest.approx([1e-9] * 4, abs=0)
    assert list(crosses.get_xdata()) == [3, 4]
    assert figure.get_suptitle() == "mine: first differs on trial 3"


def test_missing_and_huge_errors_and_a_tolerance_for_each_trial():
    given = [None, fmpq(10**500), fmpq(10**500)]
    (axes,) = errors.draw([("mine", given, [fmpq(0), fmpq(10**600), fmpq(1)])]).axes
    ticks = tick_heights(axes)
    assert axes.lines[1].get_xydata().tolist() == [[1, ticks["∞ or\nmissing"]], [3, ticks["10⁵⁰⁰"]]]


def test_many_series_are_divided_by_their_tolerances_and_names_stay_text(tmp_path):
    right = [(f"right-{i}", [fmpq(i, 100)], [fmpq(i)]) for i in range(1, 191)]
    wrong = [(f"_${i}^$<b>", [fmpq(0), fmpq(5000)], [fmpq(5)] * 2) for i in range(10)]
    with matplotlib.rc_context({"text.usetex": True}):
        figure = errors.draw([*right, ("skipped", [], []), *wrong])
        shown = svg_text(figure, tmp_path)
    (axes,) = figure.axes
    ends = read_off(axes, [line.get_ydata()[-1] for line in axes.lines[:200]])
    assert ends == pytest.approx([1000] * 10 + [0.01] * 190)
    assert list(axes.lines[200].get_xdata()) == [2] * 10
    expected = [
        "_$0^$<b>, from trial 2",
        "other cases that differ: 2",
        "Cases that differ: 10 of 200",
    ]
    assert set(expected) <= set(shown)


def test_no_series_is_said_so(tmp_path):
    assert "No answers" in svg_text(errors.draw([]), tmp_path)


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_suffix_picks_the_format_and_the_output_is_unchanged(command, name, start):
    without = command("cells $p^$ --json", **{"$p^$": "0\n1\n"})
    assert command(f"cells $p^$ --json --plot {name}") == without
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent --plot a.jpg", ".png, .svg or .pdf"),
        ("absent --plot=", ".png, .svg or .pdf"),
        ("absent --plot nowhere/a.png", "a folder that exists"),
        ("absent --plot folder.png", "is not a plot"),
        ("wide --max-blocks 1 --plot a.png", "not d = 3"),
    ],
)
def test_refusals_come_before_any_work(command, line, cause):
    Path("folder.png").mkdir()
    status, out, err = command(f"cells {line}", wide="1,2,3\n")
    assert (status, out) == (2, "")
    assert cause in err


def test_a_missing_extra_gives_the_command_that_installs_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, err = command("cells absent --plot a.png")
    assert status == 2
    assert 'pip install ".[plot]"' in err
    assert command("cells points", points="0\n").status == 0


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_a_picture_replaces_only_one_of_ours(command, name):
    line = f"cells points --plot {name}"
    assert command(line, points="0\n").status == 0
    first = Path(name).read_bytes()
    assert command(line, points="0\n1\n").status == 0
    assert Path(name).read_bytes() != first
    assert command(line, **{name: "my thesis"}).status == 2
    assert Path(name).read_text() == "my thesis"


@pytest.mark.parametrize(
    ("transfer", "losses"),
    [
        ("logistic", [log(4 / 3)] * 3 + [log(4)]),
        ("identity", [1 / 16] * 3 + [9 / 16]),
        ("threshold", [0, 0, 0, 1]),
    ],
)
def test_a_learner_is_drawn_beside_the_best_constant(transfer, losses):
    """The best constant is the mean label, ¾, or for Winnow the commoner one."""
    learner = Learner(1, range=3, transfer=transfer)
    own = [float(learner.update([x], int(x < 3)).loss) for x in range(4)]
    (axes,) = learning.draw(learner, "").axes
    assert axes.lines[0].get_ydata() == pytest.approx(np.cumsum(own))
    assert axes.lines[1].get_ydata() == pytest.approx(np.cumsum(losses))


def test_the_plane_has_the_predictions_in_the_tables_own_units():
    learner, xs = Learner(2, range=2, scale=10), [[0, 0], [0.2, 0], [0, 0.1]]
    for x, y in zip(xs, [0, 1, 0], strict=True):
        learner.update(x, y)
    mesh, examples = learning.draw(learner, "").axes[1].collections
    expected = [[float(learner.predict([x, y])) for x in (0, 0.1, 0.2)] for y in (0, 0.1)]
    assert mesh.get_array().tolist() == expected
    assert examples.get_offsets().tolist() == xs


@pytest.mark.parametrize("result", [Learner(1, range=1), "report"])
def test_what_has_no_picture_is_refused(result, tmp_path):
    with pytest.raises(InputError, match=r"nothing to draw|no picture of"):
        plot(result, tmp_path / "a.png")
