"""JSON that we read: its numbers exactly, and then its shape."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from typing import NoReturn, TypeVar

import msgspec
from flint import fmpz

from exactdepth2 import limits
from exactdepth2.data.text import read_text, source_name
from exactdepth2.errors import InputError, LimitError, located, shown
from exactdepth2.rationals import integer, rational

T = TypeVar("T")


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


@contextmanager
def json_at(given: object, most: int | None = None) -> Iterator[object]:
    """The JSON at a path, of at `most` so many bytes; anything else as it is.

    The file's name starts the block's errors.
    """
    if isinstance(given, str | os.PathLike):
        text = read_text(given, most=most)
        with located(source_name(given)):
            yield parse_json(text)
    else:
        yield given


def convert(document: object, shape: type[T]) -> T:
    """Parsed JSON as a `shape`, such as a `msgspec.Struct`, or an error that says where it differs.

    A field of type `fmpq`, or `fmpz` for a whole number, takes a JSON number or a string.

    >>> from flint import fmpq
    >>> convert(parse_json('[0.1, "2/6"]'), list[fmpq])
    [1/10, 1/3]
    """
    try:
        return msgspec.convert(document, shape, dec_hook=_number)
    except msgspec.ValidationError as error:
        said = str(error).replace("`", '"').replace(' - at "$', ', at "$')
        raise InputError(said.replace("_Decimal", "decimal")) from None
    except UnicodeEncodeError:
        raise InputError("a string holds half of a surrogate pair, which is no character") from None


def _number(shape: type, value: object) -> object:
    if shape is object:
        return value
    if isinstance(value, bool):
        raise InputError(f"{json.dumps(value)} is not a number")
    return fmpz(integer(value, "the number")) if shape is fmpz else rational(value)


def require_format(document: object, format: str, what: str, newest: int = 1) -> int:
    """The version of a document that says it is of `format`. `what` is its name in messages."""
    if not isinstance(document, dict) or document.get("format") != format:
        raise InputError(f'this is not a {what}, whose "format" is "{format}"')
    version = document.get("version")
    if type(version) is not int or not 1 <= version <= newest:
        known = "version 1" if newest == 1 else f"versions up to {newest}"
        raise InputError(
            f"this is version {shown(version)} of a {what}; this release reads {known}"
        )
    return version
