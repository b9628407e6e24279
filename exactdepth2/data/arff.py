"""Weka's ARFF: a header that declares each column, and then rows that are full or sparse."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from exactdepth2.data.grid import Grid, require_cells
from exactdepth2.errors import InputError, located, shown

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
