"""Run a command in a process of its own, and see what it cost."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from tempfile import TemporaryFile
from typing import Any


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_bytes: int
    output: Any


def python(*arguments: object, rows: Iterable[Sequence[int]] = (), repeats: int = 3) -> Cost:
    """The cheapest of `repeats` runs, with `rows` on standard input and JSON as the output."""
    table = "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
    return min((_once(arguments, table) for _ in range(repeats)), key=lambda cost: cost.cpu)


def ours(*arguments: object, rows: Iterable[Sequence[int]] = (), repeats: int = 3) -> Cost:
    return python("-m", "exactdepth2", *arguments, "--json", rows=rows, repeats=repeats)


def _once(arguments: Sequence[object], table: bytes) -> Cost:
    with TemporaryFile() as given, TemporaryFile() as printed:
        given.write(table)
        given.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdin=given, stdout=printed
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        printed.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Cost(usage.ru_utime + usage.ru_stime, wall, peak, json.load(printed))


def points(d: int, P: int, count: int) -> list[list[int]]:
    random = Random(1)
    return [[random.randint(-P, P) for _ in range(d)] for _ in range(count)]


def labelled(patterns: Iterable[Sequence[int]]) -> list[list[int]]:
    """Each pattern with the sign of its sum as the label, flipped one time in ten."""
    random = Random(2)
    return [[*x, int((sum(x) > 0) != (random.randrange(10) == 0))] for x in patterns]
