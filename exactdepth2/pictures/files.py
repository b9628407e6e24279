"""Writing a figure to a file. This module loads without matplotlib; those that draw do not."""

import os
import warnings
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from exactdepth2.data.json_files import write_whole
from exactdepth2.errors import InputError, needing_extra, shown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _format(path: str) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def require_drawable(path: str | None) -> str | None:
    """Refuse now what would otherwise fail after a long run."""
    if path is None:
        return None
    if _format(path) not in ("png", "svg", "pdf"):
        raise InputError(f"cannot draw to {shown(path)}: end the name with .png, .svg or .pdf")
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise InputError(
            f"cannot draw to {shown(path)}: there is no folder {shown(folder)}; make it first"
        )
    if os.path.isdir(path) or not os.access(folder, os.W_OK):
        raise InputError(
            f"cannot draw to {shown(path)}: no file can be written there; name another"
        )
    with needing_extra("plot", "drawing"):
        import_module("matplotlib")
    return path


def save(figure: "Figure", path: str) -> None:
    from exactdepth2.pictures.style import styled

    picture = BytesIO()
    with styled(), warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes, and the rest is still right.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(picture, format=_format(path))
    write_whole(path, picture.getvalue())
