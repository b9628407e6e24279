"""Comparators with smooth hidden nodes, and the threshold networks that stand for them.

On a table, a node's sum s takes finitely many values s₁ < … < s_k. If φ never falls, then there

    φ(s) = φ(s₁)·[s ≥ s₁] + Σ (φ(sⱼ) − φ(sⱼ₋₁))·[s ≥ sⱼ].

Each bracket is a threshold node on the same inputs. If φ lies in [0, 1], the coefficients are not
negative and sum to at most 1, so the network's norm does not grow.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise
from math import gcd, lcm
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from exactdepth2.enclosure import Enclosure, enclose
from exactdepth2.errors import InputError, LimitError, located, shown
from exactdepth2.learn.networks import network_from_json
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.networks import Gate, Network
from exactdepth2.paper.reals import Rational, Real, Undecided, exp, sign, total
from exactdepth2.paper.transfers import TransferFunction
from exactdepth2.precision import ONE, ZERO, decide
from exactdepth2.rationals import brief, rational, sequence

_Corners: TypeAlias = Sequence[tuple[fmpq, fmpq]]
_HALF = fmpq(1, 2)
_MOST_PLACES = 6_000
"""To which a logistic node's outputs are rounded."""


class _Sum(NamedTuple):
    """The number `exact` + Σ c·logistic(−s), over the entries s: c of `tails`, with each s > 0.

    It is rational only if every c is 0. For it is a rational function of some e^(1/n), which is
    transcendental, and the largest s with c ≠ 0 gives that function poles of its own.
    """

    exact: fmpq
    tails: Mapping[fmpq, fmpq]

    def minus(self, level: Rational) -> Real:
        """Subtracting before the tails are added keeps the sign of a tiny difference."""
        tails = (c * _tail(s) for s, c in self.tails.items() if c)
        return self.exact - level + total(tails)

    def rounded(self, places: int) -> fmpq:
        return sum((c * _rounded_tail(s, places) for s, c in self.tails.items() if c), self.exact)

    def keeps_its_side(self, places: int, delta: Rational) -> bool:
        """Of 1 and of 1 ± δ, when it is rounded."""
        levels, z = (1 - delta, ONE, 1 + delta), self.rounded(places)
        return decide(lambda _: all(sign(self.minus(at)) == sign(z - at) for at in levels), places)


class _SmoothNode(NamedTuple):
    gate: Gate
    """Its weights are the node's, times `denominator`."""
    denominator: int
    corners: _Corners | None
    """None for the logistic function."""
    u: fmpq

    def height(self, x: Pattern) -> fmpq:
        """s, times `denominator`."""
        bias, *slopes = self.gate.weights
        return sum((c * x[i] for c, i in zip(slopes, self.gate.inputs, strict=True)), fmpq(bias))

    def output(self, height: fmpq) -> _Sum:
        s = height / self.denominator
        if self.corners:
            return _Sum(_interpolated(self.corners, s), {})
        if s == 0:
            return _Sum(_HALF, {})
        return _Sum(ONE, {s: -ONE}) if s > 0 else _Sum(ZERO, {-s: ONE})

    def steps(self, patterns: Sequence[Pattern], places: int) -> Iterator[tuple[Gate, fmpq]]:
        """The threshold nodes that stand for it."""
        heights, reached = sorted(set(map(self.height, patterns))), ZERO
        # In this unit the slopes are integers, and the heights are whole numbers apart.
        bias, *slopes = self.gate.weights
        unit = fmpq(gcd(*slopes) or 1)
        unit /= lcm(*(int(((height - bias) / unit).q) for height in heights))
        for height in heights:
            output = self.output(height).rounded(places)
            if step := self.u * (output - reached):
                weights = 1 - (height - bias) / unit, *(c / unit for c in slopes)
                yield Gate(self.gate.inputs, tuple(int(c.p) for c in weights)), step
            reached = output


class Comparator(NamedTuple):
    """A network that was given, on one table."""

    network: Network
    """The threshold network that stands for it. Its norm is no larger."""
    nearness: fmpq
    """On no pattern are their sums z* further apart than this. It is 0 without logistic nodes.

    Where the given sum is rational they are equal. For Winnow they are also on the same side of 1
    and of 1 ± δ, so the two networks have the same mistakes and the same weak separation.
    """
    transfer: TransferFunction
    trials: Sequence[tuple[Rational, _Sum]]

    def loss(self, start: int, stop: int, digits: int) -> Enclosure:
        """The given network's own, on `examples[start:stop]`. Use it if `nearness` is not 0."""

        def ask(_: object) -> Enclosure:
            losses = (self.transfer.L(y, z.minus(0)) for y, z in self.trials[start:stop])
            return enclose(total(losses), digits)

        return decide(ask, digits)


def read_comparator(
    document: object, settings: Settings, examples: Sequence[tuple[Pattern, Rational]]
) -> Comparator:
    """Read a network in the stored form, whose nodes may have an `activation`."""
    plain, smooth = _read(document, settings)
    transfer, patterns = settings.rule.transfer, list(dict.fromkeys(x for x, _ in examples))

    def stand_in(places: int) -> Network:
        return plain + [step for node in smooth for step in node.steps(patterns, places)]

    rounded_norm = sum((abs(node.u) for node in smooth if node.corners is None), ZERO)
    if not rounded_norm:
        return Comparator(stand_in(0), ZERO, transfer, [])
    sums = {x: _weighted_sum(plain, smooth, x) for x in patterns}
    # The table and the JSON, with their different places, get the same stand-in.
    places, delta = max(settings.digits, 30) + 10, settings.rule.delta
    more = len(str(rounded_norm.ceil()))
    while places + more <= _MOST_PLACES:
        if delta is None:
            trials = [(y, sums[x]) for x, y in examples]
        elif all(z.keeps_its_side(places + more, delta) for z in sums.values()):
            trials = [(y, _Sum(sums[x].rounded(places + more), {})) for x, y in examples]
        else:
            places *= 2
            continue
        return Comparator(stand_in(places + more), ONE / 10**places, transfer, trials)
    raise LimitError(
        f"the logistic nodes' outputs would need over {_MOST_PLACES:,} places; "
        "use smaller weights, or a threshold node in place of a very steep one"
    )


def _weighted_sum(plain: Network, smooth: Sequence[_SmoothNode], x: Pattern) -> _Sum:
    exact = sum((u * gate(x) for gate, u in plain), ZERO)
    tails: defaultdict[fmpq, fmpq] = defaultdict(fmpq)
    for node in smooth:
        output = node.output(node.height(x))
        exact += node.u * output.exact
        for s, c in output.tails.items():
            tails[s] += node.u * c
    return _Sum(exact, tails)


def _tail(s: fmpq) -> Real:
    return exp(-s) / (1 + exp(-s))


def _rounded_tail(s: fmpq, places: int) -> fmpq:
    """Rounded up. So the outputs never fall, and stay symmetric and strictly between 0 and 1."""
    scale = fmpq(10) ** places
    if s > 3 * places:
        return 1 / scale
    if s < 1 / scale:
        return _HALF

    def ask(_: object) -> fmpq:
        units = arb(_tail(s) * scale).ceil().unique_fmpz()
        if units is None:
            raise Undecided
        return units / scale

    return decide(ask, places)


def _interpolated(corners: _Corners, s: fmpq) -> fmpq:
    for (left, low), (right, high) in pairwise(corners):
        if left <= s <= right:
            return low + (high - low) * (s - left) / (right - left)
    return corners[0][1] if s < corners[0][0] else corners[-1][1]


def _read(document: Any, settings: Settings) -> tuple[Network, list[_SmoothNode]]:
    """With its weights made whole, a smooth node is read and checked as any other is."""
    if _looks_smooth(document):
        raise InputError('an "activation" belongs in each hidden node, not beside "nodes"')
    if settings.neuron or not (isinstance(document, Mapping) and "nodes" in document):
        return network_from_json(document, settings), []
    nodes, shapes = sequence(document["nodes"], '"nodes"'), {}
    for i, node in enumerate(nodes):
        if isinstance(node, Mapping) and "activation" in node:
            with located(f"node {i + 1}"):
                given = sequence(node.get("weights"), '"weights"')  # type: ignore[arg-type]
                weights = [rational(c, "a weight") for c in given]
                denominator = lcm(*(int(c.q) for c in weights))
                shapes[i] = denominator, _corners(node["activation"])
            nodes[i] = {key: node[key] for key in node if key != "activation"}
            nodes[i]["weights"] = [int((c * denominator).p) for c in weights]
        elif _looks_smooth(node) or (isinstance(node, Mapping) and "transfer" in node):
            raise InputError(f'node {i + 1}: spell its key "activation", in small letters')
    plain, smooth = [], []
    for i, (gate, u) in enumerate(network_from_json({**document, "nodes": nodes}, settings)):
        if i in shapes and isinstance(gate, Gate):
            smooth.append(_SmoothNode(gate, *shapes[i], u))
        else:
            plain.append((gate, u))
    return plain, smooth


def _looks_smooth(part: object) -> bool:
    """Unknown keys are ignored, so a misspelt one would silently make threshold nodes."""
    keys = [str(key).lower() for key in part] if isinstance(part, Mapping) else []
    return bool(get_close_matches("activation", [key[:10] for key in keys], cutoff=0.8))


def _corners(activation: Any) -> _Corners | None:
    if isinstance(activation, str) and activation.lower() in ("logistic", "ramp"):
        return [(ZERO, ZERO), (ONE, ONE)] if activation.lower() == "ramp" else None
    try:
        pairs = [sequence(pair, "") for pair in sequence(activation, "")]
    except InputError:
        pairs = []
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise InputError(
            'an activation is "logistic", "ramp" or a list of corners [s, value], '
            f"not {shown(activation)}"
        )
    corners = [(rational(s, "a corner"), rational(value, "a corner")) for s, value in pairs]
    for s, value in corners:
        if not 0 <= value <= 1:
            raise InputError(f"the activation leaves [0, 1]: it is {brief(value)} at {brief(s)}")
    for (left, low), (right, high) in pairwise(corners):
        if left >= right:
            raise InputError(f"the corners' s must rise, but {brief(right)} follows {brief(left)}")
        if low > high:
            raise InputError(
                f"the activation falls, from {brief(low)} at {brief(left)} "
                f"to {brief(high)} at {brief(right)}; it must never fall"
            )
    return corners
