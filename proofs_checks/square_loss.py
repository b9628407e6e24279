"""Two batch learners for the square loss that use only the order of the examples along one input.

Each sorts the m training examples together with the query, and predicts a weighted sum of the
training labels. It is given as a matrix, whose row i has the weights for a query of rank i. Its
overhead is a polynomial: against a network with U = 1 and one node, which fires with chance t, it
expects to lose at most 3/2·L + overhead(t). docs/printed-bounds.md has the proofs.
"""

from math import comb

from flint import fmpq, fmpq_mat, fmpq_poly

t = fmpq_poly([0, 1])


def cost(gain):
    """The most that gain·y² − 3/2·(y − 1)² can be, for 0 ≤ gain < 3/2."""
    return 3 * gain / (3 - 2 * gain)


def group_sizes(m, groups):
    """The m + 1 ranks, in nearly equal runs."""
    return [(m + 1 + i) // groups for i in range(groups)]


def group_weights(sizes, shrink):
    """Predict `shrink` times the mean of the other labels in the query's group."""
    group = [g for g, size in enumerate(sizes) for _ in range(size)]
    return fmpq_mat(
        [
            [shrink / (sizes[g] - 1) if g == h and i != j else 0 for j, h in enumerate(group)]
            for i, g in enumerate(group)
        ]
    )


def variance_within(sizes):
    """The chance that the node fires on the query and not on a random member of its group.

    The node fires on the lowest ranks. Their number is binomial, and j of them are in the one group
    that the node divides.
    """
    n = sum(sizes)
    chances = [fmpq(j * (size - j), n * (size - 1)) for size in sizes for j in range(size)]
    return sum(p * comb(n, low) * t**low * (1 - t) ** (n - low) for low, p in enumerate(chances))


def group_overheads(N, sizes, shrink):
    """For a node that fires on low ranks, and on high ones. A random one of N inputs is sorted."""
    within, mean = 1 + shrink**2 / (min(sizes) - 1), (1 - shrink) ** 2
    if not within < fmpq(3, 2):
        raise ValueError("the learner loses 3/2 of the noise or more")
    between = within + (mean - within) / N
    return [
        cost(within) * variance + cost(between) * (t * (1 - t) - variance) + cost(mean) * t**2
        for variance in (variance_within(sizes), variance_within(sizes[::-1]))
    ]


PAIR_WEIGHTS = fmpq_mat([[0, 22, 13], [28, 0, 28], [13, 22, 0]]) / 100
"""The learner for N = 1 and m = 2."""


def pair_gains(A):
    """What multiplies the squares of a label's mean, of its linear trend, and of the rest.

    A is MᵀM, where M turns the three sorted labels into the three errors.
    """
    rest = (A[0, 0] + A[1, 1]) / 2
    return rest + A[0, 1] + A[0, 2], rest - (A[0, 2] - A[0, 1]) / 3, rest


def pair_overhead():
    errors = PAIR_WEIGHTS**0 - PAIR_WEIGHTS
    mean, trend, rest = map(cost, pair_gains(errors.transpose() * errors))
    linear = 3 * (t * (1 - t)) ** 2
    return mean * t**2 + trend * linear + rest * (t * (1 - t) - linear)
