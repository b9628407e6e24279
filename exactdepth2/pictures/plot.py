"""The picture of any result, in a file. This module loads without matplotlib; the others do not."""

import warnings
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactdepth2.data.text import FileName
from exactdepth2.data.writer import FileKind, declare, write
from exactdepth2.errors import InputError, needing_extra, shown
from exactdepth2.learn.cells import Cells
from exactdepth2.learn.learners import Learner
from exactdepth2.proof.report import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARK = "Drawn by exactdepth2"
PICTURE = FileKind("plot", lambda path: _MARK.encode() in path.read_bytes())


def plot(result: Any, path: FileName, title: str = "", *, complete: bool = True) -> None:
    """Draw to a .png, .svg or .pdf file what the command's `--plot` would.

    `result` is a `Learner`, a `Report`, `Cells`, or a result of `testing.validate` or `compare`.
    Work that is not `complete` replaces no earlier picture.
    """
    require_drawable(path)
    from exactdepth2.pictures import cells, claims, errors, learning

    if isinstance(result, Learner):
        figure = learning.draw(result, title)
    elif isinstance(result, Report):
        figure = claims.draw(result, title)
    elif isinstance(result, Cells):
        figure = cells.draw(result, title)
    elif callable(getattr(result, "errors", None)):
        figure = errors.draw(*result.errors())
    else:
        raise InputError(f"there is no picture of {shown(result)}; give a Learner or a Report")
    save(figure, path, complete and getattr(result, "complete", True))


def require_drawable(path: FileName) -> None:
    """Refuse now what would otherwise fail after a long run."""
    if _format(path) not in ("png", "svg", "pdf"):
        raise InputError(f"cannot draw to {shown(str(path))}: end the name with .png, .svg or .pdf")
    declare(outputs=[(path, PICTURE)])
    with needing_extra("plot", "drawing"):
        import_module("matplotlib")


def save(figure: "Figure", path: FileName, complete: bool = True) -> None:
    from exactdepth2.pictures.style import styled

    picture = BytesIO()
    with styled(), warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes, and the rest is still right.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(picture, format=_format(path), metadata={"Creator": _MARK})
    write(path, PICTURE, picture.getvalue(), complete=complete)


def _format(path: FileName) -> str:
    return Path(path).suffix.lower().removeprefix(".")
