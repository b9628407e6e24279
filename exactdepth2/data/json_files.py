"""JSON in and out: numbers are read exactly, and a file is written whole or not at all."""

import json
import os
import secrets
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NoReturn

from exactdepth2 import limits
from exactdepth2.data.text import read_text, source_name
from exactdepth2.errors import InputError, LimitError, located, shown
from exactdepth2.rationals import integer


class _Decimal(Decimal):
    __repr__ = Decimal.__str__  # as it was typed, for messages


def parse_json(text: str) -> object:
    """Numbers come back as int or Decimal, never as float."""
    too_deep = LimitError(f"the JSON is nested past the limit of {limits.JSON_DEPTH} levels")
    try:
        document = json.loads(
            text,
            parse_int=lambda digits: integer(digits, "a number"),
            parse_float=_Decimal,
            parse_constant=_not_a_number,
            object_pairs_hook=_unique_keys,
        )
    except json.JSONDecodeError as error:
        raise InputError(
            f"not JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except InvalidOperation:
        raise LimitError(f"an exponent is past the limit of {limits.NUMBER_DIGITS:,}") from None
    except RecursionError:
        raise too_deep from None
    level = [document]
    for _ in range(limits.JSON_DEPTH):
        nests = [nest for nest in level if isinstance(nest, list | dict)]
        level = [item for n in nests for item in (n.values() if isinstance(n, dict) else n)]
    if any(isinstance(nest, list | dict) for nest in level):
        raise too_deep
    return document


def _not_a_number(name: str) -> NoReturn:
    raise InputError(f"{name} is not a number")


def _unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    document: dict[str, object] = {}
    for key, value in pairs:
        if key in document:
            raise InputError(f"the key {shown(key)} appears twice in one object; keep one")
        document[key] = value
    return document


def read_json(source: str, most: int | None = None) -> object:
    """The JSON at a path, or on standard input for "-"."""
    text = read_text(source, most=most)
    with located(source_name(source)):
        return parse_json(text)


def require_replaceable(path: str, mark: str, kind: str) -> None:
    """Refuse, before a long run, to write over anything but a `kind`, which has `mark` early on."""
    name = source_name(path)
    if path == "-" or not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(
            f"cannot write a {kind} to {shown(path)}; name a file in a folder that exists"
        )
    if os.path.lexists(path):
        if os.path.isfile(path):
            with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                if mark in (file.read(200) or mark):
                    return
        raise InputError(f"{name} exists and is not a {kind}; name another file")


def write_whole(path: str | Path, content: str | bytes) -> None:
    """Write beside `path` and then rename, so that no reader sees half a file."""
    target = Path(path)
    draft = target.parent / f".exactdepth2-{secrets.token_hex(8)}.part"
    try:
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {source_name(str(path))}: {error.strerror}") from None
