"""The flags that say which variants a client implements, and how exact it claims to be."""

from functools import partial

import click

from exactdepth2.cli.options import together
from exactdepth2.cli.output import Status

repeatable = partial(
    click.option, multiple=True, callback=lambda _, __, v: v if v[1:] else next(iter(v), None)
)
"""Its keyword is None, one value, or several."""
choice = together(
    repeatable("--model", metavar="NAME", help="depth2 or neuron; or the op batch or cells."),
    repeatable("--transfer", metavar="NAME", help="logistic, identity, tanh, arctan or threshold."),
    repeatable("--variant", metavar="NAME", help="corrected, printed or monotone."),
    repeatable("-d", "--fan-in", metavar="NUMBER", help="Repeat any of these four for more cases."),
)
accuracy = together(
    click.option("--tolerance", metavar="NUMBER", help="Largest error.  [default: often 1e-9]"),
    click.option(
        "--precision",
        type=click.Choice(["double", "single"], case_sensitive=False),
        default="double",
        show_default=True,
        help="Of the client's floats.",
    ),
    click.option("--samples", metavar="N", help="If volumes come from N random nodes."),
)
STATUSES = {True: Status.WELL, False: Status.FAILS, None: Status.UNDECIDED}
"""By whether the client's answers are right."""
