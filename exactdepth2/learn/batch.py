"""The batch learner as users see it."""

from collections.abc import Iterable
from typing import ClassVar, Self, Unpack

from exactdepth2.data.frames import Form
from exactdepth2.enclosure import Enclosure
from exactdepth2.learn.engine.batch import Batch, BatchPrediction, draw_taus
from exactdepth2.learn.examples import read_batch, read_numbers
from exactdepth2.learn.pickling import Keepable
from exactdepth2.learn.saving import Path, Stored, code_among, load
from exactdepth2.learn.settings import Options
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.rationals import Number


class BatchLearner(Keepable):
    """Theorem 4.2's learner for the m examples (`xs`, `ys`), whose inputs are any rationals.

    It takes the settings of `Learner`, less `range`, `box` and `neuron`. Queries change nothing.

    >>> learner = BatchLearner([["1/2"], [3]], [1, 0], digits=4)
    >>> learner.query([2])
    BatchPrediction(by_tau=(Enclosure(1/2), Enclosure(0.5415…), Enclosure(0.4983…)), nodes=6)
    >>> learner.predict([2], seed=1) in learner.query([2]).by_tau
    True
    """

    _IS_BATCH = True
    _OWN_FIELDS: ClassVar = {"_made_from", "_batch"}

    def __init__(
        self,
        xs: Iterable[Iterable[Number]],
        ys: Iterable[Number],
        *,
        scale: Number | None = None,
        **settings: Unpack[Options],
    ) -> None:
        form, patterns = Form.of(xs, scale)
        resolved, examples = read_batch(patterns, ys, settings)
        self._restore(Stored(resolved, form, examples, None, code_among(settings)))

    @classmethod
    def load(cls, path: Path, **settings: Unpack[Options]) -> Self:
        """The learner that `save` wrote. The settings are as for `Learner.load`."""
        learner = cls.__new__(cls)
        learner._restore(load(path, settings, is_batch=True))
        return learner

    def query(self, x: Iterable[Number]) -> BatchPrediction:
        """The prediction for a pattern at every τ."""
        return self._batch.query(self._pattern(x))

    def predict(self, x: Iterable[Number], seed: int | None = None) -> Enclosure:
        """The prediction at a τ drawn uniformly from 0, …, m. An integer `seed` fixes the draw."""
        (tau,) = draw_taus(len(self._batch.examples), 1, seed)
        return self._batch.predict(self._pattern(x), tau)

    def predict_many(
        self, xs: Iterable[Iterable[Number]], seed: int | None = None
    ) -> list[Enclosure]:
        """A prediction for each row. Each has a τ of its own, as in the `batch` command."""
        rows, N = enumerate(self._made_from.form.read_all(xs)), self._batch.settings.N
        patterns = [read_numbers(x, f"xs[{t}][{{}}]".format, N) for t, x in rows]
        taus = draw_taus(len(self._batch.examples), len(patterns), seed)
        return list(map(self._batch.predict, patterns, taus))

    @property
    def settings(self) -> dict[str, object]:
        """The settings in use, with defaults filled in, as the commands' JSON gives them."""
        return self._batch.settings.to_batch_json() | self._made_from.form.stated()

    def _pattern(self, x: Iterable[Number]) -> Pattern:
        place = "x[{}]".format
        return read_numbers(self._made_from.form.read(x, place), place, self._batch.settings.N)

    def _stored(self) -> Stored:
        return self._made_from

    def _restore(self, stored: Stored) -> None:
        self._made_from, self._batch = stored, Batch(stored.settings, stored.examples)
