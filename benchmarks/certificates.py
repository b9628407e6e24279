"""`python -m benchmarks.certificates [CASE ...]` writes certificates, and times their verifier.

Times are CPU seconds. The exit status is 1 if iris takes more than five minutes.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import labelled, ours, points, python
from exactdepth2.proof.certificates import seconds_to_verify

IRIS = "examples/iris_mm.csv"
CASES = {
    "errata": (["errata"], []),
    "iris": (["check", IRIS], []),
    "iris-winnow": (["check", IRIS, "--transfer", "threshold"], []),
    "d1": (["check", "-"], labelled(points(1, 1000, 300))),
    "d3": (["check", "-", "-d", 3], labelled(points(3, 10, 18))),
    "d4": (["check", "-", "-d", 4], labelled(points(4, 3, 10))),
    "neuron": (["check", "-", "--neuron"], [[v % 2 for v in x] for x in points(9, 9, 500)]),
}
TARGET = 300
# `python` wants JSON on standard output.
QUIETLY = (
    "import runpy, sys; print('null', flush=True); sys.stdout = open('/dev/null', 'w');"
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)


def main(names: list[str]) -> int:
    if set(names) - CASES.keys():
        raise SystemExit(f"the cases are: {' '.join(CASES)}")
    print("| case | blocks | verifying | forecast | memory | certificate.json | lines of source |")
    print("|---" * 7 + "|")
    missed = False
    for name in names or CASES:
        arguments, rows = CASES[name]
        with TemporaryDirectory() as folder:
            report = ours(*arguments, "--certificate", folder, rows=rows, repeats=1).output
            cost = python("-S", "-c", QUIETLY, f"{folder}/verify.py", repeats=1)
            content = Path(folder, "certificate.json").read_bytes()
            lines = sum(path.read_bytes().count(b"\n") for path in Path(folder).rglob("*.py"))
        blocks = forecast = ""
        if "blocks" in report:
            blocks, forecast = (
                f"{report['blocks']:,}",
                f"{seconds_to_verify(json.loads(content))} s",
            )
        figures = f"{cost.cpu:.0f} s", forecast, f"{cost.peak_bytes / 1e6:.0f} MB"
        cells = name, blocks, *figures, f"{len(content) / 1e3:,.0f} kB", f"{lines:,}"
        print(f"| {' | '.join(cells)} |", flush=True)
        missed |= name == "iris" and cost.cpu > TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
