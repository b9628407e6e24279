"""The errors that callers can expect. Each message names the cause and the remedy."""


class InputError(ValueError):
    """A value, setting or file cannot be used. The command line exits with status 2."""


class LimitError(RuntimeError):
    """A stated limit was reached. The command line exits with status 3."""


def shown(value: object) -> str:
    """A user's value as it appears in a message: quoted, on one line, and short."""
    try:
        text = repr(value)
    except ValueError:  # repr refuses an int of over 4,300 digits
        return "a very long number"
    return text if len(text) <= 60 else f"{text[:45]}...{text[-10:]}"
