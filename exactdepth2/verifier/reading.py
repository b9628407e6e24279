"""The certificate's JSON, and the numbers in it. Anything out of shape raises `InputError`."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import lcm
from typing import Any, NoReturn

from exactdepth2.errors import InputError, shown

# These limits are part of the format, so no later release may lower them.
MOST_BYTES = 20_000_000
MOST_CHARACTERS = 20_000
"""In a number that is read."""
MOST_PLACES, MOST_FAN_IN = 1_000, 7
MOST_ENTRIES = 1_000_000
"""In the table."""

_KINDS = {
    int: "an integer",
    str: "a string",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


@contextmanager
def long_integers() -> Iterator[None]:
    """Lift Python's limit of 4,300 digits on reading and writing an integer. We have our own."""
    before = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(before)


def load(path: str) -> Any:
    if not os.path.isfile(path):
        raise InputError(f"there is no file {shown(path)}")
    try:
        with open(path, "rb") as file:
            return parse(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(str(error.strerror)) from None


def parse(content: bytes) -> Any:
    if len(content) > MOST_BYTES:
        raise InputError(f"it is past the limit of {MOST_BYTES:,} bytes")
    try:
        return json.loads(
            content,
            parse_int=lambda digits: int(_short(digits)),
            parse_float=_no_floats,
            parse_constant=_no_floats,
            object_pairs_hook=_without_repeats,
        )
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"it is not JSON: {error}") from None


def _short(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a number is past the limit of {MOST_CHARACTERS:,} characters")
    return text


def _no_floats(text: str) -> NoReturn:
    raise InputError(f"the number {shown(text)} is neither an integer nor in a string")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Programs disagree on which of two values a repeated key has."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {shown(key)} appears twice in one object")
        found[key] = value
    return found


def typed(value: Any, kind: type, name: str) -> Any:
    if type(value) is not kind:
        raise InputError(f"{name} must be {_KINDS[kind]}, not {shown(value)}")
    return value


def field(owner: Any, key: str, kind: type | None = None) -> Any:
    if not isinstance(owner, dict) or key not in owner:
        raise InputError(f'an object with the key "{key}" is missing')
    return typed(owner[key], kind, key) if kind else owner[key]


def fields(owner: Any, *keys: str) -> list[Any]:
    """Of an object that has no others."""
    values = [field(owner, key) for key in keys]
    if others := [key for key in owner if key not in keys]:
        raise InputError(f"the key {shown(others[0])} is not part of the format")
    return values


def items(value: Any, name: str, length: int | None = None) -> list[Any]:
    if length not in (None, len(typed(value, list, name))):
        raise InputError(f"{name} must have a length of {shown(length)}, not {len(value)}")
    return list(value)


def rational(value: Any, name: str) -> Fraction:
    if not re.fullmatch("-?[0-9]+(/[1-9][0-9]*)?", _short(typed(value, str, name))):
        raise InputError(f'{name} must be a rational such as "3" or "-5/4", not {shown(value)}')
    return Fraction(value)


def integer(value: Any, name: str) -> int:
    """A JSON number, or a string as is written for one that a double cannot hold."""
    if type(value) is not int and rational(value, name).denominator != 1:
        raise InputError(f"{name} must be an integer, not {shown(value)}")
    return value if type(value) is int else int(Fraction(value))


def require_addable(numbers: Iterable[Fraction]) -> None:
    """Rationals that are short may still have a sum that is too long to compute."""
    common, most = 1, 10**MOST_CHARACTERS
    for denominator in {number.denominator for number in numbers}:
        if (common := lcm(common, denominator)) >= most:
            raise InputError(f"the common denominator is past {MOST_CHARACTERS:,} digits")


def places(report: Any) -> int:
    digits: int = field(field(report, "settings"), "digits", int)
    if not 0 <= digits <= MOST_PLACES:
        raise InputError(f"digits must be from 0 to {MOST_PLACES:,}, not {shown(digits)}")
    return digits
