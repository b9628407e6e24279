"""The printed claims that fail, each with its counterexample. docs/errata.md explains them.

Each function gives the verdict on the claim as printed. Where every update or every learner is
meant, the left side is the most favourable value that any of them can have.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from importlib.resources import files
from itertools import product
from typing import NamedTuple, Unpack

from flint import arb, fmpq

from exactdepth2.arithmetic.log_sum import LogSum
from exactdepth2.arithmetic.numbers import Number
from exactdepth2.arithmetic.reals import ONE, ZERO, Real, decide, least, total
from exactdepth2.claims.check import check
from exactdepth2.claims.comparator import unmet_separation
from exactdepth2.claims.expected_loss import theorem_4_2
from exactdepth2.claims.inequalities import owed
from exactdepth2.claims.loss_bounds import neuron_bound, theorem_3_2
from exactdepth2.claims.refute import last_step
from exactdepth2.claims.verdicts import Claim, Relation, Tally, not_applicable
from exactdepth2.geometry.cells import cells
from exactdepth2.learning.examples import Example
from exactdepth2.learning.network import Gate, Network, Wire, activation
from exactdepth2.learning.rules import Constants, Rule, Winnow
from exactdepth2.learning.settings import Options, Settings, resolve
from exactdepth2.learning.transfers import LOGISTIC


class Erratum(NamedTuple):
    claim: str
    scope: str
    """Which learners the counterexample is for."""
    case: str
    compute: Callable[[int], Claim]
    """The verdict, with both sides at a number of decimal places."""


def _one_logistic_trial(claim: str, digits: int) -> Claim:
    return _checked(claim, [[1, "9/10"]], [1], norm=1, digits=digits)


def _alternating_labels(digits: int) -> Claim:
    xs, ys = [[0]] * 90, ["9/10", "1/10"] * 45
    report = check(xs, ys, against={"nodes": []}, profile="printed", norm=1, digits=digits)
    return report.claims["theorem-3.2"]


def _any_square_loss_update(digits: int) -> Claim:
    """D is never negative, so no update makes more progress than D(u, w₁)."""
    settings, constants = _printed(transfer="identity", norm=1, neuron=True)

    def sides() -> tuple[LogSum, LogSum]:
        step = last_step(settings, [Example((ONE,), ONE)], [(Wire(0), fmpq(1, 2))])
        return step.first.D, owed(constants, step.loss, step.comparator_loss)

    return _verdict("≥", sides, digits)


def _any_square_loss_learner(digits: int) -> Claim:
    """The bound is the same for both labels, and one of them costs at least their mean loss."""
    settings, constants = _printed(transfer="identity", norm=1, neuron=True)
    labels, rule = (fmpq(2), fmpq(-2)), settings.rule

    def sides() -> tuple[Real, Real]:
        best = max(rule.loss(y, settings.U * y / abs(y)) for y in labels)
        return _least_mean_loss(rule, labels), neuron_bound(settings, constants).at(best)

    return _verdict("≤", sides, digits)


def _one_promotion(digits: int) -> Claim:
    return _checked("1", [[1, 1]], [2], transfer="threshold", norm=9, digits=digits)


def _long_run_of_mistakes(digits: int) -> Claim:
    """The sequence follows no simple rule, so it is stored."""
    _, *lines = files("exactdepth2.claims").joinpath("winnow_185.csv").read_text("utf-8").split()
    rows, u = [line.split(",") for line in lines], [2, 2, 2, -2, -2]
    return _checked("neuron-bound", rows, u, transfer="threshold", norm=10, digits=digits)


def _any_threshold_learner(digits: int) -> Claim:
    """Each label contradicts the prediction, and L_opt is at most the empty network's loss."""
    settings, constants = _printed(transfer="threshold", norm="1/8")
    rule, trials, z_star = settings.rule, 45, activation([], (ZERO,))
    if unmet := unmet_separation([z_star], settings):
        return not_applicable(unmet)

    def sides() -> tuple[Real, Real]:
        # Here z = 0 and z = 1 stand for the two predictions that a learner can make.
        forced = reduce(least, (rule.loss(1 - z, z) for z in (ZERO, ONE)))
        best = trials * max(rule.loss(y, z_star) for y in (ZERO, ONE))
        return trials * forced, theorem_3_2(settings, constants).at(best)

    return _verdict("≤", sides, digits)


def _one_hyperplane(digits: int) -> Claim:
    points, dimension = [[0]], 2
    return _verdict("≤", lambda: (fmpq(len(cells(points))), fmpq(len(points)) ** dimension), digits)


def _any_batch_learner(digits: int) -> Claim:
    """Where the targets agree on the training example, the learner answers both alike.

    That bounds the mean of its two expected losses from below, and so the larger of them. Each
    target is in the class, so L_opt is 0. The sides are the most favourable of parts (a) to (c).
    """
    names = ("logistic", "identity", "threshold")
    parts = [_printed(transfer=name, norm=2)[0] for name in names]
    draws = list(product([(ZERO,), (ONE,)], repeat=2))

    def least_loss(settings: Settings) -> Real:
        targets: list[Network] = [[], [(Gate((0,), (0, 1)), settings.U)]]
        rule = settings.rule
        return total(
            _least_mean_loss(rule, [rule.predict(activation(target, query)) for target in targets])
            for training, query in draws
            if len({activation(target, training) for target in targets}) == 1
        ) / len(draws)

    def sides() -> tuple[Real, Real]:
        bounds = [bound.at(ZERO) for part in parts if (bound := theorem_4_2(part, m=1))]
        return reduce(least, map(least_loss, parts)), -reduce(least, (-b for b in bounds))

    return _verdict("≤", sides, digits)


def _least_mean_loss(rule: Rule, labels: Sequence[Real]) -> Real:
    """The least mean loss of one prediction. A matching loss has it at the mean label."""
    mean = total(labels) / len(labels)
    if isinstance(rule, Winnow):
        return least(mean, 1 - mean)
    if rule.transfer is LOGISTIC:
        z = arb(mean / (1 - mean)).log()
        return total(LOGISTIC.loss(arb(y), z) for y in labels) / len(labels)
    return total((y - mean) * (y - mean) for y in labels) / len(labels)


def _printed(**options: Unpack[Options]) -> tuple[Settings, Constants]:
    """The paper's rule for N = d = P = δ = 1, and its constants."""
    settings = resolve(1, options | Options(profile="printed", range=1))
    assert settings.constants is not None
    return settings, settings.constants


def _checked(
    claim: str, rows: Sequence[Sequence[Number]], u: Sequence[int], **options: Unpack[Options]
) -> Claim:
    """What `check` says of a claim, for the printed rule on one neuron."""
    xs, ys = [row[:-1] for row in rows], [row[-1] for row in rows]
    options |= Options(profile="printed", neuron=True)
    return check(xs, ys, against={"weights": u}, **options).claims[claim]


def _verdict(
    relation: Relation, sides: Callable[[], tuple[Real | LogSum, Real | LogSum]], digits: int
) -> Claim:
    def attempt() -> Claim:
        tally = Tally(relation)
        tally.observe(1, *sides())
        return tally.claim(1, digits)

    return decide(attempt, digits)


ERRATA = {
    "E1": Erratum(
        "(1), logistic",
        "Figure 2",
        "k = U = x = u = 1 and y = 9/10; the sides are the progress and what (1) asks",
        partial(_one_logistic_trial, "1"),
    ),
    "E2": Erratum(
        "3.2's neuron bound",
        "Figure 2",
        "k = U = x = u = 1 and y = 9/10; the sides are the loss and its bound",
        partial(_one_logistic_trial, "neuron-bound"),
    ),
    "E3": Erratum(
        "Theorem 3.2(a)",
        "Figure 3",
        "N = d = P = U = 1, x = 0, and y = 9/10, 1/10, ... for 90 trials; the sides are the loss "
        "and its bound",
        _alternating_labels,
    ),
    "E4": Erratum(
        "(1), square loss",
        "any update",
        "k = U = x = y = 1 and u = 1/2; the sides are the most progress and what (1) asks",
        _any_square_loss_update,
    ),
    "E5": Erratum(
        "3.4's neuron bound",
        "any learner",
        "k = U = x = 1 and y = 2 or -2; the sides are the least loss and its bound",
        _any_square_loss_learner,
    ),
    "E6": Erratum(
        "(1), Winnow",
        "our reading",
        "k = δ = x = y = 1, U = 9 and u = 2; the sides are the progress and what (1) asks",
        _one_promotion,
    ),
    "E7": Erratum(
        "3.5's neuron bound",
        "our reading",
        "winnow_185.csv, U = 10, δ = 1 and u = (2, 2, 2, -2, -2); the sides are the mistakes and "
        "their bound",
        _long_run_of_mistakes,
    ),
    "E8": Erratum(
        "Theorem 3.2(c)",
        "any learner",
        "N = d = P = δ = 1, U = 1/8, and y = 1 - ŷ for 45 trials; the sides are the mistakes and "
        "the most that their bound can be",
        _any_threshold_learner,
    ),
    "E9": Erratum(
        "Lemma 3.5's t^d",
        "geometry",
        "t = 1 hyperplane in the plane; the sides are the number of cells and t^2",
        _one_hyperplane,
    ),
    "E10": Erratum(
        "Theorem 4.2",
        "any learner",
        "N = d = m = δ = 1, U = 2, x uniform on {0, 1}, and z* = 0 or z* = U·x; the sides are the "
        "least expected loss in any of (a) to (c), and its bound",
        _any_batch_learner,
    ),
}
