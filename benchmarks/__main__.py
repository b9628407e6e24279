"""`python -m benchmarks [GROUP ...]` measures each target, and prints a Markdown table.

Times are CPU seconds unless marked. The exit status is 1 if a target is missed.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir
from functools import cache
from itertools import product
from random import Random
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import NamedTuple

from benchmarks.measure import Cost, labelled, ours, points, python


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool = True


def faster(work: str, seconds: float, theirs: float, times: float) -> Row:
    measured = f"{seconds:.2f} s against {theirs:.2f} s: {theirs / seconds:.1f} times as fast"
    return Row(work, measured, f"at least {times}", theirs >= times * seconds)


def growth(work: str, larger: Cost, smaller: Cost, times: int | None = None) -> Row:
    ratio = larger.cpu / smaller.cpu
    measured = f"{larger.cpu:.2f} s against {smaller.cpu:.2f} s: {ratio:.1f} times the time"
    return Row(work, measured, f"at most {times}", ratio <= times) if times else Row(work, measured)


def agree(first: object, second: object) -> None:
    if first != second:
        raise SystemExit("the two sides of a comparison gave different results")


TIMED_CELLS = """
import contextlib, gc, io, json, sys, time
from exactdepth2.cli.main import COLLECTOR_THRESHOLDS, execute
gc.set_threshold(*COLLECTOR_THRESHOLDS)  # as the command and the peers do
for table in sys.argv[1:3]:  # The first has one point, and only loads the modules.
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        start = time.process_time()
        execute(["cells", table, "-P", sys.argv[3], "--json"])
        seconds = time.process_time() - start
print(json.dumps([seconds, json.loads(printed.getvalue())["cells"]]))
"""


@cache
def our_cells(d: int, P: int, count: int) -> tuple[float, dict[str, str]]:
    with NamedTemporaryFile("w") as first:
        print(0, file=first, flush=True)
        cost = python("-c", TIMED_CELLS, first.name, "-", P, rows=points(d, P, count), repeats=5)
    seconds, cells = cost.output
    return seconds, {cell["label"]: cell["volume"] for cell in cells}


def normaliz() -> Iterator[Row]:
    for size, times in {(2, 50, 100): 30, (3, 10, 24): 18, (4, 3, 13): 12}.items():
        seconds, volumes = our_cells(*size)
        theirs, their_volumes = python("-m", "benchmarks.peers", "normaliz", *size).output
        agree(volumes, their_volumes)
        yield faster(f"`cells` at {size}, against PPL with Normaliz", seconds, theirs, times)


def qhull() -> Iterator[Row]:
    for size in [(1, 1000, 1000), (2, 50, 100), (3, 10, 24)]:
        theirs, filled = python("-m", "benchmarks.peers", "qhull", *size).output
        agree(round(filled, 6), 1)
        yield faster(f"`cells` at {size}, against Qhull", our_cells(*size)[0], theirs, 1)


@cache
def example(command: str, name: str) -> Cost:
    return ours(command, f"examples/{name}.csv")


def literal() -> Iterator[Row]:
    cost = example("run", "anes96")
    peer = python("-m", "benchmarks.peers", "literal", "examples/anes96.csv", repeats=1)
    agree([trial["prediction"] for trial in cost.output["trials"]], peer.output[1])
    yield faster("`run` on anes96, against the literal blocks", cost.cpu, peer.output[0], 10)


def check() -> Iterator[Row]:
    for name in ("iris_mm", "anes96"):
        run = example("run", name)
        yield growth(f"`check` against `run` on {name}", example("check", name), run, 2)
        with TemporaryDirectory() as folder:
            cost = ours("check", f"examples/{name}.csv", "--ledger", f"{folder}/ledger.csv")
        yield growth(f"`check --ledger` against `run` on {name}", cost, run, 2)
    yield Row(
        "memory of `check` on iris_mm", f"{example('check', 'iris_mm').peak_bytes / 1e6:.0f} MB"
    )


def doubling() -> Iterator[Row]:
    long, short = (
        ours("run", "-", "-P", 1000, rows=labelled(points(2, 1000, t))) for t in (300, 150)
    )
    yield growth("300 against 150 trials at d = 2, P = 1000", long, short, 5)


def order() -> Iterator[Row]:
    rows = labelled([x] for x in range(-1500, 1500))
    shuffled = Random(3).sample(rows, len(rows))
    costs = (ours("run", "-", rows=table) for table in (rows, shuffled))
    yield growth("3,000 sorted inputs at d = 1, against shuffled", *costs, times=3)


def length() -> Iterator[Row]:
    for command in ("run", "check"):
        long = ours(command, "-", rows=labelled(points(2, 2, 30_000)), repeats=1)
        short = ours(command, "-", rows=labelled(points(2, 2, 3_000)))
        yield growth(f"`{command}`, 30,000 against 3,000 trials on a 5×5 grid", long, short, 20)


def longest() -> Iterator[Row]:
    cost = ours("run", "-", "-P", 10**6, rows=labelled(points(1, 10**6, 100_000)), repeats=1)
    work = "`run`, 100,000 trials at d = 1, P = 10^6"
    measured = f"{cost.peak_bytes / 1e6:,.0f} MB, in {cost.cpu:.0f} s"
    yield Row(work, measured, "under 2 GB", cost.peak_bytes < 2e9)


def printing() -> Iterator[Row]:
    for command in ("cells", "weights"):
        script = (
            "import contextlib; from exactdepth2.cli.main import execute\n"
            f"with contextlib.redirect_stdout(None): execute([{command!r}, '-'])\n"
            "print('null')"
        )
        cost = python("-c", script, rows=points(2, 50, 100) * 400, repeats=1)
        measured = f"{cost.peak_bytes / 1e6:.0f} MB, in {cost.cpu:.1f} s"
        yield Row(f"`{command}` as a table, on 100 points repeated to 40,000 rows", measured)


def sizes() -> Iterator[Row]:
    for d, t in enumerate([10_000, 500, 50, 20, 12, 9, 6], 1):
        P = 10**6 if d == 1 else 1000
        cost = ours("run", "-", "-d", d, "-P", P, rows=labelled(points(d, P, t)), repeats=1)
        measured = f"{cost.cpu:.0f} s, {cost.peak_bytes / 1e6:.0f} MB"
        yield Row(f"d = {d}: {t:,} trials, {cost.output['blocks']:,} blocks", measured)


def memory() -> Iterator[Row]:
    cost = ours("run", "-", rows=labelled(points(6, 1000, 260)), repeats=1)
    blocks = cost.output["blocks"]
    measured = f"{cost.peak_bytes / blocks:,.0f} bytes a block, in {cost.cpu:.0f} s"
    met = cost.peak_bytes <= 1100 * blocks
    yield Row(f"memory of `run` on {blocks:,} blocks at d = 2", measured, "at most 1,100", met)


def fan_in() -> Iterator[Row]:
    """To compare, set FIRST_RELEASE to a folder that holds the source of version 0.1.0."""
    work, command = "`run` on iris_mm at d = 3", ("run", "examples/iris_mm.csv", "-d", 3)
    cost = ours(*command, repeats=1)
    measured = f"{cost.output['blocks']:,} blocks, {cost.cpu:.0f} s, {cost.peak_bytes / 1e6:.0f} MB"
    yield Row(f"{work}, with the default limits", measured, "under 4 GB", cost.peak_bytes < 4e9)
    if folder := os.environ.get("FIRST_RELEASE"):
        with chdir(folder):  # `python -m` looks there first
            first = ours(*command, "--max-blocks", 2_000_000, repeats=1)
        agree(cost.output["trials"], first.output["trials"])
        yield faster(f"{work}, against the first release", cost.cpu, first.cpu, 2.5)


def workers() -> Iterator[Row]:
    rows = labelled(points(8, 1000, 210))
    one, two = (ours("run", "-", "--workers", n, rows=rows, repeats=1) for n in (1, 2))
    agree(one.output, two.output)
    measured = f"{two.wall:.0f} s against {one.wall:.0f} s: {one.wall / two.wall:.2f} times as fast"
    work = f"two workers against one on {one.output['blocks']:,} blocks, by the clock"
    yield Row(work, measured, "at least 1.5", one.wall >= 1.5 * two.wall)
    fewer, more = python("-m", "benchmarks.shards", "examples/iris_mm.csv", repeats=1).output
    work = "blocks on each of two workers, on iris_mm"
    yield Row(work, f"{fewer:,} and {more:,}", "40% to 60% each", 3 * fewer >= 2 * more)


def minimal() -> Iterator[Row]:
    cost = ours("weights", "-", "--minimal", rows=product((0, 1), repeat=4), repeats=1)
    yield Row("`weights --minimal` on {0,1}^4", f"{cost.cpu:.1f} s", "under 60", cost.cpu < 60)


def validate() -> Iterator[Row]:
    client = (sys.executable, "examples/clients/depth_two.py")
    cost = python("-m", "exactdepth2", "validate", "--json", "--", *client, repeats=1)
    work = "`validate` on the NumPy client, by the clock"
    yield Row(work, f"{cost.wall:.0f} s", "under 60", cost.wall < 60)


def start_up() -> Iterator[Row]:
    script = (
        "import contextlib, json, sys; from exactdepth2.cli.main import execute\n"
        "with contextlib.redirect_stdout(None): execute(['--help'])\n"
        "print(json.dumps(list(sys.modules)))"
    )
    cost = python("-c", script)
    heavy = {"sympy", "numpy", "dask", "matplotlib", "hypothesis", "pytest"} & set(cost.output)
    measured = f"{cost.cpu:.2f} s, loading {', '.join(heavy) or 'none'}"
    yield Row("`--help`", measured, "no sympy or optional library", not heavy)


GROUPS = {
    group.__name__: group
    for group in (
        *(normaliz, qhull, literal, check, doubling, order, length, longest, printing),
        *(sizes, memory, fan_in, workers, minimal, validate, start_up),
    )
}


def main(names: list[str]) -> int:
    if set(names) - GROUPS.keys():
        raise SystemExit(f"the groups are: {' '.join(GROUPS)}")
    print("| work | measured | target |\n|---|---|---|")
    missed = False
    for name in names or GROUPS:
        for work, measured, target, met in GROUPS[name]():
            print(f"| {work} | {measured} | {target}{'' if met else ': **missed**'} |", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
