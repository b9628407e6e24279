"""How a table's columns became inputs and a label. A learner keeps this, to read later tables."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import msgspec
from flint import fmpq

from exactdepth2.data.grid import (
    Format,
    Row,
    are_numbered,
    folded,
    is_value,
    listed,
    needing,
    split_picks,
    unquoted,
)
from exactdepth2.data.json_files import convert
from exactdepth2.errors import InputError
from exactdepth2.precision import ONE
from exactdepth2.rationals import text

Position = Annotated[int, msgspec.Meta(ge=0)]


class Layout(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the first table settled. Positions count from 0, and None is what is not known.

    `categories`, `columns` and `positions` have an entry for each column that gives inputs.
    """

    categories: tuple[tuple[str, ...] | None, ...]
    """The values that are each a 0/1 input, or None for a column that is one input."""
    columns: tuple[str, ...] | None = None
    """Their names."""
    positions: tuple[Position, ...] | None = None
    width: int | None = None
    """The number of all the table's columns."""
    label: str | None = None
    label_position: Position | None = None
    positive: str | None = None
    """What picked the label that counts as 1."""
    classes: tuple[str, ...] = ()
    """Where there is a `positive`, the labels met so far."""
    scale: fmpq | None = None
    format: Format | None = None
    separator: str = ","
    flags: dict[str, str | bool] = {}
    """Those of label, columns, categories, header and skip_missing that were given, as given."""

    def __post_init__(self) -> None:
        lists = (self.categories, self.columns, self.positions)
        if len({len(entries) for entries in lists if entries is not None}) > 1:
            raise InputError('"categories", "columns" and "positions" differ in length')
        used = [p for p in (*(self.positions or ()), self.label_position) if p is not None]
        if len(set(used)) < len(used) or (self.width and max(used, default=0) >= self.width):
            raise InputError("the positions must differ, and be less than the width")
        if self.scale == 0:
            raise InputError("a scale of 0 would erase the inputs")

    @classmethod
    def plain(cls, inputs: int, scale: fmpq | None = None) -> Self:
        """That of patterns without names."""
        return cls(
            categories=(None,) * inputs,
            positions=tuple(range(inputs)),
            width=inputs + 1,
            label_position=inputs,
            scale=scale,
            format="python",
        )

    @classmethod
    def from_version_1(
        cls, inputs: int, names: Sequence[str] | None, table: Mapping[str, str], scale: fmpq | None
    ) -> Self:
        """As much as follows from the inputs' names and from the flags in `table`."""

        def position(pick: str) -> int | None:
            digits = unquoted(pick)
            is_position = digits.isdecimal() and len(digits) < 9 and digits not in (names or ())
            return int(digits) - 1 if is_position and int(digits) else None

        label, positions, width = table.get("label"), None, None
        at = None if label is None else position(label)
        if "columns" in table:
            picked = [position(pick) for pick in split_picks(table["columns"])]
            positions = None if None in picked else tuple(p for p in picked if p is not None)
        elif label is None or (at is not None and at <= inputs):
            at, width = inputs if at is None else at, inputs + 1
            positions = tuple(p for p in range(width) if p != at)
        return cls(
            categories=(None,) * inputs,
            columns=None if names is None else tuple(names),
            positions=positions,
            width=width,
            label=label if label is not None and position(label) is None else None,
            label_position=at,
            positive=table.get("positive"),
            scale=scale,
            flags={name: table[name] for name in ("label", "columns") if name in table},
        )

    @classmethod
    def from_json(cls, document: object) -> Self:
        return convert(document, cls)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self, enc_hook=text))
        return document

    @property
    def inputs(self) -> int:
        """The paper's N."""
        return sum([1 if values is None else len(values) for values in self.categories])

    @property
    def names(self) -> tuple[str, ...] | None:
        """Those of the inputs. A category's is column=value, where a position will do."""
        numbers = [str(position + 1) for position in self.positions or ()]
        if not (columns := self.columns or (any(self.categories) and numbers)):
            return None
        return tuple(
            name
            for column, values in zip(columns, self.categories, strict=True)
            for name in ([column] if values is None else [f"{column}={v}" for v in values])
        )

    @property
    def factor(self) -> fmpq:
        return self.scale or ONE

    def stated(self) -> dict[str, object]:
        """What it adds to the settings of a result."""
        return {} if self.scale is None else {"scale": text(self.scale)}

    @property
    def indices(self) -> list[int]:
        """Where a later LIBSVM file has the inputs."""
        names = self.columns or ("",)
        if self.format in ("libsvm", None) and all(n.isdecimal() and len(n) < 19 for n in names):
            return list(map(int, names))
        return list(range(1, len(self.categories) + 1))

    def is_header(self, row: Row) -> bool | None:
        """Whether a later table's first row is names, where the first table settles that."""
        names = self.columns if self.format != "libsvm" and self.columns else ()
        if names and set(map(folded, names)) <= set(map(folded, row)):
            if self.flags.get("header") or not all(map(is_value, names)):
                return True
            if self.format and not are_numbered(names):
                problem = f"the first row has {listed(names)}, which are also the inputs' names"
                raise needing(problem, "give --header or --no-header", header=True)
        known = {value for values in self.categories for value in values or ()}
        is_known = [cell in known or is_value(cell) for cell in row]
        if (known or self.flags.get("header") is False) and 2 * sum(is_known) > len(row):
            return False
        return None
