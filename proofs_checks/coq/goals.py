"""`python goals.py [FIXTURE...]` prints Coq claims that tie Statements.v to the package.

A fixture's claim is that Coq's figure gives its predictions, volumes and weights on every trial.
With no argument, the package writes a fixture for each rule. Further claims then say that Coq's
rates, constants, bounds and losses are those of `exactdepth2.paper`.
"""

import json
import subprocess
import sys
from fractions import Fraction
from math import floor
from pathlib import Path
from tempfile import TemporaryDirectory

from exactdepth2.paper import constants, lemmas, theorems
from exactdepth2.paper.reals import enclosed
from exactdepth2.paper.transfers import TRANSFERS

# On this table Winnow errs both ways, and is also right once, when it must drop the splits.
BITS = "x,y\n1,1\n-3,0\n2,1\n3,1\n2,0\n-1,1\n"
FRACTIONS = "x1,x2,y\n-2,1,3/5\n1,3,1\n1,-1,0\n0,3,1/7\n"
INPUTS = "x1,x2,y\n1/3,1,3/5\n0,1/2,1\n1,1/4,0\n"
CASES = {
    "logistic": (FRACTIONS, "-d 1 -U 3"),
    "identity": (FRACTIONS, "-d 1 -U 5/2 -C 1 --transfer identity"),
    "winnow": (BITS, "-d 1 -U 7 --delta 1 -C 2 --transfer threshold"),
    "monotone": (BITS, "-d 1 -U 9/4 --delta 3/4 --transfer threshold --monotone"),
    "tanh": (FRACTIONS, "-d 1 -U 2 -C 2 --transfer tanh"),
    "arctan": (INPUTS, "--neuron -U 2 --transfer arctan"),
    "printed-logistic": (INPUTS, "--neuron -U 3 --profile printed"),
    "printed-winnow": (BITS, "-d 1 -U 9 --transfer threshold --profile printed"),
}
"""The table and the flags of each fixture."""
BATCH = Path(__file__).parents[2] / "tests/data/fixtures/batch-tanh-d1.json"
"""No command writes a batch fixture from a table, so this one is from the suite."""
AND = " /\\\n  "
WINNOWS = {"Normalised": "winnow", "Unnormalised": "printed_winnow", "Monotone": "monotone_winnow"}
COQ_NAMES = {name: name for name in TRANSFERS} | {"tanh": "hyperbolic"}


def rational(value) -> str:
    value = Fraction(value)
    return f"({value.numerator} # {value.denominator})"


def real(value) -> str:
    value = Fraction(value)
    return f"({value.numerator} / {value.denominator})"


def listed(items) -> str:
    return f"[{'; '.join(items)}]"


def claim(name: str, statement: str, proof: str) -> str:
    return (
        f"Definition {name} : claim :=\n  {statement}.\n"
        f"Theorem {name}_holds : {name}.\nProof. unfold {name}. {proof}. Qed.\n"
    )


def paper_rule(transfer: str, printed: bool, monotone: bool, U, delta, rate):
    if transfer == "threshold":
        return constants.winnow(printed, monotone, U, delta, rate)
    return constants.exponentiated_gradient(TRANSFERS[transfer], False, printed, U, rate)


def variant(rule) -> str:
    if not rule.is_mistake_driven:
        return "Gradient"
    if rule.is_monotone:
        return "Monotone"
    return "Normalised" if rule.is_normalised else "Unnormalised"


def coq_rule(rule) -> str:
    """Its term in Statements.v. Winnow and the printed rules must find their own rates."""
    transfer, U = rule.transfer.name, real(rule.U)
    if variant(rule) == "Gradient":
        if rule.is_printed:
            return f"(printed_{transfer} {U})"
        return f"(gradient {COQ_NAMES[transfer]} {U} {real(rule.rate)})"
    if rule.constants is None:  # No theorem is about this Winnow, so it has no name.
        return f"(Rule {variant(rule)} threshold {U} (ln {real(rule.rate)}) 0 0 0)"
    return f"({WINNOWS[variant(rule)]} {U} {real(rule.delta)})"


def stored_block(block) -> str:
    inputs = listed(f"{int(i)}%nat" for i in block["inputs"])
    label = listed({"0": "false", "1": "true"}[output] for output in block["label"])
    numbers = " ".join(rational(block[key]) for key in ("volume", "plus", "minus"))
    return f"StoredBlock {inputs} {label} {numbers}"


def pattern(x) -> str:
    return listed(map(rational, x))


def on_line_statement(fixture, rule: str) -> str:
    settings = fixture["settings"]
    figure = f"(figure2 {settings['N']})"
    if fixture["kind"] == "depth2":
        figure = f"(figure3 {settings['N']} 1 {settings['P']} (Q2R {rational(settings['C'])}))"
    trials = [
        f"\n    StoredTrial {pattern(x)} {rational(y)} {rational(prediction)} "
        + listed(f"\n      {stored_block(block)}" for block in blocks)
        for x, y, prediction, blocks in zip(
            *(fixture[key] for key in ("xs", "ys", "expected", "steps")), strict=True
        )
    ]
    return f"agrees {rule} {figure} {listed(reversed(trials))}"


def batch_statement(fixture, rule: str) -> str:
    xs, query = fixture["xs"], fixture["query"]
    patterns = listed(map(pattern, [query, *xs]))
    figure = f"(lookahead {fixture['settings']['N']} 1 (Q2R 1) (map (map Q2R) {patterns}))"
    examples = [f"({pattern(x)}, {rational(y)})" for x, y in zip(xs, fixture["ys"], strict=True)]
    return AND.join(
        f"predicts {rule} {figure} {listed(reversed(examples[:tau]))} {pattern(query)} "
        + rational(prediction)
        for tau, prediction in enumerate(fixture["expected"])
    )


def fixture_claim(name: str, path: Path) -> str:
    fixture = json.loads(path.read_bytes())
    settings, is_batch = fixture["settings"], fixture["kind"] == "batch"
    if settings["d"] not in (1, None) or not (is_batch or "steps" in fixture):
        sys.exit(f"{path}: Coq replays a neuron or d = 1, in a batch or with `steps`.")
    transfer, printed = settings["transfer"], settings["profile"] == "printed"
    U, delta, rate = (Fraction(settings[key] or 0) for key in ("U", "delta", "rate"))
    rule = paper_rule(transfer, printed, settings["monotone"], U, delta, rate)
    statement = (batch_statement if is_batch else on_line_statement)(fixture, coq_rule(rule))
    # 30 places take 103 bits, and the intervals widen on each trial.
    bits = 112 + 3 * len(fixture["ys"])
    numbers = f"(QRule {variant(rule)} {transfer.title()} {rational(U)} {rational(rate)})"
    parts = "repeat lazymatch goal with |- _ /\\ _ => split end"
    return claim(name, statement, f"{parts}; by_replay {bits}%Z {numbers}")


def write_fixture(name: str, folder: Path) -> Path:
    """One of CASES, from the package's own command."""
    table, flags = CASES[name]
    command = ["fixtures", folder, "--from", "-", "--id", name, *flags.split()]
    written = subprocess.run(
        [sys.executable, "-m", "exactdepth2", *command],
        input=table,
        capture_output=True,
        encoding="utf-8",
    )
    if written.returncode:
        sys.exit(written.stderr)
    return folder / f"{name}.json"


def near(term: str, value) -> str:
    """That the term is within 2·10⁻¹² of the value, which may be an enclosure."""
    units = floor(Fraction(enclosed(value).lower) * 10**12)
    return f"{real(Fraction(units - 1, 10**12))} < {term} < {real(Fraction(units + 2, 10**12))}"


def rule_claim(name: str, transfer: str, printed=False, monotone=False, rate=None) -> str:
    """At sizes with no small relation between them, so that a wrong formula cannot agree."""
    U, delta, N, d, P, m = Fraction(37, 7), Fraction(11, 13), 5, 3, 17, 6
    rule = paper_rule(transfer, printed, monotone, U, delta, rate)
    r, ab = coq_rule(rule), rule.constants
    eta = f"ln {real(rule.rate)}" if rule.is_mistake_driven else real(rule.rate)
    facts = [f"eta {r} = {eta}", f"a {r} = {real(ab.a)}", f"b {r} = {real(ab.b)}"]
    if not printed:
        p = theorems.Parameters(rule, "corrected", False, N, d, P, 1)
        on_line = f"factor_3_2 {r} * INR {d} ^ 2 * ℓ {N} {d} {P}"
        if monotone:  # The package judges it by the printed bound, which is 8 times as large.
            on_line = f"8 * ({on_line})"
        batch = f"overhead {r} (inputs_Λ {r} (most_polyhedra {N} {d} {m})) / {m + 1}"
        facts += [
            near(f"overhead {r} (inputs_Λ {r} {N})", theorems.neuron_bound(rule, ab, N).overhead),
            near(on_line, theorems.theorem_3_2(p, ab).overhead),
            near(batch, theorems.theorem_4_2(p, ab, m).overhead),
        ]
    return claim(f"constants_{name}", AND.join(facts), "by_numbers")


def paper_claims():
    for transfer in TRANSFERS:
        yield rule_claim(transfer, transfer)
        y, z = Fraction(1) if transfer == "threshold" else Fraction(2, 7), Fraction(-5, 3)
        T = COQ_NAMES[transfer]
        loss = near(f"L {T} {real(y)} (phi {T} {real(z)})", TRANSFERS[transfer].L(y, z))
        yield claim(f"loss_{transfer}", loss, "by_losses")
    for transfer in ("logistic", "identity", "threshold"):
        yield rule_claim(f"printed_{transfer}", transfer, printed=True)
    yield rule_claim("monotone", "threshold", monotone=True)
    yield rule_claim("own_rate", "logistic", rate=Fraction(3, 19))
    box, least = lemmas.paper_box(3, 17), lemmas.least_volume(3, 17)
    sizes = f"paper_C 3 17 = {box} /\\ least_volume 3 17 = {real(least)}"
    yield claim("constants_lemmas", sizes, "by_numbers")


def main(paths: list[str]) -> None:
    claims = []
    for i, given in enumerate(paths, 1):
        try:
            claims.append(fixture_claim(f"fixture_{i}", Path(given)))
        except (OSError, ValueError, LookupError, TypeError) as error:
            sys.exit(f"{given} cannot be read as a fixture: {error!r}")
    if not paths:
        with TemporaryDirectory() as folder:
            for name in CASES:
                path = write_fixture(name, Path(folder))
                claims.append(fixture_claim(f"fixture_{name.replace('-', '_')}", path))
        claims += [fixture_claim("fixture_batch", BATCH), *paper_claims()]
    print("From AKMW Require Import Agreement.\n", *claims, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
