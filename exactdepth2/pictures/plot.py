"""The picture of a report, from Python."""

from os import PathLike, fspath

from exactdepth2.proof.report import Report


def plot(report: Report, path: str | PathLike[str], title: str = "") -> None:
    """Draw the losses and each claim's slack, as `check --plot` does, to a .png, .svg or .pdf."""
    from exactdepth2.pictures import files as plots

    plots.require_drawable(fspath(path))
    from exactdepth2.pictures.claims import draw

    plots.save(draw(report, title), fspath(path))
