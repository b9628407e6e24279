"""Blocks as users see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from operator import mul

from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import InputError
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.paper.polyhedra import Polyhedron
from exactdepth2.rationals import Number, fraction, sequence, text


@dataclass(frozen=True, repr=False)
class Region:
    """The hidden nodes on the projection `inputs` whose outputs so far spell `label`."""

    inputs: tuple[int, ...]
    label: str
    volume: Fraction
    _patterns: Sequence[Pattern] = field(compare=False, kw_only=True)
    _box: int | None = field(compare=False, kw_only=True)
    """C, or None for an input of a single neuron."""

    @cached_property
    def vertices(self) -> list[tuple[Fraction, ...]]:
        """The corners (c₀, …, c_d) of its polyhedron, in order. A neuron's input has none."""
        if self._box is None:
            return []
        end = self._box + Fraction(1, 2)
        polyhedron = Polyhedron.box([(-end, end)] * (len(self.inputs) + 1))
        for point, output in self._outputs.items():
            polyhedron = dict(polyhedron.parts(point))[output]
        return sorted(tuple(Fraction(p, q) for p in c) for q, *c in polyhedron.vertices)

    def holds(self, weights: Iterable[Number]) -> bool:
        """Whether the node with weights (c₀, …, c_d) has this label, in the box or outside."""
        given = sequence(weights, "the weights")
        bias, *c = (w if type(w) is int else fraction(w) for w in given or [0])
        if len(c) != len(self.inputs):
            raise InputError(f"give {len(self.inputs) + 1} weights: the bias, then one an input")
        return all(
            (2 * (bias + sum(map(mul, c, point))) >= 1) == output
            for point, output in self._outputs.items()
        )

    @cached_property
    def _outputs(self) -> dict[tuple[int, ...], int]:
        points = (tuple([int(x[i]) for i in self.inputs]) for x in self._patterns)
        return dict(zip(points, map(int, self.label), strict=False))

    def __repr__(self) -> str:
        """Python's own would refuse a volume of over 4,300 digits."""
        volume = f"Fraction({text(self.volume.numerator)}, {text(self.volume.denominator)})"
        names = [name for name in self.__dataclass_fields__ if name[0] != "_"]
        shown = (f"{n}={volume if n == 'volume' else repr(getattr(self, n))}" for n in names)
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Block(Region):
    """A block of a depth-two learner, or with volume 1 an input of a single neuron.

    `inputs` is its projection. Character i of `label` is its output on the i-th pattern whose
    splits were kept. `plus` and `minus` are its total weights: Figure 3's w±(B)·vol(B).
    With a prior, `volume` is what the prior gave.
    """

    plus: Enclosure
    minus: Enclosure
