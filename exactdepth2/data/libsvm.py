"""LIBSVM's format: on each line a label, and then index:value for each input that is not 0."""

import re
from collections.abc import Iterable, Iterator
from itertools import repeat

from exactdepth2.data.grid import Grid, require_cells
from exactdepth2.errors import InputError, shown

_PAIR = re.compile(r"([0-9]{1,18}):([^:,;]+)")


def is_libsvm(text: str) -> bool:
    """Whether the first line with more than a label on it has only index:value after that."""
    pairs = next((pairs for _, _, pairs in _lines(text) if pairs), [""])
    return all(map(_PAIR.fullmatch, pairs))


def libsvm_grid(text: str, source: str, wanted: Iterable[int] = ()) -> Grid:
    """A column for each index, named by it, up to the largest used or `wanted`; then the label."""
    sparse = []
    for number, label, pairs in _lines(text):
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


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, its label, which a query may leave out, and the rest."""
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            label = "" if _PAIR.fullmatch(words[0]) else words.pop(0)
            yield number, label, [word for word in words if not word.startswith("qid:")]
