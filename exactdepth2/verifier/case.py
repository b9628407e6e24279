"""What a certificate of `check` is about: settings, a table, and the witnesses, not yet checked."""

from collections.abc import Sequence
from itertools import chain, pairwise
from math import comb
from typing import Any, NamedTuple

from exactdepth2.claims.duality import Proof
from exactdepth2.claims.judge import Evidence, IntegerWeights
from exactdepth2.errors import InputError
from exactdepth2.paper import constants
from exactdepth2.paper.algorithm import Constants, Pattern, Rule
from exactdepth2.paper.networks import Gate, Network, Wire, norm
from exactdepth2.paper.reals import Rational
from exactdepth2.paper.theorems import Parameters
from exactdepth2.paper.transfers import IDENTITY, LOGISTIC, TANH, THRESHOLD, TRANSFERS
from exactdepth2.verifier import reading
from exactdepth2.verifier.reading import field, fields, integer, items, places, rational
from exactdepth2.verifier.statements import compare, require


class Case(NamedTuple):
    p: Parameters
    constants: Constants | None
    examples: Sequence[tuple[Pattern, Rational]]
    evidence: Evidence
    places: int
    report: Any


def read_case(certificate: Any) -> Case:
    keys = "format", "version", "xs", "ys", "report", "witnesses"
    _, _, xs, ys, report, witnesses = fields(certificate, *keys)
    p, ab = _settings(field(report, "settings"), places(report))
    if len(items(xs, "xs")) * (p.N + 1) > reading.MOST_ENTRIES:
        raise InputError(f"the table is past the limit of {reading.MOST_ENTRIES:,} entries")
    patterns = [_pattern(x, trial, p) for trial, x in enumerate(xs, 1)]
    labels = [rational(y, "a label") for y in items(ys, "ys", len(patterns))]
    require(patterns, "the table is empty")
    comparator = read_network(field(report, "comparator"), p)
    evidence = _evidence(witnesses, comparator, p, len(set(patterns)))
    weights = (u for _, u in comparator + evidence.witness)
    reading.require_addable(chain(*patterns, labels, weights, evidence.proof.dual))
    _require_in_range(p.rule, labels, max(p.U, norm(comparator)))
    return Case(p, ab, list(zip(patterns, labels, strict=True)), evidence, places(report), report)


def _require_in_range(rule: Rule, labels: Sequence[Rational], largest_norm: Rational) -> None:
    """A decimal's exponent has at most 18 digits, and no precision gives it more."""
    if rule.has_rational_weights:
        return
    largest_error = max(map(abs, labels)) + (rule.U if rule.transfer is IDENTITY else 2)
    largest_sum = largest_norm if rule.transfer in (LOGISTIC, TANH) else 0
    if rule.rate * largest_error * len(labels) + largest_sum > 10**17:
        raise InputError("a weight, the rate or a label may lead to a number past exp(1e17)")


def _pattern(stated: Any, trial: int, p: Parameters) -> Pattern:
    number = rational if p.neuron else integer
    x: Pattern = tuple(number(entry, "an input") for entry in items(stated, "a pattern", p.N))
    if p.neuron:
        fits = all(entry in (0, 1) if p.rule.delta else 0 <= entry <= 1 for entry in x)
    else:
        fits = all(abs(entry) <= p.P for entry in x)
    require(fits, f"the pattern of trial {trial} is outside the range of the inputs")
    return x


def rule_of(settings: Any, rate: Rational = None) -> Rule:
    """At `rate`, or else at the profile's."""
    transfer, U = TRANSFERS.get(field(settings, "transfer", str)), _positive(settings, "U")
    if transfer is None or field(settings, "profile") not in ("corrected", "printed"):
        raise InputError("its transfer or its profile is not a built-in one")
    is_printed, neuron = settings["profile"] == "printed", settings["model"] == "neuron"
    if transfer is THRESHOLD:
        delta, monotone = _positive(settings, "delta"), field(settings, "monotone", bool)
        require(delta <= 1 and (rate is None or rate > 1), "Winnow needs δ ≤ 1 and α > 1")
        return constants.winnow(is_printed, monotone, U, delta, rate)
    require(transfer in (LOGISTIC, IDENTITY) or not is_printed, "the paper prints no such rule")
    return constants.exponentiated_gradient(transfer, neuron, is_printed, U, rate)


def _positive(settings: Any, name: str) -> Rational:
    number = rational(field(settings, name), name)
    require(number > 0, f"{name} must be positive")
    return number


def _settings(stated: Any, digits: int) -> tuple[Parameters, Constants | None]:
    neuron, N, d, P, C = field(stated, "model") == "neuron", field(stated, "N", int), 1, 1, 0
    if not neuron:
        d = field(stated, "d", int)
        P, C = (integer(field(stated, name), name) for name in "PC")
    if d > reading.MOST_FAN_IN:
        raise InputError(f"d is past the limit of {reading.MOST_FAN_IN}")
    require(1 <= d <= N and P >= 1 and C >= 0, "the settings need 1 ≤ d ≤ N, P ≥ 1 and C ≥ 0")
    rule = rule_of(stated, _positive(stated, "rate"))
    ab = rule.constants
    if field(stated, "a") is not None:
        ab = Constants(_positive(stated, "a"), _positive(stated, "b"))
    found = {
        "model": "neuron" if neuron else "depth2",
        "transfer": rule.transfer.name,
        "profile": stated["profile"],
        "monotone": rule.is_monotone,
        "N": N,
        **(dict.fromkeys("dPC") if neuron else {"d": d, "P": str(P), "C": str(C)}),
        "U": str(rule.U),
        "delta": rule.delta and str(rule.delta),
        "rate": str(rule.rate),
        "a": ab and str(ab.a),
        "b": ab and str(ab.b),
        "digits": digits,
    }
    if "scale" in stated:
        found["scale"] = str(rational(stated["scale"], "scale"))
    compare(stated, found, "report.settings")
    return Parameters(rule, stated["profile"], neuron, N, d, P, C), ab


def read_network(stated: Any, p: Parameters) -> Network:
    kind, version, parts = fields(stated, "format", "version", "weights" if p.neuron else "nodes")
    compare([kind, version], ["exactdepth2.network", 1], "a network's format and version")
    if p.neuron:
        weights = (rational(u, "a weight") for u in items(parts, "a neuron's weights", p.N))
        return [(Wire(i), u) for i, u in enumerate(weights) if u]
    network: Network = []
    for node in items(parts, "nodes"):
        inputs, c, u = fields(node, "inputs", "weights", "output")
        gate = Gate(_integers(inputs, "a node's inputs", p.d), _integers(c, "its weights", p.d + 1))
        is_projection = all(i < j for i, j in pairwise((-1, *gate.inputs, p.N)))
        require(is_projection, "a node's inputs must ascend, from 0 to at most N − 1")
        network.append((gate, rational(u, "a node's output weight")))
    return network


def _integers(stated: Any, name: str, length: int) -> tuple[int, ...]:
    return tuple([integer(entry, f"each of {name}") for entry in items(stated, name, length)])


def _pair(stated: Any) -> tuple[int, int]:
    pattern, price = _integers(stated, "a pattern and its price", 2)
    return pattern, price


def _evidence(stated: Any, comparator: Network, p: Parameters, patterns: int) -> Evidence:
    network, lower, dual, conflicts, cells = fields(
        stated, "network", "lower", "dual", "conflicts", "cells"
    )
    proof = Proof(
        [rational(entry, "dual") for entry in items(dual, "dual", patterns)],
        [
            dict(map(_pair, items(each, "a conflict")))
            for each in items(conflicts, "conflicts", None if p.rule.delta else 0)
        ],
    )
    vectors = [
        [_integers(c, "a cell's weights", p.d + 1) for c in items(own, "a projection's cells")]
        for own in items(cells, "cells", 0 if p.neuron else comb(p.N, p.d))
    ]
    weights = None if p.neuron else IntegerWeights(sum(map(len, vectors)), vectors)
    return Evidence(comparator, read_network(network, p), rational(lower, "lower"), weights, proof)
