"""Patterns as users give them: perhaps named, perhaps nested, and perhaps in need of a scale."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq

from exactdepth2.data.scales import Describe, auto_scale, read_scale
from exactdepth2.errors import InputError, shown
from exactdepth2.paper.algorithm import Pattern
from exactdepth2.precision import ONE
from exactdepth2.rationals import rational, sequence, text

Names = tuple[str, ...] | None


def folded(name: str) -> str:
    """What two spellings of a name share, whatever their case and however accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def names_of(values: Any) -> Names:
    """A frame's columns, or a series' index. Lists and arrays have none."""
    if isinstance(values, list | tuple):
        return None
    keys = ("index",) if getattr(values, "ndim", 2) == 1 else ("column_names", "columns")
    found = next((getattr(values, key) for key in keys if hasattr(values, key)), None)
    labels = list(found) if isinstance(found, Iterable) else []
    # A series cut from a column has the labels of rows, such as dates, and those name no input.
    are_names = all(isinstance(x, str) for x in labels) or set(labels) == set(range(len(labels)))
    return tuple(map(str, labels)) if labels and are_names else None


def unwrapped(value: Any, name: str) -> Any:
    """The one entry of a list or an array that has only one; anything else as it is."""
    is_nested = isinstance(value, list | tuple) or getattr(value, "shape", ()) != ()
    return entries[0] if is_nested and len(entries := sequence(value, name)) == 1 else value


class Form(NamedTuple):
    """How a learner's patterns are given: the names of their inputs, and what to multiply by."""

    names: Names = None
    scale: fmpq | None = None

    @classmethod
    def of(
        cls, xs: Iterable[Iterable[object]], scale: object, place: Describe = "xs[{}][{}]".format
    ) -> tuple["Form", list[Pattern]]:
        """The form of a whole table, and its patterns."""
        rows = sequence(xs, "xs")
        form = cls(names_of(xs) or (names_of(rows[0]) if rows else None))
        patterns = [form.read(x, partial(place, t)) for t, x in enumerate(rows)]
        if scale is None:
            return form, patterns
        given = read_scale(scale)
        factor = auto_scale(patterns, place) if isinstance(given, str) else given
        return form._replace(scale=factor), [tuple([factor * v for v in x]) for x in patterns]

    @property
    def factor(self) -> fmpq:
        return self.scale or ONE

    def stated(self) -> dict[str, object]:
        """What it adds to the settings."""
        return {} if self.scale is None else {"scale": text(self.scale)}

    def read(
        self, x: Iterable[object], place: Callable[[int], str], names: Names = None
    ) -> Pattern:
        """One pattern, which may be a table of one row. `names` are its table's, if it has one."""
        entries = sequence(x, "a pattern")
        if len(entries) == 1 and (isinstance(entries[0], list | tuple) or _is_a_row(entries[0])):
            entries = sequence(entries[0], "a pattern")  # type: ignore[arg-type]
        picked = self.positions(names or names_of(x)) or range(len(entries))
        numbers = [v if type(v := entries[i]) is fmpq else rational(v, place(i)) for i in picked]
        return tuple(numbers if self.scale is None else [self.scale * v for v in numbers])

    def read_all(self, xs: Iterable[Iterable[object]]) -> list[Pattern]:
        rows, names = enumerate(sequence(xs, "xs")), names_of(xs)
        return [self.read(x, partial("xs[{}][{}]".format, t), names) for t, x in rows]

    def positions(self, names: Names) -> Sequence[int] | None:
        """Where each input is among `names`, or None if they are to be taken in order."""
        if not (self.names and names) or names == self.names:
            return None
        given = [folded(name) for name in names]
        missing = [name for name in self.names if given.count(folded(name)) != 1]
        if not missing:
            return [given.index(folded(name)) for name in self.names]
        if _are_numbered(names) or _are_numbered(self.names):
            return None
        raise InputError(
            f"the inputs need one column named {shown(missing[0])}, as those learnt from had; "
            "inputs without names are taken in order"
        )


def _is_a_row(entry: object) -> bool:
    return getattr(entry, "ndim", 0) == 1


def _are_numbered(names: Sequence[str]) -> bool:
    """As pandas names what has no names."""
    return list(names) == list(map(str, range(len(names))))
