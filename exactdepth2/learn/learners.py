"""The on-line learner and the batch learner, as users see them."""

import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, Self, Unpack, cast

from exactdepth2.data.layout import Layout
from exactdepth2.data.table import read_scale
from exactdepth2.data.tables import Table, as_row, as_table
from exactdepth2.data.text import FileName
from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError
from exactdepth2.learn.blocks import Block
from exactdepth2.learn.dask.spreading import Scheduler, spread
from exactdepth2.learn.engine.batch import Batch, BatchPrediction, draw_taus
from exactdepth2.learn.engine.forecast import announce
from exactdepth2.learn.engine.run import Run, Trial, make_experts
from exactdepth2.learn.examples import Example, Rows, examples_of, require_inputs, settings_for
from exactdepth2.learn.hidden_nodes import HiddenNode, heaviest_nodes, read_node_count
from exactdepth2.learn.networks import is_in_box, network_from_json
from exactdepth2.learn.saving import Savable, Saved, code_among
from exactdepth2.learn.settings import NOT_FOR_BATCH, Options, block_limit, resolve, shows_settings
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.transfers import TransferFunction
from exactdepth2.progress import track
from exactdepth2.rationals import Number, fraction
from exactdepth2.stops import collected, keeping


class PastTrial(NamedTuple):
    """One entry of `Learner.history`. The inputs `x` have been multiplied by the scale."""

    x: tuple[Fraction, ...]
    y: Fraction
    prediction: Enclosure
    loss: Enclosure


class Learner(Savable):
    """Figure 3, or with ``neuron=True`` Figure 2, for patterns of `inputs` numbers.

    A depth-two learner needs `range`, the paper's P; `Learner.fit` takes it from a table. Inputs
    are multiplied by `scale`, and if they have names, are matched with those learnt from.
    `workers` spreads the blocks over that many local processes, and `scheduler`, an address or a
    `Client`, over a Dask cluster. Either is held until `close`, or the end of a ``with`` block.

    >>> learner = Learner(2, range=5, digits=6)
    >>> learner.update([1, -2], 1).loss
    Enclosure(0.693147…)
    >>> learner.predict([1, -2]) == learner.predict(["1", -2.0])
    True
    >>> [(block.label, str(block.plus)) for block in learner.blocks()]
    [('0', '0.249026'), ('1', '0.282183')]
    """

    __slots__ = ("_close", "_history", "_listed", "_make", "_replayed")
    _replayed: Run | None
    """Once there is one, it has all the examples and trials, and `_made_from` only the first."""
    _history: list[tuple[Example, Trial]]
    _listed: tuple[int, dict[object, Block]]
    """The blocks by projection and label, as they were after so many trials."""

    @shows_settings()
    def __init__(
        self,
        inputs: int,
        *,
        scale: Number | None = None,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> None:
        if isinstance(factor := None if scale is None else read_scale(scale), str):
            raise InputError("there is no table to find a scale from; give a number, or use fit")
        resolved = resolve(inputs, settings)
        layout = Layout.plain(resolved.N, factor)
        self._restore(Saved(resolved, layout, [], 0, code_among(settings)), workers, scheduler)

    @classmethod
    @shows_settings()
    def fit(
        cls,
        xs: Table | Rows,
        ys: Iterable[Number] | None = None,
        *,
        scale: Number | None = None,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> Self:
        """A learner that has learnt a whole table: `for_table`, and then `update_many`.

        >>> Learner.fit([[1, -2], [0, 3]], [1, 0])
        <Learner: logistic, corrected, N = 2, d = 2, U = 4, P = 3; trials = 2, blocks = 4>
        """
        table = as_table(xs, ys, scale=scale, labelled=True)
        learner = cls.for_table(table, workers=workers, scheduler=scheduler, **settings)
        with keeping("trial", lambda: learner.trials, lambda: learner):
            learner.update_many(table)
        return learner

    @classmethod
    @shows_settings()
    def for_table(
        cls,
        table: Table,
        *,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> Self:
        """A learner that has learnt nothing yet, with a table's N, P, scale and columns."""
        learner, table = cls.__new__(cls), as_table(table)
        new = Saved(settings_for(table, settings), table.layout, [], 0, code_among(settings))
        learner._restore(new, workers, scheduler)
        return learner

    @classmethod
    @shows_settings()
    def load(
        cls,
        path: FileName,
        *,
        workers: int | None = None,
        scheduler: Scheduler | None = None,
        **settings: Unpack[Options],
    ) -> Self:
        """The learner that `save`, or `run --save`, wrote. Its first use learns it all again.

        `digits` and `max_blocks` may change. A rule, prior or transfer of your own is code, which
        no file holds, so give it again.
        """
        return cls._rebuilt(path, settings, is_batch=False, workers=workers, scheduler=scheduler)

    def close(self) -> None:
        """Let go of the workers, if there are any, and of the blocks on them."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def predict(self, x: Iterable[Number]) -> Enclosure:
        """The prediction ŷ for a pattern. It changes nothing."""
        (pattern,) = self._read(as_row, x).patterns
        return self._run().predict(pattern)

    def predict_many(self, xs: Table | Rows) -> list[Enclosure]:
        """A prediction for each row."""
        patterns = self._read(as_table, xs).patterns
        return collected(map(self._run().predict, track(patterns, "Predicting")), "query")

    def require_inputs(self, table: Table) -> None:
        """Refuse a table whose inputs it does not take. Asked before long work, this saves time."""
        try:
            require_inputs(table, self._made_from.settings)
        except InputError as error:
            if self.trials and error._advice:
                advice = "a learner keeps its `range` and `scale`, so start a new one"
                raise InputError(error._cause, advice) from None
            raise

    def update(self, x: Iterable[Number], y: Number) -> Trial:
        """One whole trial: predict on x, suffer the loss against y, and learn.

        If it raises, nothing has changed.
        """
        row = self._read(as_row, x, y, labelled=True)
        return self._update(examples_of(row, self._made_from.settings)[0], row.layout)

    def update_many(self, xs: Table | Rows, ys: Iterable[Number] | None = None) -> list[Trial]:
        """`update` on each row, once all are checked.

        If it is stopped, the trials finished have counted, and are the exception's `partial`.
        """
        table, saved = self._read(as_table, xs, ys, labelled=True), self._saved()
        examples = examples_of(table, saved.settings)
        announce(saved.settings, [*saved.examples, *examples], all_cells=False)
        self._run(len(examples))
        history, before = self._history, len(self._history)

        def trials() -> list[Trial]:
            return [trial for _, trial in history[before:]]

        with keeping("trial", lambda: len(history) - before, trials):
            for example in track(examples, "Learning"):
                self._update(example, table.layout)
            return trials()

    def nodes(self, k: int) -> list[HiddenNode]:
        """The k hidden nodes with the most weight, heaviest first, or as many as have any.

        Winnow's begin with the terms of a DNF, if its mistakes fit one; see docs/learning.md.
        """
        settings = self._made_from.settings
        count = read_node_count(k, settings.neuron)
        ys, names = [y for _, y in self._run().kept], self.input_names

        def ask(neuron: Any) -> list[HiddenNode]:
            blocks, whole = neuron.listing(count), neuron.unit * neuron.total
            scale = self.layout.factor
            return heaviest_nodes(count, blocks, whole, neuron.patterns, ys, settings, names, scale)

        return self._run().ask(ask)

    def blocks(self) -> list[Block]:
        """Every block with its volume and weights, by projection and then by label."""
        return self._run().blocks()

    def block_of(self, inputs: Iterable[int], weights: Iterable[Number]) -> Block | None:
        """The block that holds the hidden node with these inputs and integer weights (c₀, …).

        It is None if the node is in no block, as may happen with a prior, or with C = 0.
        """
        settings = self._made_from.settings
        if settings.neuron:
            raise InputError("a single neuron has no hidden nodes")
        node = {"inputs": inputs, "weights": weights, "output": 0}
        network = network_from_json({"nodes": [node]}, settings)
        if self._listed[0] != self.trials:
            self._listed = self.trials, {(B.inputs, B.label): B for B in self.blocks()}
        gate = cast(Gate, network[0][0])
        label = "".join(str(gate(x)) for x in self._run().patterns)
        return self._listed[1].get((gate.inputs, label)) if is_in_box(network, settings) else None

    @property
    def block_count(self) -> int:
        return self._run().block_count

    @property
    def trials(self) -> int:
        return self._replayed.trials if self._replayed else self._made_from.trials or 0

    @property
    def total_loss(self) -> Enclosure:
        return self._run().total_loss()

    @property
    def history(self) -> tuple[PastTrial, ...]:
        """The trials so far. Winnow's file has only its mistakes, so a load may start it afresh."""
        self._run()
        return tuple(
            PastTrial(tuple(map(fraction, x)), fraction(y), trial.prediction, trial.loss)
            for (x, y), trial in self._history
        )

    @property
    def transfer(self) -> TransferFunction:
        return self._made_from.settings.rule.transfer

    @property
    def input_names(self) -> list[str]:
        """Those of the table, or else x1, x2, …"""
        names = self.layout.names or [""] * self.layout.inputs
        return [
            name if name and not name.isdigit() else f"x{name or position}"
            for position, name in enumerate(names, 1)
        ]

    @property
    def max_blocks(self) -> int:
        """`update` raises `LimitError` rather than exceed this. Raise it to go on."""
        return self._made_from.settings.max_blocks

    @max_blocks.setter
    def max_blocks(self, value: int) -> None:
        settings = self._made_from.settings
        settings = replace(settings, max_blocks=block_limit(value, settings.N, settings.d))
        self._made_from = self._made_from._replace(settings=settings)
        if self._replayed:
            self._replayed.max_blocks = settings.max_blocks

    def __repr__(self) -> str:
        settings, counts = self._made_from.settings, f"trials = {self.trials:,}"
        if self._replayed and not settings.neuron:
            counts += f", blocks = {self.block_count:,}"
        return f"<{type(self).__name__}: {settings.summary(with_range=True)}; {counts}>"

    def _restore(
        self, saved: Saved, workers: int | None = None, scheduler: Scheduler | None = None
    ) -> None:
        super()._restore(saved)
        self._replayed, self._history, self._listed = None, [], (-1, {})
        held = ExitStack()
        make_blocks = held.enter_context(spread(saved.settings, workers, scheduler))
        self._make = partial(make_experts, make_blocks=make_blocks)
        self._close = weakref.finalize(self, held.close)

    def _saved(self) -> Saved:
        saved, run = self._made_from, self._replayed
        return saved._replace(examples=run.kept, trials=run.trials) if run else saved

    def _run(self, trials_to_come: int = 0) -> Run:
        """Saved examples are learnt again only now, so that bad input is refused before that."""
        if self._replayed is None:
            settings, _, examples, trials, _ = self._made_from
            if examples and not trials_to_come:  # or else `update_many` has announced them all
                announce(settings, examples, all_cells=False)
            run = Run(settings, len(examples) + trials_to_come, self._make)
            history = [(example, run.update(example)) for example in track(examples, "Replaying")]
            run.count((trials or 0) - len(examples))
            self._history, self._replayed = history if trials == len(examples) else [], run
        return self._replayed

    def _read(self, read: Callable[..., Table], *given: object, labelled: bool = False) -> Table:
        """Users' rows in the learner's layout, with their inputs checked."""
        table = read(*given, like=self.layout, labelled=labelled)
        self.require_inputs(table)
        return table

    def _update(self, example: Example, layout: Layout) -> Trial:
        run, count, before = self._run(), len(self._history), self._made_from
        try:
            if layout is not before.layout:
                self._made_from = before._replace(layout=layout)
            trial = run.update(example)
        except BaseException:
            self._made_from = before
            raise
        # Python takes Ctrl-C at a call, so there is none between the trial and its record.
        self._history[count:] = [(example, trial)]
        return trial


class BatchLearner(Savable):
    """Theorem 4.2's learner for m examples, whose inputs are any rationals. Queries change nothing.

    The examples are a `Table`, or patterns `xs` with labels `ys`.

    >>> learner = BatchLearner([["1/2"], [3]], [1, 0], digits=4)
    >>> learner.query([2])
    BatchPrediction(by_tau=(Enclosure(1/2), Enclosure(0.5415…), Enclosure(0.4983…)), nodes=6)
    >>> learner.predict([2], seed=1) in learner.query([2]).by_tau
    True
    """

    __slots__ = ("_batch",)

    @shows_settings(without=NOT_FOR_BATCH)
    def __init__(
        self,
        xs: Table | Rows,
        ys: Iterable[Number] | None = None,
        *,
        scale: Number | None = None,
        **settings: Unpack[Options],
    ) -> None:
        table = as_table(xs, ys, scale=scale, labelled=True)
        resolved = settings_for(table, settings, "batch")
        examples = examples_of(table, resolved)
        self._restore(Saved(resolved, table.layout, examples, None, code_among(settings)))

    @classmethod
    @shows_settings(without=NOT_FOR_BATCH)
    def load(cls, path: FileName, **settings: Unpack[Options]) -> Self:
        """The learner that `save` wrote. The settings are as for `Learner.load`."""
        return cls._rebuilt(path, settings, is_batch=True)

    def query(self, x: Iterable[Number]) -> BatchPrediction:
        """The prediction for a pattern at every τ."""
        return self._batch.query(as_row(x, like=self.layout).patterns[0])

    def query_many(self, xs: Table | Rows) -> list[BatchPrediction]:
        """`query` for each row. If it is stopped, the exception's `partial` has those finished."""
        patterns = as_table(xs, like=self.layout, labelled=False).patterns
        return collected(map(self._batch.query, track(patterns, "Queries")), "query")

    def predict(self, x: Iterable[Number], seed: int | None = None) -> Enclosure:
        """The prediction at a τ drawn uniformly from 0, …, m. An integer `seed` fixes the draw."""
        (pattern,) = as_row(x, like=self.layout).patterns
        return self._batch.predict(pattern, *draw_taus(len(self._batch.examples), 1, seed))

    def predict_many(self, xs: Table | Rows, seed: int | None = None) -> list[Enclosure]:
        """A prediction for each row, each at a τ of its own."""
        patterns = as_table(xs, like=self.layout, labelled=False).patterns
        taus = draw_taus(len(self._batch.examples), len(patterns), seed)
        return collected(map(self._batch.predict, track(patterns, "Queries"), taus), "query")

    def __repr__(self) -> str:
        s, m = self._batch.settings, len(self._batch.examples)
        return f"<{type(self).__name__}: {s.summary()}; m = {m:,}>"

    def _restore(self, saved: Saved) -> None:
        super()._restore(saved)
        self._batch = Batch(saved.settings, saved.examples)
