"""Integer vectors."""

from collections.abc import Sequence
from math import gcd
from operator import mul
from typing import TypeAlias

Vector: TypeAlias = tuple[int, ...]


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(mul, first, second))


def dots(rays: Sequence[Vector], normal: Vector) -> list[int]:
    """Each ray's height over a hyperplane. Written out, short cases are three times as fast."""
    match normal:
        case (1, x):
            return [a + b * x for a, b in rays]
        case (1, x, y):
            return [a + b * x + c * y for a, b, c in rays]
        case (1, x, y, z):
            return [a + b * x + c * y + d * z for a, b, c, d in rays]
    return [sum(map(mul, ray, normal)) for ray in rays]


def primitive(ray: Sequence[int]) -> Vector:
    divisor = gcd(*ray)
    return tuple([entry // divisor for entry in ray])
