"""A run that a search found, and the files and the command that replay it."""

import json
import os
import shlex
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from exactdepth2.data.text import FileName
from exactdepth2.data.writer import FileKind, write_folder
from exactdepth2.learn.settings import Options
from exactdepth2.proof.case import Case
from exactdepth2.proof.check import check_case
from exactdepth2.proof.report import Report
from exactdepth2.rationals import fraction, text

_FILES = ["table.csv", "network.json"]
_KIND = FileKind("case")
"""A table bears no mark of ours, so it replaces nothing."""
_DEFAULT_DIGITS = (6, 30)
"""Of a command's table, and of its JSON."""


def outputs(folder: FileName | None) -> tuple[FileName | None, FileKind, list[str]]:
    """For the `folders` of `writer.declare`."""
    return folder, _KIND, _FILES


def in_a_command(path: str) -> str:
    """Without the dot, a command would take a name that starts with "-" for a flag."""
    return os.path.join(".", path) if path.startswith("-") else path


@dataclass(frozen=True)
class Replay:
    """Patterns `xs` with labels `ys`, and their `report`, which has the comparator and settings.

    `command` has a shell check them again. It lacks any rule, prior or claim of your own.
    """

    xs: list[tuple[Fraction, ...]]
    ys: list[Fraction]
    report: Report
    command: str

    @classmethod
    def of(cls, case: Case, given: Options, save: FileName | None, **more: object) -> Self:
        """The command reads the files that go into the folder `save`, or else here-documents."""
        report = check_case(case)
        header = [*(f"x{i}" for i in range(1, case.settings.N + 1)), "y"]
        rows = [header, *(map(text, (*x, y)) for x, y in case.examples)]
        table = "".join(",".join(row) + "\n" for row in rows)
        network = json.dumps(report.comparator) + "\n"
        data, against = "-", "/dev/fd/3"
        documents = f" <<'TABLE' 3<<'NETWORK'\n{table}TABLE\n{network}NETWORK"
        if save is not None:
            paths = write_folder(save, _KIND, dict(zip(_FILES, (table, network), strict=True)))
            (data, against), documents = map(in_a_command, paths), ""
        words = ["exactdepth2", "check", data, "--against", against, *_flags(case, given)]
        xs = [tuple(map(fraction, x)) for x, _ in case.examples]
        ys = [fraction(y) for _, y in case.examples]
        return cls(xs, ys, report, shlex.join(words) + documents, **more)


def _flags(case: Case, given: Options) -> list[str]:
    settings, stated = case.settings, case.settings.to_json()
    transfer, U = ["--transfer", stated["transfer"]] if "transfer" in given else [], stated["U"]
    if settings.neuron:
        words = ["--neuron", "-U", U, *transfer]
    else:
        words = [*transfer, "-d", settings.d, "-P", settings.P, "-U", U]
    for name, key in {"profile": "profile", "delta": "delta", "rate": "rate", "box": "C"}.items():
        if name in given and stated[key] is not None:
            words += [f"--{name}", stated[key]]
    if case.constants:
        words += ["--constants", ",".join(map(text, case.constants))]
    if settings.digits not in _DEFAULT_DIGITS:
        words += ["--digits", settings.digits]
    if settings.rule.is_monotone:
        words.append("--monotone")
    return list(map(str, words))
