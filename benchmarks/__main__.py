"""Measure each target, and print a Markdown table.

Times are CPU seconds unless marked. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import cache
from itertools import chain, product
from pathlib import Path
from random import Random
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import NamedTuple

from benchmarks.measure import PLAN, Cost, agree, dnf_table, labelled, ours, points, python
from exactdepth2.learn.engine.blocks import COLLECTOR_THRESHOLDS


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool = True


def faster(work: str, seconds: float, theirs: float, times: float) -> Row:
    measured = f"{seconds:.2f} s against {theirs:.2f} s: {theirs / seconds:.1f} times as fast"
    return Row(work, measured, f"at least {times}", theirs >= times * seconds)


def growth(work: str, larger: Cost, smaller: Cost, times: float | None = None) -> Row:
    ratio = larger.cpu / smaller.cpu
    measured = f"{larger.cpu:.2f} s against {smaller.cpu:.2f} s: {ratio:.2f} times the time"
    return Row(work, measured, f"at most {times}", ratio <= times) if times else Row(work, measured)


def size(cost: Cost) -> str:
    return f"{cost.output['blocks']:,} blocks, {cost.cpu:.0f} s, {cost.peak_bytes / 1e6:,.0f} MB"


TIMED_CELLS = f"""
import contextlib, gc, io, json, sys, time
from exactdepth2.cli.main import execute
gc.set_threshold(*{COLLECTOR_THRESHOLDS})  # as the command and the peers do
for table in sys.argv[1:3]:  # The first has one point, and only loads the modules.
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        start = time.process_time()
        execute(["cells", table, "-P", sys.argv[3], "--json"])
        seconds = time.process_time() - start
print(json.dumps(dict(json.loads(printed.getvalue()), seconds=seconds)))
"""


@cache
def our_cells(d: int, P: int, count: int) -> tuple[float, dict[str, str]]:
    with NamedTemporaryFile("w") as first:
        print(0, file=first, flush=True)
        rows, name = points(d, P, count), f"`cells` at {d, P, count}"
        cost = python("-c", TIMED_CELLS, first.name, "-", P, rows=rows, repeats=5, name=name)
    return cost.cpu, {cell["label"]: cell["volume"] for cell in cost.output["cells"]}


def normaliz() -> Iterator[Row]:
    for shape, times in {(2, 50, 100): 30, (3, 10, 24): 18, (4, 3, 13): 12}.items():
        seconds, volumes = our_cells(*shape)
        peer = python("-m", "benchmarks.peers", "normaliz", *shape)
        agree(volumes, peer.output["result"])
        yield faster(f"`cells` at {shape}, against PPL with Normaliz", seconds, peer.cpu, times)


def qhull() -> Iterator[Row]:
    for shape in [(1, 1000, 1000), (2, 50, 100), (3, 10, 24)]:
        peer = python("-m", "benchmarks.peers", "qhull", *shape)
        agree(round(peer.output["result"], 6), 1)
        yield faster(f"`cells` at {shape}, against Qhull", our_cells(*shape)[0], peer.cpu, 1)


@cache
def example(command: str, name: str) -> Cost:
    return ours(command, f"examples/{name}.csv", name=f"`{command}` on {name}")


def literal() -> Iterator[Row]:
    cost = example("run", "anes96")
    peer = python("-m", "benchmarks.peers", "literal", "examples/anes96.csv", repeats=1)
    agree([trial["prediction"] for trial in cost.output["trials"]], peer.output["result"])
    yield faster("`run` on anes96, against the literal blocks", cost.cpu, peer.cpu, 10)


def check() -> Iterator[Row]:
    for name in ("iris_mm", "anes96"):
        run = example("run", name)
        yield growth(f"`check` against `run` on {name}", example("check", name), run, 2)
        with TemporaryDirectory() as folder:
            flags, work = ("--ledger", f"{folder}/ledger.csv"), f"`check --ledger` on {name}"
            cost = ours("check", f"examples/{name}.csv", *flags, name=work)
        yield growth(f"`check --ledger` against `run` on {name}", cost, run, 2)
    yield Row(
        "memory of `check` on iris_mm", f"{example('check', 'iris_mm').peak_bytes / 1e6:.0f} MB"
    )


def doubling() -> Iterator[Row]:
    long, short = (
        ours("run", "-", "-P", 1000, rows=labelled(points(2, 1000, t)), name=f"{t} trials at d = 2")
        for t in (300, 150)
    )
    yield growth("300 against 150 trials at d = 2, P = 1000", long, short, 5)


def order() -> Iterator[Row]:
    rows = labelled([x] for x in range(-1500, 1500))
    shuffled = Random(3).sample(rows, len(rows))
    costs = (
        ours("run", "-", rows=table, name=f"3,000 {kind} inputs at d = 1")
        for kind, table in {"sorted": rows, "shuffled": shuffled}.items()
    )
    yield growth("3,000 sorted inputs at d = 1, against shuffled", *costs, times=3)


def length() -> Iterator[Row]:
    for command in ("run", "check"):
        long = ours(
            command,
            "-",
            rows=labelled(points(2, 2, 30_000)),
            repeats=1,
            name=f"`{command}`, 30,000 trials",
        )
        short = ours(
            command, "-", rows=labelled(points(2, 2, 3_000)), name=f"`{command}`, 3,000 trials"
        )
        yield growth(f"`{command}`, 30,000 against 3,000 trials on a 5×5 grid", long, short, 20)


def longest() -> Iterator[Row]:
    work, rows = "`run`, 100,000 trials at d = 1, P = 10^6", labelled(points(1, 10**6, 100_000))
    cost = ours("run", "-", "-P", 10**6, rows=rows, repeats=1, name=work)
    measured = f"{cost.peak_bytes / 1e6:,.0f} MB, in {cost.cpu:.0f} s"
    yield Row(work, measured, "under 2 GB", cost.peak_bytes < 2e9)


def printing() -> Iterator[Row]:
    for command in ("cells", "weights"):
        script = (
            "import contextlib; from exactdepth2.cli.main import execute\n"
            f"with contextlib.redirect_stdout(None): execute([{command!r}, '-'])\n"
            "print({})"
        )
        work = f"`{command}` as a table, on 100 points repeated to 40,000 rows"
        cost = python("-c", script, rows=points(2, 50, 100) * 400, repeats=1, name=work)
        measured = f"{cost.peak_bytes / 1e6:.0f} MB, in {cost.cpu:.1f} s"
        yield Row(work, measured)


def sizes() -> Iterator[Row]:
    for d, t in enumerate([10_000, 500, 50, 20, 12, 9, 6], 1):
        P = 10**6 if d == 1 else 1000
        work, rows = f"d = {d}, {t:,} trials", labelled(points(d, P, t))
        yield Row(work, size(ours("run", "-", "-d", d, "-P", P, rows=rows, repeats=1, name=work)))


def memory() -> Iterator[Row]:
    cost = ours(
        "run", "-", rows=labelled(points(6, 1000, 260)), repeats=1, name="260 trials on 6 inputs"
    )
    blocks = cost.output["blocks"]
    measured = f"{cost.peak_bytes / blocks:,.0f} bytes a block, in {cost.cpu:.0f} s"
    met = cost.peak_bytes <= 1100 * blocks
    yield Row(f"memory of `run` on {blocks:,} blocks at d = 2", measured, "at most 1,100", met)


def fan_in() -> Iterator[Row]:
    work = "`run` on iris_mm at d = 3"
    cost = ours("run", "examples/iris_mm.csv", "-d", 3, repeats=1, name=work)
    yield Row(work, size(cost), "under 4 GB", cost.peak_bytes < 4e9)


WINNOW = {
    "monotone": ("--transfer", "threshold", "--monotone", "-U", 6),
    "printed": ("--transfer", "threshold", "--profile", "printed", "-U", 6),
    "corrected": ("--transfer", "threshold", "-U", 6),
}


def against_doubles(work: str, cost: Cost, rule: str, U: int, rows: list[list[int]]) -> Row:
    theirs = python("-m", "benchmarks.doubles", rule, U, rows=rows)
    agree(round(float(cost.output["total_loss"]), 6), round(theirs.output["loss"], 6))
    return growth(f"{work}, against doubles", cost, theirs, 10 if rule in WINNOW else None)


def against_older(work: str, cost: Cost, times: int) -> Row:
    if cost.older is None:
        return Row(work, size(cost))
    return faster(f"{work}, against the older version", cost.cpu, cost.older.cpu, times)


def wide_winnow() -> Iterator[Row]:
    rows = dnf_table(256, 1000)
    for variant, flags in WINNOW.items():
        work, cost = f"{variant} Winnow, N = 256, 1,000 trials", ours("run", "-", *flags, rows=rows)
        yield against_doubles(work, cost, variant, 6, rows)


def widest() -> Iterator[Row]:
    for variant in ("monotone", "corrected"):
        cost = ours("run", "-", *WINNOW[variant], rows=dnf_table(1000, 500), repeats=1)
        work = f"{variant} Winnow, N = 1,000, 500 trials"
        yield Row(work, size(cost), "under 2 GB", cost.peak_bytes < 2e9)


def wide_logistic() -> Iterator[Row]:
    work, rows = "logistic `run`, N = 64, 500 trials", dnf_table(64, 500)
    cost = ours("run", "-", rows=rows, repeats=1, name=work)
    yield against_older(work, cost, 10)
    yield against_doubles(work, cost, "logistic", 4, rows)


def wide_check() -> Iterator[Row]:
    for rule, flags in {"logistic": (), "monotone Winnow": WINNOW["monotone"]}.items():
        work = f"{rule} `check`, N = 32, 200 trials"
        cost = ours("check", "-", *flags, rows=dnf_table(32, 200), repeats=1, name=work)
        yield against_older(work, cost, 4)


def wide_length() -> Iterator[Row]:
    """One label in ten is wrong, so that Winnow never stops making mistakes."""
    for rule, flags, N, t in ("logistic", (), 32, 500), ("Winnow", WINNOW["corrected"], 128, 1000):
        tables = (dnf_table(N, count, noise=0.1) for count in (10 * t, t))
        costs = (ours("run", "-", *flags, rows=rows, repeats=1) for rows in tables)
        yield growth(f"{rule}, N = {N}, {10 * t:,} against {t:,} trials", *costs, times=12)


def wide_sizes() -> Iterator[Row]:
    """Random tables with the shapes and densities of two well-known ones, and with wrong labels."""
    for name, N, t, density in ("mushroom", 120, 8124, 0.18), ("a1a", 123, 1605, 0.11):
        rows = dnf_table(N, t, density, noise=0.15)
        cost = ours("run", "-", "--transfer", "threshold", rows=rows, repeats=1)
        work = f"Winnow on a table the size of {name}: N = {N}, {t:,} trials"
        yield Row(work, size(cost), "under 60 s", cost.cpu < 60)


def workers() -> Iterator[Row]:
    rows = labelled(points(8, 1000, 210))
    one, two = (ours("run", "-", "--workers", n, rows=rows, repeats=1) for n in (1, 2))
    agree(one.output, two.output)
    measured = f"{two.wall:.0f} s against {one.wall:.0f} s: {one.wall / two.wall:.2f} times as fast"
    work = f"two workers against one on {one.output['blocks']:,} blocks, by the clock"
    yield Row(work, measured, "at least 1.5", one.wall >= 1.5 * two.wall)
    fewer, more = python("-m", "benchmarks.shards", repeats=1).output["blocks"]
    work = "blocks on each of two workers, on iris_mm"
    yield Row(work, f"{fewer:,} and {more:,}", "40% to 60% each", 3 * fewer >= 2 * more)


def minimal() -> Iterator[Row]:
    work = "`weights --minimal` on {0,1}^4"
    cost = ours("weights", "-", "--minimal", rows=product((0, 1), repeat=4), name=work)
    yield Row(work, f"{cost.cpu:.1f} s", "under 60", cost.cpu < 60)


def validate() -> Iterator[Row]:
    client = (sys.executable, "examples/clients/depth_two.py")
    cost = python(
        "-m", "exactdepth2", "validate", "--json", "--", *client, repeats=1, name="`validate`"
    )
    work = "`validate` on the NumPy client, by the clock"
    yield Row(work, f"{cost.wall:.0f} s", "under 60", cost.wall < 60)


def start_up() -> Iterator[Row]:
    script = (
        "import contextlib, json, sys; from exactdepth2.cli.main import execute\n"
        "with contextlib.redirect_stdout(None): execute(['--help'])\n"
        "print(json.dumps({'modules': list(sys.modules)}))"
    )
    cost = python("-c", script, repeats=5, name="`--help`")
    heavy = {"sympy", "numpy", "dask", "matplotlib", "hypothesis", "pytest"} & set(
        cost.output["modules"]
    )
    measured = f"{cost.cpu:.2f} s, loading {', '.join(heavy) or 'none'}"
    yield Row("`--help`", measured, "no sympy or optional library", not heavy)


GROUPS = {
    group.__name__: group
    for group in (
        *(normaliz, qhull, literal, check, doubling, order, length, longest, printing),
        *(sizes, memory, fan_in, workers, minimal, validate, start_up),
        *(wide_winnow, widest, wide_logistic, wide_check, wide_length, wide_sizes),
    )
}


def beside_the_older() -> Iterator[Row]:
    """For all that has been measured in both versions since this was last asked."""
    while PLAN.in_both:
        work, cost = PLAN.in_both.pop(0)
        yield growth(f"{work}: this version against the older", cost, cost.older, 1.1)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=" ".join(GROUPS))
    parser.add_argument("--beside", metavar="FOLDER", type=Path, help="an older version's source")
    parser.add_argument("--once", action="store_true", help="repeat no measurement")
    given = parser.parse_args()
    if set(given.groups) - GROUPS.keys():
        parser.error(f"the groups are: {' '.join(GROUPS)}")
    if given.beside and not (given.beside / "exactdepth2").is_dir():
        parser.error(f"{given.beside} has no folder exactdepth2")
    PLAN.older = given.beside and given.beside.resolve()
    PLAN.is_repeated = not given.once
    print("| work | measured | target |\n|---|---|---|")
    missed = False
    for name in given.groups or GROUPS:
        for work, measured, target, met in chain(GROUPS[name](), beside_the_older()):
            print(f"| {work} | {measured} | {target}{'' if met else ': **missed**'} |", flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
