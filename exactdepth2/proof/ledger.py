"""The ledger: a row for each trial with both sides of every claim, and users' claims about it."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from exactdepth2.data.writer import FileKind
from exactdepth2.errors import InputError, located, shown
from exactdepth2.learn.guarded import Guarded, bare
from exactdepth2.learn.record import Ledger
from exactdepth2.paper.inequalities import Inequality, Row
from exactdepth2.paper.reals import Real
from exactdepth2.paper.theorems import Parameters
from exactdepth2.proof.case import Case, OwnClaim
from exactdepth2.proof.formatting import as_text, written
from exactdepth2.proof.verdicts import Tally, rounded
from exactdepth2.rationals import fraction

LEDGER = FileKind.marked("ledger", "trial,label,prediction,loss,comparator_loss")

_RELATIONS = {">=": "≥", "≥": "≥", "<=": "≤", "≤": "≤"}
_LEFT_OUT = {"total_loss", "comparator_total_loss", "D_first", "f_first"}
_LEFT_OUT |= {"neuron_D_first", "neuron_D_before", "neuron_D_after"}
"""Fields of the paper's row that only a claim of the user's own can read."""


def cells(
    p: Parameters, record: Ledger, rows: Sequence[Row], tallies: Mapping[str, Tally]
) -> Iterator[dict[str, Real]]:
    """Each trial's row, before it is rounded. It has all that the paper's inequalities read."""
    blocks, smallest = record.first_blocks, None
    if p.neuron or p.lookahead:
        smallest = 1
    elif record.smallest_block:  # until the first cut, a box
        first = next(iter((record.censuses or {}).values()), None)
        smallest = min(census.box for census in first) if first else record.smallest_block.volume
    for t, entry in zip(rows, record.entries, strict=False):
        blocks = entry.change.blocks if entry.change else blocks
        if censuses := (record.censuses or {}).get(t.trial):
            smallest = min(census.smallest for census in censuses)
        row = t._asdict() | {"blocks": blocks, "smallest_volume": smallest}
        for name, tally in tallies.items():
            row[f"{name}.left"], _, row[f"{name}.right"] = tally.sides.get(t.trial, (None,) * 3)
        yield row


def rounded_rows(
    case: Case, rows: Iterable[dict[str, Real]], is_last: bool
) -> list[dict[str, Any]]:
    if (digits := case.ledger_digits) is None:
        return []

    def cell(trial: int, name: str, number: Real) -> object:
        if number is None or name in ("trial", "blocks"):
            return number
        if name in ("label", "smallest_volume"):
            return fraction(number)
        if name == "comparator_loss" and case.smooth:
            return case.smooth.loss(trial - 1, trial, digits)
        return rounded(number, digits, is_last)

    return [
        {name: cell(row["trial"], name, x) for name, x in row.items() if name not in _LEFT_OUT}
        for row in rows
    ]


def as_csv(rows: Sequence[Mapping[str, Any]], settings: Mapping[str, object]) -> str:
    def cell(name: str, value: Any) -> str:
        if value is None:
            return ""
        is_answer = name in ("prediction", "loss", "comparator_loss")
        return written(value, settings) if is_answer else as_text(value)

    def heading(name: str) -> str:
        # A spreadsheet would run a claim's name, such as =A1 or -loss, as a formula.
        return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(heading, rows[0]))
    writer.writerows(map(cell, row, row.values()) for row in rows)
    return text.getvalue()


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
        left, given, right = sides
        if (relation := _RELATIONS[given]) == (earlier or relation):
            sides = None
    if sides is not None:
        raise InputError(
            'it must return (left, ">=", right) or (left, "<=", right), the same way round on '
            f"every trial, not {shown(sides)}"
        )
    return Inequality(bare(left), relation, bare(right))
