"""One refusal for all that a table needs, with flags that are known to work."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from exactdepth2.data.columns import Picks
from exactdepth2.data.grid import TableError, needing
from exactdepth2.data.labels import require_positive
from exactdepth2.data.scales import integer_factor, require_integers
from exactdepth2.data.table import Table
from exactdepth2.errors import InputError, LimitError, in_flags, shown


def read_or_refuse(read: Callable[[Picks], Table], picks: Picks, advise: Collection[str]) -> Table:
    """Each problem names its remedy. Take that and read again, to find the next problem."""
    problems: list[str] = []
    remedy: dict[str, Any] = {}
    while True:
        try:
            table = read(picks._replace(**remedy))
            break
        except (InputError, LimitError) as error:
            problems.append(str(error))
            more = error.remedy if isinstance(error, TableError) else {}
            if not (more or remedy):
                raise
            if more.items() <= remedy.items():
                raise InputError(_as_list(problems)) from None
            if "columns" in more:  # some of them may no longer be inputs
                remedy.pop("categories", None)
            remedy |= more
    needs = _learners_needs(table, advise)
    if not problems and len(needs) < 2:  # the learner knows best what it takes, and will say so
        return table
    for need in needs:
        problems.append(str(need))
        remedy |= need.remedy
    refusal = TableError(f"{_as_list(problems)}\nIt works with {command_with([], remedy)}")
    refusal.problem, refusal.remedy = _as_list(problems), remedy
    raise refusal


def command_with(words: Sequence[str], keywords: Mapping[str, str | bool]) -> str:
    """A command for a shell, with keywords of `read_table` added as flags.

    >>> print(command_with(["audit", "--", "me"], {"header": False, "positive": "'a'"}))
    audit --no-header --positive "'a'" -- me
    """
    flags = []
    for keyword, value in keywords.items():
        flags.append(("--no-" if value is False else "--") + keyword.replace("_", "-"))
        if isinstance(value, str):
            flags.append(value)
    end = words.index("--") if "--" in words else len(words)
    return " ".join(map(_quoted, [*words[:end], *flags, *words[end:]]))


def _quoted(word: str) -> str:
    if re.fullmatch(r"'[\w .+-]*'", word):  # shlex would make this hard to read
        return f'"{word}"'
    return shlex.quote(word if word.isprintable() else shown(word))


def _learners_needs(table: Table, advise: Collection[str]) -> list[TableError]:
    needs = []
    if "positive" in advise and table.roles.label is not None and table.layout.positive is None:
        try:
            require_positive(table.grid, table.roles.label, is_bounded=True)
        except TableError as error:
            needs.append(error)
    if "scale" in advise and (factor := integer_factor(table)):
        try:
            require_integers(table)
        except InputError as error:
            needs.append(needing(error._cause, in_flags(error._advice), scale=factor))
    return needs


def _as_list(problems: list[str]) -> str:
    distinct = list(dict.fromkeys(problems))
    heading = f"the table cannot be read as it is, for {len(distinct)} reasons:"
    return "\n- ".join([heading, *distinct]) if distinct[1:] else distinct[0]
