"""What commands print: one JSON object, or tables; and progress on a terminal."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from fractions import Fraction
from math import ceil, floor
from typing import TypeVar

import click

from exactdepth2.arguments.settings import Settings
from exactdepth2.arithmetic.enclosure import Enclosure
from exactdepth2.arithmetic.numbers import significant, text
from exactdepth2.checks.verdicts import Bracket
from exactdepth2.errors import InputError, LabelError, LimitError

T = TypeVar("T")

_ROWS_AT_EACH_END = 10
_ABOUT_LABELS = (
    "for real-valued labels give --transfer identity; for classes, such as -1 and 1, say which "
    "is 1 with --positive; or pick another column with --label"
)
_ADDED_SETTINGS = "exactdepth2.settings"
_STYLES = {"holds": "green", "fails": "bold red", "undecided": "yellow"}


class Status(IntEnum):
    """A command returns one of these, or nothing for `WELL`."""

    WELL = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def in_flags(advice: str) -> str:
    """The library's advice, with each setting as its flag.

    >>> in_flags("raise `max_blocks`, or try `scale=10`")
    'raise --max-blocks, or try --scale 10'
    """
    return re.sub(r"`(.*?)`", lambda m: "--" + m[1].replace("_", "-").replace("=", " "), advice)


def message(error: InputError | LimitError) -> str:
    advice = _ABOUT_LABELS if isinstance(error, LabelError) else in_flags(error._advice)
    return f"{error._cause}; {advice}" if advice else error._cause


def add_setting(name: str, value: str) -> None:
    """Have the running command's JSON give a setting that its learner does not know of."""
    _added_settings()[name] = value


def _added_settings() -> dict[str, str]:
    context = click.get_current_context(silent=True)
    return {} if context is None else context.meta.setdefault(_ADDED_SETTINGS, dict[str, str]())


def print_json(command: str, settings: Mapping[str, object], body: Mapping[str, object]) -> None:
    """Enclosures in `body` are written as their decimals, and fractions in lowest terms."""
    settings = {**settings, **_added_settings()}
    document = {"format": f"exactdepth2.{command}", "version": 1, "settings": settings, **body}
    click.echo(json.dumps(document, default=as_text))


def as_text(value: object) -> str:
    return str(value) if isinstance(value, Enclosure) else text(value)


def written(value: Enclosure, settings: Settings) -> str:
    """A prediction or loss in JSON. Winnow's are rationals; all others are decimals."""
    return text(value.lower) if settings.rule.has_rational_weights else str(value)


def figure(value: Enclosure | None) -> str:
    """A real for a table: an exact integer as it is, and a huge number to six figures."""
    if value is None:
        return ""
    if abs(value.midpoint) >= 10**12 and significant(value.lower, 6) == significant(value.upper, 6):
        return f"{significant(value.lower, 6):.5e}"
    return text(value.lower) if value.is_exact and value.lower.denominator == 1 else str(value)


def outward(bracket: Bracket) -> dict[str, Enclosure]:
    """The ends moved out to whole places, so that what is printed is still a bracket."""
    digits = bracket.lower.digits
    lower = Fraction(floor(bracket.lower.lower * 10**digits), 10**digits)
    upper = Fraction(ceil(bracket.upper.upper * 10**digits), 10**digits)
    return {"lower": Enclosure(lower, lower, digits), "upper": Enclosure(upper, upper, digits)}


def span(bracket: Bracket) -> str:
    """A bracket for a table."""
    ends = outward(bracket).values()
    return " to ".join(text(end.lower) if end.lower.denominator == 1 else str(end) for end in ends)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]], whole: bool = True) -> None:
    """Cells are text, never markup. A heading that starts with ">" is aligned right.

    Unless `whole`, a long table shows only its ends.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    left_out = 0 if whole else len(rows) - 2 * _ROWS_AT_EACH_END
    if left_out > 1:
        rows = [*rows[:_ROWS_AT_EACH_END], ["..."], *rows[-_ROWS_AT_EACH_END:]]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        right = heading.startswith(">")
        table.add_column(
            Text(heading.removeprefix(">")), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(cell, style=_STYLES.get(cell, "")) for cell in row))
    # A pipe has no width, and folding would break numbers apart. Without a height as well, Rich
    # gives any terminal that it takes for dumb 80 columns.
    width = shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else 10**7
    console = Console(width=width, height=25)
    with console.capture() as capture:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))
    if left_out > 1:
        click.echo(f"({left_out:,} rows left out; --all or --json prints them)")


def print_figures(figures: Mapping[str, str]) -> None:
    """Those that have a value, each beside its name."""
    width = max(map(len, figures)) + 2
    click.echo("".join(f"\n{name:{width}}{value}" for name, value in figures.items() if value))


def describe(settings: Mapping[str, object]) -> str:
    """The settings on one line."""
    words = [str(settings[name]) for name in ("model", "transfer", "profile") if name in settings]
    words += ["monotone"] * bool(settings.get("monotone"))
    values = {name: settings.get(name) for name in ("N", "d", "P", "U", "delta", "rate", "a", "b")}
    shown = [f"{name} = {value}" for name, value in values.items() if value is not None]
    return f"{', '.join(words)}: {', '.join(shown)}".removesuffix(": ")


@contextmanager
def progress(heading: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each step. It shows nothing unless on a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(heading, total=total)
        yield lambda: bar.advance(task)


def track(items: Sequence[T], heading: str) -> Iterable[T]:
    with progress(heading, len(items)) as advance:
        for item in items:
            yield item
            advance()


def announce(most_blocks: int) -> None:
    """Before a long run, say how large it may get."""
    if most_blocks >= 200_000:
        click.echo(f"This may reach {most_blocks:,} blocks.", err=True)
