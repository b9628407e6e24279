"""The printed claims that fail, each with its counterexample. errata.toml has their words.

Each case evaluates a claim for the rules of a profile, with `paper/` alone. Where every update or
every learner is meant, the left side is the most favourable value that any of them can have.
"""

import textwrap
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from importlib.resources import files
from itertools import count, product
from math import comb, isqrt
from typing import Any

from exactdepth2.data.text import FileName
from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import InputError, shown
from exactdepth2.learn.settings import read_digits
from exactdepth2.paper import constants, figure3, inequalities, section4, theorems
from exactdepth2.paper.algorithm import Algorithm, Constants, Pattern
from exactdepth2.paper.inequalities import Inequality, required_progress
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.networks import Gate, Network, Wire, expansion, weighted_sum
from exactdepth2.paper.reals import Rational, Real, exp, least, ln, ratio, sign, total
from exactdepth2.paper.theorems import Parameters
from exactdepth2.paper.transfers import IDENTITY, LOGISTIC, THRESHOLD, TransferFunction
from exactdepth2.precision import decide
from exactdepth2.proof import certificates
from exactdepth2.proof.formatting import figure, plain
from exactdepth2.proof.report_table import table

_WORDS = tomllib.loads(files(__package__).joinpath("errata.toml").read_text("utf-8"))
_E7 = (
    "v96v5hav6ivinva5vnava5v5havi9va5hv9iva5hvi9va65v5hv6ahvnviav5a9vi9v95iv5iv9nvrvinvnv59vi6ava5"
    "v5fvfvaiv59hvhiv6fvfvaivi5hva9v9rvrvi6v9h5vi5vinvnv59vi6ava9v9fvfv5hva6ivihvhnvnv59vi69vrv5f"
)
"""E7's patterns, which follow no simple rule. Each is five bits, as one digit in base 32."""


@dataclass(frozen=True)
class Erratum:
    """A counterexample to ``left relation right``. The `verdict` "fails" confirms it.

    `scope` says which learners it is for. `printed` is False if the claim has weak separation where
    the paper has strong. `why` has three texts: what is "printed", why it "fails", what "holds".
    """

    id: str
    claim: str
    verdict: str
    left: Enclosure
    relation: str
    right: Enclosure
    scope: str
    case: str
    why: Mapping[str, str]
    printed: bool = True


class Errata(dict[str, Erratum]):
    """The result of `errata`, by id. Printing it gives the command's table."""

    def __init__(self, ids: Sequence[str], digits: int) -> None:
        super().__init__({name: _recomputed(name, digits) for name in ids or CASES})
        self._ids, self._digits = ids, digits

    def to_dict(self) -> dict[str, Any]:
        """What `errata --json` prints, less its `format` and `version`."""
        return plain({"settings": {"digits": self._digits}, "errata": [*map(vars, self.values())]})

    def write_certificate(self, folder: FileName, digits: int | None = None) -> None:
        """With the figures at `digits` places, or else at their own."""
        certified = self if digits is None else Errata(self._ids, read_digits(digits))
        certificates.write(folder, "errata", certified.to_dict(), {})

    def text(self, width: int | None = None) -> str:
        """The table, which fits `width`. If ids were named, their reasons follow."""
        rows = [
            [e.id, e.claim, e.scope, figure(e.left), e.relation, figure(e.right), e.verdict]
            for e in map(self._with_sides_apart, self)
        ]
        headings = ["id", "printed claim", "for", ">left", "", "right", "verdict"]
        lines = [table(headings, rows, width), ""]
        if weakened := " and ".join(e.id for e in self.values() if not e.printed):
            lines.append(
                f"In {weakened} only the weak reading of separation fails, "
                "which the paper does not print."
            )
        if not self._ids:
            last = "Name an id to see its case. docs/errata.md says why each fails, and what holds."
            return "\n".join([*lines, last])
        for e in self.values():
            lines.append(f"{e.id}: {e.case}.")
            for part, words in e.why.items():
                first = f"  {part.title()}:".ljust(11)
                lines += textwrap.wrap(first + words, width or 100, subsequent_indent=" " * 11)
        return "\n".join(lines)

    __str__ = text

    def _with_sides_apart(self, name: str) -> Erratum:
        """With as many more places as it takes to see that the claim fails."""
        finer = (_recomputed(name, digits) for digits in count(self._digits))
        return next(e for e in finer if e.verdict != "fails" or str(e.left) != str(e.right))


def errata(*ids: str, digits: int = 30) -> Errata:
    """Recompute the counterexamples to the paper's printed claims: these, or else all.

    >>> e9 = errata("E9")["E9"]
    >>> e9.left, e9.relation, e9.right, e9.verdict
    (Enclosure(2), '≤', Enclosure(1), 'fails')
    """
    for name in ids:
        if str(name).upper() not in CASES:
            raise InputError(f"there is no erratum {shown(name)}; they are {', '.join(CASES)}")
    return Errata([name.upper() for name in ids], read_digits(digits))


def _recomputed(name: str, digits: int) -> Erratum:
    def ask(_: object) -> Erratum:
        left, relation, right = CASES[name]("printed")
        verdict = "fails" if sign(left - right) == (1 if relation == "≤" else -1) else "holds"
        sides = enclose(left, digits), relation, enclose(right, digits)
        words = dict(_WORDS[name])
        return Erratum(name, words.pop("claim"), verdict, *sides, **words)

    return decide(ask, digits)


def _one_logistic_update(profile: str) -> Inequality:
    p, ab = _setting(profile, LOGISTIC, U=1)
    return _first_trial(p, ab, ratio(9, 10), ratio(1))


def _one_logistic_loss(profile: str) -> Inequality:
    p, ab = _setting(profile, LOGISTIC, U=1)
    losses = _losses(_learner(p), [((1,), ratio(9, 10))], [(Wire(0), ratio(1))])
    return theorems.neuron_bound(p.rule, ab, p.N).on(*losses)


def _alternating_labels(profile: str) -> Inequality:
    p, ab = _setting(profile, LOGISTIC, U=1, neuron=False)
    examples = [((0,), ratio(y, 10)) for y in (9, 1) * 45]
    return theorems.theorem_3_2(p, ab).on(*_losses(_learner(p), examples, []))


def _alternating_labels_with_lookahead(profile: str) -> Inequality:
    (p, ab), m = _setting(profile, LOGISTIC, U=1), 25
    polyhedra = section4.polyhedra(figure3.boxes(p.N, p.d, 1), [(0,)] * (m + 1))
    labels = [ratio(y, 10) for y in (9, 1) * 13]
    examples = list(zip(section4.hidden_outputs(polyhedra), labels, strict=True))
    bound = theorems.from_constants(p.rule, ab, ln(comb(p.N, p.d) * (m + 1) ** (p.d + 1)))
    return bound.on(*_losses(section4.neuron(p.rule, len(polyhedra)), examples, []))


def _any_square_loss_update(profile: str) -> Inequality:
    """D is never negative, so no update makes more progress than D(u, w₁)."""
    p, ab = _setting(profile, IDENTITY, U=1)
    u = ratio(1, 2)
    return _first_trial(p, ab, ratio(1), u)._replace(left=_distance(_learner(p), u))


def _any_square_loss_learner(profile: str) -> Inequality:
    """The bound is the same for both labels, and one of them costs at least their mean loss."""
    (p, ab), labels = _setting(profile, IDENTITY, U=1), (ratio(2), ratio(-2))
    best = max(IDENTITY.L(y, p.U * y / abs(y)) for y in labels)
    return theorems.neuron_bound(p.rule, ab, p.N).on(_least_mean_loss(IDENTITY, labels), best)


def _one_promotion(profile: str) -> Inequality:
    p, ab = _setting(profile, THRESHOLD, U=9)
    return _first_trial(p, ab, ratio(1), ratio(2))


def _long_run_of_mistakes(profile: str) -> Inequality:
    p, ab = _setting(profile, THRESHOLD, U=10, N=5)
    u: Network = [(Wire(i), ratio(weight)) for i, weight in enumerate((2, 2, 2, -2, -2))]
    xs = [tuple(map(int, f"{int(digit, 32):05b}")) for digit in _E7]
    examples = [(x, THRESHOLD.phi(weighted_sum(u, x))) for x in xs]
    return theorems.neuron_bound(p.rule, ab, p.N).on(*_losses(_learner(p), examples, u))


def _any_deterministic_learner(profile: str) -> Inequality:
    """Each label contradicts the prediction, and L_opt is at most the empty network's loss."""
    # The corrected Winnow claims nothing for U < 1 + δ.
    U, trials = ratio(1, 8) if profile == "printed" else 2, 45
    p, ab = _setting(profile, THRESHOLD, U, neuron=False)
    # Here z = 0 and z = 1 stand for the two predictions that a learner can make.
    forced = min(THRESHOLD.L(1 - z, z) for z in (ratio(0), ratio(1)))
    best = max(THRESHOLD.L(ratio(y), ratio(0)) for y in (0, 1))
    return theorems.theorem_3_2(p, ab).on(trials * forced, trials * best)


def _one_hyperplane(profile: str) -> Inequality:
    blocks, t, dimension = figure3.split(figure3.boxes(1, 1, paper_box(1, 1)), (0,)), 1, 2
    return Inequality(ratio(len(blocks)), "≤", ratio(t**dimension))


def _any_batch_learner(profile: str) -> Inequality:
    """Where the targets agree on the training example, the learner answers both alike.

    That bounds the mean of its two expected losses from below, and so the larger of them. Each
    target is in the class, so L_opt is 0. The sides are the most favourable of parts (a) to (c).
    """
    targets: list[Network] = [[], [(Gate((0,), (0, 1)), ratio(2))]]
    draws, losses, bounds = list(product([(0,), (1,)], repeat=2)), [], []
    queries = [query for x, query in draws if len({weighted_sum(u, x) for u in targets}) == 1]
    for transfer in (LOGISTIC, IDENTITY, THRESHOLD):
        labels = [[transfer.phi(weighted_sum(u, query)) for u in targets] for query in queries]
        losses.append(total(_least_mean_loss(transfer, pair) for pair in labels) / len(draws))
        bounds.append(theorems.theorem_4_2(*_setting(profile, transfer, 2, neuron=False), 1).at(0))
    return Inequality(reduce(least, losses), "≤", -reduce(least, (-bound for bound in bounds)))


def _hadamard(T: int, U: int, model: str, profile: str) -> Inequality:
    """On three conditions, Paley's T patterns can have any labels at L_opt = 0.

    On-line, each is shown once, with the label that contradicts the prediction. In the batch model
    the labels are coin tosses, so any learner errs on half of the queries that it never saw.
    proofs_checks/test_hadamard.py has the argument.
    """
    p, ab = _setting(profile, THRESHOLD, U, N=T, neuron=model == "neuron")
    bound, forced = {
        "neuron": (theorems.neuron_bound(p.rule, ab, T), ratio(T)),
        "depth2": (theorems.theorem_3_2(p, ab), ratio(T)),
        "batch": (theorems.theorem_4_2(p, ab, T), exp(T * ln(1 - ratio(1, T))) / 2),
    }[model]
    is_prime = all(T % divisor for divisor in range(2, isqrt(T) + 1))
    return bound.on(forced if is_prime and T % 4 == 3 and U * U >= 4 * T else ratio(0), 0)


def _least_mean_loss(transfer: TransferFunction, labels: Sequence[Real]) -> Real:
    """The least mean loss of one prediction. A matching loss has it at the mean label."""
    mean = total(labels) / len(labels)
    if transfer is THRESHOLD:
        return least(mean, 1 - mean)
    z = ln(mean / (1 - mean)) if transfer is LOGISTIC else mean
    return total(transfer.L(y, z) for y in labels) / len(labels)


def _setting(
    profile: str, transfer: TransferFunction, U: Rational, N: int = 1, neuron: bool = True
) -> tuple[Parameters, Constants]:
    """With d = P = δ = 1."""
    U, printed, C = ratio(1) * U, profile == "printed", 0 if neuron else paper_box(1, 1)
    rule = (
        constants.winnow(printed, False, U, ratio(1))
        if transfer is THRESHOLD
        else constants.exponentiated_gradient(transfer, neuron, printed, U)
    )
    assert rule.constants
    return Parameters(rule, profile, neuron, N, 1, 1, C), rule.constants


def _learner(p: Parameters) -> Algorithm:
    if p.neuron:
        return section4.neuron(p.rule, p.N)
    return Algorithm(p.rule, figure3.boxes(p.N, p.d, p.C), figure3.split)


def _losses(
    learner: Algorithm, examples: Sequence[tuple[Pattern, Rational]], u: Network
) -> tuple[Real, Real]:
    """L_A and L_u, as the learner runs."""
    L = learner.rule.transfer.L
    L_A = total(L(y, learner.trial(x, y).z) for x, y in examples)
    return L_A, total(L(y, weighted_sum(u, x)) for x, y in examples)


def _first_trial(p: Parameters, ab: Constants, y: Rational, u: Rational) -> Inequality:
    """(1), for one input that is 1."""
    learner = _learner(p)
    before = _distance(learner, u)
    required = required_progress(*ab, *_losses(learner, [((1,), y)], [(Wire(0), u)]))
    return Inequality(before - _distance(learner, u), "≥", required)


def _distance(learner: Algorithm, u: Rational) -> Real:
    """D(u, w), for a neuron with one input."""
    rule, w = learner.rule, (learner.blocks[0].w_plus, learner.blocks[0].w_minus)
    parts = expansion([(Wire(0), u)], rule, Wire(0))
    terms = [(part, w[place.sign], 1) for place, part in parts.items()]
    if rule.is_normalised:
        return inequalities.D(terms)
    return inequalities.D_unnormalised(terms, sum(w))


CASES: dict[str, Callable[[str], Inequality]] = {
    "E1": _one_logistic_update,
    "E2": _one_logistic_loss,
    "E3": _alternating_labels,
    "E4": _any_square_loss_update,
    "E5": _any_square_loss_learner,
    "E6": _one_promotion,
    "E7": _long_run_of_mistakes,
    "E8": _any_deterministic_learner,
    "E9": _one_hyperplane,
    "E10": _any_batch_learner,
    "E11": partial(_hadamard, 31_307, 354, "neuron"),
    "E12": partial(_hadamard, 5_481_583, 4_683, "depth2"),
    "E13": partial(_hadamard, 36_734_843, 12_122, "batch"),
    "E14": _alternating_labels_with_lookahead,
}
"""Each gives a claim's sides for a profile. The erratum is that the printed one's is false."""
