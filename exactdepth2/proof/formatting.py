"""How results are written: in full for JSON and CSV, and briefly for a table."""

import json
from collections.abc import Mapping
from fractions import Fraction
from math import ceil, floor
from typing import Any

from exactdepth2.enclosure import Enclosure
from exactdepth2.errors import in_flags
from exactdepth2.proof.verdicts import Bracket, Claim
from exactdepth2.rationals import significant, text


def as_text(value: object) -> str:
    """An enclosure as its decimal, and a fraction in lowest terms."""
    return str(value) if isinstance(value, Enclosure) else text(value)


def plain(document: Mapping[str, object]) -> dict[str, Any]:
    """As it would be read back from JSON."""
    return dict(json.loads(json.dumps(document, default=as_text)))


def claims_to_json(claims: Mapping[str, Claim]) -> dict[str, object]:
    return {
        name: vars(claim)
        | {
            "note": in_flags(claim.note),
            "see": "docs/errata.md" if claim.verdict == "fails" else None,
        }
        for name, claim in claims.items()
    }


def written(value: Enclosure, settings: Mapping[str, object]) -> str:
    """A prediction or loss in JSON. Winnow's are rationals; all others are decimals."""
    return str(value) if settings["delta"] is None else text(value.lower)


def figure(value: Enclosure | None) -> str:
    """A real for a table: an exact integer as it is, and a huge number to six figures."""
    if value is None:
        return ""
    if abs(value.midpoint) >= 10**12 and significant(value.lower, 6) == significant(value.upper, 6):
        return f"{significant(value.lower, 6):.5e}"
    return text(value.lower) if value.is_exact and value.lower.denominator == 1 else str(value)


def outward(bracket: Bracket) -> dict[str, Enclosure]:
    """The ends moved out to whole places, so that what is printed is still a bracket."""
    digits = bracket.lower.digits
    lower = Fraction(floor(bracket.lower.lower * 10**digits), 10**digits)
    upper = Fraction(ceil(bracket.upper.upper * 10**digits), 10**digits)
    return {"lower": Enclosure(lower, lower, digits), "upper": Enclosure(upper, upper, digits)}


def span(bracket: Bracket) -> str:
    """A bracket for a table."""
    ends = outward(bracket).values()
    return " to ".join(text(end.lower) if end.lower.denominator == 1 else str(end) for end in ends)


def describe(settings: Mapping[str, object]) -> str:
    """The settings on one line."""
    words = [str(settings[name]) for name in ("model", "transfer", "profile") if name in settings]
    if settings.get("monotone"):
        words.append("monotone")
    names = ("rule", "prior", "N", "d", "P", "U", "delta", "rate", "a", "b", "m")
    shown = [f"{name} = {settings[name]}" for name in names if settings.get(name) is not None]
    return f"{', '.join(words)}: {', '.join(shown)}".removesuffix(": ")
