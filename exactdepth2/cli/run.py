"""`exactdepth2 run`."""

from typing import Any

import click

from exactdepth2.arithmetic.enclosure import Enclosure
from exactdepth2.arithmetic.numbers import text
from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status, figure
from exactdepth2.errors import LimitError
from exactdepth2.learning.examples import forecast_blocks
from exactdepth2.learning.run import Run, Trial
from exactdepth2.learning.settings import Settings


@click.command()
@click.argument("data")
@options.together(options.learner, options.example_table)
@options.together(options.digits, options.all_rows, options.as_json)
def run(data: str, **flags: Any) -> Status:
    """Predict on each row of DATA, then learn from its label."""
    settings, examples = options.load_examples(data, flags)
    keeps_all = settings.transfer != "threshold" and settings.C > 0
    output.announce(forecast_blocks(settings, examples, keeps_all))
    learner = Run(settings, len(examples))
    trials: list[Trial] = []
    status = Status.WELL
    try:
        for example in output.track(examples, "Learning"):
            trials.append(learner.update(example))
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
        click.echo(f"Interrupted after {len(trials):,} trials.", err=True)
    except LimitError as error:
        status = Status.UNDECIDED
        click.echo(f"Error: on trial {len(trials) + 1:,}, {error}", err=True)
    total_loss = learner.total_loss()
    if flags["as_json"]:
        body = {
            "trials": [
                {"prediction": written(t.prediction, settings), "loss": written(t.loss, settings)}
                for t in trials
            ],
            "total_loss": written(total_loss, settings),
            "blocks": learner.block_count,
            "complete": status == Status.WELL,
        }
        output.print_json("run", settings.to_json() | {"digits": settings.digits}, body)
    else:
        click.echo(output.describe(settings.to_json()) + "\n")
        rows = [
            [str(number), text(y), figure(trial.prediction), figure(trial.loss)]
            for number, (trial, (_, y)) in enumerate(zip(trials, examples, strict=False), 1)
        ]
        output.print_table([">trial", ">label", ">prediction", ">loss"], rows, flags["all_rows"])
        blocks = "" if settings.neuron else f", {learner.block_count:,} blocks"
        click.echo(f"\nTotal loss {figure(total_loss)}{blocks}.")
    return status


def written(value: Enclosure, settings: Settings) -> str:
    """A prediction or loss in JSON. Winnow's are rationals; all others are decimals."""
    return text(value.lower) if settings.transfer == "threshold" else str(value)
