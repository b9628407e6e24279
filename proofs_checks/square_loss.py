"""Two batch learners for the square loss that use only the order of the examples along one input.

Each sorts the m training examples together with the query, and predicts a weighted sum of the
training labels. It is given as a matrix, whose row i has the weights for a query of rank i. Its
overhead is a polynomial: against a network with U = 1 and one node, which fires with chance t, it
expects to lose at most 3/2·L + overhead(t).

Ties in the order are broken at random. Both proofs have the same three steps, whose algebra is in
symbolic/test_batch_bounds.py.

1. The expected loss is convex in the labels, and a network is a mixture of networks with one node
   and the weight ±U. Keep the network's errors fixed, and it is enough to compare with one node. By
   scaling, take U = 1.
2. Split the label, as a random variable, into orthogonal parts. Bound the expected loss by the sum
   of the parts' mean squares, each times a number g < 3/2, its gain. Split the node's output in the
   same way. Then the loss is at most 3/2·L plus the mean squares of the node's parts, each times
   3g/(3 − 2g).
3. That overhead is a polynomial in t. It is proved to stay under the printed one for 0 ≤ t ≤ 1,
   from the signs of its rational coefficients on pieces of that range.

The group learner picks one of the N inputs at random, and cuts the m + 1 ranks into runs of about
four, the groups. It predicts c times the mean of the other labels in the query's group. The test
picks c, from 0.4 to 0.8, for each case. The same prediction comes from sorting the training
examples alone, and using those at fixed ranks as fences between intervals. Given the fences, the n
other examples in an interval are independent draws from it, like a query that falls there. So the
loss there is (1 + c²/n) times the label's variance, plus (1 − c)² times its squared mean. Taking
the least n, and the intervals along the input that the node reads, gives three parts of the label:

- Its overall mean has the gain (1 − c)². The node's mean square is t².
- What varies inside the intervals has the gain 1 + c²/n. The node's mean square is V, the chance
  that it fires on the query and not on a random other member of its group.
- What varies between the intervals has the first gain if that input is picked, which has chance
  1/N, and otherwise at most the second. The node's mean square is t(1 − t) − V.

The pair learner has two examples. If the query lies between them, it predicts 0.28 times the sum of
their labels. Otherwise it predicts 0.22 times the label next to it in the order, plus 0.13 times
the other. Only the order matters, so the input x can be taken as uniform on [0, 1]. The parts are
the label's mean, its linear trend in x, and the rest. The node's mean squares are t², 3t²(1 − t)²,
and what is left of t.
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
