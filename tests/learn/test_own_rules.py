"""A rule, a distance, a prior and claims of the user's own."""

import math
from fractions import Fraction
from itertools import product

import mpmath
import pytest

from exactdepth2 import BatchLearner, InputError, Learner, Rule, check, exp, ln, plot, refute
from examples.counting_prior import integer_vectors
from examples.decreasing_rate import CLAIMS, DecreasingRate
from examples.gradient_descent import GradientDescent
from tests.reference import logistic, real

XS = [[1, 0], [0, 2], [-1, 1], [2, 2], [1, -2], [0, 0], [1, 0]]
YS = [1, 0, 1, 0, 1, 0, 1]
NETWORK = {"nodes": [{"inputs": [0, 1], "weights": [1, 1, -1], "output": 2}]}


class Figure3(Rule):
    """Written out in full, so that nothing of the built-in rule is used."""

    def first_weights(self):
        return 1 / (2 * self.whole), 1 / (2 * self.whole)

    def weighted_sum(self, blocks):
        return self.U * sum(B.w * B.vol * B.h for B in blocks)

    def update(self, blocks, y, y_hat, t):
        factors = [exp(self.rate * (y - y_hat) * B.h) for B in blocks]
        v = [(B.w_plus * f, B.w_minus / f) for B, f in zip(blocks, factors, strict=True)]
        whole = sum((plus + minus) * B.vol for (plus, minus), B in zip(v, blocks, strict=True))
        return [(plus / whole, minus / whole) for plus, minus in v]

    def constants(self):
        return 1 / self.U**2, 4 / (3 * self.U**2)


class WithEntropy(Figure3):
    def distance(self, blocks):
        pairs = [(B.u_plus, B.w_plus * B.vol) for B in blocks]
        pairs += [(B.u_minus, B.w_minus * B.vol) for B in blocks]
        return sum(u * ln(u / weight) for u, weight in pairs if u)

    def f(self, blocks):
        return -sum((B.u_plus + B.u_minus) * ln(B.vol) for B in blocks)


def verdicts(report):
    return {name: claim.verdict for name, claim in report.claims.items()}


def columns(report, *names):
    return [[str(row[name]) for name in names] for row in report.ledger]


@pytest.mark.parametrize("rule", [Rule, Figure3, WithEntropy()])
@pytest.mark.parametrize("neuron", [False, True])
def test_the_papers_rule_as_ones_own_gives_the_engines_ledger(rule, neuron):
    xs = [[Fraction(abs(entry), 2) for entry in x] for x in XS] if neuron else XS
    options = {"neuron": neuron, "against": NETWORK | {"weights": [2, -1]}}
    ours, theirs = check(xs, YS, **options), check(xs, YS, rule=rule, **options)
    judged = [name for name, verdict in verdicts(theirs).items() if verdict == "holds"]
    assert {"1", "2", *([] if neuron else ["3-4", "5", "6", "7-8"])} <= set(judged)
    assert ("1-all" in judged, theirs.holds) == (not isinstance(rule, WithEntropy), True)
    names = ["prediction", "D_split", "D_after", "f_after", *(f"{name}.left" for name in judged)]
    assert columns(theirs, *names) == columns(ours, *names)
    assert neuron or theirs.claims["5"].least_slack == 0


@pytest.mark.parametrize("transfer", ["logistic", "threshold"])
@pytest.mark.parametrize("own", [{"rule": Rule}, {"prior": lambda block: block.volume}])
def test_a_learner_on_flat_blocks_is_the_learner_on_trees(own, transfer):
    flat, trees = (Learner(2, range=2, transfer=transfer, **given) for given in (own, {}))
    assert list(map(flat.update, XS, YS)) == list(map(trees.update, XS, YS))
    assert [str(B.plus) for B in flat.blocks()] == [str(B.plus) for B in trees.blocks()]
    assert (flat.block_count, flat.total_loss) == (trees.block_count, trees.total_loss)


@mpmath.workdps(60)
def test_a_rate_may_depend_on_the_trial_and_survives_a_replay():
    learner, theta = Learner(1, neuron=True, rule=DecreasingRate, norm=2), 0
    for t in range(1, 120):  # long enough for the first precision to run out
        y, y_hat = t % 3 % 2, logistic(2 * mpmath.tanh(theta))
        assert abs(real(learner.update([1], y).prediction.midpoint) - y_hat) < 0.51e-30
        theta += (y - y_hat) / (2 * mpmath.sqrt(t))
    assert learner._run()._attempts[0].is_exact


def test_gradient_descent_by_hand_and_its_proof():
    # A third of the box fires on 0, so a step of ½·(y − ŷ) moves the prediction by a sixth of that.
    learner = Learner(1, range=1, box=1, transfer="identity", rule=GradientDescent, digits=5)
    assert [str(learner.update([0], 3).prediction) for _ in range(2)] == ["0.00000", "0.50000"]
    report = check(XS, YS, transfer="identity", rule=GradientDescent)
    holding = {name for name, verdict in verdicts(report).items() if verdict == "holds"}
    assert holding >= {"1", "2", "3-4", "5", "6", "7-8"}
    assert {str(row["5.left"]) == str(row["5.right"]) for row in report.ledger} == {True}
    assert "paper's" in report.claims["1-all"].note
    assert not check(XS, YS, transfer="identity", rule=GradientDescent, constants=(2, 1)).holds


def test_a_wrong_f_fails_5():
    class NoCost(GradientDescent):
        def f(self, blocks):
            return 0

    claim = check(XS, YS, transfer="identity", rule=NoCost, against=NETWORK).claims["5"]
    assert (claim.verdict, claim.first_failure) == ("fails", 1)


def test_one_for_all_measures_every_block_of_a_users_rule():
    class Unfair(Figure3):
        def update(self, blocks, y, y_hat, t):
            *others, (plus, minus) = super().update(blocks, y, y_hat, t)
            return [*others, (plus / 2, minus + plus / 2)] if t == 3 else [*others, (plus, minus)]

    claims = check(XS, YS, rule=Unfair, against={"nodes": []}).claims
    assert (claims["1"].verdict, claims["1-all"].first_failure) == ("holds", 3)


def rule_with(**methods):
    return type("Mine", (Rule,), methods)


@pytest.mark.parametrize(
    ("methods", "name", "why"),
    [
        ({"update": Figure3.update}, "3-4", "claims no a and b"),
        ({"first_weights": Figure3.first_weights}, "theorem-3.2", "paper's first weights"),
        ({"distance": WithEntropy.distance}, "5", "no f"),
        ({"first_weights": lambda self: 0, "update": GradientDescent.update}, "5", "pairs"),
        ({"first_weights": lambda self: (1 / self.whole, 0)}, "5", "weight 0"),
    ],
)
def test_a_claim_that_is_not_valid_for_a_rule_says_why(methods, name, why):
    claim = check(XS, YS, rule=rule_with(**methods), against=NETWORK).claims[name]
    assert (claim.verdict, why in claim.note) == ("not-applicable", True)


def each(weight):
    return {"update": lambda self, blocks, y, y_hat, t: [weight(B, t) for B in blocks]}


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        (
            each(lambda B, t: (0.5 * B.w_plus, B.w_minus)),
            r"Mine.update, on trial 1: 0.5 is a float",
        ),
        (each(lambda B, t: (B.w_plus * math.sqrt(t), B.w_minus)), "turned into a float"),
        (each(lambda B, t: (math.nan, B.w_minus)), "NaN"),
        (each(lambda B, t: (ln(-B.w_plus), B.w_minus)), "not positive"),
        (each(lambda B, t: (B.w_plus / (t - 2), B.w_minus)), "must not be negative"),
        (each(lambda B, t: (B.w_plus / (2 - t), B.w_minus)), "trial 2: a number was divided by 0"),
        (each(lambda B, t: B.w_plus), "must be a pair"),
        (each(lambda B, t: (1, 2, 3)), "must be a pair"),
        ({"update": lambda *_: [(1, 1)]}, "one weight for each of the 2 blocks"),
        ({"weighted_sum": lambda *_: None}, "weighted_sum, on trial 1: None is not a number"),
        ({"constants": lambda self: (1, ln(self.U))}, "two positive rationals"),
        ({"distance": lambda *_: 0.0}, "Mine.distance: 0.0 is a float"),
    ],
)
def test_a_mistake_in_a_rule_is_named(methods, cause):
    with pytest.raises(InputError, match=cause):
        check(XS, YS, rule=rule_with(**methods))


def test_a_comparison_in_a_rule_never_guesses():
    def weighted_sum(self, blocks):
        return int(exp(Fraction(1, 10**80)) > 1)

    rule = rule_with(weighted_sum=weighted_sum)
    assert Learner(1, neuron=True, transfer="identity", rule=rule).predict([1]) == 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Learner(1, range=1, rule=len), "subclass of exactdepth2.Rule"),
        (lambda: Learner(1, neuron=True, prior=len), "no blocks"),
        (lambda: Learner(1, range=1, rule=Rule, workers=2), "built-in"),
        (lambda: BatchLearner(XS, YS, rule=Rule), "built-in"),
        (lambda: check(XS, YS, prior=lambda block: 0.5), "prior of the block '' .* float"),
        (lambda: check(XS, YS, prior=lambda block: -1), "not negative"),
        (lambda: check(XS, YS, prior=lambda block: 0), "0 on every box"),
        (lambda: check(XS, YS, claims={"5": len}), "choose another"),
        (lambda: check(XS, YS, claims=[len]), "must be a dict"),
        (lambda: check(XS, YS, claims={"c": lambda row: row.loss > 0}), "must return"),
        (lambda: check(XS, YS, claims={"c": lambda row: (row.los, ">=", 0)}), "no 'los'"),
        (lambda: exp(1), "inside a rule"),
        (lambda: refute("9"), "one of 1, 1-all"),
        (lambda: refute("5", neuron=True), "none of the runs"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@mpmath.workdps(50)
def test_counts_as_the_prior_are_one_neuron_over_all_integer_vectors():
    nodes = list(product(range(-2, 3), repeat=3))
    neuron = Learner(len(nodes), neuron=True)
    learner = Learner(2, range=2, box=2, prior=integer_vectors)
    for (a, b), y in zip(XS, YS, strict=True):
        outputs = [c + p * a + q * b > 0 for c, p, q in nodes]
        assert learner.update([a, b], y) == neuron.update(outputs, y)
    assert sum(block.volume for block in learner.blocks()) == len(nodes)


def test_a_prior_may_leave_the_comparator_no_block_or_fail_to_add_up():
    xs, ys, options = [[3], [4]], [0, 1], {"box": 2, "prior": integer_vectors}
    steep = {"nodes": [{"inputs": [0], "weights": [-3, 1], "output": 1}]}
    assert "block is missing on trial 2" in check(xs, ys, against=steep, **options).claims["5"].note
    assert check(xs, ys, **options).claims["5"].verdict == "holds"
    assert check(xs, ys, prior=lambda block: 1).claims["volumes"].first_failure == 1


def test_blocks_have_vertices_and_hold_their_nodes():
    learner = Learner(1, range=1, box=1)
    learner.update([0], 1), learner.update([1], 0)
    half = Fraction(1, 2)
    block = learner.block_of([0], [1, -1])  # cut by hand in docs/algorithm.md
    assert (block.label, block.volume) == ("10", 1)
    assert block.vertices == [(half, -3 * half), (half, 0), (3 * half, -3 * half), (3 * half, -1)]
    assert [B for B in learner.blocks() if B.holds([1, -1])] == [block]
    assert learner.block_of([], [1]).label == "11"
    assert Learner(1, range=1, box=0).block_of([0], [1, 0]) is None


def test_a_block_of_any_size_has_a_repr():
    (block,) = Learner(1, range=1, box=10**3000, digits=1).blocks()
    assert repr(block).startswith("Block(inputs=(0,), label='', volume=Fraction(4000")


def test_own_claims_are_judged_as_ours_are(tmp_path):
    claims = {
        "five": lambda row: (row["5.left"], ">=", row.f_before - row.f_after),
        "$small$": lambda row: (row.loss, "<=", ln(2)) if row.trial > 1 else None,
        "last": lambda row: (row["lemma-3.3.left"], "≤", 10**6),
    }
    report = check(XS, YS, claims=claims)
    assert report.claims["five"] == report.claims["5"]
    losses = [float(row["loss"]) for row in report.ledger]
    small = report.claims["$small$"]
    assert (small.checked, report.claims["last"].checked, report.holds) == (6, 1, False)
    assert small.first_failure == next(t for t in range(2, 8) if losses[t - 1] > math.log(2))
    assert float(small.least_slack) == pytest.approx(math.log(2) - max(losses))
    plot(report, tmp_path / "mine.svg")
    assert "$small$: your own" in (tmp_path / "mine.svg").read_text("utf-8")


def test_a_claim_that_reads_what_the_run_lacks_is_not_applicable():
    claims = {"c": lambda row: (row.D_after, ">=", 0)}
    claim = check(XS, YS, against=NETWORK, norm=1, claims=claims).claims["c"]
    assert (claim.verdict, "D_after" in claim.note) == ("not-applicable", True)


def test_refute_finds_the_false_claim_and_not_the_true_one():
    options = {"rule": DecreasingRate, "norm": 2}
    found = refute(CLAIMS["first-rate"], **options)
    assert found.claim.first_failure == len(found.ys) > 1
    against = found.report.comparator
    again = check(found.xs, found.ys, against=against, claims=CLAIMS, neuron=True, **options)
    assert (verdicts(again)["first-rate"], verdicts(again)["own-rate"]) == ("fails", "holds")
    assert refute(CLAIMS["own-rate"], **options) is None


def test_refute_takes_the_papers_claims_too():
    assert refute(profile="printed").ys == [Fraction(2, 3)]
    found = refute("3-4", rule=Figure3, rate=9)
    assert (found.claim.first_failure, "errata" in str(found.report)) == (1, False)


def test_a_claim_about_blocks_is_searched_on_depth_two():
    # A split divides a block's weight among its parts, so (5) has no counterexample.
    assert refute("5") is None
