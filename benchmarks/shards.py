"""`python -m benchmarks.shards` prints how many of the irises' blocks each of two workers holds."""

import json
import os
from collections import Counter

from exactdepth2.data.tables import read_table
from exactdepth2.geometry.arrangement import Arrangement
from exactdepth2.learn.dask.spreading import spread
from exactdepth2.learn.examples import prepare


def process_and_blocks(arrangement: Arrangement) -> tuple[int, int]:
    return os.getpid(), len(arrangement)


if __name__ == "__main__":
    settings, examples = prepare(read_table("examples/iris_mm.csv"), {})
    patterns, held = [x for x, _ in examples], Counter[int]()
    with spread(settings, 2, None) as make_blocks:
        answers = make_blocks(settings).cut(patterns, settings.max_blocks, process_and_blocks)
    for _, (process, count) in answers:
        held[process] += count
    print(json.dumps({"blocks": sorted(held.values())}))
