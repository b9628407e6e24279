"""Which columns are the inputs and the label.

In a first table the flags say. A learner keeps the outcome, a `Layout`, to read later tables by.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

import msgspec
from flint import fmpq

from exactdepth2.data.grid import (
    Format,
    Grid,
    Row,
    TableError,
    are_numbered,
    folded,
    is_value,
    join_picks,
    listed,
    split_picks,
    unquoted,
)
from exactdepth2.data.json_files import convert
from exactdepth2.errors import InputError, shown
from exactdepth2.precision import ONE
from exactdepth2.rationals import text

Scale: TypeAlias = fmpq | Literal["auto"]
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
                raise TableError(problem, "give --header or --no-header", header=True)
        known = {value for values in self.categories for value in values or ()}
        is_known = [cell in known or is_value(cell) for cell in row]
        has_none = self.flags.get("header") is False
        if (known and has_none) or ((known or has_none) and 2 * sum(is_known) > len(row)):
            return False
        if known and set(map(folded, names)).isdisjoint(map(folded, row)):
            raise InputError(
                f"a later table starts with {listed(row)}, which may be a header, or categories "
                "that the learner has not seen",
                "give it the first table's header" if names else "remove it, or give --no-header",
            )
        return None


_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # the name that pandas gives an index on a second save
_COUNTER = re.compile(
    r"(?i:(.*[_. ])?(id|idx|index)|row(id|names?)?|no\.?|nr\.?)|.*[a-z]I[dD]|level_0|\.\.\.1"
)


class Picks(NamedTuple):
    """The flags that say how to read a table."""

    label: str | None = None
    columns: str | None = None
    positive: str | None = None
    scale: Scale | None = None
    format: str | None = None
    header: bool | None = None
    categories: str | None = None
    skip_missing: bool | None = None
    mass: str | None = None


class Roles(NamedTuple):
    """The positions of the columns that are read."""

    inputs: Sequence[int]
    label: int | None = None
    mass: int | None = None


def first_roles(grid: Grid, picks: Picks, labelled: bool) -> Roles:
    label = mass = None
    if labelled:
        label = grid.width - 1 if picks.label is None else grid.find(picks.label, "--label")
    if picks.mass is not None and (mass := grid.find(picks.mass, "--mass")) == label:
        raise InputError(
            f"{grid.source}: --mass {shown(picks.mass)} picks the label, which is the last column "
            "unless --label names another"
        )
    if picks.columns is not None:
        inputs = grid.find_all(picks.columns, "--columns")
        for column, role in ((label, "label"), (mass, "mass")):
            if column is not None and column in inputs:
                raise InputError(
                    f"{grid.source}: --columns picks the {role}, {shown(grid.name(column))}; "
                    f"leave it out, or choose another {role} with --{role}"
                )
        return Roles(inputs, label, mass)
    inputs = [column for column in grid.candidates if column not in (label, mass)]
    if not inputs:
        count = "one column" if grid.width == 1 else "no column left for the inputs"
        raise InputError(f"{grid.source} has {count}; examples need inputs and a label")
    _require_no_index(grid, inputs)
    return Roles(inputs, label, mass)


def _require_no_index(grid: Grid, inputs: list[int]) -> None:
    if not (names := grid.names):
        return

    def is_index(column: int) -> bool:
        if not _COUNTER.fullmatch(names[column]):
            return bool(_UNNAMED.fullmatch(names[column]))
        found = {int(cell) for cell in grid.cells(column) if cell.isdecimal() and len(cell) < 19}
        # With gaps, as filtering leaves them, it takes more rows to be sure.
        is_unique = len(found) == len(grid.rows) > 1
        return is_unique and (max(found) - min(found) < len(found) or len(found) >= 20)

    if indices := list(filter(is_index, inputs)):
        name = names[indices[0]]
        what = "has no name" if _UNNAMED.fullmatch(name) else f"({shown(name)}) numbers the rows,"
        raise TableError(
            f"{grid.source}, column {indices[0] + 1} {what} and may be an index",
            "pick other columns with --columns, or save with index=False (pandas) or "
            "row.names=FALSE (R)",
            columns=join_picks(map(grid.name, [c for c in inputs if c not in indices] or inputs)),
        )


def later_roles(grid: Grid, like: Layout, picks: Picks, labelled: bool) -> Roles:
    """Flags may say what the layout leaves open, and must agree with the rest."""
    inputs, label, problem = _located(grid, like, labelled)
    if picks.columns is not None and (not inputs or picks.columns != like.flags.get("columns")):
        given = grid.find_all(picks.columns, "--columns")
        # Names give the order. Without them, another order is another reading.
        is_same = (
            sorted(given) == sorted(inputs) if grid.names and like.columns else given == inputs
        )
        if inputs and not is_same:
            raise changed("columns", like.flags.get("columns"), picks.columns)
        inputs = inputs or given
    if labelled and picks.label is not None:
        if label is None:
            label = grid.find(picks.label, "--label")
        elif picks.label != like.flags.get("label") and grid.find(picks.label, "--label") != label:
            raise changed("label", like.flags.get("label"), picks.label)
    if len(inputs) != len(like.categories):
        raise InputError(problem)
    if not (like.columns or picks.columns or "columns" in like.flags):
        _require_no_index(grid, inputs)
    if not labelled:
        return Roles(inputs)
    rest = sorted(set(range(grid.width)).difference(inputs))
    if label is None and len(rest) == 1 and not (like.label and grid.names and like.columns):
        label = rest[0]
    if label not in rest:
        known = f", which was {shown(like.label)} in the first table" if like.label else ""
        raise InputError(
            f"{grid.source}: it is not known which column is the label{known}; "
            "name it with --label, or add it if the table has none"
        )
    return Roles(inputs, label)


def changed(flag: str, first: object, now: object) -> InputError:
    was = f"without --{flag}" if first is None else f"with --{flag} {shown(first)}"
    return InputError(
        f"the first table was read {was}, so later ones cannot be read with --{flag} {shown(now)}; "
        "leave it out, or start a new learner"
    )


def _located(grid: Grid, like: Layout, labelled: bool) -> tuple[list[int], int | None, str]:
    """The inputs and the label, as far as the layout says, and what to say if it does not."""
    count, width = len(like.categories), len(grid.candidates)
    own_label = width if grid.has_own_label else None
    if grid.format == "libsvm":
        return *_by_index(grid, like), ""
    if grid.names and like.columns:
        inputs, label, absent = _by_name(grid, grid.names, like, like.columns)
        # Names that do not match may be no names at all, such as pandas' 0, 1, 2.
        are_real = not (grid.may_be_named_by_rows or like.format == "libsvm")
        are_real &= not (are_numbered(grid.names[:width]) or are_numbered(like.columns))
        if absent is None or are_real:
            problem = (
                f"{grid.source} needs one column named {shown(absent)}, as the first table had; "
                "without a header, or any names, columns are taken in order"
            )
            return inputs, label if own_label is None else own_label, problem
    if grid.format == "python":
        subject = grid.source if grid.is_one_pattern else f"each row of {grid.source}"
        return (
            list(range(width)),
            own_label,
            f"{subject} is a pattern of {width} inputs, not {count}",
        )
    if like.positions and width == (like.width or max(width, max(like.positions) + 1, count + 1)):
        return list(like.positions), like.label_position, ""
    if width == count and not labelled:
        return list(range(width)), None, ""
    first = f"the first table had {like.width}" if like.width else "the learner does not say which"
    remedy = "name them with --columns and --label" if labelled else "give those inputs alone"
    problem = f"{grid.source} has {width} columns, for {count} inputs, and {first}"
    return [], None, f"{problem}; {remedy}, or give the columns of the first table"


def _by_name(
    grid: Grid, names: Sequence[str], like: Layout, wanted: Sequence[str]
) -> tuple[list[int], int | None, str | None]:
    """The inputs, the label, and a name that is absent, in which case there are no inputs."""
    labels = grid.named(like.label) if like.label else []
    label = labels[0] if len(labels) == 1 else None
    label = like.label_position if like.label_position in labels else label
    same = [position for position in like.positions or () if position < len(names)]
    if [names[position] for position in same] == list(wanted):  # even where two share a name
        return same, label, None
    inputs: dict[int, None] = {}
    for name in wanted:
        if len(found := grid.named(name)) != 1 or found[0] in inputs:
            return [], label, name
        inputs[found[0]] = None
    return list(inputs), label, None


def _by_index(grid: Grid, like: Layout) -> tuple[list[int], int]:
    names = grid.names or ()
    inputs = [index - int(names[0]) for index in like.indices]
    label = names.index(like.label) if like.label in names[:-1] else grid.width - 1
    for column in sorted(set(grid.candidates).difference(inputs, [label])):
        is_used = any(not is_value(cell) or cell.strip("0.") for cell in grid.cells(column))
        if is_used and "columns" not in like.flags:
            raise InputError(
                f"{grid.source} has the index {names[column]}, which the first table lacks; "
                f"remove it, or add {names[column]}:0 to a row of that table and learn it again"
            )
    return inputs, label
