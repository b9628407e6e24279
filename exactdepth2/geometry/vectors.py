"""Integer vectors.

Cutting spends its time here, so short vectors are written out: that is two or three times as fast.
"""

from collections.abc import Sequence
from math import gcd
from operator import mul
from typing import TypeAlias

Vector: TypeAlias = tuple[int, ...]


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(mul, first, second))


def dots(rays: Sequence[Vector], normal: Vector) -> list[int]:
    """Each ray's height over a hyperplane."""
    match normal:
        case (1, x):
            return [a + b * x for a, b in rays]
        case (1, x, y, z):
            return [a + b * x + c * y + d * z for a, b, c, d in rays]
        case (1, x, y, z, w):
            return [a + b * x + c * y + d * z + e * w for a, b, c, d, e in rays]
    return [sum(map(mul, ray, normal)) for ray in rays]


def primitive(ray: Sequence[int]) -> Vector:
    divisor = gcd(*ray)
    return tuple([entry // divisor for entry in ray])


def combined(first: Vector, m: int, second: Vector, n: int) -> Vector:
    """The primitive vector along m·first + n·second."""
    if len(first) == 3:
        (a, b, c), (x, y, z) = first, second
        a, b, c = m * a + n * x, m * b + n * y, m * c + n * z
        divisor = gcd(a, b, c)
        return a // divisor, b // divisor, c // divisor
    if len(first) == 4:
        (a, b, c, d), (w, x, y, z) = first, second
        a, b, c, d = m * a + n * w, m * b + n * x, m * c + n * y, m * d + n * z
        divisor = gcd(a, b, c, d)
        return a // divisor, b // divisor, c // divisor, d // divisor
    return primitive([m * entry + n * second[i] for i, entry in enumerate(first)])


def side(rays: Sequence[Vector], normal: Vector) -> int | None:
    """The output, 0 or 1, of the whole cone that `rays` generate; None if the plane crosses it."""
    below = above = False
    if len(normal) == 3:
        w, x, y = normal
        for a, b, c in rays:
            if (height := a * w + b * x + c * y) > 0:
                above = True
            elif height:
                below = True
            if above and below:
                return None
    elif len(normal) == 2:
        w, x = normal
        for a, b in rays:
            if (height := a * w + b * x) > 0:
                above = True
            elif height:
                below = True
        if above and below:
            return None
    elif len(normal) == 4:
        w, x, y, z = normal
        for a, b, c, d in rays:
            if (height := a * w + b * x + c * y + d * z) > 0:
                above = True
            elif height:
                below = True
            if above and below:
                return None
    else:
        heights = dots(rays, normal)
        below = min(heights) < 0
        if below and max(heights) > 0:
            return None
    return 0 if below else 1
