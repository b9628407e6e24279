"""`exactdepth2 run`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import click

from exactdepth2.cli import options, output
from exactdepth2.cli.output import Status
from exactdepth2.cli.run_input import Lesson, read_lesson
from exactdepth2.data.text import source_name
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import LimitError
from exactdepth2.learn.dask.spreading import spread
from exactdepth2.learn.engine.run import Run, Trial, make_experts
from exactdepth2.learn.saving import require_place
from exactdepth2.progress import track
from exactdepth2.proof.formatting import describe, figure, written
from exactdepth2.rationals import text


@click.command()
@click.argument("data", required=False)
@click.option("--predict", metavar="QUERIES", help="Afterwards, predict on these patterns.")
@click.option("--save", metavar="FILE", help="Store the learner, even if the run is stopped.")
@click.option("--resume", metavar="FILE", help="Go on from a stored learner, with its settings.")
@options.together(options.learner, options.example_table, options.cluster)
@options.together(options.digits, options.all_rows, options.as_json)
def run(data: str | None, save: str | None, **flags: Any) -> Status:
    """Predict on each row of DATA, then learn from its label.

    With --resume, DATA holds only the new rows, and may be left out.
    """
    if save is not None:
        require_place(save)
    lesson = read_lesson(data, flags)
    start, length = lesson.start, len(lesson.start.examples) + len(lesson.examples)
    with spread(start.settings, flags["workers"], flags["scheduler"]) as make_blocks:
        learner = Run(start.settings, length, partial(make_experts, make_blocks=make_blocks))
        start.replay(learner)
        trials, answers, status = _follow(lesson, learner)
        with ExitStack() as last:  # so that a file that cannot be written costs nothing else
            if flags["as_json"]:
                last.callback(_print_json, learner, lesson, trials, answers, status == Status.WELL)
            else:
                last.callback(_print_tables, learner, lesson, trials, answers, flags["all_rows"])
            if save is not None:
                start = start._replace(settings=replace(start.settings, digits=lesson.digits))
                start.after(learner).save(save)
                if len(trials) < len(lesson.examples):
                    rest = f"Resume it with the examples from number {len(trials) + 1:,} on."
                    click.echo(f"The learner is in {source_name(save)}. {rest}", err=True)
    return status


def _follow(lesson: Lesson, learner: Run) -> tuple[list[Trial], list[Enclosure], Status]:
    """The trials and the queries that were finished, and why there are no more."""
    trials: list[Trial] = []
    answers: list[Enclosure] = []
    before = lesson.start.trials or 0
    try:
        trials += map(learner.update, track(lesson.examples, "Learning"))
        answers += map(learner.predict, track(lesson.queries or [], "Predicting"))
    except KeyboardInterrupt:
        if learner.last_trial and learner.trials > before + len(trials):
            trials.append(learner.last_trial)
        click.echo(f"Interrupted after {len(trials):,} trials.", err=True)
        return trials, answers, Status.INTERRUPTED
    except LimitError as error:
        is_learning = len(trials) < len(lesson.examples)
        place = f"trial {learner.trials + 1:,}" if is_learning else f"query {len(answers) + 1:,}"
        click.echo(f"Error: on {place}, {output.message(error)}", err=True)
        return trials, answers, Status.UNDECIDED
    return trials, answers, Status.WELL


def _print_json(
    learner: Run,
    lesson: Lesson,
    trials: Sequence[Trial],
    answers: Sequence[Enclosure],
    complete: bool,
) -> None:
    settings = learner.settings.to_json() | {"digits": learner.settings.digits}
    body: dict[str, object] = {
        "trials": [
            {"prediction": written(t.prediction, settings), "loss": written(t.loss, settings)}
            for t in trials
        ],
        "total_loss": written(learner.total_loss(), settings),
        "blocks": learner.block_count,
        "complete": complete,
    }
    if lesson.queries is not None:
        body["queries"] = [{"prediction": written(answer, settings)} for answer in answers]
    output.print_json("run", settings | lesson.start.form.stated(), body)


def _print_tables(
    learner: Run,
    lesson: Lesson,
    trials: Sequence[Trial],
    answers: Sequence[Enclosure],
    all_rows: bool,
) -> None:
    total_loss, first = learner.total_loss(), learner.trials - len(trials) + 1
    click.echo(describe(learner.settings.to_json()))
    if lesson.examples:
        pairs = zip(trials, lesson.examples, strict=False)
        rows = [
            [str(number), text(y), figure(trial.prediction), figure(trial.loss)]
            for number, (trial, (_, y)) in enumerate(pairs, first)
        ]
        click.echo()
        output.print_table([">trial", ">label", ">prediction", ">loss"], rows, all_rows)
    blocks = "" if learner.settings.neuron else f", {learner.block_count:,} blocks"
    over = f" over all {learner.trials:,} trials" * (first > 1)
    click.echo(f"\nTotal loss {figure(total_loss)}{over}{blocks}.")
    if answers:
        click.echo()
        rows = [[str(number), figure(answer)] for number, answer in enumerate(answers, 1)]
        output.print_table([">query", ">prediction"], rows, all_rows)
