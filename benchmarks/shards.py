"""`python -m benchmarks.shards TABLE` prints how many blocks each of two workers holds."""

import json
import os
import sys
from collections import Counter

from exactdepth2.data.tables import read_examples as read_table
from exactdepth2.learn.dask.spreading import spread
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.examples import read_examples


def process_and_blocks(projection: Projection) -> tuple[int, int]:
    return os.getpid(), len(projection.arrangement)


if __name__ == "__main__":
    table = read_table(sys.argv[1])
    settings, examples = read_examples(table.inputs, table.labels, {})
    held = Counter[int]()
    with spread(settings, 2, None) as make_blocks:
        blocks = make_blocks(settings)
        for x, _ in examples:
            blocks.prepare(x)
        for process, count in blocks.survey(process_and_blocks):
            held[process] += count
    print(json.dumps(sorted(held.values())))
