"""Runs of `paper/` alone, on its own intervals and polyhedra: what the engine is held to."""

from collections import Counter
from fractions import Fraction

from exactdepth2.paper import constants, figure2, figure3, inequalities, networks
from exactdepth2.paper.algorithm import Algorithm
from exactdepth2.paper.inequalities import Row
from exactdepth2.paper.intervals import Interval
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.networks import Gate, Wire
from exactdepth2.paper.transfers import TRANSFERS


def rule_of(options):
    U, printed = Fraction(options.get("norm", 4)), options.get("profile") == "printed"
    rate, transfer = Fraction(options.get("rate", 0)) or None, TRANSFERS[options["transfer"]]
    if transfer.name == "threshold":
        delta = Fraction(options.get("delta", 1))
        return constants.winnow(printed, options.get("monotone", False), U, delta, rate)
    return constants.exponentiated_gradient(transfer, options.get("neuron"), printed, U, rate)


def learner_of(N, options):
    if options.get("neuron"):
        return Algorithm(rule_of(options), figure2.inputs(N), figure2.receive)
    d, C = int(options["fan_in"]), options.get("box")
    C = paper_box(d, int(options["range"])) if C is None else int(C)
    return Algorithm(rule_of(options), figure3.boxes(N, d, C), figure3.split)


def examples_of(xs, ys):
    return [(tuple(map(Fraction, x)), Fraction(y)) for x, y in zip(xs, ys, strict=True)]


def agrees(enclosure, real):
    """Whether the engine's enclosure meets the paper's, which must be far narrower."""
    if not isinstance(real, Interval):
        return real in enclosure
    lower, upper = Fraction(real.lower), Fraction(real.upper)
    assert (upper - lower) * 10**33 < 1
    return lower <= enclosure.upper and enclosure.lower <= upper


def rows_of(xs, ys, comparator, options):
    """Each trial's row, with the blocks after it. Every D and f is summed over all blocks."""
    learner, neuron = learner_of(len(xs[0]), options), options.get("neuron")
    rule, examples = learner.rule, examples_of(xs, ys)
    if neuron:
        network = [(Wire(i), Fraction(u)) for i, u in enumerate(comparator["weights"])]
    else:
        nodes = comparator["nodes"]
        network = [(Gate(n["inputs"], n["weights"]), Fraction(n["output"])) for n in nodes]
    d = options.get("fan_in")
    u = networks.expansion(network, rule, Wire(0) if neuron else Gate((*range(d),), (0,) * (d + 1)))
    first, trials, kept = learner.blocks, [], []
    for x, y in examples:
        before, trial = learner.blocks, learner.trial(x, y)
        kept += [x] * trial.is_kept
        trials.append((trial, before, trial.split if trial.is_kept else before, learner.blocks))

    def holder(node, blocks):
        if neuron:
            return blocks[node.input]
        label = tuple(map(node, kept[: len(blocks[0].outputs)]))
        (found,) = [B for B in blocks if (B.projection, B.outputs) == (node.inputs, label)]
        return found

    def terms(blocks, finer):
        parts, found = Counter(), {}
        for (node, sign), part in u.items():
            B, fine = holder(node, blocks), holder(node, finer)
            parts[key := (fine.projection, fine.outputs, sign)] += part
            found[key] = (B.w_minus if sign else B.w_plus), fine.vol
        return [(parts[key], *found[key]) for key in parts]

    def D(blocks, finer=None):
        if rule.is_normalised:
            return inequalities.D(terms(blocks, finer or blocks))
        weight_sum = sum((B.w_plus + B.w_minus) * B.vol for B in blocks)
        return inequalities.D_unnormalised(terms(blocks, finer or blocks), weight_sum)

    def f(blocks):
        return inequalities.f(terms(blocks, blocks))

    ours = theirs = 0
    for t, ((x, y), (trial, before, split, after)) in enumerate(zip(examples, trials, strict=True)):
        losses = [rule.transfer.L(y, z) for z in (trial.z, networks.weighted_sum(network, x))]
        ours, theirs = ours + losses[0], theirs + losses[1]
        potentials = [*map(D, (first, before, split, after)), *map(f, (first, before, after))]
        potentials += [D(blocks, learner.blocks) for blocks in (first, before, after)]
        yield Row(t + 1, y, trial.y_hat, *losses, ours, theirs, *potentials), after
