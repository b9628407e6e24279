"""The numbers that users' own formulas compute with.

A bare ball would accept a float without a word, and answer False to a comparison that it cannot
decide. A `Guarded` number refuses the float, and has the run replayed with more precision.
"""

import operator
from collections.abc import Callable
from functools import reduce
from numbers import Rational
from typing import Any, NoReturn

from flint import arb, fmpq, fmpz

from exactdepth2.errors import InputError, shown
from exactdepth2.learn.ties import named, value
from exactdepth2.paper import reals
from exactdepth2.paper.reals import Real, Undecided, is_rational, sign
from exactdepth2.rationals import rational

_NO_FLOATS = "write x / 2 or Fraction(1, 2), and take exp and ln from exactdepth2"


def bare(x: object) -> Real:
    """The rational, ball or formula that a user's number stands for."""
    if isinstance(x, Guarded):
        return x._real
    if type(x) is int:
        return fmpq(x)
    if isinstance(x, Rational | fmpq | fmpz):
        return rational(x)
    if isinstance(x, arb) and x.is_finite():
        return x
    if isinstance(x, arb) or (isinstance(x, float) and x != x):
        raise InputError("a NaN or an infinity is not a number")
    if isinstance(x, float):
        raise InputError(f"{shown(x)} is a float, which is not exact; {_NO_FLOATS}")
    raise InputError(f"{shown(x)} is not a number")


def _add(x: Real, y: Real) -> Real:
    """Adding 0, like multiplying by 1, gives the very number, so that it is seen not to change."""
    return x if y == 0 else y if x == 0 else x + y


def _multiply(x: Real, y: Real) -> Real:
    return x if y == 1 else y if x == 1 else fmpq(0) if x == 0 or y == 0 else x * y


def _divide(x: Real, y: Real) -> Real:
    if not sign(value(y)):
        raise InputError("a number was divided by 0")
    return x if y == 1 else x / y


def _power(x: Real, n: Real) -> Real:
    if n == 2:
        return x * x
    if is_rational(n := value(n)) and n.q == 1 and (abs(n) <= 64 or is_rational(x)):
        times = abs(int(n))
        power = x**times if is_rational(x) else reduce(_multiply, [x] * times, fmpq(1))
        return power if n >= 0 else _divide(fmpq(1), power)
    return x if x == 0 and n > 0 else reals.exp(n * _logarithm(x))


def _logarithm(x: Real) -> Real:
    if sign(value(x)) <= 0:
        raise InputError("a logarithm or a root was taken of a number that is not positive")
    return reals.ln(x)


def _binary(operation: Callable[[Real, Real], Real]) -> tuple[Any, Any]:
    return (
        lambda x, y: Guarded(operation(x._real, bare(y))),
        lambda x, y: Guarded(operation(bare(y), x._real)),
    )


def _comparison(test: Callable[[int, int], bool]) -> Any:
    return lambda x, y: test(0 if x is y else sign(value(named(x._real) - bare(y))), 0)


class Guarded:
    """It takes +, −, *, /, ** and comparisons, with its own kind, with ints and with fractions."""

    __slots__ = ("_real",)

    def __init__(self, real: Real) -> None:
        self._real: Real = fmpq(real) if isinstance(real, int) else real

    __add__, __radd__ = _binary(_add)
    __sub__, __rsub__ = _binary(lambda x, y: x if y == 0 else x - y)
    __mul__, __rmul__ = _binary(_multiply)
    __truediv__, __rtruediv__ = _binary(_divide)
    __pow__, __rpow__ = _binary(_power)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __neg__(self) -> "Guarded":
        return Guarded(-self._real)

    def __abs__(self) -> "Guarded":
        real = self._real
        return Guarded(abs(real)) if isinstance(real, arb | fmpq) else self * sign(value(real))

    def __bool__(self) -> bool:
        return sign(value(self._real)) != 0

    def __index__(self) -> int:
        if not (is_rational(real := value(self._real)) and real.q == 1):
            raise InputError(f"{self!r} is not an integer")
        return int(real)

    def __mod__(self, modulus: int) -> int:
        return int(self) % int(modulus)

    def __float__(self) -> NoReturn:
        raise InputError(f"a number was turned into a float, as math.exp does; {_NO_FLOATS}")

    def __repr__(self) -> str:
        return str(value(self._real))

    def exp(self) -> "Guarded":
        result = reals.exp(self._real)
        if not reals.enclosed(value(result)).is_finite():
            raise Undecided
        return Guarded(result)

    def log(self) -> "Guarded":
        return Guarded(_logarithm(self._real))


def exp(x: Any) -> Any:
    """eˣ, for use in a rule or a claim of your own."""
    return _within_a_formula(x).exp()


def ln(x: Any) -> Any:
    """The natural logarithm, for use in a rule or a claim of your own."""
    return _within_a_formula(x).log()


def _within_a_formula(x: object) -> Guarded:
    if not isinstance(reals.ratio(1), fmpq):
        raise InputError("call exp and ln inside a rule or a claim, where the precision is known")
    return Guarded(bare(x))
