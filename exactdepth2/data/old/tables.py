"""Tables of examples, points, queries and predictions, as the commands ask for them.

docs/tables.md states the rules for users.
"""

from dataclasses import dataclass, field
from functools import partial

from flint import fmpq

from exactdepth2.data.old.columns import Columns
from exactdepth2.data.old.delimited import NOT_FINITE
from exactdepth2.data.old.formats import BY_CONTENT
from exactdepth2.data.old.frames import folded
from exactdepth2.data.old.values import Values
from exactdepth2.data.scales import Scale, auto_scale
from exactdepth2.errors import InputError, shown
from exactdepth2.precision import ONE


@dataclass(frozen=True)
class Table:
    """The picked columns of a file. A column without a name is called by its position."""

    inputs: list[tuple[fmpq, ...]]
    labels: list[fmpq]
    """Empty in a table of points."""
    masses: list[fmpq]
    """Empty unless a column of masses was asked for."""
    input_names: list[str]
    scale: fmpq
    """What the inputs have been multiplied by."""
    notes: list[str]
    """Sentences for the user, on choices that may not be what was meant."""
    _file: Columns = field(repr=False, compare=False)

    @property
    def names(self) -> tuple[str, ...] | None:
        """Those of the inputs, if the file names them."""
        return tuple(self.input_names) if self._file.layout.header else None

    def place(self, row: int, column: int | None) -> str:
        """Where the user finds `inputs[row][column]`, or `labels[row]` if `column` is None."""
        if column is None:
            return self._file.place(row, self._file.label)
        return _input_place(self._file, row, column)

    def mass_place(self, row: int) -> str:
        return self._file.place(row, self._file.mass)

    def written(self, row: int, column: int) -> str:
        """`inputs[row][column]` as the file has it, quoted for a message."""
        return _written(self._file, row, column)


def read_examples(
    source: str,
    *,
    label: str | None = None,
    columns: str | None = None,
    scale: Scale = ONE,
    positive: str | None = None,
    format: str | None = None,
    mass: str | None = None,
) -> Table:
    """Inputs and labels from a path or "-". The keywords are the flags of the same names."""
    file = Columns(source, "--columns", format)
    file.label = file.layout.width - 1 if label is None else file.find(label, "--label")
    file.mass = None if mass is None else file.find(mass, "--mass")
    if file.mass == file.label:
        raise InputError(
            f"{file.source}: --mass {shown(mass)} picks the label, which is the last column "
            "unless --label names another"
        )
    file.pick(columns)
    return _table(file, scale, positive)


def read_points(
    source: str, *, columns: str | None = None, scale: Scale = ONE, format: str | None = None
) -> Table:
    """As `read_examples`, for a table in which every column is an input."""
    file = Columns(source, "--columns", format)
    file.pick(columns)
    return _table(file, scale)


def read_predictions(source: str, column: str | None) -> list[fmpq | None]:
    """One column that a program wrote, with None for NaN and infinity."""
    file = Columns(source, "--prediction-column", BY_CONTENT)
    file.pick(column)
    if len(file.inputs) > 1:
        raise InputError(
            f"{file.source} has {len(file.inputs)} columns; pick the predictions with "
            f"{file.flag}, or if its commas are decimal, put the line sep=; first"
        )
    values, (picked,) = Values(file), file.inputs
    return [
        None if NOT_FINITE.fullmatch(file.cell(row, picked)) else values.number(row, picked)
        for row in range(len(file.layout.rows))
    ]


def read_queries(source: str, training: Table, scale: Scale = "auto") -> Table:
    """Patterns with the inputs of `training`. The scale "auto" is that table's factor."""
    known, N = training._file, len(training.input_names)
    indices = [int(name) for name in known.names[:-1]] if known.is_libsvm else range(1, N + 1)
    file = Columns(source, "", BY_CONTENT, indices)
    notes = _pick_as(known, file)
    if len(file.inputs) != N:
        raise InputError(
            f"{file.source} has {len(file.inputs)} inputs in each row, but {known.source} has {N}; "
            "give a query those inputs alone, or all the columns of the training table"
        )
    table = _table(file, training.scale if isinstance(scale, str) else scale)
    table.notes.extend(notes)
    return table


def _pick_as(known: Columns, file: Columns) -> list[str]:
    """Pick the queries' inputs: by name if both tables have names. Gives any note for the user."""
    names, known_names = ([folded(name) for name in f.names] for f in (file, known))
    wanted = [known_names[column] for column in known.inputs]
    is_alike = file.is_libsvm == known.is_libsvm
    if is_alike and file.layout.header and known.layout.header and names != wanted:
        if file.is_libsvm and not known.is_picked and names != known_names:
            unseen = max(set(names) - set(known_names), key=int)
            raise InputError(
                f"{file.source} has the index {unseen}, which {known.source} lacks; "
                f"add {unseen}:0 to a row of that table"
            )
        for column in known.inputs:
            if names.count(known_names[column]) != 1:
                raise InputError(
                    f"{file.source} needs one column named {shown(known.names[column])}, as the "
                    "training table has; without a header its columns are taken in order"
                )
        file.inputs = [names.index(name) for name in wanted]
        return []
    if known.is_libsvm and file.layout.width == 1 and not file.layout.header:
        raise InputError(
            f"{file.source} may hold inputs, or the labels of LIBSVM rows that are all 0; "
            "give it a header, or write an index:value"
        )
    file.pick(None)
    if is_alike and file.layout.width == known.layout.width:
        file.inputs = known.inputs
        return [
            f"Note: {file.source} has as many columns as {known.source}, so the same ones are "
            "its inputs, and its label is not used."
        ]
    return []


def _table(file: Columns, scale: Scale, positive: str | None = None) -> Table:
    values = Values(file, has_classes=positive is not None)
    if isinstance(scale, str):
        scale = auto_scale(values.inputs(ONE), partial(_input_place, file), partial(_written, file))
    inputs, notes = values.inputs(scale), list[str]()
    if file.label is None or positive is None:
        labels = values.column(file.label)
    else:
        labels, notes = values.classes(file.label, positive)
    names = [file.names[column] or str(column + 1) for column in file.inputs]
    return Table(inputs, labels, values.column(file.mass), names, scale, notes, file)


def _input_place(file: Columns, row: int, column: int) -> str:
    return file.place(row, file.inputs[column])


def _written(file: Columns, row: int, column: int) -> str:
    return shown(file.cell(row, file.inputs[column]))
