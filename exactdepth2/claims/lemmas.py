"""The claims about geometry: Lemmas 3.3, 3.4 and 3.5, and that the volumes fill the box."""

from collections.abc import Iterable, Sequence
from math import comb
from typing import NamedTuple

from flint import fmpq

from exactdepth2.claims.functions import Functions
from exactdepth2.claims.verdicts import Tally
from exactdepth2.geometry.arrangement import Arrangement, Cell, paper_box
from exactdepth2.geometry.cones import dot
from exactdepth2.geometry.lattice import integer_point
from exactdepth2.geometry.weights import outputs_match
from exactdepth2.learning.projection import Projection
from exactdepth2.learning.settings import Settings


class Census(NamedTuple):
    """One projection's blocks after one cut."""

    blocks: int
    volume: fmpq
    """The sum of their volumes."""
    smallest: fmpq
    """The least volume that any block has had."""
    smallest_bound: fmpq
    """The same, leaving out blocks that are under Lemma 3.4's bound and hold no integer point."""


def least_volume(settings: Settings) -> fmpq:
    """Lemma 3.4's ((d+1)·P)^−(d+1)."""
    return fmpq(1, ((settings.d + 1) * settings.P) ** (settings.d + 1))


def take_census(projection: Projection, bound: fmpq) -> list[Census]:
    arrangement = projection.arrangement
    blocks, volume = 1, arrangement.box.volume
    smallest = smallest_bound = volume
    result = []
    for t, cut in enumerate(arrangement.history, 1):
        blocks += len(cut.splits)
        for parent, silent, firing in cut.splits:
            volume += silent.volume + firing.volume - parent.volume
            for cell in (silent, firing):
                if cell.volume < smallest_bound:
                    smallest = min(smallest, cell.volume)
                    if cell.volume >= bound or _holds_integer_point(arrangement, cell, t):
                        smallest_bound = cell.volume
        result.append(Census(blocks, volume, smallest, smallest_bound))
    return result


def _holds_integer_point(arrangement: Arrangement, cell: Cell, cuts: int) -> bool:
    points = list(dict.fromkeys(cut.point for cut in arrangement.history[:cuts]))
    inside = cell.interior()
    label = sum((dot(inside, (1, *point)) > 0) << i for i, point in enumerate(points))
    return integer_point(points, label, arrangement.C) is not None


def volumes_fill_the_box(by_trial: dict[int, Sequence[Census]], settings: Settings) -> Tally:
    """In each projection the blocks' volumes, measured one by one, sum to (2C+1)^(d+1)."""
    tally, box = Tally("="), fmpq(settings.box_volume)
    for trial, projections in by_trial.items():
        tally.observe(trial, next((p.volume for p in projections if p.volume != box), box), box)
    return tally


def lemma_3_3(functions: Iterable[Functions], trials: int, settings: Settings) -> Tally:
    """Every threshold function of the patterns has integer weights of size at most (8Pd)^(3d).

    Each cell gets a vector, tested on every pattern. It serves for the earlier trials too.
    """
    tally, largest = Tally("≤"), 0
    for _, points, weights in functions:
        if not outputs_match(list(points), weights):
            raise AssertionError("a cell was given weights that are not in it")
        largest = max(
            largest, *(max(map(abs, column)) for column in zip(*weights.values(), strict=True))
        )
    tally.observe(trials, fmpq(largest), fmpq(paper_box(settings.d, settings.P)))
    return tally


def lemma_3_4(by_trial: dict[int, Sequence[Census]], settings: Settings) -> Tally:
    """A block that holds an integer point has volume at least ((d+1)·P)^−(d+1)."""
    tally, bound = Tally("≥"), least_volume(settings)
    for trial, projections in by_trial.items():
        tally.observe(trial, min(p.smallest_bound for p in projections), bound)
    return tally


def lemma_3_5(by_trial: dict[int, Sequence[Census]], settings: Settings) -> Tally:
    """t hyperplanes cut the (d+1)-dimensional box into at most Σ_{i≤d+1} C(t, i) blocks."""
    tally = Tally("≤")
    for t, (trial, projections) in enumerate(by_trial.items(), 1):
        most = fmpq(sum(comb(t, i) for i in range(settings.d + 2)))
        tally.observe(trial, fmpq(max(p.blocks for p in projections)), most)
    return tally
