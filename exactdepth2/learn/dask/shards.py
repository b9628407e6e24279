"""Blocks whose projections are dealt out to the workers of a cluster."""

import gc
import pickle
import weakref
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from typing import Any, TypeVar

from flint import ctx

from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.dask.cluster import Actors, Cluster, WorkerLost
from exactdepth2.learn.dask.packing import pack
from exactdepth2.learn.engine.blocks import COLLECTOR_THRESHOLDS, Blocks
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.settings import Settings
from exactdepth2.precision import out_of_turn, precision

T = TypeVar("T")

REBUILDS = 2
"""How often the shards are rebuilt for one step, before giving up."""


class Shard:
    """Every `count`-th projection from `index` on, living on a worker."""

    def __init__(
        self, projections: Sequence[tuple[int, ...]], C: int, release: str, index: int, count: int
    ) -> None:
        if (here := version("exactdepth2")) != release:
            raise InputError(f"a worker has version {here}, not {release}")
        self._projections = [Projection(inputs, C) for inputs in projections[index::count]]
        self._calls = 0

    def answer(self, message: bytes) -> bytes:
        """Put each request to each projection. Gives their answers to the last."""
        calls, requests = pickle.loads(message)  # Dask is slow to pack arguments one by one
        if calls != self._calls:
            raise WorkerLost  # Dask has made this shard afresh, on a worker that came back
        self._calls += 1
        if gc.get_threshold() != COLLECTOR_THRESHOLDS:  # until the shard goes
            weakref.finalize(self, gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(*COLLECTOR_THRESHOLDS)
        for request in requests:
            bits, step = pickle.loads(request)
            with precision(bits):
                answers = [step(projection) for projection in self._projections]
        return pack(answers)


class ShardedBlocks(Blocks):
    """One shard on each worker. Lost shards are rebuilt by taking the same steps again.

    Each projection's sums come back, and are added in the order of projections. Sums by shard
    would round differently, and a tie might then be proved with some numbers of workers only.
    """

    def __init__(self, cluster: Cluster, settings: Settings) -> None:
        self._cluster = cluster
        self.whole, self.first_blocks = settings.whole_volume, len(settings.projections)
        self._geometry = settings.projections, settings.C
        self._shards: Actors | None = None
        self._calls = 0
        self._steps: list[bytes] = []
        self._last_is_tentative = False

    def survey(self, question: Callable[[Projection], T]) -> Iterator[T]:
        return iter(self._gather(pack((ctx.prec, question))))

    def _advance(self, step: Callable[[Projection], T], tentative: bool = False) -> list[T]:
        request = pack((ctx.prec, step))
        answers = self._gather(request)
        if tentative and self._last_is_tentative:
            self._steps[-1] = request
        else:
            self._steps.append(request)
        self._last_is_tentative = tentative
        return answers

    def _gather(self, request: bytes) -> list[Any]:
        """The answers in the order of projections."""
        # A shard may be in this process, or in one whose own learner is waiting for a shard here.
        parts = list(map(pickle.loads, out_of_turn(lambda: self._ask(request))))
        return [parts[i % len(parts)][i // len(parts)] for i in range(self.first_blocks)]

    def _ask(self, request: bytes) -> list[bytes]:
        for _ in range(1 + REBUILDS):
            # Until they all answer, nothing is known of the shards' state.
            shards, self._shards = self._shards, None
            requests = [request] if shards else [*self._steps, request]
            try:
                shards = shards or self._place()
                replies = shards.answer(pack((self._calls, requests)))
            except BaseException as error:
                if shards:
                    shards.release()
                if isinstance(error, WorkerLost):
                    continue
                raise
            self._calls += 1
            self._shards = shards
            return replies
        raise LimitError(
            f"a worker was lost {1 + REBUILDS} times in a row, perhaps for lack of memory",
            "use more workers or larger ones, or lower `max_blocks`",
        )

    def _place(self) -> Actors:
        self._calls = 0
        arguments = *self._geometry, version("exactdepth2")
        return self._cluster.place(Shard, arguments, at_most=self.first_blocks)
