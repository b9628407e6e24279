"""The printed claims that fail, each with its counterexample. docs/errata.md explains them.

Each function evaluates a claim for the rules of a profile, with `paper/` alone. Where every update
or every learner is meant, the left side is the most favourable value that any of them can have.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from math import isqrt
from typing import NamedTuple

from exactdepth2.learn.ties import value
from exactdepth2.paper import constants, figure3, theorems
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.inequalities import Inequality, Row, inequality_1
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.networks import Gate, Network, Wire, weighted_sum
from exactdepth2.paper.reals import Rational, Real, exp, least, ln, ratio, total
from exactdepth2.paper.theorems import Parameters
from exactdepth2.paper.transfers import IDENTITY, LOGISTIC, THRESHOLD, TransferFunction
from exactdepth2.proof import by_the_paper, premises

_E7 = (
    "v96v5hav6ivinva5vnava5v5havi9va5hv9iva5hvi9va65v5hv6ahvnviav5a9vi9v95iv5iv9nvrvinvnv59vi6ava5"
    "v5fvfvaiv59hvhiv6fvfvaivi5hva9v9rvrvi6v9h5vi5vinvnv59vi6ava9v9fvfv5hva6ivihvhnvnv59vi69vrv5f"
)
"""E7's patterns, which follow no simple rule. Each is five bits, as one digit in base 32."""


class Erratum(NamedTuple):
    claim: str
    scope: str
    """Which learners the counterexample is for, and whether it needs weak separation."""
    case: str
    sides: Callable[[str], Inequality]
    """From the profile. The erratum is that the printed one's is false."""
    is_printed: bool = True
    """False if the claim has weak separation where the paper has Definition 3.1's."""


def _one_logistic_update(profile: str) -> Inequality:
    p, ab = _setting(profile, LOGISTIC, U=1)
    return inequality_1(_last_row(p, [((1,), ratio(9, 10))], [(Wire(0), ratio(1))]), *ab)


def _one_logistic_loss(profile: str) -> Inequality:
    p, ab = _setting(profile, LOGISTIC, U=1)
    t = _last_row(p, [((1,), ratio(9, 10))], [(Wire(0), ratio(1))])
    return _on(theorems.neuron_bound(p.rule, ab, p.N), t)


def _alternating_labels(profile: str) -> Inequality:
    p, ab = _setting(profile, LOGISTIC, U=1, neuron=False)
    t = _last_row(p, [((0,), ratio(9, 10)), ((0,), ratio(1, 10))] * 45, [])
    return _on(theorems.theorem_3_2(p, ab), t)


def _any_square_loss_update(profile: str) -> Inequality:
    """D is never negative, so no update makes more progress than D(u, w₁)."""
    p, ab = _setting(profile, IDENTITY, U=1)
    t = _last_row(p, [((1,), ratio(1))], [(Wire(0), ratio(1, 2))])
    return inequality_1(t._replace(neuron_D_after=0), *ab)


def _any_square_loss_learner(profile: str) -> Inequality:
    """The bound is the same for both labels, and one of them costs at least their mean loss."""
    (p, ab), labels = _setting(profile, IDENTITY, U=1), (ratio(2), ratio(-2))
    best = max(IDENTITY.L(y, p.U * y / abs(y)) for y in labels)
    return theorems.neuron_bound(p.rule, ab, p.N).on(_least_mean_loss(IDENTITY, labels), best)


def _one_promotion(profile: str) -> Inequality:
    p, ab = _setting(profile, THRESHOLD, U=9)
    return inequality_1(_last_row(p, [((1,), ratio(1))], [(Wire(0), ratio(2))]), *ab)


def _long_run_of_mistakes(profile: str) -> Inequality:
    p, ab = _setting(profile, THRESHOLD, U=10, N=5)
    u: Network = [(Wire(i), ratio(weight)) for i, weight in enumerate((2, 2, 2, -2, -2))]
    xs = [tuple(map(int, f"{int(digit, 32):05b}")) for digit in _E7]
    t = _last_row(p, [(x, THRESHOLD.phi(weighted_sum(u, x))) for x in xs], u)
    return _on(theorems.neuron_bound(p.rule, ab, p.N), t)


def _any_threshold_learner(profile: str) -> Inequality:
    """Each label contradicts the prediction, and L_opt is at most the empty network's loss."""
    # The corrected Winnow claims nothing for U < 1 + δ.
    U, trials = ratio(1, 8) if profile == "printed" else 2, 45
    p, ab = _setting(profile, THRESHOLD, U, neuron=False)
    # Here z = 0 and z = 1 stand for the two predictions that a learner can make.
    forced = min(THRESHOLD.L(1 - z, z) for z in (ratio(0), ratio(1)))
    best = max(value(_last_row(p, [((0,), ratio(y))], []).comparator_loss) for y in (0, 1))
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


def _hadamard_neuron(T: int, U: int, profile: str) -> Inequality:
    """Each of the T patterns is shown once, with the label that contradicts the prediction."""
    p, ab = _setting(profile, THRESHOLD, U, N=T)
    return theorems.neuron_bound(p.rule, ab, T).on(_if_shattered(T, U, ratio(T)), 0)


def _hadamard_network(T: int, U: int, profile: str) -> Inequality:
    """The same sequence, with a hidden node that copies each input."""
    p, ab = _setting(profile, THRESHOLD, U, N=T, neuron=False)
    return theorems.theorem_3_2(p, ab).on(_if_shattered(T, U, ratio(T)), 0)


def _hadamard_batch(T: int, U: int, profile: str) -> Inequality:
    """The labels are coin tosses, so any learner errs on half of the queries that it never saw."""
    p, ab = _setting(profile, THRESHOLD, U, N=T, neuron=False)
    unseen = exp(T * ln(1 - ratio(1, T)))
    return theorems.theorem_4_2(p, ab, T).on(_if_shattered(T, U, unseen / 2), 0)


def _if_shattered(T: int, U: int, loss: Real) -> Real:
    """`loss` is forced at L_opt = 0 if T patterns can have any labels. Otherwise only 0 is.

    On these three conditions Paley's patterns can, from weakly separated weights of norm at most U.
    docs/printed-bounds.md has the argument.
    """
    is_prime = all(T % divisor for divisor in range(2, isqrt(T) + 1))
    return loss if is_prime and T % 4 == 3 and U * U >= 4 * T else ratio(0)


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


def _last_row(p: Parameters, examples: by_the_paper.Examples, u: Network) -> Row:
    z_stars = [weighted_sum(u, x) for x, _ in examples]
    if unmet := premises.unmet_by_comparator(u, p) or premises.unmet_separation(z_stars, p):
        raise AssertionError(unmet)
    return by_the_paper.rows(p, examples, u)[-1]


def _on(bound: theorems.LossBound, t: Row) -> Inequality:
    return bound.on(value(t.total_loss), value(t.comparator_total_loss))


ERRATA = {
    "E1": Erratum(
        "(1), logistic",
        "Figure 2",
        "k = U = x = u = 1 and y = 9/10; the sides are the progress and what (1) asks",
        _one_logistic_update,
    ),
    "E2": Erratum(
        "3.2's neuron bound",
        "Figure 2",
        "k = U = x = u = 1 and y = 9/10; the sides are the loss and its bound",
        _one_logistic_loss,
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
    "E11": Erratum(
        "3.5's neuron bound",
        "deterministic, weak separation",
        "k = 31,307 Hadamard patterns, U = 354, δ = 1 and y = 1 - ŷ; the sides are the mistakes "
        "and their bound. Section 3.5 can be read as asking only for weak separation",
        partial(_hadamard_neuron, 31_307, 354),
    ),
    "E12": Erratum(
        "3.2(c), weakened",
        "deterministic, weak separation",
        "N = 5,481,583 Hadamard patterns, U = 4,683, d = P = δ = 1 and y = 1 - ŷ; the sides are "
        "the mistakes and their bound",
        partial(_hadamard_network, 5_481_583, 4_683),
        is_printed=False,
    ),
    "E13": Erratum(
        "4.2(c), weakened",
        "any learner, weak separation",
        "N = m = 36,734,843 Hadamard patterns, U = 12,122, d = δ = 1 and random labels; the sides "
        "are the least expected loss and its bound",
        partial(_hadamard_batch, 36_734_843, 12_122),
        is_printed=False,
    ),
}
