"""The three learners behind Theorem 4.2(b) are run, and lose no more than their proofs say.

U is 1 throughout, as the square loss scales with U².
"""

import random
from itertools import product

import pytest
from flint import arb, ctx, fmpq, fmpq_mat

from exactdepth2 import cells
from proofs_checks.square_loss import (
    PAIR_WEIGHTS,
    group_overheads,
    group_sizes,
    group_weights,
    pair_overhead,
)


def loss_form(weights, patterns):
    """The matrix Q for which the labels y give the expected loss yᵀQy, if the rows are uniform.

    It sums over the input to sort by, every draw of m + 1 rows, and the query's rank. The draws are
    in random order, so a stable sort breaks ties at random.
    """
    n, rows, N = weights.nrows(), len(patterns), len(patterns[0])
    errors = weights**0 - weights
    square, total = errors.transpose() * errors, fmpq_mat(rows, rows)
    for column, draw in product(range(N), product(range(rows), repeat=n)):
        ranked = sorted(draw, key=lambda row: patterns[row][column])
        pick = fmpq_mat([[int(row == i) for i in range(rows)] for row in ranked])
        total += pick.transpose() * square * pick
    return total / (N * rows**n * n)


def worst_excess(form, outputs):
    """The most, over all labels, that the loss exceeds 3/2 of the loss of `outputs`."""
    f, weight = fmpq_mat([[output] for output in outputs]), fmpq(3, 2 * len(outputs))
    concavity = weight * form**0 - form
    for size in range(1, len(outputs) + 1):
        assert fmpq_mat([row[:size] for row in concavity.tolist()[:size]]).det() > 0
    y = concavity.solve(weight * f)
    return (y.transpose() * form * y - weight * (y - f).transpose() * (y - f))[0, 0]


def excesses(weights, patterns, overheads):
    """For each node that fires somewhere, the worst excess and the overhead that is proved."""
    form = loss_form(weights, patterns)
    for column in zip(*patterns, strict=True):
        for edge, (sign, overhead) in product(set(column), zip((1, -1), overheads, strict=True)):
            outputs = [int(sign * value <= sign * edge) for value in column]
            yield worst_excess(form, outputs), overhead(fmpq(sum(outputs), len(outputs)))


LINE = [[0], [1], [2], [3]]
NOISY = [[0], [0], [1], [1]]
"""Two rows with one pattern have labels of their own, which is noise."""
PLANE = [[0, 1], [1, 3], [2, 0], [3, 2]]


@pytest.mark.parametrize("patterns", [LINE, NOISY, PLANE], ids=["line", "noisy", "plane"])
@pytest.mark.parametrize(("m", "groups"), [(1, 1), (3, 1), (4, 2)])
def test_group_learner_is_within_its_overhead(m, groups, patterns):
    sizes, shrink = group_sizes(m, groups), fmpq(2, 5)
    overheads = group_overheads(len(patterns[0]), sizes, shrink)
    used = [a / b for a, b in excesses(group_weights(sizes, shrink), patterns, overheads)]
    assert fmpq(3, 4) < max(used) <= 1
    assert groups > 1 or min(used) == 1  # with one group the proof gives nothing away


@pytest.mark.parametrize("patterns", [NOISY, [[x] for x in range(8)]], ids=["noisy", "line"])
def test_pair_learner_is_within_its_overhead(patterns):
    used = [a / b for a, b in excesses(PAIR_WEIGHTS, patterns, [pair_overhead()] * 2)]
    assert fmpq(3, 4) < max(used) <= 1


def test_group_learner_pays_for_sorting_by_the_wrong_input():
    """The second input tells nothing, and the overhead for N = 1 is then too small."""
    sizes, shrink, patterns = [3, 3, 3], fmpq(3, 5), [[0, 0], [1, 0]]
    for N in (1, 2):
        found = excesses(group_weights(sizes, shrink), patterns, group_overheads(N, sizes, shrink))
        assert all(excess <= overhead for excess, overhead in found) == (N == 2)


def test_group_overhead_refuses_a_gain_that_has_no_cost():
    with pytest.raises(ValueError, match="noise"):
        group_overheads(1, [2], fmpq(3, 4))


def play_centred(nodes, target):
    """The part of its overhead that the centred learner uses, on the labels that its proof fears.

    `nodes` and `target` give their outputs on each trial.
    """
    root, half = arb(len(nodes)).log().sqrt(), arb(fmpq(1, 2)).sqrt()
    eta, theta = 4 * root / (3 * (root + half)), half / (3 * (root + half))
    weights, bias, excess = [arb(1)] * len(nodes), 0, 0
    for outputs, best in zip(zip(*nodes, strict=True), target, strict=True):
        firing = sum(w * h for w, h in zip(weights, outputs, strict=True)) / sum(weights)
        prediction = bias + firing - fmpq(1, 2)
        y = (3 * best - 2 * prediction).mid()
        error = y - prediction
        excess += error * error - 3 * (y - best) * (y - best) / 2
        # h serves for h − ½, as a factor common to all weights changes nothing.
        weights = [w * (eta * error * h).exp() for w, h in zip(weights, outputs, strict=True)]
        bias += theta * error
    return excess / (3 * (root + half) ** 2 / 2)


@pytest.mark.parametrize("d", [1, 2])
def test_centred_learner_is_within_its_overhead(d):
    draw, used = random.Random(d), []
    points = [[draw.randint(-9, 9) for _ in range(d)] for _ in range(8)]
    order = draw.choices(range(len(points)), k=40)
    nodes = [[int(label[i]) for i in order] for label in cells(points)]
    with ctx.workprec(300):
        for node, sign in product(draw.sample(nodes, 8), (1, -1)):
            used.append(play_centred(nodes, [sign * h for h in node]))
    assert all(part < 1 for part in used)
    assert any(part > fmpq(1, 2) for part in used)
