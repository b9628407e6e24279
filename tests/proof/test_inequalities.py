"""Both sides of (1) to (8), from the paper's formulas in mpmath and the learner's public blocks."""

from collections import Counter
from fractions import Fraction

import mpmath
import pytest

from exactdepth2 import Learner, check
from tests.reference import real

XS = [[1, 0], [0, 2], [-1, 1], [2, 2], [1, -2], [0, 0]]
YS = [1, 0, 1, 1, 0, 1]
U, BOX = 9, 3
NODES = [((1, 1, -1), 2), ((1, 2, -1), 4), ((0, -1, 1), -2)]
"""The first two share a block for a while. Even sums are separated from 1, and the norm is 8."""


def fires(c, x):
    return int(c[0] + c[1] * x[0] + c[2] * x[1] > 0)


def sides_by_hand(options, nodes, a, b):
    """By claim, its (left, right) on each trial."""
    is_winnow = options["transfer"] == "threshold"
    masses = [(c, "plus" if u > 0 else "minus", mpmath.mpf(abs(u))) for c, u in nodes]
    is_normalised = not (is_winnow and len(options) > 1)
    if is_normalised:
        padding = (U - sum(u for *_, u in masses)) / 2
        masses += [((0, 0, 0), sign, padding) for sign in ("plus", "minus")]
        masses = [(c, sign, u / U) for c, sign, u in masses]

    learner = Learner(2, range=2, box=BOX, norm=U, **options)
    blocks, kept, ours, theirs = [learner.blocks()], [[]], [], []
    for x, y in zip(XS, YS, strict=True):
        ours.append(real(learner.update(x, y).loss.midpoint))
        z = sum(u * fires(c, x) for c, u in nodes)
        theirs.append(int((z >= 1) != y) if is_winnow else mpmath.log(1 + mpmath.exp(z)) - y * z)
        blocks.append(learner.blocks())
        kept.append(kept[-1] if is_winnow and not ours[-1] else [*kept[-1], x])

    def block(c, t):
        label = "".join(str(fires(c, x)) for x in kept[t])
        return next(block for block in blocks[t] if block.label == label)

    def D(t, s):
        """For the weights after t trials, on the blocks after s ≥ t."""
        u = Counter()
        for c, sign, mass in masses:
            whole, part = block(c, t), block(c, s)
            weight = getattr(whole, sign).midpoint * part.volume / whole.volume
            u[part.label, sign, weight] += mass
        result = sum(mass * mpmath.log(mass / real(key[2])) for key, mass in u.items())
        if not is_normalised:
            result += real(sum(B.plus.midpoint + B.minus.midpoint for B in blocks[t])) - u.total()
        return result

    def f(t):
        return -sum(mass * mpmath.log(real(block(c, t).volume)) for c, _, mass in masses)

    end, trials = len(XS), []
    for t in range(1, end + 1):
        owed, L_A, L_u = a * ours[t - 1] - b * theirs[t - 1], sum(ours[:t]), sum(theirs[:t])
        trials.append(
            {
                "1": (D(t - 1, end) - D(t, end), owed),
                "2": (D(0, end) - D(t, end), a * L_A - b * L_u),
                "3-4": (D(t - 1, t) - D(t, t), owed),
                "5": (D(t - 1, t - 1) - D(t - 1, t), f(t - 1) - f(t)),
                "6": (D(0, 0) - D(t, t), f(0) - f(t) + a * L_A - b * L_u),
                "7-8": (L_A, (b * L_u + D(0, 0) - D(t, t) + f(t) - f(0)) / a),
            }
        )
    return {name: [trial[name] for trial in trials] for name in trials[0]}


@pytest.mark.parametrize(("a", "b"), [("1/90", "1/3"), ("3/2", "1/7")], ids=["lax", "harsh"])
@pytest.mark.parametrize(
    ("options", "nodes"),
    [
        ({"transfer": "logistic"}, NODES),
        ({"transfer": "logistic"}, [*NODES, ((-1, 0, 0), 0), ((0, 0, -1), "1/2")]),
        ({"transfer": "threshold"}, NODES),
        ({"transfer": "threshold", "profile": "printed"}, NODES),
        ({"transfer": "threshold", "monotone": True}, NODES[:2]),
    ],
    ids=["logistic", "beside-the-padding", "winnow", "printed", "monotone"],
)
@mpmath.workdps(50)
def test_slacks_first_failures_and_sides_are_the_papers(options, nodes, a, b):
    against = {"nodes": [{"inputs": [0, 1], "weights": c, "output": u} for c, u in nodes]}
    claims = check(XS, YS, against=against, constants=(a, b), box=BOX, norm=U, **options).claims
    numbers = [(c, real(Fraction(u))) for c, u in nodes if u]
    for name, sides in sides_by_hand(options, numbers, real(a), real(b)).items():
        claim = claims[name]
        slacks = [right - left if name == "7-8" else left - right for left, right in sides]
        failure = next((t for t, slack in enumerate(slacks, 1) if slack < -1e-20), None)
        assert (claim.verdict, claim.first_failure) == ("fails" if failure else "holds", failure)
        figures = [(claim.least_slack, min(slacks))]
        if failure:
            figures += zip((claim.left, claim.right), sides[failure - 1], strict=True)
        assert all(abs(real(found.midpoint) - expected) < 1e-20 for found, expected in figures)


def test_7_8_is_6_divided_by_a_over_several_projections():
    """With two projections the first shares are ½, so f(u, vol₁) is not 0."""
    claims = check(XS, YS, fan_in=1, constants=("1/20", 1)).claims
    assert float(claims["7-8"].least_slack) == pytest.approx(20 * float(claims["6"].least_slack))
