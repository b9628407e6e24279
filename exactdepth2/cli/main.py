"""The `exactdepth2` command: its subcommands, and what becomes of errors."""

import gc
import sys
from collections.abc import Sequence

import click

from exactdepth2.cli import cells, checking, learning, validating
from exactdepth2.cli.help import GroupedCommands
from exactdepth2.cli.output import Status, Terminal, message, status_for
from exactdepth2.cli.signals import interruptibly
from exactdepth2.cli.streams import Stream
from exactdepth2.learn.engine.blocks import COLLECTOR_THRESHOLDS
from exactdepth2.progress import watched_by
from exactdepth2.stops import STOPS

COMMANDS = [
    command
    for module in (learning, checking, validating, cells)
    for command in vars(module).values()
    if isinstance(command, click.Command)
]


@click.group(
    cls=GroupedCommands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="exactdepth2")
def exactdepth2() -> None:
    """Auer, Kwek, Maass and Warmuth's depth-two learners (COLT 1996), in exact arithmetic.

    Exit status: 0 all is well; 1 a claim fails or an implementation differs; 2 bad input or usage;
    3 undecided, or a limit was reached. A table named - is read from standard input.
    """


def execute(arguments: Sequence[str]) -> int:
    """Run a command, and give its exit status. Click's own `main` would use 1 for other things."""
    try:
        with (
            watched_by(Terminal()),
            exactdepth2.make_context("exactdepth2", list(arguments), obj=arguments) as context,
        ):
            return int(exactdepth2.invoke(context) or Status.WELL)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return Status.BAD_INPUT
    except STOPS as stop:
        if not isinstance(stop, KeyboardInterrupt):
            click.echo(f"Error: {message(stop)}", err=True)
        return status_for(stop)
    except OSError as error:
        return _report(error)
    except MemoryError:
        click.echo("Error: out of memory; lower --max-blocks, or use --workers", err=True)
        return Status.UNDECIDED


def _report(error: OSError) -> Status:
    if isinstance(error, BrokenPipeError):
        return Status.PIPE_CLOSED
    click.echo(f"Error: {error.strerror or error}", err=True)
    return Status.BAD_INPUT


def main() -> None:
    gc.set_threshold(*COLLECTOR_THRESHOLDS)
    sys.stdout = results = Stream(1)
    sys.stderr = Stream(2)
    sys.exit(interruptibly(lambda: _unless_lost(results, execute(sys.argv[1:]))))


def _unless_lost(results: Stream, status: int) -> int:
    """Lost results change the status. Lost notes on standard error do not."""
    return status if results.error is None or status == Status.BAD_INPUT else _report(results.error)
