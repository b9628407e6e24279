"""The commands that learn from a table: `run` and `batch`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from secrets import randbits
from typing import Any

import click

from exactdepth2.cli import options, output, tables
from exactdepth2.cli.output import Status
from exactdepth2.data.tables import Table
from exactdepth2.data.text import source_name
from exactdepth2.data.writer import attempt_all, declare
from exactdepth2.enclosure import Enclosure
from exactdepth2.learn.engine.batch import draw_taus
from exactdepth2.learn.engine.run import Trial
from exactdepth2.learn.hidden_nodes import HiddenNode, read_node_count, share_of
from exactdepth2.learn.learners import BatchLearner, Learner
from exactdepth2.learn.saving import SAVED_LEARNER
from exactdepth2.learn.settings import read_digits
from exactdepth2.pictures.plot import PICTURE
from exactdepth2.pictures.plot import plot as draw
from exactdepth2.proof.formatting import describe, figure, written
from exactdepth2.rationals import integer, json_integer, text


@options.command
@click.argument("data", required=False)
@click.option("--predict", metavar="QUERIES", help="Afterwards, predict on these patterns.")
@click.option("--nodes", metavar="K", help="Show the K hidden nodes with the most weight.")
@click.option("--save", metavar="FILE", help="Store the learner, even if the run is stopped.")
@click.option("--resume", metavar="FILE", help="Go on from a stored learner, with its settings.")
@options.together(options.learner, options.cluster)
@options.together(options.plot, options.digits, options.all_rows, options.as_json)
@tables.example_table
def run(
    data: str | None,
    reader: tables.Reader,
    predict: str | None,
    nodes: str | None,
    save: str | None,
    resume: str | None,
    plot: str | None,
    all_rows: bool,
    as_json: bool,
    workers: int | None,
    scheduler: str | None,
    **flags: Any,
) -> Status:
    """Predict on each row of DATA, then learn from its label.

    With --resume, DATA holds only the new rows, and may be left out.
    """
    declare([data, predict], [(save, SAVED_LEARNER), (plot, PICTURE)])
    # A stored learner has all its places, of which a table shows only the first few.
    settings = options.settings(as_json or save is not None or resume is not None, **flags)
    places = read_digits(options.settings(False, **flags)["digits"])
    if resume is not None:
        learner = Learner.load(resume, workers=workers, scheduler=scheduler, **settings)
        table = None if data is None else reader.examples(data, like=learner.layout)
    elif data is not None:
        table = reader.examples(data)
        learner = Learner.for_table(table, workers=workers, scheduler=scheduler, **settings)
    else:
        raise click.UsageError("Missing argument 'DATA'.", click.get_current_context())
    with learner:
        results, queries = _Results(learner, table, places), None
        if predict is not None:
            like = learner.layout if table is None else table.layout
            queries = reader.queries(predict, like, own_flags=table is None)
            learner.require_inputs(queries)
        is_neuron = learner.settings["model"] == "neuron"
        count = None if nodes is None else read_node_count(nodes, is_neuron)
        if table is None:
            _ = learner.total_loss  # replays, so that a stop there ends the run with nothing saved
        else:
            results.trials, results.stop = output.whole_or_part(partial(learner.update_many, table))
        steps: list[Callable[[], object]] = []
        if save is not None:
            steps.append(partial(results.save, save))
        if not results.stop:
            steps.append(partial(results.ask, queries, count))
            if plot is not None:
                steps.append(partial(draw, learner, plot, source_name(data or resume or "")))
        steps.append(results.print_json if as_json else partial(results.print_tables, all_rows))
        attempt_all(steps)
    return results.stop


@dataclass
class _Results:
    """What has been finished. `stop` says why there is no more."""

    learner: Learner
    table: Table | None
    places: int
    trials: Sequence[Trial] = ()
    answers: Sequence[Enclosure] | None = None
    nodes: Sequence[HiddenNode] | None = None
    stop: Status = Status.WELL
    is_complete: bool = False

    def save(self, path: str) -> None:
        self.learner.save(path, complete=not self.stop)
        if self.table is not None and (left := self.table.grid.lines[len(self.trials) :]):
            rest = f"{self.table.source} from line {left[0]:,} on"
            click.echo(f"The learner is saved. Resume it with {rest}.", err=True)

    def ask(self, queries: Table | None, count: int | None) -> None:
        if count is not None:
            self.nodes = self.learner.nodes(count)
        if queries is not None:
            self.answers = []
            self.answers, self.stop = output.whole_or_part(
                partial(self.learner.predict_many, queries)
            )
        self.is_complete = not self.stop

    def print_json(self) -> None:
        total_loss, settings = self.learner.total_loss, self.learner.settings
        real = partial(written, settings=settings)
        trials = [{"prediction": real(t.prediction), "loss": real(t.loss)} for t in self.trials]
        body: dict[str, object] = {
            "trials": trials,
            "total_loss": real(total_loss),
            "blocks": self.learner.block_count,
            "complete": self.is_complete,
        }
        if self.answers is not None:
            body["queries"] = [{"prediction": real(answer)} for answer in self.answers]
        if self.nodes is not None:
            body["nodes"] = [node.to_dict() for node in self.nodes]
            body["nodes_share"] = share_of(self.nodes)
        output.print_json("run", settings | {"digits": total_loss.digits}, body)

    def print_tables(self, all_rows: bool) -> None:
        learner, first = self.learner, self.learner.trials - len(self.trials) + 1
        total = f"\nTotal loss {self._figure(learner.total_loss)}"
        if first > 1:
            total += f" over all {learner.trials:,} trials"
        if learner.settings["model"] != "neuron":
            total += f", {learner.block_count:,} blocks"
        click.echo(describe(learner.settings))
        if self.table is not None:
            pairs = enumerate(zip(self.table.labels, self.trials, strict=False), first)
            rows = [
                [str(number), text(y), self._figure(t.prediction), self._figure(t.loss)]
                for number, (y, t) in pairs
            ]
            click.echo()
            output.print_table([">trial", ">label", ">prediction", ">loss"], rows, all_rows)
        click.echo(f"{total}.")
        if self.nodes == []:
            click.echo("\nNo hidden node has any weight yet.")
        if self.nodes:
            rows = [[self._figure(node.output), node.inequality] for node in self.nodes]
            click.echo()
            output.print_table([">output", "hidden node"], rows)
            percent = replace(100 * share_of(self.nodes), digits=2)
            click.echo(f"These nodes hold {percent}% of the weight.")
        if self.answers:
            rows = [[str(n), self._figure(answer)] for n, answer in enumerate(self.answers, 1)]
            click.echo()
            output.print_table([">query", ">prediction"], rows, all_rows)

    def _figure(self, value: Enclosure) -> str:
        return figure(replace(value, digits=min(value.digits, self.places)))


@options.command
@click.argument("data")
@click.option("--predict", metavar="QUERIES", required=True, help="A table of patterns.")
@click.option("--seed", metavar="NUMBER", help="Fixes the draws of τ.  [default: a fresh one]")
@options.together(options.rule, options.max_blocks)
@options.together(options.digits, options.all_rows, options.as_json)
@tables.example_table
def batch(
    data: str,
    reader: tables.Reader,
    predict: str,
    seed: str | None,
    all_rows: bool,
    as_json: bool,
    **flags: Any,
) -> Status:
    """Predict on QUERIES with section 4's batch learner of DATA."""
    number = randbits(32) if seed is None else integer(seed, "--seed")
    table = reader.examples(data)
    queries = reader.queries(predict, table.layout)
    learner = BatchLearner(table, **options.settings(as_json, **flags))
    answers, stop = output.whole_or_part(lambda: learner.query_many(queries))
    taus, used = draw_taus(len(table.labels), len(answers), number), learner.settings
    drawn = zip(taus, answers, strict=True)
    if as_json:
        results = [
            {
                "by_tau": [written(prediction, used) for prediction in answer.by_tau],
                "tau": tau,
                "prediction": written(answer.by_tau[tau], used),
                "nodes": answer.nodes,
            }
            for tau, answer in drawn
        ]
        used |= {"seed": json_integer(number), "digits": answers[0].by_tau[0].digits}
        output.print_json("batch", used, {"queries": results, "complete": not stop})
    else:
        click.echo(f"{describe(used)}, seed = {json_integer(number)}\n")
        rows = [
            [str(query), str(tau), figure(answer.by_tau[tau]), f"{answer.nodes:,}"]
            for query, (tau, answer) in enumerate(drawn, 1)
        ]
        output.print_table([">query", ">τ", ">prediction", ">nodes"], rows, all_rows)
    return stop
