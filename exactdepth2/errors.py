"""The errors that callers can expect. Each message names the cause and the remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class _Advising(Exception):
    """`advice` names settings as Python does, between backticks: `max_blocks`, or `scale=10`.

    The command line shows them as flags. So it is kept apart from `cause`, which may quote users.
    """

    def __init__(self, cause: str = "", advice: str = "") -> None:
        super().__init__(f"{cause}; {advice}" if advice else cause)
        self._cause, self._advice = cause, advice


class InputError(_Advising, ValueError):
    """A value, setting or file cannot be used. The command line exits with status 2."""


class LimitError(_Advising, RuntimeError):
    """A stated limit was reached. The command line exits with status 3."""


class LabelError(InputError):
    """A label is outside the transfer's range."""


def in_flags(advice: str) -> str:
    """The library's advice, with each setting as its flag.

    >>> in_flags("raise `max_blocks`, or try `scale=10`")
    'raise --max-blocks, or try --scale 10'
    """
    return re.sub(r"`(.*?)`", lambda m: "--" + m[1].replace("_", "-").replace("=", " "), advice)


def shortened(number: object) -> str:
    """A number's text, short enough for a message."""
    whole = str(number)
    return whole if len(whole) <= 40 else f"{whole[:20]}...{whole[-10:]}"


def shown(value: object) -> str:
    """A user's value as it appears in a message: quoted, on one line, and short."""
    try:
        text = repr(value)
    except ValueError:  # repr refuses an int of over 4,300 digits
        return "a very long number"
    return text if len(text) <= 60 else f"{text[:45]}...{text[-10:]}"


@contextmanager
def located(place: str) -> Iterator[None]:
    """Start the message of any error in the block with `place`."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"{place}: {error._cause}", error._advice) from None


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs {error.name}; in a clone of exactdepth2, "
            f'run: pip install ".[{extra}]"'
        ) from None
