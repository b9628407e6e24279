"""Confirm a report of `errata`. Each counterexample is in `claims/errata.py`, and is run again."""

from functools import partial
from typing import Any

from exactdepth2.claims.errata import ERRATA
from exactdepth2.claims.tally import tally_of
from exactdepth2.errors import shown
from exactdepth2.verifier import reading
from exactdepth2.verifier.statements import compare, decide, require, rounded, verdict


def confirm(certificate: Any) -> list[str]:
    _, _, report = reading.fields(certificate, "format", "version", "report")
    places = reading.places(report)
    names = [reading.field(each, "id", str) for each in reading.field(report, "errata", list)]
    for name in names:
        require(name in ERRATA, f"there is no erratum {shown(name)}")
    require(0 < len(names) == len(set(names)), "the report must list some errata, each once")
    errata = [decide(partial(_recomputed, name, places), places + 40) for name in names]
    header = {"format": "exactdepth2.errata", "version": 1, "settings": {"digits": places}}
    compare(report, header | {"errata": errata}, "report")
    line = "{id}: {claim} ({scope}) {verdict}\n  {case}\n  {left} {relation} {right} is false"
    return [
        *(line.format(**erratum) for erratum in errata),
        "",
        "CONFIRMED: both sides of each erratum, to the last digit, and that its claim fails.",
        "That a case covers a whole class of learners is argued in exactdepth2/claims/errata.py.",
    ]


def _recomputed(name: str, places: int, _: bool) -> dict[str, object]:
    erratum = ERRATA[name]
    sides = erratum.sides("printed")
    require(verdict(tally_of({1: sides})) == "fails", f"the claim of {name} holds")
    return {
        "id": name,
        "claim": erratum.claim,
        "verdict": "fails",
        "left": rounded(sides.left, places),
        "relation": sides.relation,
        "right": rounded(sides.right, places),
        "scope": erratum.scope,
        "case": erratum.case,
        "printed": erratum.is_printed,
    }
