"""`python -m benchmarks.diagnoses [BUG ...]` plants bugs in a client, and counts the diagnoses.

Each failure is diagnosed twice: with all the suite's small cases as evidence, and alone, as
`compare` would see it. The exit status is 1 if the whole suite ever gives a wrong name.
"""

import argparse
import sys
from collections import Counter

from benchmarks.clients import LITERAL, client
from exactdepth2.conformance import suite
from exactdepth2.conformance.diagnosis import diagnose
from exactdepth2.conformance.protocol import play

_EXPONENT = "np.exp(self.eta * error * self.h)"
_POWER = "self.eta ** (error * self.h)"
_NORMALISER = "sum((v[0] + v[1]) * self.vol())"
_SUM = "self.phi(z if self.is_plain else self.U * z)"

BUGS = {
    # In the catalogue.
    "threshold-at-zero": ("self.real(0.5) / self.reach", "0"),
    "box-without-half": ("real(C + 0.5)", "real(C or 0.5)"),
    "no-normalisation": (_NORMALISER, "1"),
    "normaliser-without-volumes": (_NORMALISER, "sum(v[0] + v[1])"),
    "signs-normalised-apart": (_NORMALISER, "(v @ self.vol())[:, None]"),
    "negative-weights-frozen": ("self.w[1] / factor", "self.w[1]"),
    "rate-doubled": (_EXPONENT, "np.exp(2 * self.eta * error * self.h)"),
    "weights-halved": (
        "np.repeat(self.w, list(",
        "np.repeat(self.w / list(map(len, families)), list(",
    ),
    "winnow-threshold-at-half": ("z >= 1", "z >= 0.5"),
    "no-demotion": ("error == 0", "error <= 0"),
    # With a number to fit.
    "rate-factor=1/2": (_EXPONENT, "np.exp(self.eta * error * self.h / 2)"),
    "rate=1/10": (_EXPONENT, "np.exp(0.1 * error * self.h)"),
    "exponent-factor=2": (_POWER, "self.eta ** (2 * error * self.h)"),
    "norm=4": ('real(Fraction(settings["U"]))', "real(4)"),
    "normaliser-addend=1/10000000": (_NORMALISER, f"({_NORMALISER} + 1e-7)"),
    # Outside the catalogue.
    "error clipped": ("= self.real(y) - self.y_hat", "= np.clip(float(y) - self.y_hat, -0.4, 1)"),
    "linear update": (_EXPONENT, "(1 + self.eta * error * self.h / 9)"),
    "threshold at 0.4": ("self.real(0.5) / self.reach", "0.4 / self.reach"),
    "box to C+1": ("real(C + 0.5)", "real(C + 1)"),
    "threshold 0.57": ("z >= 1", "z >= 0.57"),
    "exponent 1.7": (_POWER, "self.eta ** (1.7 * error * self.h)"),
    "additive Winnow": (_POWER, "np.maximum(0.1, 1 + (self.eta - 1) * error * self.h)"),
    "a bias": (_SUM, "self.phi(0.05 + (z if self.is_plain else self.U * z))"),
    "weights floored": ("self.w[1] / factor])", "self.w[1] / factor]).clip(self.w.mean() / 2)"),
    "adjacent inputs": (
        'combinations(range(settings["N"]), settings["d"])',
        'combinations(range(settings["N"]), settings["d"]) if p[-1] - p[0] < len(p)',
    ),
}
PAIRS = [
    ("threshold-at-zero", "rate-doubled"),
    ("no-normalisation", "negative-weights-frozen"),
    ("weights-halved", "rate-factor=1/2"),
]


def names(diagnosis):
    return {fault.name for fault in diagnosis.faults}


def verdict(diagnosis, bugs, is_alone):
    """On one case, all the faults that give the rate the same value say the same, and so for U."""
    if not diagnosis.faults:
        return "silent"
    parameters = {{"rate": "rate", "norm": "U"}.get(bug[:4]) for bug in bugs if bug[:5] != "norma"}
    others = tuple(f for f in diagnosis.faults if not (is_alone and f.parameter in parameters))
    return "right" if names(diagnosis._replace(faults=others)) <= set(bugs) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bugs", nargs="*", metavar="BUG")
    parser.add_argument("--every", type=int, default=1, metavar="K", help="play every K-th case")
    given = parser.parse_args()
    small = [name for name in suite.ids() if not (suite.is_hard(name) or "-large-" in name)]
    cases = list(map(suite.case, small[:: given.every]))
    is_wrong = False
    print("| bug | failures | named rightly | wrongly | alone: rightly | wrongly |")
    print("|---|---|---|---|---|---|")
    for bugs in [(bug,) for bug in BUGS] + PAIRS:
        if given.bugs and " + ".join(bugs) not in given.bugs:
            continue
        ask = client(LITERAL, *(BUGS[bug] for bug in bugs))
        outcomes = [play(each, ask) for each in cases]
        together = list(diagnose(outcomes).values())
        alone = [diagnose([o])[o] for o in outcomes if o.status == "failed"]
        cells = [len(together)]
        for diagnoses in (together, alone):
            verdicts = {d: verdict(d, bugs, diagnoses is alone) for d in diagnoses}
            counts = Counter(verdicts[diagnosis] for diagnosis in diagnoses)
            wrong = {name for d in diagnoses if verdicts[d] == "wrong" for name in names(d)}
            cells += [counts["right"], f"{counts['wrong']} {' '.join(sorted(wrong))}".strip()]
        is_wrong |= cells[2] != "0"
        print(f"| {' + '.join(bugs)} | {' | '.join(map(str, cells))} |", flush=True)
    return is_wrong


if __name__ == "__main__":
    sys.exit(main())
