"""`python -m benchmarks.approximate [RUNS [FIRST_SEED]]` tests the tolerances for inexact clients.

The example sampler plays the suite RUNS times, 100 by default, with new nodes each time. The
single-precision client has no chance in it, so it plays the suites of RUNS/10 seeds. Then each gets
two bugs. The exit status is 1 if a sound client fails a run, or a bug fails no case.
"""

import sys
from contextlib import suppress

from benchmarks.clients import LITERAL, SAMPLER, client, judged
from exactdepth2.conformance import suite
from exactdepth2.conformance.cases import Accuracy, TooHard, adapt

SAMPLES = 100_000
SAMPLER_BUGS = {"threshold at 0": (">= 0.5", ">= 0"), "box at C": ("(C + 0.5)", "C")}
SINGLE_BUGS = {
    "threshold at 0": ("self.real(0.5) / self.reach", "0"),
    "box at C": ("real(C + 0.5)", "real(C or 0.5)"),
}


def adapted(seed, accuracy):
    kept = []
    for name in suite.ids():
        with suppress(TooHard):
            kept += [] if suite.is_hard(name) else [adapt(suite.case(name, seed), accuracy)]
    return kept


def run(cases, ask):
    """The cases judged, the cases missed, and the largest error as a part of its tolerance."""
    plays = [judged([case], ask) for case in cases]
    answers = (answer for report in plays for answer in report.results[0].answers)
    largest = max(float((answer.error or 0) / answer.tolerance) for answer in answers)
    verdicts = [report.conforms for report in plays if report.conforms is not None]
    return len(verdicts), verdicts.count(False), largest


def summary(name, results):
    counts, missed, parts = zip(*results, strict=True)
    failed = sum(map(bool, missed))
    print(
        f"{name}: {failed} of {len(missed)} runs fail; at least {min(counts)} cases are judged; "
        f"the largest error is {max(parts):.2f} of its tolerance.",
        flush=True,
    )
    return failed == 0


def are_caught(bugs, cases, path, arguments):
    counts = {n: run(cases, client(path, bug, arguments=arguments))[1] for n, bug in bugs.items()}
    print("".join(f"  With its {n}, it fails {count} cases.\n" for n, count in counts.items()))
    return all(counts.values())


def main(runs=100, first=0):
    cases, seeds = adapted(0, Accuracy(samples=SAMPLES)), range(first, first + runs)
    results = (run(cases, client(SAMPLER, arguments=(SAMPLES, seed))) for seed in seeds)
    met = [summary("The sampler", results), are_caught(SAMPLER_BUGS, cases, SAMPLER, (SAMPLES, 0))]
    suites = [adapted(seed // 10, Accuracy(precision="single")) for seed in seeds[::10]]
    results = (run(cases, client(LITERAL, arguments=["float32"])) for cases in suites)
    met += [summary("Single precision", results)]
    met += [are_caught(SINGLE_BUGS, suites[0], LITERAL, ["float32"])]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
