"""The text of a file, or of standard input."""

import sys
from contextlib import nullcontext

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError


def source_name(source: str) -> str:
    """What a message calls a path, or "-"."""
    if source == "-":
        return "standard input"
    return source if source and source.isprintable() else repr(source)


def read_text(source: str) -> str:
    """The UTF-8 text at a path, or on standard input for "-"."""
    name = source_name(source)
    if source == "-" and sys.stdin is None:
        raise InputError("standard input is closed; give the name of a file")
    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else open(source, "rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:  # ValueError: no file can have this name
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    if len(content) > limits.FILE_BYTES:
        raise LimitError(f"{name} is past the limit of {limits.FILE_BYTES:,} bytes; use part of it")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{name} is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as CSV UTF-8)"
        ) from None
