"""What commands print: one JSON object, or tables; and progress on a terminal."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from typing import Any, TypeVar

import click

from exactdepth2 import limits
from exactdepth2.errors import InputError, LabelError, LimitError, in_flags
from exactdepth2.learn.engine.cost import Cost
from exactdepth2.memory import room
from exactdepth2.progress import Watcher
from exactdepth2.proof.formatting import as_text
from exactdepth2.proof.report_table import table
from exactdepth2.proof.verdicts import Claim
from exactdepth2.stops import STOPS

T = TypeVar("T")

_ROWS_AT_EACH_END = 10
_ABOUT_LABELS = (
    "for real-valued labels give --transfer identity; for classes, such as -1 and 1, say which "
    "is 1 with --positive; or pick another column with --label"
)
_ADDED_SETTINGS = "exactdepth2.settings"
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


def status_of(claims: Mapping[str, Claim]) -> Status:
    verdicts = {claim.verdict for claim in claims.values()}
    if "fails" in verdicts:
        return Status.FAILS
    return Status.UNDECIDED if "undecided" in verdicts else Status.WELL


def message(error: InputError | LimitError) -> str:
    advice = _ABOUT_LABELS if isinstance(error, LabelError) else in_flags(error._advice)
    return f"{error._cause}; {advice}" if advice else error._cause


def add_setting(name: str, value: str) -> None:
    """Have the running command's JSON give a setting that its learner does not know of."""
    _added_settings()[name] = value


def _added_settings() -> dict[str, str]:
    context = click.get_current_context(silent=True)
    return {} if context is None else context.meta.setdefault(_ADDED_SETTINGS, dict[str, str]())


def json_document(
    command: str, settings: Mapping[str, object], body: Mapping[str, object]
) -> dict[str, object]:
    settings = {**settings, **_added_settings()}
    return {"format": f"exactdepth2.{command}", "version": 1, "settings": settings, **body}


def print_json(command: str, settings: Mapping[str, object], body: Mapping[str, object]) -> None:
    """Enclosures in `body` are written as their decimals, and fractions in lowest terms."""
    _bars.close()
    click.echo(json.dumps(json_document(command, settings, body), default=as_text))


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


def print_sheet(result: Any) -> None:
    """A result that has `text(width)`, with its advice in flags."""
    _bars.close()
    click.echo(in_flags(result.text(width())))


def width() -> int | None:
    """A pipe has none, and folding would break numbers apart."""
    return shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else None


@contextmanager
def progress(heading: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each step. It shows nothing unless on a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        _bars.callback(bar.stop)
        task = bar.add_task(heading, total=total)
        yield lambda: bar.advance(task)


class Terminal(Watcher):
    """Progress and notes go to standard error."""

    _is_tracking = False

    def track(self, items: Sequence[T], heading: str) -> Iterable[T]:
        if self._is_tracking:
            yield from items
            return
        self._is_tracking = True
        try:
            with progress(heading, len(items)) as advance:
                for item in items:
                    yield item
                    advance()
        finally:
            self._is_tracking = False

    def note(self, message: str) -> None:
        click.echo(message, err=True)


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


def until_stopped(results: Iterable[T], noun: str) -> tuple[list[T], Status]:
    """The results that come before Ctrl-C or a limit, and the status. With none, that is raised."""
    finished: list[T] = []
    try:
        finished += results
    except (KeyboardInterrupt, LimitError) as stop:
        _bars.close()
        if not finished:
            raise
        place = f"{noun} {len(finished) + 1:,}"
        if isinstance(stop, LimitError):
            click.echo(f"Error: on {place}, {message(stop)}", err=True)
            return finished, Status.UNDECIDED
        click.echo(f"Interrupted on {place}.", err=True)
        return finished, Status.INTERRUPTED
    return finished, Status.WELL


def announce(most_blocks: int, cost: Cost | None = None) -> None:
    """Before a long run, say how large it may get, and which limit may stop it."""
    notes = [f"This may reach {most_blocks:,} blocks."] * (most_blocks >= 200_000)
    if cost and (notes or cost.seconds >= 30 or cost.bytes >= 1e9):
        minutes, (left, limit) = max(1, round(cost.seconds / 60)), room()
        bits = f", at {min(cost.bits, limits.PRECISION):,} bits of precision" * bool(cost.bits)
        notes.append(f"Expect very roughly {minutes:,} min and {cost.bytes / 1e9:,.1f} GB{bits}.")
        if cost.bytes > left:
            notes.append(f"It may stop early, as {limit} leaves {left / 1e9:,.1f} GB.")
        if cost.bits > limits.PRECISION:
            notes.append("It may stop early, at the limit on precision.")
    if notes:
        click.echo(" ".join(notes), err=True)
