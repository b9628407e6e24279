"""Section 2's virtual weights as first described: a block counts its integer weight vectors.

The paper uses volumes because these counts are hard to find. For a small C they can be enumerated.

Run it with: python examples/counting_prior.py
"""

from itertools import product

from exactdepth2 import check

C = 2


def integer_vectors(block):
    vectors = product(range(-C, C + 1), repeat=len(block.inputs) + 1)
    return sum(block.holds(c) for c in vectors)


if __name__ == "__main__":
    xs = [[t % 5 - 2, t % 3 - 1] for t in range(15)]
    ys = [int(x[0] > x[1]) for x in xs]
    print(check(xs, ys, box=C, prior=integer_vectors, digits=6))
    print("\nWith volumes, the total loss is", check(xs, ys, box=C, digits=6).total_loss)
