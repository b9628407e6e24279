"""A user's prior: a measure of a block, which takes the place of its volume."""

from collections.abc import Callable, Iterable, Sequence

from exactdepth2.errors import InputError, located, shown
from exactdepth2.geometry.polyhedra import FastPolyhedron
from exactdepth2.learn.blocks import Region
from exactdepth2.learn.examples import Example
from exactdepth2.learn.guarded import bare
from exactdepth2.learn.settings import Settings
from exactdepth2.paper import figure3
from exactdepth2.paper.algorithm import Pattern, WeightedBlock
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.reals import is_rational
from exactdepth2.precision import on_balls
from exactdepth2.rationals import fraction


def boxes(s: Settings) -> list[WeightedBlock]:
    return _measured(s, figure3.boxes(s.N, s.d, s.C, FastPolyhedron), [])


def split(
    s: Settings, blocks: Iterable[WeightedBlock], patterns: Sequence[Pattern]
) -> list[WeightedBlock]:
    """Figure 3's split by the last of `patterns`. The blocks have outputs on the others."""
    result = []
    for B in blocks:
        parts = figure3.split([B], patterns[-1])
        result += _measured(s, parts, patterns) if parts[1:] else [parts[0]._replace(vol=B.vol)]
    return result


def has_block(s: Settings, examples: Iterable[Example]) -> Callable[[Gate], bool] | None:
    """Tells whether a node's block is there at the end. None without a prior, as all then are."""
    if s.prior is None:
        return None
    patterns: list[Pattern] = []
    with on_balls():
        blocks = boxes(s)
        for x, _ in examples:
            patterns.append(x)
            blocks = split(s, blocks, tuple(patterns))
    present = {(B.projection, B.outputs) for B in blocks}
    return lambda node: (node.inputs, tuple([node(x) for x in patterns])) in present


def _measured(
    s: Settings, blocks: Iterable[WeightedBlock], patterns: Sequence[Pattern]
) -> list[WeightedBlock]:
    """A block of measure 0 holds no node, and is left out."""
    assert s.prior is not None
    measured = []
    for B in blocks:
        label = "".join(map(str, B.outputs))
        region = Region(B.projection, label, fraction(B.vol), _patterns=patterns, _box=s.C)
        with located(f"the prior of the block {shown(label)} on the inputs {B.projection}"):
            if not is_rational(measure := bare(s.prior(region))) or measure < 0:
                raise InputError(f"it must be a rational that is not negative, not {measure}")
        if measure:
            measured.append(B._replace(vol=measure))
    if not measured:
        raise InputError(
            "the prior is 0 on every box, or on both parts of a block on which it was not"
        )
    return measured
