"""A file as a Grid: which format it is in, and the two formats that are not plain tables.

Weka's ARFF has a header that declares each column, and then rows that are full or sparse. LIBSVM
has on each line a label, and then index:value for each input that is not 0.
"""

import io
import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple
from unicodedata import normalize

from exactdepth2 import limits
from exactdepth2.data.delimited import delimited_grid
from exactdepth2.data.grid import Grid, TableError, is_value, require_cells
from exactdepth2.data.layout import Layout
from exactdepth2.data.text import FileName, read_text, source_name
from exactdepth2.errors import InputError, LimitError, located, shown

FORMATS = ("csv", "arff", "libsvm")


class TableFile:
    """A file's text, which is read once however often it is split.

    Queries and predictions come beside another table, and the flags are that one's. So a file that
    `is_second` is known by its content.
    """

    def __init__(self, source: FileName, like: Layout | None, is_second: bool) -> None:
        self._name, self._like, self._is_second = source_name(source), like, is_second
        lowered = os.fspath(source).lower()
        self._is_arff = lowered.endswith((".arff", ".arff.gz"))
        text = io.StringIO(read_text(source, lowered.endswith(".gz")), newline=None).read()
        if (lines := text.count("\n")) > limits.TABLE_LINES:
            raise LimitError(
                f"{self._name} is past the limit of {limits.TABLE_LINES:,} lines; shorten it"
            )
        words = len(text.split(maxsplit=limits.TABLE_CELLS))
        require_cells(max(words, max(map(text.count, ",;|\t")) + lines), self._name)
        self._text = normalize("NFC", text)  # an accent is the same however it is encoded

    def grid(self, format: str | None = None, header: bool | None = None) -> Grid:
        name, text, like = self._name, self._text, self._like
        if format is None:
            format = "arff" if self._is_arff or is_arff(text) else "csv"
            format = "libsvm" if format == "csv" and is_libsvm(text) else format
            if not (format in ("csv", like and like.format) or self._is_arff or self._is_second):
                hint = f"give --format {format}, or if it is a plain table, --format csv"
                raise TableError(f"{name} looks like {format.upper()}", hint, format=format)
        if format == "arff":
            return arff_grid(text, name)
        if format == "libsvm":
            return libsvm_grid(text, name, like.indices if like else ())
        grid = delimited_grid(
            text, name, like.is_header if like and header is None else lambda _: header
        )
        if like and all(map(is_value, text.split())):  # one number on each line, perhaps
            if like.format == "libsvm" and grid.width == 1:
                if self._is_second and like.inputs == 1:
                    raise InputError(
                        f"{name} may hold inputs, or the labels of LIBSVM rows that are all 0; "
                        "give it a header, or write an index:value"
                    )
                return self.grid("libsvm")
            if like.separator == ";" and like.inputs == 1 and "," in text and self._is_second:
                raise InputError(
                    f"the commas in {name} may be decimal; put the line sep=; first if they are, "
                    "and sep=, if they are not"
                )
        return grid


_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\"""")
# As in Weka, commas and white space both separate. A quote that never closes takes the rest.
_TOKEN = re.compile(_QUOTED.pattern + r"""|[%'"].*|[{}]|[^\s,{}%]+""")
_OMITTED = {"numeric": "0", "real": "0", "integer": "0", "string": "?", "date": "?"}


class _Attribute(NamedTuple):
    name: str
    omitted: str
    """Its value where a sparse row leaves it out."""
    values: Collection[str]
    """Those that a nominal attribute declares, in order."""


def is_arff(text: str) -> bool:
    lines = (line.lstrip() for line in text.split("\n"))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def arff_grid(text: str, source: str) -> Grid:
    lines = _tokens(text, source)
    attributes = []
    for number, tokens in lines:
        if tokens[0].lower() == "@data":
            break
        if tokens[0].lower() != "@relation":
            with located(f"{source}, row {number}"):
                attributes.append(_attribute(tokens))
    rows: dict[int, list[str]] = {}
    for number, tokens in lines:
        require_cells((len(rows) + 1) * len(attributes), source)
        with located(f"{source}, row {number}"):
            rows[number] = _cells(tokens, attributes)
    if not (rows and attributes):
        raise InputError(f"{source} needs @attribute lines, and then rows below the line @data")
    names = [attribute.name for attribute in attributes]
    declared = {column: list(a.values) for column, a in enumerate(attributes) if a.values}
    return Grid(source, "arff", names, list(rows.values()), list(rows), declared=declared)


def _tokens(text: str, source: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that holds more than a comment, with its number."""
    for number, line in enumerate(text.split("\n"), 1):
        if tokens := [token for token in _TOKEN.findall(line) if token[0] != "%"]:
            if tokens[-1][0] in "'\"" and not _QUOTED.fullmatch(tokens[-1]):
                raise InputError(f"{source}, row {number}: a quote is still open; close it")
            yield number, tokens


@lru_cache(maxsize=1024)
def _text(token: str) -> str:
    """A question mark keeps its quotes, because with them it is a value like any other."""
    if token[0] not in "'\"" or token[1:-1] == "?":
        return token
    return re.sub(r"""\\([\\'"%])""", r"\1", token[1:-1]).strip()


def _attribute(tokens: list[str]) -> _Attribute:
    if tokens[0].lower() != "@attribute" or len(tokens) < 3:
        raise InputError(
            f"ARFF has @attribute NAME TYPE or @data here, not {shown(' '.join(tokens))}; "
            "start a comment with %, or for a plain table give --format csv"
        )
    name, kind = _text(tokens[1]), tokens[2].lower()
    if kind in _OMITTED:
        return _Attribute(name, _OMITTED[kind], {})
    if kind == "{" and tokens[-1] == "}" and (values := list(map(_text, tokens[3:-1]))):
        return _Attribute(name, values[0], dict.fromkeys(values))
    raise InputError(
        f"the type of {shown(name)} must be {', '.join(_OMITTED)} or {{values}} on one line; "
        "mend it, or remove the attribute"
    )


def _cells(tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    if "{" in tokens[1:]:
        raise InputError("a row cannot have a weight, such as {2}; remove it, or repeat the row")
    cells = _filled_in(tokens, attributes) if tokens[0] == "{" else list(map(_text, tokens))
    if len(cells) != len(attributes):
        raise InputError(
            f"expected {len(attributes)} values, one for each attribute, found {len(cells)}; "
            "write ? for a missing value, and quote one that holds a space or a comma"
        )
    for cell, (name, _, values) in zip(cells, attributes, strict=True):
        if values and cell not in values and cell != "?":
            raise InputError(f"{shown(cell)} is not declared for {shown(name)}; mend or declare it")
    return cells


def _filled_in(tokens: list[str], attributes: list[_Attribute]) -> list[str]:
    """All the cells of a sparse row."""
    given = dict(zip(tokens[1:-1:2], tokens[2:-1:2], strict=False))
    is_paired = tokens[-1] == "}" and len(tokens) == 2 * len(given) + 2
    cells = [
        _text(given.pop(str(index))) if str(index) in given else attribute.omitted
        for index, attribute in enumerate(attributes)
    ]
    if given or not is_paired:
        raise InputError(
            "a sparse row is {index value, index value}, "
            f"with no index twice, and each from 0 to {len(attributes) - 1}"
        )
    return cells


_PAIR = re.compile(r"([0-9]{1,18}):([^:,;]+)")


def is_libsvm(text: str) -> bool:
    """Whether the first line with more than a label on it has only index:value after that."""
    pairs = next((pairs for _, _, pairs in _libsvm_lines(text) if pairs), [""])
    return all(map(_PAIR.fullmatch, pairs))


def libsvm_grid(text: str, source: str, wanted: Iterable[int] = ()) -> Grid:
    """A column for each index, named by it, up to the largest used or `wanted`; then the label."""
    sparse = []
    for number, label, pairs in _libsvm_lines(text):
        values = {int(pair[1]): pair[2] for pair in map(_PAIR.fullmatch, pairs) if pair}
        if len(values) < len(pairs) or "," in label:
            raise InputError(
                f"{source}, row {number}: LIBSVM has one label and then index:value, with no "
                f"commas and no index twice, not {shown(' '.join([label, *pairs]))}; "
                "mend it, or for a plain table give --format csv"
            )
        sparse.append((number, label.removeprefix("+"), values))
    used = {index for _, _, values in sparse for index in values}.union(wanted)
    if not (sparse and used):
        raise InputError(f"{source} has no index:value; for a plain table give --format csv")
    indices = range(min(1, *used), max(used) + 1)  # scikit-learn counts from 0
    require_cells(len(sparse) * (len(indices) + 1), source)
    rows = [[*map(values.get, indices, repeat("0")), label] for _, label, values in sparse]
    names, lines = [*map(str, indices), "label"], [number for number, _, _ in sparse]
    return Grid(source, "libsvm", names, rows, lines, has_own_label=True)


def _libsvm_lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, its label, which a query may leave out, and the rest."""
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            label = "" if _PAIR.fullmatch(words[0]) else words.pop(0)
            yield number, label, [word for word in words if not word.startswith("qid:")]
