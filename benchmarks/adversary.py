"""`python -m benchmarks.adversary` prints how much of Theorem 3.2's overhead the adversary uses.

Each run is the whole command, with its check. The exit status is 1 if a target is missed.
"""

import sys
from tempfile import TemporaryDirectory

from benchmarks.measure import Cost, ours

SIZES = [(1, 10**3), (1, 10**12), (2, 10**3), (2, 10**6), (3, 10**3), (4, 10**3)]
"""d and P."""
SMOOTH = {(1, 10**3): 0.58, (2, 10**3): 0.36}
TARGETS = {
    ("logistic", 1): SMOOTH,
    ("identity", 1): SMOOTH,
    ("tanh", 1): SMOOTH,
    ("arctan", 1): SMOOTH,
    ("threshold", 2): {(1, 10**3): 0.39},
    ("logistic", 4): {},
    ("threshold", 4): {},
}
"""For each transfer and U, the least part to use at some of the sizes."""
SECONDS = 60


def adversary(transfer: str, U: int, d: int, P: int) -> Cost:
    with TemporaryDirectory() as folder:
        flags = ["--transfer", transfer, "-U", U, "-d", d, "-P", P, "--save", folder]
        return ours("adversary", *flags, repeats=1)


def main() -> int:
    headings = [f"d = {d}, P = 10^{len(str(P)) - 1}" for d, P in SIZES]
    print(f"| transfer | U | {' | '.join(headings)} |\n|---|---|{'---|' * len(SIZES)}")
    missed = False
    for (transfer, U), least in TARGETS.items():
        cells = []
        for size in SIZES:
            cost = adversary(transfer, U, *size)
            used = cost.output["overhead_used"]
            met = size not in least or (float(used) >= least[size] and cost.cpu < SECONDS)
            cells.append(f"{used[:5]} in {cost.cpu:.0f} s{'' if met else ': **missed**'}")
            missed |= not met
        print(f"| {transfer} | {U} | {' | '.join(cells)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
