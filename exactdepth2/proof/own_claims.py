"""Claims of the user's own: any inequality over a row of the ledger."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from exactdepth2.errors import InputError, located, shown
from exactdepth2.learn.guarded import Guarded, bare
from exactdepth2.paper.inequalities import Inequality
from exactdepth2.paper.reals import Real
from exactdepth2.proof.verdicts import CLAIMS, Tally

OwnClaim: TypeAlias = Callable[[Any], tuple[Any, str, Any] | None]

_RELATIONS = {">=": "≥", "≥": "≥", "<=": "≤", "≤": "≤"}


def read_claims(given: object) -> Mapping[str, OwnClaim]:
    if not isinstance(given, Mapping) or not all(
        isinstance(name, str) and callable(claim) for name, claim in given.items()
    ):
        raise InputError("claims must be a dict from each claim's name to a function of a row")
    for name in given.keys() & CLAIMS.keys():
        raise InputError(f"{shown(name)} is the id of one of the paper's claims; choose another")
    return given


class _Empty(Exception):
    """A claim read a cell that is empty on this trial."""


class _Row:
    """Its cells are attributes, and items too, since a name such as 3-4.left is no attribute."""

    def __init__(self, cells: Mapping[str, Real]) -> None:
        self._cells = cells

    def __getitem__(self, name: str) -> Guarded:
        if name not in self._cells:
            raise InputError(f"a row has no {shown(name)}; it has {', '.join(self._cells)}")
        if self._cells[name] is None:
            raise _Empty(name)
        return Guarded(self._cells[name])

    __getattr__ = __getitem__


def judge_own(name: str, claim: OwnClaim, rows: Iterable[Mapping[str, Real]]) -> Tally:
    """A trial on which the claim returns None, or reads an empty cell, is not counted."""
    tally, why = Tally(), "it returned None on every trial"
    for trial, row in enumerate(rows, 1):
        with located(f"the claim {shown(name)}, on trial {trial}"):
            try:
                sides = claim(_Row(row))
            except _Empty as empty:
                sides, why = None, f"it reads {empty}, which this run does not have"
            if sides is not None:
                tally.observe(trial, _inequality(sides, tally.relation))
    tally.note = "" if tally.checked else why
    return tally


def _inequality(sides: Any, earlier: str | None) -> Inequality:
    with suppress(TypeError, ValueError, KeyError):
        left, written, right = sides
        if (relation := _RELATIONS[written]) == (earlier or relation):
            sides = None
    if sides is not None:
        raise InputError(
            'it must return (left, ">=", right) or (left, "<=", right), the same way round on '
            f"every trial, not {shown(sides)}"
        )
    return Inequality(bare(left), relation, bare(right))
