"""Where a learner's blocks live: in this process, on local workers or on a user's cluster."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from math import comb
from typing import TYPE_CHECKING, TypeAlias, Union

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError, needing_extra
from exactdepth2.learn.engine.blocks import Blocks
from exactdepth2.learn.settings import Settings
from exactdepth2.rationals import brief, integer

if TYPE_CHECKING:
    from distributed import Client

Scheduler: TypeAlias = Union[str, "Client"]


@contextmanager
def spread(
    settings: Settings, workers: object, scheduler: Scheduler | None
) -> Iterator[Callable[[Settings], Blocks]]:
    """Gives the way to make blocks. Those on workers last no longer than the ``with`` block."""
    if workers is None and scheduler is None:
        yield Blocks
        return
    if workers is not None and scheduler is not None:
        raise InputError("give workers, to start a cluster, or a scheduler, to use one; not both")
    if settings.neuron:
        raise InputError("a single neuron has no blocks to spread; give no workers or scheduler")
    if settings.is_own or settings.lookahead:
        raise InputError("workers serve only the built-in on-line rules, with volumes")
    count = None if workers is None else min(_read_workers(workers), comb(settings.N, settings.d))
    with needing_extra("dask", "spreading blocks over workers"):
        from exactdepth2.learn.dask.connecting import client_of, local_client
        from exactdepth2.learn.dask.shards import Cluster, ShardedBlocks
    with ExitStack() as held:
        client = local_client(count, held) if count else client_of(scheduler, held)
        held.callback((cluster := Cluster(client, held, count or 1)).close)
        yield partial(ShardedBlocks, cluster)


def _read_workers(value: object) -> int:
    count, cores = integer(value, "the number of workers", least=1), os.cpu_count() or 1
    if count > limits.WORKERS_PER_CORE * cores:
        raise LimitError(
            f"{brief(count)} workers is past the limit of {limits.WORKERS_PER_CORE} for each core; "
            f"ask for {cores}, or give the scheduler of a larger cluster"
        )
    return count
