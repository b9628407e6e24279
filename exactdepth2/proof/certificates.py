"""Writing a certificate: a report, its witnesses, and the source of the code that verifies them."""

import json
import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError
from exactdepth2.learn.examples import Example
from exactdepth2.learn.networks import network_to_json
from exactdepth2.learn.settings import Settings
from exactdepth2.proof.judge import Evidence
from exactdepth2.rationals import json_integer, text

Certificate: TypeAlias = dict[str, Any]

FILE, FORMAT, VERSION = "certificate.json", "exactdepth2.certificate", 1
_ROOT = Path(__file__).parents[2]
_SCRIPT, _PACKAGE = "verify.py", "exactdepth2"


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


def _content(certificate: Certificate) -> bytes:
    """The report is laid out to be read, and each of the other keys has one line."""

    def written(key: str) -> str:
        if key == "report":
            return json.dumps(certificate[key], indent=1, ensure_ascii=False)
        return json.dumps(certificate[key], separators=(",", ":"))

    return ("{" + ",\n".join(f'"{key}": {written(key)}' for key in certificate) + "}\n").encode()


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
    files = {FILE: _content(certificate), _SCRIPT: (_ROOT / _PACKAGE / _SCRIPT).read_bytes()}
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
