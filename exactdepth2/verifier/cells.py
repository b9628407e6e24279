"""What the lemmas need of integer points, decided on the paper's own polyhedra."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from exactdepth2.errors import LimitError
from exactdepth2.paper.algorithm import Block, Pattern
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.paper.networks import Gate
from exactdepth2.paper.polyhedra import Polyhedron
from exactdepth2.paper.theorems import Parameters
from exactdepth2.verifier.effort import tracked
from exactdepth2.verifier.statements import require


def all_outputs(
    p: Parameters, patterns: Sequence[Pattern], vectors: Sequence[Sequence[tuple[int, ...]]]
) -> set[bytes]:
    """Every hidden node's outputs on the patterns, once each cell is shown to have its vector.

    The cells are cones from one apex, so any box around the apex meets them all.
    """
    outputs: set[bytes] = set()
    box, C = Polyhedron.box([(-1, 1)] * (p.d + 1)), paper_box(p.d, p.P)
    projections = list(combinations(range(p.N), p.d))
    for inputs, own in zip(projections, tracked(vectors, "projections"), strict=True):
        place = f"on the inputs {list(inputs)}"
        # A vector that is too large would not disprove the lemma, so none may be listed.
        require(all(abs(entry) <= C for c in own for entry in c), f"a weight {place} is too large")
        cells = [(b"", box)]
        for x in tracked(patterns, f"patterns {place}"):
            y = [x[i] for i in inputs]
            cells = [(old + bytes([h]), part) for old, B in cells for h, part in B.parts(y)]
            require(len(cells) <= len(own), f"there are more cells than vectors {place}")
        labels = {bytes(map(Gate(inputs, c).__call__, patterns)) for c in own}
        is_each = len(own) == len(cells) and labels == {label for label, _ in cells}
        require(is_each, f"the cells {place} do not have one integer vector each")
        outputs |= labels
    return outputs


class TinyBlocks:
    """Proves that a block under Lemma 3.4's volume has no integer point, as the report assumes."""

    def __init__(self, p: Parameters) -> None:
        self._box = Polyhedron.box([(-p.C - Fraction(1, 4), p.C + Fraction(1, 4))] * (p.d + 1))
        self._without: set[Polyhedron] = set()

    def has_integer_point(self, B: Block, patterns: Sequence[Pattern]) -> bool:
        """An integer point has c₀ + Σcᵢxᵢ ≥ 1 or ≤ 0, so cut there, and see that nothing is left.

        What is left would have room in B for a cube of Lemma 3.4's volume, so nothing ever is.
        """
        if B.polyhedron in self._without:
            return False
        rest = self._box
        for x, h in zip(patterns, B.outputs, strict=True):
            parts = dict(rest.parts([x[i] for i in B.projection], level=h))
            if h not in parts:
                self._without.add(B.polyhedron)
                return False
            rest = parts[h]
        raise LimitError("a block under Lemma 3.4's volume may have an integer point")
