"""Run a command in a process of its own, and see what it cost, beside an older version if asked."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

HERE = Path(__file__).parents[1]
_RESULTS = ("trials", "total_loss", "blocks", "cells")
"""What two versions must agree on, where they print it."""
_TIMER = """
import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""
"""A process's peak memory starts at its parent's, so the parent must be small."""


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_bytes: int
    output: Any
    older: "Cost | None" = None


@dataclass
class Plan:
    older: Path | None = None
    """A checkout of another version."""
    is_repeated: bool = True
    in_both: list[tuple[str, Cost]] = field(default_factory=list)
    """The work that has been measured in both versions."""


PLAN = Plan()


def agree(first: object, second: object) -> None:
    if first != second:
        raise SystemExit("the two sides of a comparison gave different results")


def python(
    *arguments: object, rows: Iterable[Sequence[int]] = (), repeats: int = 3, name: str = ""
) -> Cost:
    """The cheapest of `repeats` runs, with `rows` on standard input and JSON as the output.

    Work that has a `name` is done by the older version too, turn and turn about. A run that times
    itself prints its `seconds`.
    """
    table = "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
    folders = [HERE, PLAN.older] if name and PLAN.older else [HERE]
    repeats = repeats if PLAN.is_repeated else 1
    turns = [[_once(folder, arguments, table) for folder in folders] for _ in range(repeats)]
    cost, *older = (min(runs, key=lambda run: run.cpu) for runs in zip(*turns, strict=True))
    if older:
        for key in _RESULTS:
            agree(cost.output.get(key), older[0].output.get(key))
        cost = replace(cost, older=older[0])
        PLAN.in_both.append((name, cost))
    return cost


def ours(*arguments: object, **options: Any) -> Cost:
    return python("-m", "exactdepth2", *arguments, "--json", **options)


def _once(folder: Path, arguments: Sequence[object], table: bytes) -> Cost:
    # -P keeps the current folder off the path, so the package comes from `folder`.
    command = [sys.executable, "-S", "-c", _TIMER, sys.executable, "-P", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    start = time.perf_counter()
    done = subprocess.run(command, input=table, capture_output=True, env=environment, cwd=HERE)
    wall = time.perf_counter() - start
    if done.returncode:
        sys.stderr.buffer.write(done.stderr)
        done.check_returncode()
    output, (cpu, peak) = json.loads(done.stdout), map(float, done.stderr.split()[-2:])
    peak_bytes = int(peak) * (1 if sys.platform == "darwin" else 1024)
    return Cost(output.get("seconds", cpu), wall, peak_bytes, output)


def points(d: int, P: int, count: int) -> list[list[int]]:
    random = Random(1)
    return [[random.randint(-P, P) for _ in range(d)] for _ in range(count)]


def labelled(patterns: Iterable[Sequence[int]]) -> list[list[int]]:
    """Each pattern with the sign of its sum as the label, flipped one time in ten."""
    random = Random(2)
    return [[*x, int((sum(x) > 0) != (random.randrange(10) == 0))] for x in patterns]


def dnf_table(N: int, count: int, density: float = 0.5, noise: float = 0) -> list[list[int]]:
    """Random 0/1 patterns, labelled by a DNF of three terms. A share `noise` of labels is wrong."""
    random = Random(1)
    xs = ([int(random.random() < density) for _ in range(N)] for _ in range(count))
    return [[*x, (x[0] & x[1] | x[2] & x[3] | x[4] & x[5]) ^ (random.random() < noise)] for x in xs]
