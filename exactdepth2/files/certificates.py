"""Writing a certificate: a report, its witnesses, and the source of the code that verifies them."""

import ast
import json
import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from exactdepth2.arguments.examples import Example
from exactdepth2.arguments.networks import network_to_json
from exactdepth2.arguments.settings import Settings
from exactdepth2.arithmetic.numbers import json_integer, text
from exactdepth2.arithmetic.reals import ZERO
from exactdepth2.claims.duality import Proof
from exactdepth2.claims.judge import Evidence, IntegerWeights
from exactdepth2.errors import InputError, LimitError
from exactdepth2.files.text import source_name
from exactdepth2.paper.algorithm import Constants
from exactdepth2.paper.networks import Network
from exactdepth2.verifier import effort, reading
from exactdepth2.verifier.case import read_case
from exactdepth2.verifier.main import FILE, FORMAT, VERSION

Certificate: TypeAlias = dict[str, Any]

_ROOT = Path(__file__).parents[2]
_SCRIPT, _PACKAGE = "verify.py", "exactdepth2"
_INIT = b'"""The part of exactdepth2 that verifies a certificate. Start with verifier/main.py."""\n'


def of_errata(report: Mapping[str, object]) -> Certificate:
    return {"format": FORMAT, "version": VERSION, "report": report}


def of_check(
    report: Mapping[str, object], s: Settings, examples: Sequence[Example], evidence: Evidence
) -> Certificate:
    vectors = evidence.integer_weights.vectors if evidence.integer_weights else []
    return {
        "format": FORMAT,
        "version": VERSION,
        "report": report,
        "xs": [list(map(text, x)) for x, _ in examples],
        "ys": [text(y) for _, y in examples],
        "witnesses": {
            "network": network_to_json(evidence.witness, s),
            "lower": text(evidence.lower),
            "dual": list(map(text, evidence.proof.dual)),
            "conflicts": [
                [[t, json_integer(price)] for t, price in sorted(prices.items())]
                for prices in evidence.proof.conflicts
            ],
            "cells": [[list(map(json_integer, c)) for c in sorted(own)] for own in vectors],
        },
    }


def seconds_to_verify(certificate: Certificate) -> int:
    """For a check. Refuses a certificate that the verifier would refuse as too large."""
    try:
        with reading.long_integers():
            return effort.seconds(read_case(reading.parse(_content(certificate))))
    except InputError as error:
        raise LimitError(
            f"no certificate can be written, because {error}; use fewer rows or milder numbers"
        ) from None


def require_small(
    s: Settings,
    examples: Sequence[Example],
    comparator: Network | None,
    constants: Constants | None,
) -> None:
    """Refuse, before the search, what would be too large even with empty witnesses."""
    report = {
        "settings": s.to_json_with(constants or s.rule.constants) | {"digits": s.digits},
        "comparator": network_to_json(comparator or [], s),
        "total_loss": "0",
    }
    weights = None if s.neuron else IntegerWeights(0, [[] for _ in s.projections])
    proof = Proof([ZERO] * len({x for x, _ in examples}))
    seconds_to_verify(of_check(report, s, examples, Evidence([], [], ZERO, weights, proof)))


def _content(certificate: Certificate) -> bytes:
    """The report is laid out to be read, and each of the other keys has one line."""

    def written(key: str) -> str:
        if key == "report":
            return json.dumps(certificate[key], indent=1, ensure_ascii=False)
        return json.dumps(certificate[key], separators=(",", ":"))

    return ("{" + ",\n".join(f'"{key}": {written(key)}' for key in certificate) + "}\n").encode()


def verifier_files(kind: str) -> dict[str, bytes]:
    """By path in the folder: the source that verifying a report of "check" or "errata" imports."""
    files = {_SCRIPT: (_ROOT / _PACKAGE / "verifier" / "script.py").read_bytes()}
    # The package's own __init__.py would import the rest of it, and FLINT.
    files[f"{_PACKAGE}/__init__.py"] = _INIT
    waiting = [f"{_PACKAGE}.verifier.main", f"{_PACKAGE}.verifier.{kind}"]
    while waiting:
        parent, _, last = (module := waiting.pop()).rpartition(".")
        stem = module.replace(".", "/")
        waiting += [parent] * bool(parent)
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            # In `from a import b`, b may be no module. Some file systems ignore its case.
            if path not in files and last.islower() and (_ROOT / path).is_file():
                files[path] = (_ROOT / path).read_bytes()
                waiting += _imported(files[path], path.split("/")[:-1])
    return dict(sorted(files.items()))


def _imported(source: bytes, package: list[str]) -> list[str]:
    """The dotted names of ours that a module's first lines import."""
    names = [
        ".".join([*(package if line.level else ()), *filter(None, [line.module]), alias.name])
        for line in ast.parse(source).body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    ]
    return [name for name in names if name.startswith(f"{_PACKAGE}.")]


def require_folder(folder: str, *other_outputs: str | None) -> Path:
    """Refuse any but a new folder, an empty one, or one with a certificate and nothing else."""
    name = source_name(folder)
    try:
        target = Path(os.path.realpath(folder))
        if folder in ("", "-") or not target.parent.is_dir():
            problem = "name a folder inside one that exists"
        elif not os.access(target.parent, os.W_OK | os.X_OK):
            problem = "the folder that holds it cannot be written to"
        elif Path.cwd().is_relative_to(target) or os.path.ismount(target):
            problem = "the folder is replaced whole, and this one is in use; name one inside it"
        elif any(Path(os.path.realpath(o)).is_relative_to(target) for o in other_outputs if o):
            problem = "it needs the folder to itself; put the command's other files elsewhere"
        elif target.exists() and not _is_replaceable(target):
            problem = "it holds something other than a certificate; name another folder"
        else:
            return target
    except (OSError, ValueError) as error:  # ValueError: no folder can have this name
        problem = str(getattr(error, "strerror", error))
    raise InputError(f"cannot write a certificate to {name}: {problem}")


def _is_replaceable(target: Path) -> bool:
    if not target.is_dir():
        return False
    names = set(os.listdir(target))
    if not names:
        return True
    if not (names <= {FILE, _SCRIPT, _PACKAGE} and (target / FILE).is_file()):
        return False
    source = (path for path in (target / _PACKAGE).rglob("*") if not path.is_dir())
    with (target / FILE).open("rb") as file:
        is_marked = f'"{FORMAT}"'.encode() in file.read(200)
    return is_marked and all(path.suffix in (".py", ".pyc") for path in source)


def write(folder: str, certificate: Certificate) -> None:
    """All or nothing: the files are written beside the folder, and then take its place."""
    kind = certificate["report"]["format"].removeprefix(f"{_PACKAGE}.")
    files = {FILE: _content(certificate)} | verifier_files(kind)
    target = require_folder(folder)
    draft, old = (target.parent / f".exactdepth2-{secrets.token_hex(8)}.part" for _ in range(2))
    try:
        for path, content in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_bytes(content)
        with suppress(FileNotFoundError):
            target.rename(old)
        draft.rename(target)
    except OSError as error:
        raise InputError(
            f"cannot write a certificate to {source_name(folder)}: {error.strerror}"
        ) from None
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)
