"""The flags of `validate` and `compare` that say how exact a client claims to be."""

import click
from flint import fmpq

from exactdepth2.cli.options import Flags, together
from exactdepth2.conformance.accuracy import PRECISIONS, Accuracy
from exactdepth2.conformance.problems import DIGITS
from exactdepth2.errors import InputError
from exactdepth2.rationals import integer, json_integer, rational, text

options = together(
    click.option(
        "--tolerance", metavar="NUMBER", help="Largest error.  [default: derived, often 1e-9]"
    ),
    click.option(
        "--precision",
        type=click.Choice(list(PRECISIONS), case_sensitive=False),
        default="double",
        show_default=True,
        help="Of the client's floats.",
    ),
    click.option(
        "--samples", metavar="N", help="If volumes come from N random nodes in each projection."
    ),
)


def read(flags: Flags) -> Accuracy:
    tolerance, samples = flags["tolerance"], flags["samples"]
    if tolerance is not None:
        tolerance = rational(tolerance, "--tolerance")
        if tolerance < fmpq(1, 10**DIGITS):
            raise InputError(f"--tolerance must be at least 1e-{DIGITS}, the last place compared")
    if samples is not None:
        samples = integer(samples, "--samples", least=1)
    return Accuracy(tolerance, flags["precision"], samples)


def to_json(accuracy: Accuracy) -> dict[str, object]:
    return {
        "tolerance": accuracy.tolerance and text(accuracy.tolerance),
        "precision": accuracy.precision,
        "samples": accuracy.samples and json_integer(accuracy.samples),
    }


def as_typed(flags: Flags) -> list[str]:
    """The same flags again, for a command that is to be copied."""
    given = [
        name
        for name in ("tolerance", "precision", "samples")
        if flags[name] not in (None, "double")
    ]
    return [word for name in given for word in (f"--{name}", flags[name])]
