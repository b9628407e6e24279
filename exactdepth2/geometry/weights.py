"""Lemma 3.3 (Maass and Turán): small integer weights for every cell.

A vector c = (c₀, …, c_d) fires on x when c₀ + Σcᵢxᵢ ≥ ½. Bit i of a label is the output on the i-th
distinct point.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import isqrt
from operator import itemgetter

from flint import fmpz_mat

from exactdepth2.geometry.arrangement import Arrangement, input_range
from exactdepth2.geometry.cells import labelled_in_order
from exactdepth2.geometry.counting import cell_count
from exactdepth2.geometry.lattice import integer_point, size, smallest_weights
from exactdepth2.geometry.vectors import Vector, primitive
from exactdepth2.memory import require_room_for_numpy
from exactdepth2.paper.lemmas import paper_box
from exactdepth2.progress import track


def cramer_bound(d: int, P: int) -> int:
    """⌊(d+1)^((d+1)/2)·P^d⌋: every cell has integer weights this small. It is below Lemma 3.3's C.

    Proof. Add points from 0, e₁, …, e_d until the points span, and take a part of the cell. The v
    with ±(1, x)·v ≥ 1 for each x, signed by its label, then form a polyhedron with a corner, where
    d+1 of these are equations Av = ±1. By Cramer's rule |det A|·v is an integer vector with the
    same signs. Its entries are determinants with a column of ±1 and d columns within ±P, which
    Hadamard's inequality bounds as stated.

    >>> cramer_bound(2, 10), paper_box(2, 10)
    (519, 16777216000000)
    """
    return isqrt((d + 1) ** (d + 1) * P ** (2 * d))


def integer_weights(arrangement: Arrangement, *, tight: bool = False) -> dict[int, Vector]:
    """For each cell's label, an integer vector with that label. If C = 0, each has c₀ ≤ 0.

    With P the least range of the points, every |cᵢ| is at most Lemma 3.3's C, or if `tight` at most
    `cramer_bound`, which may take longer.

    Proof. An integer direction v from the apex into a cell has (1, x)·v ≥ 1 where the cell fires
    and ≤ −1 elsewhere, so v itself has the cell's label. If the points span, the cell is generated
    by its extreme rays, and any sum of its rays that includes those is such a v. An extreme ray is
    normal to d of the (1, x), so its entries divide d×d minors, which are at most d^(d/2)·P^d:
    leaving out the rays past `cramer_bound` loses none. A cell with many rays may still have a sum
    past the bound. It gets a complete search instead, which succeeds by `cramer_bound`'s proof.
    """
    points = list(arrangement.points)
    d, P = arrangement.d, input_range(points)
    bound = cramer_bound(d, P) if tight else paper_box(d, P)
    if arrangement.C == 0:
        # This box holds the directions with v₀ < 0, which are those that are silent on the origin.
        origin = (0,) * d
        bit = arrangement.points.get(origin, len(points))
        found = _weights_afresh(list(dict.fromkeys([*points, origin])), bound)
        return {label: vector for label, vector in found.items() if not label >> bit & 1}
    if not points:
        return {0: (0,) * (d + 1)}
    if len(_independent_inputs(points)) < d:
        return _weights_afresh(points, bound)
    return _sums_of_rays(arrangement, bound)


def _independent_inputs(points: Sequence[Vector]) -> list[int]:
    """The inputs that, on `points`, are not affine functions of the inputs before them."""
    echelon, _, rank = fmpz_mat([(1, *point) for point in points]).rref()
    return [next(i for i, entry in enumerate(row[1:]) if entry) for row in echelon.tolist()[1:rank]]


def _weights_afresh(points: Sequence[Vector], bound: int) -> dict[int, Vector]:
    """Dependent inputs make no further label, so they get weight 0. The others' points span."""
    d = len(points[0])
    inputs = _independent_inputs(points)
    if not inputs:
        return {output: (output,) + (0,) * d for output in (0, 1)}
    arrangement = Arrangement(len(inputs), paper_box(d, input_range(points)))
    for point in points:
        arrangement.add(tuple(point[i] for i in inputs))
    pad = itemgetter(0, *(inputs.index(i) + 1 if i in inputs else -1 for i in range(d)))
    return {label: pad((*c, 0)) for label, c in _sums_of_rays(arrangement, bound).items()}


def _sums_of_rays(arrangement: Arrangement, bound: int) -> dict[int, Vector]:
    points = list(arrangement.points)
    cramer = cramer_bound(arrangement.d, input_range(points))
    found = {}
    for label, cell in arrangement.labelled_cells():
        vector = primitive(cell.interior())
        if size(vector) > cramer:
            rays = [ray for ray in cell.rays if size(ray) <= cramer]
            vector = primitive(tuple(map(sum, zip(*rays, strict=True))))
            if size(vector) > bound:
                searched = integer_point(points, label, cramer)
                assert searched is not None, "every cell has weights within the Cramer bound"
                vector = searched
        found[label] = vector
    return found


def outputs_match(points: Iterable[Vector], weights_by_label: Mapping[int, Vector]) -> bool:
    """Whether each vector has its label on the distinct points, by exact evaluation."""
    require_room_for_numpy()
    import numpy as np

    normals = [(1, *point) for point in dict.fromkeys(points)]
    labels, vectors = list(weights_by_label), list(weights_by_label.values())
    if not normals or not vectors:
        return not any(labels)
    largest = max(1, max(map(abs, chain.from_iterable(vectors))))
    # No entry, product or partial sum is larger than this.
    fits = largest * input_range(normals) * len(normals[0]) < 2**63
    columns = np.array(normals, dtype=np.int64 if fits else object).T
    step = 1 + 100_000 // len(normals)
    for start in range(0, len(labels), step):
        fires = np.array(vectors[start : start + step], dtype=columns.dtype) @ columns >= 1
        packed = np.packbits(fires, axis=1, bitorder="little")
        outputs = [int.from_bytes(row, "little") for row in packed]
        if outputs != labels[start : start + step]:
            return False
    return True


def verified_weights(
    arrangement: Arrangement, minimal: bool = False
) -> Iterator[tuple[int, Vector]]:
    """Each cell's label and integer weights, in order, as soon as they are verified. C is ≥ 1."""
    points = list(arrangement.points)
    labels = [label for label, _ in labelled_in_order(arrangement)]
    if len(set(labels)) != cell_count(points):
        raise AssertionError("some cell is missing")
    groups: Iterable[dict[int, Vector]]
    if minimal:
        groups = ({label: smallest_weights(points, label)} for label in track(labels, "Minimising"))
    else:
        found = integer_weights(arrangement, tight=True)
        groups = [{label: found[label] for label in labels}]
    for group in groups:
        if not outputs_match(points, group):
            raise AssertionError("some cell has no weight vector with its label")
        yield from group.items()
