"""Theorem 4.2(a) and (b) as printed: the learners' algebra, and every case with a large Nm or d.

There are at most K = 2·C(N,d)·Σ_{i≤d} C(m,i) nodes. A set of 1 to d examples can be written as a
list of d, so the sum is at most 1 + m^d, and K ≤ 4·(Nm)^d/d!. The corrected theorem is stated in
R = ln(2K)/(m+1), and the printed one in S = (d+1)·ln(Nm)/m. For Nm > 1, R ≤ S, except that at N = 1
and m = 2 only R ≤ 2S. From Nm = 8 on this follows from the bound on K.

For (b), the centred learner replaces the outputs 0 and 1 by −½ and ½, and learns the bias that this
leaves as a separate number. That narrows the range in Hoeffding's lemma from 2 to 1. It is a
Lookahead Prediction learner with weights p on the nodes, which start equal and sum to 1, and a bias
c, which starts at 0. It predicts ŷ = c + U·Σp(h − ½). It then multiplies each p by
exp(η(y−ŷ)(h − ½)), normalises, and adds θ(y−ŷ) to c. Each step has its test, in order.

1. A negative weight can move to the node's complement. So every network has this form, with a bias
   of at most U/2 in size.
2. The bias makes progress in its squared distance, as p does in relative entropy.
3. With Uη/4 and θ summing to 1/3, in the ratio of √ln K to √½, L_A ≤ 3/2·L + 3/2·U²·(√ln K + √½)².
4. After the conversion, that is within the printed bound once Nm is large enough.
5. Nm ≥ 1300 is large enough. For d ≥ 7, so is every Nm.

The last tests are steps of the proofs in proofs_checks/square_loss.py. The 45,798 cases with
1 < Nm < 1300 and d < 7 are certified one by one in proofs_checks/test_batch_cases.py.
"""

from itertools import combinations

import sympy as sp
from sympy import Rational, factorial, log

from proofs_checks.square_loss import PAIR_WEIGHTS, cost, pair_gains
from proofs_checks.symbolic.certificates import at_most, equal, with_twin
from proofs_checks.symbolic.formulas import LARGE_FAN_IN, LARGE_NM, U, halved

d, S, root, size = sp.symbols("d S root size", positive=True)
j, k = sp.symbols("j k", nonnegative=True)
e, p, q = sp.symbols("e p q", real=True)


@with_twin(8, wrong=7)
def test_r_is_at_most_s_from_a_size(least):
    """K ≤ 4·(Nm)^d/d!, so ln 2K ≤ (d+1)·ln(Nm) once Nm ≥ 8."""
    nm, d_factorial = least + k, 1 + j
    ln_2K = log(8 / d_factorial) + d * log(nm)
    equal((d + 1) * log(nm) - ln_2K, log(nm / 8) + log(d_factorial))
    at_most(0, log(nm / 8) + log(d_factorial))


@with_twin(sp.S.Half, wrong=1)
def test_halved_rate_meets_the_printed_4_2_a(v):
    """R ≤ 2S whenever Nm > 1."""
    _, a, b = halved("logistic", v)
    equal(b / a, Rational(4, 3))
    at_most(2 * S / a, U**2 * S)


@with_twin(sp.S.Half, wrong=0)
def test_a_network_is_a_bias_plus_centred_nodes(centre):
    """A negative weight moves to the node's complement. The bias is half the sum of the weights."""
    for weight, node in ((size, p), (-size, 1 - p)):
        equal(weight * p, size * (node - centre) + weight / 2)


@with_twin(2, wrong=1)
def test_progress_of_the_bias(divisor):
    """p is the comparator's bias less the learner's, which moves by `size` times the error."""
    equal((p**2 - (p - size * e) ** 2) / (2 * size), e * p - size * e**2 / divisor)


@with_twin(Rational(3, 2), wrong=Rational(149, 100))
def test_centred_learner(multiple):
    """With root = √ln K, it loses at most 3/2·L + 3/2·U²·(root + √½)².

    The distance is U/η times the relative entropy, plus the squared gap of the biases over 2θ.
    """
    half = sp.Symbol("half", positive=True)  # stands for √½
    eta, theta = 4 * root / (3 * U * (root + half)), half / (3 * (root + half))
    # Hoeffding's lemma for the outputs ±½. Here p is y − y*, and q is y* − ŷ.
    progress = e * q - U / eta * (eta * e / 2) ** 2 / 2 - theta * e**2 / 2
    at_most(0, (2 * progress - e**2 + multiple * p**2).subs(e, p + q))
    first_distance = U / eta * root**2 + (U * half) ** 2 / 2 / (2 * theta)
    equal(2 * first_distance, multiple * U**2 * (root + half) ** 2)


def least_ln_nm(d, ln_factor):
    """If ln K ≤ d·ln(Nm) + ln_factor, the centred learner meets 4.2(b) from this ln(Nm) on."""
    return (2 * d + 1) * (1 + ln_factor / d)


@with_twin(0, wrong=Rational(1, 100))
def test_centred_learner_meets_the_printed_4_2_b_from_a_size(less):
    """(√ln K + √½)² ≤ (d+1)·ln(Nm), by way of a tangent to the square root."""

    def tangent(ln_K):
        return (1 + 1 / (2 * d)) * ln_K + (1 + 2 * d) / 2

    at_most(((root + 1) ** 2) / 2, tangent(root**2 / 2))  # here root is √(2·ln K)
    ln_nm = least_ln_nm(d, p) - less + k
    at_most(tangent(d * ln_nm + p), (d + 1) * ln_nm)


@with_twin(LARGE_NM, wrong=1280)
def test_that_size_for_small_fan_in(nm):
    for fan_in in map(sp.Integer, range(1, LARGE_FAN_IN)):
        at_most(least_ln_nm(fan_in, log(4 / factorial(fan_in))), log(nm))


@with_twin(LARGE_FAN_IN, wrong=LARGE_FAN_IN - 1)
def test_every_size_will_do_for_large_fan_in(least):
    """ln(d!/4) ≥ d, by induction on d."""
    equal(least_ln_nm(d, -d), 0)
    at_most(least, log(factorial(least) / 4))
    at_most(1, log(least + 1 + k))


@with_twin(1, wrong=Rational(99, 100))
def test_cost_of_a_gain(scale):
    """gain·y² ≤ 3/2·(y − f)² + cost(gain)·f², and so too for the norms of random variables."""
    gain = Rational(3, 2) * k / (1 + k)
    at_most(gain * p**2, Rational(3, 2) * (p - q) ** 2 + scale * cost(gain) * q**2)


@with_twin(1, wrong=0)
def test_loss_of_a_shrunken_mean(noisy):
    """The label, and `size` others, are independent, with the mean p and the variance k."""
    shrink, square, product = q, k + p**2, p**2
    mean_squared = (size * square + size * (size - 1) * product) / size**2
    loss = square - 2 * shrink * product + shrink**2 * mean_squared
    equal(loss, (1 + noisy * shrink**2 / size) * k + (1 - shrink) ** 2 * p**2)


x, y = sp.symbols("x y", positive=True)


@with_twin(1, wrong=2)
def test_expected_loss_of_the_pair_learner(scale):
    """It is E[own(x)·y²] + E[(2α + 2(β−α)·|x − x′|)·y·y′], with x and x′ uniform on [0, 1].

    Three sorted points have the density 6, and the query is each of them with chance 1/3.
    """
    end, middle, alpha, beta = sp.symbols("end middle alpha beta", real=True)
    A = sp.Matrix([[end, alpha, beta], [alpha, middle, alpha], [beta, alpha, end]])
    own = sum(A[i, i] * sp.binomial(2, i) * x**i * (1 - x) ** (2 - i) for i in range(3))
    third = {(0, 1): 1 - y, (0, 2): y - x, (1, 2): x}  # the room for it, given two at x < y
    kernel = sum(2 * A[ranks] * third[ranks] for ranks in combinations(range(3), 2))
    equal(kernel, 2 * alpha + 2 * (beta - alpha) * (y - x))
    # The next test puts mean²/2 − trend²/6 in place of E[|x − x′|·y·y′].
    mean, trend, rest = pair_gains(A)
    at_most(0, (rest - own).subs(middle, end + k))
    equal(mean, rest + 2 * alpha + scale * (beta - alpha))
    equal(trend, rest - 2 * (beta - alpha) / 6)


@with_twin(6, wrong=5)
def test_distance_kernel_is_below_its_linear_part(divisor):
    """For x < y, |x − y| = ½ − 2·∫ side(x)·side(y), where side is ½ below a cut and −½ above it.

    So E[|x − x′|·y·y′] is mean²/2 less twice the mean over the cuts of E[side·y]². By Jensen that
    mean is at least E[(½ − x)·y]², which is trend²/12.
    """
    equal(sp.S.Half - 2 * (x - (y - x) + (1 - y)) / 4, y - x)
    mean_side = (1 - x) / 2 - x / 2
    equal(2 * sp.integrate(mean_side**2, (x, 0, 1)), Rational(1, divisor))
    node = sp.integrate(mean_side, (x, 0, y)) ** 2 / sp.integrate(mean_side**2, (x, 0, 1))
    equal(node, 3 * (y * (1 - y)) ** 2)


@with_twin(1, wrong=2)
def test_pair_weights_meet_the_premises(scale):
    errors = sp.eye(3) - scale * sp.Matrix(3, 3, [Rational(str(w)) for w in PAIR_WEIGHTS.entries()])
    A = errors.T * errors
    equal(sum(abs(entry) for entry in A - A[::-1, ::-1]), 0)
    at_most(A[0, 0], A[1, 1])
    at_most(A[0, 1], A[0, 2])
    for gain in pair_gains(A):
        at_most(0, gain)
        at_most(gain, Rational(5, 4))
