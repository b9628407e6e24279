"""The batch learner as users see it."""

from collections.abc import Iterable
from typing import Self, Unpack

from exactdepth2.data.tables import Table, as_row, as_table
from exactdepth2.data.text import FileName
from exactdepth2.enclosure import Enclosure
from exactdepth2.learn.engine.batch import Batch, BatchPrediction, draw_taus
from exactdepth2.learn.examples import NOT_FOR_BATCH, Rows, prepare
from exactdepth2.learn.saving import Savable, Saved, code_among
from exactdepth2.learn.settings import Options, shows_settings
from exactdepth2.progress import track
from exactdepth2.rationals import Number
from exactdepth2.stops import collected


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
        resolved, examples = prepare(table, settings, "batch")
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

    @property
    def settings(self) -> dict[str, object]:
        """The settings in use, with defaults filled in, as the commands' JSON gives them."""
        return self._batch.settings.to_batch_json() | self.layout.stated()

    def __repr__(self) -> str:
        s, m = self._batch.settings, len(self._batch.examples)
        return f"<{type(self).__name__}: {s.summary()}; m = {m:,}>"

    def _restore(self, saved: Saved) -> None:
        super()._restore(saved)
        self._batch = Batch(saved.settings, saved.examples)
