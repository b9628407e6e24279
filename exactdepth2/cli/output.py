"""What commands print: one JSON object, or tables; and progress on a terminal."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from enum import IntEnum
from typing import Any, TypeVar

import click

from exactdepth2.errors import InputError, LabelError, LimitError, in_flags
from exactdepth2.progress import Watcher
from exactdepth2.proof.formatting import as_text
from exactdepth2.proof.report_table import table
from exactdepth2.stops import STOPS

T = TypeVar("T")

_ROWS_AT_EACH_END = 10
_ABOUT_LABELS = (
    "for real-valued labels give --transfer identity; for classes, such as -1 and 1, say which "
    "is 1 with --positive; or pick another column with --label"
)
_bars = ExitStack()
"""Close it before printing results: an interrupted `track` may have left its bar on show."""


class Status(IntEnum):
    """A command returns one of these, or nothing for `WELL`."""

    WELL = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def message(error: InputError | LimitError) -> str:
    advice = _ABOUT_LABELS if isinstance(error, LabelError) else in_flags(error._advice)
    return f"{error._cause}; {advice}" if advice else error._cause


def print_json(command: str, settings: Mapping[str, object], body: Mapping[str, object]) -> None:
    """Enclosures in `body` are written as their decimals, and fractions in lowest terms."""
    _bars.close()
    document = {"format": f"exactdepth2.{command}", "version": 1, "settings": settings, **body}
    click.echo(json.dumps(document, default=as_text))


def print_table(
    headings: Sequence[str],
    items: Sequence[Any],
    whole: bool = True,
    row: Callable[[Any], Sequence[str]] = list,
) -> None:
    """Unless `whole`, a long table shows only its ends. Only items that show go through `row`."""
    left_out = 0 if whole else len(items) - 2 * _ROWS_AT_EACH_END
    if left_out > 1:
        first, last = items[:_ROWS_AT_EACH_END], items[-_ROWS_AT_EACH_END:]
        click.echo(table(headings, [*map(row, first), ["..."], *map(row, last)], width()))
        click.echo(f"({left_out:,} rows left out; --all or --json prints them)")
    else:
        click.echo(table(headings, list(map(row, items)), width()))


def print_result(
    command: str, result: Any, as_json: bool, text: Callable[[], str], **more: object
) -> None:
    """Its `to_dict()` with `more` keys, or else the `text`."""
    if as_json:
        body = result.to_dict()
        print_json(command, body.pop("settings"), body | more)
    else:
        _bars.close()
        click.echo(text())


def print_report(command: str, report: Any, as_json: bool, **more: object) -> None:
    """A result whose `text` takes a width, and has advice to be shown as flags."""
    print_result(command, report, as_json, lambda: in_flags(report.text(width())), **more)


def width() -> int | None:
    """A pipe has none, and folding would break numbers apart."""
    return shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else None


class Terminal(Watcher):
    """Notes go to standard error, and so does progress if that is a terminal."""

    _is_tracking = False

    def track(self, items: Sequence[T], heading: str) -> Iterable[T]:
        if self._is_tracking or not (sys.stderr and sys.stderr.isatty()):
            yield from items
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            _bars.callback(bar.stop)
            try:
                self._is_tracking = True
                task = bar.add_task(heading, total=len(items))
                for item in items:
                    yield item
                    bar.advance(task)
            finally:
                self._is_tracking = False

    def note(self, message: str) -> None:
        click.echo(message, err=True)

    warn = note


def status_for(stop: BaseException) -> Status:
    if isinstance(stop, KeyboardInterrupt):
        return Status.INTERRUPTED
    return Status.UNDECIDED if isinstance(stop, LimitError) else Status.BAD_INPUT


def whole_or_part(call: Callable[[], T]) -> tuple[T, Status]:
    """The call's result, or the part that it kept when it was stopped, and the status."""
    try:
        return call(), Status.WELL
    except STOPS as stop:
        _bars.close()
        if "partial" not in (kept := vars(stop)):
            raise
        place = f"{kept['step']} {kept['finished'] + 1:,}"
        if isinstance(stop, KeyboardInterrupt):
            click.echo(f"Interrupted on {place}.", err=True)
        else:
            click.echo(f"Error: on {place}, {message(stop)}", err=True)
        return kept["partial"], status_for(stop)
