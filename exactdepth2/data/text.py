"""The text of a file, or of standard input."""

import gzip
import io
import os
import sys
import zlib
from contextlib import nullcontext
from typing import TypeAlias

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError

FileName: TypeAlias = str | os.PathLike[str]


def source_name(source: FileName) -> str:
    """What a message calls a path, or "-"."""
    if source == "-":
        return "standard input"
    name = os.fspath(source)
    return name if name and name.isprintable() else repr(name)


def read_text(source: FileName, gzipped: bool = False, most: int | None = None) -> str:
    """The UTF-8 text at a path, or on standard input for "-"."""
    name, most = source_name(source), most or limits.FILE_BYTES
    if source == "-" and sys.stdin is None:
        raise InputError("standard input is closed; give the name of a file")
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as file:
            content = file.read(most + 1)
    except (OSError, ValueError) as error:  # ValueError: no file can have this name
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    if gzipped and len(content) <= most:
        try:
            content = gzip.open(io.BytesIO(content)).read(most + 1)  # noqa: SIM115
        except (OSError, EOFError, zlib.error):
            raise InputError(
                f"{name} is not a whole gzip file; fetch it again, "
                "or if it is already unpacked, take .gz off its name"
            ) from None
        name += ", once unpacked,"
    if len(content) > most:
        raise LimitError(f"{name} is past the limit of {most:,} bytes; use part of it")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{name} is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as CSV UTF-8), or "
            "if it is packed, unpack it, or for a gzipped table end its name with .gz"
        ) from None
