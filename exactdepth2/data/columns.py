"""Which columns are meant: in a first table by the flags, and in a later one by its layout."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from exactdepth2.data.grid import Grid, are_numbered, is_value, join_picks, needing
from exactdepth2.data.layout import Layout
from exactdepth2.data.scales import Scale
from exactdepth2.errors import InputError, shown

_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # the name that pandas gives an index on a second save
_COUNTER = re.compile(r"(?i:(.*[_. ])?(id|idx|index)|row(id|names?)?|no\.?|nr\.?)|.*[a-z]I[dD]")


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
    if grid.names and grid.format != "python":
        _require_no_index(grid, grid.names, inputs)
    return Roles(inputs, label, mass)


def _require_no_index(grid: Grid, names: Sequence[str], inputs: list[int]) -> None:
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
        raise needing(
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
    problem = f"{grid.source} has {width} inputs in each row, but the first table had {count}"
    if grid.format == "python":
        if grid.is_one_pattern:
            problem = f"{grid.source} is a pattern of {width} inputs, not {count}"
        return list(range(width)), own_label, problem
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
