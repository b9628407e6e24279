"""`python -m benchmarks.certificates [CASE ...]` writes certificates, and times their verifier.

Times are CPU seconds. The exit status is 1 if iris takes more than its target.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import labelled, ours, points, python

IRIS = "examples/iris_mm.csv"
CASES = {
    "errata": (["errata"], []),
    "iris": (["check", IRIS], []),
    "iris-winnow": (["check", IRIS, "--transfer", "threshold"], []),
    "d1": (["check", "-"], labelled(points(1, 1000, 300))),
    "d4": (["check", "-", "-d", 4], labelled(points(4, 3, 10))),
    "neuron": (["check", "-", "--neuron"], [[v % 2 for v in x] for x in points(9, 9, 500)]),
}
TARGET = 218
# `python` wants JSON on standard output, and stops unless the exit status is 0.
QUIETLY = (
    "import os, runpy, sys; print('{}', flush=True); sys.stdout = open(os.devnull, 'w');"
    "runpy.run_path(sys.argv.pop(), run_name='__main__')"
)


def main(names: list[str]) -> int:
    if set(names) - CASES.keys():
        raise SystemExit(f"the cases are: {' '.join(CASES)}")
    print("| case | blocks | verifying | memory | `certificate.json` |")
    print("|---" * 5 + "|")
    missed = False
    for name in names or CASES:
        arguments, rows = CASES[name]
        with TemporaryDirectory() as folder:
            report = ours(*arguments, "--certificate", folder, rows=rows, repeats=1).output
            cost = python("-I", "-S", "-c", QUIETLY, f"{folder}/verify.py", repeats=1)
            size = Path(folder, "certificate.json").stat().st_size
        blocks = f"{report['blocks']:,}" if "blocks" in report else ""
        figures = f"{cost.cpu:.1f} s", f"{cost.peak_bytes / 1e6:.0f} MB", f"{size / 1e3:,.0f} kB"
        print(f"| {' | '.join([name, blocks, *figures])} |", flush=True)
        missed |= name == "iris" and cost.cpu > TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
