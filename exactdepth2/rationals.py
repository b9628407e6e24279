"""Rationals on their way in and out.

Inside the package a rational is FLINT's ``fmpq``, which mixes with Arb's balls. Users get
``Fraction``. These two and gmpy2's ``mpq`` do not compare or convert safely among themselves, so
every crossing goes through this module.
"""

import numbers
import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from math import floor
from typing import Any, SupportsFloat, TypeAlias, TypeVar

from flint import fmpq, fmpz
from gmpy2 import mpz

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError, shortened, shown

Number: TypeAlias = int | Fraction | str | SupportsFloat
"""What users may give wherever a number is wanted."""

T = TypeVar("T")

_RATIO = re.compile(r"([+-]?[0-9]+) */ *([0-9]+)")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")


def rational(value: object, name: str = "") -> fmpq:
    """The exact value of an int, Fraction, string, Decimal, float or NumPy scalar.

    A whole float is that integer. Any other stands for the decimal that it prints as, which is
    what its author typed.

    >>> rational("1e-3"), rational(0.1), rational("-2/6")
    (1/1000, 1/10, -1/3)
    """
    if isinstance(value, fmpq | fmpz | int):
        return fmpq(value)
    prefix = f"{name}: " if name else ""
    if getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M"):  # NumPy's are integers
        raise InputError(f"{prefix}{shown(value)} is a time, not a number; convert it to one unit")
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real) and float(value).is_integer() and value == floor(value):
        return fmpq(int(floor(value)))  # noqa: RUF046
    if isinstance(value, str | Decimal | numbers.Real):
        return _parse(str(value), prefix)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # NumPy's bool, 0-d arrays
        if getattr(value, "mask", False):
            raise InputError(f"{prefix}the value is masked; fill it in or remove its row")
        entry = _as_array(value)[()]
        return rational(entry if isinstance(entry, numbers.Real) else value.item(), name)
    raise InputError(f"{prefix}{shown(value)} is not a number")


def integer(value: object, name: str, least: int | None = None) -> int:
    """As `rational`, for a value that must be whole and no less than `least`."""
    number = rational(value, name)
    if number.q != 1 or (least is not None and number < least):
        bound = "" if least is None else f" of at least {least}"
        raise InputError(f"{name} must be an integer{bound}, not {brief(number)}")
    return int(number.p)


def sequence(values: Iterable[T], name: str) -> list[T]:
    """Users' list, tuple, array or series as a list. Text is refused, lest "12" be read as 1, 2."""
    if not isinstance(values, str | bytes | Mapping | Set):
        with suppress(TypeError):
            return list(_as_array(values))
    refusal = f"{name} must be a list or an array, not {shown(values)}"
    if isinstance(values, Mapping) and any(hasattr(v, "__len__") for v in values.values()):
        refusal += "; if this is a dict of columns, give its rows: list(zip(*columns.values()))"
    raise InputError(refusal)


def _as_array(values: Any) -> Any:
    """NumPy's form of another library's floats or integers; anything else as it is.

    NumPy gives out a float32 as a float32, which prints as 0.1. Other libraries widen it to a
    double, which prints as 0.10000000149011612.
    """
    if hasattr(values, "__array__"):
        import numpy

        with suppress(Exception):  # each library has its own error for a type that NumPy lacks
            if (array := numpy.asanyarray(values)).dtype.kind in "biufO":
                return array
    return values


def _parse(typed: str, prefix: str) -> fmpq:
    written = typed.strip().replace("\N{MINUS SIGN}", "-")
    if len(written) > limits.NUMBER_DIGITS:
        raise _too_long(typed, prefix)
    if ratio := _RATIO.fullmatch(written):
        if mpz(ratio[2]) == 0:
            raise InputError(f"{prefix}{shown(typed)} divides by zero")
        return fmpq(int(mpz(ratio[1].lstrip("+"))), int(mpz(ratio[2])))
    decimal = _DECIMAL.fullmatch(written)
    if not decimal:
        raise InputError(f"{prefix}{shown(typed)} is not a number such as 3, -0.25, 1e-3 or 2/3")
    sign, whole, places, power = decimal.groups("")
    exponent = int(mpz(power.lstrip("+") or "0"))
    if abs(exponent) > limits.NUMBER_DIGITS:
        raise _too_long(typed, prefix)
    size = int(mpz(whole + places)) * fmpq(10) ** (exponent - len(places))
    return -size if sign == "-" else size


def _too_long(typed: str, prefix: str) -> LimitError:
    return LimitError(
        f"{prefix}{shown(typed)} is past the limit of {limits.NUMBER_DIGITS:,} "
        "for a number's digits and for its exponent; round or rescale it"
    )


def fraction(value: object) -> Fraction:
    """Any exact number as the type that users get."""
    number = rational(value)
    return Fraction(int(number.p), int(number.q))


def text(value: object) -> str:
    """An exact number in lowest terms, however long; `str` refuses over 4,300 digits."""
    return str(rational(value))


def significant(value: object, count: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
    """An exact number of any size, rounded to `count` significant figures."""
    number, context = rational(value), Context(count, rounding, Emax=10**15, Emin=-(10**15))
    return context.divide(Decimal(int(number.p)), Decimal(int(number.q)))


def brief(value: object) -> str:
    """An exact number, shortened for a message."""
    number = rational(value)
    short = shortened(number)
    if number.q != 1 and short != str(number):  # shortening could cut out the stroke
        return f"about {significant(number, 6):g}"
    return short


def json_integer(value: int) -> int | str:
    """A JSON number if a double holds it, and otherwise a string."""
    return value if abs(value) <= 2**53 else text(value)
