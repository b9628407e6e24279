"""`refute` for any claim and any rule: try small runs against many comparators."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Unpack

from flint import fmpq

from exactdepth2.dice import Dice
from exactdepth2.errors import InputError, shown
from exactdepth2.learn.examples import Example, admits
from exactdepth2.learn.settings import Options, Settings, read_constants, resolve
from exactdepth2.paper.networks import Gate, Network, Wire
from exactdepth2.precision import ONE, ZERO
from exactdepth2.proof import refute as inequality_1
from exactdepth2.proof.check import check_examples
from exactdepth2.proof.judge import CLAIMS, Evidence
from exactdepth2.proof.own_claims import OwnClaim
from exactdepth2.proof.report import Report
from exactdepth2.proof.verdicts import Claim
from exactdepth2.rationals import Number, fraction

_RUNS, _LENGTH = 60, 8
_LABELS = [ONE, ZERO, *(fmpq(p, q) for p, q in [(-1, 1), (1, 2), (2, 3), (9, 10), (1, 10), (3, 1)])]
_SIZES = [ZERO, *(fmpq(sign, q) for q in (1, 2, 4, 20) for sign in (1, -1))]
"""Of a comparator's weight, over U."""
_OF_A_NEURON = ("1", "1-all", "2", "neuron-bound", "weights")
_OF_ANOTHER_MODEL = Claim("not-applicable", note="it is about another model")


@dataclass(frozen=True)
class Counterexample:
    """`claim` fails on this run. `report` has its comparator and settings."""

    xs: list[tuple[Fraction, ...]]
    ys: list[Fraction]
    claim: Claim
    report: Report


def refute(
    claim: str | OwnClaim = "1",
    *,
    constants: Iterable[Number] | None = None,
    **settings: Unpack[Options],
) -> Counterexample | None:
    """Search for a small run on which a claim fails. Finding none proves nothing.

    `claim` is the id of one of the paper's claims, or a function of a row as `check` takes. The
    runs are of a single neuron, unless `neuron` is False, or the claim or a prior needs blocks.

    >>> found = refute(lambda row: (row.loss, "<=", 1), transfer="identity", digits=2)
    >>> found.xs, found.ys, found.claim.left
    ([(Fraction(1, 1),)], [Fraction(3, 1)], Enclosure(9))
    """
    needs_blocks = "prior" in settings or (claim in tuple(CLAIMS) and claim not in _OF_A_NEURON)
    options = Options(neuron=not needs_blocks) | settings
    ab = None if constants is None else read_constants(constants)
    name, claims = (claim, {}) if isinstance(claim, str) else ("claim", {"claim": claim})
    if name not in (claims or CLAIMS) or not all(map(callable, claims.values())):
        raise InputError(
            f"give a function of a row, or one of {', '.join(CLAIMS)}, not {shown(claim)}"
        )
    judged, why = False, ""

    def failing(s: Settings, run: Sequence[Example], u: Network | None) -> Counterexample | None:
        nonlocal judged, why
        evidence = None if u is None else Evidence(u, u, ZERO)
        check = partial(check_examples, s, run, u, ab, claims=claims, evidence=evidence)
        found = check(settles_ties=False).claims.get(name, _OF_ANOTHER_MODEL)
        judged, why = judged or found.checked > 0, why or found.note
        if not found.first_failure:
            return None
        if found.first_failure < len(run) and (cut := failing(s, run[: found.first_failure], u)):
            return cut
        for shorter in ([*run[:i], *run[i + 1 :]] for i in range(len(run) - 1)):
            if smaller := shorter and failing(s, shorter, u):
                return smaller
        xs, report = [tuple(map(fraction, x)) for x, _ in run], check(s.digits)
        return Counterexample(xs, [fraction(y) for _, y in run], report.claims[name], report)

    if name == "1" and options["neuron"] and not options.get("rule"):
        found = inequality_1.refute(options, ab).counterexample
        return failing(found.case.settings, found.case.examples, found.network) if found else None
    for case in _cases(options):
        if counterexample := failing(*case):
            return counterexample
    if not judged:
        raise InputError(f"the claim applied to none of the runs that were tried: {why}")
    return None


def _cases(options: Options) -> Iterator[tuple[Settings, list[Example], Network | None]]:
    """Single trials against every size of comparator; then longer runs, and the best fit too."""
    by_inputs = [resolve(N, options, default_range=2) for N in (1, 2)]
    first, dice = by_inputs[0], Dice("refute")
    labels = [y for y in _LABELS if admits(first, y)]
    is_binary = first.rule.transfer.slope is None
    entries = [ONE, ZERO, ONE if is_binary else fmpq(1, 2)] if first.neuron else [ONE, ZERO, -ONE]

    def comparator(s: Settings, sizes: Sequence[fmpq]) -> Network:
        gates = (tuple(dice.between(-1, 1) for _ in range(s.d + 1)) for _ in sizes)
        nodes = [Wire(i) if s.neuron else Gate(s.projections[0], c) for i, c in enumerate(gates)]
        return [(node, size * s.U / len(sizes)) for node, size in zip(nodes, sizes, strict=True)]

    for y, size in product(labels, _SIZES):
        yield first, [Example((ONE,), y)], comparator(first, [size])
    for _ in range(_RUNS):
        s, favourite = dice.choice(by_inputs), dice.choice(labels)
        xs = [tuple(dice.choice(entries) for _ in range(s.N)) for _ in range(_LENGTH)]
        run = [Example(x, dice.choice([favourite, dice.choice(labels)])) for x in xs]
        yield s, run, None
        for _ in range(3):
            yield s, run, comparator(s, [dice.choice(_SIZES) for _ in range(s.N)])
