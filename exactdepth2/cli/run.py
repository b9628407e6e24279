"""`exactdepth2 run`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from exactdepth2.arguments.examples import Example
from exactdepth2.arithmetic.numbers import text
from exactdepth2.checks.figures import describe, figure, written
from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status
from exactdepth2.engine.dask.spreading import spread
from exactdepth2.engine.run import Run, Trial, make_experts
from exactdepth2.errors import LimitError


@click.command()
@click.argument("data")
@options.together(options.learner, options.example_table, options.cluster)
@options.together(options.digits, options.all_rows, options.as_json)
def run(data: str, **flags: Any) -> Status:
    """Predict on each row of DATA, then learn from its label."""
    settings, examples = options.load_examples(data, flags)
    with spread(settings, flags["workers"], flags["scheduler"]) as make_blocks:
        learner = Run(settings, len(examples), partial(make_experts, make_blocks=make_blocks))
        trials, status = _learn(learner, examples)
        if flags["as_json"]:
            _print_json(learner, trials, complete=status == Status.WELL)
        else:
            _print_table(learner, trials, examples, flags["all_rows"])
    return status


def _learn(learner: Run, examples: Sequence[Example]) -> tuple[list[Trial], Status]:
    """The trials that were finished, and why there are no more."""
    trials: list[Trial] = []
    try:
        for example in output.track(examples, "Learning"):
            trials.append(learner.update(example))
    except KeyboardInterrupt:
        if learner.last_trial and learner.trials > len(trials):
            trials.append(learner.last_trial)
        click.echo(f"Interrupted after {len(trials):,} trials.", err=True)
        return trials, Status.INTERRUPTED
    except LimitError as error:
        click.echo(f"Error: on trial {len(trials) + 1:,}, {output.message(error)}", err=True)
        return trials, Status.UNDECIDED
    return trials, Status.WELL


def _print_json(learner: Run, trials: Sequence[Trial], complete: bool) -> None:
    settings = learner.settings.to_json()
    body = {
        "trials": [
            {"prediction": written(t.prediction, settings), "loss": written(t.loss, settings)}
            for t in trials
        ],
        "total_loss": written(learner.total_loss(), settings),
        "blocks": learner.block_count,
        "complete": complete,
    }
    output.print_json("run", settings | {"digits": learner.settings.digits}, body)


def _print_table(
    learner: Run, trials: Sequence[Trial], examples: Sequence[Example], all_rows: bool
) -> None:
    total_loss = learner.total_loss()
    click.echo(describe(learner.settings.to_json()) + "\n")
    rows = [
        [str(number), text(y), figure(trial.prediction), figure(trial.loss)]
        for number, (trial, (_, y)) in enumerate(zip(trials, examples, strict=False), 1)
    ]
    output.print_table([">trial", ">label", ">prediction", ">loss"], rows, all_rows)
    blocks = "" if learner.settings.neuron else f", {learner.block_count:,} blocks"
    click.echo(f"\nTotal loss {figure(total_loss)}{blocks}.")
