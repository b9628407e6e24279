"""`python -m benchmarks.planted_bugs [WORD ...]` shows that the verifier is a second opinion.

Each bug is planted in a temporary copy of the package, which then writes a certificate for each
case. Wherever its report differs from the sound package's, the verifier must not confirm it. The
exit status is 1 if it does, if a plant no longer applies, or if one changes no report. With WORDs,
only the bugs whose group or name has one of them are planted.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1] / "exactdepth2"

TABLES = {
    "plane.csv": "2,1,1\n-1,3,0\n0,-2,1\n3,3,1\n-2,0,0\n2,1,0\n",
    "line.csv": "3,1\n-1,0\n1,1\n0,0\n3,1\n2,0\n",
    "space.csv": "1,0,2,1\n-1,1,0,0\n0,-2,1,1\n2,1,-1,0\n",
    "bits.csv": "1,1,0,1\n1,0,0,0\n0,1,1,1\n1,1,0,1\n0,0,1,0\n1,1,0,0\n0,1,1,1\n",
}
CASES = {
    "logistic": "check plane.csv",
    "printed": "check line.csv -U 1 --profile printed",
    "square": "check space.csv -d 3 --transfer identity -U 1/2",
    "printed square": "check line.csv --transfer identity -U 1 --profile printed",
    "tanh": "check bits.csv --neuron --transfer tanh",
    "winnow": "check line.csv --transfer threshold",
    "printed winnow": "check bits.csv -d 1 --transfer threshold --profile printed",
    "monotone": "check bits.csv --neuron --transfer threshold --monotone",
    "errata": "errata E1 E2 E5 E7 E10",
}
_WRITE_ALL = """
import sys
from exactdepth2.cli.main import execute
for folder, line in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        execute([*line.split(), "--certificate", folder])
    except AssertionError:  # the writer's own guard has caught the bug
        pass
"""


class Bug(NamedTuple):
    """`edits` has a file, the text to find there exactly once and its replacement, and so on."""

    group: str
    name: str
    edits: tuple[str, ...]


def _in(group: str, file: str, bugs: dict[str, tuple[str, ...]]) -> list[Bug]:
    return [Bug(group, name, (file, *edits)) for name, edits in bugs.items()]


_NO_GUARD = "proof/loss_bounds.py", "if self.lower[t] > upper:", "if False:"
BUGS = [
    *_in(
        "inequalities",
        "paper/inequalities.py",
        {
            "2*b in (1)": ("- b * comparator_loss", "- 2 * b * comparator_loss"),
            "(1) from the first D": ("t.neuron_D_before - t.neuron", "t.neuron_D_first - t.neuron"),
            "(2) from the last D": ("t.neuron_D_first - t.neuron", "t.neuron_D_before - t.neuron"),
            "(3) before the split": ("t.D_split - t.D_after", "t.D_before - t.D_after"),
            "(5) reversed": ("t.f_before - t.f_after)", "t.f_after - t.f_before)"),
            "(6) without f": ("t.f_first - t.f_after + losses", "losses"),
            "(7) with a/b": ("line_7 = b / a", "line_7 = a / b"),
            "(8) times a": ("(t.f_after - t.f_first) / a", "(t.f_after - t.f_first) * a"),
            "D without volumes": ("u / (w * vol)", "u / w"),
            "D without the weights' sum": ("return weight_sum - total", "return 0 - total"),
            "f of the wrong sign": ("return -total(u * ln(vol)", "return total(u * ln(vol)"),
        },
    ),
    *_in(
        "inequalities",
        "paper/networks.py",
        {"the spare weight doubled": ("norm(network) / rule.U) / 2", "norm(network) / rule.U)")},
    ),
    *_in(
        "inequalities",
        "paper/transfers.py",
        {
            "a loss without the label's entropy": ("for p in (y, 1 - y)", "for p in (y,)"),
            "the square loss halved": ("(y - z) * (y - z),", "(y - z) * (y - z) / 2,"),
        },
    ),
    *_in(
        "inequalities",
        "proof/worst_case.py",
        {"(1) for half of the comparators": ("(p.U * h * (1 - 2 * s),", "(p.U * h * (1 - s),")},
    ),
    *_in(
        "constants",
        "paper/constants.py",
        {
            "the default rate halved": ("1 / (4 * ZU)", "1 / (8 * ZU)"),
            "a without its U": ("a = eta / U / transfer", "a = eta / transfer"),
            "b too large": ("a / (1 - eta * ZU)", "a / (1 - 2 * eta * ZU)"),
            "the printed a too small": ("Constants(3 / U**2", "Constants(2 / U**2"),
            "the printed square loss's b": ("U**2), 1 / U**2)", "U**2), 2 / U**2)"),
            "Winnow's a doubled": ("delta**2 / (2 * U**2)", "delta**2 / U**2"),
            "Winnow's factor": ("1 + delta / U,", "1 + delta / 2,"),
            "the printed Winnow's a": ("delta**2 / 8", "delta**2 / 16"),
            "the monotone Winnow's a": ("delta**2 / 4", "delta**2 / 8"),
        },
    ),
    *_in("constants", "paper/lemmas.py", {"a box of 4Pd": ("int((8 * P * d)", "int((4 * P * d)")}),
    *_in(
        "bounds",
        "paper/theorems.py",
        {
            "Theorem 3.2 with 8dNP": ("ln(16 * p.d", "ln(8 * p.d"),
            "Theorem 3.2 with d for d²": ("2 * d**2 * logarithm", "2 * d * logarithm"),
            "the printed (a) with 4": ("3 * d**2 * U**2", "4 * d**2 * U**2"),
            "the printed (b) with 6": ("12 * d**2 * U**2", "6 * d**2 * U**2"),
            "the printed (c) with 32": ("64 * d**2", "32 * d**2"),
            "the volume bound with C": ("p.P * (2 * p.C + 1)", "p.P * (p.C + 1)"),
            "one sign for each block": ("(1 if rule.is_monotone else 2) / share", "1 / share"),
            "the multiple as a/b": ("LossBound(b / a,", "LossBound(a / b,"),
            "the printed neuron with k": ("rule.U * ln(2 * k)", "rule.U * ln(k)"),
            "Theorem 4.2 with N + m": ("ln(p.N * m)", "ln(p.N + m)"),
        },
    ),
    *_in(
        "bounds",
        "proof/searches/convex.py",
        {
            "a lower bound above the upper": (
                *("total(terms) - U *", "1 + total(terms) - U *"),
                *_NO_GUARD,
            ),
            "a tangent at half the norm": (
                "total(terms) - U *",
                "total(terms) - U / 2 *",
                *_NO_GUARD,
            ),
            "a lower bound a hair too high": (
                "arb(value * scale)",
                "arb(value * scale + 1)",
                *_NO_GUARD,
            ),
        },
    ),
    *_in(
        "bounds",
        "proof/searches/discrete.py",
        {
            "one more mistake is forced": (
                "ones), search.lower)",
                "ones), search.lower + 1)",
                *_NO_GUARD,
            )
        },
    ),
    *_in(
        "volumes",
        "paper/lemmas.py",
        {
            "Lemma 3.4 with the power d": ("P) ** (d + 1))", "P) ** d)"),
            "Lemma 3.5 a term short": ("range(dimension + 1)", "range(dimension)"),
        },
    ),
    *_in(
        "volumes",
        "paper/theorems.py",
        {"a box of side 2C": ("int((2 * self.C + 1)", "int((2 * self.C)")},
    ),
    *_in(
        "volumes",
        "geometry/cones.py",
        {
            "a pyramid over 3, not 6": ("6 * 2**3", "3 * 2**3"),
            "a fan without its later triangles": ("for ray in others:", "for ray in others[:1]:"),
        },
    ),
    *_in(
        "volumes",
        "geometry/volumes.py",
        {
            "a volume halved for d = 1": ("factorial(d + 1) << d + 1", "factorial(d + 1) << d + 2"),
            "a triangle's area off by one": ("+ abs(determinant) *", "+ abs(determinant + 1) *"),
            "a height without its offset": ("height * end - offset * ray[axis]", "height * end"),
            "a pyramid over 12": ("(24 * 2**4)", "(12 * 2**4)"),
        },
    ),
]


def planted(bug: Bug) -> dict[str, str]:
    """The text of each file that the bug changes."""
    texts: dict[str, str] = {}
    for file, old, new in zip(bug.edits[::3], bug.edits[1::3], bug.edits[2::3], strict=True):
        text = texts.get(file) or (PACKAGE / file).read_text("utf-8")
        if text.count(old) != 1:
            raise LookupError(f"{bug.name!r}: {file} has {old!r} {text.count(old)} times, not once")
        texts[file] = text.replace(old, new)
    return texts


def write_certificates(folder: Path, texts: dict[str, str], cases: dict[str, str]) -> dict:
    """The report of each case that a copy of the package, with these files changed, certifies."""
    shutil.copytree(PACKAGE, folder / PACKAGE.name)
    for file, text in (TABLES | {f"{PACKAGE.name}/{f}": texts[f] for f in texts}).items():
        (folder / file).write_text(text, "utf-8")
    subprocess.run(
        [sys.executable, "-c", _WRITE_ALL, *(word for case in cases.items() for word in case)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        capture_output=True,
        check=True,
    )
    written = {case: folder / case / "certificate.json" for case in cases}
    return {c: json.loads(f.read_bytes())["report"] for c, f in written.items() if f.exists()}


def verdict(folder: Path) -> str:
    run = subprocess.run([sys.executable, "-I", "-S", folder / "verify.py"], capture_output=True)
    if b"Traceback" in run.stderr:
        raise RuntimeError(run.stderr.decode())
    return ["confirmed", "rejected", "unreadable", "undecided"][run.returncode]


def sound_reports(cases: dict[str, str] = CASES) -> dict:
    """Without these confirmed, a rejection would show nothing."""
    with TemporaryDirectory() as name:
        reports = write_certificates(Path(name), {}, cases)
        if failed := [
            c for c in cases if c not in reports or verdict(Path(name, c)) != "confirmed"
        ]:
            raise RuntimeError(f"the sound package's certificates are not confirmed: {failed}")
    return reports


def verdicts_on(bug: Bug, sound: dict) -> Counter[str]:
    """The verifier's, on the reports that the bug changed."""
    with TemporaryDirectory() as name:
        reports = write_certificates(Path(name), planted(bug), {c: CASES[c] for c in sound})
        return Counter(verdict(Path(name, c)) for c in reports if reports[c] != sound[c])


def main(words: list[str]) -> int:
    bugs = [b for b in BUGS if not words or any(w in f"{b.group}: {b.name}" for w in words)]
    for bug in bugs:
        planted(bug)
    sound, total, changing = sound_reports(), Counter[str](), Counter[str]()
    for bug in bugs:
        found = verdicts_on(bug, sound)
        total += found
        changing[bug.group] += bool(found)
        said = ", ".join(f"{count} {name}" for name, count in found.items())
        print(f"{bug.group}: {bug.name}: {said or 'no report changed'}", flush=True)
    print(f"\n{changing.total()} of {len(bugs)} bugs changed a report: {dict(changing)}.")
    print(f"They changed {total.total()} reports, and {total['confirmed']} were confirmed.")
    return int(total["confirmed"] > 0 or not 0 < changing.total() == len(bugs))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
